"""Checks defaults and examples against their types."""

import dataclasses

from ..kinds import AnyType
from ..model import Spec
from ..validation import TypeChecker
from .definitions import Claim
from .nodes import Node
from .report import Report


def check_values(spec: Spec, claims: list[Claim], unusable: set[str], report: Report) -> None:
    checker = TypeChecker(_with_any_for(unusable, spec))
    for claim in claims:
        faults = checker.faults(claim.type, claim.node.plain())
        if not faults or any(node.damaged for node in claim.node.walk()):
            continue
        for fault in faults:
            node = _locate(claim.node, fault.path)
            path = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in fault.path)
            where = f" at {path.removeprefix('.')!r}" if path else ""
            is_typed = node.text and not isinstance(node.scalar, str)
            hint = "; if it is text, quote it" if is_typed and "string" in fault.message else ""
            report.add(node.position, f"invalid {claim.what}{where}: {fault.message}{hint}")


def _locate(node: Node, path: tuple[str | int, ...]) -> Node:
    """The deepest node that is written on this path."""
    for step in path:
        if isinstance(step, int):
            node = (node.items or [])[step]
        elif step in node:
            node = node[step]
    return node


def _with_any_for(names: set[str], spec: Spec) -> Spec:
    if not names:
        return spec
    pages = []
    for page in spec.pages:
        shapes = tuple(
            dataclasses.replace(shape, type=AnyType()) if shape.name in names else shape
            for shape in page.shapes
        )
        pages.append(dataclasses.replace(page, shapes=shapes))
    return dataclasses.replace(spec, pages=tuple(pages))
