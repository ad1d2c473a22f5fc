"""The rules for the names of shapes, messages and fields."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ..casing import pascal_case
from ..errors import Position, quoted
from ..model.spec import Direction
from ..model.types import Field
from .nodes import Node
from .report import Report, place

MAX_NAME_LENGTH = 128
_SHAPE_NAME = re.compile(r"[A-Z][A-Za-z0-9_]*")
_FILE_NAME = re.compile(r"(?!.*\.\.)[A-Za-z0-9_][A-Za-z0-9_.:@+-]*")


@dataclass(frozen=True, eq=False)
class Entry:
    """A shape or a message, as written."""

    kind: Direction | None
    """None for a shape."""
    key: str
    position: Position
    node: Node

    @property
    def shape_name(self) -> str | None:
        """The shape that it defines, if any."""
        if self.kind is None:
            return self.key
        if "data" in self.node:
            return None
        return self.node["name"].text or pascal_case(self.key)

    def __str__(self) -> str:
        return f"{self.kind or 'shape'} {quoted(self.key)}"


def check_entries(entries: list[Entry], report: Report) -> None:
    """Reports names that are not allowed, and those that are defined twice."""
    owners: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        if entry.kind is None:
            _check_shape_name(entry.key, entry.position, report)
        else:
            _check_file_name(f"the {entry.kind}'s type", entry.key, entry.position, report)
            if "name" in entry.node:
                _check_shape_name(entry.node["name"].text, entry.node["name"].position, report)
        # A damaged message may have lost the `name` or `data` that keeps it apart.
        if entry.kind and entry.node.damaged:
            continue
        for what, name in _names_taken(entry):
            if (first := owners.setdefault((what, name), entry)) is not entry:
                report.add(entry.position, _clash(entry, first, what, name))
                break


def _names_taken(entry: Entry) -> Iterator[tuple[str, str]]:
    if entry.kind:
        yield entry.kind, entry.key.lower()
    if name := entry.shape_name:
        yield "shape", name


def _clash(entry: Entry, first: Entry, what: str, name: str) -> str:
    if (entry.kind, entry.key) == (first.kind, first.key):
        return f"{entry} is defined twice; it is also at {place(first.position)}"
    both = f"{entry} and {first} at {place(first.position)}"
    if what != "shape":
        return f"{both} would share a file; types must differ in more than case"
    advice = "give a message its own 'name:', or a shape as its 'data:'"
    return f"{both} both need the shape name {quoted(name)}; {advice}"


def check_field_names(fields: tuple[Field, ...], taken: Collection[str], report: Report) -> None:
    by_key = {field.name: field for field in fields}
    for field in fields:
        subject = f"field {quoted(field.name)}"
        if clashes := [key for key in taken if key in (field.name, *field.formerly)]:
            message = f"{subject} clashes with the '{clashes[0]}' that every frame has"
            report.add(field.position, message)
        for former in field.formerly:
            if owner := by_key.get(former):
                report.add(
                    field.position,
                    f"the former name {quoted(former)} of {subject} is already a name of "
                    f"field {quoted(owner.name)} at {place(owner.position)}",
                )
            by_key.setdefault(former, field)


def check_protocol_name(protocol: Node, report: Report) -> None:
    if "name" in protocol:
        name = protocol["name"]
        _check_file_name("the protocol's name", name.text, name.position, report)


def _check_shape_name(name: str, position: Position, report: Report) -> None:
    if not _SHAPE_NAME.fullmatch(name):
        better = pascal_case(name)
        hint = f"; did you mean {quoted(better)}?" if _SHAPE_NAME.fullmatch(better) else ""
        rule = "must start with a capital, and hold only ASCII letters, digits and '_'"
        report.add(position, f"the name {quoted(name)} {rule}{hint}")
    _check_length(name, position, report)


def _check_file_name(what: str, name: str, position: Position, report: Report) -> None:
    if not _FILE_NAME.fullmatch(name):
        report.add(
            position,
            f"{what} {quoted(name)} becomes a file name: start it with an ASCII letter, a digit "
            "or '_', and use only those and . : @ + - (no '/' or '..')",
        )
    _check_length(name, position, report)


def _check_length(name: str, position: Position, report: Report) -> None:
    if len(name) > MAX_NAME_LENGTH:
        report.add(position, f"the name is over the limit of {MAX_NAME_LENGTH} characters")
