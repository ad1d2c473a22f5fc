"""`protocol.preset`: a file of `presets/`, written in the spec language, that a spec builds on.

Each of its nodes takes the position of the user's `preset` key. So its messages and shapes stand on
that file's page, and no error or finding points at a file that the user does not have.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ...model.spec import DIRECTIONS
from ..read.dialect import SpecComposer
from ..read.nodes import Node
from ..report import Report

# How many levels of mappings merge. Below that, as in an envelope's field, the user's value wins.
_MERGED_LEVELS = {"frames": 2, "envelopes": 2, "replies": 4}


def lost_its_preset(documents: Mapping[str, Node], report: Report) -> bool:
    """Whether the key or its value was misspelt."""
    protocols = [each["protocol"] for each in documents.values()]
    lacks_one = any(each.damaged and "preset" not in each for each in protocols)
    return lacks_one and (report.was_dropped("preset") or report.was_dropped("json-rpc"))


def with_preset(
    documents: Mapping[str, Node], report: Report
) -> tuple[dict[str, Node], dict[str, Node]]:
    """The documents with `protocol` laid over the preset's, and the preset by its user's file."""
    file = next((file for file, each in documents.items() if "protocol" in each), None)
    if file is None or "preset" not in (protocol := documents[file]["protocol"]):
        return dict(documents), {}
    named = protocol["preset"]
    content = (Path(__file__).parents[1] / "presets" / f"{named.text}.yaml").read_bytes()
    preset = _moved(SpecComposer(report).parse(file, content), named)
    report.preset = named.position
    frames = protocol["frames"]
    for layout in (frames, *(frames[each] for each in DIRECTIONS)):
        if layout.flag("flat"):
            report.add(layout.key("flat"), "the preset has a key for the payload; remove 'flat'")
    merged = {
        key: _laid_over(preset["protocol"][key], _by_direction(key, protocol[key]), levels)
        for key, levels in _MERGED_LEVELS.items()
    }
    document = _with(documents[file], {"protocol": _with(protocol, merged)})
    return {**documents, file: document}, {file: preset}


def _moved(node: Node, to: Node) -> Node:
    return replace(
        node,
        source=to.source,
        start=to.start,
        items=node.items and [_moved(each, to) for each in node.items],
        entries=node.entries and {key: _moved(each, to) for key, each in node.entries.items()},
        keys=node.keys and {key: _moved(each, to) for key, each in node.keys.items()},
    )


def _by_direction(key: str, node: Node) -> Node:
    """The long form of `frames` or `replies`, which is the one that presets use."""
    if key == "envelopes" or not node.entries or any(each in node for each in DIRECTIONS):
        return node
    directions = DIRECTIONS if key == "frames" else ("command",)
    return Node(node.source, node.start, entries=dict.fromkeys(directions, node))


def _laid_over(preset: Node, own: Node, levels: int) -> Node:
    if not levels or own.text or preset.entries is None:
        return own
    if not own.entries:
        return replace(preset, damaged=own.damaged)
    entries = preset.entries | {
        key: _laid_over(preset[key], value, levels - 1) for key, value in own.entries.items()
    }
    return replace(own, entries=entries, keys=(preset.keys or {}) | (own.keys or {}))


def _with(node: Node, entries: dict[str, Node]) -> Node:
    return replace(node, entries=(node.entries or {}) | entries)
