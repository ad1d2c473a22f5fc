"""Checks defaults and examples against their types."""

import dataclasses
import re

from ..errors import Position
from ..jsonschema.faults import Fault
from ..jsonschema.validator import TypeChecker
from ..model.spec import Spec
from ..model.types import AnyType
from .definitions import Claim
from .report import Report


def check_values(spec: Spec, claims: list[Claim], unusable: set[str], report: Report) -> None:
    checker = TypeChecker(_with_any_for(unusable, spec))
    for claim in claims:
        faults = checker.faults(claim.type, claim.node.plain())
        if not faults or any(node.damaged for node in claim.node.walk()):
            continue
        for fault in faults:
            report.add(*_located(fault, claim))


def _located(fault: Fault, claim: Claim) -> tuple[Position, str]:
    message = f"invalid {claim.what}: {fault}"
    if fault.message.startswith("unknown key"):
        return claim.node.at(fault.path[:-1]).key(str(fault.path[-1])), message
    node = claim.node.at(fault.path)
    if node.text and not isinstance(node.scalar, str) and re.search("string|'", fault.message):
        message += "; if it is text, quote it"
    return node.position, message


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
