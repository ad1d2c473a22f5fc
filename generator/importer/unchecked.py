"""Marks the parts of an imported spec that are wider than their source.

The model cannot say what was left out, so `breaking` would see no change when that changes. Each
widened place is therefore reduced to a digest, which goes to the innermost field, object or message
that holds it, and to those that copy it, as from a base. What none of them has goes to the
protocol, so that nothing is dropped.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from hashlib import sha256
from typing import Any, Literal

from ..errors import Position, WiresmithError
from ..model.spec import Direction, Message, Shape, Spec
from ..model.types import (
    Field,
    ListType,
    MapType,
    ObjectType,
    Ref,
    TupleType,
    Type,
    UnionType,
    references,
)
from . import Imported
from .convert.protocol.replies import MAY_BE_EMPTY
from .convert.types.unsupported import says_nothing
from .read.documents import NARROWER, Notice, Place

# What the keys of a mapping are: keywords, names that the author chose, or part of a value.
_Keys = Literal["keywords", "names", "data"]
# A shape may hold itself, so only so many routes to it are told apart.
_MAX_ROUTES = 8
_DEFINITIONS = ("$defs", "definitions", "components")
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
        given.add(position)
        digests, waiting = [*held.get(position, ())], [("", each) for each in types]
        met: Counter[str] = Counter()
        for route, type_ in waiting:
            waiting += ((route + step, part) for step, part in _parts(type_))
            if isinstance(type_, Ref) and met[type_.name] < _MAX_ROUTES:
                met[type_.name] += 1
                if not _stands_alone(shape := spec.shapes[type_.name]):
                    given.add(shape.position)
                    digests += (route + each for each in held.get(shape.position, ()))
                waiting.append((route, shape.type))
        return _joined(digests)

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


def _parts(type_: Type) -> list[tuple[str, Type]]:
    """Each with the step to it. An object has none, since its fields have their own digests."""
    match type_:
        case UnionType():
            return [("", each) for each in type_.members]
        case ListType():
            return [("[]", type_.item)]
        case MapType():
            return [("{}", type_.value)]
        case TupleType():
            items = enumerate([*type_.items, type_.rest])
            return [(f"[{index}]", each) for index, each in items if each]
    return []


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
    facts = [*((each, "") for each in imported.widened), *narrowed]
    copiers = _copiers(imported, parts, {_present(place) for place, _ in facts})
    for place, fact in facts:
        pointer = place.pointer
        while pointer and (place.file, pointer) not in holders:
            pointer = pointer.rpartition("/")[0]
        found: list[tuple[Position | None, str]]
        found = [(position, pointer) for position in holders.get((place.file, pointer), ())]
        found += copiers.get(_present(place), ())
        by_start = cache(partial(_digest, place))
        for position, start in found or [(None, place.pointer)]:
            inside = place.pointer.removeprefix(start)
            held[position].append(inside + fact if fact else by_start(inside))
    return held


def _present(place: Place) -> Place:
    """A notice may stand at a key that is missing."""
    return place.parent if place.parent and place.path[-1] not in place.parent else place


def _copiers(
    imported: Imported, parts: Iterable[Field | Shape | Message], wanted: set[Place]
) -> dict[Place, list[tuple[Position | None, str]]]:
    """The parts that took in each wanted place by a `$ref`, such as that to a base, each with the
    pointer that the `$ref` led to."""
    spec = imported.spec
    found: dict[Place, list[tuple[Position | None, str]]] = defaultdict(list)
    schemas = {(each.direction, each.type): each.schema for each in imported.messages}
    envelopes = [field for fields in spec.envelopes.values() for field in fields]
    for part in parts:
        type_: Type
        if isinstance(part, Message):
            start, type_ = schemas.get((part.direction, part.type)), Ref(part.payload)
        else:
            start, type_ = imported.place_of(part.position), part.type
        shapes = [] if isinstance(type_, ObjectType) else [*references(type_)]
        inner: list[Field | Shape] = [*envelopes, *(spec.shapes[name] for name in shapes)]
        for body in (type_, *(spec.types[name] for name in shapes)):
            inner += body.fields if isinstance(body, ObjectType) else ()
        # These have their own digests, and the comparison goes on to them.
        passed = {imported.place_of(each.position) for each in inner if each is not part}
        waiting = [(start, start.pointer if isinstance(part, Message) else None)] if start else []
        for place, target in waiting:
            if place in passed:
                continue
            passed.add(place)
            if place in wanted and target is not None:
                found[place].append((part.position, target))
            if place["$ref"].text and (referred := _target(place)):
                waiting.append((referred, referred.pointer))
            unused = _DEFINITIONS if _keys_at(place.path) == "keywords" else ()
            waiting += ((each, target) for key, each in place.items() if key not in unused)
            waiting += ((each, target) for each in place)
    return found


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
                target = _past_aliases(target)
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


def _past_aliases(place: Place) -> Place:
    """A schema that has moved to another file leaves a bare `$ref` behind."""
    seen = set()
    while place not in seen and [key for key, _ in place.items()] == ["$ref"]:
        seen.add(place)
        place = _target(place) or place
    return place


def _joined(digests: Iterable[str]) -> str:
    text = " ".join(sorted(set(digests)))
    return text and sha256(text.encode()).hexdigest()[:16]
