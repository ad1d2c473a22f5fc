"""The ids that a client makes.

A client makes the id of each command, so the ids must fit the type and limits of their field.
"""

import string
from dataclasses import dataclass
from typing import TypeAlias

from ..model.spec import Spec
from ..model.types import AnyType, ConstType, EnumType, Json, NumberType, StringType, Type
from ..values.samples import Samples
from ..values.scalars import integers_in

# Any peer can hold these exactly, even one in JavaScript.
MAX_INTEGER = 2**53 - 1
_LONGEST_COUNTER = 12
_MAX_LISTED = 256
_ALPHABETS = (string.digits, string.ascii_lowercase, string.ascii_uppercase)


@dataclass(frozen=True)
class TextIds:
    """A prefix, then a counter of `shortest` to `longest` characters of the alphabet."""

    prefix: str
    alphabet: str
    shortest: int
    longest: int

    def __len__(self) -> int:
        return int(len(self.alphabet) ** self.longest)


Ids: TypeAlias = range | tuple[Json, ...] | TextIds


def choose_ids(spec: Spec, type_: Type) -> Ids | None:
    """The ids of the alternative that has the most. None if none holds a string or a number."""
    samples = Samples(spec)
    choices = [ids for each in spec.alternatives(type_) if (ids := _ids(each, samples))]
    return max(choices, key=len, default=None)


def _ids(type_: Type, samples: Samples) -> Ids | None:
    match type_:
        case AnyType():
            return _integers(NumberType(integer=True))
        case EnumType(open=True):
            return _ids(type_.base, samples)
        case EnumType(values=values):
            return tuple(each.value for each in values)
        case ConstType(value=value):
            return (value,)
        case NumberType():
            return _integers(type_) or (samples.smallest(type_),)
        case StringType():
            sample = str(samples.smallest(type_))
            return _texts(type_, sample) or (sample,)
        case _:
            return None


def _integers(type_: NumberType) -> range | tuple[int, ...]:
    ids = integers_in(type_, MAX_INTEGER - 1)
    if ids and ids[-1] > 1:
        # Some peers take 0 for no id at all.
        ids = ids[len(range(ids.start, 1, ids.step)) :]
    # A client counts in ones, so ids with gaps between them are listed.
    return ids if ids.step == 1 else tuple(ids[:_MAX_LISTED])


def _texts(type_: StringType, sample: str) -> TextIds | None:
    """The longest counter that is valid after some prefix of a valid sample."""

    def fits(prefix: str, alphabet: str, width: int) -> bool:
        # Each character is tried in each place. The codec still checks every id that is sent.
        rotated = ((alphabet * 3)[start : start + width] for start in range(len(alphabet)))
        counters = (*rotated, *(each * width for each in alphabet))
        return all(limit.allows(prefix + c) for c in counters for limit in type_.constraints)

    for width in range(_LONGEST_COUNTER, 0, -1):
        for kept in range(max(len(sample) - width, 0), len(sample) + 1):
            prefix = sample[:kept]
            for alphabet in (each for each in _ALPHABETS if fits(prefix, each, width)):
                shortest = width
                while shortest > 1 and fits(prefix, alphabet, shortest - 1):
                    shortest -= 1
                return TextIds(prefix, alphabet, shortest, width)
    return None
