"""What the check reports, and its table of rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple, TypeAlias

from ..errors import Position
from ..model.types import Json

Party: TypeAlias = Literal["senders", "readers", "logs"]
PARTIES: tuple[Party, ...] = ("senders", "readers", "logs")

_READERS_FIRST = "Upgrade every reader before the gateway sends it"


class Rule(Enum):
    """One name links a rule, its fixtures and its row in the manual."""

    MESSAGE_ADDED = "message-added", f"{_READERS_FIRST}, or make readers tolerant."
    MESSAGE_REMOVED = "message-removed", "Keep it, and mark it `deprecated`."
    MESSAGE_SHADOWED = (
        "message-shadowed",
        "Keep the order of whole-frame messages, or add a `const` that tells them apart.",
    )
    LAYOUT_CHANGED = "layout-changed", "Keep `frames`, and serve the new layout as a new protocol."
    REPLIES_CHANGED = "replies-changed", "Keep `replies`: apps find their answers by it."
    RETURNS_STATED = "returns-stated", ""
    FIELD_ADDED = (
        "field-added",
        "A new field must be optional, and strict readers be upgraded first.",
    )
    FIELD_REMOVED = (
        "field-removed",
        "Keep it, and mark it `deprecated`. If it was renamed, add `formerly` to the new field.",
    )
    FIELD_RENAMED = "field-renamed", f"{_READERS_FIRST} under its new name."
    FORMER_NAME_DROPPED = "former-name-dropped", "Keep the name in `formerly`."
    FIELD_MADE_REQUIRED = "field-made-required", "Keep it optional, and give it a `default`."
    FIELD_MADE_OPTIONAL = "field-made-optional", "Upgrade every reader before it is left out."
    CHOICE_CHANGED = "choice-changed", "Keep `exactly_one_of` as it was, and add a new message."
    ENUM_VALUE_ADDED = (
        "enum-value-added",
        "Open the enum (`open: true`), and upgrade readers first.",
    )
    ENUM_VALUE_REMOVED = "enum-value-removed", "Keep the value, and stop sending it."
    TYPE_WIDENED = "type-widened", f"{_READERS_FIRST} with the new values."
    TYPE_NARROWED = "type-narrowed", "Keep the type, and refuse the unwanted values in code."
    TYPE_CHANGED = "type-changed", "Keep the field, and add an optional one with the new type."
    LIMIT_LOOSENED = "limit-loosened", f"{_READERS_FIRST} past the old limit."
    LIMIT_TIGHTENED = "limit-tightened", "Keep the limit, and refuse the unwanted values in code."
    LIMIT_CHANGED = "limit-changed", "Allow every value that the old limit did."
    DEFAULT_CHANGED = "default-changed", "Keep the default, and have writers state the new value."
    UNIT_CHANGED = "unit-changed", "Keep the field, and add an optional one with the new unit."
    SCOPE_CHANGED = "scope-changed", "Keep the command, and add one with the new scope."
    LANDS_AS_ADDED = "lands-as-added", ""
    LANDS_AS_REMOVED = "lands-as-removed", "Keep writing the event: apps wait for it."
    EPHEMERAL_CHANGED = "ephemeral-changed", "Keep storing the event: apps read it back."
    REFUSALS_CHANGED = "refusals-changed", ""
    FORMAT_CHANGED = "format-changed", ""
    RESERVATION_DROPPED = "reservation-dropped", "Keep the name reserved, and choose another."
    MADE_UNSTABLE = "made-unstable", "Keep it stable, and add an unstable one beside it."
    MADE_STABLE = "made-stable", ""
    DEPRECATED = "deprecated", ""
    SHAPE_RENAMED = "shape-renamed", ""
    PROTOCOL_CHANGED = "protocol-changed", ""
    FRAME_REFUSED = "frame-refused", "Undo the change that makes the witness fail."
    UNDECIDED = "undecided", "Simplify the change, or check it yourself and accept it."

    def __init__(self, id_: str, advice: str) -> None:
        self.id = id_
        self.advice = advice


class Identity(NamedTuple):
    """Exactly which change this is. Accepted breaks store it, so its spelling is a file format.

    `place` uses the baseline's names, which later edits cannot alter.
    """

    rule: str
    place: str
    before: str
    after: str


@dataclass(frozen=True)
class Finding:
    rule: Rule
    identity: Identity
    path: str
    position: Position
    """In the new spec; for something removed, where what held it now stands."""
    message: str
    reaches: tuple[str, ...] = ()
    """Messages, as `event call.ended`, `command ping` or `result ping`."""
    breaks: tuple[Party, ...] = ()
    witnesses: Mapping[str, Json] = field(default_factory=dict)
    accepted: str = ""
    """The reason, if the break is meant."""
    unstable: bool = False
    """The baseline marks all that it breaks as `unstable`."""

    @property
    def fails(self) -> bool:
        return bool(self.breaks) and not self.accepted and not self.unstable

    @property
    def changes_the_wire(self) -> bool:
        return self.rule not in (
            *(Rule.SHAPE_RENAMED, Rule.DEPRECATED, Rule.PROTOCOL_CHANGED),
            *(Rule.FORMAT_CHANGED, Rule.RESERVATION_DROPPED),
        )


class Undecided(Exception):
    """The question is too costly to answer. Its text says why."""
