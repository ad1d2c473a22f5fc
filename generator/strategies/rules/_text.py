"""Rules for strings."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from hypothesis import strategies as st

from ._language import Node, Speller, members
from ._rules import (
    COIN,
    MOST_CHARACTERS,
    Budget,
    Edit,
    Flaw,
    Rule,
    choose,
    wrong_types,
)

_SHORT_LENGTHS = 16
_PICKS = st.binary(min_size=24, max_size=24)


class Text(Rule):
    def __init__(self, min_length: int = 0, max_length: int | None = None) -> None:
        self._min, self._max = min_length, max_length
        too_far = max_length is None or max_length > max(MOST_CHARACTERS, min_length)
        self._drawable_max = None if too_far else max_length

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        text = draw(self._text)
        length = (
            self._drawable_max
            if self._drawable_max and budget.stretch(draw)
            else self._min
        )
        return text.ljust(length, text[-1:] or "0") if length else text

    def simplest(self) -> Any:
        return "0" * self._min

    def may_admit(self, value: Any) -> bool:
        if not isinstance(value, str):
            return False
        return self._min <= len(value) and (
            self._max is None or len(value) <= self._max
        )

    def edits(self, valid: Any) -> Iterator[Edit]:
        yield from wrong_types(str)
        if self._min:
            yield Edit(Flaw.PAST_LIMIT, valid[: self._min - 1])
        if self._drawable_max is not None:
            yield Edit(Flaw.PAST_LIMIT, valid.ljust(self._drawable_max + 1, "0"))

    @cached_property
    def _text(self) -> st.SearchStrategy[str]:
        return st.text(max_size=self._max)


class Matching(Text):
    """A string with a pattern: a length that both allow is drawn, and then spelled.

    `strings` are the whole strings that match, and no part of them needs more than `reach`
    characters to show. `misses` keep to the limits of length but do not match.
    """

    def __init__(
        self,
        strings: Node,
        reach: int,
        misses: tuple[str, ...] = (),
        min_length: int = 0,
        max_length: int | None = None,
    ) -> None:
        super().__init__(min_length, max_length)
        self._strings, self._misses = strings, misses
        self._limit = (self._drawable_max or min_length) + reach + _SHORT_LENGTHS

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        budget.values -= 2
        lengths = self._lengths
        if len(lengths) > _SHORT_LENGTHS and budget.stretch(draw):
            length = lengths[-1] if draw(COIN) else choose(draw, lengths)
        else:
            length = choose(draw, lengths[:_SHORT_LENGTHS])
        # One draw settles every character. Bytes shrink to zero, the simplest pick.
        drawn = draw(_PICKS)
        picks = (byte * odd % 256 for odd in itertools.count(1, 2) for byte in drawn)

        def pick(count: int) -> int:
            if count <= 256:
                return next(picks) * count >> 8 if count > 1 else 0
            return int.from_bytes(itertools.islice(picks, 3)) * count >> 24

        return self._speller.spell(length, pick)

    def simplest(self) -> Any:
        return self._simplest_of_length(self._lengths[0])

    def may_admit(self, value: Any) -> bool:
        if not super().may_admit(value) or value in self._misses:
            return False
        return len(value) > self._limit or bool(self._speller.lengths >> len(value) & 1)

    def edits(self, valid: Any) -> Iterator[Edit]:
        yield from wrong_types(str)
        yield from (Edit(Flaw.PATTERN, miss) for miss in self._misses)
        yield from (Edit(Flaw.PAST_LIMIT, text) for text in self._past_limits)

    def _simplest_of_length(self, length: int) -> str:
        return self._speller.spell(length, lambda count: 0)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._strings, self._limit)

    @cached_property
    def _lengths(self) -> list[int]:
        most = self._limit if self._max is None else self._max
        return [n for n in members(self._speller.lengths) if self._min <= n <= most]

    @cached_property
    def _past_limits(self) -> list[str]:
        """The nearest matches on either side, so that only their length is wrong."""
        lengths = members(self._speller.lengths)
        shorter = [n for n in lengths if n < self._min]
        longer = [n for n in lengths if self._max is not None and n > self._max]
        return [
            self._simplest_of_length(length) for length in shorter[-1:] + longer[:1]
        ]
