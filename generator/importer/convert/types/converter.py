"""JSON Schemas as shapes of the model's types.

Each value's schemas are first gathered through `$ref` and `allOf` into one `Conjunction`. If that
says no more than one of its references does, it becomes a reference to a named shape. Otherwise it
is built anew: a union by joining each member with the rest, listed values by `literals`, and
anything else kind by kind. Named shapes wait in a queue, so neither cycles nor long chains recurse.

Steps that need other shapes to be complete come last: `extends`, a union's tag, whether a `oneOf`'s
members overlap, and whether defaults and examples fit.

A shape takes every value that its schemas do, as long as its keys are declared. Where it takes
more, that is a notice and a comment. Throughout this package, None stands for "no value fits".
"""

import math
import re
from collections import deque
from collections.abc import Sequence

from ....errors import WiresmithError
from ....loader.resolve.structure import MAX_ALTERNATIVES
from ....model.types import (
    AnyType,
    BooleanType,
    NullType,
    NumberType,
    Ref,
    StringType,
    Type,
    UnionType,
)
from ...draft import Draft, DraftShape, where
from ...read.documents import NARROWER, Place
from ...read.sources import Dialect, source_name
from .annotations import describe, keep_fitting_values, null_is_absent
from .conjunctions import UNIONS, Conjunction, Parts, kinds_named
from .constraints import constrained
from .containers import Containers, inherit
from .discriminators import Discriminator
from .literals import literals, open_enum, values_of
from .unions import PendingUnion, finish_unions, other_tags, presences, union_of
from .unsupported import Widenings, shown, unsupported_keywords

MAX_SHAPES = 500_000
_MAX_DEPTH = 24
# Each base of a chain repeats the work for all before it, so a longer one is written flat.
_MAX_INHERITED_LAYERS = 100


class Converter:
    """Converts the schemas of one document, each once, and only those that are reached.

    `own` lists the files if they are our own outputs, whose form is kept and not simplified.
    """

    def __init__(self, draft: Draft, dialect: Dialect, own: Sequence[Place] = ()) -> None:
        self.draft, self._own = draft, own
        self._refs_hide = not re.search("2019|2020", dialect)
        self._has_nullable = dialect == "openapi-3.0"
        self._converted: dict[Place, DraftShape] = {}
        self._named: dict[Parts, Ref] = {}
        self._conjunctions: dict[Parts, Conjunction] = {}
        self._discriminators: dict[Place, Discriminator] = {}
        self._origins: dict[Type, Parts] = {}
        """The schemas that each field's shape is from."""
        self._waiting: deque[Parts] = deque()
        self._building: list[Parts] = []
        self._recursive: set[Parts] = set()
        self._exact: set[DraftShape] = set()
        self._count = 0
        # Work that waits until every shape is built.
        self._heirs: list[tuple[int, DraftShape, list[Ref]]] = []
        self._unions: list[PendingUnion] = []
        self._values: list[tuple[DraftShape, dict[str, list[Place]]]] = []

    def convert(self, place: Place) -> DraftShape:
        """What a field with this schema would be. The result is shared: copy before changing."""
        if place not in self._converted:
            self._converted[place] = self._shape_or_any((*self._pin(place), place))
            self._finish()
        return self._converted[place]

    def named(self, place: Place) -> DraftShape:
        """The named shape that a `$ref` to this schema would lead to."""
        ref = self._reference((place,))
        self._finish()
        return self.draft.shapes[ref]

    def _finish(self) -> None:
        shapes = self.draft.shapes
        while self._waiting:
            parts = self._waiting.popleft()
            stand_in, built = shapes[self._named[parts]], self._shape_or_any(parts)
            if built.resolved is stand_in:
                built.type = AnyType()
                built.widen(parts[-1], "this schema is only a reference to itself; any is taken")
            built.name, built.ref, shapes[stand_in.ref] = stand_in.name, stand_in.ref, built
        # A base has fewer schemas than its heirs, so it is complete before them.
        for _, heir, bases in sorted(self._heirs, key=lambda each: each[0]):
            inherit(heir, [shapes[each].resolved for each in bases], self._origins)
        finish_unions(self._unions, self._exact)
        for shape, values in self._values:
            keep_fitting_values(shape, values)
        self._heirs, self._unions, self._values = [], [], []

    def _conjunction(self, parts: Parts) -> Conjunction:
        if parts not in self._conjunctions:
            self._conjunctions[parts] = Conjunction(parts, self._refs_hide)
        return self._conjunctions[parts]

    def _discriminator(self, holder: Place) -> Discriminator:
        if holder not in self._discriminators:
            found = Discriminator(holder, self._conjunction, self.draft.notices)
            self._discriminators[holder] = found
        return self._discriminators[holder]

    def _pin(self, place: Place) -> Parts:
        """For a member of a union with a discriminator, the schema that fixes its tag."""
        holder = place.parent.parent if place.parent and place.parent.key in UNIONS else None
        if self._own or holder is None or "discriminator" not in holder:
            return ()
        return self._discriminator(holder).pin(place)

    def _subtypes(self, parts: Parts, schemas: Conjunction) -> DraftShape | None:
        """A base with a discriminator stands for the union of its subtypes."""
        for place in schemas.each("discriminator", (str, dict)):
            found = self._discriminator(holder := place.parent or place)
            if found.subtypes and parts == (holder,):
                members = [self.draft.add(self._reference(each)) for each in found.variants()]
                if union := union_of(members):
                    self._unions.append(PendingUnion(union, place, members, found.tag))
                return union
            is_pinned = any(each.parent == place for each in parts)
            if (
                found.subtypes
                and not is_pinned
                and schemas.layers.keys().isdisjoint(found.subtypes)
            ):
                text = "the subtypes are not checked where other schemas add to this base"
                for each in found.subtypes:
                    self.draft.notices.widened(each, text)
        return None

    def _reference(self, parts: Parts) -> Ref:
        # `event.json` and `command.json` each hold a copy of a shape that both directions use.
        if len(parts) == 1 and parts[0].path[:-1] == ("$defs",) and parts[0].root in self._own[1:]:
            parts = (self._own[0].at(parts[0].pointer) or parts[0],)
        if parts not in self._named:
            stand_in = DraftShape(self.draft, AnyType(), name=source_name(parts[-1]))
            self._named[parts] = stand_in.ref
            self._waiting.append(parts)
        return self._named[parts]

    def _shape_or_any(self, parts: Parts) -> DraftShape:
        if (shape := self._shape(parts)) is None:
            shape = self.draft.add(AnyType(), parts[-1])
            shape.widen(parts[-1], "no value fits this schema; any is taken")
        return shape

    def _inner(self, parts: Parts, required: bool) -> DraftShape | None:
        """The shape of a field, an item or a map's value. A required one is never None."""
        if not parts:
            return self.draft.add(AnyType())
        if shape := self._shape_or_any(parts) if required else self._shape(parts):
            self._origins[shape.ref] = parts
        return shape

    def _shape(self, parts: Parts, described_by: Parts = ()) -> DraftShape | None:
        """What meets all of `parts`, with their annotations or else those of `described_by`."""
        self._count += 1
        if self._count > MAX_SHAPES:
            raise WiresmithError(
                f"{where(parts[-1])}: the schemas expand to more than the limit of "
                f"{MAX_SHAPES:,} types"
            )
        schemas, described_by = self._conjunction(parts), described_by or parts
        if schemas.impossible or (shape := self._bare_shape(parts, schemas)) is None:
            return None
        own = self._conjunction(described_by).own
        for flag in (each["nullable"] for each in own if each["nullable"].value is True):
            shape = self._nullable(shape, schemas, flag)
        if shape.members and self._own and null_is_absent(described_by[0]):
            others = [each for each in shape.members if each.type != NullType()]
            shape = self.draft.union(others) if others[1:] else next(iter(others), shape)
        shape.place = described_by[-1]
        for place, text in () if isinstance(shape.type, Ref) else schemas.broken:
            shape.widen(place, f"{text}, so it refuses no value")
        if values := describe(shape, own, bool(self._own)):
            self._values.append((shape, values))
        return shape

    def _bare_shape(self, parts: Parts, schemas: Conjunction) -> DraftShape | None:
        if base := self._only_base(schemas):
            alias, theirs = self.draft.add(self._reference((base,))), self._conjunction((base,))
            for place, text in unsupported_keywords(schemas, [], theirs.layers):
                alias.widen(place, text)
            return alias
        # Once schemas have met themselves they have a name. Written out again, they would multiply.
        is_recursive = parts in self._building or (self._building and parts in self._recursive)
        if is_recursive or len(self._building) >= _MAX_DEPTH:
            self._recursive.add(parts)
            return self.draft.add(self._reference(parts))
        self._building.append(parts)
        shape = self._build(parts, schemas)
        self._building.pop()
        return shape

    def _nullable(self, shape: DraftShape, schemas: Conjunction, flag: Place) -> DraftShape:
        """Strictly it works only in OpenAPI 3.0, beside a `type`. Authors mean it anywhere."""
        if shape.values or shape.type == AnyType():
            return shape
        strictly = self._has_nullable and "null" in (schemas.stated_kinds() or ())
        if all(each.type != NullType() for each in shape.members):
            shape, strictly = union_of([shape, self.draft.add(NullType())]) or shape, False
        if not strictly:
            shape.widen(flag, "null is taken, though validators pass over this 'nullable'")
        return shape

    def _only_base(self, schemas: Conjunction) -> Place | None:
        """A `$ref` to which the other schemas add nothing, unless it leads back here."""
        # The loader limits a chain of aliases, so a long one is cut short.
        last = [next(iter(schemas.layers))] if len(schemas.layers) > _MAX_DEPTH else []
        for base in (*last, *schemas.bases) if schemas.bases else ():
            theirs = self._conjunction((base,))
            if schemas.own[-1] not in theirs.layers and schemas.adds_nothing_to(theirs):
                return base
        return None

    def _build(self, parts: Parts, schemas: Conjunction) -> DraftShape | None:
        if subtypes := self._subtypes(parts, schemas):
            return subtypes
        unions, stated, values = schemas.unions(), schemas.stated_kinds(), values_of(schemas)
        # A union that only says which fields are present is part of its object.
        choices = next((each for each in unions if presences(each.value)), None)
        choices = choices if stated in (None, ["object"]) else None
        unions = [each for each in unions if each != choices]
        # Unions that hold together multiply.
        too_many = unions[1:] and math.prod(len(e.value) for e in unions) > MAX_ALTERNATIVES
        if unions and values is None and not too_many:
            return self._union(parts, schemas, unions[0])
        for place in schemas.each("type"):
            names = place.value if isinstance(place.value, list) else [place.value]
            if len(kinds_named({"type": names})) < len(names):
                self.draft.notices.mistake(place, f"{shown(place.value)} is no type of JSON Schema")
        kinds = schemas.implied_kinds() or ["object"] * bool(choices) if stated is None else stated
        beside = "so many other unions" if values is None else "listed values"
        widenings: Widenings = [(e, f"a union beside {beside} is not checked") for e in unions]
        if values is not None:
            types = literals(schemas, values, bool(self._own), self.draft.notices, widenings)
            members = [self.draft.add(each) for each in types]
        elif enum := open_enum(schemas):
            members = [self.draft.add(enum)]
        elif stated is None and not kinds:
            members = [self.draft.add(AnyType())]
        else:
            if stated is None:
                text = f"it has no 'type', and is read as {' or '.join(kinds)}"
                self.draft.notices.mistake(parts[-1], text, NARROWER)
            incomplete = bool(unions or schemas.broken)
            containers = Containers(
                self.draft, schemas, self._inner, widenings, bool(self._own), incomplete
            )
            built = (self._of_kind(each, containers, choices) for each in kinds)
            members = [each for each in built if each]
        if shape := union_of(members):
            for place, text in (*widenings, *unsupported_keywords(schemas, kinds)):
                shape.widen(place, text)
        return shape

    def _of_kind(
        self, kind: str, containers: Containers, choices: Place | None
    ) -> DraftShape | None:
        schemas, widenings = containers.schemas, containers.widenings
        if kind == "array":
            return containers.array()
        if kind == "object":
            shape = containers.object(choices)
            if shape.object and (bases := self._bases(schemas)):
                self._heirs.append((len(schemas.layers), shape, bases))
            return shape
        if kind in ("null", "boolean"):
            return self.draft.add(NullType() if kind == "null" else BooleanType())
        if kind != "string":
            number = constrained(NumberType(kind == "integer"), schemas, widenings)
            return self.draft.add(number) if number else None
        string = constrained(StringType(), schemas, widenings)
        if string and string.limits.pattern and not any(schemas.each("pattern")):
            for place in schemas.each("format", str):
                text = f"the format {place.value} will be checked, which not every validator does"
                cause = "a format is enforced; drop its pattern if real values do not fit it"
                self.draft.notices.mistake(place, text, cause)
        return self.draft.add(string) if string else None

    def _bases(self, heir: Conjunction) -> list[Ref]:
        """The named objects that this one extends."""
        return [
            self._reference((base,))
            for base in heir.bases
            if len(heir.layers) <= _MAX_INHERITED_LAYERS
            if heir.own[-1] not in (theirs := self._conjunction((base,))).layers
            and any(theirs.each("properties", dict))
            # Such a base stands for a union, which may be of this heir alone.
            and not (
                theirs.unions() or ("discriminator" in base and self._discriminator(base).subtypes)
            )
        ]

    def _union(self, parts: Parts, schemas: Conjunction, union: Place) -> DraftShape | None:
        places = list(union)
        open_tag = other_tags(places[-1].value) if places[1:] else None
        listed = places if open_tag is None else places[:-1]
        built = (self._shape((*parts, *self._pin(each), each), (each,)) for each in listed)
        members = [each for each in built if each]
        if open_tag is None or not members:
            shape = union_of(members)
        else:
            shape = self.draft.add(UnionType(tuple(each.ref for each in members), open_tag))
        preferred = next((each.value for each in schemas.each("discriminator")), None)
        if isinstance(preferred, dict):
            preferred = preferred.get("propertyName")
        # Our outputs write `oneOf` for every union that has a tag.
        if shape and not (self._own and union.key == "anyOf" and open_tag is None):
            self._unions.append(PendingUnion(shape, union, members, preferred, open_tag))
        return shape
