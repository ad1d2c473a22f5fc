"""The schema of what a reader takes."""

from dataclasses import dataclass

from ..model.reading import EXACT, Reading
from ..model.spec import Direction, Message, Spec
from ..model.types import ObjectType
from .lowering import Schema, Schemas, frames_schema

NOW_NAMED = "x-now-named"
"""Annotates a former name with the current one."""


def reader_schema(spec: Spec, direction: Direction, reading: Reading) -> Schema:
    schema = frames_schema(spec, direction, _ReaderSchemas(spec, reading=reading))
    if reading.tolerant:
        schema["properties"][spec.framings[direction].tag] = {"type": "string"}
    return schema


def frame_schema(spec: Spec, message: Message, reading: Reading) -> Schema:
    """`reader_schema` for the frames of one type."""
    schemas = _ReaderSchemas(spec, reading=reading)
    return schemas.standalone(schemas.of_frame(message), spec.frame_type(message))


def envelope_schema(spec: Spec, direction: Direction, reading: Reading) -> Schema:
    """What a reader asks of a frame whatever its type."""
    schemas, frame = _ReaderSchemas(spec, reading=reading), spec.framings[direction].unknown_frame
    return schemas.standalone(schemas.of_type(frame), frame)


@dataclass(frozen=True)
class _ReaderSchemas(Schemas):
    reading: Reading = EXACT

    def of_object(self, type_: ObjectType) -> Schema:
        schema = super().of_object(type_)
        schema["additionalProperties"] = self.reading.tolerant
        rules = []
        for field in type_.fields:
            names = self.reading.names(field)
            for index, former in enumerate(names[1:], 1):
                schema["properties"][former] = {NOW_NAMED: field.name}
                twice = f"a former name of {field.name!r}, which is given more than once"
                repeated = self.reading.tolerant or {"not": {}, "description": twice}
                rules.append(
                    {
                        "if": _any_present(names[:index]),
                        "then": {"properties": {former: repeated}},
                        "else": {"properties": {former: self.of_type(field.type)}},
                    }
                )
            if names[1:] and not field.optional:
                schema["required"].remove(field.name)
                rules.append({"if": _any_present(names), "else": {"required": [field.name]}})
        chosen = [field for field in type_.fields if field.name in type_.exactly_one_of]
        if any(field.formerly for field in chosen):
            schema["oneOf"] = [_any_present(self.reading.names(field)) for field in chosen]
        return {**schema, "allOf": rules} if rules else schema


def _any_present(names: tuple[str, ...]) -> Schema:
    return {"anyOf": [{"required": [name]} for name in names]}
