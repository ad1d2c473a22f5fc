"""What the check reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from ..errors import Position
from ..model.types import Json
from .rules import Rule

Party: TypeAlias = Literal["senders", "readers", "logs"]
PARTIES: tuple[Party, ...] = ("senders", "readers", "logs")


class Identity(NamedTuple):
    """Exactly which change this is. Accepted breaks store it, so its spelling is a file format.

    `place` uses the baseline's names, which later edits cannot alter.
    """

    rule: str
    place: str
    before: str
    after: str


class Readings(NamedTuple):
    """What each side takes one value of a witness for."""

    writer: str
    reader: str


@dataclass(frozen=True)
class Finding:
    rule: Rule
    identity: Identity
    path: str
    position: Position
    """In the new spec. For something removed, the position of its parent."""
    message: str
    reaches: tuple[str, ...] = ()
    """Messages, as `event call.ended`, `command ping` or `result ping`."""
    breaks: tuple[Party, ...] = ()
    witnesses: Mapping[str, Json] = field(default_factory=dict)
    readings: Mapping[str, Readings] = field(default_factory=dict)
    """For each party whose witness is accepted, but misread."""
    accepted: str = ""
    """The reason, if the break is meant."""
    unstable: bool = False
    """Everything that it breaks is marked `unstable` in the baseline."""
    breaks_code: bool = False
    """A name in the generated package is renamed or gone. That alone does not fail."""

    @property
    def changes_the_wire(self) -> bool:
        return self.rule not in (
            *(Rule.SHAPE_RENAMED, Rule.DEPRECATED, Rule.PROTOCOL_CHANGED),
            *(Rule.FORMAT_CHANGED, Rule.RESERVATION_DROPPED, Rule.CODE_NAME_GONE),
            Rule.LIFECYCLE_ADDED,
        )


class Undecided(Exception):
    """The comparison is too costly, or its result cannot be confirmed. Its text says why."""
