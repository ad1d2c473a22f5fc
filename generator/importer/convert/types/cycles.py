"""Loosens schemas that require themselves, which no finite value fits and no spec may hold."""

from collections import defaultdict

from ...draft import Definition, DraftSpec, all_fields, reached
from ...read.documents import Notices
from .unsupported import widen

_ENDLESS = "this schema requires itself, so no value fits it"


def loosen_endless(spec: DraftSpec, notices: Notices) -> None:
    """Changes one link of each cycle. What only leads into a cycle stays as it is."""
    roots = [*spec.spare, *(each for side in spec.envelopes.values() for each in side.values())]
    roots += (each for m in spec.messages for each in (m.payload, m.frame, m.returns) if each)
    while endless := _endless(list(reached(roots))):
        visited: set[Definition] = set()
        for each in endless:
            path = []
            while each not in visited:
                visited.add(each)
                path.append(each)
                each = endless[each]
            if each in path:
                _loosen(path[path.index(each) :], endless, spec, notices)


def _requirements(definition: Definition) -> list[list[Definition]]:
    """Groups of parts. It has a finite value if some part of every group has one."""
    if definition.kind == "fields":
        fields = all_fields(definition)
        choices = [
            fields[key] for key in definition.keys.get("exactly_one_of", ()) if key in fields
        ]
        return [[each] for each in fields.values() if not each.optional] + [choices] * bool(choices)
    if definition.item and (definition.kind == "ref" or definition.keys.get("min_items")):
        return [[definition.item]]
    return [definition.members] if definition.members else []


def _endless(definitions: list[Definition]) -> dict[Definition, Definition]:
    """Each definition with no finite value, and an endless part that it requires."""
    unmet = {each: dict(enumerate(_requirements(each))) for each in definitions}
    users = defaultdict(list)
    for each, groups in unmet.items():
        for index, group in groups.items():
            for part in group:
                users[part].append((each, index))
    finite = [each for each, groups in unmet.items() if not groups]
    for part in finite:
        for each, index in users[part]:
            if unmet[each].pop(index, None) and not unmet[each]:
                finite.append(each)
    return {each: next(iter(groups.values()))[0] for each, groups in unmet.items() if groups}


def _loosen(
    cycle: list[Definition],
    required: dict[Definition, Definition],
    spec: DraftSpec,
    notices: Notices,
) -> None:
    fields = [required[each] for each in cycle if each.kind == "fields"]
    if link := next((each for each in reversed(fields) if not each.optional), None):
        link.optional, change = True, "the field is made optional"
    else:
        link, change = fields[-1] if fields else cycle[-1], "any is taken"
        link.kind, link.item, link.members, link.tag, link.keys = "any", None, [], None, {}
        link.fields, link.extends, link.open = {}, [], False
    place = link.place or spec.place
    assert place
    widen(notices, link, place, f"{_ENDLESS}; {change}")
