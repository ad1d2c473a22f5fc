"""JSON Schemas as drafts of fields and shapes.

Each value's schemas are first gathered through `$ref` and `allOf` into one `Conjunction`. If that
says no more than one of its references does, it becomes a reference to a shape. Otherwise it is
built anew: a union by joining each member with the rest, listed values by `literals`, and anything
else by `kinds`. Shapes wait in a queue, so neither cycles nor long chains recurse.

Steps that need other shapes to be complete come last: `extends`, a union's tag, whether a `oneOf`'s
members overlap, and whether defaults and examples fit.

A definition takes every value that its schemas do, as long as its keys are declared. Where it
takes more, that is a notice and a comment. Inside this module, None stands for "no value".
"""

import re
from collections import deque
from collections.abc import Callable
from functools import partial

from ....errors import WiresmithError
from ...draft import Definition, resolved
from ...read.documents import Notices, Place
from ...read.sources import Source
from ...write.names import source_name
from .annotations import describe, keep_fitting_values
from .conjunctions import Conjunction, Parts, kinds_named
from .containers import KindBuilder
from .inheritance import Inheritance, Origins
from .literals import literals, open_values, values_of
from .unions import finish_union, other_tags, presences, union_of
from .unsupported import shown, unsupported_keywords, where, widen

MAX_DEFINITIONS = 500_000
_MAX_DEPTH = 24


class Converter:
    """Converts the schemas of one document, each once, and only those that are reached."""

    def __init__(self, source: Source, notices: Notices) -> None:
        self._notices = notices
        self.refs_hide = not re.search("2019|2020", str(source.draft))
        self._has_nullable = source.draft == "openapi-3.0"
        self.restoring = False
        """Whether the schemas are our own outputs, whose form is then kept and not simplified."""
        self.null_is_absent = False
        """Whether the protocol sets `null_is_absent`, so that optional fields need no `| null`."""
        self._converted: dict[Place, Definition] = {}
        self._shapes: dict[Parts, Definition] = {}
        self._conjunctions: dict[Parts, Conjunction] = {}
        self._waiting: deque[Parts] = deque()
        self._building: list[Parts] = []
        self._count = 0
        self.moved: dict[Definition, Definition] = {}
        """For a definition whose content was copied into another, such as a shape, that other."""
        self._kinds, self._inheritance = KindBuilder(self, notices), Inheritance()
        # Work that waits until every shape is built.
        self._heirs: list[tuple[Definition, list[Definition]]] = []
        self._unions: list[tuple[Definition, Callable[[Definition], None]]] = []
        self._values: list[tuple[Definition, dict[str, list[Place]]]] = []

    def convert(self, place: Place) -> Definition:
        """What a field with this schema would be. The result is shared: copy before changing."""
        if place not in self._converted:
            self._converted[place] = self.definition_or_any((place,))
            self._finish()
        return self._converted[place]

    def shape(self, place: Place) -> Definition:
        """The named shape that a `$ref` to this schema would lead to."""
        shape = self._shape((place,))
        self._finish()
        return shape

    def _finish(self) -> None:
        while self._waiting:
            parts = self._waiting.popleft()
            shape, built = self._shapes[parts], self.definition_or_any(parts)
            vars(shape).update(vars(built), name=shape.name)
            self.moved[built] = shape
        moved = self.moved
        for heir, bases in sorted(self._heirs, key=lambda each: len(each[0].fields)):
            self._inheritance.extend(moved.get(heir, heir), [resolved(each) for each in bases])
        for union, finish in self._unions:
            finish(moved.get(union, union))
        for definition, values in self._values:
            keep_fitting_values(moved.get(definition, definition), values, self._notices)
        self._heirs, self._unions, self._values = [], [], []

    def conjunction(self, parts: Parts) -> Conjunction:
        if parts not in self._conjunctions:
            self._conjunctions[parts] = Conjunction(parts, self.refs_hide)
        return self._conjunctions[parts]

    def _shape(self, parts: Parts) -> Definition:
        if parts not in self._shapes:
            self._shapes[parts] = Definition("any", parts[-1], name=source_name(parts[-1]))
            self._waiting.append(parts)
        return self._shapes[parts]

    def definition_or_any(self, parts: Parts) -> Definition:
        if (definition := self.definition(parts, parts)) is None:
            definition = Definition("any", parts[-1])
            widen(self._notices, definition, parts[-1], "no value fits this schema; any is taken")
        return definition

    def definition(self, parts: Parts, described_by: Parts) -> Definition | None:
        """What meets all of `parts`, with the doc, default and examples of `described_by`."""
        self._count += 1
        if self._count > MAX_DEFINITIONS:
            raise WiresmithError(
                f"{where(parts[-1])}: the schemas expand to more than the limit of "
                f"{MAX_DEFINITIONS:,} types"
            )
        schemas = self.conjunction(parts)
        if schemas.impossible:
            return None
        for place in schemas.hidden:
            self._notices.mistake(place, "in this draft, keywords beside '$ref' are passed over")
        definition: Definition | None
        if base := self._only_base(schemas):
            definition = Definition("ref", item=self._shape(base))
        elif parts in self._building or len(self._building) >= _MAX_DEPTH:
            definition = Definition("ref", item=self._shape(parts))
        else:
            self._building.append(parts)
            definition = self._build(parts, schemas)
            self._building.pop()
        if definition is None:
            return None
        own = self.conjunction(described_by).own
        for flag in (each["nullable"] for each in own if each["nullable"].value is True):
            definition = self._nullable(definition, schemas, flag)
        definition.place = described_by[-1]
        for place, text in schemas.broken if definition.kind != "ref" else ():
            widen(self._notices, definition, place, f"{text}, so it refuses no value")
        if values := describe(definition, own, self.restoring):
            self._values.append((definition, values))
        return definition

    def _nullable(self, definition: Definition, schemas: Conjunction, flag: Place) -> Definition:
        """Strictly it works only in OpenAPI 3.0, beside a `type`. Authors mean it anywhere."""
        if definition.kind in ("enum", "const", "any"):
            return definition
        strictly = self._has_nullable and "null" in (schemas.stated_kinds() or ())
        if all(each.kind != "null" for each in definition.members):
            definition, strictly = union_of([definition, Definition("null")]) or definition, False
        if not strictly:
            widen(
                self._notices,
                definition,
                flag,
                "null is taken, though validators pass over this 'nullable'",
            )
        return definition

    def _only_base(self, schemas: Conjunction) -> Parts | None:
        """A `$ref` to which the other schemas add nothing, unless it leads back here."""
        # The loader limits a chain of aliases, so a long one is cut short.
        last = [next(iter(schemas.layers))] if len(schemas.layers) > _MAX_DEPTH else []
        for base in (*last, *schemas.bases) if schemas.bases else ():
            theirs = self.conjunction((base,))
            if schemas.own[-1] not in theirs.layers and schemas.adds_nothing_to(theirs):
                return (base,)
        return None

    def _build(self, parts: Parts, schemas: Conjunction) -> Definition | None:
        widenings: list[tuple[Place, str]] = []
        unions, stated = schemas.unions(), schemas.stated_kinds()
        choices = next((each for each in unions if presences(each.value)), None)
        choices = choices if stated in (None, ["object"]) else None
        unions = [each for each in unions if each != choices]
        values = values_of(schemas)
        if unions and values is None:
            return self._union(parts, schemas, unions[0])
        kinds = (
            stated if stated is not None else schemas.implied_kinds() or ["object"] * bool(choices)
        )
        for place in schemas.each("type"):
            names = place.value if isinstance(place.value, list) else [place.value]
            if len(kinds_named({"type": names})) < len(names):
                self._notices.mistake(place, f"{shown(place.value)} is no type of JSON Schema")
        if known := open_values(schemas) if values is None else None:
            members = [Definition("enum", values=dict.fromkeys(known, ""), open=True)]
        elif values is not None:
            members = literals(schemas, values, self._notices, widenings)
            if self.restoring and members and any(schemas.each("enum")):
                members[0].kind = "enum" if members[0].kind == "const" else members[0].kind
            widenings += ((each, "a union beside listed values is not checked") for each in unions)
        else:
            if stated is None and kinds:
                text = f"it has no 'type', and is read as {' or '.join(kinds)}"
                self._notices.mistake(parts[-1], text)
            built = (self._kinds.build(each, schemas, choices, widenings) for each in kinds)
            members = [each for each in built if each]
        untyped = stated is None and not kinds and values is None
        if (definition := Definition("any") if untyped else union_of(members)) is None:
            return None
        for place, text in (*widenings, *unsupported_keywords(schemas, kinds)):
            widen(self._notices, definition, place, text)
        return definition

    def inherit_later(self, heir: Definition, origins: Origins, schemas: Conjunction) -> None:
        """Notes the objects that this one extends, for when they are built."""
        self._inheritance.record(heir, origins)
        if bases := [self._shape((b,)) for b in schemas.bases if self._is_base(b, schemas)]:
            self._heirs.append((heir, bases))

    def _is_base(self, base: Place, heir: Conjunction) -> bool:
        schemas = self.conjunction((base,))
        return heir.own[-1] not in schemas.layers and any(schemas.each("properties", dict))

    def _union(self, parts: Parts, schemas: Conjunction, union: Place) -> Definition | None:
        places = list(union)
        others = other_tags(places[-1].value) if places[1:] else None
        built = [
            self.definition((*parts, each), (each,)) for each in places[: -1 if others else None]
        ]
        members = [each for each in built if each]
        definition = (
            Definition("union", members=members, open=True) if others else union_of(members)
        )
        if definition is None:
            return None
        preferred = next((each.value for each in schemas.each("discriminator")), None)
        if isinstance(preferred, dict):
            preferred = preferred.get("propertyName")
        finish = partial(
            finish_union, union, members, others, preferred, self._notices, self.restoring
        )
        self._unions.append((definition, finish))
        return definition
