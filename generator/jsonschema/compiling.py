"""Compiles a schema into a gate: a quick yes or no, with patterns in their ECMA-262 meaning."""

from collections.abc import Callable
from typing import Any, TypeAlias

from jsonschema_rs import Draft202012Validator, RegexOptions

from ..patterns import portable
from .lowering import Schema

Gate: TypeAlias = Callable[[Any], bool]

_ANNOTATIONS = frozenset({"default", "description", "examples", "title"})
_HOLDS_DATA = frozenset({"const", "dependentRequired", "enum"})
_HOLDS_NAMED_SCHEMAS = frozenset({"$defs", "definitions", "dependentSchemas", "properties"})


def _for_rust(schema: Any, ref_keyword: str) -> Any:
    """The schema with its patterns respelled. A field or a value named `pattern` is left alone."""
    if isinstance(schema, list):
        return [_for_rust(each, ref_keyword) for each in schema]
    if not isinstance(schema, dict):
        return schema
    result: Schema = {}
    for keyword, value in schema.items():
        if keyword == "pattern":
            result[keyword] = portable(value)
        elif keyword == "patternProperties":
            result[keyword] = {portable(k): _for_rust(v, ref_keyword) for k, v in value.items()}
        elif keyword == "$ref":
            result[ref_keyword] = value
        elif keyword in _HOLDS_NAMED_SCHEMAS:
            result[keyword] = {k: _for_rust(v, ref_keyword) for k, v in value.items()}
        elif keyword not in _ANNOTATIONS:
            result[keyword] = value if keyword in _HOLDS_DATA else _for_rust(value, ref_keyword)
    return result


def gate(schema: Schema, on_ref: type[Any] | None = None) -> Gate:
    """`on_ref` is a custom keyword that follows references in place of the library."""
    return Draft202012Validator(
        _for_rust(schema, "x-ref" if on_ref else "$ref"),
        keywords={"x-ref": on_ref} if on_ref else None,
        pattern_options=RegexOptions(syntax="engine"),
        validate_formats=False,
        offline=True,
    ).is_valid
