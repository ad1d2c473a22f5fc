"""The key `protocol`: its plain settings, and the layout of frames."""

from collections.abc import Collection, Mapping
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
    """Also gives its node, whose other keys are read once messages and shapes are known."""
    node, position = _find_protocol(documents, report)
    check_protocol_name(node, report)
    protocol = Protocol(
        name=node["name"].text,
        version=node["version"].text,
        options=options(node, "package"),
        position=position,
        doc=prose(node["doc"], report),
        tolerant=_directions_with(node["readers"], "tolerant", ["event"]),
        stored_events=node["stored_events"].scalar is not False,
        null_is_absent=_directions_with(node["null_is_absent"], True, DIRECTIONS),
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


def _directions_with(
    node: Node, value: str | bool, short: Collection[Direction]
) -> frozenset[Direction]:
    """Those for which a setting has this value. One word stands for the `short` ones."""
    if node.is_scalar:
        return frozenset(short if node.scalar == value else ())
    return frozenset(each for each in DIRECTIONS if node[each].scalar == value)


def by_direction(
    node: Node, keys: Collection[str], short: Collection[Direction], what: str, report: Report
) -> dict[Direction, Node]:
    """A mapping's `keys` stand under each direction, or directly in it for the `short` ones."""
    if not any(each in node for each in DIRECTIONS):
        return {each: node if each in short else node[each] for each in DIRECTIONS}
    for key in filter(node.__contains__, keys):
        message = f"each direction has its own {what} here, so write '{key}' under each"
        report.add(node.key(key), message)
    return {each: node[each] for each in DIRECTIONS}


def build_framings(protocol: Node, types: Definitions) -> dict[Direction, Framing]:
    report, envelopes = types.report, protocol["envelopes"]
    layouts = by_direction(protocol["frames"], _LAYOUT_KEYS, DIRECTIONS, "layout", report)
    request = types.fields(envelope_owner("request"), envelopes["request"])
    framings = {}
    for direction, node in layouts.items():
        framing = _layout(node, report)
        envelope = types.fields(envelope_owner(direction), envelopes[direction])
        check_field_names(envelope + request, () if node.damaged else framing.keys, report)
        for field in envelope:
            if field.name in envelopes["request"]:
                problem = f"{quoted(field.name)} is also in 'envelopes.request'"
                report.add(field.position, f"{problem}; write it only there, or only here")
        framings[direction] = replace(framing, envelope=envelope, request_envelope=request)
    return framings


def _layout(node: Node, report: Report) -> Framing:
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
    return framing
