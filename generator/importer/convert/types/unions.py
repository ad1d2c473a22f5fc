"""Unions as a person would write them: as an enum, with a tag, or as `exactly_one_of`."""

import re
from itertools import combinations
from typing import Any

from ....errors import quoted
from ...draft import Definition, all_fields, const_of, resolved
from ...read.documents import Notices, Place
from .comparing import LIMITS, kind_of, may_overlap
from .unsupported import widen

_MAX_COMPARED_MEMBERS = 200


def union_of(members: list[Definition]) -> Definition | None:
    """The simplest definition that takes what any member does. None if there is no member."""
    flat = [inner for each in members for inner in _flattened(each)]
    if unlimited := next((each for each in flat if each.kind == "any"), None):
        return unlimited
    for kind in ("string", "integer"):
        listed = [each for each in flat if each.values and kind_of(next(iter(each.values))) == kind]
        others = [each for each in flat if each.kind == kind and _has_no_limits(each)]
        if listed and len(listed + others) > 1:
            values = {
                value: doc or (each.doc if each.kind == "const" else "")
                for each in listed
                for value, doc in each.values.items()
            }
            enum = Definition("enum", values=values)
            enum.open = any(each.open for each in listed) or bool(others)
            enum.comments = [comment for each in listed + others for comment in each.comments]
            flat[flat.index(listed[0])] = enum
            flat = [each for each in flat if each not in listed and each not in others]
    flat = list({_duplicate_key(each): each for each in flat}.values())
    flat.sort(key=lambda each: each.kind == "null")
    return Definition("union", members=flat) if flat[1:] else next(iter(flat), None)


def _flattened(member: Definition) -> list[Definition]:
    """A nested union's members. One of objects stays whole, as it may turn out to have a tag."""
    kinds = [each.kind for each in member.members]
    whole = member.open or member.comments or kinds.count("ref") + kinds.count("fields") > 1
    return [member] if whole or not kinds else member.members


def _has_no_limits(member: Definition) -> bool:
    return member.keys.keys().isdisjoint(LIMITS.get(member.kind, ()))


def _duplicate_key(member: Definition) -> object:
    if member.kind == "ref":
        return member.item
    simple = member.kind in ("null", "boolean", "string", "integer", "number", "object")
    return member.kind if simple and _has_no_limits(member) and not member.comments else member


def find_tag(members: list[Definition], discriminator: str | None) -> str | None:
    """A field that holds another constant in each member. Only the discriminator may be optional:
    pydantic exports it so, since it has a default, and still requires it."""
    if any(resolved(each).kind != "fields" for each in members) or not members:
        return None
    objects = [all_fields(each) for each in members]
    for name in sorted(objects[0], key=lambda name: name != discriminator):
        tags = [each[name] for each in objects if name in each]
        values = {const_of(each) for each in tags if not each.optional or name == discriminator}
        if len(values) == len(members) and {type(each) for each in values} in ({str}, {int}):
            return name
    return None


def other_tags(schema: Any) -> tuple[str, list[Any]] | None:
    """The tag and its known values, if this member is the one that opens a tagged union."""
    match schema:
        case {"properties": dict(fields), "required": [str(tag)], "additionalProperties": True}:
            match fields.get(tag):
                case {"not": {"enum": list(known)}} if len(fields) == 1:
                    return tag, known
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


def finish_union(
    place: Place,
    members: list[Definition],
    others: tuple[str, list[Any]] | None,
    preferred: Any,
    notices: Notices,
    restoring: bool,
    union: Definition,
) -> None:
    """Once its members are built: finds its tag, or else says whether a `oneOf` was widened."""
    objects = [each for each in union.members if each.kind != "null"]
    tag = find_tag(objects, others[0] if others else preferred)
    if restoring and place.key == "anyOf":
        return
    if tag is not None and (objects[1:] or others):
        tagged = union
        if len(objects) < len(union.members):
            tagged = Definition("union", place)
            union.members = [tagged, Definition("null")]
        tagged.members, tagged.tag = [resolved(each) for each in objects], tag
        tagged.open = bool(others)
        for each in objects:
            _require_tag(all_fields(each)[tag], tag, place, notices)
    elif others:
        union.members, union.open = [*union.members, Definition("object")], False
        widen(notices, union, place, "any object is taken")
    elif place.pointer.endswith("oneOf") and (
        len(members) > _MAX_COMPARED_MEMBERS
        or any(may_overlap(*pair) for pair in combinations(members, 2))
    ):
        widen(notices, union, place, "a value that fits several members of 'oneOf' is taken")


def _require_tag(field: Definition, tag: str, union: Place, notices: Notices) -> None:
    """The language wants a tag to be required, and its constant to be written in place."""
    if field.optional:
        text = f"the tag {quoted(tag)} is not required here, and the spec requires it"
        notices.mistake(field.place or union, text)
    field.values = resolved(field).values
    field.kind, field.item, field.optional = "const", None, False
