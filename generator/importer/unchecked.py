"""Marks the parts of an imported spec that are wider than their source.

The model cannot say what was left out, so `breaking` would see no change when that changes. Each
widened place is therefore reduced to a digest, which goes to the innermost field, object or message
that holds it. What none of them holds, such as a base, goes to the messages whose schemas lead to
it, or else to the protocol, so that nothing is dropped.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from hashlib import sha256
from typing import Any, Literal

from ..errors import Position, WiresmithError
from ..model.spec import Direction, Message, Shape, Spec
from ..model.types import Field, ObjectType, Ref, Type, references
from . import Imported
from .convert.protocol.replies import MAY_BE_EMPTY
from .convert.types.unsupported import says_nothing
from .read.documents import NARROWER, Notice, Place

# What the keys of a mapping are: keywords, names that the author chose, or part of a value.
_Keys = Literal["keywords", "names", "data"]
_Holders = Mapping[tuple[str, str], set[Position]]
_SETS = ("required", "enum", "const", "type")
_TABLES = frozenset(
    "properties patternProperties dependencies dependentRequired dependentSchemas $defs "
    "definitions schemas mapping channels operations messages parameters variables servers".split()
)


def with_unchecked(imported: Imported) -> Spec:
    spec = imported.spec
    held = _by_holder(imported)
    given: set[Position | None] = set()

    def mark(position: Position | None, *types: Type) -> str:
        """`breaking` looks through a shape that is no object, so its users carry its digest."""
        names = list(dict.fromkeys(name for type_ in types for name in references(type_)))
        positions = [position]
        for name in names:
            shape = spec.shapes[name]
            if not _stands_alone(shape):
                positions.append(shape.position)
            if not isinstance(shape.type, ObjectType):
                names += [each for each in spec.uses[name] if each not in names]
        given.update(positions)
        return _joined(digest for each in positions for digest in held.get(each, ()))

    def of_field(field: Field) -> Field:
        return replace(field, unchecked=mark(field.position, field.type))

    def of_shape(shape: Shape) -> Shape:
        if not isinstance(shape.type, ObjectType):
            return shape
        type_ = replace(shape.type, fields=tuple(map(of_field, shape.type.fields)))
        own = mark(shape.position) if _stands_alone(shape) else ""
        return replace(shape, type=type_, unchecked=own)

    def of_message(message: Message) -> Message:
        types = filter(None, (Ref(message.payload), message.returns))
        return replace(message, unchecked=mark(message.position, *types))

    marked = spec.with_shapes(of_shape).with_messages(of_message)
    framings = {
        direction: replace(framing, envelope=tuple(map(of_field, framing.envelope)))
        for direction, framing in spec.framings.items()
    }
    rest = _joined(digest for at, digests in held.items() if at not in given for digest in digests)
    return replace(marked, framings=framings, protocol=replace(spec.protocol, unchecked=rest))


def required_payloads(
    spec: Spec, notices: Iterable[Notice]
) -> tuple[set[tuple[Direction, str]], set[str]]:
    """The messages whose document requires a payload, and the digests that say only that."""
    digests = {_joined([_digest(e.place, "/required")]) for e in notices if MAY_BE_EMPTY in e.text}
    frames = ((e, spec.frame_type(e)) for page in spec.pages for e in page.messages)
    return {
        (each.direction, each.type)
        for each, frame in frames
        if isinstance(frame, ObjectType) and not each.whole_frame
        if each.unchecked in digests or not frame.fields[-1].optional
    }, digests


def _stands_alone(shape: Shape) -> bool:
    return isinstance(shape.type, ObjectType) and not (shape.declared_by or shape.written_in)


def _by_holder(imported: Imported) -> dict[Position | None, list[str]]:
    spec = imported.spec
    # Where the import narrowed a schema, the rest of it is carried, so only that fact is digested.
    narrowed = [(each.place, each.text) for each in imported.found if each.cause == NARROWER]
    if not (imported.widened or narrowed):
        return {}
    messages = [message for page in spec.pages for message in page.messages]
    sent = [type_ for each in messages for type_ in (spec.frame_type(each), each.returns) if type_]
    # `breaking` never comes to a shape that no frame holds, such as a base.
    names = {*spec.reached_from(*sent), *(each.payload for each in messages)}
    shapes = [spec.shapes[name] for name in names]
    objects = [each.type for each in shapes if isinstance(each.type, ObjectType)]
    parts: list[Field | Shape | Message] = [*shapes, *messages]
    parts += (field for each in objects for field in each.fields)
    parts += (field for fields in spec.envelopes.values() for field in fields)
    holders, home = defaultdict(set), spec.protocol.position.file
    for part in parts:
        place = imported.place_of(part.position)
        # A preset's parts stand at its key, so they are from no place in the document.
        if place and not (place == imported.root and part.position.file == home):
            holders[place.file, place.pointer].add(part.position)
    held: dict[Position | None, list[str]] = defaultdict(list)
    # `breaking` compares a message's own tag exactly, but not where a shape has it as a field.
    tags = {each.optional_tag for each in imported.messages}
    narrowed = [(e, t) for e, t in narrowed if e not in tags or (e.file, e.pointer) in holders]
    users = cache(lambda: _users(imported))
    for place, fact in [*((each, "") for each in imported.widened), *narrowed]:
        found, inside = _innermost(holders, place) or _innermost(users(), place) or ((), "")
        digest = inside + fact if fact else _digest(place, inside)
        for position in found or [None]:
            held[position].append(digest)
    return held


def _innermost(holders: _Holders, place: Place) -> tuple[set[Position], str] | None:
    """Those that hold the place most closely, and the pointer from there to it."""
    pointer = place.pointer
    while pointer and (place.file, pointer) not in holders:
        pointer = pointer.rpartition("/")[0]
    found = holders.get((place.file, pointer))
    return (found, place.pointer.removeprefix(pointer)) if found else None


def _users(imported: Imported) -> _Holders:
    """For each schema, the messages that have it for their frame or refer to it."""
    targets = cache(lambda place: set(_targets(place)))
    users: dict[tuple[str, str], set[Position]] = defaultdict(set)
    for each in imported.messages:
        message = imported.spec.messages[each.direction].get(each.type)
        if message and each.schema:
            waiting = [each.schema]
            for place in waiting:
                if message.position not in (known := users[place.file, place.pointer]):
                    known.add(message.position)
                    waiting += targets(place)
    return users


def _targets(schema: Place) -> Iterator[Place]:
    waiting = [schema]
    for place in waiting:
        if place["$ref"].text and (target := _target(place)):
            yield target
        waiting += [*place, *(value for _, value in place.items())]


def _digest(start: Place, relative_pointer: str) -> str:
    """Of the value and all that it refers to, whatever their names, notes and order of keys."""
    tokens: list[object] = [relative_pointer]
    if (schema := start.parent) and _keys_at(schema.path) == "keywords":
        # These hold for what the keywords beside them leave over.
        if start.key in ("unevaluatedItems", "unevaluatedProperties"):
            start = schema
        elif start.key == "additionalProperties":
            tokens.append(sorted(name for name, _ in schema["properties"].items()))
    waiting, targets = [start], {start: 0}
    for place in waiting:
        value, keys_are = place.value, _keys_at(place.path)
        if place.key in _SETS and _keys_at(place.path[:-1]) == "keywords":
            # A `type` of one may be written without the list, and an `enum` of one as `const`.
            listed = value if isinstance(value, list) and place.key != "const" else [value]
            tokens.append(sorted(json.dumps(each, sort_keys=True) for each in listed))
        elif isinstance(value, list):
            tokens.append([len(value)])
            waiting += (place[index] for index in range(len(value)))
        elif not isinstance(value, dict):
            tokens.append(value)
        else:
            spelled = {"const": "enum"} if keys_are == "keywords" else {}
            keys = [key for key in value if keys_are != "keywords" or _counts(key, value)]
            keys.sort(key=lambda key: (spelled.get(key, key), key))
            tokens.append({"keys": [spelled.get(key, key) for key in keys]})
            if isinstance(value.get("$ref"), str) and (target := _target(place)):
                keys = [key for key in keys if key != "$ref"]
                waiting += [] if target in targets else [target]
                tokens.append(targets.setdefault(target, len(targets)))
            waiting += (place[key] for key in keys)
    return sha256(json.dumps(tokens).encode()).hexdigest()


def _keys_at(path: Iterable[str | int]) -> _Keys:
    keys: _Keys = "keywords"
    for step in path:
        if keys == "keywords" and step in ("const", "enum", "default"):
            return "data"
        keys = "names" if keys == "keywords" and step in _TABLES else "keywords"
    return keys


def _counts(keyword: str, holder: dict[str, Any]) -> bool:
    # A default decides what an absent value means, such as a part of an address.
    return keyword == "default" or not says_nothing(keyword, holder[keyword])


def _target(reference: Place) -> Place | None:
    try:
        return reference.referenced()
    except WiresmithError:
        return None


def _joined(digests: Iterable[str]) -> str:
    text = " ".join(sorted(set(digests)))
    return text and sha256(text.encode()).hexdigest()[:16]
