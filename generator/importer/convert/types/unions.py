"""Unions as a person would write them: as an enum, with a tag, or as `exactly_one_of`."""

import re
from dataclasses import dataclass
from typing import Any

from ....errors import quoted
from ....model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    EnumValue,
    Field,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    UnionType,
)
from ...draft import ANY_OBJECT, NOWHERE, DraftShape, reached
from ...read.documents import MENDED, NARROWER, Place
from .comparing import overlapping

_ENUM_BASES = {str: StringType(), int: NumberType(integer=True)}
_PLAIN = (*_ENUM_BASES.values(), NumberType(integer=False), BooleanType(), NullType(), ANY_OBJECT)


def union_of(members: list[DraftShape]) -> DraftShape | None:
    """The simplest shape that takes what any member does. None if there is no member."""
    flat = [inner for each in members for inner in _flattened(each)]
    if not flat[1:]:
        return next(iter(flat), None)
    if unlimited := next((each for each in flat if each.type == AnyType()), None):
        return unlimited
    for kind, base in _ENUM_BASES.items():
        listed = [each for each in flat if type(next(iter(each.values), None)) is kind]
        others = [each for each in flat if each.type == base]
        if listed and len(listed + others) > 1:
            flat[flat.index(listed[0])] = _one_enum(listed, others)
            flat = [each for each in flat if each not in listed and each not in others]
    flat = list({_duplicate_key(each): each for each in flat}.values())
    flat.sort(key=lambda each: each.type == NullType())
    return flat[0].draft.union(flat) if flat[1:] else flat[0]


def _one_enum(listed: list[DraftShape], others: list[DraftShape]) -> DraftShape:
    """Of enums and constants. It is open if `others` take any value of their kind."""
    values = {
        value: each.doc if isinstance(each.type, ConstType) else doc
        for each in listed
        for value, doc in each.values.items()
    }
    is_open = bool(others) or any(isinstance(e.type, EnumType) and e.type.open for e in listed)
    enum = listed[0].draft.add(EnumType(tuple(map(EnumValue, values, values.values())), is_open))
    enum.comments = [comment for each in listed + others for comment in each.comments]
    return enum


def _flattened(member: DraftShape) -> list[DraftShape]:
    """A nested union's members. One of objects stays whole, as it may turn out to have a tag."""
    if not isinstance(member.type, UnionType) or member.type.tag is not None or member.comments:
        return [member]
    objects = sum(isinstance(each.type, Ref | ObjectType) for each in member.members)
    return [member] if objects > 1 else member.members


def _duplicate_key(member: DraftShape) -> object:
    is_plain = member.type in _PLAIN and not member.comments
    return member.type if is_plain or isinstance(member.type, Ref) else member


def const_of(shape: DraftShape | None) -> str | int | bool | None:
    """The one value that it takes, or None."""
    return type_.value if shape and isinstance(type_ := shape.resolved.type, ConstType) else None


def _find_tag(members: list[DraftShape], discriminator: object) -> str | None:
    """A field that holds another constant in each member. Only the discriminator may be optional:
    pydantic exports it so, since it has a default, and still requires it."""
    if not members or not all(each.object for each in members):
        return None
    objects, shapes = [each.fields for each in members], members[0].draft.shapes
    for name in sorted(objects[0], key=lambda name: name != discriminator):
        tags = [each[name] for each in objects if name in each]
        values = {const_of(shapes[e.type]) for e in tags if not e.optional or name == discriminator}
        if len(values) == len(members) and {type(each) for each in values} in ({str}, {int}):
            return name
    return None


def other_tags(schema: Any) -> str | None:
    """The tag's key, if this member is the one that opens a tagged union to other tags."""
    match schema:
        case {"properties": dict(fields), "required": [str(tag)], "additionalProperties": True}:
            match fields.get(tag):
                case {"not": {"enum": list()}} if len(fields) == 1:
                    return tag
    return None


def presences(members: list[Any]) -> dict[str, bool] | None:
    """If each member only asks for one field: those fields, and whether each must not be null."""
    found = {}
    for member in members:
        match member:
            case {"required": [str(name)], **rest} if name not in found:
                rest = {k: v for k, v in rest.items() if k not in ("title", "description")}
                rest = {k: v for k, v in rest.items() if v != {}}
                not_null = {"not": {"type": "null"}}
                by_pattern = {"patternProperties": {f"^{re.escape(name)}$": not_null}}
                if rest not in ({}, {"properties": {name: not_null}}, by_pattern):
                    return None
                found[name] = bool(rest)
            case _:
                return None
    return found if len(found) > 1 else None


@dataclass
class PendingUnion:
    """One whose members may not all be built yet."""

    shape: DraftShape
    place: Place
    members: list[DraftShape]
    discriminator: object
    open_tag: str | None = None


def finish_unions(pending: list[PendingUnion], exact: set[DraftShape]) -> None:
    """Finds each one's tag, or else says whether it was widened.

    `exact` gathers the shapes that hold nothing widened, so that each is walked only once.
    """
    unsure = []
    for each in pending:
        if _make_tagged(each):
            continue
        if each.open_tag is not None:
            members = (*each.shape.members, each.shape.draft.add(ANY_OBJECT))
            each.shape.type = UnionType(tuple(member.ref for member in members))
            each.shape.widen(each.place, "any object is taken")
        elif _list_distinct_values(each.members):
            continue
        elif each.place.key == "oneOf" and any(overlapping(each.members, len(each.members))):
            each.shape.widen(each.place, "a value that fits several members of 'oneOf' is taken")
        else:
            unsure.append(each)
    # Only now is it known which members are widened. Such a one would hide from `breaking` that
    # another has lost some values.
    for each in unsure:
        if not any(overlapping(each.members, len(each.members))):
            continue
        widened = {one for one in each.members if _holds_widened(one, exact)}
        widened_first = sorted(dict.fromkeys(each.members), key=lambda one: one not in widened)
        if any(overlapping(widened_first, len(widened))):
            each.shape.widen(each.place, "a widened member may take the values of another")


def _make_tagged(pending: PendingUnion) -> bool:
    """False if its members have no tag."""
    union, is_open = pending.shape, pending.open_tag is not None
    objects = [each for each in union.members if each.type != NullType()]
    tag = _find_tag(objects, pending.open_tag if is_open else pending.discriminator)
    if tag is None or not (objects[1:] or is_open):
        return False
    known = tuple(_require_tag(each.resolved, tag, pending.place) for each in objects)
    other = ObjectType((Field(tag, OtherTag(known), NOWHERE),), open=True)
    tagged = UnionType((*(each.resolved.ref for each in objects), *[other] * is_open), tag)
    if len(objects) < len(union.members):
        add = union.draft.add
        tagged = UnionType((add(tagged, pending.place).ref, add(NullType()).ref))
    union.type = tagged
    return True


def _holds_widened(shape: DraftShape, exact: set[DraftShape]) -> bool:
    walked = []
    for each in reached([shape], but=exact):
        if each.comments:
            return True
        walked.append(each)
    exact.update(walked)
    return False


def _list_distinct_values(members: list[DraftShape]) -> bool:
    """That is how JSON Schema gives each value of an enum a doc, so there may be thousands."""
    listed = [each.resolved.listed_values for each in members]
    return all(listed) and len(set().union(*listed)) == sum(map(len, listed))


def _require_tag(member: DraftShape, tag: str, union: Place) -> Any:
    """The language wants a tag required, with its constant written in place. Returns that."""
    field = member.fields[tag]
    shape = member.draft.shapes[field.type]
    if field.optional:
        note_optional_tag(shape, tag, union, union.parent)
        member.change_field(tag, optional=False)
    shape.type = shape.resolved.type
    return const_of(shape)


def note_optional_tag(
    field: DraftShape, tag: str, owner: Place, union: Place | None
) -> Place | None:
    """The notice's place, if the source takes a value without the tag."""
    text = f"the tag {quoted(tag)} is not required here, and the spec requires it"
    # A discriminator needs its field, although validators pass over it. So nothing is narrowed.
    stated = union["discriminator"] if union else None
    is_needed = stated is not None and tag in (stated.text, stated["propertyName"].text)
    field.draft.notices.mistake(field.place or owner, text, MENDED if is_needed else NARROWER)
    return None if is_needed else field.place or owner
