"""Finds frames that a reader accepts, but takes to mean something else than their writer did.

The search goes down and then up. Going down from each message, it meets every member of the
writer's type with every member of the reader's that could take its values, and notes where the two
mean different things (`meanings.py`). Going up from such a place, it asks for a value that leads
there: at each union, one that the member takes and no member that is tried sooner. The frame that
results is then read by both sides' schemas, which must make the same choices.

Like the generated decoders, a reader takes the first member that has a field for every key. Only if
there is none does a tolerant reader take the first that fits without the unknown keys.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ..jsonschema.readers import type_schema
from ..jsonschema.validator import Checker
from ..model.reading import Reading
from ..model.spec import Message, Spec
from ..model.types import (
    AnyType,
    ConstType,
    Field,
    Given,
    Json,
    ListType,
    MapType,
    ObjectType,
    Ref,
    Type,
    UnionType,
    members_of,
    references,
)
from . import meanings
from .changes import OLD
from .exact import exactly
from .fields import holding
from .inclusion import Inclusion
from .layouts import Dispatch
from .meanings import Difference, members, old_first
from .overlap import Overlap
from .witnesses import Traffic

_CLOSE = Reading(former_names=True)
# Ways can be exponentially many, and differ only where a union on them hides some values.
_WAYS_THROUGH_A_PAIR = 8
_SHAPES_OPENED = 3

_Types = tuple[Type, Type]
"""The writer's, then the reader's."""


class Source(NamedTuple):
    """A message as it is written and as it is read, or the results of two commands."""

    written: Message
    read: Message
    is_result: bool = False


class Meeting(NamedTuple):
    """One member of each side's type."""

    types: _Types
    members: _Types


class _Link(NamedTuple):
    """How a meeting holds a pair of types: under a field, or else as a list's items."""

    meeting: Meeting
    field: Field | None
    unstable: bool


class _Question(NamedTuple):
    """Asks for a value of ours that the others all refuse."""

    ours: Type
    others: tuple[Type, ...] = ()


class Suspect(NamedTuple):
    meeting: Meeting
    difference: Difference


class Proof(NamedTuple):
    frame: Json
    path: str
    """Of the misread value."""


class _Narrowed(UnionType):
    """Values that were fitted to the reader further down, and need not be again."""


class _Common(Overlap):
    """Keeps a type whole where the reader takes all of it, or where it lies several shapes off the
    way. Shapes that use each other twice would else be written out exponentially often."""

    def __init__(self, inclusion: Inclusion) -> None:
        super().__init__(inclusion, inclusion.reading)
        self._inclusion, self._depth = inclusion, 0

    def of(self, ours: Type, theirs: Type) -> Type | None:
        far = self._depth >= _SHAPES_OPENED and any(references(ours))
        if far or isinstance(ours, _Narrowed):
            return ours
        if not self._inclusion.refused(ours, theirs):
            return ours
        opens = any(isinstance(each, Ref) for each in members_of(ours))
        self._depth += opens
        try:
            return super().of(ours, theirs)
        finally:
            self._depth -= opens


class Misreads:
    def __init__(self, traffic: Traffic) -> None:
        self._traffic, self._inclusion = traffic, traffic.inclusion
        writer, reader = traffic.inclusion.writer, traffic.inclusion.reader
        self._writer, self._reader = writer, reader
        self._old = old_first(traffic.side, writer, reader)[OLD]
        self._reading = self._inclusion.reading
        self._closely = Inclusion(writer, reader, _CLOSE, self._inclusion.unchanged)
        self._writes = Dispatch(writer, traffic.direction, _CLOSE)
        self._reads = Dispatch(reader, traffic.direction, self._reading)
        self._members, self._constants = cache(members), cache(_constants)
        self._checker = cache(lambda *what: Checker(type_schema(*what)))
        self._links: dict[_Types, list[_Link]] = defaultdict(list)
        self._sources: dict[_Types, list[Source]] = defaultdict(list)

    def suspects(self) -> list[Suspect]:
        """Every place where the two sides differ in meaning, whether or not a frame gets there."""
        for source in self._shared():
            self._sources[self._types_of(source)].append(source)
        found, waiting, seen = [], deque(self._sources), set(self._sources)
        while waiting:
            for meeting in self._meetings(waiting.popleft()):
                found += [Suspect(meeting, each) for each in self._differences(meeting)]
                for types, link in self._inside(meeting):
                    self._links[types].append(link)
                    if types not in seen:
                        seen.add(types)
                        waiting.append(types)
        return found

    def _shared(self) -> Iterator[Source]:
        read = self._reader.messages[self._traffic.direction]
        for type_, message in self._traffic.written.items():
            takers = [read[type_]] if type_ in read else self._traffic.rivals(message)
            yield from (Source(message, each) for each in takers)
        for type_, command in self._writer.messages["command"].items():
            asked = self._reader.messages["command"].get(type_)
            if self._traffic.party == "readers" and asked and asked.returns and command.returns:
                yield Source(command, asked, is_result=True)

    def _types_of(self, source: Source) -> _Types:
        if source.is_result:
            return source.written.returns or AnyType(), source.read.returns or AnyType()
        return self._writer.frame_type(source.written), self._reader.frame_type(source.read)

    def _is_unchanged(self, types: _Types) -> bool:
        # Defaults are compared as text, since Python holds that True is 1.
        objects = [each for each in types if isinstance(each, ObjectType)]
        defaults = {repr([field.default for field in each.fields]) for each in objects}
        alike = types[0] == types[1] and len(defaults) <= 1
        return alike and self._inclusion.unchanged.issuperset(references(types[0]))

    def _meetings(self, types: _Types) -> Iterator[Meeting]:
        if self._is_unchanged(types):
            return
        theirs = [
            (each, self._constants(self._reader, each))
            for each in self._members(self._reader, types[1])
            if isinstance(each, _HOLDERS)
        ]
        for ours in self._members(self._writer, types[0]):
            mine = self._constants(self._writer, ours)
            for other, tags in theirs if isinstance(ours, _HOLDERS) else ():
                agree = all(mine.get(key, tag) == tag for key, tag in tags.items())
                if agree and not self._is_unchanged((ours, other)):
                    yield Meeting(types, (ours, other))

    def _bodies(self, meeting: Meeting) -> _Types:
        return self._writer.resolve(meeting.members[0]), self._reader.resolve(meeting.members[1])

    def _objects(self, meeting: Meeting) -> tuple[ObjectType, ...]:
        return meanings.as_objects(*self._bodies(meeting), self._writer.protocol.position)

    def _differences(self, meeting: Meeting) -> Iterator[Difference]:
        ours, theirs = self._bodies(meeting)
        if values := self._confusable(meeting):
            yield meanings.shape_difference(values, *meeting.members)
            dated = meanings.under_former_names(ours) if isinstance(ours, ObjectType) else None
            if dated and self._traffic.side == OLD:
                yield meanings.shape_difference(dated, *meeting.members)
        if isinstance(ours, ObjectType) and isinstance(theirs, ObjectType):
            yield from meanings.field_differences(self._traffic.side, ours, theirs)

    def _confusable(self, meeting: Meeting) -> Type | None:
        """The values to try, if these are two shapes that one side tells apart."""
        ours, theirs = meeting.members
        if {*references(ours)} == {*references(theirs)} or not self._knowing_both(meeting):
            return None
        # An empty list or map has no shape.
        if isinstance(ours, ListType) and isinstance(theirs, ListType):
            return meanings.shortest_list(ours, theirs, ours.item)
        if isinstance(ours, MapType) and isinstance(theirs, MapType):
            holder, _ = self._objects(meeting)
            return holding(holder, holder.fields[0])
        return ours

    def _knowing_both(self, meeting: Meeting) -> list[Spec]:
        return [
            spec
            for spec, type_ in zip((self._writer, self._reader), meeting.types, strict=True)
            if all(each in self._members(spec, type_) for each in meeting.members)
        ]

    def _is_confused(self, meeting: Meeting, value: Json) -> bool:
        """A shape that was split or merged is no other shape: no value fits two of its parts."""
        specs = self._knowing_both(meeting) if self._confusable(meeting) else []
        return len(specs) == 2 or any(
            all(self._checker(spec, each, self._reading).accepts(value) for each in meeting.members)
            for spec in specs
        )

    def _inside(self, meeting: Meeting) -> Iterator[tuple[_Types, _Link]]:
        marked = self.is_unstable(meeting)
        match self._objects(meeting) or self._bodies(meeting):
            case ListType(item=ours), ListType(item=theirs):
                yield (ours, theirs), _Link(meeting, None, marked)
            case ObjectType(fields=fields), ObjectType() as holder:
                for field in fields:
                    if taker := meanings.field_under(holder, field.name):
                        old, _ = old_first(self._traffic.side, field, taker)
                        link = _Link(meeting, field, self.is_unstable(meeting, old))
                        yield (field.type, taker.type), link

    def is_unstable(self, meeting: Meeting, old_field: Field | None = None) -> bool:
        """Whether the baseline marks this step of a way."""
        types = (old_first(self._traffic.side, *each)[OLD] for each in meeting)
        named = [each.name for each in types if isinstance(each, Ref)]
        named += [old_field.inherited_from] if old_field and old_field.inherited_from else []
        return bool(old_field and old_field.unstable) or any(
            self._old.shapes[name].unstable for name in named
        )

    def sources(self, suspect: Suspect) -> list[Source]:
        """Those that reach it."""
        reached, seen = [suspect.meeting.types], {suspect.meeting.types}
        for types in reached:
            for link in self._links[types]:
                if link.meeting.types not in seen:
                    seen.add(link.meeting.types)
                    reached.append(link.meeting.types)
        return [source for types in reached for source in self._sources.get(types, ())]

    def proof(self, suspect: Suspect, stable_only: bool) -> Proof | None:
        """A frame that is misread there, if there is one. Raises `Undecided`."""
        waiting: deque[tuple[Meeting, _Question, tuple[_Link, ...]]] = deque()
        waiting.append((suspect.meeting, _Question(suspect.difference.values), ()))
        visits: Counter[Meeting] = Counter()
        while waiting:
            meeting, asked, way = waiting.popleft()
            for question in self._choosing(meeting, asked):
                for source in self._sources.get(meeting.types, ()):
                    old, _ = old_first(self._traffic.side, source.written, source.read)
                    for found in (
                        () if stable_only and old.unstable else self._sent(source, question)
                    ):
                        if proof := self._confirmed(source, found.value, way, suspect):
                            return proof
                for link in self._links[meeting.types]:
                    if not (stable_only and link.unstable):
                        visits[link.meeting] += 1
                        few = visits[link.meeting] <= _WAYS_THROUGH_A_PAIR
                        if few and (around := self._around(link, question)):
                            waiting.append((link.meeting, around, (link, *way)))
        return None

    def _choosing(self, meeting: Meeting, asked: _Question) -> Iterator[_Question]:
        """The question, for those values that each side takes for its member of the meeting."""
        ours, theirs = meeting.members
        mine = self._members(self._writer, meeting.types[0])
        rivals = self._members(self._reader, meeting.types[1])
        sooner = rivals[: rivals.index(theirs)]
        others = (*asked.others, *(exactly(self._writer, m) for m in mine[: mine.index(ours)]))
        passes = [(self._inclusion, sooner)]
        if self._reading.tolerant and len(rivals) > 1:
            close = [exactly(self._reader, each) for each in rivals]
            passes = [(self._closely, close[: len(sooner)]), (self._inclusion, sooner + close)]
        for inclusion, unless in passes:
            common = _Common(inclusion).of(asked.ours, theirs)
            if common and self._inclusion.refused(common, *others, *unless):
                yield _Question(_Narrowed(members_of(common)), (*others, *unless))

    def _around(self, link: _Link, question: _Question) -> _Question | None:
        """The same question about what holds the value."""
        if field := link.field:
            holder, _ = self._objects(link.meeting)
            others = (
                ObjectType((Field(field.name, each, field.position),), open=True)
                for each in question.others
            )
            return _Question(holding(holder, replace(field, type=question.ours)), tuple(others))
        ours, theirs = self._bodies(link.meeting)
        assert isinstance(ours, ListType) and isinstance(theirs, ListType)
        lists = meanings.shortest_list(ours, theirs, question.ours)
        return _Question(lists, tuple(map(ListType, question.others))) if lists else None

    def _sent(self, source: Source, question: _Question) -> Iterator[Given]:
        """Answers to the question that no message which is tried sooner takes."""
        passes: list[list[Type]] = [[]]
        if not source.is_result:
            before = [*self._writes.before(source.written), *self._reads.before(source.read)]
            whole = self._reader.untagged(source.read.direction) if source.read.whole_frame else []
            rivals = [self._reader.frame_type(each) for each in whole if each is not source.read]
            sooner = rivals[: whole.index(source.read)] if whole else []
            close = [exactly(self._reader, each) for each in rivals]
            passes = [before, before + sooner + close] if rivals else [before]
        for unless in passes:
            if found := self._inclusion.refused(question.ours, *question.others, *unless):
                yield found

    def other_messages(self) -> Iterator[Source]:
        """A message that the reader lacks, with each that both sides have and that may take it."""
        read = self._reader.messages[self._traffic.direction]
        for source in (each for sources in self._sources.values() for each in sources):
            lacked = not source.is_result and source.written.type not in read
            if lacked and source.read.type in self._traffic.written:
                yield source

    def message_proof(self, source: Source) -> Proof | None:
        ours, theirs = self._types_of(source)
        for inclusion in (self._closely, self._inclusion):
            common = _Common(inclusion).of(ours, theirs)
            for found in self._sent(source, _Question(common)) if common else ():
                if self._is_read_as(source, found.value):
                    return Proof(found.value, "the frame")
        return None

    def _is_read_as(self, source: Source, value: Json) -> bool:
        if source.is_result:
            ours, theirs = self._types_of(source)
            sides = (self._writer, ours, _CLOSE), (self._reader, theirs, self._reading)
            return all(self._checker(*side).accepts(value) for side in sides)
        return all(
            dispatch.accepts(value) and dispatch.type_of(value) == message.type
            for dispatch, message in ((self._writes, source.written), (self._reads, source.read))
        )

    def _confirmed(
        self, source: Source, whole: Json, way: tuple[_Link, ...], suspect: Suspect
    ) -> Proof | None:
        if not self._is_read_as(source, whole):
            return None
        value, path = whole, "result" if source.is_result else ""
        for link in way:
            if not self._meets(link.meeting, value):
                return None
            if link.field and isinstance(value, dict):
                value, path = value[link.field.name], f"{path}.{link.field.name}"
            elif isinstance(value, list):
                value, path = value[0], f"{path}[0]"
        meeting, difference = suspect
        is_shape = not any(difference.fields)
        if not self._meets(meeting, value) or is_shape != self._is_confused(meeting, value):
            return None
        path = (path if is_shape else f"{path}.{difference.key}").removeprefix(".")
        frame = self._traffic.result_frame(whole) if source.is_result else whole
        return Proof(frame, f"`{path}`" if path else "the frame")

    def _meets(self, meeting: Meeting, value: Json) -> bool:
        ours, theirs = meeting.types
        return meeting.members == (
            self._chosen(self._writer, ours, _CLOSE, value),
            self._chosen(self._reader, theirs, self._reading, value),
        )

    def _chosen(self, spec: Spec, type_: Type, reading: Reading, value: Json) -> Type | None:
        choices = self._members(spec, type_)
        fitting = (
            member
            for attempt in dict.fromkeys([_CLOSE, reading])
            for member in choices
            if len(choices) == 1 or self._checker(spec, member, attempt).accepts(value)
        )
        return next(fitting, None)


_HOLDERS = Ref | ObjectType | ListType | MapType | AnyType


def _constants(spec: Spec, member: Type) -> dict[str, Type]:
    """Members that differ in one of these share no value, which rules out most pairs quickly."""
    body = spec.resolve(member)
    fields = body.fields if isinstance(body, ObjectType) else ()
    return {f.name: f.type for f in fields if isinstance(f.type, ConstType) and not f.optional}
