"""What a reader takes: the exact schema, plus former names, and what tolerance passes over."""

from dataclasses import dataclass

from .emitters.schema import Schema, Schemas, frames_schema
from .kinds import ObjectType, Ref
from .model import Direction, Message, Spec

NOW_NAMED = "x-now-named"
"""Annotates a former name with the current one."""


def reader_schema(spec: Spec, direction: Direction, tolerant: bool) -> Schema:
    schema = frames_schema(spec, direction, _ReaderSchemas(spec, tolerant=tolerant))
    if tolerant:
        schema["properties"]["type"] = {"type": "string"}
    return schema


def frame_schema(spec: Spec, message: Message, tolerant: bool) -> Schema:
    """`reader_schema` for the frames of one type."""
    schemas, envelope = _ReaderSchemas(spec, tolerant=tolerant), spec.envelopes[message.direction]
    return schemas.standalone(schemas.of_frame(message), ObjectType(envelope), Ref(message.payload))


def envelope_schema(spec: Spec, direction: Direction, tolerant: bool) -> Schema:
    """What a reader asks of a frame whatever its type."""
    schemas = _ReaderSchemas(spec, tolerant=tolerant)
    return schemas.standalone(
        schemas.of_any_frame(direction), ObjectType(spec.envelopes[direction])
    )


@dataclass(frozen=True)
class _ReaderSchemas(Schemas):
    tolerant: bool = False

    def of_any_frame(self, direction: Direction) -> Schema:
        return self._of_envelope(direction, {"type": "string"})

    def of_object(self, type_: ObjectType) -> Schema:
        schema = super().of_object(type_)
        schema["additionalProperties"] = self.tolerant
        rules = []
        for field in type_.fields:
            names = [field.name, *field.formerly]
            # The first of a field's names that is present is the field; any later one is unknown.
            for index, former in enumerate(field.formerly, 1):
                schema["properties"][former] = {NOW_NAMED: field.name}
                twice = f"a former name of {field.name!r}, which is given more than once"
                repeated = self.tolerant or {"not": {}, "description": twice}
                rules.append(
                    {
                        "if": _any_present(names[:index]),
                        "then": {"properties": {former: repeated}},
                        "else": {"properties": {former: self.of_type(field.type)}},
                    }
                )
            if field.formerly and not field.optional:
                schema["required"].remove(field.name)
                rules.append({"if": _any_present(names), "else": {"required": [field.name]}})
        chosen = [field for field in type_.fields if field.name in type_.exactly_one_of]
        if any(field.formerly for field in chosen):
            schema["oneOf"] = [_any_present([field.name, *field.formerly]) for field in chosen]
        return {**schema, "allOf": rules} if rules else schema


def _any_present(names: list[str]) -> Schema:
    return {"anyOf": [{"required": [name]} for name in names]}
