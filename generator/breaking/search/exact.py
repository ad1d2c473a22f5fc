"""Types that carry their own spec and their own strictness into a search.

A search reads "their" types as its reader does, perhaps tolerantly. But a decoder first chooses a
message or a union's member without passing over unknown keys. `exactly` marks such a type.
"""

from dataclasses import dataclass, replace
from functools import partial

from ...model.spec import Spec
from ...model.types import ListType, MapType, ObjectType, Ref, Type, UnionType


class ExactObject(ObjectType):
    """Takes no former name, and no unknown key unless it is open."""


class ExactWithFormerNames(ObjectType):
    """Takes former names, but no unknown key unless it is open."""


@dataclass(frozen=True)
class _ExactRef(Ref):
    spec: Spec
    former_names: bool


def exactly(spec: Spec, type_: Type, former_names: bool = False) -> Type:
    inner = partial(exactly, spec, former_names=former_names)
    match type_:
        case Ref(name=name):
            return _ExactRef(name, spec, former_names)
        case ListType(item=item):
            return replace(type_, item=inner(item))
        case MapType(value=value):
            return MapType(inner(value))
        case UnionType(members=members):
            return UnionType(tuple(inner(each) for each in members))
        case ObjectType(fields=fields):
            fields = tuple(replace(each, type=inner(each.type)) for each in fields)
            kind = ExactWithFormerNames if former_names else ExactObject
            return kind(fields, type_.exactly_one_of, type_.open)
        case _:
            return type_


def alternatives(reader: Spec, type_: Type) -> list[Type]:
    """`Spec.alternatives`, for a type that may hold exact ones."""
    if isinstance(type_, _ExactRef):
        return [
            exactly(type_.spec, each, type_.former_names) for each in type_.spec.alternatives(type_)
        ]
    if isinstance(type_, UnionType):
        return [each for member in type_.members for each in alternatives(reader, member)]
    return reader.alternatives(type_)
