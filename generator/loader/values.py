"""Checks defaults and examples against their types."""

import re

from ..errors import Position
from ..jsonschema.explaining import Explainer
from ..jsonschema.faults import Fault, outside_json
from ..model.spec import Spec
from .definitions import Claim
from .report import Report


def check_values(spec: Spec, claims: list[Claim], report: Report) -> None:
    # The values are few and small: to walk them costs less than to compile a schema for each.
    explainer = Explainer(spec)
    for claim in claims:
        value = claim.node.plain()
        faults = list(outside_json(value)) or explainer.faults(claim.type, value)
        if not faults or any(node.damaged for node in claim.node.walk()):
            continue
        for fault in faults:
            report.add(*_located(fault, claim))


def _located(fault: Fault, claim: Claim) -> tuple[Position, str]:
    message = f"invalid {claim.what}: {fault}"
    if fault.kind == "key":
        return claim.node.at(fault.path[:-1]).key(str(fault.path[-1])), message
    node = claim.node.at(fault.path)
    if node.text and not isinstance(node.scalar, str) and re.search("string|'", fault.message):
        message += "; if it is text, quote it"
    return node.position, message
