"""How shapes refer to each other. Chains may be long, so nothing here recurses through a `Ref`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..errors import Position, quoted
from ..model.spec import Spec
from ..model.types import ConstType, ListType, ObjectType, Ref, Type, UnionType, members_of, parts
from .definitions import Definitions, Tagged
from .report import Report

MAX_ALIAS_CHAIN = 32
MAX_ALTERNATIVES = 1000


def check_structure(spec: Spec, built: Definitions, report: Report) -> set[str]:
    """Gives the shapes that no value should be checked against."""
    counts = _count_alternatives(spec, report)
    unusable = spec.shapes.keys() - counts.keys()
    written = [(shape.type, shape.position) for shape in spec.shapes.values()]
    written += ((each.type, each.position) for side in spec.envelopes.values() for each in side)
    for type_, position in written:
        _check_unions(type_, position, counts, report)
    for tagged in built.tagged:
        _check_tag(tagged, spec, built.unsound | unusable, report)
    return unusable | _endless(spec, unusable, report)


def _count_alternatives(spec: Spec, report: Report) -> dict[str, int]:
    """The length of `Spec.alternatives` for each shape, where it has one within the limits."""
    opens = {
        name: [member.name for member in members_of(shape.type) if isinstance(member, Ref)]
        for name, shape in spec.shapes.items()
    }
    opened_by = defaultdict(list)
    for name, inner in opens.items():
        for each in inner:
            opened_by[each].append(name)
    waiting = {name: len(inner) for name, inner in opens.items()}
    ready = [name for name in opens if not waiting[name]]
    counts: dict[str, int] = {}
    depths: dict[str, int] = {}
    for name in ready:
        shape = spec.shapes[name]
        if all(each in counts for each in opens[name]):
            depths[name] = max((depths[each] + 1 for each in opens[name]), default=0)
            if depths[name] > MAX_ALIAS_CHAIN:
                message = f"aliases and unions nest deeper than the limit of {MAX_ALIAS_CHAIN}"
                report.add(shape.position, message)
            elif (count := _alternatives(shape.type, counts)) <= MAX_ALTERNATIVES:
                counts[name] = count
        for outer in opened_by[name]:
            waiting[outer] -= 1
            if not waiting[outer]:
                ready.append(outer)
    stuck = {
        name: next(each for each in inner if waiting[each])
        for name, inner in opens.items()
        if waiting[name]
    }
    for name, route in _cycles(stuck):
        message = f"{quoted(name)} is defined as itself ({route}); put it in a list, map or field"
        report.add(spec.shapes[name].position, message)
    return counts


def _alternatives(type_: Type, counts: Mapping[str, int]) -> int:
    return sum(
        counts.get(each.name, 0) if isinstance(each, Ref) else 1 for each in members_of(type_)
    )


def _check_unions(type_: Type, at: Position, counts: Mapping[str, int], report: Report) -> None:
    if isinstance(type_, UnionType) and _alternatives(type_, counts) > MAX_ALTERNATIVES:
        report.add(at, f"the union opens into more than the limit of {MAX_ALTERNATIVES} members")
    elif isinstance(type_, ObjectType):
        for field in type_.fields:
            _check_unions(field.type, field.position, counts, report)
    else:
        for part in parts(type_):
            _check_unions(part, at, counts, report)


def _check_tag(tagged: Tagged, spec: Spec, unsound: set[str], report: Report) -> None:
    tag = quoted(tagged.tag)
    owners: dict[str, str] = {}
    for member, position in tagged.members:
        if not isinstance(member, Ref):
            report.add(position, "each member of a union with a 'tag' must be a shape's name")
            continue
        if member.name in unsound:
            continue
        name, type_ = quoted(member.name), spec.shapes[member.name].type
        if not isinstance(type_, ObjectType):
            report.add(position, f"{name} must have 'fields', since the union has a 'tag'")
            continue
        fields = {field.name: field for field in type_.fields}
        field = fields.get(tagged.tag)
        if field is None:
            hint = report.suggestion(tagged.tag, fields)
            report.add(position, f"{name} has no field {tag}, the union's tag{hint}")
        elif not (isinstance(field.type, ConstType) and isinstance(field.type.value, str)):
            report.add(position, f"the tag {tag} of {name} must be a 'const' string")
        elif field.optional:
            report.add(position, f"the tag {tag} of {name} cannot be optional")
        elif (first := owners.setdefault(field.type.value, name)) != name:
            report.add(position, f"{name} and {first} both have the tag {quoted(field.type.value)}")


@dataclass(eq=False)
class _Need:
    """Met once `missing` more of its parts can be written. It then counts for its `whole`."""

    missing: int
    whole: _Need | str


def _endless(spec: Spec, unusable: set[str], report: Report) -> set[str]:
    """The shapes that have no finite value."""
    met: list[_Need | str] = []
    users: dict[str, list[_Need | str]] = defaultdict(list)
    asks: dict[str, list[tuple[str, _Need | str]]] = defaultdict(list)

    def require(shape: str, type_: Type, whole: _Need | str) -> None:
        if isinstance(type_, Ref):
            users[type_.name].append(whole)
            asks[shape].append((type_.name, whole))
        elif isinstance(type_, ListType) and type_.limits.min_items:
            require(shape, type_.item, whole)
        elif isinstance(type_, UnionType):
            one = _Need(1, whole)
            for member in type_.members:
                require(shape, member, one)
        elif isinstance(type_, ObjectType):
            every = _Need(1 + sum(not field.optional for field in type_.fields), whole)
            choice = _Need(1, every)
            if not type_.exactly_one_of:
                met.append(choice)
            for field in type_.fields:
                if not field.optional:
                    require(shape, field.type, every)
                elif field.name in type_.exactly_one_of:
                    require(shape, field.type, choice)
        else:
            met.append(whole)

    for name, shape in spec.shapes.items():
        if name in unusable:
            met.append(name)
        else:
            require(name, shape.type, name)
    endless = set(spec.shapes)
    for each in met:
        if isinstance(each, str):
            endless.remove(each)
            met += users[each]
        else:
            each.missing -= 1
            if each.missing == 0:
                met.append(each.whole)

    def is_unmet(need: _Need | str) -> bool:
        return isinstance(need, str) or (need.missing > 0 and is_unmet(need.whole))

    stuck = {
        name: next(asked for asked, need in asks[name] if asked in endless and is_unmet(need))
        for name in spec.shapes
        if name in endless
    }
    for name, route in _cycles(stuck):
        report.add(
            spec.shapes[name].position,
            f"{quoted(name)} requires itself with no way out ({route}); "
            "make a field optional, or allow null or an empty list",
        )
    return endless


def _cycles(following: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """A member and the route of each cycle. Shapes that only lead into one are not at fault."""
    seen = set()
    for name in following:
        trail = []
        while name not in seen:
            seen.add(name)
            trail.append(name)
            name = following[name]
        if name in trail:
            cycle = trail[trail.index(name) :]
            yield name, " -> ".join([*cycle[:8], *(["..."] if cycle[8:] else []), name])
