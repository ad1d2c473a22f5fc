"""Objects and maps in one form, a `Record`: what each key may hold, and whether it may be absent.

An object with `exactly_one_of` or former names becomes several records, one for each combination.
The searches then need to know about neither.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

from ...model.reading import EXACT, Reading
from ...model.types import (
    AnyType,
    BooleanType,
    Field,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    StringType,
    Type,
    UnionType,
)
from ..findings import Undecided
from .exact import ExactObject, ExactWithFormerNames

_MAX_VARIANTS = 1024
NOT_NULL = UnionType(
    (
        NumberType(integer=False),
        StringType(),
        BooleanType(),
        ListType(AnyType()),
        MapType(AnyType()),
    )
)


class Slot(NamedTuple):
    type: Type | None
    """None if the key may not be there."""
    may_be_absent: bool


_FORBIDDEN = Slot(None, True)
_ANY = AnyType()
_FREE = Slot(_ANY, True)


@dataclass(frozen=True)
class Record:
    slots: Mapping[str, Slot]
    other_keys: Slot = _FORBIDDEN

    def __getitem__(self, key: str) -> Slot:
        return self.slots.get(key, self.other_keys)


@dataclass(frozen=True)
class ObjectAndMap(ObjectType):
    """An open object whose other keys hold one type. Its `reserved` keys never come."""

    others: Type = _ANY


def written(type_: ObjectType | MapType) -> Iterator[Record]:
    """Together, these hold exactly what a writer may send."""
    if isinstance(type_, MapType):
        yield Record({}, Slot(type_.value, True))
        return
    others = _FREE
    formers = {name: _FORBIDDEN for field in type_.fields for name in field.formerly if type_.open}
    if isinstance(type_, ObjectAndMap):
        others, formers = Slot(type_.others, True), dict.fromkeys(type_.reserved, _FORBIDDEN)
    for choice in _choices(type_):
        slots = {field.name: slot for field, slot in choice}
        yield Record(slots | formers, others if type_.open else _FORBIDDEN)


def read(type_: ObjectType | MapType, ours: Record, reading: Reading) -> Iterator[Record]:
    """Together, these hold those values of `ours` that a reader of this type takes."""
    if isinstance(type_, ExactWithFormerNames):
        reading = Reading(former_names=True)
    if isinstance(type_, MapType | ExactObject) or reading == EXACT:
        yield from written(type_)
        return
    unknown = _FREE if reading.takes_other_keys(type_) else _FORBIDDEN
    for choice in _choices(type_):
        spellings = [list(_spellings(reading.names(field), slot, ours)) for field, slot in choice]
        if prod(map(len, spellings)) > _MAX_VARIANTS:
            raise Undecided(
                f"the former names of its fields combine in over {_MAX_VARIANTS:,} ways"
            )
        for chosen in product(*spellings):
            slots = {name: slot for spelling in chosen for name, slot in spelling.items()}
            yield Record(slots, unknown)


def _choices(type_: ObjectType) -> Iterator[list[tuple[Field, Slot]]]:
    """What each field may hold, for each way to meet `exactly_one_of`."""

    def slot(field: Field, chosen: str | None) -> Slot:
        if field.name == chosen:
            null_is_barred = field.null_is_absent and field.type == AnyType()
            return Slot(NOT_NULL if null_is_barred else field.type, False)
        if field.name in type_.exactly_one_of:
            return Slot(NullType(), True) if field.null_is_absent else _FORBIDDEN
        return Slot(field.wire_type, field.optional)

    for chosen in type_.exactly_one_of or [None]:
        yield [(field, slot(field, chosen)) for field in type_.fields]


def _spellings(known: tuple[str, ...], slot: Slot, ours: Record) -> Iterator[dict[str, Slot]]:
    """Each way in which a field with these names can stand among our keys."""
    names = [name for name in known if ours[name].type is not None]
    if len(names) <= 1 or slot.type is None:
        yield dict.fromkeys(names or known[:1], slot)
        return
    for index, name in enumerate(names):
        yield {**dict.fromkeys(names[:index], _FORBIDDEN), name: Slot(slot.type, False)}
    if slot.may_be_absent:
        yield dict.fromkeys(names, _FORBIDDEN)
