"""Exchanges: who asks, what answers, and how frames are matched to the request.

A request begins an exchange, and may go either way. The other side answers with a result or a
refusal. In a stream, items follow the result, if there is one, until an end or a refusal. The side
that asked may withdraw the request with a cancel.

A spec says this with `protocol.replies`, `returns`, `answered_by` and `stream`. `Spec.exchanges`
puts those together, so nothing else needs to know which key said what.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ..errors import Position
from .types import Json, Type

Direction: TypeAlias = Literal["event", "command"]
KeyPath: TypeAlias = tuple[str, ...]
"""Keys that lead from the top of a frame to a value in it. In a tuple, a key is an index."""
Code: TypeAlias = str | int
Malformation: TypeAlias = Literal["json", "frame", "type", "payload"]
"""The text does not parse, is no frame, names no message, or has a wrong payload."""
MALFORMATIONS: tuple[Malformation, ...] = ("json", "frame", "type", "payload")


@dataclass(frozen=True)
class FollowUp:
    """A message that comes after a request, and how its frames are matched to that request."""

    message: str
    """Its type. A cancel goes the request's way, and all the others go the opposite way."""
    id: KeyPath | None = None
    """Where it repeats the request's id. Without one, requests are answered in order."""
    request_id: KeyPath | None = None
    """Where the request has that id."""


@dataclass(frozen=True)
class Result(FollowUp):
    value: KeyPath = ()
    """Empty if the whole frame is the result."""


@dataclass(frozen=True)
class Refusal(FollowUp):
    """It may be the same message as the result. It is then a refusal when it has its `mark`."""

    code: KeyPath | None = None
    text: KeyPath | None = None
    """Where it has the words for people."""
    malformed: Mapping[Malformation, Code] = field(default_factory=dict, hash=False)
    always: Mapping[Code, str] = field(default_factory=dict, hash=False)
    """The codes that any request may get, each with its doc."""

    @property
    def mark(self) -> KeyPath | None:
        return self.code or self.text


@dataclass(frozen=True)
class Stream:
    item: FollowUp
    end: FollowUp | None = None
    cancel: FollowUp | None = None


@dataclass(frozen=True)
class Replies:
    """What all the requests of one direction share."""

    position: Position
    id: str | None = None
    """The key of a request's frame that a reply repeats."""
    result: Result | None = None
    refusal: Refusal | None = None
    cancel: FollowUp | None = None


@dataclass(frozen=True)
class Exchange:
    """All that may follow one message. With only a `refusal`, it succeeds in silence."""

    direction: Direction
    """The request's."""
    request: str
    result: Result | None
    returns: Type | None
    """The type of the result's value, if the spec states one."""
    refusal: Refusal | None
    codes: Mapping[Code, str] = field(hash=False)
    """Those that a valid request may be refused with, each with its doc."""
    item: FollowUp | None
    end: FollowUp | None
    cancel: FollowUp | None

    @property
    def answers(self) -> list[FollowUp]:
        """What the other side may send."""
        return [each for each in (self.result, self.item, self.end, self.refusal) if each]


def value_at(frame: Json, path: KeyPath) -> Json:
    """None if the frame has nothing there."""
    for key in path:
        if isinstance(frame, dict):
            frame = frame.get(key)
        elif isinstance(frame, list) and key.isdecimal() and int(key) < len(frame):
            frame = frame[int(key)]
        else:
            return None
    return frame


def with_value(frame: Json, path: KeyPath, value: Json) -> Json:
    """The frame with this value at the path. Only the values on the path are copied."""
    if not path:
        return value
    if isinstance(frame, list) and path[0].isdecimal() and (at := int(path[0])) < len(frame):
        return [*frame[:at], with_value(frame[at], path[1:], value), *frame[at + 1 :]]
    holder = frame if isinstance(frame, dict) else {}
    return {**holder, path[0]: with_value(holder.get(path[0]), path[1:], value)}
