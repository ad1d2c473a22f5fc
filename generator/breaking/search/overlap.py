"""The values that a writer's type and a reader's have in common, as a type of the writer's.

The result may hold too much: of two patterns that share a string it keeps ours, and recursion stops
at our type. So an empty overlap is certain, but a value found in one must still be confirmed.
"""

from ...errors import Position
from ...model import constraints as c
from ...model.reading import Reading
from ...model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    ListType,
    MapType,
    NumberType,
    ObjectType,
    OtherTag,
    StringType,
    Type,
    UnionType,
)
from ...patterns import shortest_match
from . import records, scalars
from .automata import string_in_both
from .inclusion import EVERY_VALUE, Inclusion, opened
from .records import Record


class Overlap:
    def __init__(self, inclusion: Inclusion, reading: Reading) -> None:
        self._writer, self._reader, self._reading = inclusion.writer, inclusion.reader, reading
        self._position: Position = inclusion.writer.protocol.position
        self._known: dict[tuple[Type, Type], Type | None] = {}

    def of(self, ours: Type, theirs: Type) -> Type | None:
        if (ours, theirs) not in self._known:
            self._known[ours, theirs] = ours
            others = [opened(each) for each in self._reader.alternatives(theirs)]
            mine = [opened(each) for each in self._writer.alternatives(ours)]
            if AnyType() not in others:
                found = dict.fromkeys(
                    common
                    for each in (EVERY_VALUE if AnyType() in mine else mine)
                    for other in others
                    for common in self._of_alternatives(each, other)
                )
                self._known[ours, theirs] = UnionType(tuple(found)) if found else None
        return self._known[ours, theirs]

    def _of_alternatives(self, ours: Type, theirs: Type) -> list[Type]:
        match ours, theirs:
            case (ConstType() | EnumType() as listed, other) | (
                other,
                ConstType() | EnumType() as listed,
            ):
                values = scalars.named_values(listed)
                takes_booleans = isinstance(other, BooleanType)
                return [
                    ConstType(v)
                    for v in values
                    if scalars.allows(other, v) or (takes_booleans and isinstance(v, bool))
                ]
            case OtherTag(), _:
                return [ours] if self._of_alternatives(ours.base, theirs) else []
            case _, OtherTag():
                return self._of_alternatives(ours, theirs.base)
            case NumberType(), NumberType():
                return _numbers(ours, theirs)
            case StringType(), StringType():
                return _strings(ours, theirs)
            case ListType(), ListType():
                item = self.of(ours.item, theirs.item)
                least = max(ours.limits.min_items, theirs.limits.min_items)
                most = _lowest(ours.limits.max_items, theirs.limits.max_items) if item else 0
                if most is None:
                    return [ListType(item or ours.item, (c.MinItems(least),))]
                return [ListType(item or ours.item, (c.MinItems(least), c.MaxItems(most)))] * (
                    least <= most
                )
            case ObjectType() | MapType(), ObjectType() | MapType():
                found = (
                    self._of_records(mine, other)
                    for mine in records.written(ours)
                    for other in records.read(theirs, mine, self._reading)
                )
                return [each for each in found if each]
            case _:
                return [ours] if ours == theirs else []

    def _of_records(self, ours: Record, theirs: Record) -> Type | None:
        fields, barred = [], []
        for key in {**ours.slots, **theirs.slots}:
            mine, other = ours[key], theirs[key]
            optional = mine.may_be_absent and other.may_be_absent
            if type_ := mine.type and other.type and self.of(mine.type, other.type):
                fields.append(Field(key, type_, self._position, optional))
            elif not optional:
                return None
            else:
                barred.append(key)
        rest, other_rest = ours.other_keys.type, theirs.other_keys.type
        rest = rest and other_rest and self.of(rest, other_rest)
        if not rest:
            return ObjectType(tuple(fields))
        return records.ObjectAndMap(tuple(fields), reserved=tuple(barred), open=True, others=rest)


def _lowest(*limits: int | None) -> int | None:
    return min((each for each in limits if each is not None), default=None)


def _numbers(ours: NumberType, theirs: NumberType) -> list[Type]:
    pairs = zip((max, min, max, min), ours.limits, theirs.limits, strict=True)
    minimum, maximum, above, below = (pick(a, b) for pick, a, b in pairs)
    limits: tuple[c.Constraint, ...] = (
        c.Minimum(minimum),
        c.Maximum(maximum),
        c.ExclusiveMinimum(above),
        c.ExclusiveMaximum(below),
    )
    common = NumberType(ours.integer or theirs.integer, limits)
    return (
        [common] if any(scalars.allows(common, n) for n in scalars.numbers_to_try([common])) else []
    )


def _strings(ours: StringType, theirs: StringType) -> list[Type]:
    pattern = ours.limits.pattern or theirs.limits.pattern
    least = max(ours.limits.min_length, theirs.limits.min_length)
    most = _lowest(ours.limits.max_length, theirs.limits.max_length)
    if (most is not None and most < least) or shortest_match(pattern or "", least, most) is None:
        return []
    limits: list[c.Constraint] = [c.MinLength(least)]
    limits += [c.Pattern(pattern)] if pattern else []
    limits += [] if most is None else [c.MaxLength(most)]
    wider, other = StringType(tuple(limits)), theirs.limits.pattern
    if not pattern or not other or pattern == other:
        return [wider]
    # No type has two patterns. A string that matches both goes first, so that it is tried first.
    both = string_in_both(pattern, other, least, most)
    return [] if both is None else [ConstType(both), wider]
