"""JSON Schema's verdict, from code that shares nothing with the product."""

import functools

import regress
from jsonschema import Draft202012Validator, ValidationError, validators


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
