"""JSON Schema 2020-12: whole frames, and each payload, every file complete in itself."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias, assert_never

import msgspec

from ..kinds import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    Ref,
    StringType,
    Type,
    UnionType,
    limits,
)
from ..model import DIRECTIONS, Direction, Message, Shape, Spec
from ..naming import schema_file

Schema: TypeAlias = dict[str, Any]

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def _keyword(limit: str) -> str:
    """`min_length` is `minLength`."""
    first, _, second = limit.partition("_")
    return first + second.title()


def _in_defs(name: str) -> str:
    return f"#/$defs/{name}"


@dataclass(frozen=True)
class Schemas:
    """The schemas of a spec's parts. `pointer` says where a shape's own schema will stand."""

    spec: Spec
    pointer: Callable[[str], str] = _in_defs

    def of_type(self, type_: Type) -> Schema:
        bounds = {_keyword(name): value for name, value in limits(type_).items()}
        match type_:
            case StringType():
                return {"type": "string", **bounds}
            case NumberType(integer=integer):
                return {"type": "integer" if integer else "number", **bounds}
            case BooleanType():
                return {"type": "boolean"}
            case NullType():
                return {"type": "null"}
            case AnyType():
                return {}
            case ConstType(value=value):
                return {"const": value}
            case EnumType(values=values, open=is_open):
                listed = [each.value for each in values]
                return {"type": "string", "examples" if is_open else "enum": listed}
            case ListType(item=item):
                return {"type": "array", "items": self.of_type(item), **bounds}
            case MapType(value=AnyType()):
                return {"type": "object"}
            case MapType(value=inner):
                return {"type": "object", "additionalProperties": self.of_type(inner)}
            case UnionType(members=members, tag=tag):
                return {"oneOf" if tag else "anyOf": [self.of_type(each) for each in members]}
            case Ref(name=name):
                return {"$ref": self.pointer(name)}
            case ObjectType():
                return self.of_object(type_)
            case _:
                assert_never(type_)

    def of_shape(self, shape: Shape) -> Schema:
        schema = {"title": shape.name, **_notes(shape), **self.of_type(shape.type)}
        return {**schema, "examples": list(shape.examples)} if shape.examples else schema

    def of_frame(self, message: Message) -> Schema:
        """One type's whole frame."""
        schema = self._of_envelope(message.direction, {"const": message.type})
        schema["properties"]["data"] = self.of_type(Ref(message.payload))
        return {"title": message.type, **_notes(message), **schema}

    def of_frames(self, direction: Direction) -> Schema:
        """Any frame of one direction.

        The type selects the payload through `if`, so that a validator reports why a frame fails
        as its own type, and not as each of the others.
        """
        messages = self.spec.messages[direction]
        # An empty `enum` or `allOf` is not a valid schema.
        schema = self._of_envelope(direction, {"enum": list(messages)} if messages else False)
        if messages:
            schema["allOf"] = schema.get("allOf", []) + [
                {
                    "if": {"properties": {"type": {"const": type_}}, "required": ["type"]},
                    "then": {"properties": {"data": self.of_type(Ref(message.payload))}},
                }
                for type_, message in messages.items()
            ]
        return schema

    def standalone(self, schema: Schema, *types: Type) -> Schema:
        """The schema with every shape that these types reach, so that it needs no other file."""
        names = sorted(self.spec.reached_from(*types))
        definitions = {name: self.of_shape(self.spec.shapes[name]) for name in names}
        return {"$schema": DIALECT, **schema, **({"$defs": definitions} if names else {})}

    def _of_envelope(self, direction: Direction, type_schema: Schema | bool) -> Schema:
        schema = self.of_object(ObjectType(self.spec.envelopes[direction]))
        schema["properties"] = {"type": type_schema, **schema["properties"], "data": {}}
        schema["required"] = ["type", *schema.get("required", ()), "data"]
        return schema

    def of_object(self, type_: ObjectType) -> Schema:
        schema: Schema = {
            "type": "object",
            "properties": {field.name: self._of_field(field) for field in type_.fields},
        }
        if required := [field.name for field in type_.fields if not field.optional]:
            schema["required"] = required
        if type_.exactly_one_of:
            schema["oneOf"] = [{"required": [name]} for name in type_.exactly_one_of]
        return {**schema, "additionalProperties": False}

    def _of_field(self, field: Field) -> Schema:
        schema = {**_notes(field), **self.of_type(field.type)}
        return {**schema, "default": field.default.value} if field.default else schema


class JavaScriptSchemas(Schemas):
    """The same verdicts, in a form that tools written in JavaScript read rightly too."""

    # Ajv passes over a property of this name. A pattern that matches it alone means the same.
    misread_names: ClassVar[frozenset[str]] = frozenset({"__proto__"})

    def of_object(self, type_: ObjectType) -> Schema:
        schema = super().of_object(type_)
        properties = schema["properties"]
        if misread := sorted(self.misread_names.intersection(properties)):
            schema["patternProperties"] = {
                f"^{re.escape(name)}$": properties.pop(name) for name in misread
            }
        return schema


def prose(part: Field | Shape | Message) -> str:
    """A doc with the unit and the deprecation, for outputs that have no other place for them."""
    paragraphs = [part.doc.strip()]
    if isinstance(part, Field) and part.unit:
        paragraphs.append(f"Unit: {part.unit}.")
    if part.deprecated:
        paragraphs.append(f"Deprecated: {part.deprecated.strip()}")
    return "\n\n".join(filter(None, paragraphs))


def _notes(part: Field | Shape | Message) -> Schema:
    notes = {"description": prose(part), "deprecated": bool(part.deprecated)}
    return {keyword: value for keyword, value in notes.items() if value}


def frames_schema(spec: Spec, direction: Direction, schemas: Schemas | None = None) -> Schema:
    """`event.json` or `command.json`."""
    schemas = schemas or Schemas(spec)
    title = f"{spec.protocol.name} {direction}"
    return schemas.standalone(
        {"title": title, **schemas.of_frames(direction)},
        ObjectType(spec.envelopes[direction]),
        *(Ref(message.payload) for message in spec.messages[direction].values()),
    )


def payload_schema(spec: Spec, message: Message) -> Schema:
    schemas, shape = JavaScriptSchemas(spec), spec.shapes[message.payload]
    schema = {**schemas.of_shape(shape), **_notes(message)}
    if message.examples:
        schema["examples"] = list(message.examples)
    return schemas.standalone(schema, shape.type)


def emit(spec: Spec) -> dict[str, str]:
    schemas = {}
    for direction in DIRECTIONS:
        schemas[f"{direction}.json"] = frames_schema(spec, direction, JavaScriptSchemas(spec))
        for type_, message in spec.messages[direction].items():
            schemas[schema_file(direction, type_)] = payload_schema(spec, message)
    return {path: json_file(schema) for path, schema in schemas.items()}


def json_file(document: Schema) -> str:
    # Asked to indent, the standard encoder leaves its C code for Python.
    return msgspec.json.format(json.dumps(document, ensure_ascii=False), indent=2) + "\n"
