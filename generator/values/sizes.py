"""How large the smallest value of each type is.

The loader refuses a shape that has none. Samples and strategies take the smallest way out of a
union or a choice of fields, which ends because a value is always larger than each of its parts.
"""

import math
from functools import lru_cache
from typing import assert_never

from ..model.spec import Spec
from ..model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    Type,
    UnionType,
)

# Sizes can double from one shape to the next. Past this they are all just too large.
_HUGE = 2**62


class Sizes:
    """A size counts one for each value, and one for each character that `min_length` demands."""

    def __init__(self, spec: Spec) -> None:
        self._shapes: dict[str, float] = dict.fromkeys(spec.shapes, math.inf)
        # Each round revisits only the users of what shrank, so a cycle needs no recursion.
        pending = list(spec.shapes)
        while pending:
            shrunk = [name for name in pending if self._shrinks(name, spec.shapes[name].type)]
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
            case UnionType(members=members):
                return min(map(self.of, members))
            case Ref(name=name):
                return self._shapes[name]
            case ObjectType():
                return _capped(1 + sum(self.of(each.type) for each in self.fields(type_)))
            case _:
                assert_never(type_)

    def fields(self, type_: ObjectType) -> list[Field]:
        """Those that the smallest value has. Of equally small choices, the first is taken."""
        chosen = None
        if type_.exactly_one_of:
            types = {field.name: field.type for field in type_.fields}
            chosen = min(type_.exactly_one_of, key=lambda name: self.of(types[name]))
        return [field for field in type_.fields if not field.optional or field.name == chosen]


@lru_cache(maxsize=4)
def sizes_of(spec: Spec) -> Sizes:
    """Shared by the outputs of one run."""
    return Sizes(spec)


def _capped(size: float) -> float:
    return size if size == math.inf else min(size, _HUGE)
