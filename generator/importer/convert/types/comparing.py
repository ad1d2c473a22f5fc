"""Quick tests between shapes, each of which errs only to its safe side."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, count

from ....model.types import (
    AnyType,
    EnumType,
    Field,
    ListType,
    MapType,
    ObjectType,
    TupleType,
    constraints_of,
)
from ....values.scalars import fits
from ...draft import Draft, DraftShape

ANNOTATION_KEYS = frozenset({"examples", "deprecated"})
# A field of requests may take null in one direction only, and is still the same field.
_UNCOMPARED_KEYS = ANNOTATION_KEYS | {"null_is_absent"}
# Members that differ only further down are taken to overlap, which costs no more than a notice.
_MAX_DEPTH = 3
# So are the pairs of one union that come after this many.
_MAX_COMPARED_PAIRS = 100_000


def wire(shape: DraftShape) -> Hashable:
    """Equal for two shapes only if they take the same values."""
    keys = repr(sorted(each for each in shape.keys.items() if each[0] not in _UNCOMPARED_KEYS))
    found = shape.resolved
    type_ = found.type
    if isinstance(type_, EnumType):
        return keys, tuple(found.values), type_.open
    if found.name and not found.values:
        return keys, found
    if isinstance(type_, ObjectType):
        # Inherited fields go by their base, since the object may itself be one of them.
        fields = tuple(found.extends), wire_of_fields(shape.draft, found.own_fields)
        return keys, type_.open, found.closed, type_.exactly_one_of, fields
    if parts := found.parts:
        limits = len(type_.items) if isinstance(type_, TupleType) else constraints_of(type_)
        return keys, type(type_).__name__, limits, tuple(map(wire, parts))
    return keys, type_


def wire_of_fields(draft: Draft, fields: Iterable[Field]) -> Hashable:
    return frozenset((each.name, each.optional, wire(draft.shapes[each.type])) for each in fields)


def wire_without(frame: DraftShape, key: str | None) -> Hashable:
    """Of an object's other fields."""
    return wire_of_fields(frame.draft, frame.fields_without(key))


def overlapping(members: Sequence[DraftShape], unsure: int) -> Iterator[tuple[int, int]]:
    """The indexes of pairs that may overlap. One of the two is among the first `unsure`."""
    # A closed object cannot overlap one that requires a key it lacks, so most pairs need no test.
    declaring: dict[str, list[int]] = {}
    rest = []
    for index, each in enumerate(members):
        if each.object and each.resolved.closed:
            for name in each.fields:
                declaring.setdefault(name, []).append(index)
        else:
            rest.append(index)
    compared = count()
    for index, one in enumerate(members[:unsure]):
        holders = [declaring.get(name, []) for name, e in one.fields.items() if not e.optional]
        holders.sort(key=len)
        others = chain(holders[0], rest) if holders else range(len(members))
        for other in (each for each in others if each > index):
            if next(compared) >= _MAX_COMPARED_PAIRS or may_overlap(one, members[other]):
                yield index, other


def may_overlap(first: DraftShape, second: DraftShape, depth: int = 0) -> bool:
    """False only if the source lets no value be both."""
    others = second.alternatives
    return any(_may_overlap(one, other, depth) for one in first.alternatives for other in others)


def _may_overlap(first: DraftShape, second: DraftShape, depth: int) -> bool:
    ours, theirs = first.listed_values, second.listed_values
    if ours or theirs:
        values = ours.keys() & theirs.keys() if ours and theirs else ours or theirs
        return any(fits(first.type, each) and fits(second.type, each) for each in values)
    kinds = {_json_kind(first), _json_kind(second)}
    if len(kinds) > 1 or depth > _MAX_DEPTH:
        return len(kinds) == 1 or AnyType in kinds
    if first.object and second.object:
        return not (_excludes(first, second, depth) or _excludes(second, first, depth))
    return True


def _json_kind(shape: DraftShape) -> type:
    type_ = shape.type.base if isinstance(shape.type, EnumType) else shape.type
    alike: dict[type, type] = {MapType: ObjectType, TupleType: ListType}
    return alike.get(type(type_), type(type_))


def _excludes(one: DraftShape, other: DraftShape, depth: int) -> bool:
    """Whether `one` requires a field that `other` refuses."""
    shapes, theirs = one.draft.shapes, other.fields
    return any(
        not may_overlap(shapes[each.type], shapes[theirs[name].type], depth + 1)
        if name in theirs
        else other.closed
        for name, each in one.fields.items()
        if not each.optional
    )
