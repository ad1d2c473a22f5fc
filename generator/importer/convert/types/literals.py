"""`enum` and `const`, whose values may be of any kinds, as the members of a union."""

from dataclasses import replace
from typing import Any

from ....model.constraints import Format, Maximum, Minimum
from ....model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    EnumValue,
    ListType,
    NullType,
    NumberType,
    StringType,
    Type,
    constraints_of,
)
from ...draft import ANY_OBJECT
from ...read.documents import Notices, Place
from .annotations import facts_of
from .conjunctions import Conjunction
from .constraints import constrained
from .unsupported import Widenings, shown, unwritable

_KINDS = {bool: "boolean", int: "integer", str: "string", list: "list", dict: "object"}
_TYPES_THAT_TAKE = {"list": {"array"}, "integer": {"integer", "number"}}


def _kind_of(value: Any) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    return _KINDS.get(type(value), "null")


def values_of(schemas: Conjunction) -> list[Any] | None:
    """The values that every `enum` and `const` lists, or None if there is neither."""
    lists = [each.value for each in schemas.each("enum", list)]
    lists += ([each.value] for each in schemas.each("const"))
    if not lists:
        return None
    first, *others = ([(_kind_of(value), value) for value in each] for each in lists)
    return [each[1] for each in first if all(each in other for other in others)]


def literals(
    schemas: Conjunction, values: list[Any], own: bool, notices: Notices, widenings: Widenings
) -> list[Type]:
    """Those of the values that the other keywords allow, as a member for each kind."""
    place = next(schemas.each("const"), None) or next(schemas.each("enum"))
    stated = schemas.stated_kinds()
    members: list[Type] = []
    by_kind: dict[str, list[Any]] = {}
    for value in values:
        by_kind.setdefault(_kind_of(value), []).append(value)
    for kind, group in by_kind.items():
        if stated is not None and _TYPES_THAT_TAKE.get(kind, {kind}).isdisjoint(stated):
            text = f"{shown(group[0])} is not of the stated 'type', and is left out"
            notices.mistake(place, text)
        elif kind in ("list", "object"):
            widenings.append((place, f"any {kind} is taken, not only {shown(group)}"))
            members.append(ListType(AnyType()) if kind == "list" else ANY_OBJECT)
        elif kind == "null":
            members.append(NullType())
        elif kind == "boolean":
            members.append(BooleanType() if len(set(group)) == 2 else ConstType(group[0]))
        elif allowed := _within_limits(schemas, kind, group, widenings):
            # In our outputs, an enum of one value is not a constant.
            is_enum = own and any(schemas.each("enum"))
            members += _listed(kind, allowed, is_enum, place, widenings)
    return members


def _within_limits(
    schemas: Conjunction, kind: str, values: list[Any], widenings: Widenings
) -> list[Any]:
    if kind == "string":
        type_: Type | None = constrained(StringType(), schemas, widenings)
    else:
        type_ = constrained(NumberType(kind == "integer"), schemas, widenings)
    if type_ is None:
        return []
    # Most validators ignore `format`, so it drops no listed value.
    has_pattern = any(schemas.each("pattern"))
    limits = [e for e in constraints_of(type_) if has_pattern or not isinstance(e, Format)]
    kept = [value for value in values if all(each.allows(value) for each in limits)]
    if not all(each.allows(value) for each in constraints_of(type_) for value in kept):
        text = "a listed value is taken, though it does not have this format"
        widenings += ((each, text) for each in schemas.each("format"))
    return kept


def _listed(
    kind: str, values: list[Any], is_enum: bool, place: Place, widenings: Widenings
) -> list[Type]:
    if kind == "number":
        return [NumberType(False, (Minimum(each), Maximum(each))) for each in values]
    enum = _enum(values)
    if odd := next(filter(unwritable, values), None):
        widenings.append((place, f"{shown(odd)} {unwritable(odd)}, so any string is taken"))
        return [replace(enum, open=True) if enum.values else StringType()]
    return [enum if is_enum or enum.values[1:] else ConstType(enum.values[0].value)]


def _enum(values: list[Any]) -> EnumType:
    writable = (v if isinstance(v, str) else int(v) for v in values if not unwritable(v))
    return EnumType(tuple(map(EnumValue, dict.fromkeys(writable))))


def open_enum(schemas: Conjunction) -> EnumType | None:
    """An enum that takes other values too, if the schemas say which ones are known."""
    if schemas.implied_kinds() or schemas.stated_kinds() not in (["string"], ["integer"]):
        return None
    for place, layer in schemas.layers.items():
        known = layer.get("x-extensible-enum") or facts_of(place).get("enum")
        if isinstance(known, list) and "format" not in layer:
            fits = {_kind_of(each) for each in known} == {str(layer.get("type"))}
            return replace(enum, open=True) if fits and (enum := _enum(known)).values else None
    return None
