"""JSON Schema's verdict, from a validator that shares nothing with the product."""

import functools

import regress
from jsonschema import Draft202012Validator, ValidationError, validators

from wiresmith.values.readers import type_schema


@functools.cache
def ecma_regex(pattern):
    return regress.Regex(pattern, "u")


def _pattern(validator, pattern, instance, schema):
    if isinstance(instance, str) and ecma_regex(pattern).find(instance) is None:
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


EcmaValidator = validators.extend(Draft202012Validator, {"pattern": _pattern})


def schema_validator(schema):
    # With `$schema` present, jsonschema goes back to its stock class at a reference.
    return EcmaValidator({key: value for key, value in schema.items() if key != "$schema"})


def reader_validator(spec, direction, reading):
    """Any frame that a reader takes or passes over, as one schema and without the dispatcher."""
    tag, definitions = spec.framings[direction].tag, {}

    def schema(type_):
        found = type_schema(spec, type_, reading)
        definitions.update(found.pop("$defs", {}))
        del found["$schema"]
        return found

    tagged = spec.tagged(direction)
    others = [spec.frame_type(each) for each in spec.untagged(direction)]
    others += [spec.framings[direction].unknown_frame] * reading.tolerant
    return schema_validator(
        {
            "if": {"type": "object", "required": [tag], "properties": {tag: {"enum": [*tagged]}}},
            "then": {"anyOf": [False, *(schema(spec.frame_type(e)) for e in tagged.values())]},
            "else": {"anyOf": [False, *map(schema, others)]},
            "$defs": definitions,
        }
    )
