"""Looks for a value that a writer may send and a reader refuses. If there is none, all is read.

There is one question: does a set of the writer's ("ours") hold a value that none of several others
("theirs") holds? Such a value is the answer. `sets.py` has the form of the sets.

1. Each piece of ours is asked about alone. One that the reader has too, unchanged all the way down,
   is passed over.
2. A scalar is settled by trying values: constants, or the numbers around every bound. Strings with
   patterns go to `automata`.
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
from itertools import count, islice
from typing import TypeVar

from ...model.types import Given, Json
from ...values.samples import MAX_SIZE, NoSample, Samples
from ..findings import Undecided
from . import scalars
from .scalars import Constants, Range
from .sets import (
    NOTHING,
    Lists,
    Piece,
    Question,
    Record,
    Slot,
    Values,
    is_any,
    is_plainly_within,
    origins,
)

_MAX_STEPS = 200_000
_ABSENT = Given(None)
"""Sentinel for a missing key; compare with `is`."""

_Key = TypeVar("_Key", bound=Hashable)
_Other = TypeVar("_Other")


class Inclusion:
    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self._found: dict[Hashable, Given] = {}
        # A question that comes back to itself is taken to have no answer, since values are finite.
        # If it turns out to have one, all that was concluded since it was asked is forgotten.
        self._not_found: dict[Hashable, None] = {}
        self._steps = 0

    def answer(self, question: Question) -> Given | None:
        """None if there is no such value. Raises `Undecided`."""
        self._steps, settled = 0, len(self._not_found)
        try:
            return self._find(*question)
        except (Undecided, NoSample, RecursionError) as error:
            self._forget_since(settled)
            reason = "the shapes nest too deeply" if isinstance(error, RecursionError) else error
            raise Undecided(reason) from None

    def _forget_since(self, settled: int) -> None:
        while len(self._not_found) > settled:
            self._not_found.popitem()

    def _find(self, ours: Values, others: Sequence[Values] = ()) -> Given | None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise Undecided(f"comparing the unions takes more than {_MAX_STEPS:,} steps")
        if not others and (sample := ours.sample()):
            return sample
        if any(is_plainly_within(ours, each) or is_any(each) for each in others):
            return None
        question = (ours, frozenset(others))
        if question in self._found or question in self._not_found:
            return self._found.get(question)
        settled = len(self._not_found)
        self._not_found[question] = None
        found = self._search(ours, others) if others else self._smallest(ours)
        if found:
            self._forget_since(settled)
            self._found[question] = found
        return found

    def _smallest(self, ours: Values) -> Given | None:
        """For a set that no spec names, such as an intersection, which may be empty."""
        found = filter(None, (self._search_one(each, []) for each in ours.pieces))
        smallest = min(found, key=lambda each: _size(each.value), default=None)
        if smallest and _size(smallest.value) > MAX_SIZE:
            raise NoSample
        return smallest

    def _search(self, ours: Values, others: Sequence[Values]) -> Given | None:
        theirs = [piece for each in others for piece in each.pieces]
        shared = origins(theirs)
        for piece in ours.pieces:
            unchanged = isinstance(piece, Record) and piece.origin in shared
            if not unchanged and (found := self._search_one(piece, theirs)):
                return found
        return None

    def _search_one(self, ours: Piece, theirs: list[Piece]) -> Given | None:
        if isinstance(ours, Lists):
            return self._list(ours, [each for each in theirs if isinstance(each, Lists)])
        if isinstance(ours, Record):
            return self._record(ours, [each for each in theirs if isinstance(each, Record)])
        if isinstance(ours, Range) and not theirs and not ours.but:
            # Where any value will do, prefer the one that examples show.
            for sample in map(self._samples.smallest, ours.types):
                if not isinstance(sample, list | dict) and sample in ours:
                    return Given(sample)
        others = [each for each in theirs if isinstance(each, Constants | Range)]
        return next(map(Given, scalars.outside(ours, others)), None)

    def _list(self, ours: Lists, theirs: list[Lists]) -> Given | None:
        lengths = [(each.low, each.high) for each in theirs]
        for low, high, covering in scalars.stretches((ours.low, ours.high), lengths):
            rivals = [theirs[index] for index in covering]
            # Past the items that a tuple names, all indexes are alike, and each rival needs one.
            room = max(len(each.first) for each in (ours, *rivals)) + len(rivals)
            items = _escape(
                rivals,
                range(room if high is None else min(high, room)),
                lambda at, group: self._find(ours.at(at), [each.at(at) for each in group]),
            )
            if items is None:
                continue
            if low > scalars.MAX_WITNESS_LENGTH:
                raise Undecided(f"the shortest list that shows it has {low:,} items")
            length = max(low, max(items, default=-1) + 1)
            distinct = min(length, max(len(ours.first), max(items, default=-1) + 1) + 1)
            found = [items.get(index) or self._find(ours.at(index)) for index in range(distinct)]
            if all(found):
                values = [each.value for each in found if each]
                return Given(values + values[-1:] * (length - distinct))
        return None

    def _record(self, ours: Record, records: list[Record]) -> Given | None:
        theirs = [spelled for each in records for spelled in each.facing(ours)]
        keys = list(dict.fromkeys(key for record in (ours, *theirs) for key in record.slots))
        if ours.other_keys.values is not NOTHING:
            fresh = (key for n in count() if (key := f"key{n or ''}") not in keys)
            keys += list(islice(fresh, len(theirs)))
        chosen = _escape(
            theirs, keys, lambda key, group: self._slot(ours[key], [each[key] for each in group])
        )
        if chosen is None:
            return None
        value: dict[str, Json] = {}
        for key in keys:
            if not (found := chosen.get(key) or self._slot(ours[key], [])):
                return None
            if found is not _ABSENT:
                value[key] = found.value
        return Given(value)

    def _slot(self, ours: Slot, theirs: list[Slot]) -> Given | None:
        if ours.may_be_absent and not any(each.may_be_absent for each in theirs):
            return _ABSENT
        if ours.values is NOTHING:
            return None
        return self._find(ours.values, [s.values for s in theirs if s.values is not NOTHING])


def _size(value: Json) -> int:
    """Counted only to just past `MAX_SIZE`: a value that repeats its parts can be vast."""
    parts = [value]
    for part in parts:
        if isinstance(part, list | dict) and len(parts) <= MAX_SIZE:
            parts += part.values() if isinstance(part, dict) else part
    return len(parts)


def _escape(
    others: list[_Other],
    keys: Sequence[_Key],
    outside: Callable[[_Key, list[_Other]], Given | None],
) -> dict[_Key, Given] | None:
    """Values for some keys of an object, or indexes of a list, such that each other refuses one."""

    def assign(
        rest: list[_Other], taken: dict[_Key, tuple[list[_Other], Given]]
    ) -> dict[_Key, Given] | None:
        if not rest:
            return {key: value for key, (_, value) in taken.items()}
        for key in keys:
            group = [*(taken[key][0] if key in taken else ()), rest[0]]
            if value := outside(key, group):
                values = assign(rest[1:], {**taken, key: (group, value)})
                if values is not None:
                    return values
        return None

    # Fail early if one of them cannot be escaped even alone, not at the end of every branch.
    if len(others) > 1 and any(assign([each], {}) is None for each in others):
        return None
    return assign(others, {})
