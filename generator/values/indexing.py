"""The spec's types, rearranged so that `explaining.py` can walk a value quickly.

A log may hold a million bad frames, so what depends only on a type is worked out once. Most of a
bad frame is good, so each type also lists the values that surely fit it, in forms that take one
`in` to test. The walk skips those. Any other value gets the full check.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..model.types import (
    AnyType,
    ConstType,
    EnumType,
    ListType,
    MapType,
    NamedTypes,
    NumberType,
    ObjectType,
    OtherTag,
    Type,
    constraints_of,
)
from .scalars import integers_in, is_a
from .wording import constants, describe, listed

_SAMPLE_OF_EACH_CLASS: tuple[object, ...] = ("", 0, 0.5, True, None, [], {})
# Stands in for a missing bound, since a range needs two ends.
_FAR = 2**61


class Choice:
    """A type, as the list of its alternatives. A type that is no union has one."""

    def __init__(self, alternatives: list[Type]) -> None:
        self.alternatives = alternatives
        self.by_class: dict[type, list[Type]] = {}
        """The alternatives that a value of each Python class might be."""
        for each in alternatives:
            for cls in _classes_of(each):
                self.by_class.setdefault(cls, []).append(each)

        # Values that surely fit.
        self.classes = frozenset(cls for each in alternatives for cls in _classes_that_fit(each))
        self.strings = dict.fromkeys(e for e in constants(alternatives) if isinstance(e, str))
        numbers = (each for each in alternatives if isinstance(each, NumberType))
        self.integers = next((integers_in(each, _FAR) for each in numbers), range(0))

        self.only_object: IndexedObject | None = None
        """Set if a dict can be no other alternative."""
        self.tag: tuple[str, Choice] | None = None
        """The key that tells the objects apart, if one does, and the values that it may have."""
        self.tagged: Sequence[tuple[Type, ObjectType]] = ()
        """Those objects, each paired with the type of its tag."""

    @cached_property
    def in_words(self) -> str:
        return listed(word for each in self.alternatives for word in describe(each))

    @cached_property
    def is_constant(self) -> bool:
        return all(isinstance(each, ConstType) for each in self.alternatives)


@dataclass(slots=True)
class IndexedObject:
    type: ObjectType
    required: frozenset[str]
    renamed: dict[str, str]
    """For each former name, the field's present name."""
    fields: "dict[str, tuple[frozenset[object], Choice]] | None" = None
    """For each field, the classes that surely fit it, and its type. See `TypeIndex.fields`."""


class TypeIndex:
    """Indexes each type when it is first asked for."""

    def __init__(self, spec: NamedTypes) -> None:
        self._spec = spec
        # Keyed by id, because hashing a type would walk all of it. Each entry holds its type, so
        # that the id cannot be reused.
        self._choices: dict[int, tuple[Choice, Type]] = {}
        self._objects: dict[int, IndexedObject] = {}

    def choice(self, type_: Type) -> Choice:
        if entry := self._choices.get(id(type_)):
            return entry[0]
        alternatives = list({id(each): each for each in self._spec.alternatives(type_)}.values())
        choice = Choice(alternatives)
        self._choices[id(type_)] = choice, type_
        objects = [each for each in alternatives if isinstance(each, ObjectType)]
        if not objects or any(isinstance(each, MapType | AnyType) for each in alternatives):
            return choice
        if len(objects) == 1:
            choice.only_object = self.of_object(objects[0])
            return choice
        tags = [self._possible_tags(each) for each in objects]
        for key in tags[0]:
            types = [each[key] for each in tags if key in each]
            if len(set(types)) == len(objects):
                choice.tag = key, Choice(types)
                choice.tagged = list(zip(types, objects, strict=True))
                break
        return choice

    def fields(self, indexed: IndexedObject) -> dict[str, tuple[frozenset[object], Choice]]:
        """Fills in `indexed.fields`. This waits for first use, because types may be recursive."""
        fields = {}
        for field in indexed.type.fields:
            choice = self.choice(field.type)
            # Null is allowed here and not in the choice, so that no message offers it.
            null: set[object] = {type(None)} if field.null_is_absent else set()
            fields[field.name] = choice.classes | null, choice
        indexed.fields = fields
        return fields

    def of_object(self, type_: ObjectType) -> IndexedObject:
        if id(type_) not in self._objects:
            required = frozenset(field.name for field in type_.fields if not field.optional)
            renamed = {name: field.name for field in type_.fields for name in field.formerly}
            self._objects[id(type_)] = IndexedObject(type_, required, renamed)
        return self._objects[id(type_)]

    def _possible_tags(self, type_: ObjectType) -> dict[str, Type]:
        required = {f.name: self._spec.resolve(f.type) for f in type_.fields if not f.optional}
        return {k: each for k, each in required.items() if isinstance(each, ConstType | OtherTag)}


def _classes_of(alternative: Type) -> list[type]:
    """The Python classes that a value of this type may have."""
    match alternative:
        case NumberType():
            return [int, float]
        case ConstType(value=constant):
            return [type(constant), float] if type(constant) is int else [type(constant)]
        case EnumType() | OtherTag():
            return _classes_of(alternative.base)
    return [type(each) for each in _SAMPLE_OF_EACH_CLASS if is_a(alternative, each)]


def _classes_that_fit(alternative: Type) -> list[type]:
    """The Python classes of which every value fits."""
    match alternative:
        case ListType(item=AnyType()) | MapType(value=AnyType()):
            pass
        case ConstType() | EnumType() | OtherTag() | ObjectType() | ListType() | MapType():
            return []
    if constraints_of(alternative):
        return []
    return [type(each) for each in _SAMPLE_OF_EACH_CLASS if is_a(alternative, each)]
