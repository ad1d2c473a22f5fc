"""The sentences that describe a value's faults."""

import difflib
import functools
from collections.abc import Iterable
from typing import assert_never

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
    TupleType,
    Type,
    UnionType,
)
from .faults import shown

_MAX_LISTED = 8
_MAX_MISSPELT = 200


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
        case ListType() | TupleType():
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
