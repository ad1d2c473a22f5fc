"""The first half of the search for misreads: where could the two sides disagree about a value?

It starts at each message and descends through both specs together. At each pair of types, it pairs
every member of the writer's with every member of the reader's that might take the same values. Two
members that mean different things (`meanings.py`) are a suspect. What holds each pair of types is
kept, for `misreads.py` to climb.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ...model.constraints import MaxItems, MinItems
from ...model.spec import Message, Spec, opposite
from ...model.types import (
    AnyType,
    ConstType,
    Field,
    ListType,
    MapType,
    ObjectType,
    Ref,
    TupleType,
    Type,
    references,
)
from ..changes import OLD, Root
from ..diff.fields import holding
from . import meanings
from .lowering import Sets
from .meanings import Difference, old_first
from .witnesses import Traffic

Types = tuple[Type, Type]
"""The writer's, then the reader's."""

_COMPOUND = Ref | ObjectType | ListType | TupleType | MapType | AnyType


class Source(NamedTuple):
    """A message as it is written and as it is read, or the results of two requests."""

    written: Message
    read: Message
    is_result: bool = False


class MemberPair(NamedTuple):
    """One member of each side's type."""

    types: Types
    members: Types


class Holder(NamedTuple):
    """Two members that hold a pair of types: under a field, at an index, or as a list's items."""

    pair: MemberPair
    field: Field | None
    unstable: bool
    at: int | None = None


class Suspect(NamedTuple):
    """A place where the two sides differ in meaning. No frame may ever get there."""

    pair: MemberPair
    difference: Difference


class Suspects:
    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic
        self._writer, self._reader = traffic.specs
        self._unchanged = traffic.writer.unchanged
        self._old = old_first(traffic.side, self._writer, self._reader)[OLD]
        self.members, self._constants = cache(meanings.members), cache(_constants)
        self.holders: dict[Types, list[Holder]] = defaultdict(list)
        self.sources: dict[Types, list[Source]] = defaultdict(list)
        for source in self._all_sources():
            self.sources[self.types_of(source)].append(source)
        self.found = self._descend()

    def _descend(self) -> list[Suspect]:
        """Fills `holders` on the way."""
        found, waiting, seen = [], deque(self.sources), set(self.sources)
        while waiting:
            for pair in self._pairs(waiting.popleft()):
                found += [Suspect(pair, each) for each in self._differences(pair)]
                for types, holder in self._inside(pair):
                    self.holders[types].append(holder)
                    if types not in seen:
                        seen.add(types)
                        waiting.append(types)
        return found

    def _all_sources(self) -> Iterator[Source]:
        read = self._traffic.read
        for type_, message in self._traffic.written.items():
            takers = [read[type_]] if type_ in read else self._traffic.rivals(message)
            yield from (Source(message, each) for each in takers)
        direction = self._traffic.direction
        for type_, ours in self._writer.messages[opposite(direction)].items():
            theirs = self._reader.messages[opposite(direction)].get(type_)
            if (
                ours.returns
                and theirs
                and theirs.returns
                and self._traffic.carries(Root(direction, type_, "result"))
            ):
                yield Source(ours, theirs, is_result=True)

    def types_of(self, source: Source) -> Types:
        if source.is_result:
            return source.written.returns or AnyType(), source.read.returns or AnyType()
        return self._writer.frame_type(source.written), self._reader.frame_type(source.read)

    def _is_unchanged(self, types: Types) -> bool:
        # Defaults are compared as text, since Python holds that True is 1.
        objects = [each for each in types if isinstance(each, ObjectType)]
        defaults = {repr([field.default for field in each.fields]) for each in objects}
        alike = types[0] == types[1] and len(defaults) <= 1
        return alike and self._unchanged.issuperset(references(types[0]))

    def _pairs(self, types: Types) -> Iterator[MemberPair]:
        if self._is_unchanged(types):
            return
        theirs = [
            (each, self._constants(self._reader, each))
            for each in self.members(self._reader, types[1])
            if isinstance(each, _COMPOUND)
        ]
        for ours in self.members(self._writer, types[0]):
            mine = self._constants(self._writer, ours)
            for other, tags in theirs if isinstance(ours, _COMPOUND) else ():
                agree = all(mine.get(key, tag) == tag for key, tag in tags.items())
                if agree and not self._is_unchanged((ours, other)):
                    yield MemberPair(types, (ours, other))

    def bodies(self, pair: MemberPair) -> Types:
        return self._writer.resolve(pair.members[0]), self._reader.resolve(pair.members[1])

    def objects(self, pair: MemberPair) -> tuple[ObjectType, ...]:
        return meanings.as_objects(*self.bodies(pair), self._writer.protocol.position)

    def _differences(self, pair: MemberPair) -> Iterator[Difference]:
        ours, theirs = self.bodies(pair)
        if values := self.confusable(pair):
            yield meanings.shape_difference(values, *pair.members)
            dated = meanings.under_former_names(ours) if isinstance(ours, ObjectType) else None
            if dated and self._traffic.side == OLD:
                yield meanings.shape_difference(dated, *pair.members)
        if isinstance(ours, ObjectType) and isinstance(theirs, ObjectType):
            yield from meanings.field_differences(self._traffic.side, ours, theirs)

    def confusable(self, pair: MemberPair) -> Type | None:
        """The values to try, if the members are two different shapes in a union of either spec."""
        ours, theirs = pair.members
        if {*references(ours)} == {*references(theirs)} or not self.knowing_both(pair):
            return None
        # A writer that fell back on `any` meant no shape, so a reader that finds one loses nothing.
        if isinstance(ours, AnyType) and self.is_tried_first(theirs, self._writer, pair.types[0]):
            return None
        # An empty list or map has no shape.
        if isinstance(ours, ListType) and isinstance(theirs, ListType):
            length = meanings.shortest_length(ours, theirs)
            return ListType(ours.item, (MinItems(length), MaxItems(length))) if length else None
        if isinstance(ours, MapType) and isinstance(theirs, MapType):
            mine, _ = self.objects(pair)
            return holding(mine, mine.fields[0])
        return ours

    def is_tried_first(self, member: Type, spec: Spec, union: Type) -> bool:
        """Whether the union has the member, and has `any` only after it."""
        members = self.members(spec, union)
        return member in members and AnyType() not in members[: members.index(member)]

    def knowing_both(self, pair: MemberPair) -> list[Sets]:
        """The sides in whose union both members stand."""
        return [
            sets
            for sets, type_ in zip(
                (self._traffic.writer, self._traffic.reader), pair.types, strict=True
            )
            if all(each in self.members(sets.spec, type_) for each in pair.members)
        ]

    def _inside(self, pair: MemberPair) -> Iterator[tuple[Types, Holder]]:
        marked = self.is_unstable(pair)
        match self.objects(pair) or self.bodies(pair):
            case ListType(item=written), ListType(item=taken):
                yield (written, taken), Holder(pair, None, marked)
            case (ListType() | TupleType()) as ours, (ListType() | TupleType()) as theirs:
                lists = [
                    TupleType((), t.item) if isinstance(t, ListType) else t for t in (ours, theirs)
                ]
                for index in range(max(len(each.items) for each in lists) + 1):
                    if (mine := lists[0].item_at(index)) and (read := lists[1].item_at(index)):
                        yield (mine, read), Holder(pair, None, marked, index)
            case ObjectType(fields=fields), ObjectType() as other:
                for field in fields:
                    if taker := meanings.field_under(other, field.name):
                        old, _ = old_first(self._traffic.side, field, taker)
                        holder = Holder(pair, field, self.is_unstable(pair, old))
                        yield (field.type, taker.type), holder

    def is_unstable(self, pair: MemberPair, old_field: Field | None = None) -> bool:
        """Whether the baseline marks the pair's shapes, or this field of them, as unstable."""
        types = (old_first(self._traffic.side, *each)[OLD] for each in pair)
        named = [each.name for each in types if isinstance(each, Ref)]
        named += [old_field.inherited_from] if old_field and old_field.inherited_from else []
        return bool(old_field and old_field.unstable) or any(
            self._old.shapes[name].unstable for name in named
        )

    def reaching(self, suspect: Suspect) -> list[Source]:
        """The messages that hold the suspect, at any depth."""
        reached, seen = [suspect.pair.types], {suspect.pair.types}
        for types in reached:
            for holder in self.holders[types]:
                if holder.pair.types not in seen:
                    seen.add(holder.pair.types)
                    reached.append(holder.pair.types)
        return [source for types in reached for source in self.sources.get(types, ())]

    def unknown_messages(self) -> Iterator[Source]:
        """Each message that the reader lacks, paired with each shared one that might take it."""
        read = self._traffic.read
        for source in (each for sources in self.sources.values() for each in sources):
            lacked = not source.is_result and source.written.type not in read
            if lacked and source.read.type in self._traffic.written:
                yield source


def _constants(spec: Spec, member: Type) -> dict[str, Type]:
    """Members that differ in one of these share no value, which rules out most pairs quickly."""
    body = spec.resolve(member)
    if isinstance(body, TupleType):
        items = enumerate(map(spec.resolve, body.items))
        return {str(index): each for index, each in items if isinstance(each, ConstType)}
    fields = body.fields if isinstance(body, ObjectType) else ()
    return {f.name: f.type for f in fields if isinstance(f.type, ConstType) and not f.optional}
