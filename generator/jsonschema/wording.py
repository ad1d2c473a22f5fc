"""The sentences that describe a value's faults."""

import difflib
import functools
from collections.abc import Iterable, Sequence
from typing import Any

from .faults import shown
from .lowering import Schema

_MAX_LISTED = 8
_MAX_MISSPELT = 200
_TYPE_WORDS = {
    "string": "a string",
    "integer": "an integer",
    "number": "a number",
    "boolean": "true or false",
    "null": "null",
    "array": "a list",
    "object": "an object",
}
_NUMBER_LIMITS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "above",
    "exclusiveMaximum": "below",
}
_SIZE_LIMITS = {
    "minLength": ("at least", "character"),
    "maxLength": ("at most", "character"),
    "minItems": ("at least", "item"),
    "maxItems": ("at most", "item"),
    "minProperties": ("at least", "key"),
    "maxProperties": ("at most", "key"),
}


def sentence(error: Any) -> str:
    keyword, wanted, value = error.validator, error.validator_value, error.instance
    if keyword in ("type", "const"):
        return expected(expectations({keyword: wanted}), value)
    if keyword == "enum":
        return not_among(wanted, value)
    if keyword in _NUMBER_LIMITS:
        return f"must be {_NUMBER_LIMITS[keyword]} {shown(wanted)}, got {shown(value)}"
    if keyword in _SIZE_LIMITS:
        bound, unit = _SIZE_LIMITS[keyword]
        return f"must have {bound} {wanted} {unit}{'' if wanted == 1 else 's'}, has {len(value)}"
    if keyword == "not" and "description" in error.schema:
        return str(error.schema["description"])
    if keyword in ("pattern", "required", "additionalProperties", "anyOf", "oneOf"):
        return str(error.message)
    return f"{shown(value)} is not allowed here" + (f" ({keyword})" if keyword else "")


def listed(words: Iterable[str], conjunction: str = "or") -> str:
    *others, last = dict.fromkeys(words)
    if len(others) >= _MAX_LISTED:
        others, last = others[: _MAX_LISTED - 1], f"{len(others) + 2 - _MAX_LISTED} more"
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def expected(words: Iterable[str], value: object) -> str:
    return f"expected {listed(words)}, got {shown(value)}"


def _types(schema: Schema) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else list(types)


def allowed_values(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def expectations(schema: Schema) -> list[str]:
    return [*map(shown, allowed_values(schema))] or [_TYPE_WORDS[name] for name in _types(schema)]


def nearest(word: object, known: Iterable[object]) -> str | None:
    if not isinstance(word, str) or len(word) > _MAX_MISSPELT:
        return None
    return _nearest(word, tuple(each for each in known if isinstance(each, str)))


# A log repeats its mistakes, and difflib is slow.
@functools.lru_cache(maxsize=1024)
def _nearest(word: str, known: tuple[str, ...]) -> str | None:
    by_folded = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.7)
    return by_folded[close[0]] if close else None


def not_among(allowed: Sequence[object], value: object) -> str:
    if (meant := nearest(value, allowed)) is not None:
        return f"unknown value {shown(value)}; did you mean {shown(meant)}?"
    return expected(map(shown, allowed), value)
