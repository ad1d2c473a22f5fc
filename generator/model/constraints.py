"""The constraints that a type can carry, as a closed union.

Code that writes a constraint out matches on `Constraint` and ends in `assert_never`. Code that
searches for values unpacks one of the summaries below by position. So after a constraint is added
here, mypy names every place that must learn of it.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias, assert_never

from .formats import CHECKED_FORMATS, CheckedFormat

Number: TypeAlias = int | float


@dataclass(frozen=True)
class Pattern:
    key: ClassVar[str] = "pattern"
    """Its key in a spec."""
    value: str


@dataclass(frozen=True)
class MinLength:
    key: ClassVar[str] = "min_length"
    value: int


@dataclass(frozen=True)
class MaxLength:
    key: ClassVar[str] = "max_length"
    value: int


@dataclass(frozen=True)
class Minimum:
    key: ClassVar[str] = "minimum"
    value: Number


@dataclass(frozen=True)
class Maximum:
    key: ClassVar[str] = "maximum"
    value: Number


@dataclass(frozen=True)
class ExclusiveMinimum:
    key: ClassVar[str] = "exclusive_minimum"
    value: Number


@dataclass(frozen=True)
class ExclusiveMaximum:
    key: ClassVar[str] = "exclusive_maximum"
    value: Number


@dataclass(frozen=True)
class MinItems:
    key: ClassVar[str] = "min_items"
    value: int


@dataclass(frozen=True)
class MaxItems:
    key: ClassVar[str] = "max_items"
    value: int


@dataclass(frozen=True)
class Format:
    """One that is checked stands only on a string with no `Pattern`. Any other is a label."""

    key: ClassVar[str] = "format"
    value: str

    @property
    def checked(self) -> CheckedFormat | None:
        return CHECKED_FORMATS.get(self.value)


StringConstraint: TypeAlias = Pattern | MinLength | MaxLength | Format
NumberConstraint: TypeAlias = Minimum | Maximum | ExclusiveMinimum | ExclusiveMaximum | Format
ListConstraint: TypeAlias = MinItems | MaxItems
Constraint: TypeAlias = StringConstraint | NumberConstraint | ListConstraint


class StringLimits(NamedTuple):
    pattern: str | None = None
    """The string's own, or that of its checked format."""
    min_length: int = 0
    max_length: int | None = None

    @classmethod
    def of(cls, constraints: Iterable[StringConstraint]) -> "StringLimits":
        limits = cls()
        for each in constraints:
            match each:
                case Pattern(pattern):
                    limits = limits._replace(pattern=pattern)
                case MinLength(length):
                    limits = limits._replace(min_length=length)
                case MaxLength(length):
                    limits = limits._replace(max_length=length)
                case Format(checked=checked):
                    limits = limits._replace(pattern=checked.pattern) if checked else limits
                case _:
                    assert_never(each)
        return limits


class NumberLimits(NamedTuple):
    """A bound that is not set is infinite."""

    minimum: Number = -math.inf
    maximum: Number = math.inf
    exclusive_minimum: Number = -math.inf
    exclusive_maximum: Number = math.inf

    @classmethod
    def of(cls, constraints: Iterable[NumberConstraint]) -> "NumberLimits":
        limits = cls()
        for each in constraints:
            match each:
                case Minimum(bound):
                    limits = limits._replace(minimum=bound)
                case Maximum(bound):
                    limits = limits._replace(maximum=bound)
                case ExclusiveMinimum(bound):
                    limits = limits._replace(exclusive_minimum=bound)
                case ExclusiveMaximum(bound):
                    limits = limits._replace(exclusive_maximum=bound)
                case Format():
                    pass
                case _:
                    assert_never(each)
        return limits

    def allow(self, number: Number) -> bool:
        minimum, maximum, above, below = self
        return minimum <= number <= maximum and above < number < below

    @property
    def bounds(self) -> list[Number]:
        """Those that are set."""
        return [each for each in self if abs(each) != math.inf]


class ListLimits(NamedTuple):
    min_items: int = 0
    max_items: int | None = None

    @classmethod
    def of(cls, constraints: Iterable[ListConstraint]) -> "ListLimits":
        limits = cls()
        for each in constraints:
            match each:
                case MinItems(count):
                    limits = limits._replace(min_items=count)
                case MaxItems(count):
                    limits = limits._replace(max_items=count)
                case _:
                    assert_never(each)
        return limits
