"""Puts each limit on the members that it fits, and refuses those that no value could meet."""

import dataclasses
import math
from typing import Any

from .. import patterns
from ..kinds import ListType, NumberType, StringType, Type, UnionType, members_of
from .nodes import Node
from .report import Report
from .scalars import prose

_BOUNDS = ("minimum", "maximum", "exclusive_minimum", "exclusive_maximum")
_FITS: dict[str, tuple[type, str]] = {
    **dict.fromkeys(("pattern", "min_length", "max_length"), (StringType, "'string'")),
    **dict.fromkeys(_BOUNDS, (NumberType, "'integer' or 'number'")),
    **dict.fromkeys(("min_items", "max_items"), (ListType, "a list")),
}


def with_limits(type_: Type, node: Node, report: Report) -> Type:
    """The type with the limits written in `node`. Those that are refused are left off."""
    written = [key for key in node.entries or () if key in _FITS]
    if not written:
        return type_
    members = members_of(type_)
    for key in written:
        kind, needed = _FITS[key]
        if not any(isinstance(member, kind) for member in members):
            report.add(
                node.key(key),
                f"'{key}' applies only where 'type' is {needed}; "
                "to limit a shape or a list's items, put the limit on a shape of that type",
            )
    limited = tuple(_limited(member, written, node, report) for member in members)
    return (
        dataclasses.replace(type_, members=limited) if isinstance(type_, UnionType) else limited[0]
    )


def _limited(type_: Type, written: list[str], node: Node, report: Report) -> Type:
    keys = [key for key in written if isinstance(type_, _FITS[key][0])]
    if not keys or not isinstance(type_, StringType | NumberType | ListType):
        return type_
    values: dict[str, Any] = {key: node[key].scalar for key in keys}
    for key, value in values.items():
        if key == "pattern":
            try:
                patterns.check(prose(node[key], report))
            except patterns.PatternError as error:
                report.add(node[key].position, str(error))
                return type_
        elif not isinstance(type_, NumberType):
            values[key] = int(value)
        elif reason := _inexact(value, type_.integer):
            report.add(node[key].position, f"'{key}' {reason}")
            return type_
    limited = dataclasses.replace(type_, **values)
    if reason := _why_empty(limited):
        report.add(node.key(keys[-1]), reason)
        return type_
    return limited


def _inexact(bound: int | float, integer: bool) -> str:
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
        bounds = (f"{key} {value}" for key in _BOUNDS if (value := getattr(type_, key)) is not None)
        return f"no {'integer' if type_.integer else 'number'} meets {' and '.join(bounds)}"
    if isinstance(type_, ListType):
        return _crossed("items", type_.min_items, type_.max_items)
    if crossed := _crossed("length", type_.min_length, type_.max_length):
        return crossed
    if type_.pattern is None:
        return ""
    try:
        match = patterns.shortest_match(type_.pattern, type_.min_length or 0, type_.max_length)
    except patterns.PatternError as error:
        return str(error)
    return "no string of the allowed lengths matches the pattern" if match is None else ""


def _crossed(what: str, least: int | None, most: int | None) -> str:
    if least is None or most is None or least <= most:
        return ""
    return f"min_{what} {least} is above max_{what} {most}"


def _has_values(type_: NumberType) -> bool:
    def lowest(inclusive: float | None, exclusive: float | None) -> float:
        bounds = [-math.inf]
        if inclusive is not None:
            bounds.append(math.ceil(inclusive) if type_.integer else inclusive)
        if exclusive is not None:
            whole = math.floor(exclusive) + 1
            bounds.append(whole if type_.integer else math.nextafter(exclusive, math.inf))
        return max(bounds)

    # The upper bounds, mirrored, are lower bounds.
    upper = (
        None if bound is None else -bound for bound in (type_.maximum, type_.exclusive_maximum)
    )
    low, high = lowest(type_.minimum, type_.exclusive_minimum), -lowest(*upper)
    return low <= high and low != math.inf and high != -math.inf
