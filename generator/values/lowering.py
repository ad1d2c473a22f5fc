"""Translates ("lowers") the model's types and messages into JSON Schema 2020-12."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeAlias, assert_never

from ..model.spec import BinaryMessage, Direction, Message, Shape, Spec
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
    OtherTag,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
    constraints_of,
)

Schema: TypeAlias = dict[str, Any]

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def _in_defs(name: str) -> str:
    return f"#/$defs/{name}"


@dataclass(frozen=True)
class Schemas:
    """The schemas of a spec's parts. `pointer` gives the `$ref` for a shape's name."""

    spec: Spec
    pointer: Callable[[str], str] = _in_defs

    def of_type(self, type_: Type) -> Schema:
        bounds = {k: v for each in constraints_of(type_) for k, v in each.schema().items()}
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
                return {**self.of_type(type_.base), "examples" if is_open else "enum": listed}
            case OtherTag(known=known):
                return {**self.of_type(type_.base), "not": {"enum": list(known)}}
            case ListType(item=item):
                return {"type": "array", "items": self.of_type(item), **bounds}
            case TupleType(items=items, rest=rest):
                return {
                    "type": "array",
                    **({"prefixItems": [self.of_type(each) for each in items]} if items else {}),
                    "items": self.of_type(rest) if rest else False,
                    "minItems": len(items),
                }
            case MapType(value=inner):
                others = {} if inner == AnyType() else {"additionalProperties": self.of_type(inner)}
                return {"type": "object", **others}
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
        """Any frame of one direction."""
        tagged, untagged = self.spec.tagged(direction), self.spec.untagged(direction)
        if not untagged:
            return self._of_tagged_frames(direction)
        others = {"anyOf": [self.of_type(self.spec.frame_type(each)) for each in untagged]}
        if not tagged:
            return others
        tag = self.spec.framings[direction].tag
        named = {"type": "object", "properties": {tag: {"enum": list(tagged)}}, "required": [tag]}
        return {"if": named, "then": self._of_tagged_frames(direction), "else": others}

    def _of_tagged_frames(self, direction: Direction) -> Schema:
        """The tag selects the rest through `if`, so that a validator reports why a frame fails as
        its own type, and not as each of the others."""
        framing, messages = self.spec.framings[direction], self.spec.tagged(direction)
        tag, unknown = framing.tag, framing.unknown_frame
        if framing.request_envelope:
            # Which keys a frame has then depends on its type.
            unknown = replace(unknown, open=True)
        schema = self.of_object(unknown)
        # An empty `enum` or `allOf` is not a valid schema.
        schema["properties"][tag] = {"enum": list(messages)} if messages else False
        if messages:
            schema["allOf"] = schema.get("allOf", []) + [
                {
                    "if": {"properties": {tag: {"const": type_}}, "required": [tag]},
                    "then": self._beyond(unknown, self.spec.frame_type(message), tag),
                }
                for type_, message in messages.items()
            ]
        return schema

    def _beyond(self, unknown: ObjectType, frame: Type, tag: str) -> Schema:
        """What one type's frame demands beyond what every frame does."""
        assert isinstance(frame, ObjectType)
        if unknown.open:
            return self.of_object(frame)
        pairs = zip(unknown.fields, frame.fields, strict=True)
        own = [(any_, field) for any_, field in pairs if any_ != field and field.name != tag]
        schema: Schema = {"properties": {field.name: self._of_field(field) for _, field in own}}
        required = [field.name for any_, field in own if any_.optional and not field.optional]
        return {**schema, "required": required} if required else schema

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
            fields = {field.name: field for field in type_.fields}
            schema["oneOf"] = [self.of_presence(fields[name]) for name in type_.exactly_one_of]
        if type_.open:
            schema["properties"] |= {name: False for each in type_.fields for name in each.formerly}
        return {**schema, "additionalProperties": type_.open}

    def of_presence(self, field: Field) -> Schema:
        """A schema that passes an object only if it has the field."""
        return has_value(field, field.name)

    def _of_field(self, field: Field) -> Schema:
        schema = {**notes(field), **self.of_type(field.wire_type)}
        return {**schema, "default": field.default.value} if field.default else schema


def has_value(field: Field, key: str) -> Schema:
    not_null = {"properties": {key: {"not": {"type": "null"}}}} if field.null_is_absent else {}
    return {"required": [key], **not_null}


class JavaScriptSchemas(Schemas):
    """Equivalent schemas, written around the quirks of JavaScript validators."""

    # Ajv ignores a property of this name, so it is written as an exact `patternProperties` entry.
    misread_names: ClassVar[frozenset[str]] = frozenset({"__proto__"})

    def of_object(self, type_: ObjectType) -> Schema:
        return self._with_patterns(super().of_object(type_))

    def of_presence(self, field: Field) -> Schema:
        return self._with_patterns(super().of_presence(field))

    def _with_patterns(self, schema: Schema) -> Schema:
        properties = schema.get("properties", {})
        if misread := sorted(self.misread_names.intersection(properties)):
            schema["patternProperties"] = {
                f"^{re.escape(name)}$": properties.pop(name) for name in misread
            }
        return schema


def prose(part: Field | Shape | Message | BinaryMessage) -> str:
    """A doc with the unit and the warnings, for outputs that have no other place for them."""
    paragraphs = [part.doc.strip()]
    if isinstance(part, Field) and part.unit:
        paragraphs.append(f"Unit: {part.unit}.")
    if part.unstable:
        paragraphs.append("Unstable: it may change without notice.")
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
        spec.framings[direction].unknown_frame,
        *map(spec.frame_type, spec.messages[direction].values()),
    )
