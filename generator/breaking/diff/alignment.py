"""Gives the new spec the old one's names, wherever a name does not travel on the wire.

The rest of the comparison pairs things by name. So a message that keeps its tag, a parameter that
keeps its place in the address, and a header in another case are first given their old names back.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from ...model.connection import PLACEHOLDER, Connection, topic_pattern
from ...model.exchanges import FollowUp, Replies, Stream
from ...model.spec import DIRECTIONS, Direction, Message, Page, Spec, opposite
from ...model.types import (
    BooleanType,
    Field,
    NumberType,
    ObjectType,
    Ref,
    StringType,
    Type,
    UnionType,
)
from ..changes import Place, is_document
from ..findings import Finding
from ..rules import Rule
from ..spelling import spell

Renames = Mapping[tuple[Direction, str], str]
"""The old type of each renamed message, by its direction and new type."""
_Part = TypeVar("_Part", bound=FollowUp)


def renamed_messages(old: Spec, new: Spec) -> Renames:
    found: dict[tuple[Direction, str], str] = {}
    # Where only commands are answered, a renamed reply stays a removal and an addition, since
    # accepted breaks hold it as that.
    by_role = any("event" in spec.protocol.replies for spec in (old, new))
    for way in DIRECTIONS:
        olds, news = _unshared(old, new, way, by_role), _unshared(new, old, way, by_role)
        found |= {(way, type_): olds[sign] for sign, type_ in news.items() if sign in olds}
    return found


def _unshared(spec: Spec, other: Spec, direction: Direction, by_role: bool) -> dict[Hashable, str]:
    """The types that the other spec lacks, each by what tells it apart on the wire."""
    replies = spec.protocol.replies.get(opposite(direction))
    parts = (replies.result, replies.refusal) if replies and by_role else ()
    known = {
        *other.messages[direction],
        *(m.type for d, m in other.binary.items() if d == direction),
    }
    signs: dict[str, Hashable] = {}
    for type_, message in spec.messages[direction].items():
        if not message.whole_frame:
            signs[type_] = message.tag
        elif message.topics:
            signs[type_] = frozenset(map(topic_pattern, message.topics))
        else:
            roles = tuple(type(each).__name__ for each in parts if each and each.message == type_)
            is_reply = type_ in spec.reply_types[direction]
            signs[type_] = roles if is_reply or type_ in known else _outline(spec, message)
    if binary := spec.binary.get(direction):
        signs[binary.type] = bytes
    uses = Counter(signs.values())
    return {
        s: type_ for type_, s in signs.items() if type_ not in known and s != () and uses[s] == 1
    }


def _outline(spec: Spec, message: Message) -> Hashable:
    """The types in its frame, at every depth, apart from shapes' names, which may change too."""
    names = spec.reached_from(Ref(message.payload))
    numbers = {name: str(number) for number, name in enumerate(names)}

    def outline(type_: Type) -> Hashable:
        if isinstance(type_, ObjectType):
            return frozenset((f.name, f.optional, outline(f.type)) for f in type_.fields)
        return re.sub(
            r'"(?:[^"\\]|\\.)*"|\w+', lambda word: numbers.get(word[0], word[0]), spell(type_)
        )

    return tuple(outline(spec.types[name]) for name in names)


def with_connection(old: Spec, new: Spec) -> Spec:
    """A document that says nothing of its connection is imported without one. Its apps connect all
    the same, and send no header or query."""
    now = new.protocol.connection
    if old.protocol.connection or not now or not is_document(old):
        return old
    in_path = tuple(each for each in now.parameters if each not in now.query)
    bare = Connection(now.position, now.transport, parameters=in_path)
    return replace(old, protocol=replace(old.protocol, connection=bare))


def rename_findings(new: Spec, renames: Renames) -> Iterator[Finding]:
    for (direction, now), was in renames.items():
        position = (new.messages[direction].get(now) or new.binary[direction]).position
        place = Place(None, (f"{direction}s.{was}", f"{direction}s.{now}"), position)
        message = f"was named `{was}` in code; the wire is the same"
        yield replace(place.finding(Rule.MESSAGE_RENAMED, message, was, now), breaks_code=True)


def aligned(old: Spec, new: Spec, renames: Renames) -> Spec:
    if renames:
        new = _with_types(new, renames)
    if (was := old.protocol.connection) and (now := new.protocol.connection):
        new = replace(new, protocol=replace(new.protocol, connection=_connection(old, was, now)))
    return new


def _with_types(spec: Spec, renames: Renames) -> Spec:
    def named(direction: Direction, type_: str) -> str:
        return renames.get((direction, type_), type_)

    def part(direction: Direction, each: _Part) -> _Part:
        return replace(each, message=named(direction, each.message))

    def stream(way: Direction, each: Stream) -> Stream:
        item, end = part(opposite(way), each.item), each.end and part(opposite(way), each.end)
        return Stream(item, end, each.cancel and part(way, each.cancel))

    def message(each: Message) -> Message:
        return replace(
            each,
            type=named(each.direction, each.type),
            stated_tag=each.tag,
            lands_as=tuple(named("event", event) for event in each.lands_as),
            answered_by=each.answered_by and part(opposite(each.direction), each.answered_by),
            stream=each.stream and stream(each.direction, each.stream),
        )

    def page(each: Page) -> Page:
        binary = tuple(replace(m, type=named(m.direction, m.type)) for m in each.binary)
        return replace(each, messages=tuple(map(message, each.messages)), binary=binary)

    def replies(way: Direction, each: Replies) -> Replies:
        return replace(
            each,
            result=each.result and part(opposite(way), each.result),
            refusal=each.refusal and part(opposite(way), each.refusal),
            cancel=each.cancel and part(way, each.cancel),
        )

    shared = {way: replies(way, each) for way, each in spec.protocol.replies.items()}
    protocol = replace(spec.protocol, replies=shared)
    return replace(spec, protocol=protocol, pages=tuple(map(page, spec.pages)))


def _connection(old: Spec, was: Connection, now: Connection) -> Connection:
    def like(olds: tuple[Field, ...], field: Field, name: str) -> Field:
        # All of these travel as text, so plain `string` takes what a number or boolean did.
        before = [t for each in olds if each.name == name for t in old.alternatives(each.type)]
        others = [each for each in before if isinstance(each, NumberType | BooleanType)]
        if others and field.type == StringType():
            field = replace(field, type=UnionType((field.type, *others)))
        return replace(field, name=name)

    names: dict[str, str] = {}
    if PLACEHOLDER.sub("{}", was.address) == PLACEHOLDER.sub("{}", now.address):
        pairs = zip(*(PLACEHOLDER.findall(each.address) for each in (now, was)), strict=True)
        names = dict(pairs)
        if any(each.name in names.values() for each in now.query):
            names = {}
    cased = {each.name.lower(): each.name for each in was.headers}
    return replace(
        now,
        address=PLACEHOLDER.sub(lambda found: f"{{{names.get(found[1], found[1])}}}", now.address),
        parameters=tuple(
            like(was.parameters, f, names.get(f.name, f.name)) for f in now.parameters
        ),
        headers=tuple(like(was.headers, f, cased.get(f.name.lower(), f.name)) for f in now.headers),
    )
