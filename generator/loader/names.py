"""Names must be usable as file names and identifiers, and stay distinct in every output."""

import keyword
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from .. import naming
from ..errors import Position
from ..kinds import Field
from ..model import Direction
from .nodes import Node
from .report import Report, place, quoted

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
        return self.node["name"].text or naming.pascal_case(self.key)

    def __str__(self) -> str:
        return f"{self.kind or 'shape'} {quoted(self.key)}"


def check_entries(entries: list[Entry], report: Report) -> dict[Entry, str]:
    """Reports bad and clashing names, and gives each message's frame class."""
    owners: dict[tuple[str, str], Entry] = {}

    def claim(entry: Entry, names: Iterable[tuple[str, str]]) -> bool:
        for what, name in names:
            first = owners.setdefault((what, name), entry)
            if first is not entry:
                report.add(entry.position, _clash(entry, first, what, name))
                return False
        return True

    frames = _frame_classes(entries)
    for entry in entries:
        if entry.kind is None:
            _check_shape_name(entry.key, entry.position, report)
        else:
            _check_file_name(f"the {entry.kind}'s type", entry.key, entry.position, report)
            if "name" in entry.node:
                _check_shape_name(entry.node["name"].text, entry.node["name"].position, report)
        # A damaged message may have lost the `name` or `data` that keeps it apart.
        if not (entry.kind and entry.node.damaged):
            claim(entry, _names_taken(entry, frames))
    return frames


def _names_taken(entry: Entry, frames: dict[Entry, str]) -> Iterator[tuple[str, str]]:
    if entry.kind:
        yield "file", naming.schema_file(entry.kind, entry.key.lower())
    if name := entry.shape_name:
        yield "class", naming.class_name(name)
        yield "strategy", naming.snake_case(name)
    if entry.kind:
        yield "class", frames[entry]


def _clash(entry: Entry, first: Entry, what: str, name: str) -> str:
    if (entry.kind, entry.key) == (first.kind, first.key):
        return f"{entry} is defined twice; it is also at {place(first.position)}"
    if what == "file":
        advice = "types must differ in more than case"
    elif entry.kind or first.kind:
        advice = "give a message its own 'name:', or a shape as its 'data:'"
    else:
        advice = "rename one"
    other = f"{first} at {place(first.position)}"
    return f"{entry} and {other} both need the {what} name {quoted(name)}; {advice}"


def _frame_classes(entries: list[Entry]) -> dict[Entry, str]:
    def frame(entry: Entry, stem: str) -> str:
        return f"{stem}{str(entry.kind).title()}Frame"

    usual = {entry: frame(entry, naming.pascal_case(entry.key)) for entry in entries if entry.kind}
    uses = Counter([*usual.values(), *(entry.shape_name for entry in entries)])
    return {
        entry: frame(entry, entry.node["name"].text)
        if uses[name] > 1 and "name" in entry.node
        else name
        for entry, name in usual.items()
    }


def check_field_names(fields: tuple[Field, ...], taken: Collection[str], report: Report) -> None:
    by_key = {field.name: field for field in fields}
    renamed = {field.name: field for field in fields if field.python_name != field.name}
    by_attribute: dict[str, Field] = {}
    for field in fields:
        subject = f"field {quoted(field.name)}"
        if clashes := [key for key in taken if key in (field.name, *field.formerly)]:
            message = f"{subject} clashes with the '{clashes[0]}' that every frame has"
            report.add(field.position, message)
        first = by_attribute.setdefault(field.python_name, field)
        if first is not field:
            report.add(
                field.position,
                f"{subject} and field {quoted(first.name)} at {place(first.position)} "
                f"both need the Python name {quoted(field.python_name)}; "
                "give one a 'python_name'",
            )
        elif (other := renamed.get(field.python_name)) is not None:
            # pydantic looks for a union's tag under both of its names.
            message = f"the Python name of {subject} is the wire name of the field at "
            report.add(field.position, f"{message}{place(other.position)}; choose another")
        for former in field.formerly:
            if owner := by_key.get(former):
                report.add(
                    field.position,
                    f"the former name {quoted(former)} of {subject} is already a name of "
                    f"field {quoted(owner.name)} at {place(owner.position)}",
                )
            by_key.setdefault(former, field)


def python_name(key: str, node: Node, in_scope: Collection[str], report: Report) -> str:
    """A field's attribute: the one that its author chose, or else one made from its key."""
    if "python_name" in node:
        chosen = node["python_name"]
        usable = naming.attribute_name(chosen.text, in_scope)
        if usable != chosen.text:
            message = f"{quoted(chosen.text)} cannot be an attribute here; try {quoted(usable)}"
            report.add(chosen.position, message)
        return usable
    return naming.attribute_name(key, in_scope)


def package_name(protocol: Node, report: Report) -> str:
    """Checks the protocol's names, and gives that of its Python package."""
    name = protocol["name"]
    if "name" in protocol:
        _check_file_name("the protocol's name", name.text, name.position, report)
    if "package" not in protocol:
        package = re.sub(r"\W+", "_", f"{name.text}_wire")
        return package if package.isidentifier() else f"_{package}"
    package, position = protocol["package"].text, protocol["package"].position
    if not (package.isascii() and package.isidentifier()) or keyword.iskeyword(package):
        report.add(
            position, f"package {quoted(package)} must be a Python identifier, not a keyword"
        )
    elif package in sys.stdlib_module_names or package in ("pydantic", "hypothesis"):
        report.add(position, f"package {quoted(package)} would hide the module of that name")
    _check_length(package, position, report)
    return package


def _check_shape_name(name: str, position: Position, report: Report) -> None:
    if not _SHAPE_NAME.fullmatch(name):
        better = naming.pascal_case(name)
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
