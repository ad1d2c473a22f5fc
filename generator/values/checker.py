"""A quick yes or no on a value, from jsonschema_rs. `explaining.py` says why not."""

from collections.abc import Callable
from typing import Any

from jsonschema_rs import Draft202012Validator, RegexOptions

from ..patterns import portable
from .faults import outside_json
from .lowering import Schema

_ANNOTATIONS = frozenset({"default", "description", "examples", "title"})
_HOLDS_DATA = frozenset({"const", "dependentRequired", "enum"})
_HOLDS_NAMED_SCHEMAS = frozenset({"$defs", "definitions", "dependentSchemas", "properties"})


def _for_rust(schema: Any) -> Any:
    """The schema without annotations, and with its patterns in the syntax of Rust's regex.

    A field or a value that happens to be named `pattern` is left alone.
    """
    if isinstance(schema, list):
        return [_for_rust(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    result: Schema = {}
    for keyword, value in schema.items():
        if keyword == "pattern":
            result[keyword] = portable(value)
        elif keyword == "patternProperties":
            result[keyword] = {portable(k): _for_rust(v) for k, v in value.items()}
        elif keyword in _HOLDS_NAMED_SCHEMAS:
            result[keyword] = {k: _for_rust(v) for k, v in value.items()}
        elif keyword not in _ANNOTATIONS:
            result[keyword] = value if keyword in _HOLDS_DATA else _for_rust(value)
    return result


class Checker:
    """One schema, whose references all point inside it. Patterns have their ECMA-262 meaning."""

    def __init__(self, schema: Schema) -> None:
        self.accepts_json: Callable[[Any], bool] = Draft202012Validator(
            _for_rust(schema),
            pattern_options=RegexOptions(syntax="engine"),
            validate_formats=False,
            offline=True,
        ).is_valid
        """A quicker `accepts`, for a value in which `outside_json` finds nothing."""

    def accepts(self, value: object) -> bool:
        return not any(outside_json(value)) and self.accepts_json(value)
