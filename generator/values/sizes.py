"""How large the smallest value of each type is.

The loader refuses a shape that has none. Samples and strategies take the smallest way out of a
union or a choice of fields, which ends because a value is always larger than each of its parts.
"""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple, assert_never

from ..model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    ListType,
    MapType,
    NamedTypes,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
    members_of,
)

# Sizes can double from one shape to the next. Past this they are all just too large.
_HUGE = 2**62
_CHARACTERS_IN_A_VALUE = 100


class Bulk(NamedTuple):
    """How much a smallest value holds. A long string counts as several values."""

    values: int = 1
    levels: int = 0
    fields: int = 0
    """The fields of every object in it, even absent ones."""


class Sizes:
    """A size counts one for each value, and one for each character that `min_length` demands."""

    def __init__(self, spec: NamedTypes) -> None:
        self._spec = spec
        self._choices: dict[str, Type] = {}
        self._shapes: dict[str, float] = dict.fromkeys(spec.types, math.inf)
        # Each round revisits only the users of what shrank, so a cycle needs no recursion.
        pending = list(spec.types)
        while pending:
            shrunk = [name for name in pending if self._shrinks(name, spec.types[name])]
            pending = list(dict.fromkeys(user for name in shrunk for user in spec.used_by[name]))

    def _shrinks(self, name: str, type_: Type) -> bool:
        before, self._shapes[name] = self._shapes[name], self.of(type_)
        return self._shapes[name] < before

    def of(self, type_: Type) -> float:
        """Infinite for a type that has no finite value."""
        match type_:
            case StringType():
                return 1 + type_.limits.min_length
            case NumberType() | BooleanType() | NullType() | AnyType() | MapType():
                return 1
            case ConstType() | EnumType():
                return 1
            case OtherTag():
                # Counted as large, so that an example shows a member that the spec names.
                return 50
            case ListType(item=item):
                count, _ = type_.limits
                return _capped(1 + count * self.of(item)) if count else 1
            case TupleType(items=items):
                return _capped(1 + sum(map(self.of, items)))
            case UnionType(members=members):
                return min(map(self.of, members))
            case Ref(name=name):
                return self._shapes[name]
            case ObjectType():
                return _capped(1 + sum(self.of(each.type) for each in self.fields(type_)))
            case _:
                assert_never(type_)

    def is_finite(self, type_: Type) -> bool:
        return self.of(type_) < math.inf

    def smallest_alternative(self, type_: Type) -> Type:
        # A loop, since a chain of aliases at each level would exhaust the stack.
        while isinstance(type_, Ref | UnionType):
            if isinstance(type_, UnionType):
                type_ = min(type_.members, key=self.of)
                continue
            # Remembered for a shape, since many messages may share one large union.
            if (name := type_.name) not in self._choices:
                self._choices[name] = min(members_of(self._spec.types[name]), key=self.of)
            type_ = self._choices[name]
        return type_

    def bulk(self, type_: Type) -> Bulk:
        return self._bulk(type_, self._bulks)

    @cached_property
    def _bulks(self) -> dict[int, Bulk]:
        """By the id of each shape's smallest alternative. Small ones go first: they are parts."""
        known: dict[int, Bulk] = {}
        for name in sorted(self._shapes, key=self._shapes.__getitem__):
            known[id(self.smallest_alternative(Ref(name)))] = self._bulk(Ref(name), known)
        return known

    def _bulk(self, type_: Type, known: dict[int, Bulk]) -> Bulk:
        if self.of(type_) >= _HUGE:
            return Bulk(_HUGE)
        match type_ := self.smallest_alternative(type_):
            case _ if id(type_) in known:
                return known[id(type_)]
            case StringType():
                return Bulk(1 + type_.limits.min_length // _CHARACTERS_IN_A_VALUE)
            case ListType(item=item) if count := type_.limits.min_items:
                each = self._bulk(item, known)
                return Bulk(1 + count * each.values, 1 + each.levels, each.fields)
            case TupleType(items=items):
                return _holding([self._bulk(each, known) for each in items])
            case ObjectType():
                parts = [self._bulk(each.type, known) for each in self.fields(type_)]
                return _holding(parts, len(type_.fields))
            case _:
                return Bulk()

    def fields(self, type_: ObjectType) -> list[Field]:
        """Those that the smallest value has. Of equally small choices, the first is taken."""
        chosen = None
        if type_.exactly_one_of:
            types = {field.name: field.type for field in type_.fields}
            chosen = min(type_.exactly_one_of, key=lambda name: self.of(types[name]))
        return [field for field in type_.fields if not field.optional or field.name == chosen]


@lru_cache(maxsize=4)
def sizes_of(spec: NamedTypes) -> Sizes:
    """Shared by the outputs of one run."""
    return Sizes(spec)


def _holding(parts: list[Bulk], own_fields: int = 0) -> Bulk:
    return Bulk(
        1 + sum(each.values for each in parts),
        1 + max((each.levels for each in parts), default=0),
        own_fields + sum(each.fields for each in parts),
    )


def _capped(size: float) -> float:
    return size if size == math.inf else min(size, _HUGE)
