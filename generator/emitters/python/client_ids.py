"""Which ids a client may make, so that each fits the type and limits of the id's field."""

import math
import string
from collections.abc import Sequence

from ... import patterns
from ...model.samples import Samples
from ...model.types import AnyType, ConstType, EnumType, NumberType, StringType, Type

# Any peer can hold these exactly, even one in JavaScript.
_MAX_INTEGER = 2**53 - 1
_LONGEST_COUNTER = 12
_ALPHABETS = (string.digits, string.ascii_lowercase, string.ascii_uppercase)


def choose_ids(alternatives: Sequence[Type], samples: Samples) -> tuple[str, str] | None:
    """The source of the ids, and their class: from the alternative that has the most."""
    choices = [choice for each in alternatives if (choice := _ids(each, samples))]
    return max(choices, key=lambda choice: choice[0])[1:] if choices else None


def _ids(type_: Type, samples: Samples) -> tuple[int, str, str] | None:
    match type_:
        case AnyType():
            return _ids(NumberType(integer=True), samples)
        case EnumType(open=True):
            return _ids(type_.base, samples)
        case EnumType(values=values):
            return _listed([each.value for each in values])
        case ConstType(value=value):
            return _listed([value])
        case NumberType():
            return _integers(type_) or _listed([samples.smallest(type_)])
        case StringType():
            sample = str(samples.smallest(type_))
            return _texts(type_, sample) or _listed([sample])
        case _:
            return None


def _listed(values: Sequence[object]) -> tuple[int, str, str]:
    return len(values), ascii(tuple(values)), type(values[0]).__name__


def _integers(type_: NumberType) -> tuple[int, str, str] | None:
    minimum, maximum, above, below = (
        min(max(bound, -_MAX_INTEGER), _MAX_INTEGER) for bound in type_.limits
    )
    first = max(math.ceil(minimum), math.floor(above) + 1)
    last = min(math.floor(maximum), math.ceil(below) - 1)
    # Some peers take 0 for no id at all.
    first = max(first, 1) if last > 1 else first
    return (last - first + 1, f"range({first}, {last + 1})", "int") if first <= last else None


def _texts(type_: StringType, sample: str) -> tuple[int, str, str] | None:
    """The longest counter that can stand after a start of the sample."""
    pattern, least, most = type_.limits

    def fits(prefix: str, alphabet: str, width: int) -> bool:
        length = len(prefix) + width
        within = least <= length and (most is None or length <= most)
        mixed = ((alphabet * 3)[start : start + width] for start in range(len(alphabet)))
        counters = (*mixed, *(each * width for each in alphabet))
        return within and all(patterns.matches(pattern or "", prefix + each) for each in counters)

    for width in range(_LONGEST_COUNTER, 0, -1):
        for kept in range(max(len(sample) - width, 0), len(sample) + 1):
            prefix = sample[:kept]
            for alphabet in (each for each in _ALPHABETS if fits(prefix, each, width)):
                shortest = width
                while shortest > 1 and fits(prefix, alphabet, shortest - 1):
                    shortest -= 1
                source = f"TextIds({prefix!a}, {alphabet!r}, {shortest}, {width})"
                return len(alphabet) ** width, source, "str"
    return None
