"""The limits of strings, numbers and lists: the tightest that a spec can hold."""

import math
from collections.abc import Callable
from typing import Any

from .... import patterns
from ....model.formats import CHECKED_FORMATS
from ...read.documents import Place
from .comparing import unwritable
from .conjunctions import Conjunction

Widen = Callable[[Place, str], None]

# The highest minimum and maximum that a spec may state for a length or a number of items.
_HIGHEST_MINIMUM, _HIGHEST_MAXIMUM = 1000, 2**31 - 1
_FORMAT_OF_PATTERN = {each.pattern: name for name, each in CHECKED_FORMATS.items()}


def _numbers(schemas: Conjunction, keyword: str) -> list[Place]:
    return [each for each in schemas.each(keyword) if type(each.value) in (int, float)]


def counts(schemas: Conjunction, of: str, widen: Widen) -> dict[str, Any] | None:
    """The limits on `length` or on `items`, or None if no value meets them."""
    keys: dict[str, Any] = {}
    for each in _numbers(schemas, f"min{of.title()}"):
        if each.value > _HIGHEST_MINIMUM:
            widen(
                each,
                f"a minimum count of {each.value} is lowered to the limit of {_HIGHEST_MINIMUM}",
            )
        if each.value > keys.get(f"min_{of}", 0):
            keys[f"min_{of}"] = min(int(each.value), _HIGHEST_MINIMUM)
    for each in _numbers(schemas, f"max{of.title()}"):
        if each.value > _HIGHEST_MAXIMUM:
            widen(each, f"a maximum count of {each.value} is not checked")
        else:
            keys[f"max_{of}"] = min(int(each.value), keys.get(f"max_{of}", _HIGHEST_MAXIMUM))
    return keys if keys.get(f"min_{of}", 0) <= keys.get(f"max_{of}", _HIGHEST_MAXIMUM) else None


def string_limits(schemas: Conjunction, widen: Widen) -> dict[str, Any] | None:
    if (keys := counts(schemas, "length", widen)) is None:
        return None
    lengths = keys.get("min_length", 0), keys.get("max_length")
    pattern = None
    for each in schemas.each("pattern", str):
        try:
            if reason := unwritable(each.value):
                widen(each, f"the pattern {reason}, and is not checked")
            elif pattern not in (None, each.value):
                widen(each, f"a string has one pattern, so {each.value} is not checked")
            elif patterns.shortest_match(each.value, *lengths) is None:
                return None
            else:
                pattern = each.value
        except patterns.PatternError as error:
            widen(each, f"the pattern {each.value} is not checked: {error}")
    if pattern in _FORMAT_OF_PATTERN:
        return {"format": _FORMAT_OF_PATTERN[pattern], **keys}
    for each in schemas.each("format", str):
        checked = CHECKED_FORMATS.get(each.value)
        if checked and (pattern or patterns.shortest_match(checked.pattern, *lengths) is None):
            widen(each, f"the format {each.value} is not checked beside the string's other limits")
        elif each.value and each.value.isprintable():
            keys["format"] = each.value
    return keys | ({"pattern": pattern} if pattern else {})


def number_limits(schemas: Conjunction, integer: bool, widen: Widen) -> dict[str, Any] | None:
    keys: dict[str, Any] = {}
    for each in schemas.each("format", str):
        if each.value and each.value.isprintable() and each.value not in CHECKED_FORMATS:
            keys["format"] = each.value
    # The upper bound, mirrored, is a lower one.
    ends = []
    for name, sign in (("minimum", 1), ("maximum", -1)):
        exclusive = f"exclusive{name.title()}"
        bounds = [
            # In draft-04 the exclusive keyword is a flag on the other.
            (sign * layer[key], key == exclusive or layer.get(exclusive) is True, place[key])
            for place, layer in schemas.layers.items()
            for key in (name, exclusive)
            if type(layer.get(key)) in (int, float)
        ]
        if not bounds:
            continue
        low, strict, place = max(bounds, key=lambda each: each[:2])
        if (bound := _exact(sign * low, integer)) is None:
            widen(place, f"the bound {sign * low} is not checked: it is beyond exact numbers")
            continue
        keys[f"exclusive_{name}" if strict else name] = bound
        if integer:
            ends.append(math.floor(low) + 1 if strict else math.ceil(low))
        else:
            ends.append(math.nextafter(low, math.inf) if strict else low)
    return None if len(ends) == 2 and ends[0] > -ends[1] else keys


def _exact(bound: float, integer: bool) -> float | None:
    """The bound as the loader takes it."""
    if isinstance(bound, float):
        whole = bound.is_integer() and abs(bound) <= (2**64 if integer else 2**53)
        return int(bound) if whole else None if integer and abs(bound) > 2**64 else bound
    if integer:
        return bound if abs(bound) <= 2**64 else None
    if abs(bound) > 2**1000 or float(bound) != bound:
        return None
    return bound if abs(bound) <= 2**64 else float(bound)
