"""Sets of JSON values: the form in which the searches see both specs.

A set is a union of pieces, and a piece holds values of one kind: `Constants`, a `Range` of numbers
or strings, `Lists`, or a `Record`. Lists and records hold sets in turn. A set works out its pieces
only when it is asked, so a recursive shape is just a set that turns up inside itself.

A set says all that there is to say: no spec, name or reader's setting is needed to read one. So a
question can mix sets of both specs, each as strictly or as tolerantly as its reader takes it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod
from typing import NamedTuple, TypeAlias

from ...model.types import ConstType, Given, NumberType, StringType, Type
from ..findings import Undecided
from .scalars import Constants, Range, tightest

_MAX_SPELLINGS = 1024
_MAX_PIECES = 100_000


class Values:
    """A set. Sets are compared by identity, unless a subclass says otherwise."""

    origin: Type | None = None
    """The type that it stands for, if that is the same in both specs, all the way down."""
    constant: ConstType | None = None
    """Set where a spec writes a `const`, as it does for a union's tag."""

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        raise NotImplementedError

    def sample(self) -> Given | None:
        """Its smallest value, if that is known without a search."""
        return None


class Slot(NamedTuple):
    """What one key of an object may hold."""

    values: Values
    may_be_absent: bool = False


class Lists(NamedTuple):
    item: Values
    low: int = 0
    high: int | None = None
    first: tuple[Values, ...] = ()
    """A tuple's items, which come before any `item`. `low` counts them."""

    def at(self, index: int) -> Values:
        return self.first[index] if index < len(self.first) else self.item


@dataclass(frozen=True, eq=False)
class Record:
    """Objects, whether the spec calls them an object or a map."""

    slots: Mapping[str, Slot]
    other_keys: Slot
    formerly: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """A reader's other names for some keys. `facing` spells them out."""
    required: tuple[str, ...] = ()
    """Keys that always come, under just that name. Only a shortcut: the slots say it too."""
    origin: Type | None = None
    """Records with one origin together hold all that a writer of that type may send."""

    def __getitem__(self, key: str) -> Slot:
        return self.slots.get(key, self.other_keys)

    def facing(self, ours: Record) -> Iterator[Record]:
        """Records without former names, which agree with this one on every value of `ours`.

        Without `ours` to rule names out, each renamed field would double their number."""
        if self._excludes(ours):
            return
        if not self.formerly:
            yield self
            return
        spellings = [list(self._spellings(key, ours)) for key in self.slots]
        if prod(map(len, spellings)) > _MAX_SPELLINGS:
            raise Undecided(
                f"the former names of its fields combine in over {_MAX_SPELLINGS:,} ways"
            )
        for chosen in product(*spellings):
            slots = {name: slot for spelling in chosen for name, slot in spelling.items()}
            yield Record(slots, self.other_keys)

    def _excludes(self, ours: Record) -> bool:
        """A quick test that rules out all members of a tagged union but one."""
        for key, slot in self.slots.items():
            tag, mine = slot.values.constant, ours[key].values.constant
            if tag and mine and tag != mine and not ours[key].may_be_absent:
                return True
        return any(ours[key].values is NOTHING for key in self.required)

    def _spellings(self, key: str, ours: Record) -> Iterator[dict[str, Slot]]:
        """Each way in which the key can stand among ours. The first name that is present counts."""
        slot, known = self.slots[key], (key, *self.formerly.get(key, ()))
        names = [name for name in known if ours[name].values is not NOTHING]
        if len(names) <= 1 or slot.values is NOTHING:
            yield dict.fromkeys(names or [key], slot)
            return
        for index, name in enumerate(names):
            yield {**dict.fromkeys(names[:index], FORBIDDEN), name: Slot(slot.values)}
        if slot.may_be_absent:
            yield dict.fromkeys(names, FORBIDDEN)


Piece: TypeAlias = Constants | Range | Lists | Record


class Union(Values):
    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = tuple(pieces)


NOTHING, ANY = Union([]), Union([])
FORBIDDEN, FREE = Slot(NOTHING, may_be_absent=True), Slot(ANY, may_be_absent=True)
NULL, BOOLEANS = Constants([None]), Constants([False, True])
STRINGS = Range((StringType(),))
# Any value is one of six kinds, and the last two hold any value again.
ANY.pieces = (Range((NumberType(False),)), STRINGS, BOOLEANS, NULL, Lists(ANY), Record({}, FREE))


def is_any(values: Values) -> bool:
    return values.pieces is ANY.pieces


def either(sets: Iterable[Values]) -> Values:
    return Union(piece for each in sets for piece in each.pieces)


def objects_with(key: str, values: Values) -> Values:
    """All objects that have one of the values under the key, whatever else they hold."""
    return Union([Record({key: Slot(values)}, FREE)])


def both(ours: Values, theirs: Values) -> Values:
    """The values of a writer's set that are in another set too."""
    if NOTHING in (ours, theirs):
        return NOTHING
    parts = ours.parts if isinstance(ours, _Intersection) else (ours,)
    if is_any(theirs) or any(is_plainly_within(each, theirs) for each in parts):
        return ours
    return _Intersection((*parts, theirs))


def is_plainly_within(ours: Values, theirs: Values) -> bool:
    """Every reader takes what a writer of the very same type sends."""
    return ours is theirs or (ours.origin is not None and ours.origin == theirs.origin)


@dataclass(frozen=True)
class _Intersection(Values):
    """Compared by its parts, so that a search notices when two recursive shapes come round."""

    parts: tuple[Values, ...]

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        found = self.parts[0].pieces
        for part in self.parts[1:]:
            shared = origins(part.pieces)
            found = tuple(each for ours in found for each in _within(ours, part, shared))
            if len(found) > _MAX_PIECES:
                raise Undecided(f"the unions overlap in over {_MAX_PIECES:,} ways")
        return found


def origins(pieces: Iterable[Piece]) -> set[Type]:
    return {each.origin for each in pieces if isinstance(each, Record) and each.origin}


def _within(ours: Piece, values: Values, shared: set[Type]) -> Iterator[Piece]:
    """The parts of our piece that are in the set. Some may turn out to be empty."""
    if isinstance(ours, Record) and ours.origin in shared:
        yield ours
        return
    for theirs in values.pieces:
        match ours, theirs:
            case Constants() | Range(), Constants() | Range():
                yield from ours.within(theirs)
            case Lists(), Lists():
                lengths = tightest((each.low, each.high) for each in (ours, theirs))
                indexes = range(max(len(ours.first), len(theirs.first)))
                first = tuple(both(ours.at(index), theirs.at(index)) for index in indexes)
                yield Lists(both(ours.item, theirs.item), *lengths, first)
            case Record(), Record():
                for other in theirs.facing(ours):
                    keys = {**ours.slots, **other.slots}
                    slots = {key: _common_slot(ours[key], other[key]) for key in keys}
                    yield Record(slots, _common_slot(ours.other_keys, other.other_keys))


def _common_slot(ours: Slot, theirs: Slot) -> Slot:
    return Slot(both(ours.values, theirs.values), ours.may_be_absent and theirs.may_be_absent)


class Question(NamedTuple):
    """Asks for a value of a writer's set that is in none of the others."""

    ours: Values
    others: tuple[Values, ...] = ()

    def within(self, values: Values) -> Question:
        return Question(both(self.ours, values), self.others)

    def outside(self, *others: Values) -> Question:
        return Question(self.ours, (*self.others, *others))

    def under(self, key: str, holders: Values) -> Question:
        """Asks for one of these objects, with an answer to this question under the key."""
        records = (each for each in holders.pieces if isinstance(each, Record))
        ours = Union(Record({**r.slots, key: Slot(self.ours)}, r.other_keys) for r in records)
        return Question(ours, tuple(objects_with(key, each) for each in self.others))

    def in_list(self, low: int, high: int | None) -> Question:
        """Asks for a list whose first item answers this question."""
        others = (Union([Lists(either(self.others))]),) if self.others else ()
        return Question(Union([Lists(self.ours, low, high)]), others)

    def at_index(self, index: int, holders: Values) -> Question:
        """Asks for one of these lists, with an answer to this question at the index."""

        def holding(lists: Lists, values: Values) -> Lists:
            first = (*map(lists.at, range(index)), values, *lists.first[index + 1 :])
            return lists._replace(low=max(lists.low, index + 1), first=first)

        ours = Union(holding(each, self.ours) for each in holders.pieces if isinstance(each, Lists))
        return Question(ours, tuple(Union([holding(Lists(ANY), each)]) for each in self.others))

    def in_map(self) -> Question:
        """Asks for a map with a value that answers this question."""
        ours, theirs = (
            Union([Record({}, Slot(each, may_be_absent=True))])
            for each in (self.ours, either(self.others))
        )
        return Question(ours, (theirs,))
