"""The entries of `EVENTS` and `COMMANDS`, and the types of `REPLIES` and `LIFECYCLE`."""

import sys
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Generic, cast

from typing_extensions import TypeVar

from .dispatch import Reading as Reading

# With these defaults, a bare `EventInfo` or `CommandInfo` stands for any message's entry.
_Model = TypeVar("_Model", covariant=True, default=Any)
_Frame = TypeVar("_Frame", covariant=True, default=Any)
_Returns = TypeVar("_Returns", covariant=True, default=Any)
_Event = TypeVar("_Event", covariant=True, default=str)
_Code = TypeVar("_Code", default=Any)


def exported(name: str) -> Any:
    """One of the package's classes, by name. Its module is imported on first use."""
    return getattr(sys.modules[__name__.rpartition(".")[0]], name)


@dataclass(frozen=True)
class MessageInfo(Generic[_Model, _Frame, _Returns, _Code]):
    model_name: str
    frame_name: str
    _: KW_ONLY
    whole_frame: bool = False
    """Its frame has no tag or envelope, and `model` describes all of it."""
    tag: str | int | None = None
    """What names it on the wire, where that is not its type."""
    claimed_tags: tuple[str | int, ...] = ()
    """The tags that a whole frame lists. A frame with one is never of an unknown type."""
    topics: tuple[str, ...] = ()
    """Where it travels on a broker. With none, it may travel anywhere."""
    unstable: bool = False
    during: tuple[str, ...] | None = None
    """The states of the lifecycle that it may come in. None if it may come at any time."""
    refusals: Mapping[_Code, str] = field(default_factory=dict)
    """When it is refused, by error code."""
    returns_name: str | None = None

    @cached_property
    def model(self) -> _Model:
        """The payload's class, or its type alias if the payload is not an object."""
        return cast(_Model, exported(self.model_name))

    @cached_property
    def frame(self) -> _Frame:
        """The whole frame's class."""
        return cast(_Frame, exported(self.frame_name))

    @cached_property
    def returns(self) -> _Returns:
        """The class or type alias of its result's value. None if the spec gives none."""
        return cast(_Returns, self.returns_name and exported(self.returns_name))


@dataclass(frozen=True)
class EventInfo(MessageInfo[_Model, _Frame, _Returns]):
    ephemeral: bool = False
    enters: str | None = None
    """The state that it moves its life to."""


@dataclass(frozen=True)
class CommandInfo(
    MessageInfo[_Model, _Frame, _Returns, _Code],
    Generic[_Model, _Frame, _Returns, _Event, _Code],
):
    scope: str | None = None
    lands_as: tuple[_Event, ...] = ()


@dataclass(frozen=True)
class BinaryInfo:
    """A message of raw bytes. It has no model, and no decoder reads it."""

    type: str
    unstable: bool
    during: tuple[str, ...] | None


@dataclass(frozen=True)
class _Reply:
    """Each tuple holds the keys that lead to a value in the reply's frame."""

    message: str
    id: tuple[str, ...] | None

    @property
    def event(self) -> str:
        """In `REPLIES`, the message is an event."""
        return self.message


@dataclass(frozen=True)
class ResultReply(_Reply):
    value: tuple[str, ...]


@dataclass(frozen=True)
class RefusalReply(_Reply):
    code: tuple[str, ...]
    """Empty if refusals have no code."""
    text: tuple[str, ...] | None
    """Where it has the words for people."""
    malformed_by_kind: Mapping[str, str | int] = field(hash=False)
    """The codes for a frame that is no valid message: `json`, `frame`, `type`, `payload`."""
    always: Mapping[Any, str] = field(hash=False)
    """The codes that any request may get, each with its doc."""

    @property
    def malformed(self) -> str | int | None:
        """The code for a wrong payload. If the spec gives one code, it is that."""
        return self.malformed_by_kind.get("payload")


@dataclass(frozen=True)
class Replies:
    id: str | None = None
    """The key of a request's frame that a reply repeats."""
    result: ResultReply | None = None
    refusal: RefusalReply | None = None


@dataclass(frozen=True)
class Lifecycle:
    per: str | None
    """The envelope field that tells lives apart. None if a connection is one life."""
    states: tuple[str, ...]

    @property
    def start(self) -> str:
        return self.states[0]
