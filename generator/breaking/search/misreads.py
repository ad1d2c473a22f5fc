"""The second half of the search for misreads: is there a frame that gets to a suspect?

A misread is a frame that a reader accepts, but takes to mean something else than its writer did.
`suspects.py` lists the suspects. From each, this module climbs back up to a message. On the way it
narrows a question: which values reach this place on both sides? At each union, those are the values
that the member takes, and that no earlier member does. An answer at the top is a candidate frame.

Both sides' schemas then read the candidate, and must choose the same members as the search did.
A failed candidate proves nothing either way, so without a better one the suspect is `Undecided`.

Like the generated decoders, a reader tries every member under each of `Reading.attempts` in turn.
"""

from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple

from ...model.reading import Reading
from ...model.types import AnyType, Json, ListType, Type
from ..diff.fields import holding
from ..findings import Undecided
from .frames import FrameSets
from .lowering import CLOSE, Sets
from .meanings import old_first, shortest_length
from .sets import Question
from .suspects import Holder, MemberPair, Source, Suspect, Suspects
from .witnesses import Traffic

# Routes can be exponentially many, and differ only where a union on them hides some values.
_ROUTES_THROUGH_A_PAIR = 8
_UNCONFIRMED = "no frame was found that shows it, and none could be ruled out"


class Proof(NamedTuple):
    frame: Json
    path: str
    """Where the misread value stands in the frame."""


class Misreads:
    def __init__(self, traffic: Traffic, suspects: Suspects) -> None:
        self._traffic, self._suspects = traffic, suspects
        self._writer, self._reader, self._reading = traffic.writer, traffic.reader, traffic.reading
        self._writes = FrameSets(self._writer, traffic.direction, CLOSE, traffic.written)

    def proof(self, suspect: Suspect, stable_only: bool) -> Proof | None:
        """A frame that is misread there, if there is one. Raises `Undecided`."""
        pair, difference = suspect
        is_shape, unconfirmed = not any(difference.fields), False
        for source, whole, route in self._candidates(suspect, stable_only):
            if not (reached := self._follow(source, whole, route, pair)):
                unconfirmed = True
                continue
            value, path = reached
            # A value that lands in another shape is reported as that, not field by field.
            if is_shape == self._is_confused(pair, value):
                path = (path if is_shape else f"{path}.{difference.key}").removeprefix(".")
                frame = (
                    self._traffic.result_frame(source.written.type, whole)
                    if source.is_result
                    else whole
                )
                return Proof(self._traffic.shown(frame), f"`{path}`" if path else "the frame")
        if unconfirmed:
            raise Undecided(_UNCONFIRMED)
        return None

    def message_proof(self, source: Source) -> Proof | None:
        """A frame that the reader takes for another message. Raises `Undecided`."""
        for frame in self._sent(source, Question(self._traffic.writes.exact(source.written))):
            if not self._is_read_as(source, frame):
                raise Undecided(_UNCONFIRMED)
            return Proof(self._traffic.shown(frame), "the frame")
        return None

    def _candidates(
        self, suspect: Suspect, stable_only: bool
    ) -> Iterator[tuple[Source, Json, tuple[Holder, ...]]]:
        """Frames or results that may reach the suspect, each with its route there."""
        waiting: deque[tuple[MemberPair, Question, tuple[Holder, ...]]] = deque()
        waiting.append((suspect.pair, self._first_question(suspect), ()))
        visits: Counter[MemberPair] = Counter()
        while waiting:
            pair, asked, route = waiting.popleft()
            for question in filter(self._traffic.answer, self._choosing(pair, asked)):
                for source in self._suspects.sources.get(pair.types, ()):
                    old, _ = old_first(self._traffic.side, source.written, source.read)
                    if not (stable_only and old.unstable):
                        yield from ((source, each, route) for each in self._sent(source, question))
                for holder in self._suspects.holders[pair.types]:
                    if not (stable_only and holder.unstable):
                        visits[holder.pair] += 1
                        few = visits[holder.pair] <= _ROUTES_THROUGH_A_PAIR
                        if few and (around := self._around(holder, question)):
                            waiting.append((holder.pair, around, (holder, *route)))
        if max(visits.values(), default=0) > _ROUTES_THROUGH_A_PAIR:
            raise Undecided(_UNCONFIRMED)

    def _first_question(self, suspect: Suspect) -> Question:
        """A value counts as lost to `any` only if the reader's own shape for it refuses it."""
        (ours, theirs), union = suspect.pair.members, suspect.pair.types[1]
        question = Question(self._writer.of(suspect.difference.values))
        if theirs == AnyType() and self._suspects.is_tried_first(ours, self._reader.spec, union):
            return question.outside(self._reader.of(ours, self._reading))
        return question

    def _choosing(self, pair: MemberPair, asked: Question) -> Iterator[Question]:
        """Narrows the question to values for which each side chooses its member of the pair."""
        ours, theirs = pair.members
        mine = self._suspects.members(self._writer.spec, pair.types[0])
        rivals = self._suspects.members(self._reader.spec, pair.types[1])
        for written in self._writer.choosing(ours, mine, CLOSE, asked) if mine[1:] else [asked]:
            yield from self._reader.choosing(theirs, rivals, self._reading, written)

    def _around(self, holder: Holder, question: Question) -> Question | None:
        """The same question about what holds the value."""
        if field := holder.field:
            ours, _ = self._suspects.objects(holder.pair)
            return question.under(field.name, self._writer.of(holding(ours, field)))
        mine, theirs = self._suspects.bodies(holder.pair)
        if holder.at is not None:
            return question.at_index(holder.at, self._writer.of(mine))
        assert isinstance(mine, ListType) and isinstance(theirs, ListType)
        length = shortest_length(mine, theirs)
        return question.in_list(length, length) if length else None

    def _sent(self, source: Source, question: Question) -> Iterator[Json]:
        """Answers to the question that both sides take for the source's message."""
        questions = [question]
        if not source.is_result:
            question = question.outside(*self._writes.before(source.written))
            questions = list(self._traffic.reads.taken_as(source.read, question))
        return (found.value for found in map(self._traffic.answer, questions) if found)

    def _is_read_as(self, source: Source, value: Json) -> bool:
        if source.is_result:
            ours, theirs = self._suspects.types_of(source)
            sides = self._writer.of(ours, CLOSE), self._reader.of(theirs, self._reading)
            return all(each.checker.accepts(value) for each in sides)
        return all(
            frames.dispatcher.accepts(value) and frames.dispatcher.type_of(value) == message.type
            for frames, message in (
                (self._writes, source.written),
                (self._traffic.reads, source.read),
            )
        )

    def _follow(
        self, source: Source, whole: Json, route: tuple[Holder, ...], pair: MemberPair
    ) -> tuple[Json, str] | None:
        """The value at the pair and its path, if both sides' schemas lead there."""
        if not self._is_read_as(source, whole):
            return None
        value, path = whole, "result" if source.is_result else ""
        for holder in route:
            if not self._is_chosen(holder.pair, value):
                return None
            if holder.field and isinstance(value, dict):
                value, path = value[holder.field.name], f"{path}.{holder.field.name}"
            elif isinstance(value, list):
                value, path = value[holder.at or 0], f"{path}[{holder.at or 0}]"
        return (value, path) if self._is_chosen(pair, value) else None

    def _is_confused(self, pair: MemberPair, value: Json) -> bool:
        """Whether the value lands in another shape. The parts of a split or merged shape do not
        count as other shapes; they are recognised by no value fitting two of them."""
        sides = self._suspects.knowing_both(pair) if self._suspects.confusable(pair) else []
        return len(sides) == 2 or any(
            all(sets.of(each, self._reading).checker.accepts(value) for each in pair.members)
            for sets in sides
        )

    def _is_chosen(self, pair: MemberPair, value: Json) -> bool:
        ours, theirs = pair.types
        return pair.members == (
            self._choice(self._writer, ours, CLOSE, value),
            self._choice(self._reader, theirs, self._reading, value),
        )

    def _choice(self, sets: Sets, type_: Type, reading: Reading, value: Json) -> Type | None:
        members = self._suspects.members(sets.spec, type_)
        fitting = (
            member
            for attempt in reading.attempts
            for member in members
            if len(members) == 1 or sets.of(member, attempt).checker.accepts(value)
        )
        return next(fitting, None)
