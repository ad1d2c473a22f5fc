"""Enums of strings or of integers."""

from ...errors import Problem, quoted
from ...model.types import EnumType, EnumValue
from ..read.nodes import Node
from ..report import Report
from .names import reserved_message
from .scalars import distinct, is_integer, prose, spells_integer


def build_enum(node: Node, report: Report) -> EnumType | None:
    """None if it was refused."""
    listed, stated = node["enum"], node["type"].text
    if "type" in node and stated not in ("string", "integer"):
        report.add(
            node["type"].position,
            "beside 'enum', 'type' is string or integer; for anything else, move the enum to a "
            "shape and name that under 'type'",
        )
        return None
    values = distinct(listed, report) or listed.keys or {}
    if listed.damaged:
        return None
    first = next(iter(values.values()))
    integer = stated == "integer" or (not stated and bool(listed.items) and is_integer(first))
    if not stated and listed.keys and all(map(is_integer, values.values())):
        advice = "add 'type: integer' for numbers, or quote them"
        report.notices.append(Problem(first.position, f"these values are read as text; {advice}"))
    for each in values.values():
        # In JSON every key is quoted, so here a key's quotes say nothing.
        is_number = is_integer(each) or (listed.keys and spells_integer(each))
        if integer and not is_number:
            problem = f"{quoted(each.text)} is no integer; for text, quote the other values too"
            problem = f"{quoted(each.text)} is no integer, as 'type' asks" if stated else problem
        elif not integer and listed.items and not isinstance(each.scalar, str):
            problem = f'this enum lists text, so quote it: "{each.text}"'
        else:
            continue
        report.add(each.position, problem)
        return None
    reserved = distinct(node["reserved"], report)
    for name in reserved.keys() & values.keys():
        report.add(values[name].position, reserved_message(name))
    return EnumType(
        tuple(
            EnumValue(int(text) if integer else text, prose(listed[text], report))
            for text in values
        ),
        open=node.flag("open"),
        reserved=tuple(
            int(text) if integer and is_integer(each) else text for text, each in reserved.items()
        ),
    )
