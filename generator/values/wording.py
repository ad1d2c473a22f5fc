"""The sentences that describe a value's faults."""

import difflib
import functools
from collections.abc import Iterable, Sized
from typing import Any, assert_never

from ..errors import printable
from ..model import constraints as c
from ..model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    Type,
    UnionType,
)
from ..patterns import matches
from .faults import shown

_MAX_LISTED = 8
_MAX_MISSPELT = 200
_FORMAT_WORDS = {
    "date": "a date (RFC 3339)",
    "date-time": "a date-time (RFC 3339)",
    "uuid": "a UUID",
}


def violation(constraint: c.Constraint, value: Any) -> str | None:
    """How a value of the right JSON type breaks the constraint, if it does."""
    match constraint:
        case c.Pattern(pattern):
            if not matches(pattern, value):
                return f"{shown(value)} does not match the pattern {printable(pattern)}"
        case c.Format(value=name, checked=checked):
            if checked and not matches(checked.pattern, value):
                return f"{shown(value)} is not {_FORMAT_WORDS[name]}, such as {checked.example!r}"
        case c.MinLength(size) | c.MinItems(size):
            if len(value) < size:
                return _wrong_size("at least", size, value)
        case c.MaxLength(size) | c.MaxItems(size):
            if len(value) > size:
                return _wrong_size("at most", size, value)
        case c.Minimum(bound):
            if value < bound:
                return _out_of_range("at least", bound, value)
        case c.Maximum(bound):
            if value > bound:
                return _out_of_range("at most", bound, value)
        case c.ExclusiveMinimum(bound):
            if value <= bound:
                return _out_of_range("above", bound, value)
        case c.ExclusiveMaximum(bound):
            if value >= bound:
                return _out_of_range("below", bound, value)
        case _:
            assert_never(constraint)
    return None


def _wrong_size(limit: str, size: int, value: Sized) -> str:
    unit = "character" if isinstance(value, str) else "item"
    return f"must have {limit} {size} {unit}{'' if size == 1 else 's'}, has {len(value)}"


def _out_of_range(limit: str, bound: c.Number, value: object) -> str:
    return f"must be {limit} {shown(bound)}, got {shown(value)}"


def describe(alternative: Type) -> list[str]:
    """What a value must be to be of this type, as the items of an "or" list."""
    match alternative:
        case StringType():
            return ["a string"]
        case ObjectType() | MapType():
            return ["an object"]
        case NumberType(integer=integer):
            return ["an integer" if integer else "a number"]
        case NullType():
            return ["null"]
        case BooleanType():
            return ["true or false"]
        case ListType():
            return ["a list"]
        case EnumType(open=True) | OtherTag():
            return describe(alternative.base)
        case EnumType() | ConstType():
            return [shown(each) for each in constants([alternative])]
        case AnyType() | UnionType() | Ref():
            raise ValueError(f"not an alternative that refuses a value: {alternative}")
        case _:
            assert_never(alternative)


def constants(alternatives: Iterable[Type]) -> list[str | int]:
    found: list[str | int] = []
    for each in alternatives:
        if isinstance(each, ConstType):
            found.append(each.value)
        elif isinstance(each, EnumType):
            found += (member.value for member in each.values)
    return found


def listed(words: Iterable[str], conjunction: str = "or") -> str:
    """As in "a, b or c". A long list ends in "or 5 more"."""
    *others, last = dict.fromkeys(words)
    if len(others) >= _MAX_LISTED:
        others, last = others[: _MAX_LISTED - 1], f"{len(others) + 2 - _MAX_LISTED} more"
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def nearest(word: object, known: Iterable[str]) -> str | None:
    """The known string that `word` seems to be a misspelling of."""
    if not isinstance(word, str) or len(word) > _MAX_MISSPELT:
        return None
    return _nearest(word, tuple(known))


# A log repeats its mistakes, and difflib is slow.
@functools.lru_cache(maxsize=4096)
def _nearest(word: str, known: tuple[str, ...]) -> str | None:
    by_folded = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.7)
    return by_folded[close[0]] if close else None
