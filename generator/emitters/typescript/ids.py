"""The ids that a client may make for a field, in the form of `Ids` in `connection.ts`."""

import math
import string
from collections.abc import Iterator

from ... import patterns
from ...model.samples import Samples
from ...model.spec import Spec
from ...model.types import (
    AnyType,
    ConstType,
    EnumType,
    Json,
    NumberType,
    StringType,
    Type,
)

_SAFE = 2**53 - 1
_ALPHABETS = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
_WIDEST = 12


def id_range(spec: Spec, type_: Type) -> dict[str, Json] | None:
    """The largest that fits. None if the type holds no string or integer."""
    ranges = [each for option in spec.alternatives(type_) for each in _ranges(spec, option)]
    return max(ranges, key=lambda each: each[0])[1] if ranges else None


def _ranges(spec: Spec, type_: Type) -> Iterator[tuple[int, dict[str, Json]]]:
    """Each with its size."""
    if isinstance(type_, AnyType):
        type_ = NumberType(integer=True)
    if isinstance(type_, EnumType) and type_.open:
        type_ = type_.base
    if isinstance(type_, EnumType):
        yield len(type_.values), {"values": [each.value for each in type_.values]}
    elif isinstance(type_, ConstType):
        yield 1, {"values": [type_.value]}
    elif isinstance(type_, NumberType):
        minimum, maximum, above, below = type_.limits
        first = max(math.ceil(max(minimum, -_SAFE)), math.floor(max(above, -_SAFE)) + 1)
        last = min(math.floor(min(maximum, _SAFE)), math.ceil(min(below, _SAFE)) - 1)
        first = max(first, 0) if last > 0 else first
        if first <= last:
            yield last - first + 1, {"first": first, "count": last - first + 1}
    elif isinstance(type_, StringType):
        sample = str(Samples(spec).smallest(type_))
        yield 1, {"values": [sample]}
        yield from _counters(type_, sample)


def _counters(type_: StringType, sample: str) -> Iterator[tuple[int, dict[str, Json]]]:
    """Strings that end in a counter, which replaces the end of a valid one or follows it."""
    pattern, least, most = type_.limits
    if pattern is None:
        count = 10 ** min(_WIDEST, _WIDEST if most is None else most)
        yield count, {"prefix": "", "digits": string.digits, "width": least or 1, "count": count}
        return

    def fits(text: str) -> bool:
        return least <= len(text) <= (most or len(text)) and patterns.matches(pattern, text)

    for digits in _ALPHABETS:
        for width in range(1, _WIDEST + 1):
            for prefix in dict.fromkeys(sample[:end] for end in (-width, -1, None)):
                # Each digit is tried in each place. The codec still checks every id that is sent.
                zero = digits[0] * width
                ends = [zero[:at] + d + zero[at + 1 :] for at in range(width) for d in digits]
                if all(fits(prefix + end) for end in [digits[-1] * width, *ends]):
                    count = min(len(digits) ** width, 10**_WIDEST)
                    yield (
                        count,
                        {"prefix": prefix, "digits": digits, "width": width, "count": count},
                    )
