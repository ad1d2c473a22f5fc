"""How a protocol answers a command: which events do it, and where in their frames to look."""

from dataclasses import dataclass
from typing import TypeAlias

from ..errors import Position
from .types import Json

KeyPath: TypeAlias = tuple[str, ...]
"""Keys that lead from the top of a frame to a value in it."""
Code: TypeAlias = str | int


@dataclass(frozen=True)
class ResultReply:
    event: str
    id: KeyPath | None
    value: KeyPath
    """Empty if the whole frame is the result."""


@dataclass(frozen=True)
class RefusalReply:
    event: str
    id: KeyPath | None
    code: KeyPath
    malformed: Code | None
    """The code for a frame that is no valid command."""


@dataclass(frozen=True)
class Replies:
    """The result and the refusal may be one event, which is a refusal when it has the code."""

    position: Position
    id: str | None
    """The key of a command's frame that a reply repeats."""
    result: ResultReply | None
    refusal: RefusalReply | None


def value_at(frame: Json, path: KeyPath) -> Json:
    """None if the frame has nothing there."""
    for key in path:
        frame = frame.get(key) if isinstance(frame, dict) else None
    return frame
