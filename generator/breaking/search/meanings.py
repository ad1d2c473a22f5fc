"""What a writer and a reader each take one value for, where the two differ.

A value means its shape, its field and that field's unit; an absent one means its default. This
module compares one member of the writer's type with one of the reader's. It does not know whether
any frame brings the two together: `misreads.py` finds that out.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ...errors import Position
from ...model.spec import Spec
from ...model.types import Field, ListType, MapType, ObjectType, Ref, Type, members_of
from ..changes import OLD, Side
from ..diff.fields import holding, names, paired_fields
from ..spelling import spell, spell_value

_T = TypeVar("_T")


class Difference(NamedTuple):
    values: Type
    """The writer's values that would show it."""
    key: str
    """Where it stands in such a value. Empty for the value as a whole."""
    written: str
    read: str
    """What each side takes it for, as the end of a sentence: "is in `ms`"."""
    fields: tuple[Field | None, Field | None] = (None, None)
    """The old and the new spec's."""
    before: str = ""
    after: str = ""


def old_first(side: Side, ours: _T, theirs: _T) -> tuple[_T, _T]:
    return (ours, theirs) if side == OLD else (theirs, ours)


def members(spec: Spec, type_: Type) -> list[Type]:
    """`Spec.alternatives`, in the order in which a decoder tries them. Objects keep their names."""
    found: list[Type] = []
    for member in members_of(type_):
        inner = spec.shapes[member.name].type if isinstance(member, Ref) else None
        is_alias = inner is not None and not isinstance(inner, ObjectType)
        found += members(spec, inner) if inner and is_alias else [member]
    return list(dict.fromkeys(found))


def as_objects(ours: Type, theirs: Type, position: Position) -> tuple[ObjectType, ...]:
    """Both as objects, or `()` if either is no object or map. A map gets the other side's keys."""
    if not isinstance(ours, ObjectType | MapType) or not isinstance(theirs, ObjectType | MapType):
        return ()
    keys = [f.name for each in (ours, theirs) if isinstance(each, ObjectType) for f in each.fields]
    return tuple(
        ObjectType(tuple(Field(key, each.value, position, True) for key in keys or ["key"]))
        if isinstance(each, MapType)
        else each
        for each in (ours, theirs)
    )


def shortest_length(ours: ListType, theirs: ListType) -> int | None:
    """Of a non-empty list that both may hold. None if ours cannot be that long."""
    length = max(1, ours.limits.min_items, theirs.limits.min_items)
    return length if ours.limits.max_items is None or length <= ours.limits.max_items else None


def field_under(holder: ObjectType, key: str) -> Field | None:
    return next((field for field in holder.fields if key in names(field)), None)


def field_differences(side: Side, ours: ObjectType, theirs: ObjectType) -> Iterator[Difference]:
    """`side` is the writer's. A unit or default counts only if the old spec stated one."""
    for old, new in paired_fields(old_first(side, ours, theirs)):
        mine, partner = old_first(side, old, new)
        if mine:
            yield from _when_present(side, ours, theirs, mine, partner)
        if not old or not old.default or not partner or not partner.optional:
            continue
        before, after = (_default(each) for each in (old, new))
        # A default of null, as pydantic writes for every optional field, stands for no value.
        if before != after and (mine.optional if mine else _default(partner) != "null"):
            written, read = old_first(side, before, after)
            yield Difference(
                _without(ours, mine) if mine else ours,
                partner.name,
                _absent(written) if mine else "is not declared",
                _absent(read),
                (old, new),
                before,
                after,
            )


def _when_present(
    side: Side, ours: ObjectType, theirs: ObjectType, mine: Field, partner: Field | None
) -> Iterator[Difference]:
    # Older senders and stored events still have the names that the baseline lists as former.
    for key in names(mine) if side == OLD else [mine.name]:
        taker = field_under(theirs, key)
        if taker is not partner and (taker or key == mine.name):
            written = f"is the field `{mine.name}`"
            read = f"is the field `{taker.name}`" if taker else "is lost"
            if not taker and partner and partner.default:
                read += f", and `{partner.name}` means `{_default(partner)}`"
            old, new = old_first(side, mine, taker or partner)
            before, after = (f"{key} as {each.name}" if each else "" for each in (old, new))
            # If required fields trade former names, a valid frame must use all of those at once.
            for others in [{}, _former_names(ours)] if key != mine.name else [{}]:
                values = _with_keys(holding(ours, mine), others | {mine.name: key})
                yield Difference(values, key, written, read, (old, new), before, after)
        elif taker and mine.unit != taker.unit and old_first(side, mine, taker)[OLD].unit:
            written, read = (
                f"is in `{f.unit}`" if f.unit else "has no unit" for f in (mine, taker)
            )
            pair, units = old_first(side, mine, taker), old_first(side, mine.unit, taker.unit)
            values = _with_keys(holding(ours, mine), {mine.name: key})
            yield Difference(values, key, written, read, pair, *units)


def shape_difference(values: Type, ours: Type, theirs: Type) -> Difference:
    """Two shapes that trade places are one change, whichever of them loses values."""
    written, read = spell(ours), spell(theirs)
    first, second = sorted([written, read])
    return Difference(
        values,
        "",
        f"is the shape `{written}`",
        f"is the shape `{read}`",
        before=first,
        after=second,
    )


def under_former_names(holder: ObjectType) -> ObjectType | None:
    """As it was written before its fields were renamed, if any was."""
    return _with_keys(holder, former) if (former := _former_names(holder)) else None


def _former_names(holder: ObjectType) -> dict[str, str]:
    return {field.name: field.formerly[0] for field in holder.fields if field.formerly}


def _with_keys(holder: ObjectType, keys: dict[str, str]) -> ObjectType:
    """With some fields under other keys. An open object then has none of their other names."""

    def moved(field: Field, key: str) -> Field:
        return replace(field, name=key, formerly=tuple(n for n in names(field) if n != key))

    fields = (moved(each, keys.get(each.name, each.name)) for each in holder.fields)
    choice = tuple(keys.get(name, name) for name in holder.exactly_one_of)
    return ObjectType(tuple(fields), choice, holder.open)


def _without(holder: ObjectType, field: Field) -> ObjectType:
    fields = tuple(each for each in holder.fields if each is not field)
    return ObjectType(fields, tuple(n for n in holder.exactly_one_of if n != field.name))


def _default(field: Field | None) -> str:
    return spell_value(field.default.value) if field and field.default else ""


def _absent(default: str) -> str:
    return f"is absent, and means `{default}`" if default else "is absent, with no default"
