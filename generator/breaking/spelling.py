"""Types and values in the spec's own notation. Accepted breaks store this text: keep it stable."""

import json
from collections.abc import Iterable
from typing import assert_never

from ..model.framing import Framing
from ..model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    Json,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
    constraints_of,
)

_WORDS = {StringType: "string", BooleanType: "boolean", NullType: "null", AnyType: "any"}


def spell_value(value: Json) -> str:
    """Equal JSON values are spelled alike: 2.0 is 2, and keys are sorted."""
    plain = json.loads(json.dumps(value), parse_float=_number)
    return json.dumps(plain, sort_keys=True, ensure_ascii=False)


def _number(text: str) -> int | float:
    return int(float(text)) if float(text).is_integer() else float(text)


def spell_union(members: Iterable[Type]) -> str:
    spelled = sorted(set(map(spell, members)), key=lambda text: (text == "null", text))
    return " | ".join(spelled)


def spell(type_: Type) -> str:
    bounds = ", ".join(
        f"{each.key} {each.value if isinstance(each.value, str) else spell_value(each.value)}"
        for each in constraints_of(type_)
    )
    return f"{_bare(type_)} ({bounds})" if bounds else _bare(type_)


def _bare(type_: Type) -> str:
    match type_:
        case StringType() | BooleanType() | NullType() | AnyType():
            return _WORDS[type(type_)]
        case NumberType(integer=integer):
            return "integer" if integer else "number"
        case ConstType(value=value):
            return spell_value(value)
        case EnumType(values=values, open=is_open):
            listed = spell_union(ConstType(each.value) for each in values)
            return f"{listed} (open)" if is_open else listed
        case OtherTag(known=known):
            return f"not {spell_union(map(ConstType, known))}"
        case ListType(item=item):
            return f"({spell(item)})[]" if " " in spell(item) else f"{spell(item)}[]"
        case TupleType(items=items, rest=rest):
            further = [f"...{spell(rest)}"] if rest else []
            return f"[{', '.join([*map(spell, items), *further])}]"
        case MapType(value=AnyType()):
            return "object"
        case MapType(value=value):
            return f"map<{spell(value)}>"
        case UnionType(members=members):
            return spell_union(members)
        case Ref(name=name):
            return name
        case ObjectType(fields=[Field(type=OtherTag()) as tag]):
            return f"{{any other {tag.name}}}"
        case ObjectType(fields=fields):
            return f"{{{', '.join(field.name for field in fields)}}}"
        case _:
            assert_never(type_)


def spell_layout(framing: Framing) -> str:
    payload = "flat: true" if framing.payload is None else f"payload: {framing.payload}"
    optional = ", payload_optional: true" if framing.payload_optional else ""
    return f"{{tag: {framing.tag}, {payload}{optional}}}"
