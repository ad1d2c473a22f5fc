"""Looks for a value that a writer may send and a reader refuses. If there is none, all is read.

A type is a set of values, and there is one question: does a type of the writer's ("ours") hold a
value that none of several types of the reader's ("theirs") holds? Such a value is the answer.

1. Names and unions are opened into plain alternatives, and each of ours is asked about alone. One
   that the reader has too, unchanged all the way down, is passed over.
2. A scalar is settled by trying values: an enum's own, or the numbers around every bound. Strings
   with patterns go to `automata`.
3. An object is refused as soon as one key is wrong, so to escape several objects it needs a wrong
   key for each. `_escape` tries the ways to give each of theirs a key, and asks the same question
   about that key's value. Take ours `{a: 1 | 2, b: 1 | 2}`, and theirs `{a: 1, b: any}` and
   `{a: any, b: 1}`. The first refuses `a: 2` and the second `b: 2`, which gives `{a: 2, b: 2}`.
4. A list is treated alike, with items for keys, for each range of lengths that the same lists of
   theirs allow.

Answers are remembered. A recursive shape leads back to a question that is still open, and that is
taken to have no answer: values are finite, so the smallest answer would not need a smaller one.
Step 3 can take exponential time. Questions are counted, and past `_MAX_STEPS` it is `Undecided`.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import count, islice
from typing import TypeVar, assert_never

from ...model.reading import Reading
from ...model.spec import Spec
from ...model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    EnumValue,
    Given,
    Json,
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
    references,
)
from ...values.samples import NoSample, Samples
from ..findings import Undecided
from . import exact, records, scalars
from .records import Record, Slot

_MAX_STEPS = 200_000
_ANY = AnyType()
EVERY_VALUE = (*records.NOT_NULL.members[:3], NullType(), *records.NOT_NULL.members[3:])
_ABSENT = Given(None)
"""Sentinel for a missing key; compare with `is`."""

_Place = TypeVar("_Place", bound=Hashable)


class Inclusion:
    """Our types are the writer's; the others are the reader's."""

    def __init__(self, writer: Spec, reader: Spec, reading: Reading, unchanged: set[str]) -> None:
        self.writer, self.reader, self.reading = writer, reader, reading
        self.unchanged = unchanged
        self._found: dict[Hashable, Given] = {}
        # A question that comes back to itself is taken to have no answer, since values are finite.
        # If it turns out to have one, all that was concluded since it was asked is forgotten.
        self._not_found: dict[Hashable, None] = {}
        self._steps = 0

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.writer)

    def refused(self, ours: Type, *others: Type) -> Given | None:
        """A value of ours that the others all refuse, if there is one. Raises `Undecided`."""
        self._steps, settled = 0, len(self._not_found)
        try:
            return self._find(ours, others)
        except (Undecided, NoSample, RecursionError) as error:
            self._forget_since(settled)
            reason = "the shapes nest too deeply" if isinstance(error, RecursionError) else error
            raise Undecided(reason) from None

    def _forget_since(self, settled: int) -> None:
        while len(self._not_found) > settled:
            self._not_found.popitem()

    def _find(self, ours: Type, others: tuple[Type, ...]) -> Given | None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise Undecided(f"comparing the unions takes more than {_MAX_STEPS:,} steps")
        if not others:
            return Given(self.samples.smallest(ours))
        if isinstance(ours, Ref) and ours.name in self.unchanged and ours in others:
            return None
        question = (ours, frozenset(others))
        if question in self._found or question in self._not_found:
            return self._found.get(question)
        settled = len(self._not_found)
        self._not_found[question] = None
        found = self._search(ours, others)
        if found:
            self._forget_since(settled)
            self._found[question] = found
        return found

    def _search(self, ours: Type, others: tuple[Type, ...]) -> Given | None:
        theirs = [
            opened(each) for other in others for each in exact.alternatives(self.reader, other)
        ]
        if _ANY in theirs:
            return None
        mine = [opened(each) for each in self.writer.alternatives(ours)]
        shared = set(theirs)
        for each in EVERY_VALUE if _ANY in mine else mine:
            if each in shared and self.unchanged.issuperset(references(each)):
                continue
            if found := self._search_one(each, theirs):
                return found
        return None

    def _search_one(self, ours: Type, theirs: list[Type]) -> Given | None:
        def first_refused(values: Sequence[bool | int | float | str]) -> Given | None:
            for value in values:
                if not any(scalars.allows(each, value) for each in theirs):
                    return Given(value)
            return None

        match ours:
            case NullType():
                return None if ours in theirs else Given(None)
            case BooleanType():
                return None if ours in theirs else first_refused([False, True])
            case ConstType(value=value):
                taken = isinstance(value, bool) and BooleanType() in theirs
                return None if taken else first_refused([value])
            case EnumType(values=values):
                known = {v.value for t in theirs if isinstance(t, EnumType) for v in t.values}
                return first_refused([each.value for each in values if each.value not in known])
            case OtherTag(known=tags):
                return self._search_one(ours.base, [*theirs, EnumType(tuple(map(EnumValue, tags)))])
            case NumberType():
                numbers = scalars.numbers_to_try([ours, *theirs])
                return first_refused([each for each in numbers if scalars.allows(ours, each)])
            case StringType():
                text = scalars.string_outside(ours, theirs)
                return None if text is None else Given(text)
            case ListType():
                return self._list(ours, [each for each in theirs if isinstance(each, ListType)])
            case ObjectType() | MapType():
                objects = [each for each in theirs if isinstance(each, ObjectType | MapType)]
                found = (self._record(each, objects) for each in records.written(ours))
                return next(filter(None, found), None)
            case AnyType() | UnionType() | Ref():
                raise AssertionError("these are opened before the search")
            case _:
                assert_never(ours)

    def _list(self, ours: ListType, theirs: list[ListType]) -> Given | None:
        lengths = [each.limits for each in theirs]
        for low, high, covering in scalars.stretches(*ours.limits, lengths):
            room = len(covering) if high is None else min(high, len(covering))
            items = _escape(
                [theirs[index].item for index in covering],
                range(room),
                lambda _, items: self._find(ours.item, tuple(items)),
            )
            if items is not None:
                if low > scalars.MAX_WITNESS_LENGTH:
                    raise Undecided(f"the shortest list that shows it has {low:,} items")
                values = [each.value for each in items.values()]
                if len(values) < low:
                    values += [self.samples.smallest(ours.item)] * (low - len(values))
                return Given(values)
        return None

    def _record(self, ours: Record, objects: list[ObjectType | MapType]) -> Given | None:
        theirs = [
            record
            for each in objects
            if not self._tags_differ(ours, each)
            for record in records.read(each, ours, self.reading)
        ]
        keys = list(dict.fromkeys(key for record in (ours, *theirs) for key in record.slots))
        if ours.other_keys.type is not None:
            fresh = (key for n in count() if (key := f"key{n or ''}") not in keys)
            keys += list(islice(fresh, len(theirs)))
        chosen = _escape(
            theirs, keys, lambda key, group: self._slot(ours[key], [each[key] for each in group])
        )
        if chosen is None:
            return None
        value: dict[str, Json] = {}
        for key in keys:
            found = chosen.get(key) or self._slot(ours[key], [])
            if found and found is not _ABSENT:
                value[key] = found.value
        return Given(value)

    def _tags_differ(self, ours: Record, other: ObjectType | MapType) -> bool:
        """A quick test that rules out all members of a tagged union but one."""
        for field in other.fields if isinstance(other, ObjectType) else ():
            slot = ours[field.name]
            constants = isinstance(field.type, ConstType) and isinstance(slot.type, ConstType)
            if constants and not slot.may_be_absent and slot.type != field.type:
                return True
            if slot.type is None and not field.optional and not field.formerly:
                return True
        return False

    def _slot(self, ours: Slot, theirs: list[Slot]) -> Given | None:
        if ours.may_be_absent and not any(each.may_be_absent for each in theirs):
            return _ABSENT
        if ours.type is None:
            return None
        return self._find(ours.type, tuple(each.type for each in theirs if each.type is not None))


_Other = TypeVar("_Other")


def _escape(
    others: list[_Other],
    places: Sequence[_Place],
    outside: Callable[[_Place, list[_Other]], Given | None],
) -> dict[_Place, Given] | None:
    """Values for some places of a list or object, such that each of the others refuses one."""

    def assign(
        rest: list[_Other], taken: dict[_Place, tuple[list[_Other], Given]]
    ) -> dict[_Place, Given] | None:
        if not rest:
            return {place: value for place, (_, value) in taken.items()}
        for place in places:
            group = [*(taken[place][0] if place in taken else ()), rest[0]]
            if value := outside(place, group):
                values = assign(rest[1:], {**taken, place: (group, value)})
                if values is not None:
                    return values
        return None

    # Fail early if one of them cannot be escaped even alone, not at the end of every branch.
    if len(others) > 1 and any(assign([each], {}) is None for each in others):
        return None
    return assign(others, {})


def opened(type_: Type) -> Type:
    """An open enum allows all of its base type."""
    return type_.base if isinstance(type_, EnumType) and type_.open else type_
