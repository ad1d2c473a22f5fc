"""JSON Schema files: whole frames, and each payload.

A payload's file holds a copy of each shape that it reaches, so that it needs no other file. Where
very many messages share very many shapes, those copies would grow with the square of the spec. Then
each payload's file refers to `event.json` or `command.json` instead, which are always complete.
"""

import re
from collections.abc import Iterator
from functools import cached_property

import msgspec

from ...casing import portable
from ...errors import Problem
from ...model.spec import DIRECTIONS, Direction, Message, Shape, Spec
from ...model.types import Ref
from ...values.lowering import DIALECT, Schema, frames_schema, notes
from ..classes import clashes
from ..extensions import AnnotatedSchemas, binary_facts, filled
from ..target import Target

# The copies may take this much, without indentation, or this many times the size of all shapes.
MAX_COPIED_BYTES = 16 * 2**20
MAX_COPIES = 10


def schema_file(direction: str, type_: str) -> str:
    """Where a message's schema stands, under a name that every system can hold."""
    return portable(f"{direction}s/{re.sub('[:/]', '~', type_)}.json")


def problems(spec: Spec) -> Iterator[Problem]:
    messages = (message for page in spec.pages for message in page.messages)
    return clashes("file", [(m, schema_file(m.direction, m.type.lower())) for m in messages])


class _FileSchemas(AnnotatedSchemas):
    """Lowers each shape once, however many files hold it."""

    @cached_property
    def _shapes(self) -> dict[str, Schema]:
        return {}

    def of_shape(self, shape: Shape) -> Schema:
        if shape.name not in self._shapes:
            self._shapes[shape.name] = super().of_shape(shape)
        return self._shapes[shape.name]


def _payload_file(schemas: _FileSchemas, message: Message, self_contained: bool) -> str:
    shape = schemas.spec.shapes[message.payload]
    own = notes(message) | ({"examples": list(message.examples)} if message.examples else {})
    if self_contained:
        return json_file(schemas.standalone(schemas.of_shape(shape) | own, shape.type))
    target = f"../{message.direction}.json#/$defs/{shape.name}"
    return json_file({"$schema": DIALECT, "title": shape.name, **own, "$ref": target})


def _copies_fit(schemas: _FileSchemas, messages: list[Message]) -> bool:
    """Whether each payload's file can have its own copy of the shapes that it reaches."""
    spec = schemas.spec
    sizes = {name: len(msgspec.json.encode(schemas.of_shape(s))) for name, s in spec.shapes.items()}
    room = max(MAX_COPIED_BYTES, MAX_COPIES * sum(sizes.values()))
    for message in messages:
        room -= sum(sizes[name] for name in spec.reached_from(Ref(message.payload)))
        if room < 0:
            return False
    return True


def _frames_schema(schemas: _FileSchemas, direction: Direction) -> Schema:
    spec = schemas.spec
    messages = spec.messages[direction].values()
    schema = frames_schema(spec, direction, schemas)
    # A flat frame does not refer to its payload's shape, and no frame to a result's or a setting's.
    named = [
        *(Ref(each.payload) for each in messages),
        *filter(None, (m.returns for m in messages)),
        *(field.type for field in schemas.stated_fields),
    ]
    if definitions := schemas.standalone({}, *named).get("$defs"):
        schema["$defs"] = dict(sorted((definitions | schema.get("$defs", {})).items()))
    facts = {f"{direction}s": list(map(schemas.message_facts, messages))}
    binary = filled(binary={way: binary_facts(each) for way, each in spec.binary.items()})
    return schemas.annotated(schema, schemas.protocol_facts() | binary | facts)


def emit(spec: Spec) -> dict[str, str]:
    schemas = _FileSchemas(spec)
    files = {f"{each}.json": json_file(_frames_schema(schemas, each)) for each in DIRECTIONS}
    messages = [message for page in spec.pages for message in page.messages]
    self_contained = _copies_fit(schemas, messages)
    for message in messages:
        path = schema_file(message.direction, message.type)
        files[path] = _payload_file(schemas, message, self_contained)
    return files


def json_file(document: Schema) -> str:
    return msgspec.json.format(msgspec.json.encode(document), indent=2).decode() + "\n"


TARGET = Target(lambda spec, _: emit(spec), problems)
