"""The second half of the search for misreads: is there a frame that gets to a suspect?

A misread is a frame that a reader accepts, but takes to mean something else than its writer did.
`meetings.py` lists the suspects. From each, this module climbs back up to a message. On the way it
narrows a question: which values reach this place on both sides? At each union, those are the values
that the member takes, and that no earlier member does. An answer at the top is a candidate frame.

Both sides' schemas then read the candidate, and must choose the same members as the search did.
They may not, since the search keeps too many values where it cuts a corner (`_Common`). A failed
candidate proves nothing either way: the search is repeated deeper, and then is `Undecided`.

Like the generated decoders, a reader takes the first member that has a field for every key. Only if
there is none does a tolerant reader take the first that fits without the unknown keys.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from ...model.reading import EXACT, Reading
from ...model.spec import Spec
from ...model.types import (
    Field,
    Given,
    Json,
    ListType,
    ObjectType,
    Ref,
    Type,
    UnionType,
    members_of,
    references,
)
from ...values.checker import Checker
from ...values.readers import type_schema
from ..diff.fields import holding
from ..findings import Undecided
from . import meanings
from .exact import exactly
from .inclusion import Inclusion
from .layouts import Dispatch
from .meanings import old_first
from .meetings import Link, Meeting, Meetings, Source, Suspect
from .overlap import Overlap
from .witnesses import Traffic

_CLOSE = Reading(former_names=True)
"""A decoder's first attempt: it takes former names, but no unknown keys."""
# Routes can be exponentially many, and differ only where a union on them hides some values.
_ROUTES_THROUGH_A_MEETING = 8
_DEPTHS = (3, 6)
"""How many nested shapes `_Common` opens, in the first attempt and in the second."""


class _Question(NamedTuple):
    """Asks for a value of ours that the others all refuse."""

    ours: Type
    others: tuple[Type, ...] = ()


class Proof(NamedTuple):
    frame: Json
    path: str
    """Where the misread value stands in the frame."""


class _Unconfirmed(Exception):
    """The schemas confirmed none of the candidates, or some routes were not followed."""


class _Narrowed(UnionType):
    """Values that were fitted to the reader further down, and need not be again."""


class _Common(Overlap):
    """An overlap that keeps our type whole if the reader takes all of it, or below `max_depth`
    shapes. Without that limit, shapes that use each other twice would grow exponentially."""

    def __init__(self, inclusion: Inclusion, max_depth: int) -> None:
        super().__init__(inclusion, inclusion.reading)
        self._inclusion, self._max_depth, self._depth = inclusion, max_depth, 0

    def of(self, ours: Type, theirs: Type) -> Type | None:
        far = self._depth >= self._max_depth and any(references(ours))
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
    def __init__(self, traffic: Traffic, meetings: Meetings) -> None:
        self._meetings = meetings
        self._traffic, self._inclusion = traffic, traffic.inclusion
        writer, reader = traffic.inclusion.writer, traffic.inclusion.reader
        self._writer, self._reader = writer, reader
        self._reading = self._inclusion.reading
        self._closely = Inclusion(writer, reader, _CLOSE, self._inclusion.unchanged)
        self._exactly = Inclusion(writer, reader, EXACT, self._inclusion.unchanged)
        self._writes = Dispatch(writer, traffic.direction, _CLOSE)
        self._reads = Dispatch(reader, traffic.direction, self._reading)
        self._checker = cache(lambda *what: Checker(type_schema(*what)))

    def proof(self, suspect: Suspect, stable_only: bool) -> Proof | None:
        """A frame that is misread there, if there is one. Raises `Undecided`."""
        return _deepening(partial(self._value_proof, suspect, stable_only))

    def message_proof(self, source: Source) -> Proof | None:
        """A frame that the reader takes for another message. Raises `Undecided`."""
        return _deepening(partial(self._message_proof, source))

    def _value_proof(self, suspect: Suspect, stable_only: bool, depth: int) -> Proof | None:
        meeting, difference = suspect
        is_shape, unconfirmed = not any(difference.fields), False
        for source, whole, links in self._candidates(suspect, stable_only, depth):
            if not (reached := self._follow(source, whole, links, meeting)):
                unconfirmed = True
                continue
            value, path = reached
            # A value that lands in another shape is reported as that, not field by field.
            if is_shape == self._is_confused(meeting, value):
                path = (path if is_shape else f"{path}.{difference.key}").removeprefix(".")
                frame = self._traffic.result_frame(whole) if source.is_result else whole
                return Proof(frame, f"`{path}`" if path else "the frame")
        if unconfirmed:
            raise _Unconfirmed
        return None

    def _candidates(
        self, suspect: Suspect, stable_only: bool, depth: int
    ) -> Iterator[tuple[Source, Json, tuple[Link, ...]]]:
        """Frames or results that may reach the suspect, each with the links that lead to it."""
        waiting: deque[tuple[Meeting, _Question, tuple[Link, ...]]] = deque()
        waiting.append((suspect.meeting, _Question(suspect.difference.values), ()))
        visits: Counter[Meeting] = Counter()
        while waiting:
            meeting, asked, links = waiting.popleft()
            for question in self._choosing(meeting, asked, depth):
                for source in self._meetings.sources.get(meeting.types, ()):
                    old, _ = old_first(self._traffic.side, source.written, source.read)
                    if not (stable_only and old.unstable):
                        for found in self._sent(source, question, depth):
                            yield source, found.value, links
                for link in self._meetings.links[meeting.types]:
                    if not (stable_only and link.unstable):
                        visits[link.meeting] += 1
                        few = visits[link.meeting] <= _ROUTES_THROUGH_A_MEETING
                        if few and (around := self._around(link, question)):
                            waiting.append((link.meeting, around, (link, *links)))
        if max(visits.values(), default=0) > _ROUTES_THROUGH_A_MEETING:
            raise _Unconfirmed

    def _choosing(self, meeting: Meeting, asked: _Question, depth: int) -> Iterator[_Question]:
        """Narrows the question to values for which each side chooses its member of the meeting."""
        ours, theirs = meeting.members
        mine = self._meetings.members(self._writer, meeting.types[0])
        rivals = self._meetings.members(self._reader, meeting.types[1])
        sooner = rivals[: rivals.index(theirs)]
        earlier = (exactly(self._writer, m, former_names=True) for m in mine[: mine.index(ours)])
        others = (*asked.others, *earlier)
        passes = [(self._inclusion, sooner)]
        if self._reading.tolerant and len(rivals) > 1:
            close = [exactly(self._reader, each, former_names=True) for each in rivals]
            passes = [(self._closely, close[: len(sooner)]), (self._inclusion, sooner + close)]
        for inclusion, unless in passes:
            common = _Common(inclusion, depth).of(asked.ours, theirs)
            if common and self._inclusion.refused(common, *others, *unless):
                yield _Question(_Narrowed(members_of(common)), (*others, *unless))

    def _around(self, link: Link, question: _Question) -> _Question | None:
        """The same question about what holds the value."""
        if field := link.field:
            holder, _ = self._meetings.objects(link.meeting)
            others = (
                ObjectType((Field(field.name, each, field.position),), open=True)
                for each in question.others
            )
            return _Question(holding(holder, replace(field, type=question.ours)), tuple(others))
        ours, theirs = self._meetings.bodies(link.meeting)
        assert isinstance(ours, ListType) and isinstance(theirs, ListType)
        lists = meanings.shortest_list(ours, theirs, question.ours)
        return _Question(lists, tuple(map(ListType, question.others))) if lists else None

    def _sent(self, source: Source, question: _Question, depth: int) -> Iterator[Given]:
        """Answers to the question that both sides take for the source's message."""
        for ours, unless in self._dispatched(source, question.ours, depth):
            if found := self._inclusion.refused(ours, *question.others, *unless):
                yield found

    def _dispatched(
        self, source: Source, ours: Type, depth: int
    ) -> Iterator[tuple[Type, list[Type]]]:
        """Each way to reach the message: values of ours, and the types that they must not fit."""
        if source.is_result:
            yield ours, []
            return
        before = [*self._writes.before(source.written), *self._reads.before(source.read)]
        whole = self._reader.untagged(source.read.direction) if source.read.whole_frame else []
        rivals = [self._reader.frame_type(each) for each in whole if each is not source.read]
        if not rivals:
            yield ours, before
            return
        # A reader tries every whole frame exactly, and only then each again as it usually reads.
        own = self._reader.frame_type(source.read)
        if exact := _Common(self._exactly, depth).of(UnionType(members_of(ours)), own):
            yield exact, before
        sooner = rivals[: whole.index(source.read)]
        yield ours, [*before, *sooner, *(exactly(self._reader, each) for each in rivals)]

    def _message_proof(self, source: Source, depth: int) -> Proof | None:
        ours, theirs = self._meetings.types_of(source)
        unconfirmed = False
        for inclusion in (self._closely, self._inclusion):
            common = _Common(inclusion, depth).of(ours, theirs)
            for found in self._sent(source, _Question(common), depth) if common else ():
                if self._is_read_as(source, found.value):
                    return Proof(found.value, "the frame")
                unconfirmed = True
        if unconfirmed:
            raise _Unconfirmed
        return None

    def _is_read_as(self, source: Source, value: Json) -> bool:
        if source.is_result:
            ours, theirs = self._meetings.types_of(source)
            sides = (self._writer, ours, _CLOSE), (self._reader, theirs, self._reading)
            return all(self._checker(*side).accepts(value) for side in sides)
        return all(
            dispatch.accepts(value) and dispatch.type_of(value) == message.type
            for dispatch, message in ((self._writes, source.written), (self._reads, source.read))
        )

    def _follow(
        self, source: Source, whole: Json, links: tuple[Link, ...], meeting: Meeting
    ) -> tuple[Json, str] | None:
        """The value at the meeting and its path, if both sides' schemas lead there."""
        if not self._is_read_as(source, whole):
            return None
        value, path = whole, "result" if source.is_result else ""
        for link in links:
            if not self._meets(link.meeting, value):
                return None
            if link.field and isinstance(value, dict):
                value, path = value[link.field.name], f"{path}.{link.field.name}"
            elif isinstance(value, list):
                value, path = value[0], f"{path}[0]"
        return (value, path) if self._meets(meeting, value) else None

    def _is_confused(self, meeting: Meeting, value: Json) -> bool:
        """Whether the value lands in another shape. The parts of a split or merged shape do not
        count as other shapes; they are recognised by no value fitting two of them."""
        specs = self._meetings.knowing_both(meeting) if self._meetings.confusable(meeting) else []
        return len(specs) == 2 or any(
            all(self._checker(spec, each, self._reading).accepts(value) for each in meeting.members)
            for spec in specs
        )

    def _meets(self, meeting: Meeting, value: Json) -> bool:
        ours, theirs = meeting.types
        return meeting.members == (
            self._chosen(self._writer, ours, _CLOSE, value),
            self._chosen(self._reader, theirs, self._reading, value),
        )

    def _chosen(self, spec: Spec, type_: Type, reading: Reading, value: Json) -> Type | None:
        choices = self._meetings.members(spec, type_)
        fitting = (
            member
            for attempt in dict.fromkeys([_CLOSE, reading])
            for member in choices
            if len(choices) == 1 or self._checker(spec, member, attempt).accepts(value)
        )
        return next(fitting, None)


def _deepening(search: Callable[[int], Proof | None]) -> Proof | None:
    for depth in _DEPTHS:
        with suppress(_Unconfirmed):
            return search(depth)
    raise Undecided("no frame was found that shows it, and none could be ruled out")
