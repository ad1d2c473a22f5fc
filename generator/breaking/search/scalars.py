"""Sets of scalars, and the search for one that is in our set and in none of several others."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from ... import patterns
from ...model.constraints import edges_of
from ...model.types import NumberType, StringType
from ...values.scalars import fits
from ..findings import Undecided
from .automata import string_in_difference

MAX_WITNESS_LENGTH = 2**21

Scalar: TypeAlias = bool | int | float | str | None
Lengths: TypeAlias = tuple[int, int | None]
"""The least and the most, if there is a most."""


class Constants:
    def __init__(self, values: Iterable[Scalar]) -> None:
        self.values = tuple(values)
        # Python holds that True == 1; the wire does not.
        self._keys = {(each, isinstance(each, bool)) for each in self.values}

    def __contains__(self, value: Scalar) -> bool:
        return (value, isinstance(value, bool)) in self._keys

    def within(self, other: Constants | Range) -> Iterator[Constants]:
        if common := [each for each in self.values if each in other]:
            yield Constants(common)


@dataclass(frozen=True)
class Range:
    """The numbers, or else the strings, that all of the types allow, but for a few."""

    types: tuple[NumberType | StringType, ...]
    but: tuple[str | int, ...] = ()

    def __contains__(self, value: Scalar) -> bool:
        return value not in self.but and all(fits(each, value) for each in self.types)

    @property
    def of_strings(self) -> bool:
        return isinstance(self.types[0], StringType)

    @property
    def lengths(self) -> Lengths:
        limits = (each.limits for each in self.types if isinstance(each, StringType))
        return tightest((each.min_length, each.max_length) for each in limits)

    @property
    def patterns(self) -> frozenset[str]:
        limits = (each.limits for each in self.types if isinstance(each, StringType))
        return frozenset(each.pattern for each in limits if each.pattern is not None)

    def within(self, other: Constants | Range) -> Iterator[Constants | Range]:
        if isinstance(other, Constants):
            yield from other.within(self)
        elif self.of_strings == other.of_strings:
            yield Range(self.types + other.types, self.but + other.but)


def outside(ours: Constants | Range, others: Sequence[Constants | Range]) -> Iterator[Scalar]:
    """Values of ours that no other holds, the plainest first. If any exists, one is found."""
    candidates: Iterable[Scalar]
    if isinstance(ours, Constants):
        candidates = ours.values
    else:
        candidates = _strings(ours, others) if ours.of_strings else _numbers([ours, *others])
    return (v for v in candidates if v in ours and not any(v in each for each in others))


def _listed(sets: Iterable[Constants | Range]) -> list[Scalar]:
    """The values that the sets name, to hold or to exclude them."""
    return [v for each in sets for v in (each.but if isinstance(each, Range) else each.values)]


def _numbers(sets: Sequence[Constants | Range]) -> list[int | float]:
    """The sets' bounds cut the number line into stretches, on each of which no verdict changes.

    This gives the bounds, and a whole and a fractional number of each stretch, plainest first.
    """
    types = (type_ for each in sets if isinstance(each, Range) for type_ in each.types)
    constraints = (each for t in types if isinstance(t, NumberType) for each in t.constraints)
    listed = [0, *(each for each in _listed(sets) if type(each) is int)]
    bounds = {*listed, *edges_of(constraints, around=listed)}
    whole = {math.floor(each) + step for each in bounds for step in (-1, 0, 1)}
    halves = {low / 2 + high / 2 for low, high in pairwise(sorted(whole | bounds))}
    fractions = (bounds | halves) - whole
    return [each for group in (whole, fractions) for each in sorted(group, key=_plainness)]


def _plainness(number: int | float) -> tuple[int | float, bool]:
    return abs(number), number < 0


def _strings(ours: Range, others: Sequence[Constants | Range]) -> Iterator[Scalar]:
    """Those that the others leave out by name, and then some of each stretch of lengths."""
    ranges = [each for each in others if isinstance(each, Range) and each.of_strings]
    yield from _listed(ranges)
    listed = {each for each in _listed([ours, *others]) if isinstance(each, str)}
    required = sorted(ours.patterns)
    for low, high, covering in stretches(ours.lengths, [each.lengths for each in ranges]):
        # Only an intersection has two patterns, and only ours can be an intersection.
        excluded = [ranges[index].patterns for index in covering]
        if any(each <= ours.patterns for each in excluded):
            continue
        if low > MAX_WITNESS_LENGTH:
            raise Undecided(f"the patterns would have to be compared at a length of {low:,}")
        # Most changes show on an obvious string, and then no automaton is needed.
        if not required:
            yield "other".ljust(low, "x")[:high]
        elif low <= 10_000:
            yield patterns.shortest_match(required[0], low, high)
        yield string_in_difference(required, [p for (p,) in excluded], low, high, listed)


def tightest(lengths: Iterable[Lengths]) -> Lengths:
    lows, highs = zip(*lengths, strict=True)
    return max(lows), min((each for each in highs if each is not None), default=None)


def stretches(
    ours: Lengths, others: Sequence[Lengths]
) -> Iterator[tuple[int, int | None, list[int]]]:
    """Cuts our lengths wherever another's begin or end. Says which others cover each stretch."""
    cuts = {ours[0], *(first for first, _ in others)}
    cuts.update(last + 1 for _, last in others if last is not None)
    starts = sorted(cut for cut in cuts if _covers(*ours, cut))
    for start, past in pairwise([*starts, None]):
        assert start is not None
        covering = [index for index, each in enumerate(others) if _covers(*each, start)]
        if start > MAX_WITNESS_LENGTH and not covering:
            raise Undecided(f"only a value of length {start:,} or more could show it")
        yield start, ours[1] if past is None else past - 1, covering


def _covers(low: int, high: int | None, length: int) -> bool:
    return low <= length and (high is None or length <= high)
