"""The base of the strategies.

Each type of the spec is a `Rule`, and the generated `__init__.py` builds a tree of them. A rule
draws a valid value, and lists the `Edit`s of one, each of which makes it invalid. So nothing
is drawn and then filtered.

Rules call each other directly, which is faster than nesting Hypothesis's strategies. One `Budget`
for each example limits its size and depth. Only what the shrinker should drop in one piece is a
strategy of its own (`part`).
"""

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

# Strings and lists are drawn up to their limit, and just past it, unless it is over these.
MOST_CHARACTERS = 70_000
MOST_ITEMS = 10_000

_T = TypeVar("_T")
COIN = st.booleans()
_ONE_OF_EACH_TYPE: tuple[Any, ...] = (None, True, 1, "1", [], {})


@cache
def index_below(count: int) -> st.SearchStrategy[int]:
    return COIN if count == 2 else st.integers(0, count - 1)


def choose(draw: st.DrawFn, options: Sequence[_T]) -> _T:
    """Draws one of the options. Shrinks to the first."""
    return options[draw(index_below(len(options))) if len(options) > 1 else 0]


@dataclass
class Budget:
    """Ends recursion: once it is spent, optional lists and objects are left out."""

    values: int = 300
    depth: int = 24
    stretched: bool = False

    @property
    def remains(self) -> bool:
        return self.values > 0 and self.depth > 0

    def stretch(self, draw: st.DrawFn) -> bool:
        """Whether to pad to a maximum size. At most once per example, since sizes multiply."""
        # Always draw, or the shrinker would prefer a stretch for the later draws that it saves.
        if draw(index_below(6)) < 5 or self.stretched:
            return False
        self.stretched = True
        return True


Drawer: TypeAlias = Callable[[st.DrawFn, Budget], Any]
_BUDGET: ContextVar[Budget] = ContextVar("budget")


def whole(drawer: Drawer) -> st.SearchStrategy[Any]:
    """A strategy for a whole example, with a budget of its own."""

    def ready() -> st.SearchStrategy[Any]:
        # In a new project Hypothesis takes a second to list the characters of text.
        # Within a draw, that would fail its health check.
        st.text().validate()
        return _with_budget(drawer)

    return st.deferred(ready)


@st.composite
def _with_budget(draw: st.DrawFn, drawer: Drawer) -> Any:
    token = _BUDGET.set(Budget())
    try:
        return drawer(draw, _BUDGET.get())
    finally:
        _BUDGET.reset(token)


@st.composite
def part(draw: st.DrawFn, drawer: Drawer) -> Any:
    """A drawer as a strategy of its own, which the shrinker can drop in one piece."""
    budget = _BUDGET.get()
    budget.depth -= 1
    value = drawer(draw, budget)
    budget.depth += 1
    return value


class Flaw(enum.Enum):
    MISSING = "a required field is missing"
    UNKNOWN_KEY = "a key is unknown"
    WRONG_TYPE = "a value has the wrong type"
    UNLISTED = "a value is not one of those listed"
    PAST_LIMIT = "a value is past a limit"
    PATTERN = "a string misses its pattern"
    NOT_EXACTLY_ONE = "not exactly one of a group of fields is present"


class Edit(NamedTuple):
    """One edit that makes a valid value invalid. `ABSENT` removes a key."""

    flaw: Flaw
    value: Any
    path: tuple[str | int, ...] = ()

    def under(self, key: str | int) -> Edit:
        return Edit(self.flaw, self.value, (key, *self.path))

    def applied_to(self, valid: Any) -> Any:
        return put(valid, self.path, self.value)


def put(value: Any, path: Sequence[str | int], new: Any) -> Any:
    """A copy with `new` at the path, whose last key alone may be missing."""
    if not path:
        return new
    key, edited = path[0], value.copy()
    edited[key] = put(value[key], path[1:], new) if path[1:] else new
    if edited[key] is ABSENT:
        del edited[key]
    return edited


class Rule(ABC):
    """A type of the spec."""

    @property
    def nests(self) -> bool:
        return False

    @property
    def too_large(self) -> str | None:
        """Why even the simplest value is too large to draw, if it is."""
        return None

    @property
    def target(self) -> Rule:
        """The rule behind any chain of references."""
        return self

    @abstractmethod
    def value(self, draw: st.DrawFn, budget: Budget) -> Any: ...

    @abstractmethod
    def simplest(self) -> Any:
        """The simplest valid value, made without a draw."""

    @abstractmethod
    def may_admit(self, value: Any) -> bool:
        """False only for a value that is certainly invalid."""

    @abstractmethod
    def edits(self, valid: Any) -> Iterator[Edit]: ...

    def optional_value(self, draw: st.DrawFn, budget: Budget) -> Any:
        if self.too_large:
            return ABSENT
        if not self.nests:
            return self._value_or_absent(draw, budget)
        return draw(self._optional_part) if budget.remains else ABSENT

    def _value_or_absent(self, draw: st.DrawFn, budget: Budget) -> Any:
        budget.values -= 1
        return self.value(draw, budget) if draw(COIN) else ABSENT

    @cached_property
    def _optional_part(self) -> st.SearchStrategy[Any]:
        return part(self._value_or_absent)


def wrong_types(*right: type) -> Iterator[Edit]:
    for sample in _ONE_OF_EACH_TYPE:
        if type(sample) not in right:
            yield Edit(Flaw.WRONG_TYPE, sample)
