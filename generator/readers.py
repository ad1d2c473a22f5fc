"""What a reader takes: the exact schema, plus former names, and what tolerance passes over."""

from dataclasses import dataclass

from .emitters.schema import Schema, Schemas, frames_schema
from .kinds import ObjectType
from .model import Direction, Spec


def reader_schema(spec: Spec, direction: Direction, tolerant: bool) -> Schema:
    schema = frames_schema(spec, direction, _ReaderSchemas(spec, tolerant=tolerant))
    if tolerant:
        schema["properties"]["type"] = {"type": "string"}
    return schema


@dataclass(frozen=True)
class _ReaderSchemas(Schemas):
    tolerant: bool = False

    def of_object(self, type_: ObjectType) -> Schema:
        schema = super().of_object(type_)
        schema["additionalProperties"] = self.tolerant
        rules = []
        for field in type_.fields:
            names = [field.name, *field.formerly]
            # The first of a field's names that is present is the field; any later one is unknown.
            for index, former in enumerate(field.formerly, 1):
                schema["properties"][former] = {}
                rules.append(
                    {
                        "if": _any_present(names[:index]),
                        "then": {"properties": {former: self.tolerant}},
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
