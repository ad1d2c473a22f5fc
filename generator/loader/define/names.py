"""The rules for the names of shapes, messages and fields."""

import re
from collections.abc import Collection, Iterator

from ...casing import pascal_case
from ...errors import Position, quoted
from ...model.types import Field
from ..read.nodes import Node
from ..report import Report, place
from .entries import Entry

MAX_NAME_LENGTH = 128
SHAPE_NAME = re.compile(r"[A-Z][A-Za-z0-9_]*")
# Both become file names.
_PROTOCOL_NAME = re.compile(r"(?!.*\.\.)[A-Za-z0-9_][A-Za-z0-9_.:@+-]*")
MESSAGE_TYPE = re.compile(r"(?!.*\.\.)[A-Za-z0-9_/$][A-Za-z0-9_/$.:@+-]*")


def check_entries(entries: list[Entry], reserved: Collection[str], report: Report) -> None:
    """Reports names that are not allowed, and those that are defined twice."""
    owners: dict[tuple[str, str], Entry] = {}
    # The preset's go first, so that a clash is reported at the spec's own entry.
    for entry in sorted(entries, key=lambda each: each.position != report.preset):
        if entry.kind is None:
            _check_shape_name(entry.key, entry.position, report)
        else:
            _check_type(entry, reserved, report)
            if "name" in entry.node:
                _check_shape_name(entry.node["name"].text, entry.node["name"].position, report)
        # A damaged message may have lost the `name` or `data` that keeps it apart.
        if entry.kind and entry.node.damaged:
            continue
        for what, name in _names_taken(entry):
            if (first := owners.setdefault((what, name), entry)) is not entry:
                taken = f"{entry} clashes with the preset's {first}; give it another name"
                if entry.kind and what == "shape":
                    taken += " with 'name:'"
                elif entry.kind:
                    taken += f", and keep this one on the wire with 'tag: {entry.key}'"
                is_preset = first.position == report.preset
                report.add(entry.position, taken if is_preset else _clash(entry, first, what, name))
                break


def _names_taken(entry: Entry) -> Iterator[tuple[str, str]]:
    if entry.kind:
        yield entry.kind, entry.key.lower()
    if name := entry.shape_name:
        yield "shape", name


def _clash(entry: Entry, first: Entry, what: str, name: str) -> str:
    in_place = entry.written_in or first.written_in
    if (entry.kind, entry.key) == (first.kind, first.key) and not in_place:
        return f"{entry} is defined twice; it is also at {place(first.position)}"
    both = f"{entry} and {first} at {place(first.position)}"
    if what != "shape":
        return f"{both} would share a file; types must differ in more than case"
    advice = "give a message its own 'name:', or a shape as its 'data:'"
    advice = "give the object a 'name:'" if in_place else advice
    return f"{both} both need the shape name {quoted(name)}; {advice}"


def check_field_names(fields: tuple[Field, ...], taken: Collection[str], report: Report) -> None:
    by_key = {field.name: field for field in fields}
    for field in fields:
        subject = f"field {quoted(field.name)}"
        if clashes := [key for key in taken if key in (field.name, *field.formerly)]:
            message = f"{subject} clashes with the '{clashes[0]}' that every frame has; "
            message += "rename it, or choose other keys under 'protocol.frames'"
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
        if not _PROTOCOL_NAME.fullmatch(name.text):
            report.add(
                name.position,
                f"the protocol's name {quoted(name.text)} becomes a file name: start it with an "
                "ASCII letter, a digit or '_', and use only those and . : @ + - (no '/' or '..')",
            )
        _check_length(name.text, name.position, report)


def _check_shape_name(name: str, position: Position, report: Report) -> None:
    if not SHAPE_NAME.fullmatch(name):
        better = pascal_case(name)
        hint = f"; did you mean {quoted(better)}?" if SHAPE_NAME.fullmatch(better) else ""
        rule = "must start with a capital, and hold only ASCII letters, digits and '_'"
        report.add(position, f"the name {quoted(name)} {rule}{hint}")
    _check_length(name, position, report)


def _check_type(entry: Entry, reserved: Collection[str], report: Report) -> None:
    if not MESSAGE_TYPE.fullmatch(entry.key):
        report.add(
            entry.position,
            f"the {entry.kind}'s type {quoted(entry.key)} becomes a file name: start it with an "
            "ASCII letter, a digit or one of _ / $, and use only those and . : @ + - (no '..'); "
            "any other text can be its 'tag'",
        )
    if entry.key in reserved:
        report.add(entry.position, reserved_message(entry.key))
    _check_length(entry.key, entry.position, report)


def reserved_message(name: str) -> str:
    return (
        f"{quoted(name)} is 'reserved': old frames may give it another meaning; choose a new name"
    )


def _check_length(name: str, position: Position, report: Report) -> None:
    if len(name) > MAX_NAME_LENGTH:
        report.add(position, f"the name is over the limit of {MAX_NAME_LENGTH} characters")
