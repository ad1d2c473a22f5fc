"""Objects and maps in one form: what each key may hold, and whether it may be absent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import NamedTuple

from ..model.reading import Reading
from ..model.types import AnyType, Field, MapType, ObjectType, Type
from .findings import Undecided

_MAX_VARIANTS = 1024


class Slot(NamedTuple):
    type: Type | None
    """None if the key may not be there."""
    may_be_absent: bool


_FORBIDDEN = Slot(None, True)


@dataclass(frozen=True)
class Record:
    slots: Mapping[str, Slot]
    other_keys: Slot = _FORBIDDEN

    def __getitem__(self, key: str) -> Slot:
        return self.slots.get(key, self.other_keys)


def written(type_: ObjectType | MapType) -> Iterator[Record]:
    """Together, these hold exactly what a writer may send."""
    if isinstance(type_, MapType):
        yield Record({}, Slot(type_.value, True))
        return
    for fields in _choices(type_):
        yield Record({field.name: Slot(field.type, field.optional) for field in fields})


def read(type_: ObjectType | MapType, ours: Record, reading: Reading) -> Iterator[Record]:
    """Together, these hold those values of `ours` that a reader of this type takes."""
    if isinstance(type_, MapType):
        yield from written(type_)
        return
    unknown = Slot(AnyType(), True) if reading.tolerant else _FORBIDDEN
    for fields in _choices(type_):
        kept = {field.name for field in fields}
        left_out = [field for field in type_.fields if field.name not in kept]
        barred = {name: _FORBIDDEN for field in left_out for name in reading.names(field)}
        spellings = [list(_spellings(field, ours, reading)) for field in fields]
        if prod(map(len, spellings)) > _MAX_VARIANTS:
            raise Undecided("too many fields could each come under several names")
        for chosen in product(*spellings):
            slots = {name: slot for spelling in chosen for name, slot in spelling.items()}
            yield Record(slots | barred, unknown)


def _choices(type_: ObjectType) -> Iterator[list[Field]]:
    """The fields for each way to meet `exactly_one_of`."""
    for chosen in type_.exactly_one_of or [None]:
        yield [
            replace(field, optional=False) if field.name == chosen else field
            for field in type_.fields
            if field.name == chosen or field.name not in type_.exactly_one_of
        ]


def _spellings(field: Field, ours: Record, reading: Reading) -> Iterator[dict[str, Slot]]:
    """Each way in which the field can stand among our keys."""
    names = [name for name in reading.names(field) if ours[name].type is not None]
    if len(names) <= 1:
        yield {(*names, field.name)[0]: Slot(field.type, field.optional)}
        return
    for index, name in enumerate(names):
        yield {**dict.fromkeys(names[:index], _FORBIDDEN), name: Slot(field.type, False)}
    if field.optional:
        yield dict.fromkeys(names, _FORBIDDEN)
