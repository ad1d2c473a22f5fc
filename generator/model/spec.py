"""The frozen, resolved spec that every emitter and check reads, and the facts derived from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

from ..errors import Position, Problem
from .framing import Framing
from .lifecycle import Lifecycle
from .replies import Code, KeyPath, Replies
from .types import (
    ConstType,
    EnumType,
    Field,
    Json,
    NamedTypes,
    ObjectType,
    Option,
    Ref,
    Type,
    UnionType,
    holds_null,
    references,
)

Direction: TypeAlias = Literal["event", "command"]
DIRECTIONS: tuple[Direction, ...] = ("event", "command")


def opposite(direction: Direction) -> Direction:
    return "command" if direction == "event" else "event"


@dataclass(frozen=True)
class Protocol:
    name: str
    version: str
    position: Position
    doc: str = ""
    readers: Literal["strict", "tolerant"] = "strict"
    stored_events: bool = True
    null_is_absent: bool = False
    """The loader copies this to `Field.null_is_absent` where it applies. Read it there."""
    reserved: tuple[str, ...] = ()
    """Message types that must not be used again."""
    pages: tuple[str, ...] = ()
    """The files whose pages come first in the docs."""
    replies: Replies | None = None
    lifecycle: Lifecycle | None = None
    options: Mapping[str, Option] = field(default_factory=dict)
    unchecked: str | None = None
    """See `Field.unchecked`."""


@dataclass(frozen=True)
class Shape:
    """A named type: one under `shapes`, a message's `fields`, or an object written in place."""

    name: str
    type: Type
    position: Position
    doc: str = ""
    deprecated: str = ""
    examples: tuple[Json, ...] = ()
    declared_by: tuple[Direction, str] | None = None
    """The message whose `fields` these are; None for an entry of `shapes`."""
    written_in: tuple[str, str] | None = None
    """For an object written in place: the name of its owner, and the key that it stands under."""
    extends: tuple[str, ...] = ()
    """Its type already has the fields of these shapes."""
    unstable: bool = False
    unchecked: str | None = None
    """See `Field.unchecked`."""


@dataclass(frozen=True)
class Message:
    """An event or a command. What only the other direction has stays at its default."""

    direction: Direction
    type: str
    payload: str
    """A key of `Spec.shapes`: the payload's shape, or with `whole_frame` that of the frame."""
    payload_named: bool
    """Whether its author gave the payload's shape a `name`."""
    position: Position
    doc: str = ""
    deprecated: str = ""
    examples: tuple[Json, ...] = ()
    example_envelope: Mapping[str, Json] = field(default_factory=dict)
    ephemeral: bool = False
    scope: str | None = None
    lands_as: tuple[str, ...] = ()
    refusals: Mapping[Code, str] = field(default_factory=dict)
    returns: Type | None = None
    during: tuple[str, ...] | None = None
    """The states of the lifecycle that it may come in. None if it may come at any time."""
    enters: str | None = None
    """The state that an event moves its life to."""
    whole_frame: bool = False
    """It has no tag or envelope. A frame whose tag names no message is the first that it fits."""
    unstable: bool = False
    unchecked: str | None = None
    """See `Field.unchecked`."""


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


@dataclass(frozen=True)
class ExampleConversation:
    """A spec holds it for its readers. It is no part of the wire."""

    name: str
    position: Position
    doc: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Page:
    """One spec file that has content."""

    file: str
    title: str
    doc: str
    messages: tuple[Message, ...]
    shapes: tuple[Shape, ...]
    """Everything that the file defines, payloads of its messages included."""
    conversations: tuple[ExampleConversation, ...] = ()


@dataclass(frozen=True, eq=False)
class Spec(NamedTypes):
    """Pages are sorted by file, and all else is in page order, then as written."""

    protocol: Protocol
    framings: Mapping[Direction, Framing]
    """Both directions are always present."""
    pages: tuple[Page, ...]
    folder: str = ""
    """What stands before a file's name in a message to the user."""
    notices: tuple[Problem, ...] = ()
    """What loads, but may not be what its author meant."""

    @cached_property
    def reading_order(self) -> tuple[Page, ...]:
        """The pages as the docs list them. Nothing on the wire may depend on this."""
        ranks = {file: rank for rank, file in enumerate(self.protocol.pages)}
        return tuple(sorted(self.pages, key=lambda page: ranks.get(page.file, len(ranks))))

    @cached_property
    def envelopes(self) -> Mapping[Direction, tuple[Field, ...]]:
        return {direction: framing.envelope for direction, framing in self.framings.items()}

    def frame_type(self, message: Message) -> Type:
        """The type of the message's whole frame."""
        key = message.direction, message.type
        if key not in self._frame_types:
            type_: Type = Ref(message.payload)
            if not message.whole_frame:
                framing = self.framings[message.direction]
                type_ = framing.frame_type(ConstType(message.type), type_, self.alternatives(type_))
            self._frame_types[key] = type_
        return self._frame_types[key]

    @cached_property
    def _frame_types(self) -> dict[tuple[Direction, str], Type]:
        return {}

    def tagged(self, direction: Direction) -> dict[str, Message]:
        """The messages that a frame's tag can name."""
        return {key: each for key, each in self.messages[direction].items() if not each.whole_frame}

    def untagged(self, direction: Direction) -> list[Message]:
        """The messages that are a whole frame, in the order in which a reader tries them."""
        return [each for each in self.messages[direction].values() if each.whole_frame]

    @cached_property
    def shapes(self) -> Mapping[str, Shape]:
        return {shape.name: shape for page in self.pages for shape in page.shapes}

    @cached_property
    def messages(self) -> Mapping[Direction, Mapping[str, Message]]:
        found: dict[Direction, dict[str, Message]] = {direction: {} for direction in DIRECTIONS}
        for page in self.pages:
            for message in page.messages:
                found[message.direction][message.type] = message
        return found

    @cached_property
    def types(self) -> Mapping[str, Type]:  # type: ignore[override]
        return {name: shape.type for name, shape in self.shapes.items()}

    @cached_property
    def refusal_codes(self) -> tuple[Code, ...]:
        """The codes under `refusals` and `malformed`, and those that the code's own field lists."""
        codes = [code for each in self.messages["command"].values() for code in each.refusals]
        if self.protocol.replies and (refusal := self.protocol.replies.refusal):
            codes += [] if refusal.malformed is None else [refusal.malformed]
            frame = self.frame_type(self.messages["event"][refusal.event])
            for type_ in self.types_at(frame, refusal.code):
                enums = (each for each in self.alternatives(type_) if isinstance(each, EnumType))
                codes += [each.value for enum in enums for each in enum.values]
        return tuple(dict.fromkeys(codes))

    @cached_property
    def carried_by(self) -> Mapping[str, list[Message]]:
        """For each shape, the messages whose whole payload it is."""
        carriers: dict[str, list[Message]] = {name: [] for name in self.shapes}
        for page in self.pages:
            for message in page.messages:
                carriers[message.payload].append(message)
        return carriers

    @cached_property
    def written_by(self) -> Mapping[str, list[Message]]:
        """For each event, the commands that land as it."""
        writers: dict[str, list[Message]] = {type_: [] for type_ in self.messages["event"]}
        for command in self.messages["command"].values():
            for event in command.lands_as:
                writers[event].append(command)
        return writers

    def reached_from(self, *types: Type) -> list[str]:
        """Every shape that a value of these types can hold, nearest first."""
        reached = list(dict.fromkeys(name for type_ in types for name in references(type_)))
        seen = set(reached)
        for name in reached:
            reached += (used for used in self.uses[name] if used not in seen)
            seen.update(self.uses[name])
        return reached

    def constant(self, type_: Type) -> str | int | None:
        """The type's only value, if it is a `const`."""
        first, *others = dict.fromkeys(self.alternatives(type_))
        return first.value if isinstance(first, ConstType) and not others else None

    def tag_fields(self, union: UnionType) -> list[Field]:
        """The field that holds the tag, in each known member of a tagged union."""
        members = (self.resolve(each) for each in union.known_members)
        objects = (each for each in members if isinstance(each, ObjectType))
        return [field for each in objects for field in each.fields if field.name == union.tag]

    def types_at(self, type_: Type, path: KeyPath) -> list[Type]:
        """The type of the field at this path, in each alternative that declares one there."""
        found = [type_]
        for key in path:
            holders = dict.fromkeys(each for outer in found for each in self.alternatives(outer))
            objects = (each for each in holders if isinstance(each, ObjectType))
            found = [field.type for each in objects for field in each.fields if field.name == key]
        return list(dict.fromkeys(found))

    def with_shapes(self, change: Callable[[Shape], Shape]) -> Spec:
        pages = (replace(page, shapes=tuple(map(change, page.shapes))) for page in self.pages)
        return replace(self, pages=tuple(pages))

    def with_messages(self, change: Callable[[Message], Message]) -> Spec:
        pages = (replace(page, messages=tuple(map(change, page.messages))) for page in self.pages)
        return replace(self, pages=tuple(pages))

    def allows_null(self, type_: Type) -> bool:
        return any(map(holds_null, self.alternatives(type_)))
