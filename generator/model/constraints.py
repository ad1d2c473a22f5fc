"""The constraints that a type can carry. Each owns its names, words, test, edges and intersection.

Other code loops over a type's constraints, or looks one up in `BY_KEY` or `BY_KEYWORD`. To add one,
write its class and list it in `CONSTRAINTS`. The tests in `test_constraints.py` then name what is
left to do: the spec's own schema, and the runtimes that are copied into the outputs.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

from .. import patterns
from ..errors import printable, quoted
from .formats import CHECKED_FORMATS, CheckedFormat

Number: TypeAlias = int | float
JsonType: TypeAlias = Literal["string", "number", "array"]
Quote: TypeAlias = Callable[[str], str]
"""Makes a user's text safe in an output, and marks it as code."""
Kinds: TypeAlias = Container[type["Constraint"]]


@dataclass(frozen=True)
class Constraint(ABC):
    key: ClassVar[str]
    """Its name in a spec."""
    keyword: ClassVar[str]
    """Its name in JSON Schema."""
    applies_to: ClassVar[tuple[JsonType, ...]]
    is_free_text: ClassVar[bool] = False
    """Its value may hold ` #`, at which YAML would cut it short."""
    value: Any

    def flaw(self, type_: str, beside: Kinds) -> str:
        """Why a spec cannot put it on a type, which is a `JsonType` or "integer", if it cannot."""
        return ""

    @abstractmethod
    def allows(self, value: Any) -> bool:
        """For a value of a JSON type that it applies to."""

    @abstractmethod
    def complaint(self, value: Any, shown: str) -> str:
        """What is wrong with a value that it refuses. `shown` is that value, ready to print."""

    @abstractmethod
    def phrase(self, quote: Quote) -> str:
        """For the docs: "at least 3 items"."""

    def formula(self, quote: Quote) -> str:
        """For a comment in code: "items ≥ 3"."""
        return self.phrase(quote)

    @abstractmethod
    def edges(self, near: Number) -> tuple[Number, ...]:
        """The numbers, or lengths, where its verdict changes: at least those closest to `near`.

        One that leaves gaps gives two on each side, since a rival may share the nearest.
        """

    def intersection(self, other: "Constraint") -> "Constraint | None":
        """One that allows just what it and another of its class both do, if there is one."""
        return self if self == other else None

    def schema(self) -> dict[str, Any]:
        return {self.keyword: self.value}


class _Bound(Constraint):
    value: Number
    applies_to: ClassVar[tuple[JsonType, ...]] = ("number",)
    sign: ClassVar[str]
    words: ClassVar[str]

    def flaw(self, type_: str, beside: Kinds) -> str:
        if isinstance(self.value, float):
            if type_ == "integer" and abs(self.value) > 2**53:
                return f"'{self.key}' is not exact beyond 2^53; write all its digits"
        elif abs(self.value) > 2**64:
            return f"'{self.key}' is beyond the limit of 2^64 for a whole number"
        elif type_ == "number" and float(self.value) != self.value:
            advice = "use 'integer', or a bound within 2^53"
            return f"'{self.key}' has no exact floating-point value; {advice}"
        return ""

    def allows(self, value: Any) -> bool:
        return _COMPARE[self.sign](value, self.value)

    def complaint(self, value: Any, shown: str) -> str:
        words = {">": "above", "<": "below"}.get(self.sign, self.words)
        return f"must be {words} {self.value}, got {shown}"

    def phrase(self, quote: Quote) -> str:
        return f"{self.words} {self.value}"

    def formula(self, quote: Quote) -> str:
        return f"{self.sign} {self.value}"

    def edges(self, near: Number) -> tuple[Number, ...]:
        return (self.value,)

    def intersection(self, other: Constraint) -> Constraint | None:
        return other if _COMPARE[self.sign](other.value, self.value) else self


_COMPARE: dict[str, Callable[[Number, Number], bool]] = {
    "≥": operator.ge,
    "≤": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}


class Minimum(_Bound):
    key, keyword, sign, words = "minimum", "minimum", "≥", "at least"


class Maximum(_Bound):
    key, keyword, sign, words = "maximum", "maximum", "≤", "at most"


class ExclusiveMinimum(_Bound):
    key, keyword, sign, words = "exclusive_minimum", "exclusiveMinimum", ">", "greater than"


class ExclusiveMaximum(_Bound):
    key, keyword, sign, words = "exclusive_maximum", "exclusiveMaximum", "<", "less than"


class Count(_Bound):
    """A bound on a string's characters or a list's items."""

    value: int

    def allows(self, value: Any) -> bool:
        return super().allows(len(value))

    def complaint(self, value: Any, shown: str) -> str:
        return f"must have {self.phrase(str)}, has {len(value)}"

    def phrase(self, quote: Quote) -> str:
        unit = "character" if "string" in self.applies_to else "item"
        return f"{self.words} {self.value} {unit}{'' if self.value == 1 else 's'}"

    def formula(self, quote: Quote) -> str:
        return f"{'length' if 'string' in self.applies_to else 'items'} {self.sign} {self.value}"


class MinLength(Count):
    key, keyword, sign, words = "min_length", "minLength", "≥", "at least"
    applies_to = ("string",)


class MaxLength(Count):
    key, keyword, sign, words = "max_length", "maxLength", "≤", "at most"
    applies_to = ("string",)


class MinItems(Count):
    key, keyword, sign, words = "min_items", "minItems", "≥", "at least"
    applies_to = ("array",)


class MaxItems(Count):
    key, keyword, sign, words = "max_items", "maxItems", "≤", "at most"
    applies_to = ("array",)


class Pattern(Constraint):
    key, keyword, applies_to = "pattern", "pattern", ("string",)
    is_free_text = True
    value: str

    def flaw(self, type_: str, beside: Kinds) -> str:
        try:
            patterns.check(self.value)
        except patterns.PatternError as error:
            return str(error)
        return ""

    def allows(self, value: Any) -> bool:
        return patterns.matches(self.value, value)

    def complaint(self, value: Any, shown: str) -> str:
        return f"{shown} does not match the pattern {printable(self.value)}"

    def phrase(self, quote: Quote) -> str:
        return f"matches {quote(self.value)}"

    def edges(self, near: Number) -> tuple[Number, ...]:
        return ()


class Format(Constraint):
    """One that is checked stands only on a string with no `Pattern`. Any other is a label."""

    key, keyword, applies_to = "format", "format", ("string", "number")
    value: str

    @property
    def checked(self) -> CheckedFormat | None:
        return CHECKED_FORMATS.get(self.value)

    def flaw(self, type_: str, beside: Kinds) -> str:
        name = quoted(self.value)
        if self.checked and type_ != "string":
            return f"{name} is a format of strings; for a number, say what it counts in 'unit'"
        if self.checked and Pattern in beside:
            return f"{name} is checked as a pattern, and a string has one; keep either"
        return ""

    def allows(self, value: Any) -> bool:
        return not self.checked or patterns.matches(self.checked.pattern, value)

    def complaint(self, value: Any, shown: str) -> str:
        assert self.checked
        return f"{shown} is not {self.checked.words}, such as {self.checked.example!r}"

    def phrase(self, quote: Quote) -> str:
        return f"format {quote(self.value)}"

    def formula(self, quote: Quote) -> str:
        return f"format {quote(' '.join(self.value.split()))}"

    def edges(self, near: Number) -> tuple[Number, ...]:
        return ()

    def schema(self) -> dict[str, Any]:
        # Most validators ignore `format`, so a pattern does the checking.
        return super().schema() | ({"pattern": self.checked.pattern} if self.checked else {})


CONSTRAINTS: tuple[type[Constraint], ...] = (
    *(Pattern, MinLength, MaxLength),
    *(Minimum, Maximum, ExclusiveMinimum, ExclusiveMaximum),
    *(MinItems, MaxItems),
    Format,
)
"""A type holds at most one of each, in this order."""
BY_KEY = {each.key: each for each in CONSTRAINTS}
BY_KEYWORD = {each.keyword: each for each in CONSTRAINTS}


def intersect(constraints: Iterable[Constraint]) -> tuple[tuple[Constraint, ...], list[Constraint]]:
    """What one type can hold of them all, and what had to be left out, as a second pattern is."""
    kept: dict[type[Constraint], Constraint] = {}
    left_out = []
    for each in constraints:
        both = kept[type(each)].intersection(each) if type(each) in kept else each
        others = (other for kind, other in kept.items() if kind is not type(each))
        if both and not any(other.schema().keys() & both.schema().keys() for other in others):
            kept[type(each)] = both
        else:
            left_out.append(each)
    return tuple(kept[kind] for kind in CONSTRAINTS if kind in kept), left_out


def edges_of(constraints: Iterable[Constraint], around: Iterable[Number] = (0,)) -> list[Number]:
    """Where any of their verdicts changes, around these numbers and around each other's edges."""
    constraints = list(constraints)
    first = dict.fromkeys(edge for n in around for each in constraints for edge in each.edges(n))
    second = (edge for n in first for each in constraints for edge in each.edges(n))
    return list(first | dict.fromkeys(second))


def _in_json_schema(constraints: Iterable[Constraint]) -> dict[str, Any]:
    return {keyword: value for each in constraints for keyword, value in each.schema().items()}


class StringLimits(NamedTuple):
    """What code that spells a string needs to know."""

    pattern: str | None = None
    """The string's own, or that of its checked format."""
    min_length: int = 0
    max_length: int | None = None

    @classmethod
    def of(cls, constraints: Iterable[Constraint]) -> "StringLimits":
        schema = _in_json_schema(constraints)
        return cls(schema.get("pattern"), schema.get("minLength", 0), schema.get("maxLength"))


class ListLimits(NamedTuple):
    min_items: int = 0
    max_items: int | None = None

    @classmethod
    def of(cls, constraints: Iterable[Constraint]) -> "ListLimits":
        schema = _in_json_schema(constraints)
        return cls(schema.get("minItems", 0), schema.get("maxItems"))
