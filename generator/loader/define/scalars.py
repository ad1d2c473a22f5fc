"""Reads text and data from nodes, and reports text that YAML cut short at a ` #`."""

import re
from collections.abc import Iterable

from ...errors import quoted
from ...model.types import Json, Option
from ..read.nodes import Node
from ..report import Report


def prose(node: Node, report: Report) -> str:
    if node.comment:
        _report_cut(node, report)
    return node.text


def data(node: Node, report: Report) -> Json:
    for each in node.walk():
        # After a number, true, false or null, it can only be a comment.
        if each.comment and (isinstance(each.scalar, str) or not each.text):
            _report_cut(each, report)
    return node.plain()


def distinct(nodes: Iterable[Node], report: Report) -> dict[str, Node]:
    """A list of names. Comments are usual here, so only one like `#1` is taken for lost text."""
    found: dict[str, Node] = {}
    for node in nodes:
        if node.comment[1:2].strip():
            _report_cut(node, report)
        if node.text in found:
            line = found[node.text].position.line
            message = f"{quoted(node.text)} is listed twice; it is also on line {line}"
            report.add(node.position, message)
        found.setdefault(node.text, node)
    return found


def is_integer(node: Node) -> bool:
    return type(node.scalar) is int


def spells_integer(node: Node) -> bool:
    """Whether or not it is quoted."""
    return bool(re.fullmatch("0|-?[1-9][0-9]{0,300}", node.text))


def options(node: Node, *keys: str) -> dict[str, Option]:
    return {key: Option(node[key].text, node[key].position) for key in keys if key in node}


def _report_cut(node: Node, report: Report) -> None:
    report.add_final(
        node.position,
        f"YAML drops {quoted(node.comment)} as a comment; "
        "quote the whole text, or put two spaces before a real comment",
    )
