"""Rules for listed values and numbers."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from hypothesis import strategies as st

from ._rules import Budget, Edit, Flaw, Rule, choose, wrong_types


class Listed(Rule):
    """An enum, a const, a boolean or null. All the values have one type."""

    def __init__(self, *values: str | int | None) -> None:
        self._values = values

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        return choose(draw, self._values)

    def simplest(self) -> Any:
        return self._values[0]

    def may_admit(self, value: Any) -> bool:
        # Python holds that True == 1; the wire does not.
        alike = isinstance(value, bool) == isinstance(self._values[0], bool)
        return alike and value in self._values

    def edits(self, valid: Any) -> Iterator[Edit]:
        yield from wrong_types(type(valid))
        near: list[object] = []
        if isinstance(valid, str):
            near = [f"{valid}_", valid.swapcase(), ""]
        elif isinstance(valid, int):
            near = [not valid if isinstance(valid, bool) else valid + 1]
        yield from (Edit(Flaw.UNLISTED, v) for v in near if v not in self._values)


class Tag(Listed):
    """The type of a message. It is chosen by name, and so cannot be pinned."""


class Unlisted(Rule):
    """The tag of a member that an open union does not know: any `base` but those `known`."""

    def __init__(self, base: Rule, *known: str | int) -> None:
        self._base, self._known = base, known

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        return self._skip_known(self._base.value(draw, budget))

    def simplest(self) -> Any:
        return self._skip_known(self._base.simplest())

    def may_admit(self, value: Any) -> bool:
        return self._base.may_admit(value) and value not in self._known

    def edits(self, valid: Any) -> Iterator[Edit]:
        return self._base.edits(valid)

    def _skip_known(self, value: Any) -> Any:
        while value in self._known:
            value += "_" if isinstance(value, str) else 1
        return value


class Integer(Rule):
    def __init__(
        self,
        minimum: float = -math.inf,
        maximum: float = math.inf,
        exclusive_minimum: float = -math.inf,
        exclusive_maximum: float = math.inf,
    ) -> None:
        self._minimum, self._maximum = minimum, maximum
        self._above, self._below = exclusive_minimum, exclusive_maximum
        lows = [math.ceil(minimum)] if minimum > -math.inf else []
        lows += [math.floor(self._above) + 1] if self._above > -math.inf else []
        highs = [math.floor(maximum)] if maximum < math.inf else []
        highs += [math.ceil(self._below) - 1] if self._below < math.inf else []
        self._low, self._high = max(lows, default=None), min(highs, default=None)

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        return draw(choose(draw, self._strategies))

    def simplest(self) -> Any:
        return min(filter(self._within, [0, *self._edges()]), key=abs)

    def may_admit(self, value: Any) -> bool:
        return type(value) in (int, float) and value % 1 == 0 and self._within(value)

    def edits(self, valid: Any) -> Iterator[Edit]:
        yield from wrong_types(int)
        if abs(valid) < 2**52 and self._within(valid + 0.5):
            yield Edit(Flaw.WRONG_TYPE, valid + 0.5)
        yield from self._limit_edits(
            [n + step for n in self._edges() for step in (-1, 1)]
        )

    def _within(self, value: float) -> bool:
        inside = self._above < value < self._below
        return inside and self._minimum <= value <= self._maximum

    def _limit_edits(self, numbers: list[float]) -> Iterator[Edit]:
        for number in numbers:
            if abs(number) < math.inf and not self._within(number):
                yield Edit(Flaw.PAST_LIMIT, number)

    def _edges(self) -> list[float]:
        return [edge for edge in (self._low, self._high) if edge is not None]

    def _ranges(self) -> list[st.SearchStrategy[float]]:
        if not all(map(self._within, Integer._edges(self))):
            return []
        return [st.integers(self._low, self._high)]

    @cached_property
    def _strategies(self) -> list[st.SearchStrategy[float]]:
        # Hypothesis tries zero without being asked.
        edges = [edge for edge in self._edges() if edge and self._within(edge)]
        return self._ranges() + ([st.sampled_from(edges)] if edges else [])


class Number(Integer):
    """Fractions as well: a JSON number may be written either way."""

    def may_admit(self, value: Any) -> bool:
        return type(value) in (int, float) and self._within(value)

    def edits(self, valid: Any) -> Iterator[Edit]:
        yield from wrong_types(int)
        low, high = self._float_range
        beyond = [math.nextafter(low, -math.inf), math.nextafter(high, math.inf)]
        yield from self._limit_edits(beyond)

    @cached_property
    def _float_range(self) -> tuple[float, float]:
        most = sys.float_info.max
        bounds = max(self._minimum, self._above), min(self._maximum, self._below)
        low, high = (float(max(-most, min(bound, most))) for bound in bounds)
        return (
            low if self._within(low) else math.nextafter(low, math.inf),
            high if self._within(high) else math.nextafter(high, -math.inf),
        )

    def _edges(self) -> list[float]:
        floats = [n for n in self._float_range if abs(n) < sys.float_info.max]
        return super()._edges() + floats

    def _ranges(self) -> list[st.SearchStrategy[float]]:
        if not all(map(self._within, self._float_range)):
            return super()._ranges()
        return [*super()._ranges(), st.floats(*sorted(self._float_range))]
