"""Everything in a spec that has a name: messages, shapes, and objects written in place."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...casing import pascal_case, readable_case, snake_case
from ...errors import Position, quoted
from ...model.spec import DIRECTIONS, Direction
from ..read.nodes import Node

_SECTIONS: dict[str, Direction | None] = {"events": "event", "commands": "command", "shapes": None}


@dataclass(frozen=True, eq=False)
class Entry:
    """A shape or a message, as written."""

    kind: Direction | None
    """None for a shape."""
    key: str
    position: Position
    node: Node
    shape_name: str | None
    """The shape that it defines, if any."""
    written_in: tuple[str, str] | None = None

    def __str__(self) -> str:
        if self.written_in:
            return f"the object under {quoted(self.written_in[1])}"
        return f"{self.kind or 'shape'} {quoted(self.key)}"


def find_entries(
    documents: Mapping[str, Node], presets: Mapping[str, Node]
) -> dict[str, list[Entry]]:
    """By file, in the order written. An object written in place follows its owner."""
    written = {file: list(_written(document)) for file, document in documents.items()}
    for file, preset in presets.items():
        written[file] += _written(preset)
    names = (
        _plain_name(kind, key, node) for each in written.values() for kind, key, _, node in each
    )
    taken = Counter(snake_case(name) for name in names if name)
    found: dict[str, list[Entry]] = {}
    for file, document in documents.items():
        entries: list[Entry] = []
        for key in (*DIRECTIONS, "request"):
            entries += _in_place(envelope_owner(key), document["protocol"]["envelopes"][key])
        for kind, key, position, node in written[file]:
            name = _plain_name(kind, key, node)
            if kind and name and "name" not in node:
                name = _readable_if_free(key, taken)
            entries.append(Entry(kind, key, position, node, name))
            entries += _in_place(name or "", node["fields"])
            if is_object(node["returns"]):
                entries += _object(
                    readable_case(key), "result", node.key("returns"), node["returns"]
                )
        # Through a YAML alias, one object with a `name` may stand in several places.
        found[file] = list({(each.node, each.kind, each.key): each for each in entries}.values())
    return found


def is_object(node: Node) -> bool:
    return "fields" in node or "extends" in node


def envelope_owner(key: str) -> str:
    return f"{key.title()}Envelope"


def name_in_place(owner: str, key: str, node: Node) -> str:
    return node["name"].text or owner + joined_words(key)


def joined_words(key: str) -> str:
    """`user_id` gives `UserId`: what a field adds to its owner's name."""
    words = re.findall("[A-Za-z0-9]+", unicodedata.normalize("NFKD", key))
    return readable_case("-".join(words)) if words else "Field"


def _written(document: Node) -> Iterator[tuple[Direction | None, str, Position, Node]]:
    for section, _, body in document.pairs():
        for key, position, node in body.pairs() if section in _SECTIONS else ():
            if kind := _SECTIONS[section]:
                yield kind, key, position, node
            elif not key.startswith("x-"):
                yield None, key, position, node.expanded()


def _plain_name(kind: Direction | None, key: str, node: Node) -> str | None:
    if kind is None:
        return key
    if "data" in node or "frame" in node or node.flag("binary"):
        return None
    return node["name"].text or pascal_case(key)


def _readable_if_free(type_: str, taken: Counter[str]) -> str:
    """`RUN_STARTED` gives `RunStarted`, unless the spec has that name for something else."""
    plain, readable = pascal_case(type_), readable_case(type_)
    if snake_case(plain) != snake_case(readable):
        if taken[snake_case(readable)]:
            return plain
        taken[snake_case(readable)] += 1
    return readable


def _in_place(owner: str, fields: Node) -> Iterator[Entry]:
    for key, position, node in fields.pairs():
        if is_object(node):
            yield from _object(owner, key, position, node)


def _object(owner: str, key: str, position: Position, node: Node) -> Iterator[Entry]:
    name = name_in_place(owner, key, node)
    yield Entry(None, name, position, node, name, (owner, key))
    yield from _in_place(name, node["fields"])
