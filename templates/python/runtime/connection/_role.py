"""What the spec says of one side, as `client.py` and `server.py` write it down."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from ._ids import Ids

Path: TypeAlias = tuple[str, ...]


@dataclass(frozen=True)
class FollowUp:
    """A message that comes after a request. Each path leads to a value in a frame."""

    message: str
    id: Path = ()
    """Where it repeats the id at `request_id`. With none, requests are answered in order."""
    request_id: Path = ()
    value: Path | None = None
    """Only the shared result has this. Any other answer is its message's payload."""
    takes_any: bool = False
    """Whether the frame allows any JSON at `value`."""
    code: Path = ()
    text: Path = ()
    skeleton: Any = None
    """If this side sends it: the frame to fill in."""
    copied: Collection[str] = ()
    """The envelope's keys that it takes from the request."""
    gaps: Collection[Path] = ()
    """Where the skeleton has a null that only the envelope or `fill_in` can replace."""


@dataclass(frozen=True)
class Exchange:
    """All that may follow a request."""

    result: FollowUp | None = None
    item: FollowUp | None = None
    end: FollowUp | None = None
    refusal: FollowUp | None = None
    cancel: FollowUp | None = None
    ids: Ids | None = None
    """Those that this side makes for the request."""
    echoed: Collection[str] = ()
    """The answers that also come out of iteration."""

    @property
    def pacing(self) -> FollowUp | None:
        """If this answer has no id, the requests take turns."""
        if self.result and not self.result.id:
            return self.result
        return self.item or self.result


NOTHING_FOLLOWS = Exchange()


@dataclass(frozen=True)
class Layout:
    """What stands around the payload, in one direction's frames that have a tag."""

    tag: str
    payload: str | None
    """The payload's key. None if frames are flat."""
    envelope: Collection[str]
    request_only: Collection[str]
    """The further keys that only a message with `returns` has."""
    id: str | None
    """The key of a request's id."""


@dataclass(frozen=True)
class Role:
    name: Literal["Client", "Server"]
    sent: Layout
    received: Layout
    filled: Mapping[str, Any]
    """The required envelope values that need not be given: constants, and nulls."""
    required: Mapping[str, str]
    """The envelope values that the program must give: their keywords, by wire name."""
    ours: Mapping[str, Exchange]
    """By the type of the request that this side sends."""
    theirs: Mapping[str, Exchange]
    handlers: Mapping[str, str]
    """The type of the message, by the name of its handler."""
    cancels: Mapping[str, Any]
    """The peer's cancels, each with what to answer if it asks for that and has no handler."""
    subprotocol: str = ""
    refusal: FollowUp | None = None
    malformed: Mapping[str, str | int] = field(default_factory=dict[str, str | int])
    failure_code: str | int | None = None
    """For a handler that raised, or gave a wrong result."""
