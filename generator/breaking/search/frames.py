"""Which frames go to which message, as sets. They follow the rule in `model/reading.py`, as the
`Dispatcher` does for one frame."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from ...model.reading import Reading
from ...model.spec import Direction, Message, Page
from ...model.types import NumberType
from ...values.dispatch import Dispatcher
from .lowering import Sets
from .scalars import Constants, Range
from .sets import STRINGS, Question, Record, Union, Values, both, objects_with


class FrameSets:
    """One spec's frames of one direction and topic, under one reading."""

    def __init__(
        self, sets: Sets, direction: Direction, reading: Reading, messages: Mapping[str, Message]
    ) -> None:
        """`messages` are those on the topic, in the order in which they are tried."""
        self._sets, self._spec, self._direction = sets, sets.spec, direction
        self._reading, self._framing = reading, sets.spec.framings[direction]
        every = sets.spec.messages[direction]
        if list(messages) != list(every) or any(each.topics for each in every.values()):
            here = tuple(replace(each, topics=()) for each in messages.values())
            page = Page("", "", "", here, tuple(sets.spec.shapes.values()))
            self._spec = replace(sets.spec, pages=(page,))
        self.messages = self._spec.messages[direction]
        self.tagged, self.untagged = self._spec.tagged(direction), self._spec.untagged(direction)

    @cached_property
    def dispatcher(self) -> Dispatcher:
        return Dispatcher(self._spec, self._direction, self._reading)

    def exact(self, message: Message) -> Values:
        return self._sets.of(self._spec.frame_type(message))

    def _as_read(self, message: Message) -> Values:
        return self._sets.of(self._spec.frame_type(message), self._reading)

    @cached_property
    def _named(self) -> list[Values]:
        """Frames whose tag names a message."""
        return self._with_tags(list(self.tagged))

    def _with_tags(self, tags: list[str | int]) -> list[Values]:
        return [objects_with(self._framing.tag, Union([Constants(tags)]))] if tags else []

    def may_have_tag(self, frames: Values) -> bool:
        records = (each for each in frames.pieces if isinstance(each, Record))
        tags = Union(
            [Range((NumberType(integer=True),)) if self._framing.integer_tags else STRINGS]
        )
        return any(both(r[self._framing.tag].values, tags).pieces for r in records)

    def _sooner(self, message: Message) -> list[Message]:
        return self.untagged[: self.untagged.index(self.messages[message.type])]

    def before(self, message: Message) -> list[Values]:
        """The frames that go to another message before this one is tried."""
        if not message.whole_frame:
            return []
        return [*self._named, *map(self.exact, self._sooner(message))]

    def taken_as(self, message: Message, question: Question) -> Iterator[Question]:
        """Narrows the question to the message's frames, for each way in which one gets there."""
        if not message.whole_frame:
            yield question.within(self._as_read(message))
            return
        question = question.outside(*self._named)
        rivals = [self._spec.frame_type(each) for each in self.untagged]
        index = len(self._sooner(message))
        # Of two messages with the same frame, the later one gets nothing.
        if rivals.index(rivals[index]) == index:
            yield from self._sets.choosing(rivals[index], rivals, self._reading, question)

    def refusing(self, question: Question) -> Iterator[Question]:
        """Narrows the question to refused frames: those that fit nothing and name no message,
        unless they are passed over, and those that do not fit the message that they name."""
        unknown = [self._framing.unknown_frame] if self._reading.tolerant else []
        passed_over = (self._sets.of(each, self._reading) for each in unknown)
        misfits = question.outside(*self._named, *map(self._as_read, self.untagged))
        yield misfits.outside(*passed_over)
        if self._reading.tolerant:
            claimed = [tag for each in self.untagged for tag in self._spec.claimed_tags(each)]
            yield from map(misfits.within, self._with_tags(claimed))
        for named in self._named:
            yield question.within(named).outside(*map(self._as_read, self.tagged.values()))
