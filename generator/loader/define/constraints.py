"""Puts each constraint on the members that it fits, and refuses those that no value could meet."""

from dataclasses import replace

from ...errors import Problem, quoted
from ...model.constraints import BY_KEY, CONSTRAINTS, Constraint, Count, Format
from ...model.formats import CHECKED_FORMATS
from ...model.types import ListType, NumberType, StringType, Type, UnionType, members_of
from ...patterns import PatternError
from ...values.scalars import has_values
from ..read.nodes import Node
from ..report import Report
from .scalars import prose

_IN_A_SPEC = {"string": "'string'", "number": "'integer' or 'number'", "array": "a list"}
_Limitable = StringType | NumberType | ListType


def with_constraints(type_: Type, node: Node, report: Report) -> Type:
    """The type with the constraints written in `node`. Those that are refused are left off."""
    written = [BY_KEY[key] for key in node.entries or () if key in BY_KEY]
    if not written:
        return type_
    members, unused = [], set(written)
    for member in members_of(type_):
        if isinstance(member, _Limitable):
            kinds = [each for each in written if member.json_type in each.applies_to]
            unused.difference_update(kinds)
            member = _limited(member, kinds, node, report)
        members.append(member)
    for kind in unused:
        fitting = " or ".join(_IN_A_SPEC[each] for each in kind.applies_to)
        report.add(
            node.key(kind.key),
            f"'{kind.key}' applies only where 'type' is {fitting}; "
            "to limit a shape or a list's items, put the limit on a shape of that type",
        )
    return replace(type_, members=tuple(members)) if isinstance(type_, UnionType) else members[0]


def _limited(type_: _Limitable, kinds: list[type[Constraint]], node: Node, report: Report) -> Type:
    made = {kind: _read(kind, node[kind.key], report) for kind in kinds}
    name = "integer" if isinstance(type_, NumberType) and type_.integer else type_.json_type
    for each in made.values():
        if flaw := each.flaw(name, made.keys()):
            report.add(node[each.key].position, flaw)
            return type_
    if Format in made and name == "string":
        _notice_near_miss(node["format"], report)
    limited = replace(type_, constraints=tuple(made[each] for each in CONSTRAINTS if each in made))
    if made and (reason := _why_empty(limited, name)):
        report.add(node.key(kinds[-1].key), reason)
        return type_
    return limited


def _notice_near_miss(node: Node, report: Report) -> None:
    """Any text is a valid format, so a misspelt one would check nothing, unseen."""
    for checked in CHECKED_FORMATS:
        if node.text != checked and _letters(node.text) == _letters(checked):
            problem = f"{quoted(node.text)} is only a label; the checked format is '{checked}'"
            report.notices.append(Problem(node.position, problem))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _read(kind: type[Constraint], node: Node, report: Report) -> Constraint:
    if kind.is_free_text:
        return kind(prose(node, report))
    # The syntax takes 2.0 as a whole number.
    is_count = issubclass(kind, Count) and isinstance(node.scalar, float)
    return kind(int(node.scalar or 0) if is_count else node.scalar)


def _why_empty(type_: _Limitable, name: str) -> str:
    try:
        if has_values(type_):
            return ""
    except PatternError as error:
        return str(error)
    if isinstance(type_, NumberType):
        limits = (f"{each.key} {each.value}" for each in type_.constraints)
        return f"no {name} meets {' and '.join(limits)}"
    match [each for each in type_.constraints if isinstance(each, Count)]:
        case [least, most] if least.value > most.value:
            return f"{least.key} {least.value} is above {most.key} {most.value}"
    return "no string of the allowed lengths matches the pattern"
