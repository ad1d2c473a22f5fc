"""Checks how shapes refer to each other: cycles, chains, and the size and tags of unions.

A chain of shapes may be longer than Python's stack allows, so nothing recurses through a `Ref`.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ...errors import Position, quoted
from ...model.spec import Spec
from ...model.types import AnyType, ConstType, ObjectType, Ref, Type, UnionType, members_of, parts
from ...values.sizes import Sizes
from ..define.definitions import Definitions, TaggedUnion
from ..report import Report

MAX_ALIAS_CHAIN = 32
MAX_ALTERNATIVES = 1000


def check_structure(spec: Spec, built: Definitions) -> Spec:
    """Gives the spec with `any` for each shape that later checks could not follow."""
    report = built.report
    counts = _count_alternatives(spec, report)
    unusable = spec.shapes.keys() - counts.keys()
    written = [(shape.type, shape.position) for shape in spec.shapes.values()]
    envelopes = (each.envelope + each.request_envelope for each in spec.framings.values())
    written += ((field.type, field.position) for each in envelopes for field in each)
    messages = (message for page in spec.pages for message in page.messages)
    written += ((each.returns, each.position) for each in messages if each.returns)
    for type_, position in written:
        _check_unions(type_, position, counts, report)
    for tagged in built.tagged:
        _check_tag(tagged, spec, built.incomplete | unusable, report)
    spec = _with_any_for(unusable, spec)
    return _with_any_for(_infinite_shapes(spec, report), spec)


def _with_any_for(names: set[str], spec: Spec) -> Spec:
    if not names:
        return spec
    return spec.with_shapes(
        lambda each: replace(each, type=AnyType()) if each.name in names else each
    )


def _count_alternatives(spec: Spec, report: Report) -> dict[str, int]:
    """The length of `Spec.alternatives` for each shape. One in a cycle or past a limit is left out.

    It is a topological sort: a shape is counted once all the shapes that it is a union of are.
    """
    opens = {
        name: [member.name for member in members_of(shape.type) if isinstance(member, Ref)]
        for name, shape in spec.shapes.items()
    }
    order = TopologicalSorter(opens)
    # Despite a cycle, the sorter still gives every shape that does not lead into one.
    with suppress(CycleError):
        order.prepare()
    counts: dict[str, int] = {}
    depths: dict[str, int] = {}
    left = dict(opens)
    while ready := order.get_ready():
        order.done(*ready)
        for name in ready:
            shape, inner = spec.shapes[name], left.pop(name)
            if all(each in counts for each in inner):
                depths[name] = max((depths[each] + 1 for each in inner), default=0)
                if depths[name] > MAX_ALIAS_CHAIN:
                    message = f"aliases and unions nest deeper than the limit of {MAX_ALIAS_CHAIN}"
                    report.add(shape.position, message)
                elif (count := _alternatives(shape.type, counts)) <= MAX_ALTERNATIVES:
                    counts[name] = count
    stuck = {name: next(each for each in inner if each in left) for name, inner in left.items()}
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


def _check_tag(tagged: TaggedUnion, spec: Spec, incomplete: set[str], report: Report) -> None:
    tag = quoted(tagged.tag)
    owners: dict[str | int, str] = {}
    for member, position in tagged.members:
        if not isinstance(member, Ref):
            report.add(position, "each member of a union with a 'tag' must be a shape's name")
            continue
        if member.name in incomplete:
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
        elif not isinstance(field.type, ConstType) or isinstance(field.type.value, bool):
            report.add(position, f"the tag {tag} of {name} must be a 'const' string or integer")
        elif any(type(other) is not type(field.type.value) for other in list(owners)[:1]):
            report.add(position, f"the tags must be all strings or all integers, but see {name}")
        elif field.optional:
            report.add(position, f"the tag {tag} of {name} cannot be optional")
        elif (first := owners.setdefault(field.type.value, name)) != name:
            report.add(position, f"{name} and {first} both have the tag {field.type.value!r}")


def _infinite_shapes(spec: Spec, report: Report) -> set[str]:
    """The shapes that have no finite value."""
    sizes = Sizes(spec)

    def blocker(type_: Type) -> str:
        """An endless shape that this endless type requires."""
        if isinstance(type_, Ref):
            return type_.name
        inner = parts(type_)
        if isinstance(type_, ObjectType):
            inner = tuple(field.type for field in sizes.fields(type_))
        return blocker(next(each for each in inner if not sizes.is_finite(each)))

    endless = [name for name in spec.shapes if not sizes.is_finite(Ref(name))]
    stuck = {name: blocker(spec.shapes[name].type) for name in endless}
    for name, route in _cycles(stuck):
        report.add(
            spec.shapes[name].position,
            f"{quoted(name)} requires itself with no way out ({route}); "
            "make a field optional, or allow null or an empty list",
        )
    return set(endless)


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
