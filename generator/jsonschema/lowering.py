"""The model as JSON Schema 2020-12."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias, assert_never

from ..model import constraints as c
from ..model.spec import Direction, Message, Shape, Spec
from ..model.types import (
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
    constraints_of,
)

Schema: TypeAlias = dict[str, Any]

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def _keywords(constraint: c.Constraint) -> Schema:
    match constraint:
        case c.Pattern(pattern):
            return {"pattern": pattern}
        case c.MinLength(length):
            return {"minLength": length}
        case c.MaxLength(length):
            return {"maxLength": length}
        case c.Minimum(bound):
            return {"minimum": bound}
        case c.Maximum(bound):
            return {"maximum": bound}
        case c.ExclusiveMinimum(bound):
            return {"exclusiveMinimum": bound}
        case c.ExclusiveMaximum(bound):
            return {"exclusiveMaximum": bound}
        case c.MinItems(count):
            return {"minItems": count}
        case c.MaxItems(count):
            return {"maxItems": count}
        case _:
            assert_never(constraint)


def _in_defs(name: str) -> str:
    return f"#/$defs/{name}"


@dataclass(frozen=True)
class Schemas:
    """The schemas of a spec's parts. `pointer` says where a shape's own schema will stand."""

    spec: Spec
    pointer: Callable[[str], str] = _in_defs

    def of_type(self, type_: Type) -> Schema:
        bounds = {k: v for each in constraints_of(type_) for k, v in _keywords(each).items()}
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
        schema = {"title": shape.name, **notes(shape), **self.of_type(shape.type)}
        return {**schema, "examples": list(shape.examples)} if shape.examples else schema

    def of_frame(self, message: Message) -> Schema:
        """One type's whole frame."""
        schema = self.of_type(self.spec.frame_type(message))
        return {"title": message.type, **notes(message), **schema}

    def of_frames(self, direction: Direction) -> Schema:
        """Any frame of one direction.

        The type selects the payload through `if`, so that a validator reports why a frame fails
        as its own type, and not as each of the others.
        """
        messages = self.spec.messages[direction]
        framing = self.spec.framings[direction]
        tag = framing.tag
        schema = self.of_object(framing.unknown_frame)
        # An empty `enum` or `allOf` is not a valid schema.
        schema["properties"][tag] = {"enum": list(messages)} if messages else False
        if messages:
            schema["allOf"] = schema.get("allOf", []) + [
                {
                    "if": {"properties": {tag: {"const": type_}}, "required": [tag]},
                    "then": {"properties": {framing.payload: self.of_type(Ref(message.payload))}},
                }
                for type_, message in messages.items()
            ]
        return schema

    def standalone(self, schema: Schema, *types: Type) -> Schema:
        """The schema with every shape that these types reach, so that it needs no other file."""
        names = sorted(self.spec.reached_from(*types))
        definitions = {name: self.of_shape(self.spec.shapes[name]) for name in names}
        return {"$schema": DIALECT, **schema, **({"$defs": definitions} if names else {})}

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
        schema = {**notes(field), **self.of_type(field.type)}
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


def notes(part: Field | Shape | Message) -> Schema:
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
