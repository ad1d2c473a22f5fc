"""Example conversations, which a spec holds for its readers. They are no part of the wire."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import Position
from .types import Json

if TYPE_CHECKING:
    from .spec import Direction


@dataclass(frozen=True)
class Step:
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


@dataclass(frozen=True)
class ExampleConversation:
    name: str
    position: Position
    doc: str
    steps: tuple[Step, ...]
