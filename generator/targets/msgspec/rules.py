"""Writes each type as the source of its rule, from the kinds in the package's `checks.py`."""

from typing import assert_never

from ...model.formats import CHECKED_FORMATS
from ...model.spec import Spec
from ...model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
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
)
from ..python.formats import FORMAT_TYPES, checked_format
from ..python.names import class_name
from .native import limits

_OF_VALUE = {str: "STRING", int: "INTEGER", bool: "BOOLEAN"}


def rule(spec: Spec, type_: Type) -> str:
    source = _unlimited(spec, type_)
    if own := limits(type_):
        source = f"Limited({source}, {own!r})"
    if format_ := checked_format(type_):
        _, kind, expected = FORMAT_TYPES[format_]
        pattern = CHECKED_FORMATS[format_].pattern
        source = f"Formatted({source}, {kind.split('.')[-1]}, {expected!r}, {pattern!r})"
    return source


def _unlimited(spec: Spec, type_: Type) -> str:
    match type_:
        case StringType() | BooleanType() | NullType() | AnyType():
            return type(type_).__name__.removesuffix("Type").upper()
        case NumberType(integer=integer):
            return "INTEGER" if integer else "NUMBER"
        case ConstType(value=value):
            return f"OneOf({_OF_VALUE[type(value)]}, [{value!r}], constant=True)"
        case EnumType(values=values):
            base = rule(spec, type_.base)
            return base if type_.open else f"OneOf({base}, {[each.value for each in values]!r})"
        case ListType(item=item):
            return f"Array({rule(spec, item)})"
        case TupleType(items=items, rest=rest):
            listed = ", ".join(rule(spec, each) for each in items)
            return f"Array({rest and rule(spec, rest)}, [{listed}])"
        case MapType(value=value):
            return f"Map({rule(spec, value)})"
        case UnionType(tag=None, members=members):
            listed = ", ".join(rule(spec, each) for each in members if each != NullType())
            return f"FirstFit([{listed}]{', nullable=True' * (NullType() in members)})"
        case UnionType():
            return _tagged(spec, type_)
        case Ref(name=name):
            return f"Ref({class_name(name)!r})"
        case ObjectType() | OtherTag():
            raise AssertionError("only a class or an open union holds one")
        case _:
            assert_never(type_)


def _tagged(spec: Spec, union: UnionType) -> str:
    fields = spec.tag_fields(union)
    tags = [spec.constant(field.type) for field in fields]
    members = (f"{t!r}: {rule(spec, m)}" for t, m in zip(tags, union.known_members, strict=True))
    formerly = sorted({name for field in fields for name in field.formerly})
    kind = "STRING" if isinstance(tags[0], str) else "INTEGER"
    options = _keywords(formerly=formerly, open=union.open)
    return f"Tagged({', '.join([repr(union.tag), kind, '{' + ', '.join(members) + '}', *options])})"


def object_options(spec: Spec, type_: ObjectType) -> list[str]:
    no_null = [f for f in type_.fields if f.optional and not spec.allows_null(f.type)]
    return _keywords(
        forgives_null=[field.name for field in no_null if not field.refuses_null],
        null_is_absent=[field.name for field in no_null if field.null_is_absent],
        formerly=type_.renamed,
        open=type_.open,
        closed=type_.closed,
    )


def _keywords(**values: object) -> list[str]:
    return [f"{key}={value!r}" for key, value in values.items() if value]
