"""Documents to the model. The result means something only if no problem was reported."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from ..casing import composed
from ..errors import Position
from ..model.framing import Framing
from ..model.spec import DIRECTIONS, Direction, Message, Page, Protocol, Shape, Spec
from ..model.types import AnyType, Field, Json, Ref, Type
from .definitions import Definitions
from .names import Entry, check_entries, check_protocol_name
from .nodes import Node
from .report import Report, place
from .scalars import distinct, options, prose
from .structure import check_structure
from .values import check_values

_SECTIONS: dict[str, Direction | None] = {"events": "event", "commands": "command", "shapes": None}


def build_spec(documents: Mapping[str, Node], folder: str, report: Report) -> Spec:
    entries = {file: list(_entries(document)) for file, document in documents.items()}
    protocol, position = _find_protocol(documents, report)
    builder = _Builder([entry for each in entries.values() for entry in each], protocol, report)
    pages = [
        builder.page(file, document, entries[file])
        for file, document in documents.items()
        if entries[file] or document["title"].text or document["doc"].text or "protocol" in document
    ]
    framings = {each: Framing(position, builder.envelopes[each]) for each in DIRECTIONS}
    spec = Spec(_protocol(protocol, position, report), framings, tuple(pages), folder)
    unusable = check_structure(spec, builder.types, report)
    check_values(spec, builder.types.claims, unusable, report)
    return spec


def _entries(document: Node) -> Iterator[Entry]:
    for section, _, body in document.pairs():
        if section in _SECTIONS:
            yield from (Entry(_SECTIONS[section], *pair) for pair in body.pairs())


def _find_protocol(documents: Mapping[str, Node], report: Report) -> tuple[Node, Position]:
    holders = [document for document in documents.values() if "protocol" in document]
    if not holders:
        start = Position(next(iter(documents)), 1, 1)
        if not (report.was_dropped("protocol") or report.was_dropped("version")):
            report.add(start, "no file has 'protocol'; add protocol: {name: NAME, version: 1.0.0}")
        return Node(start, damaged=True), start
    first = holders[0].key("protocol")
    for other in holders[1:]:
        message = f"'protocol' is defined twice; it is also at {place(first)}"
        report.add(other.key("protocol"), message)
    return holders[0]["protocol"], first


def _protocol(node: Node, position: Position, report: Report) -> Protocol:
    check_protocol_name(node, report)
    return Protocol(
        name=node["name"].text,
        version=node["version"].text,
        options=options(node, "package"),
        position=position,
        doc=prose(node["doc"], report),
        readers="tolerant" if node["readers"].text == "tolerant" else "strict",
        stored_events=node["stored_events"].scalar is not False,
    )


class _Builder:
    def __init__(self, entries: list[Entry], protocol: Node, report: Report) -> None:
        self._report = report
        check_entries(entries, report)
        self._events = dict.fromkeys(entry.key for entry in entries if entry.kind == "event")
        self._owners: dict[str, Entry] = {}
        self._contested = set()
        for entry in entries:
            name = entry.shape_name
            if name is not None and self._owners.setdefault(name, entry) is not entry:
                self._contested.add(name)
        self.types = Definitions(self._owners, report)
        envelopes = protocol["envelopes"]
        self._envelopes_whole = not any(node.damaged for node in protocol.walk())
        self.envelopes: dict[Direction, tuple[Field, ...]] = {
            direction: self.types.fields(envelopes[direction], Framing(protocol.position).keys)
            for direction in DIRECTIONS
        }

    def page(self, file: str, document: Node, entries: list[Entry]) -> Page:
        stem = re.sub(r"[-_\s]+", " ", PurePosixPath(composed(file)).stem).strip()
        return Page(
            file=file,
            title=prose(document["title"], self._report) or stem[:1].upper() + stem[1:] or file,
            doc=prose(document["doc"], self._report),
            messages=tuple(self._message(entry, entry.kind) for entry in entries if entry.kind),
            shapes=tuple(
                self._shape(entry, name)
                for entry in entries
                if (name := entry.shape_name) is not None
            ),
        )

    def _shape(self, entry: Entry, name: str) -> Shape:
        node = entry.node
        type_ = self.types.shape(name, entry.position, node, is_payload=entry.kind is not None)
        if name in self._contested:
            self.types.unsound.add(name)
            type_ = AnyType()
        return Shape(
            name=name,
            type=type_,
            position=entry.position,
            doc=prose(node["doc"], self._report),
            deprecated=prose(node["deprecated"], self._report),
            examples=() if entry.kind else self._examples(node, Ref(name)),
            declared_by=(entry.kind, entry.key) if entry.kind else None,
        )

    def _message(self, entry: Entry, direction: Direction) -> Message:
        node, report = entry.node, self._report
        payload = entry.shape_name or node["data"].text
        payload_type: Type = Ref(payload)
        if payload not in self._owners:
            report.unknown(node["data"].position, "shape", payload, self._owners)
            payload_type = AnyType()
        for key in ("fields", "exactly_one_of"):
            if key in node and "data" in node:
                report.add(
                    node.key(key), f"'data' names the whole payload, so '{key}' cannot be set"
                )
                payload_type = AnyType()
        lands_as = distinct(node["lands_as"], report)
        for event, listed in lands_as.items():
            if event not in self._events:
                report.unknown(listed.position, "event", event, self._events)
        return Message(
            direction=direction,
            type=entry.key,
            payload=payload,
            payload_named="name" in node,
            position=entry.position,
            doc=prose(node["doc"], report),
            deprecated=prose(node["deprecated"], report),
            examples=self._examples(node, payload_type),
            example_envelope=self._example_envelope(node["example_envelope"], direction),
            ephemeral=node["ephemeral"].scalar is True,
            scope=node["scope"].text or None,
            lands_as=tuple(lands_as),
            refusals={code: prose(doc, report) for code, _, doc in node["refusals"].pairs()},
        )

    def _examples(self, node: Node, type_: Type) -> tuple[Json, ...]:
        return tuple(self.types.value("example", type_, each) for each in node["examples"])

    def _example_envelope(self, node: Node, direction: Direction) -> dict[str, Json]:
        types = {field.name: field.type for field in self.envelopes[direction]}
        values = {}
        for name, position, value in node.pairs():
            if name in types:
                values[name] = self.types.value("example", types[name], value)
            elif self._envelopes_whole:
                self._report.unknown(position, f"{direction} envelope field", name, types)
        return values
