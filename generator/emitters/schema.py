"""JSON Schema files: whole frames, and each payload. Every file is complete in itself."""

import json
import re
from collections.abc import Iterator

import msgspec

from ..errors import Problem
from ..jsonschema.lowering import Schema, frames_schema, notes
from ..model.spec import DIRECTIONS, Direction, Message, Spec
from ..model.types import Ref
from .classes import clashes
from .extensions import AnnotatedSchemas, protocol_facts

# Windows opens a device for these, whatever follows the first dot, and git cannot check them out.
_DEVICE = re.compile(r"^(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?=\.)", re.IGNORECASE)


def schema_file(direction: str, type_: str) -> str:
    """Where a message's schema stands, under a name that every system can hold."""
    return f"{direction}s/" + _DEVICE.sub(r"\g<0>_", f"{re.sub('[:/]', '~', type_)}.json")


def problems(spec: Spec) -> Iterator[Problem]:
    messages = (message for page in spec.pages for message in page.messages)
    return clashes("file", [(m, schema_file(m.direction, m.type.lower())) for m in messages])


def payload_schema(spec: Spec, message: Message) -> Schema:
    schemas, shape = AnnotatedSchemas(spec), spec.shapes[message.payload]
    schema = {**schemas.of_shape(shape), **notes(message)}
    if message.examples:
        schema["examples"] = list(message.examples)
    return schemas.standalone(schema, shape.type)


def _frames_schema(spec: Spec, direction: Direction) -> Schema:
    schemas, messages = AnnotatedSchemas(spec), spec.messages[direction].values()
    schema = frames_schema(spec, direction, schemas)
    # A flat frame does not refer to its payload's shape, and no frame refers to a result's.
    named = [
        *(Ref(each.payload) for each in messages),
        *filter(None, (m.returns for m in messages)),
    ]
    if definitions := schemas.standalone({}, *named).get("$defs"):
        schema["$defs"] = dict(sorted((definitions | schema.get("$defs", {})).items()))
    facts = {f"{direction}s": list(map(schemas.message_facts, messages))}
    return schemas.annotated(schema, protocol_facts(spec) | facts)


def emit(spec: Spec) -> dict[str, str]:
    schemas = {}
    for direction in DIRECTIONS:
        schemas[f"{direction}.json"] = _frames_schema(spec, direction)
        for type_, message in spec.messages[direction].items():
            schemas[schema_file(direction, type_)] = payload_schema(spec, message)
    return {path: json_file(schema) for path, schema in schemas.items()}


def json_file(document: Schema) -> str:
    # Asked to indent, the standard encoder leaves its C code for Python.
    return msgspec.json.format(json.dumps(document, ensure_ascii=False), indent=2) + "\n"
