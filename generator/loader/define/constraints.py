"""Puts each constraint on the members that it fits, and refuses those that no value could meet."""

import dataclasses
import math
from typing import Any

from ... import patterns
from ...errors import quoted
from ...model.constraints import CONSTRAINTS, Constraint
from ...model.formats import CHECKED_FORMATS
from ...model.types import ListType, NumberType, StringType, Type, UnionType, members_of
from ..read.nodes import Node
from ..report import Report
from .scalars import prose

# For each type that takes constraints: how a message calls it, and its constraints by their keys.
_TAKES: dict[type, tuple[str, dict[str, type[Constraint]]]] = {
    kind: (words, {each.key: each for each in CONSTRAINTS if kind.json_type in each.applies_to})
    for kind, words in (
        (StringType, "'string'"),
        (NumberType, "'integer' or 'number'"),
        (ListType, "a list"),
    )
}
_KEYS = {key for _, constraints in _TAKES.values() for key in constraints}


def with_constraints(type_: Type, node: Node, report: Report) -> Type:
    """The type with the constraints written in `node`. Those that are refused are left off."""
    written = [key for key in node.entries or () if key in _KEYS]
    if not written:
        return type_
    members = members_of(type_)
    for key in written:
        fitting = {kind: words for kind, (words, keys) in _TAKES.items() if key in keys}
        if not any(type(member) in fitting for member in members):
            report.add(
                node.key(key),
                f"'{key}' applies only where 'type' is {' or '.join(fitting.values())}; "
                "to limit a shape or a list's items, put the limit on a shape of that type",
            )
    limited = tuple(_limited(member, written, node, report) for member in members)
    return (
        dataclasses.replace(type_, members=limited) if isinstance(type_, UnionType) else limited[0]
    )


def _limited(type_: Type, written: list[str], node: Node, report: Report) -> Type:
    if not isinstance(type_, StringType | NumberType | ListType):
        return type_
    _, takes = _TAKES[type(type_)]
    values: dict[str, Any] = {key: node[key].scalar for key in written if key in takes}
    if not values:
        return type_
    for key, value in values.items():
        if key == "pattern":
            try:
                patterns.check(prose(node[key], report))
            except patterns.PatternError as error:
                report.add(node[key].position, str(error))
                return type_
        elif key == "format":
            if reason := _misplaced_format(value, type_, node):
                report.add(node[key].position, reason)
                return type_
        elif not isinstance(type_, NumberType):
            values[key] = int(value)
        elif reason := _why_inexact(value, type_.integer):
            report.add(node[key].position, f"'{key}' {reason}")
            return type_
    constraints: Any = tuple(make(values[key]) for key, make in takes.items() if key in values)
    limited = dataclasses.replace(type_, constraints=constraints)
    if reason := _why_empty(limited):
        report.add(node.key(list(values)[-1]), reason)
        return type_
    return limited


def _misplaced_format(name: str, type_: Type, node: Node) -> str:
    if name not in CHECKED_FORMATS:
        return ""
    if not isinstance(type_, StringType):
        return f"{quoted(name)} is a format of strings; for a number, say what it counts in 'unit'"
    if "pattern" in node:
        return f"{quoted(name)} is checked as a pattern, and a string has one; keep either"
    return ""


def _why_inexact(bound: int | float, integer: bool) -> str:
    if isinstance(bound, float):
        if integer and abs(bound) > 2**53:
            return "is not exact beyond 2^53; write all its digits"
    elif abs(bound) > 2**64:
        return "is beyond the limit of 2^64 for a whole number"
    elif not integer and float(bound) != bound:
        return "has no exact floating-point value; use 'integer', or a bound within 2^53"
    return ""


def _why_empty(type_: StringType | NumberType | ListType) -> str:
    if isinstance(type_, NumberType):
        if _has_values(type_):
            return ""
        bounds = (f"{each.key} {each.value}" for each in type_.constraints)
        return f"no {'integer' if type_.integer else 'number'} meets {' and '.join(bounds)}"
    if isinstance(type_, ListType):
        return _min_above_max("items", *type_.limits)
    pattern, least, most = type_.limits
    if crossed := _min_above_max("length", least, most):
        return crossed
    if pattern is None:
        return ""
    try:
        match = patterns.shortest_match(pattern, least, most)
    except patterns.PatternError as error:
        return str(error)
    return "no string of the allowed lengths matches the pattern" if match is None else ""


def _min_above_max(what: str, least: int, most: int | None) -> str:
    if most is None or least <= most:
        return ""
    return f"min_{what} {least} is above max_{what} {most}"


def _has_values(type_: NumberType) -> bool:
    def lowest(inclusive: float, exclusive: float) -> float:
        bounds = [-math.inf]
        if inclusive > -math.inf:
            bounds.append(math.ceil(inclusive) if type_.integer else inclusive)
        if exclusive > -math.inf:
            whole = math.floor(exclusive) + 1
            bounds.append(whole if type_.integer else math.nextafter(exclusive, math.inf))
        return max(bounds)

    # The upper bounds, mirrored, are lower bounds.
    minimum, maximum, above, below = type_.limits
    low, high = lowest(minimum, above), -lowest(-maximum, -below)
    return low <= high and low != math.inf and high != -math.inf
