"""What vectors are made for: each message's frames, and each request's results.

Correct readers differ in what they forgive. So a value is valid only if the strictest takes it,
and invalid only if the most forgiving refuses it too. What lies between gets no vector.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ...model.connection import PLACEHOLDER
from ...model.reading import EXACT, forgiving
from ...model.spec import Direction, Message, Spec, opposite
from ...model.types import Json, Type
from ...values.checker import Checker
from ...values.dispatch import Dispatcher
from ...values.readers import type_schema
from ...values.samples import Samples


@dataclass
class Subject:
    name: str
    type: Type
    verdict: Callable[[Json, str | None], bool | None]
    """On a value and its topic. None if readers may differ, or if it is another message."""
    examples: list[Json] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    payload: str | None = None
    envelope: tuple[str, ...] = ()


def messages(spec: Spec, direction: Direction) -> list[Subject]:
    strict = Dispatcher(spec, direction, EXACT)
    lenient = Dispatcher(spec, direction, forgiving(spec.protocol, direction))

    def verdict(message: Message, frame: Json, topic: str | None) -> bool | None:
        if found := strict.message_of(frame, topic):
            return found is message or None
        return None if lenient.accepts(frame, topic) else False

    return [
        Subject(
            each.type,
            spec.frame_type(each),
            partial(verdict, each),
            Samples(spec).frames(each),
            [PLACEHOLDER.sub("any", topic) for topic in each.topics],
            each.payload,
            tuple(field.name for field in spec.envelope_of(each)),
        )
        for each in spec.messages[direction].values()
    ]


def results(spec: Spec, direction: Direction) -> list[Subject]:
    """A reply's frame does not say which request it answers, so these are bare values."""
    readings = EXACT, forgiving(spec.protocol, opposite(direction))

    def subject(name: str, type_: Type) -> Subject:
        strict, lenient = (Checker(type_schema(spec, type_, e)).accepts_json for e in readings)
        return Subject(name, type_, lambda v, _: strict(v) or (None if lenient(v) else False))

    return [subject(m.type, m.returns) for m in spec.messages[direction].values() if m.returns]
