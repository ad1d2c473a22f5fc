"""Checks defaults and examples against their types."""

import re

from ..errors import Position
from ..jsonschema.faults import Fault
from ..jsonschema.validator import TypeChecker
from ..model.spec import Spec
from .definitions import Claim
from .report import Report


def check_values(spec: Spec, claims: list[Claim], report: Report) -> None:
    checker = TypeChecker(spec)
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
