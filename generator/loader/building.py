"""Builds the model from parsed documents. It is valid only if no problem was reported."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from ..casing import composed, readable_case
from ..errors import Position
from ..model.spec import DIRECTIONS, Direction, Message, Page, Protocol, Shape, Spec
from ..model.types import AnyType, Json, Ref, Type
from .define.definitions import Definitions
from .define.entries import Entry, find_entries, is_object
from .define.names import check_entries, check_protocol_name
from .define.scalars import distinct, options, prose
from .read.nodes import Node
from .read.text import FileText
from .report import Report, place
from .resolve.completion import completed
from .resolve.conversations import with_conversations
from .resolve.framing import build_framing, check_frames
from .resolve.lifecycle import with_lifecycle
from .resolve.replies import with_replies
from .resolve.structure import check_structure
from .resolve.values import check_results, check_values

_OBJECT_KEYS = ("fields", "extends", "exactly_one_of", "open", "reserved")
# For each key that names a shape: what that shape is, and the keys that it leaves no room for.
_NAMES_A_SHAPE = {
    "frame": ("the whole frame", (*_OBJECT_KEYS, "data", "example_envelope")),
    "data": ("the whole payload", _OBJECT_KEYS),
}


def build_spec(documents: Mapping[str, Node], folder: str, report: Report) -> Spec:
    by_file = find_entries(documents)
    entries = [entry for each in by_file.values() for entry in each]
    node, position = _find_protocol(documents, report)
    protocol = _protocol(node, position, report)
    check_entries(entries, protocol.reserved, report)
    builder = _Builder(entries, node, report)
    pages = [
        builder.page(file, document, by_file[file])
        for file, document in documents.items()
        if by_file[file]
        or document["title"].text
        or document["doc"].text
        or "protocol" in document
        or document["conversations"].entries
    ]
    protocol = replace(protocol, pages=_listed_pages(node["pages"], documents, report))
    types = builder.types
    spec = Spec(protocol, builder.framings, tuple(pages), folder)
    spec = completed(check_structure(spec, types, report))
    before = len(report.problems)
    check_frames(spec, types.incomplete, report)
    # A frame that does not fit its layout has no type for a reply's paths to follow.
    if len(report.problems) == before:
        commands = {each.key: each.node for each in entries if each.kind == "command"}
        spec = with_replies(spec, node, commands, types)
    spec = with_lifecycle(spec, node, entries, types)
    check_values(spec, types.value_checks, report)
    if not report.problems:
        check_results(spec, report)
        spec = with_conversations(spec, documents, report)
    return replace(spec, notices=tuple(sorted(set(report.notices))))


def _find_protocol(documents: Mapping[str, Node], report: Report) -> tuple[Node, Position]:
    holders = [document for document in documents.values() if "protocol" in document]
    if not holders:
        start = Position(next(iter(documents)), 1, 1)
        if not (report.was_dropped("protocol") or report.was_dropped("version")):
            report.add(start, "no file has 'protocol'; add protocol: {name: NAME, version: 1.0.0}")
        return Node(FileText(start.file), damaged=True), start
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
        null_is_absent=node.flag("null_is_absent"),
        reserved=tuple(distinct(node["reserved"], report)),
    )


def _listed_pages(node: Node, documents: Mapping[str, Node], report: Report) -> tuple[str, ...]:
    files = {composed(file): file for file in documents}
    listed = []
    for name, entry in distinct(node, report).items():
        if file := files.get(composed(name)):
            listed.append(file)
        else:
            report.unknown(entry.position, "file", name, files)
    return tuple(listed)


class _Builder:
    def __init__(self, entries: list[Entry], protocol: Node, report: Report) -> None:
        self._report = report
        self._events = dict.fromkeys(entry.key for entry in entries if entry.kind == "event")
        self.types = Definitions(entries, report)
        self._envelopes_whole = not any(node.damaged for node in protocol.walk())
        self.framings = {each: build_framing(protocol, each, self.types) for each in DIRECTIONS}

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
        return Shape(
            name=name,
            type=self.types.shape(entry, name),
            position=entry.position,
            doc=prose(node["doc"], self._report),
            deprecated=prose(node["deprecated"], self._report),
            examples=() if entry.kind else self._examples(node, Ref(name)),
            declared_by=(entry.kind, entry.key) if entry.kind else None,
            written_in=entry.written_in,
            extends=self.types.bases(node),
            unstable=node.flag("unstable"),
        )

    def _message(self, entry: Entry, direction: Direction) -> Message:
        node, report = entry.node, self._report
        payload, payload_type = self._payload(entry)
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
            ephemeral=node.flag("ephemeral"),
            scope=node["scope"].text or None,
            lands_as=tuple(lands_as),
            refusals={code: prose(doc, report) for code, _, doc in node["refusals"].pairs()},
            returns=self._returns(entry),
            during=tuple(distinct(node["during"], report)) or None,
            enters=node["enters"].text or None,
            whole_frame="frame" in node,
            unstable=node.flag("unstable"),
        )

    def _payload(self, entry: Entry) -> tuple[str, Type]:
        """The name of the message's shape, and the type to check its examples against."""
        if entry.shape_name is not None:
            return entry.shape_name, Ref(entry.shape_name)
        node = entry.node
        key = next(filter(node.__contains__, _NAMES_A_SHAPE))
        what, excluded = _NAMES_A_SHAPE[key]
        name = self.types.shape_named(node[key])
        for other in (clashing := list(filter(node.__contains__, excluded))):
            self._report.add(node.key(other), f"'{key}' names {what}, so '{other}' cannot be set")
        return name or node[key].text, Ref(name) if name and not clashing else AnyType()

    def _returns(self, entry: Entry) -> Type | None:
        node = entry.node
        if "returns" not in node:
            return None
        owner, at = readable_case(entry.key), node.key("returns")
        return self.types.type_in(
            owner, "result" if is_object(node["returns"]) else "returns", at, node["returns"]
        )

    def _examples(self, node: Node, type_: Type) -> tuple[Json, ...]:
        return tuple(self.types.value("example", type_, each) for each in node["examples"])

    def _example_envelope(self, node: Node, direction: Direction) -> dict[str, Json]:
        types = {field.name: field.type for field in self.framings[direction].envelope}
        values = {}
        for name, position, value in node.pairs():
            if name in types:
                values[name] = self.types.value("example", types[name], value)
            elif self._envelopes_whole:
                self._report.unknown(position, f"{direction} envelope field", name, types)
        return values
