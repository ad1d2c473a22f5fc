"""The constraints of strings, numbers and lists: the tightest that a spec can hold."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from ....model.constraints import BY_KEYWORD, Constraint, Count, Format, Pattern, intersect
from ....model.formats import CHECKED_FORMATS
from ....model.types import ListType, NumberType, StringType
from ....patterns import PatternError
from ....values.scalars import has_values
from ...read.documents import Place
from .conjunctions import Conjunction
from .unsupported import Widenings, unwritable

_Limited = TypeVar("_Limited", StringType, NumberType, ListType)

# The highest minimum and maximum that a spec may state for a length or a number of items.
_HIGHEST_MINIMUM, _HIGHEST_MAXIMUM = 1000, 2**31 - 1
_FORMAT_OF_PATTERN = {each.pattern: name for name, each in CHECKED_FORMATS.items()}


def constrained(type_: _Limited, schemas: Conjunction, widenings: Widenings) -> _Limited | None:
    """The type with the constraints of the schemas, or None if no value meets them all."""
    if all(BY_KEYWORD.keys().isdisjoint(layer) for layer in schemas.layers.values()):
        return type_
    integer = isinstance(type_, NumberType) and type_.integer
    bounds, _ = intersect(_bounds(schemas, type_.json_type, integer, widenings))
    type_ = replace(type_, constraints=bounds)
    if not has_values(type_):
        return None
    patterns = schemas.each(Pattern.keyword, str)
    for place in (each for each in patterns if type_.json_type in Pattern.applies_to):
        # Our outputs spell a checked format as its pattern.
        name = _FORMAT_OF_PATTERN.get(place.value)
        both, left_out = intersect(
            [*type_.constraints, Format(name) if name else Pattern(place.value)]
        )
        try:
            if reason := unwritable(place.value):
                widenings.append((place, f"the pattern {reason}, and is not checked"))
            elif left_out:
                text = f"a string has one pattern, so {place.value} is not checked"
                widenings.append((place, text))
            elif has_values(matching := replace(type_, constraints=both)):
                type_ = matching
            else:
                return None
        except PatternError as error:
            widenings.append((place, f"the pattern {place.value} is not checked: {error}"))
    return type_ if isinstance(type_, ListType) else _with_format(type_, schemas, widenings)


def _with_format(type_: _Limited, schemas: Conjunction, widenings: Widenings) -> _Limited:
    for place in reversed(list(schemas.each(Format.keyword, str))):
        format_ = Format(place.value)
        if not (place.value and place.value.isprintable()) or format_.flaw(type_.json_type, ()):
            continue
        both, left_out = intersect([*type_.constraints, format_])
        if not left_out and has_values(formatted := replace(type_, constraints=both)):
            type_ = formatted
        elif format_.checked:
            text = f"the format {place.value} is not checked beside the string's other limits"
            widenings.append((place, text))
    return type_


def _bounds(
    schemas: Conjunction, json_type: str, integer: bool, widenings: Widenings
) -> Iterator[Constraint]:
    """The constraints whose value is a number."""
    kinds = {key: each for key, each in BY_KEYWORD.items() if json_type in each.applies_to}
    for keyword in (each for each in kinds if kinds[each] not in (Pattern, Format)):
        for place in (each for each in schemas.each(keyword) if type(each.value) in (int, float)):
            # In draft-04, `exclusiveMinimum` is a flag on `minimum`.
            flag = f"exclusive{keyword.title()}"
            is_flagged = flag in kinds and place.parent and place.parent[flag].value is True
            kind = kinds[flag if is_flagged else keyword]
            if issubclass(kind, Count):
                value = _count(place, widenings)
            else:
                value = _exact(place.value, integer)
            if value is not None and kind(value).flaw("integer" if integer else json_type, ()):
                text = f"the bound {place.value} is not checked: it is beyond exact numbers"
                widenings.append((place, text))
            elif value is not None:
                yield kind(value)


def _count(place: Place, widenings: Widenings) -> float | None:
    count = place.value
    if place.key.startswith("max"):
        if count <= _HIGHEST_MAXIMUM:
            return int(count)
        widenings.append((place, f"a maximum count of {count} is not checked"))
        return None
    if count > _HIGHEST_MINIMUM:
        text = f"a minimum count of {count} is lowered to the limit of {_HIGHEST_MINIMUM}"
        widenings.append((place, text))
    return int(min(count, _HIGHEST_MINIMUM)) if count > 0 else None


def _exact(bound: float, integer: bool) -> float:
    """The same number in the form that a spec takes, if it has one."""
    if isinstance(bound, float):
        whole = bound.is_integer() and abs(bound) <= (2**64 if integer else 2**53)
        return int(bound) if whole else bound
    is_large_float = not integer and 2**64 < abs(bound) <= 2**1000 and float(bound) == bound
    return float(bound) if is_large_float else bound
