"""The frozen, resolved spec that every emitter and check reads, and the facts derived from it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..errors import Position, Problem
from .connection import Connection
from .conversations import ExampleConversation
from .exchanges import Code, Exchange, FollowUp, KeyPath, Replies, Result, Stream
from .exchanges import Direction as Direction
from .framing import Framing
from .lifecycle import Lifecycle
from .types import (
    ConstType,
    EnumType,
    Field,
    Json,
    NamedTypes,
    ObjectType,
    Option,
    Ref,
    TupleType,
    Type,
    UnionType,
    holds_null,
    references,
)

DIRECTIONS: tuple[Direction, ...] = ("event", "command")


def opposite(direction: Direction) -> Direction:
    return "command" if direction == "event" else "event"


@dataclass(frozen=True)
class Protocol:
    name: str
    version: str
    position: Position
    doc: str = ""
    tolerant: frozenset[Direction] = frozenset()
    """The directions whose readers pass over unknown keys and types."""
    stored_events: bool = True
    null_is_absent: frozenset[Direction] = frozenset()
    """The loader copies this to `Field.null_is_absent` where it applies. Read it there."""
    reserved: tuple[str, ...] = ()
    """Message types that must not be used again."""
    pages: tuple[str, ...] = ()
    """The files whose pages come first in the docs."""
    replies: Mapping[Direction, Replies] = field(default_factory=dict)
    """By the direction of the requests. For one message, read `Spec.exchanges`."""
    connection: Connection | None = None
    lifecycle: Lifecycle | None = None
    options: Mapping[str, Option] = field(default_factory=dict)
    unchecked: str | None = None
    """See `Field.unchecked`."""

    @property
    def may_use_stdio(self) -> bool:
        return not self.connection or self.connection.transport != "websocket"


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
    answered_by: Result | None = None
    stream: Stream | None = None
    during: tuple[str, ...] | None = None
    """The states of the lifecycle that it may come in. None if it may come at any time."""
    enters: str | None = None
    """The state that an event moves its life to."""
    whole_frame: bool = False
    """It has no tag or envelope. A frame whose tag names no message is the first that it fits."""
    stated_tag: str | int | None = None
    topics: tuple[str, ...] = ()
    """Where it travels on a broker. With none, it may travel anywhere."""
    unstable: bool = False
    unchecked: str | None = None
    """See `Field.unchecked`."""

    @property
    def tag(self) -> str | int:
        """What names it on the wire."""
        return self.type if self.stated_tag is None else self.stated_tag


@dataclass(frozen=True)
class BinaryMessage:
    """Raw bytes. It has no payload or tag, so it stands apart from the messages of JSON."""

    direction: Direction
    type: str
    position: Position
    doc: str = ""
    deprecated: str = ""
    during: tuple[str, ...] | None = None
    unstable: bool = False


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
    binary: tuple[BinaryMessage, ...] = ()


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

    def envelope_of(self, message: Message) -> tuple[Field, ...]:
        """The fields that stand beside the message's tag and payload."""
        if message.whole_frame:
            return ()
        framing = self.framings[message.direction]
        return framing.envelope + (framing.request_envelope if message.returns else ())

    def frame_type(self, message: Message) -> Type:
        """The type of the message's whole frame."""
        key = message.direction, message.type
        if key not in self._frame_types:
            type_: Type = Ref(message.payload)
            if not message.whole_frame:
                type_ = self.framings[message.direction].frame_type(
                    ConstType(message.tag),
                    self.envelope_of(message),
                    type_,
                    self.alternatives(type_),
                )
            self._frame_types[key] = type_
        return self._frame_types[key]

    @cached_property
    def _frame_types(self) -> dict[tuple[Direction, str], Type]:
        return {}

    def tagged(self, direction: Direction) -> dict[str | int, Message]:
        """The messages that a frame's tag can name, by that tag."""
        return {m.tag: m for m in self.messages[direction].values() if not m.whole_frame}

    def untagged(self, direction: Direction) -> list[Message]:
        """The messages that are a whole frame, in the order in which a reader tries them."""
        return [each for each in self.messages[direction].values() if each.whole_frame]

    def claimed_tags(self, message: Message) -> tuple[str | int, ...]:
        """The values that a whole-frame message lists under the tag's key. They are known types."""
        key = self.framings[message.direction].tag
        types = self.types_at(self.frame_type(message), (key,)) if message.whole_frame else ()
        tags: list[str | int] = []
        for each in (each for type_ in types for each in self.alternatives(type_)):
            if isinstance(each, EnumType):
                tags += (listed.value for listed in each.values)
            elif isinstance(each, ConstType) and not isinstance(each.value, bool):
                tags.append(each.value)
        return tuple(dict.fromkeys(tags))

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
    def binary(self) -> Mapping[Direction, BinaryMessage]:
        return {each.direction: each for page in self.pages for each in page.binary}

    @cached_property
    def exchanges(self) -> Mapping[Direction, Mapping[str, Exchange]]:
        """For each message that something may follow, by its direction and type."""
        return {
            direction: {m.type: found for m in messages.values() if (found := self._exchange(m))}
            for direction, messages in self.messages.items()
        }

    def _exchange(self, request: Message) -> Exchange | None:
        direction, stream = request.direction, request.stream
        shared = self.protocol.replies.get(direction) or Replies(request.position)
        asks = request.returns or request.answered_by or stream or request.refusals
        # A server may refuse any command but a reply. An event asks only if it says so.
        if not asks and (direction == "event" or request.type in self._replying_commands):
            return None
        # A command need not say what it returns. Its id is enough to get it a result.
        implied = direction == "command" and not stream and self._has_id_for(shared.result, request)
        result = request.answered_by or (shared.result if request.returns or implied else None)
        # A refusal that repeats an id cannot answer a frame without one, such as a notification.
        refusable = request.refusals or self._has_id_for(shared.refusal, request)
        refusal = shared.refusal if refusable else None
        if not (result or stream or refusal):
            return None
        withdrawable = (result or stream) and self._has_id_for(shared.cancel, request)
        return Exchange(
            direction,
            request.type,
            result,
            request.returns,
            refusal,
            codes={**(refusal.always if refusal else {}), **request.refusals},
            item=stream.item if stream else None,
            end=stream.end if stream else None,
            cancel=(stream and stream.cancel) or (shared.cancel if withdrawable else None),
        )

    @cached_property
    def _replying_commands(self) -> frozenset[str]:
        """The shared replies, and answers that have the server's id where their own would stand."""
        events, shared = self.messages["event"].values(), self.protocol.replies.get("command")
        answers: list[FollowUp | None] = [event.answered_by for event in events]
        answers += [each for e in events if e.stream for each in (e.stream.item, e.stream.end)]
        repeating = {a.message for a in answers if a and shared and a.id == (shared.id,)}
        return self.reply_types["command"] | repeating

    def _has_id_for(self, follow_up: FollowUp | None, request: Message) -> bool:
        """Whether the request's frame may hold the id that it repeats, if it repeats one."""
        if not (follow_up and follow_up.request_id):
            return follow_up is not None
        return bool(self.types_at(self.frame_type(request), follow_up.request_id))

    @cached_property
    def reply_types(self) -> Mapping[Direction, frozenset[str]]:
        """The messages of each direction that carry the other's results and refusals."""
        shared = {opposite(d): (r.result, r.refusal) for d, r in self.protocol.replies.items()}
        return {d: frozenset(r.message for r in shared.get(d, ()) if r) for d in DIRECTIONS}

    @cached_property
    def types(self) -> Mapping[str, Type]:  # type: ignore[override]
        return {name: shape.type for name, shape in self.shapes.items()}

    def refusal_codes(self, direction: Direction) -> tuple[Code, ...]:
        """All that this direction's requests may get, and those that the code's own field lists."""
        codes = [code for each in self.messages[direction].values() for code in each.refusals]
        if (replies := self.protocol.replies.get(direction)) and (refusal := replies.refusal):
            codes += [*refusal.malformed.values(), *refusal.always]
            frame = self.frame_type(self.messages[opposite(direction)][refusal.message])
            for type_ in self.types_at(frame, refusal.code) if refusal.code else ():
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
        """The type of the value at this path, in each alternative that declares one there."""
        found = [type_]
        for key in path:
            holders = dict.fromkeys(each for outer in found for each in self.alternatives(outer))
            found = [inner for each in holders if (inner := _type_under(each, key))]
        return list(dict.fromkeys(found))

    def with_shapes(self, change: Callable[[Shape], Shape]) -> Spec:
        pages = (replace(page, shapes=tuple(map(change, page.shapes))) for page in self.pages)
        return replace(self, pages=tuple(pages))

    def with_messages(self, change: Callable[[Message], Message]) -> Spec:
        pages = (replace(page, messages=tuple(map(change, page.messages))) for page in self.pages)
        return replace(self, pages=tuple(pages))

    def allows_null(self, type_: Type) -> bool:
        return any(map(holds_null, self.alternatives(type_)))


def _type_under(holder: Type, key: str) -> Type | None:
    if isinstance(holder, TupleType) and re.fullmatch("0|[1-9][0-9]{0,8}", key):
        return holder.item_at(int(key))
    if isinstance(holder, ObjectType) and key in holder.by_name:
        return holder.by_name[key].type
    return None
