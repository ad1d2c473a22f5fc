"""`enum` and `const`, whose values may be of any kinds, as the members of a union."""

from typing import Any

from ...draft import Definition
from ...read.documents import Notices, Place
from .annotations import facts_of
from .comparing import kind_of, unwritable, within
from .conjunctions import Conjunction
from .constraints import number_limits, string_limits
from .unsupported import shown

_TYPES_THAT_TAKE = {"list": {"array"}, "integer": {"integer", "number"}}


def values_of(schemas: Conjunction) -> list[Any] | None:
    """The values that every `enum` and `const` lists, or None if there is neither."""
    lists = [each.value for each in schemas.each("enum", list)]
    lists += ([each.value] for each in schemas.each("const"))
    if not lists:
        return None
    return [
        value
        for value in lists[0]
        if all(
            any(each == value and kind_of(each) == kind_of(value) for each in other)
            for other in lists[1:]
        )
    ]


def literals(
    schemas: Conjunction, values: list[Any], notices: Notices, widenings: list[tuple[Place, str]]
) -> list[Definition]:
    """Those of the values that the other keywords allow, as a member for each kind."""
    place = next(schemas.each("const"), None) or next(schemas.each("enum"))
    stated = schemas.stated_kinds()
    members: list[Definition] = []
    by_kind: dict[str, list[Any]] = {}
    for value in values:
        by_kind.setdefault(kind_of(value), []).append(value)
    for kind, group in by_kind.items():
        if stated is not None and _TYPES_THAT_TAKE.get(kind, {kind}).isdisjoint(stated):
            notices.mistake(
                place, f"{shown(group[0])} is not of the stated 'type', and is left out"
            )
        elif kind in ("list", "object"):
            widenings.append((place, f"any {kind} is taken, not only {shown(group)}"))
            any_list = Definition("list", item=Definition("any"))
            members.append(any_list if kind == "list" else Definition("object"))
        elif kind == "null" or (kind == "boolean" and len(set(group)) == 2):
            members.append(Definition("null" if kind == "null" else "boolean"))
        else:
            allowed = _within_limits(schemas, kind, group, widenings)
            if odd := next(filter(unwritable, allowed), None):
                widenings.append((place, f"{shown(odd)} {unwritable(odd)}, so any string is taken"))
                known = {each: "" for each in allowed if not unwritable(each)}
                members.append(
                    Definition("enum", values=known, open=True) if known else Definition("string")
                )
            else:
                members += _scalars(kind, allowed)
    return members


def _within_limits(
    schemas: Conjunction, kind: str, values: list[Any], widenings: list[tuple[Place, str]]
) -> list[Any]:
    def widen(place: Place, text: str) -> None:
        widenings.append((place, text))

    if kind == "string":
        keys = string_limits(schemas, widen)
        if keys and not any(schemas.each("pattern")):
            keys.pop("format", None)
    else:
        keys = {} if kind == "boolean" else number_limits(schemas, kind == "integer", widen)
    return [each for each in values if keys is not None and within(kind, keys, each)]


def _scalars(kind: str, values: list[Any]) -> list[Definition]:
    if kind == "number":
        return [Definition("number", keys={"minimum": n, "maximum": n}) for n in values]
    listed = {int(each) if kind == "integer" else each: "" for each in values}
    return [Definition("enum" if len(listed) > 1 else "const", values=listed)] if listed else []


def open_values(schemas: Conjunction) -> list[Any]:
    """The known values of an enum that takes others too."""
    for place, layer in schemas.layers.items():
        known = layer.get("x-extensible-enum") or facts_of(place).get("enum")
        unlimited = not schemas.implied_kinds() and "format" not in layer
        if (
            isinstance(known, list)
            and unlimited
            and schemas.stated_kinds() in (["string"], ["integer"])
        ):
            fits = {kind_of(each) for each in known} == {str(layer.get("type"))}
            return [each for each in known if not unwritable(each)] if fits else []
    return []
