"""A spec in the making: the model's types, with the notes that the printer writes beside them.

Every schema becomes a shape, even a field's plain `string`, so a type holds other types only by
`Ref`. That gives each one room for its doc, its place in the source and its comments, and lets a
late step mend it for all its users at once. Most shapes have no name, and are printed in place.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from ..errors import Position
from ..model.spec import Direction
from ..model.types import (
    AnyType,
    ConstType,
    EnumType,
    Field,
    MapType,
    NamedTypes,
    ObjectType,
    Ref,
    Type,
    UnionType,
    parts,
)
from ..values.explaining import Explainer
from .read.documents import Notices, Place

NOWHERE = Position("", 1, 1)
"""A part has a position only once it is printed and loaded."""
ANY_OBJECT = MapType(AnyType())
DEPRECATED = "Do not use it."
"""A document marks a part as deprecated with a flag, and a spec with a sentence."""


@dataclass(eq=False)
class DraftShape:
    """Making one, or a copy with `replace`, adds it to its draft. Compared by identity."""

    draft: Draft = field(repr=False)
    type: Type
    place: Place | None = None
    name: str = ""
    """The source's name for it, if the source refers to it."""
    title: str = ""
    """A name to prefer, should it need one."""
    doc: str = ""
    extends: list[DraftShape] = field(default_factory=list)
    """As in the model, its type already has the fields of these shapes."""
    generations: int = 0
    """The length of its longest chain of bases."""
    closed: bool = False
    """The source refuses other keys in so many words."""
    keys: dict[str, Any] = field(default_factory=dict)
    """Its other annotations, as they are printed: `default`, `deprecated`, `examples`..."""
    comments: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.ref = Ref(str(len(self.draft.shapes)))
        self.draft.shapes[self.ref] = self

    @property
    def resolved(self) -> DraftShape:
        """The shape behind any references."""
        shape = self
        while isinstance(shape.type, Ref):
            shape = self.draft.shapes[shape.type]
        return shape

    @property
    def object(self) -> ObjectType | None:
        """Its type, if that is an object with declared fields, or refers to one."""
        return type_ if isinstance(type_ := self.resolved.type, ObjectType) else None

    @property
    def fields(self) -> dict[str, Field]:
        return found.by_name if (found := self.object) else {}

    @property
    def own_fields(self) -> list[Field]:
        """Those that it does not have from a base."""
        inherited = {key: each for base in self.extends for key, each in base.fields.items()}
        return [each for key, each in self.fields.items() if inherited.get(key) != each]

    @property
    def is_open(self) -> bool:
        return bool((found := self.object) and found.open)

    @property
    def exactly_one_of(self) -> tuple[str, ...]:
        return found.exactly_one_of if (found := self.object) else ()

    @property
    def values(self) -> dict[Any, str]:
        """Those of an enum or a constant, each with its doc. References are not followed."""
        if isinstance(self.type, EnumType):
            return {each.value: each.doc for each in self.type.values}
        return {self.type.value: ""} if isinstance(self.type, ConstType) else {}

    @property
    def listed_values(self) -> dict[Any, str]:
        """Its `values`, if it takes no others."""
        return {} if isinstance(self.type, EnumType) and self.type.open else self.values

    @property
    def parts(self) -> list[DraftShape]:
        """The shapes that its own type names."""
        inner = (self.type, *parts(self.type))
        return [self.draft.shapes[each] for each in inner if isinstance(each, Ref)]

    @property
    def members(self) -> list[DraftShape]:
        return self.parts if isinstance(self.type, UnionType) else []

    @property
    def alternatives(self) -> list[DraftShape]:
        """What it may be, with references followed and unions opened, even circular ones."""
        if not isinstance((shape := self.resolved).type, UnionType):
            return [shape]
        found, seen, waiting = [], set(), [shape]
        while waiting:
            if (each := waiting.pop().resolved) not in seen:
                seen.add(each)
                waiting += reversed(each.members)
                found += [] if each.members else [each]
        return found

    def at(self, key: str) -> DraftShape | None:
        """The shape of one of its fields."""
        return self.draft.shapes[found.type] if (found := self.fields.get(key)) else None

    def accepts(self, value: Any) -> bool:
        """Whether the loader would take the value as its example."""
        return not Explainer(self.draft, limit=1).faults(self.type, value)

    def set_fields(self, fields: Iterable[Field]) -> None:
        assert isinstance(self.type, ObjectType)
        self.type = replace(self.type, fields=tuple(fields))

    def change_field(self, key: str, **changes: Any) -> None:
        self.set_fields((self.fields | {key: replace(self.fields[key], **changes)}).values())

    def fields_without(self, *keys: str | None) -> tuple[Field, ...]:
        return tuple(each for key, each in self.fields.items() if key not in keys)

    def widen(self, place: Place, text: str) -> None:
        """Says, in a notice and in the spec, that it takes more than its schema does."""
        self.draft.notices.widened(place, text)
        self.comments.append(widened_comment(place, text))


@dataclass(eq=False)
class DraftMessage:
    """It has a `payload`, a whole `frame` or neither."""

    direction: Direction
    type: str
    place: Place | None = None
    file: str = "messages"
    """Without its suffix."""
    doc: str = ""
    payload: DraftShape | None = None
    frame: DraftShape | None = None
    returns: DraftShape | None = None
    keys: dict[str, Any] = field(default_factory=dict)
    """Every other key as it is printed: `name`, `lands_as`, `refusals`, `examples`..."""
    comments: list[str] = field(default_factory=list)
    schema: Place | None = None
    """That of its whole frame, which `place` may only refer to."""
    optional_tag: Place | None = None
    """Its tag's schema, if the source does not require the tag."""

    @property
    def shapes(self) -> list[DraftShape]:
        return [each for each in (self.payload, self.frame, self.returns) if each]


@dataclass
class _CurrentTypes(Mapping[str, Type]):
    """Each shape's type as it is now, since shapes still change."""

    shapes: Mapping[Type, DraftShape]

    def __getitem__(self, name: str) -> Type:
        return self.shapes[Ref(name)].type

    def __iter__(self) -> Iterator[str]:
        return (each.ref.name for each in self.shapes.values())

    def __len__(self) -> int:
        return len(self.shapes)


@dataclass(eq=False)
class Draft(NamedTypes):
    place: Place
    notices: Notices
    shapes: dict[Type, DraftShape] = field(default_factory=dict)
    """By their `Ref`s. Only those that are reached get printed."""
    protocol: dict[str, Any] = field(default_factory=dict)
    """As it is printed, but for the fields of `envelopes` and `connection`."""
    envelopes: dict[str, tuple[Field, ...]] = field(default_factory=dict)
    connection: dict[str, tuple[Field, ...]] = field(default_factory=dict)
    connection_place: Place | None = None
    messages: list[DraftMessage] = field(default_factory=list)
    spare: list[DraftShape] = field(default_factory=list)
    """Shapes to keep though no message reaches them."""
    comments: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        super().__init__(_CurrentTypes(self.shapes))

    def add(self, type_: Type, place: Place | None = None) -> DraftShape:
        return DraftShape(self, type_, place)

    def union(self, members: Iterable[DraftShape], place: Place | None = None) -> DraftShape:
        return self.add(UnionType(tuple(each.ref for each in members)), place)

    @property
    def protocol_shapes(self) -> list[DraftShape]:
        groups = (*self.envelopes.values(), *self.connection.values())
        return [self.shapes[each.type] for fields in groups for each in fields]

    def alternatives(self, type_: Type) -> list[Type]:
        """Unlike a spec, a draft may have a union that holds itself."""
        if isinstance(type_, Ref):
            return [each.type for each in self.shapes[type_].alternatives]
        return super().alternatives(type_)


def reached(roots: Iterable[DraftShape], but: Container[DraftShape] = ()) -> Iterator[DraftShape]:
    """The roots and all that they are made of, each once, nearest first."""
    seen, waiting = set(), deque(roots)
    while waiting:
        if (each := waiting.popleft()) not in seen and each not in but:
            seen.add(each)
            yield each
            if each.extends:
                waiting += (*each.extends, *(each.draft.shapes[f.type] for f in each.own_fields))
            else:
                waiting += each.parts


def where(place: Place) -> str:
    return f"{PurePosixPath(place.file).name}#{place.pointer}"


def widened_comment(place: Place, text: str) -> str:
    return f"Widened: {text} ({where(place)})"
