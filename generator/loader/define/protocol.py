"""The key `protocol`: its plain settings, and the layout of frames."""

from collections.abc import Mapping
from dataclasses import replace

from ...casing import composed
from ...errors import Position, quoted
from ...model.framing import Framing
from ...model.spec import DIRECTIONS, Direction, Protocol
from ..read.nodes import Node
from ..read.text import FileText
from ..report import Report, place
from .definitions import Definitions
from .entries import envelope_owner
from .names import check_field_names, check_protocol_name
from .scalars import distinct, options, prose

_LAYOUT_KEYS = ("tag", "payload", "flat", "payload_optional")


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


def build_protocol(documents: Mapping[str, Node], report: Report) -> tuple[Protocol, Node]:
    """Also gives its node, whose `replies` and `lifecycle` are read once messages are known."""
    node, position = _find_protocol(documents, report)
    check_protocol_name(node, report)
    protocol = Protocol(
        name=node["name"].text,
        version=node["version"].text,
        options=options(node, "package"),
        position=position,
        doc=prose(node["doc"], report),
        tolerant=frozenset(["event"] if node["readers"].text == "tolerant" else []),
        stored_events=node["stored_events"].scalar is not False,
        null_is_absent=frozenset(DIRECTIONS if node.flag("null_is_absent") else []),
        reserved=tuple(distinct(node["reserved"], report)),
        pages=_listed_pages(node["pages"], documents, report),
    )
    return protocol, node


def _listed_pages(node: Node, documents: Mapping[str, Node], report: Report) -> tuple[str, ...]:
    files = {composed(file): file for file in documents}
    listed = []
    for name, entry in distinct(node, report).items():
        if file := files.get(composed(name)):
            listed.append(file)
        else:
            report.unknown(entry.position, "file", name, files)
    return tuple(listed)


def build_framing(protocol: Node, direction: Direction, types: Definitions) -> Framing:
    node, report = protocol["frames"], types.report
    if any(each in node for each in DIRECTIONS):
        for key in filter(node.__contains__, _LAYOUT_KEYS):
            message = f"each direction has its own layout here, so write '{key}' under each"
            report.add(node.key(key), message)
        node = node[direction]
    framing = Framing(node.position, payload_optional=node.flag("payload_optional"))
    if "tag" in node:
        framing = replace(framing, tag=node["tag"].text)
    if node.flag("flat"):
        framing = replace(framing, payload=None)
        for key in filter(node.__contains__, ("payload", "payload_optional")):
            report.add(node.key(key), f"a flat frame has no key for its payload; remove '{key}'")
    elif "payload" in node:
        framing = replace(framing, payload=node["payload"].text)
    if framing.tag == framing.payload:
        message = f"the tag and the payload cannot both stand under {quoted(framing.tag)}"
        report.add(node.position, f"{message}; set 'tag' or 'payload' to another key")
    envelope = types.fields(envelope_owner(direction), protocol["envelopes"][direction])
    check_field_names(envelope, () if node.damaged else framing.keys, report)
    return replace(framing, envelope=envelope)
