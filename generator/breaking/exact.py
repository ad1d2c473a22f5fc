"""Types that the search reads exactly and in a spec of their own, whoever its reader is.

They say which frames are some other message: a frame is first matched with no leniency.
"""

from dataclasses import dataclass, replace

from ..model.spec import Spec
from ..model.types import ListType, MapType, ObjectType, Ref, Type, UnionType


class ExactObject(ObjectType):
    """Takes no former name, and no unknown key unless it is open."""


@dataclass(frozen=True)
class _ExactRef(Ref):
    spec: Spec


def exactly(spec: Spec, type_: Type) -> Type:
    match type_:
        case Ref(name=name):
            return _ExactRef(name, spec)
        case ListType(item=item):
            return replace(type_, item=exactly(spec, item))
        case MapType(value=value):
            return MapType(exactly(spec, value))
        case UnionType(members=members):
            return UnionType(tuple(exactly(spec, each) for each in members))
        case ObjectType(fields=fields):
            fields = tuple(replace(each, type=exactly(spec, each.type)) for each in fields)
            return ExactObject(fields, type_.exactly_one_of, type_.open)
        case _:
            return type_


def alternatives(reader: Spec, type_: Type) -> list[Type]:
    """`Spec.alternatives`, for a type that may hold exact ones."""
    if isinstance(type_, _ExactRef):
        return [exactly(type_.spec, each) for each in type_.spec.alternatives(type_)]
    if isinstance(type_, UnionType):
        return [each for member in type_.members for each in alternatives(reader, member)]
    return reader.alternatives(type_)
