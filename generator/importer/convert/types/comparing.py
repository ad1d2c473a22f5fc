"""Which values a draft takes: for defaults and examples, and to tell unions' members apart."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from .... import patterns
from ....loader.read.text import CONTROL
from ....model.formats import CHECKED_FORMATS
from ...draft import Definition, all_fields, alternatives, is_open
from ...read.parsing import containers

_NUMBER_LIMITS: dict[str, Callable[[Any, Any], bool]] = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusive_minimum": operator.gt,
    "exclusive_maximum": operator.lt,
    "format": lambda value, name: True,
}
LIMITS: dict[str, dict[str, Callable[[Any, Any], bool]]] = {
    "string": {
        "format": lambda value, name: (
            name not in CHECKED_FORMATS or patterns.matches(CHECKED_FORMATS[name].pattern, value)
        ),
        "pattern": lambda value, pattern: patterns.matches(pattern, value),
        "min_length": lambda value, count: len(value) >= count,
        "max_length": lambda value, count: len(value) <= count,
    },
    "integer": _NUMBER_LIMITS,
    "number": _NUMBER_LIMITS,
    "list": {
        "min_items": lambda value, count: len(value) >= count,
        "max_items": lambda value, count: len(value) <= count,
    },
}
"""For each kind, the keys of its limits, and the test of each."""
_JSON_KINDS = {"fields": "object", "map": "object", "integer": "number"}
_VALUE_KINDS = {bool: "boolean", int: "integer", str: "string", list: "list", dict: "object"}
# Members that differ only further down are taken to overlap, which costs no more than a notice.
_MAX_DEPTH = 3
# Half of what the loader takes, since the value is itself printed some levels down.
_MAX_VALUE_DEPTH = 32


def kind_of(value: Any) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    return _VALUE_KINDS.get(type(value), "null")


def within(kind: str, keys: Mapping[str, Any], value: Any) -> bool:
    """Whether a value of this kind meets the limits among `keys`."""
    return all(test(value, keys[key]) for key, test in LIMITS.get(kind, {}).items() if key in keys)


def unwritable(value: Any) -> str:
    """Why a spec file cannot hold this value, or nothing if it can."""
    for path, each in containers([value]):
        if len(path) > _MAX_VALUE_DEPTH:
            return f"is nested deeper than {_MAX_VALUE_DEPTH} levels"
        parts = [*each, *each.values()] if isinstance(each, dict) else each
        if any(isinstance(part, str) and CONTROL.search(part) for part in parts):
            return "holds a control character"
    return ""


def accepts(definition: Definition, value: Any) -> bool:
    """Whether the loader would take the value as its example."""
    return any(_accepts(each, value) for each in alternatives(definition))


def _accepts(definition: Definition, value: Any) -> bool:
    kind, item = kind_of(value), definition.item
    match definition.kind:
        case "any":
            return True
        case "enum" | "const":
            same_kind = kind == kind_of(next(iter(definition.values)))
            return same_kind and (definition.open or value in definition.values)
        case "fields":
            return kind == "object" and _accepts_object(definition, value)
        case "map":
            return kind == "object" and all(item and accepts(item, each) for each in value.values())
        case "list" if kind == "list" and item and not all(accepts(item, each) for each in value):
            return False
    fits = kind == definition.kind or (kind, definition.kind) == ("integer", "number")
    return fits and within(kind, definition.keys, value)


def _accepts_object(definition: Definition, value: dict[str, Any]) -> bool:
    fields, choices = all_fields(definition), definition.keys.get("exactly_one_of")
    return (
        (value.keys() <= fields.keys() or is_open(definition))
        and (not choices or sum(name in value for name in choices) == 1)
        and all(name in value or field.optional for name, field in fields.items())
        and all(accepts(fields[name], each) for name, each in value.items() if name in fields)
    )


def may_overlap(first: Definition, second: Definition, depth: int = 0) -> bool:
    """False only if the source lets no value be both."""
    others = alternatives(second)
    return any(_may_overlap(one, other, depth) for one in alternatives(first) for other in others)


def _may_overlap(first: Definition, second: Definition, depth: int) -> bool:
    for one, other in ((first, second), (second, first)):
        if one.kind in ("enum", "const") and not one.open:
            return any(_accepts(other, value) for value in one.values)
    kinds = {_json_kind(first), _json_kind(second)}
    if len(kinds) > 1 or depth > _MAX_DEPTH:
        return len(kinds) == 1 or "any" in kinds
    if first.kind == second.kind == "fields":
        return not (_excludes(first, second, depth) or _excludes(second, first, depth))
    return True


def _json_kind(definition: Definition) -> str:
    kind = kind_of(next(iter(definition.values))) if definition.values else definition.kind
    return _JSON_KINDS.get(kind, kind)


def _excludes(one: Definition, other: Definition, depth: int) -> bool:
    """Whether `one` requires a field that `other` refuses."""
    theirs = all_fields(other)
    return any(
        not may_overlap(field, theirs[name], depth + 1) if name in theirs else other.closed
        for name, field in all_fields(one).items()
        if not field.optional
    )
