"""How much the simplest value of a type holds, so that strategies can keep within bounds.

The simplest value takes the cheapest member of each union and of each `exactly_one_of`. It
costs more than any of its parts. So shapes are measured cheapest first, and need no recursion.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..model.spec import Spec
from ..model.types import ListType, ObjectType, Ref, StringType, Type, UnionType

MAX_VALUES = 100_000
MAX_LEVELS = 200
# Hypothesis caps the data of a test case, and this many fields stay well below the cap.
MAX_DRAWN_FIELDS = 150
_CHARACTERS_IN_A_VALUE = 100


class Bulk(NamedTuple):
    values: int = 1
    levels: int = 0
    fields: int = 0
    """The fields of every object in it. Absent ones count, since each takes a draw."""

    @property
    def excess(self) -> str | None:
        """Why such a value is too large to draw, or None if it is not."""
        if self.values > MAX_VALUES:
            return f"holds more than {MAX_VALUES:,} values"
        return f"nests more than {MAX_LEVELS} levels" if self.levels > MAX_LEVELS else None


class Bulks:
    def __init__(self, spec: Spec, cost: Callable[[Type], float]) -> None:
        self._spec, self._cost = spec, cost
        self._shapes: dict[str, Bulk] = {}
        # An alias or a union costs the same as what it leads to, and must come after it.
        for shape in sorted(
            spec.shapes.values(),
            key=lambda each: (cost(each.type), isinstance(each.type, Ref | UnionType)),
        ):
            self._shapes[shape.name] = self.of(shape.type)

    def of(self, type_: Type) -> Bulk:
        match type_:
            case StringType():
                return Bulk(1 + type_.limits.min_length // _CHARACTERS_IN_A_VALUE)
            case ListType(item=item) if count := type_.limits[0]:
                each = self.of(item)
                return Bulk(1 + count * each.values, 1 + each.levels, each.fields)
            case UnionType(members=members):
                return self.of(min(members, key=self._cost))
            case Ref(name=name):
                while name not in self._shapes:
                    match self._spec.shapes[name].type:
                        case Ref(name=target):
                            name = target
                        case UnionType() as union:
                            return self.of(union)
                        case _:
                            # Only costs that have reached their cap are out of order.
                            return Bulk(MAX_VALUES + 1)
                return self._shapes[name]
            case ObjectType():
                types = {field.name: field.type for field in type_.fields}
                present = [field.type for field in type_.fields if not field.optional]
                if type_.exactly_one_of:
                    present.append(
                        min(map(types.__getitem__, type_.exactly_one_of), key=self._cost)
                    )
                parts = [self.of(each) for each in present]
                return Bulk(
                    1 + sum(each.values for each in parts),
                    1 + max((each.levels for each in parts), default=0),
                    len(types) + sum(each.fields for each in parts),
                )
            case _:
                return Bulk()
