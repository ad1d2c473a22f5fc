"""A type as the list of its alternatives, with what the explainer asks of it worked out once.

A log may hold a million bad frames, and most of each is good. So a choice also lists the values
that surely fit, in forms that take one `in` to test. Without this such a log takes twice as long.
"""

from __future__ import annotations

from functools import cached_property

from ..model.types import (
    AnyType,
    BooleanType,
    ConstType,
    ListType,
    MapType,
    NamedTypes,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    StringType,
    Type,
)
from .scalars import integers_in
from .wording import constants, describe, listed

_CLASSES_THAT_FIT: dict[Type, tuple[type, ...]] = {
    StringType(): (str,),
    NumberType(integer=True): (int,),
    NumberType(integer=False): (int, float),
    BooleanType(): (bool,),
    NullType(): (type(None),),
    ListType(AnyType()): (list,),
    MapType(AnyType()): (dict,),
    AnyType(): (str, int, float, bool, type(None), list, dict),
}
# Stands in for a missing bound, since a range needs two ends.
_FAR = 2**61


class Choice:
    """A type that is no union has one alternative."""

    def __init__(self, spec: NamedTypes, alternatives: list[Type]) -> None:
        self.alternatives = list({id(each): each for each in alternatives}.values())
        self.objects = [each for each in self.alternatives if isinstance(each, ObjectType)]
        others = [each for each in self.alternatives if not isinstance(each, ObjectType)]

        # Values that surely fit.
        self.classes = {cls for each in others for cls in _CLASSES_THAT_FIT.get(each, ())}
        self.strings = dict.fromkeys(e for e in constants(others) if isinstance(e, str))
        numbers = (each for each in others if isinstance(each, NumberType))
        self.integers = next((integers_in(each, _FAR) for each in numbers), range(0))

        rivals = [] if any(isinstance(e, MapType | AnyType) for e in others) else self.objects
        self.only_object = rivals[0] if len(rivals) == 1 else None
        """Set if a dict can be no other alternative."""
        self.tag = _tag(spec, rivals) if len(rivals) > 1 else None
        """The key that tells the objects apart, if one does, and its type in each of them."""

    @cached_property
    def in_words(self) -> str:
        return listed(word for each in self.alternatives for word in describe(each))

    @cached_property
    def is_constant(self) -> bool:
        return all(isinstance(each, ConstType) for each in self.alternatives)


def _tag(spec: NamedTypes, objects: list[ObjectType]) -> tuple[str, Choice] | None:
    for key in objects[0].by_name:
        types = (spec.resolve(each.by_name[key].type) for each in objects if key in each.required)
        tags: list[Type] = [each for each in types if isinstance(each, ConstType | OtherTag)]
        if len(set(tags)) == len(objects):
            return key, Choice(spec, tags)
    return None
