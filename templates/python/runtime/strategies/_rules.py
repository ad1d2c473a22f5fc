"""What every rule can do: draw a valid value, and list the ways to spoil one."""

from __future__ import annotations

import enum
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

from hypothesis import strategies as st


class _Absent(enum.Enum):
    ABSENT = enum.auto()

    def __repr__(self) -> str:
        return self.name


ABSENT = _Absent.ABSENT
"""Pin an optional field to this to keep it out."""

# Strings and lists are drawn up to their limit, and just past it, unless it is higher.
MOST_CHARACTERS = 70_000
MOST_ITEMS = 10_000

_T = TypeVar("_T")
COIN = st.booleans()
_ONE_OF_EACH_TYPE: tuple[Any, ...] = (None, True, 1, "1", [], {})


@cache
def index_below(count: int) -> st.SearchStrategy[int]:
    return COIN if count == 2 else st.integers(0, count - 1)


def choose(draw: st.DrawFn, options: Sequence[_T]) -> _T:
    """Shrinks to the first."""
    return options[draw(index_below(len(options))) if len(options) > 1 else 0]


@dataclass
class Fuel:
    """Ends recursion: once it is spent, nothing nests that need not."""

    values: int = 300
    depth: int = 24
    stretched: bool = False

    @property
    def lasts(self) -> bool:
        return self.values > 0 and self.depth > 0

    def stretch(self, draw: st.DrawFn) -> bool:
        """Whether to grow to a limit. Rare, and once in a value, since sizes multiply."""
        # Always drawn, or the shrinker would keep a stretch for the draws that it saves.
        if draw(index_below(6)) < 5 or self.stretched:
            return False
        self.stretched = True
        return True


Step: TypeAlias = Callable[[st.DrawFn, Fuel], Any]
_FUEL: ContextVar[Fuel] = ContextVar("fuel")


def whole(step: Step) -> st.SearchStrategy[Any]:
    def ready() -> st.SearchStrategy[Any]:
        # In a new project Hypothesis takes a second to list the characters of text.
        # Within a draw, that would fail its health check.
        st.text().validate()
        return _fueled(step)

    return st.deferred(ready)


@st.composite
def _fueled(draw: st.DrawFn, step: Step) -> Any:
    token = _FUEL.set(Fuel())
    try:
        return step(draw, _FUEL.get())
    finally:
        _FUEL.reset(token)


@st.composite
def part(draw: st.DrawFn, step: Step) -> Any:
    """A step as a strategy of its own, which the shrinker can drop in one piece."""
    fuel = _FUEL.get()
    fuel.depth -= 1
    value = step(draw, fuel)
    fuel.depth += 1
    return value


class Flaw(enum.Enum):
    MISSING = "a required field is missing"
    UNKNOWN_KEY = "a key is unknown"
    WRONG_TYPE = "a value has the wrong type"
    UNLISTED = "a value is not one of those listed"
    PAST_LIMIT = "a value is past a limit"
    PATTERN = "a string misses its pattern"
    NOT_EXACTLY_ONE = "not exactly one of a group of fields is present"


class Fault(NamedTuple):
    """One edit that makes a valid value invalid. `ABSENT` removes a key."""

    flaw: Flaw
    value: Any
    path: tuple[str | int, ...] = ()

    def under(self, key: str | int) -> Fault:
        return Fault(self.flaw, self.value, (key, *self.path))

    def applied_to(self, valid: Any, depth: int = 0) -> Any:
        if depth == len(self.path):
            return self.value
        key, edited = self.path[depth], valid.copy()
        inner = valid[key] if depth + 1 < len(self.path) else None
        edited[key] = self.applied_to(inner, depth + 1)
        if edited[key] is ABSENT:
            del edited[key]
        return edited


class Rule(ABC):
    """A type of the spec."""

    @property
    def nests(self) -> bool:
        return False

    @property
    def excess(self) -> str | None:
        """Why even the simplest value is too large to draw, if it is."""
        return None

    @property
    def target(self) -> Rule:
        """The rule behind any chain of references."""
        return self

    @abstractmethod
    def value(self, draw: st.DrawFn, fuel: Fuel) -> Any: ...

    @abstractmethod
    def least(self) -> Any:
        """The simplest valid value, made without a draw."""

    @abstractmethod
    def may_admit(self, value: Any) -> bool:
        """False only for a value that is certainly invalid."""

    @abstractmethod
    def faults(self, valid: Any) -> Iterator[Fault]: ...

    def optional_value(self, draw: st.DrawFn, fuel: Fuel) -> Any:
        if self.excess:
            return ABSENT
        if not self.nests:
            return self._value_or_absent(draw, fuel)
        return draw(self._optional_part) if fuel.lasts else ABSENT

    def _value_or_absent(self, draw: st.DrawFn, fuel: Fuel) -> Any:
        fuel.values -= 1
        return self.value(draw, fuel) if draw(COIN) else ABSENT

    @cached_property
    def _optional_part(self) -> st.SearchStrategy[Any]:
        return part(self._value_or_absent)


def wrong_types(*right: type) -> Iterator[Fault]:
    for sample in _ONE_OF_EACH_TYPE:
        if type(sample) not in right:
            yield Fault(Flaw.WRONG_TYPE, sample)
