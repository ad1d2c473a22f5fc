"""Drafts as the files of a spec.

Printing starts from the messages, and writes each shape that they reach once: beside the messages
of the one file that needs it, or else in `shapes.yaml`. What a type expression cannot hold, such
as a list's enum or a tagged union, becomes a shape named after its owner and field. The source's
own names are handed out first, so in a clash it is an invented name that gets a number.
"""

from __future__ import annotations

import json
from collections import deque
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ...casing import readable_case
from ..convert.types.comparing import LIMITS, accepts
from ..draft import Definition, DraftMessage, DraftSpec, all_fields, is_open, reached, resolved
from .names import ShapeNames, joined_words, python_names, shape_name
from .yaml_text import Noted, Spaced, yaml_lines

if TYPE_CHECKING:
    from ..read.documents import Place

_PROTOCOL_FILE = "protocol"
_SHARED_FILE = "shapes"
_MAX_EXPRESSION_DEPTH = 6
_MAX_DEPTH_IN_PLACE = 8
_MAX_UNION_ON_A_LINE = 70
_FIELD_KEYS = ("default", "unit", "formerly", "python_name", "deprecated", "unstable")


@dataclass
class Printed:
    files: dict[str, str]
    places: dict[str, dict[int, Place]]
    """For each file, the source of each line, counted from 1."""


def print_spec(spec: DraftSpec) -> Printed:
    printed = Printed({}, {})
    for stem, content in _Printer(spec).files().items():
        lines = list(yaml_lines(content, spec.place))
        printed.files[f"{stem}.yaml"] = "".join(f"{text}\n" for text, _ in lines)
        printed.places[f"{stem}.yaml"] = {
            number: place for number, (_, place) in enumerate(lines, 1) if place is not None
        }
    return printed


def _limits(definition: Definition) -> dict[str, Any]:
    takes = LIMITS.get(definition.kind, {})
    return {key: definition.keys[key] for key in takes if key in definition.keys}


def _is_written_out(definition: Definition) -> bool:
    """Whether it is more than a type expression can say."""
    return definition.kind in ("enum", "const", "fields") or definition.tag is not None


def _inner_doc(field: Definition) -> str:
    """The doc of a list's item or of a nullable type, if that gets no shape to carry it."""
    inner = [each for each in (field.item, *field.members) if each and each.kind != "null"]
    if len(inner) != 1 or inner[0].name or _is_written_out(inner[0]):
        return ""
    return "" if field.item and _limits(inner[0]) else inner[0].doc


def _short(body: dict[str, Any]) -> Any:
    return body["type"] if list(body) == ["type"] else body


class _Printer:
    def __init__(self, spec: DraftSpec) -> None:
        self._spec = spec
        self._free = ShapeNames()
        self._names: dict[Definition, str] = {}
        self._homes: dict[Definition, str] = {}
        self._waiting: deque[Definition] = deque()
        self._hosts: dict[Definition, DraftMessage] = {}
        """Shapes that are written as the `fields` of the message that they are named after."""
        self._depth = 0

    def files(self) -> dict[str, Spaced]:
        spec = self._spec
        self._name_shapes()
        owners = {each: self._payload_name(each) for each in spec.messages}
        protocol = dict(spec.protocol)
        envelopes = {
            direction: self._fields(fields, fields, f"{direction.title()}Envelope", envelope=True)
            for direction, fields in spec.envelopes.items()
            if fields
        }
        protocol |= {"envelopes": envelopes} if envelopes else {}
        protocol = {key: Noted(value) for key, value in protocol.items()}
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
        roots = {_PROTOCOL_FILE: [d for side in spec.envelopes.values() for d in side.values()]}
        for message in spec.messages:
            parts = filter(None, (message.payload, message.frame, message.returns))
            roots.setdefault(message.file, []).extend(parts)
            self._free.take(f"{readable_case(message.type)}{message.direction.title()}Frame")
        for file, definitions in roots.items():
            for each in reached(definitions):
                self._homes[each] = _SHARED_FILE if each in self._homes else file
        used = {each.name for each in self._homes} | {m.keys.get("name") for m in spec.messages}
        for each in reached([each for each in spec.spare if each.name not in used]):
            self._homes.setdefault(each, _SHARED_FILE)
        named = [each for each in self._homes if each.name]
        for each in sorted(named, key=lambda each: each.name != shape_name(each.name or "")):
            self._names[each] = self._free.take(each.name or "", f"{each.name}Shape")
        self._waiting += named

    def _payload_name(self, message: DraftMessage) -> str:
        usual, payload = readable_case(message.type), message.payload
        shape = resolved(payload) if payload else Definition("fields")
        if message.frame or shape.kind not in ("fields", "object"):
            return usual
        if shape.name and shape.name == message.keys.get("name"):
            self._hosts.setdefault(shape, message)
            return self._names[shape]
        if shape.name:
            same = self._names[shape] == usual and shape.doc in ("", message.doc or shape.doc)
            if same and shape.kind == "fields" and not shape.keys.keys() & set(_FIELD_KEYS):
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
        shape = resolved(message.payload) if message.payload else Definition("fields")
        if message.frame:
            body |= keys | {"frame": self._reference(message.frame, name, comments)}
        elif self._hosts.get(shape) is message or (
            not shape.name and shape.kind in ("fields", "object")
        ):
            body = body or ({"doc": shape.doc} if shape.doc else {})
            body |= {"name": name} if name != readable_case(message.type) else {}
            body |= keys | (self._object(shape, name) if shape.kind == "fields" else {"open": True})
            if body.get("fields") == {}:
                del body["fields"]
            comments += shape.comments
            last = self._examples(shape) | last
        else:
            body |= keys | {"data": self._reference(shape, name, comments)}
        if message.returns:
            owner = readable_case(message.type)
            returns = replace(message.returns, optional=False, keys=_limits(message.returns))
            body["returns"] = self._field(
                message.returns if message.returns.name else returns, owner, "result"
            )
        body = {
            key: each if key == "returns" else Noted(each) for key, each in (body | last).items()
        }
        return Noted(body, message.place, comments)

    def _shape(self, shape: Definition) -> Noted:
        name, comments = self._names[shape], list(shape.comments)
        body: dict[str, Any] = {"doc": shape.doc} if shape.doc else {}
        body |= {key: shape.keys[key] for key in ("deprecated", "unstable") if key in shape.keys}
        if shape.kind == "fields":
            body |= self._object(shape, name)
        elif shape.tag is not None:
            body["one_of"] = [
                self._reference(each, name + _member_name(each, shape.tag), comments)
                for each in shape.members
            ]
            body |= {"tag": shape.tag} | ({"open": True} if shape.open else {})
        else:
            body |= self._type(shape, name, comments)
            # With no limits after it, and no union inside it, it can be a list.
            text = body["type"] if list(body)[-1] == "type" else ""
            if len(text) > _MAX_UNION_ON_A_LINE and "|" in text and set(text).isdisjoint("(<"):
                body["one_of"] = body.pop("type").split(" | ")
        return Noted(_short(body | self._examples(shape)), shape.place, comments)

    def _examples(self, shape: Definition) -> dict[str, Any]:
        # They were checked when they were read, but the layout may have taken fields out since.
        examples = [each for each in shape.keys.get("examples", ()) if accepts(shape, each)]
        return {"examples": examples} if examples else {}

    def _object(self, shape: Definition, name: str) -> dict[str, Any]:
        body: dict[str, Any] = {}
        if bases := [self._reference(each, f"{name}Base", []) for each in shape.extends]:
            body["extends"] = bases if bases[1:] else bases[0]
        if is_open(shape) != any(map(is_open, shape.extends)):
            body["open"] = is_open(shape)
        every = all_fields(shape)
        # An inherited field is written again if only here it needs a `python_name`.
        own = {key: every[key] for key in python_names(every)} if bases else {}
        if shape.fields or own or not bases:
            body["fields"] = self._fields(shape.fields | own, every, name)
        return body | {k: shape.keys[k] for k in ("exactly_one_of", "reserved") if k in shape.keys}

    def _fields(
        self,
        own: dict[str, Definition],
        every: dict[str, Definition],
        owner: str,
        envelope: bool = False,
    ) -> dict[str, Noted]:
        renamed = python_names(every)
        return {
            key: self._field(each, owner, key, renamed.get(key), envelope)
            for key, each in own.items()
        }

    def _field(
        self,
        field: Definition,
        owner: str,
        key: str,
        python_name: str | None = None,
        envelope: bool = False,
    ) -> Noted:
        usual = owner + joined_words(key)
        comments: list[str] = []
        if not field.doc and not field.name and (doc := _inner_doc(field)):
            field = replace(field, doc=doc)
        too_deep = field.kind == "fields" and self._depth >= _MAX_DEPTH_IN_PLACE
        doc, keys, inside = "" if field.name else field.doc, field.keys, {}
        body: dict[str, Any]
        if field.name or field.tag is not None or too_deep:
            body, doc = {"type": self._reference(field, usual, comments)}, ""
        elif field.kind == "fields":
            name = self._free.take(*filter(None, [field.title]), usual)
            body, comments = {"name": name} if name != usual else {}, list(field.comments)
            self._depth += 1
            inside = self._object(field, name)
            self._depth -= 1
        else:
            comments = list(field.comments)
            body = self._type(field, usual, comments)
        body |= {"optional": True} if field.optional else {}
        # In JSON Schema a default may stand on the shape; here only a field has one.
        if "default" in (shape := resolved(field)).keys:
            keys = {"default": shape.keys["default"]} | keys
        body |= {each: keys[each] for each in _FIELD_KEYS if each in keys}
        body |= {"python_name": python_name} if python_name else {}
        if not field.optional:
            body.pop("default", None)
        examples = [keys["example"]] if "example" in keys else keys.get("examples", [])
        if envelope and examples:
            body["example"] = examples[0]
        elif examples and not field.name and field.kind not in ("const", "enum", "boolean"):
            shown = ", ".join(f"`{json.dumps(each, ensure_ascii=False)}`" for each in examples)
            gap = "\n\n" if "\n" in doc or doc[-1:] not in ".!?" else " "
            doc = f"{doc}{gap}For example: {shown}.".strip()
        body |= {"doc": doc} if doc else {}
        return Noted(_short(body | inside), field.place, comments)

    def _type(self, definition: Definition, name: str, comments: list[str]) -> dict[str, Any]:
        """The keys that say what it holds, for anything but an object or a tagged union."""
        values = definition.values
        if definition.kind == "const":
            return {"const": next(iter(values))}
        if definition.kind == "enum":
            body: dict[str, Any] = {"enum": list(values)}
            if any(values.values()):
                body = {"type": "integer"} if isinstance(next(iter(values)), int) else {}
                body["enum"] = {value: Noted(doc or None) for value, doc in values.items()}
            body |= (
                {"reserved": definition.keys["reserved"]} if "reserved" in definition.keys else {}
            )
            return body | ({"open": True} if definition.open else {})
        members = definition.members if definition.kind == "union" else [definition]
        plain = [each for each in members if each is definition or not each.name]
        limits = {key: value for each in plain for key, value in _limits(each).items()}
        # A limit beside a union holds for every member that it fits.
        agreed = all(
            _limits(each) == {k: v for k, v in limits.items() if k in LIMITS.get(each.kind, ())}
            for each in plain
        )
        limits = limits if agreed else {}
        return {"type": self._expression(definition, name, comments, 0, agreed), **limits}

    def _expression(
        self, definition: Definition, name: str, comments: list[str], depth: int, limited: bool
    ) -> str:
        """With `limited`, the caller writes the limits of a union's members."""
        if definition.kind == "union":
            several = sum(each.kind != "null" for each in definition.members) > 1
            own = not self._free.is_free(name)
            parts = []
            for each in definition.members:
                wanted = name + (_member_name(each) if several else "Value" if own else "")
                parts.append(self._part(each, wanted, comments, depth, limited))
            return " | ".join(dict.fromkeys(parts))
        if definition.item is None:
            return definition.kind
        if definition.kind == "ref":
            return self._reference(definition.item, name, comments)
        if definition.kind == "map":
            return f"map<{self._part(definition.item, f'{name}Value', comments, depth + 1)}>"
        item = self._part(definition.item, f"{name}Item", comments, depth + 1)
        return f"({item})[]" if "|" in item else f"{item}[]"

    def _part(
        self, part: Definition, name: str, comments: list[str], depth: int, limited: bool = False
    ) -> str:
        needs_shape = _is_written_out(part) or (_limits(part) and not limited)
        if part.name or needs_shape or depth > _MAX_EXPRESSION_DEPTH:
            return self._reference(part, name, comments)
        comments += part.comments
        return self._expression(part, name, comments, depth, False)

    def _reference(self, definition: Definition, wanted: str, comments: list[str]) -> str:
        """The name of its shape, which is made if there is none."""
        while definition.kind == "ref" and definition.item and not definition.name:
            comments += definition.comments
            definition = definition.item
        if definition not in self._names:
            self._names[definition] = self._free.take(*filter(None, [definition.title]), wanted)
            self._waiting.append(definition)
        return self._names[definition]


def _member_name(member: Definition, tag: str | None = None) -> str:
    """What sets a union's member apart: its tag's value, its first field, or its kind."""
    fields = all_fields(member)
    for each in [fields[tag]] if tag is not None else [member, *fields.values()]:
        if each.kind == "const":
            return joined_words(f"x {next(iter(each.values))}")[1:]
    return joined_words(next(iter(fields), "object" if member.kind == "fields" else member.kind))
