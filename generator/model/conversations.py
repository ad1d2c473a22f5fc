"""Example conversations, which the docs draw and the mock can play."""

from dataclasses import dataclass

from ..errors import Position
from .exchanges import Direction, KeyPath
from .types import Json


@dataclass(frozen=True)
class Link:
    """Ties a step to the request whose id it repeats."""

    step: int
    """The request's index in the conversation."""
    id: KeyPath
    request_id: KeyPath


@dataclass(frozen=True)
class Step:
    """One frame of an example conversation."""

    direction: Direction
    type: str
    position: Position
    frame: Json
    """Whole and valid."""
    stated: Json
    """What its author wrote of the payload. The rest of the frame comes from examples."""
    client: str
    """The connection that it is on."""
    note: str = ""
    follows: Link | None = None


@dataclass(frozen=True)
class ExampleConversation:
    """A spec holds it for its readers. It is no part of the wire."""

    name: str
    position: Position
    doc: str
    steps: tuple[Step, ...]
