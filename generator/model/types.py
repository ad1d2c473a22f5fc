"""The kinds of type that a spec can describe.

Match on `Type` exhaustively, so that a new kind fails type checking wherever it needs work.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeAlias, assert_never

from ..errors import Position
from .constraints import Constraint, JsonType, ListLimits, StringLimits

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"


@dataclass(frozen=True)
class StringType:
    json_type: ClassVar[JsonType] = "string"
    constraints: tuple[Constraint, ...] = ()

    @cached_property
    def limits(self) -> StringLimits:
        return StringLimits.of(self.constraints)


@dataclass(frozen=True)
class NumberType:
    json_type: ClassVar[JsonType] = "number"
    integer: bool
    constraints: tuple[Constraint, ...] = ()


@dataclass(frozen=True)
class BooleanType:
    pass


@dataclass(frozen=True)
class NullType:
    pass


@dataclass(frozen=True)
class AnyType:
    pass


@dataclass(frozen=True, eq=False)
class ConstType:
    value: str | int | bool

    # Python holds that True == 1; the wire does not.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, ConstType) and repr(self.value) == repr(other.value)

    def __hash__(self) -> int:
        return hash(self.value)


@dataclass(frozen=True)
class EnumValue:
    value: str | int
    doc: str = ""


@dataclass(frozen=True)
class EnumType:
    """The values are all strings, or all integers."""

    values: tuple[EnumValue, ...]
    open: bool = False
    reserved: tuple[str | int, ...] = ()

    @property
    def base(self) -> StringType | NumberType:
        """What an open enum allows."""
        return _type_of_tags([each.value for each in self.values])


@dataclass(frozen=True)
class OtherTag:
    """Any string but these, or any integer if these are integers."""

    known: tuple[str | int, ...]

    @property
    def base(self) -> StringType | NumberType:
        return _type_of_tags(self.known)


def _type_of_tags(values: Sequence[str | int]) -> StringType | NumberType:
    return NumberType(integer=True) if values and isinstance(values[0], int) else StringType()


@dataclass(frozen=True)
class ListType:
    json_type: ClassVar[JsonType] = "array"
    item: Type
    constraints: tuple[Constraint, ...] = ()

    @cached_property
    def limits(self) -> ListLimits:
        return ListLimits.of(self.constraints)


@dataclass(frozen=True)
class TupleType:
    """An array that begins with exactly these items. With `rest`, any number of those follow."""

    items: tuple[Type, ...]
    rest: Type | None = None

    def item_at(self, index: int) -> Type | None:
        return self.items[index] if index < len(self.items) else self.rest


@dataclass(frozen=True)
class MapType:
    """`map<T>`. The spec's `object` is `map<any>`."""

    value: Type


@dataclass(frozen=True)
class UnionType:
    """Two or more distinct members, none of them written as a union.

    With a `tag`, every member is a `Ref` to an object whose required field of that name is a
    `const` that no other member has: all strings, or all integers. An open union has one more
    member, last: an open object whose only field is the tag, as an `OtherTag`.

    Without a tag, members may overlap.
    """

    members: tuple[Type, ...]
    tag: str | None = None

    @property
    def open(self) -> bool:
        return self.tag is not None and isinstance(self.members[-1], ObjectType)

    @property
    def known_members(self) -> tuple[Type, ...]:
        return self.members[:-1] if self.open else self.members


@dataclass(frozen=True)
class Ref:
    """A shape, by its key in `Spec.shapes`."""

    name: str


@dataclass(frozen=True)
class Given:
    """A value that the spec states, boxed because null is a value too."""

    value: Json = dataclasses.field(hash=False)


@dataclass(frozen=True)
class Option:
    """A setting for one output, as written. Only that output knows what it means."""

    text: str
    position: Position


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    position: Position = dataclasses.field(compare=False)
    optional: bool = False
    doc: str = ""
    default: Given | None = None
    example: Given | None = None
    unit: str = ""
    deprecated: str = ""
    formerly: tuple[str, ...] = ()
    options: Mapping[str, Option] = dataclasses.field(default_factory=dict, compare=False)
    unstable: bool = False
    null_is_absent: bool = False
    """Null may stand for absence. Set only on an optional field whose type has no null."""
    refuses_null: bool = dataclasses.field(default=False, compare=False)
    """It says `null_is_absent: false`, so not even a forgiving decoder takes null for absence."""
    inherited_from: str = dataclasses.field(default="", compare=False)
    """The shape in which it is written, if it came here through `extends`."""
    unchecked: str | None = None
    """In an imported document: a digest of the rules here that the model cannot express."""

    @property
    def wire_type(self) -> Type:
        """Its type on the wire, which includes null where that stands for absence."""
        if self.null_is_absent:
            return UnionType((*members_of(self.type), NullType()))
        return self.type


@dataclass(frozen=True)
class ObjectType:
    """A shape's whole type, a frame, or the last member of an open union. Never a field's type."""

    fields: tuple[Field, ...]
    exactly_one_of: tuple[str, ...] = ()
    """Optional fields. One whose null means absence is not present when it is null."""
    open: bool = False
    """Writers may send other keys, though never a field's former name."""
    reserved: tuple[str, ...] = ()
    closed: bool = False
    """Even tolerant readers refuse other keys."""

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    @cached_property
    def required(self) -> frozenset[str]:
        return frozenset(field.name for field in self.fields if not field.optional)

    @cached_property
    def renamed(self) -> dict[str, str]:
        """For each former name, the field's present name."""
        return {name: field.name for field in self.fields for name in field.formerly}


Type: TypeAlias = (
    StringType
    | NumberType
    | BooleanType
    | NullType
    | AnyType
    | ConstType
    | EnumType
    | OtherTag
    | ListType
    | TupleType
    | MapType
    | UnionType
    | Ref
    | ObjectType
)


class NamedTypes:
    """Types by the names that a `Ref` may hold. A `Spec` is one; the importer has its own."""

    def __init__(self, types: Mapping[str, Type]) -> None:
        self.types = types

    def resolve(self, type_: Type) -> Type:
        """The type behind any chain of references."""
        while isinstance(type_, Ref):
            type_ = self.types[type_.name]
        return type_

    def alternatives(self, type_: Type) -> list[Type]:
        """What a value may be, with unions opened through references. None is a union or `Ref`."""
        resolved = self.resolve(type_)
        if isinstance(resolved, UnionType):
            return [each for member in resolved.members for each in self.alternatives(member)]
        return [resolved]

    @cached_property
    def uses(self) -> Mapping[str, tuple[str, ...]]:
        """For each shape, the shapes that it names."""
        return {name: tuple(dict.fromkeys(references(each))) for name, each in self.types.items()}

    @cached_property
    def used_by(self) -> Mapping[str, list[str]]:
        """For each shape, the shapes that name it."""
        users: dict[str, list[str]] = {name: [] for name in self.types}
        for user, used in self.uses.items():
            for name in used:
                users[name].append(user)
        return users


def parts(type_: Type) -> tuple[Type, ...]:
    """The types written directly inside this one. References are not followed."""
    match type_:
        case ListType(item=inner) | MapType(value=inner):
            return (inner,)
        case TupleType(items=items, rest=rest):
            return (*items, rest) if rest else items
        case UnionType(members=members):
            return members
        case ObjectType(fields=fields):
            return tuple(field.type for field in fields)
        case StringType() | NumberType() | BooleanType() | NullType() | AnyType():
            return ()
        case ConstType() | EnumType() | OtherTag() | Ref():
            return ()
        case _:
            assert_never(type_)


def members_of(type_: Type) -> tuple[Type, ...]:
    """Any type seen as a union. References are not followed."""
    return type_.members if isinstance(type_, UnionType) else (type_,)


def holds_null(alternative: Type) -> bool:
    """For a type that is no union or reference."""
    return isinstance(alternative, NullType | AnyType)


def references(type_: Type) -> Iterator[str]:
    """The shapes that this type names, in the order written, with repeats."""
    if isinstance(type_, Ref):
        yield type_.name
    for part in parts(type_):
        yield from references(part)


def constraints_of(type_: Type) -> tuple[Constraint, ...]:
    """Those on this type itself, in the order in which `CONSTRAINTS` lists them."""
    return type_.constraints if isinstance(type_, StringType | NumberType | ListType) else ()


def unconstrained(type_: Type) -> Type:
    cleared: dict[str, Any] = {"constraints": ()} if constraints_of(type_) else {}
    return dataclasses.replace(type_, **cleared)
