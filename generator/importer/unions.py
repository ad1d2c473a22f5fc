"""Unions as a person would write them: as an enum, with a tag, or as `exactly_one_of`."""

import re
from typing import Any

from .drafts import Definition, all_fields, const_of, resolved
from .values import LIMITS, kind_of


def union_of(members: list[Definition]) -> Definition | None:
    """The simplest definition that takes what any member does. None if there is no member."""
    flat = [inner for each in members for inner in _opened(each)]
    if unlimited := next((each for each in flat if each.kind == "any"), None):
        return unlimited
    for kind in ("string", "integer"):
        listed = [each for each in flat if each.values and kind_of(next(iter(each.values))) == kind]
        others = [each for each in flat if each.kind == kind and _is_bare(each)]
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
    flat = list({_sameness(each): each for each in flat}.values())
    flat.sort(key=lambda each: each.kind == "null")
    return Definition("union", members=flat) if flat[1:] else next(iter(flat), None)


def _opened(member: Definition) -> list[Definition]:
    """One that holds objects stays whole, as it may turn out to have a tag."""
    kinds = [each.kind for each in member.members]
    whole = member.open or member.comments or kinds.count("ref") + kinds.count("fields") > 1
    return [member] if whole or not kinds else member.members


def _is_bare(member: Definition) -> bool:
    return member.keys.keys().isdisjoint(LIMITS.get(member.kind, ()))


def _sameness(member: Definition) -> object:
    if member.kind == "ref":
        return member.item
    simple = member.kind in ("null", "boolean", "string", "integer", "number", "object")
    return member.kind if simple and _is_bare(member) and not member.comments else member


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
