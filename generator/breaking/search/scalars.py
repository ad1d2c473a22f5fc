"""Finds a number or string that one type allows and several others all refuse."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ... import patterns
from ...model.types import ConstType, EnumType, NumberType, OtherTag, StringType, Type
from ..findings import Undecided
from .automata import string_in_difference

MAX_WITNESS_LENGTH = 2**21


def allows(type_: Type, value: bool | int | float | str) -> bool:
    """For a type that is no union or reference. Open enums must already be their base type."""
    match type_, value:
        case ConstType(value=constant), _:
            return constant == value and isinstance(constant, bool) == isinstance(value, bool)
        case _, bool():
            return False
        case EnumType(values=values), _:
            return any(each.value == value for each in values)
        case OtherTag(known=known), _:
            return value not in known and allows(type_.base, value)
        case NumberType(), int() | float():
            return type_.limits.allow(value) and (not type_.integer or value == math.floor(value))
        case StringType(), str():
            pattern, least, most = type_.limits
            fits = _covers(least, most, len(value))
            return fits and (pattern is None or patterns.matches(pattern, value))
        case _:
            return False


def named_values(type_: Type) -> Sequence[str | int | bool]:
    """The values that the type lists, to allow or to exclude them."""
    match type_:
        case ConstType(value=value):
            return [value]
        case EnumType(values=values):
            return [each.value for each in values]
        case OtherTag(known=known):
            return known
        case _:
            return []


def numbers_to_try(types: Iterable[Type]) -> list[int | float]:
    """The types' bounds cut the number line into stretches, on each of which no verdict changes.

    This gives the bounds, and a whole and a fractional number of each stretch, plainest first.
    """
    bounds: set[int | float] = {0}
    for type_ in types:
        if isinstance(type_, NumberType):
            bounds.update(type_.limits.bounds)
        bounds.update(int(each) for each in named_values(type_) if not isinstance(each, str))
    whole = {math.floor(each) + step for each in bounds for step in (-1, 0, 1)}
    halves = {low / 2 + high / 2 for low, high in pairwise(sorted(whole | bounds))}
    fractions = (bounds | halves) - whole
    return [each for group in (whole, fractions) for each in sorted(group, key=_plainness)]


def _plainness(number: int | float) -> tuple[int | float, bool]:
    return abs(number), number < 0


def stretches(
    low: int | None, high: int | None, others: Sequence[tuple[int | None, int | None]]
) -> Iterator[tuple[int, int | None, list[int]]]:
    """Cuts a range of lengths wherever another begins or ends. Says which cover each piece."""
    cuts = {low or 0, *(first or 0 for first, _ in others)}
    cuts.update(last + 1 for _, last in others if last is not None)
    starts = sorted(cut for cut in cuts if _covers(low, high, cut))
    for start, end in zip(starts, [*(cut - 1 for cut in starts[1:]), high], strict=True):
        if start > MAX_WITNESS_LENGTH and not any(_covers(*each, start) for each in others):
            raise Undecided(f"only a value of length {start:,} or more could show it")
        yield start, end, [index for index, each in enumerate(others) if _covers(*each, start)]


def _covers(low: int | None, high: int | None, length: int) -> bool:
    return (low or 0) <= length and (high is None or length <= high)


def string_outside(ours: StringType, others: Sequence[Type]) -> str | None:
    pattern, least, most = ours.limits
    strings = [each.limits for each in others if isinstance(each, StringType)]
    for other in others:
        if isinstance(other, OtherTag) and isinstance(other.base, StringType):
            texts = (str(each) for each in other.known if allows(ours, each))
            return next((t for t in texts if not any(allows(each, t) for each in others)), None)
    listed = {each for type_ in others for each in named_values(type_) if isinstance(each, str)}
    lengths = [(each.min_length, each.max_length) for each in strings]
    for low, high, covering in stretches(least, most, lengths):
        excluded = [strings[index].pattern for index in covering]
        if None in excluded or pattern in excluded:
            continue
        if low > MAX_WITNESS_LENGTH:
            raise Undecided(f"the patterns would have to be compared at a length of {low:,}")
        found = _spell(pattern, [each for each in excluded if each is not None], low, high, listed)
        if found is not None:
            return found
    return None


def _spell(
    pattern: str | None, excluded: list[str], low: int, high: int | None, listed: set[str]
) -> str | None:
    # Most changes show on an obvious string, and then no automaton is needed.
    for text in _obvious(pattern, low, high):
        if text not in listed and not any(patterns.matches(each, text) for each in excluded):
            return text
    return string_in_difference(pattern or "", excluded, low, high, listed)


def _obvious(pattern: str | None, low: int, high: int | None) -> Iterator[str]:
    if pattern is None:
        yield "other".ljust(low, "x")[:high]
    elif low <= 10_000 and (text := patterns.shortest_match(pattern, low, high)) is not None:
        yield text
