"""A draft as the files of a spec.

Printing starts from the messages, and writes each shape that they reach once: beside the messages
of the one file that needs it, or else in `shapes.yaml`. What a type expression cannot hold, such
as a list's enum or a tagged union, becomes a shape named after its owner and field. The source's
own names are handed out first, so in a clash it is an invented name that gets a number.
"""

import json
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ...casing import readable_case
from ...loader.define.entries import envelope_owner, joined_words
from ...model.constraints import BY_KEY
from ...model.types import (
    BooleanType,
    ConstType,
    EnumType,
    Field,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
    constraints_of,
)
from ...targets.extensions import filled
from ..draft import ANY_OBJECT, Draft, DraftMessage, DraftShape, reached
from ..read.documents import Place
from .names import ShapeNames, kind_word, member_name, python_names, shape_name, source_names
from .yaml_text import Noted, Spaced, yaml_lines

_PROTOCOL_FILE = "protocol"
_SHARED_FILE = "shapes"
_MAX_EXPRESSION_DEPTH = 6
_MAX_DEPTH_IN_PLACE = 8
_MAX_UNION_ON_A_LINE = 70
_FIELD_KEYS = (
    *("default", "null_is_absent", "unit", "formerly"),
    *("python_name", "deprecated", "unstable"),
)


@dataclass
class Printed:
    files: dict[str, str]
    places: dict[str, dict[int, Place]]
    """For each file, the source of each line, counted from 1."""


def print_spec(spec: Draft) -> Printed:
    printed = Printed({}, {})
    for stem, content in _Printer(spec).files().items():
        lines = list(yaml_lines(content, spec.place))
        printed.files[f"{stem}.yaml"] = "".join(f"{text}\n" for text, _ in lines)
        printed.places[f"{stem}.yaml"] = {
            number: place for number, (_, place) in enumerate(lines, 1) if place is not None
        }
    return printed


def _limits(shape: DraftShape) -> dict[str, Any]:
    return {each.key: each.value for each in constraints_of(shape.type)}


def _takes(type_: Type, key: str) -> bool:
    return (
        isinstance(type_, StringType | NumberType | ListType)
        and type_.json_type in BY_KEY[key].applies_to
    )


def _tag(shape: DraftShape) -> str | None:
    return shape.type.tag if isinstance(shape.type, UnionType) else None


def _is_written_out(shape: DraftShape) -> bool:
    """Whether it is more than a type expression can say."""
    return isinstance(shape.type, EnumType | ConstType | ObjectType) or _tag(shape) is not None


def _is_object(shape: DraftShape) -> bool:
    """Whether it can be written as a message's own `fields`."""
    return isinstance(shape.type, ObjectType) or shape.type == ANY_OBJECT


def _inner_doc(field: DraftShape) -> str:
    """The doc of a list's item or of a nullable type, if that gets no shape to carry it."""
    inner = [each for each in field.parts if each.type != NullType()]
    if field.object or len(inner) != 1 or inner[0].name or _is_written_out(inner[0]):
        return ""
    return "" if not field.members and _limits(inner[0]) else inner[0].doc


def _short(body: dict[str, Any]) -> Any:
    return body["type"] if list(body) == ["type"] else body


class _Printer:
    def __init__(self, spec: Draft) -> None:
        self._spec = spec
        self._free = ShapeNames()
        self._names: dict[DraftShape, str] = {}
        self._homes: dict[DraftShape, str] = {}
        self._waiting: deque[DraftShape] = deque()
        self._hosts: dict[DraftShape, DraftMessage] = {}
        """Shapes that are written as the `fields` of the message that they are named after."""
        self._depth = 0

    def files(self) -> dict[str, Spaced]:
        spec = self._spec
        self._name_shapes()
        owners = {each: self._payload_name(each) for each in spec.messages}
        envelopes = {
            direction: self._fields(fields, fields, envelope_owner(direction))
            for direction, fields in spec.envelopes.items()
            if fields
        }
        connection = spec.protocol.get("connection", {}) | {
            key: self._fields(fields, fields, f"Connection{key.title()}")
            for key, fields in spec.connection.items()
        }
        settings = spec.protocol | filled(envelopes=envelopes, connection=connection)
        places = {"connection": spec.connection_place}
        protocol = {key: Noted(each, places.get(key)) for key, each in settings.items()}
        files = {_PROTOCOL_FILE: Spaced(protocol=Noted(protocol, spec.place, spec.comments))}

        def section(file: str, key: str) -> Any:
            return files.setdefault(file, Spaced()).setdefault(key, Spaced())

        for each in sorted(spec.messages, key=lambda each: each.direction):
            section(each.file, f"{each.direction}s")[each.type] = self._message(each, owners[each])
        while self._waiting:
            shape = self._waiting.popleft()
            if shape not in self._hosts:
                section(self._homes[shape], "shapes")[self._names[shape]] = self._shape(shape)
        return files

    def _name_shapes(self) -> None:
        spec = self._spec
        roots = {_PROTOCOL_FILE: spec.protocol_shapes}
        for message in spec.messages:
            roots.setdefault(message.file, []).extend(message.shapes)
            self._free.take(f"{readable_case(message.type)}{message.direction.title()}Frame")
        for file, shapes in roots.items():
            for each in reached(shapes):
                self._homes[each] = _SHARED_FILE if each in self._homes else file
        used = {each.name for each in self._homes} | {m.keys.get("name") for m in spec.messages}
        for each in reached([each for each in spec.spare if each.name not in used]):
            self._homes.setdefault(each, _SHARED_FILE)
        named = [each for each in self._homes if each.name]
        for each in sorted(named, key=lambda each: each.name != shape_name(each.name)):
            self._names[each] = self._free.take(*source_names(each.name, each.place, spec.place))
        self._waiting += named

    def _payload(self, message: DraftMessage) -> DraftShape:
        return message.payload.resolved if message.payload else self._spec.add(ObjectType(()))

    def _payload_name(self, message: DraftMessage) -> str:
        usual, shape = readable_case(message.type), self._payload(message)
        if message.frame or not _is_object(shape):
            return usual
        if shape.name and shape.name == message.keys.get("name"):
            self._hosts.setdefault(shape, message)
            return self._names[shape]
        if shape.name:
            same = self._names[shape] == usual and shape.doc in ("", message.doc or shape.doc)
            if same and shape.object and not shape.keys.keys() & set(_FIELD_KEYS):
                self._hosts.setdefault(shape, message)
            return usual
        wanted = message.keys.get("name", usual)
        return self._free.take(wanted, wanted + message.direction.title())

    def _message(self, message: DraftMessage, name: str) -> Noted:
        body: dict[str, Any] = {"doc": message.doc} if message.doc else {}
        keys, comments = dict(message.keys), list(message.comments)
        last: dict[str, Any] = {
            key: keys.pop(key) for key in ("example_envelope", "examples") if key in keys
        }
        keys.pop("name", None)
        shape = self._payload(message)
        if message.frame:
            name = name if self._free.is_free(name) else name + message.direction.title()
            body |= keys | {"frame": self._reference(message.frame, name, comments)}
        elif self._hosts.get(shape) is message or (not shape.name and _is_object(shape)):
            body = body or ({"doc": shape.doc} if shape.doc else {})
            body |= {"name": name} if name != readable_case(message.type) else {}
            body |= keys | (self._object(shape, name) if shape.object else {"open": True})
            if body.get("fields") == {}:
                del body["fields"]
            comments += shape.comments
            last = self._examples(shape) | last
        else:
            body |= keys | {"data": self._reference(shape, name, comments)}
        if message.returns:
            # A copy, since several commands may return one shape, which is named after each.
            returns = replace(message.returns, keys={})
            self._homes[returns] = message.file
            body["returns"] = self._field(returns, readable_case(message.type), "result", {})
        body = {
            key: each if key == "returns" else Noted(each) for key, each in (body | last).items()
        }
        return Noted(body, message.place, comments)

    def _shape(self, shape: DraftShape) -> Noted:
        name, comments = self._names[shape], list(shape.comments)
        body: dict[str, Any] = {"doc": shape.doc} if shape.doc else {}
        body |= {key: shape.keys[key] for key in ("deprecated", "unstable") if key in shape.keys}
        if isinstance(shape.type, ObjectType):
            body |= self._object(shape, name)
        elif isinstance(shape.type, UnionType) and shape.type.tag is not None:
            body["one_of"] = [
                self._reference(each, name + member_name(each, (), shape.type.tag), comments)
                for each in shape.members
            ]
            body |= {"tag": shape.type.tag} | filled(open=shape.type.open)
        else:
            body |= self._type(shape, name, comments)
            # With no limits after it, and no union inside it, it can be a list.
            text = body["type"] if list(body)[-1] == "type" else ""
            if (
                len(text) > _MAX_UNION_ON_A_LINE
                and "|" in text
                and not re.search(r"[(<]|\[[^]]", text)
            ):
                body["one_of"] = body.pop("type").split(" | ")
        return Noted(_short(body | self._examples(shape)), shape.place, comments)

    def _examples(self, shape: DraftShape) -> dict[str, Any]:
        # They were checked when they were read, but the layout may have taken fields out since.
        return filled(examples=list(filter(shape.accepts, shape.keys.get("examples", ()))))

    def _object(self, shape: DraftShape, name: str) -> dict[str, Any]:
        body: dict[str, Any] = {}
        if bases := [self._reference(each, f"{name}Base", []) for each in shape.extends]:
            body["extends"] = bases if bases[1:] else bases[0]
        if shape.is_open != any(each.is_open for each in shape.extends):
            body["open"] = shape.is_open
        every, own = shape.fields, {each.name: each for each in shape.own_fields}
        # An inherited field is written again if only here it needs a `python_name`.
        own |= {key: every[key] for key in python_names(every)} if bases else {}
        if own or not bases:
            body["fields"] = self._fields(own.values(), every.values(), name)
        stated = {key: shape.keys.get(key) for key in ("reserved", "closed")}
        return body | filled(exactly_one_of=list(shape.exactly_one_of), **stated)

    def _fields(self, own: Iterable[Field], every: Iterable[Field], owner: str) -> dict[str, Noted]:
        renamed, written = python_names(each.name for each in every), {}
        for each in own:
            shape = self._spec.shapes[each.type]
            # In JSON Schema a default may stand on the shape; here only an optional field has one.
            default = {k: v for k, v in shape.resolved.keys.items() if k == "default"}
            stated = default | shape.keys | filled(python_name=renamed.get(each.name))
            keys = filled(optional=each.optional) | {
                key: stated[key]
                for key in _FIELD_KEYS
                if key in stated and (each.optional or key not in ("default", "null_is_absent"))
            }
            written[each.name] = self._field(shape, owner, each.name, keys)
        return written

    def _field(self, shape: DraftShape, owner: str, key: str, keys: dict[str, Any]) -> Noted:
        """`keys` are those that belong to the field, and not to its type."""
        usual, doc = owner + joined_words(key), shape.doc or _inner_doc(shape)
        is_object = isinstance(shape.type, ObjectType)
        comments, inside = list(shape.comments), {}
        too_deep = is_object and self._depth >= _MAX_DEPTH_IN_PLACE
        if shape.name or _tag(shape) is not None or too_deep:
            doc, comments = "", []
            body: dict[str, Any] = {"type": self._reference(shape, usual, comments)}
        elif is_object:
            name = self._free.take(*filter(None, [shape.title]), usual)
            body = {"name": name} if name != usual else {}
            self._depth += 1
            inside = self._object(shape, name)
            self._depth -= 1
        else:
            body = self._type(shape, usual, comments)
        examples = [] if shape.name else self._examples(shape).get("examples", [])
        if examples and not isinstance(shape.type, ConstType):
            keys = keys | {"example": examples[0]}
        # A field has room for one example. An enum or a boolean shows its other values anyway.
        if examples[1:] and not (shape.values or shape.type == BooleanType()):
            shown = ", ".join(f"`{json.dumps(e, ensure_ascii=False)}`" for e in examples[1:])
            gap = "\n\n" if "\n" in doc or doc[-1:] not in ".!?" else " "
            doc = f"{doc}{gap}More examples: {shown}.".strip()
        return Noted(_short(body | keys | filled(doc=doc) | inside), shape.place, comments)

    def _type(self, shape: DraftShape, name: str, comments: list[str]) -> dict[str, Any]:
        """The keys that say what it holds, for anything but an object or a tagged union."""
        type_, values = shape.type, shape.values
        if isinstance(type_, ConstType):
            return {"const": type_.value}
        if isinstance(type_, EnumType):
            body: dict[str, Any] = {"enum": list(values)}
            if any(values.values()):
                body = {"type": "integer"} if isinstance(type_.base, NumberType) else {}
                body["enum"] = {value: Noted(doc or None) for value, doc in values.items()}
            return body | filled(reserved=shape.keys.get("reserved"), open=type_.open)
        plain = [each for each in shape.members if not each.name] if shape.members else [shape]
        limits = {key: value for each in plain for key, value in _limits(each).items()}
        # A limit beside a union holds for every member that it fits.
        agreed = all(
            _limits(each) == {k: v for k, v in limits.items() if _takes(each.type, k)}
            for each in plain
        )
        limits = limits if agreed else {}
        return {"type": self._expression(shape, name, comments, 0, agreed), **limits}

    def _expression(
        self, shape: DraftShape, name: str, comments: list[str], depth: int, limited: bool
    ) -> str:
        """With `limited`, the caller writes the limits of a union's members."""
        if members := shape.members:
            several = sum(each.type != NullType() for each in members) > 1
            own = not self._free.is_free(name)
            parts = []
            for each in members:
                wanted = name + (member_name(each, members) if several else "Value" if own else "")
                parts.append(self._part(each, wanted, comments, depth, limited))
            return " | ".join(dict.fromkeys(parts))
        match shape.type, shape.parts:
            case Ref(), [target]:
                return self._reference(target, name, comments)
            case MapType(), [value]:
                return f"map<{self._part(value, f'{name}Value', comments, depth + 1)}>"
            case ListType(), items:
                item = self._part(items[0], f"{name}Item", comments, depth + 1) if items else "any"
                return f"({item})[]" if "|" in item else f"{item}[]"
            case TupleType(rest=rest), items:
                parts = [
                    self._part(each, f"{name}Item{number}", comments, depth + 1)
                    for number, each in enumerate(items, 1)
                ]
                if rest:
                    last = parts.pop()
                    parts.append(f"...({last})" if re.search(r"\||\[]$", last) else f"...{last}")
                return f"[{', '.join(parts)}]"
        return kind_word(shape.type)

    def _part(
        self, part: DraftShape, name: str, comments: list[str], depth: int, limited: bool = False
    ) -> str:
        needs_shape = _is_written_out(part) or (_limits(part) and not limited)
        if part.name or needs_shape or depth > _MAX_EXPRESSION_DEPTH:
            return self._reference(part, name, comments)
        comments += part.comments
        return self._expression(part, name, comments, depth, False)

    def _reference(self, shape: DraftShape, wanted: str, comments: list[str]) -> str:
        """The shape's name. One that has none gets it now, and is written under `shapes`."""
        while isinstance(shape.type, Ref) and not shape.name:
            comments += shape.comments
            shape = self._spec.shapes[shape.type]
        if shape not in self._names:
            self._names[shape] = self._free.take(*filter(None, [shape.title]), wanted)
            self._waiting.append(shape)
        return self._names[shape]
