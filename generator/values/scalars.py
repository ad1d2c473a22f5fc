"""Questions about one alternative of a type that need no other shape: what it takes, if anything.

An alternative is a type that is no union or reference.
"""

import math
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import assert_never

from .. import patterns
from ..model.constraints import Number, edges_of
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
    constraints_of,
)


def fits(alternative: Type, value: object) -> bool:
    """The whole test for a scalar. What a list or an object holds is not looked at."""
    return is_a(alternative, value) and all(e.allows(value) for e in constraints_of(alternative))


def is_a(alternative: Type, value: object) -> bool:
    """Whether the value has the right JSON type or constant. Constraints are ignored."""
    match alternative:
        case StringType():
            return isinstance(value, str)
        case ObjectType() | MapType():
            return isinstance(value, dict)
        case ListType() | TupleType():
            return isinstance(value, list)
        case NumberType(integer=integer):
            if isinstance(value, float):
                return not integer or value.is_integer()
            return isinstance(value, int) and not isinstance(value, bool)
        case ConstType(value=constant):
            return value == constant and isinstance(value, bool) == isinstance(constant, bool)
        case EnumType(values=values, open=is_open):
            is_listed = is_open or any(each.value == value for each in values)
            return is_listed and is_a(alternative.base, value)
        case OtherTag(known=known):
            return is_a(alternative.base, value) and value not in known
        case NullType():
            return value is None
        case BooleanType():
            return isinstance(value, bool)
        case AnyType():
            return True
        case UnionType() | Ref():
            raise ValueError(f"not an alternative: {alternative}")
        case _:
            assert_never(alternative)


def has_values(type_: StringType | NumberType | ListType) -> bool:
    """Whether any value meets all the constraints. May raise `PatternError`."""
    if isinstance(type_, NumberType):
        # Most readers hold a `number` as a double.
        return any(type_.integer or _is_double(each) for each in numbers_in(type_))
    least, most = type_.limits[-2:]
    if most is not None and least > most:
        return False
    pattern = type_.limits.pattern if isinstance(type_, StringType) else None
    return pattern is None or patterns.shortest_match(pattern, least, most) is not None


def numbers_in(type_: NumberType) -> Iterator[Number]:
    """A few numbers that fit, the plainest first. There is one if any number fits."""
    return (each for each in _candidates(type_) if fits(type_, each))


def _candidates(type_: NumberType) -> Iterator[Number]:
    yield 0
    edges = sorted(edges_of(type_.constraints))
    # From 2**53 on, a reader that holds doubles cannot tell a bound from the next integer.
    steps = [math.ceil(math.ulp(e)) if isinstance(e, float) else 1 for e in edges]
    for reach in (max(steps, default=1), 1):
        near = [math.floor(each) + step for each in edges for step in (0, reach, -reach)]
        yield from sorted(near, key=abs)
    yield from edges
    yield from (low / 2 + high / 2 for low, high in pairwise(edges))
    yield from (math.nextafter(each, to) for each in edges for to in (math.inf, -math.inf))


def _is_double(number: Number) -> bool:
    return abs(number) <= sys.float_info.max and float(number) == number


def integers_in(type_: NumberType, limit: int) -> range:
    """The integers that fit, up to this size. They are evenly spaced."""
    ends = edges_of(type_.constraints, around=(-limit, limit))
    near = {math.floor(each) + step for each in (-limit, limit, *ends) for step in range(-1, 3)}
    found = sorted(each for each in near if abs(each) <= limit and fits(type_, each))
    step = math.gcd(*(high - low for low, high in pairwise(found))) or 1
    return range(found[0], found[-1] + 1, step) if found else range(0)
