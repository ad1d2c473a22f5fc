"""A file's page, with its messages and shapes."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from ...casing import composed, readable_case
from ...errors import quoted
from ...model.framing import Framing
from ...model.spec import BinaryMessage, Direction, Message, Page, Shape
from ...model.types import AnyType, Json, Ref, Type
from ..read.nodes import Node
from ..report import place
from .definitions import Definitions
from .entries import Entry, is_object
from .names import reserved_message
from .scalars import data, distinct, prose
from .topics import read_topics

_OBJECT_KEYS = ("fields", "extends", "exactly_one_of", "open", "closed", "reserved")
_BINARY_KEYS = ("binary", "doc", "deprecated", "during", "unstable")
# For each key that names a shape: what that shape is, and the keys that it leaves no room for.
_NAMES_A_SHAPE = {
    "frame": ("the whole frame", (*_OBJECT_KEYS, "data", "example_envelope", "tag")),
    "data": ("the whole payload", _OBJECT_KEYS),
}


class PageBuilder:
    def __init__(
        self, protocol: Node, framings: Mapping[Direction, Framing], types: Definitions
    ) -> None:
        self._framings, self._types, self._report = framings, types, types.report
        self._events = {each.key: each.node for each in types.entries if each.kind == "event"}
        self._envelopes_whole = protocol.is_whole
        self._reserved = {each.text for each in protocol["reserved"]}
        self._binary: dict[Direction, Entry] = {}

    def page(self, file: str, document: Node, entries: list[Entry]) -> Page:
        stem = re.sub(r"[-_\s]+", " ", PurePosixPath(composed(file)).stem).strip()
        messages = [(entry, entry.kind) for entry in entries if entry.kind]
        return Page(
            file=file,
            title=prose(document["title"], self._report) or stem[:1].upper() + stem[1:] or file,
            doc=prose(document["doc"], self._report),
            messages=tuple(
                self._message(e, kind) for e, kind in messages if not e.node.flag("binary")
            ),
            binary=tuple(self._bytes(e, kind) for e, kind in messages if e.node.flag("binary")),
            shapes=tuple(
                self._shape(entry, name)
                for entry in entries
                if (name := entry.shape_name) is not None
            ),
        )

    def _shape(self, entry: Entry, name: str) -> Shape:
        node = entry.node
        return Shape(
            name=name,
            type=self._types.shape(entry, name),
            position=entry.position,
            doc=prose(node["doc"], self._report),
            deprecated=prose(node["deprecated"], self._report),
            examples=() if entry.kind else self._examples(node, Ref(name)),
            declared_by=(entry.kind, entry.key) if entry.kind else None,
            written_in=entry.written_in,
            extends=self._types.bases(node),
            unstable=node.flag("unstable"),
        )

    def _message(self, entry: Entry, direction: Direction) -> Message:
        node, report = entry.node, self._report
        payload, payload_type = self._payload(entry)
        lands_as = distinct(node["lands_as"], report)
        for event, listed in lands_as.items():
            if event not in self._events:
                report.unknown(listed.position, "event", event, self._events)
            elif self._events[event].flag("binary"):
                report.add(listed.position, f"{quoted(event)} is binary; list only events of JSON")
        return Message(
            direction=direction,
            type=entry.key,
            payload=payload,
            payload_named="name" in node,
            position=entry.position,
            doc=prose(node["doc"], report),
            deprecated=prose(node["deprecated"], report),
            examples=self._examples(node, payload_type),
            example_envelope=self._example_envelope(node, direction),
            ephemeral=node.flag("ephemeral"),
            scope=node["scope"].text or None,
            lands_as=tuple(lands_as),
            refusals={code: prose(doc, report) for code, _, doc in node["refusals"].pairs()},
            returns=self._returns(entry),
            during=tuple(distinct(node["during"], report)) or None,
            enters=node["enters"].text or None,
            whole_frame="frame" in node,
            stated_tag=self._tag(node["tag"]) if "tag" in node else None,
            topics=read_topics(node["topic"], report),
            unstable=node.flag("unstable"),
        )

    def _bytes(self, entry: Entry, direction: Direction) -> BinaryMessage:
        node, report = entry.node, self._report
        for key, position, _ in node.pairs():
            if key not in _BINARY_KEYS and not key.startswith("x-"):
                report.add(position, f"a binary message is only bytes, so '{key}' cannot be set")
        if (first := self._binary.setdefault(direction, entry)) is not entry:
            problem = f"nothing tells these bytes from {first} at {place(first.position)}"
            report.add(node.key("binary"), f"{problem}; keep one binary {direction}")
        return BinaryMessage(
            direction,
            entry.key,
            entry.position,
            doc=prose(node["doc"], report),
            deprecated=prose(node["deprecated"], report),
            during=tuple(distinct(node["during"], report)) or None,
            unstable=node.flag("unstable"),
        )

    def _tag(self, node: Node) -> str | int | None:
        if node.text in self._reserved:
            self._report.add(node.position, reserved_message(node.text))
        if isinstance(tag := data(node, self._report), str | int):
            return tag
        message = f"write 'tag' as a whole number, or quote it: \"{node.text}\""
        self._report.add(node.position, message)
        return None

    def _payload(self, entry: Entry) -> tuple[str, Type]:
        """The name of the message's shape, and the type to check its examples against."""
        if entry.shape_name is not None:
            return entry.shape_name, Ref(entry.shape_name)
        node = entry.node
        key = next(filter(node.__contains__, _NAMES_A_SHAPE))
        what, excluded = _NAMES_A_SHAPE[key]
        name = self._types.shape_named(node[key])
        for other in (clashing := list(filter(node.__contains__, excluded))):
            self._report.add(node.key(other), f"'{key}' names {what}, so '{other}' cannot be set")
        return name or node[key].text, Ref(name) if name and not clashing else AnyType()

    def _returns(self, entry: Entry) -> Type | None:
        node = entry.node
        if "returns" not in node:
            return None
        owner, at = readable_case(entry.key), node.key("returns")
        return self._types.type_in(
            owner, "result" if is_object(node["returns"]) else "returns", at, node["returns"]
        )

    def _examples(self, node: Node, type_: Type) -> tuple[Json, ...]:
        return tuple(self._types.value("example", type_, each) for each in node["examples"])

    def _example_envelope(self, message: Node, direction: Direction) -> dict[str, Json]:
        framing = self._framings[direction]
        fields = framing.envelope + (framing.request_envelope if "returns" in message else ())
        types = {field.name: field.type for field in fields}
        values = {}
        for name, position, value in message["example_envelope"].pairs():
            if name in types:
                values[name] = self._types.value("example", types[name], value)
            elif self._envelopes_whole:
                self._report.unknown(position, f"{direction} envelope field", name, types)
        return values
