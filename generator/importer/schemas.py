"""JSON Schemas as drafts of fields and shapes.

Each value's schemas are first gathered through `$ref` and `allOf` into one `Conjunction`. If that
says no more than one of its references does, it becomes a reference to a shape. Otherwise it is
built anew: a union by joining each member with the rest, an object by joining the schemas of each
field. Shapes wait in a queue, so neither cycles nor long chains recurse.

What needs other shapes whole comes last: `extends`, a union's tag, whether a `oneOf`'s members
overlap, and whether defaults and examples fit.

A definition takes every value that its schemas do, as long as its keys are declared. Where it
takes more, that is a notice and a comment. Inside this module, None stands for "no value".
"""

import re
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

from ..errors import WiresmithError, quoted
from ..model.formats import CHECKED_FORMATS
from .conjunctions import Conjunction, Parts, asserts, kinds_named, properties_of
from .documents import Notices, Place
from .drafts import Definition, all_fields, resolved
from .limits import Widen, counts, number_limits, string_limits
from .literals import literals, values_of
from .naming import source_name
from .prose import describe, facts_of
from .sources import Source
from .unions import find_tag, other_tags, presences, union_of
from .unsaid import conditional_names, shown, unsaid, where
from .values import accepts, kind_of, may_overlap

MAX_DEFINITIONS = 500_000
_MAX_DEPTH = 24
_MAX_GENERATIONS = 30
_MAX_COMPARED_MEMBERS = 200

_Origins = dict[str, tuple[Parts, bool]]


class Converter:
    """Converts the schemas of one document, each once, and only those that are reached."""

    def __init__(self, source: Source, notices: Notices) -> None:
        self._notices = notices
        self._refs_hide = not re.search("2019|2020", str(source.draft))
        self._has_nullable = source.draft == "openapi-3.0"
        self.restoring = False
        """Whether the schemas are our own outputs, whose every choice of words was the author's."""
        self.null_is_absent = False
        """Whether the protocol will say so, and fields need not."""
        self._converted: dict[Place, Definition] = {}
        self._shapes: dict[Parts, Definition] = {}
        self._conjunctions: dict[Parts, Conjunction] = {}
        self._waiting: deque[Parts] = deque()
        self._building: list[Parts] = []
        self._count = 0
        # A shape is filled from a copy, so these go by the dictionaries that both share.
        self._origins: dict[int, tuple[Definition, _Origins]] = {}
        self._filled: dict[Definition, Definition] = {}
        self._generations: dict[Definition, int] = {}
        self._heirs: list[tuple[Definition, list[Definition]]] = []
        self._unions: list[tuple[Definition, Callable[[Definition], None]]] = []
        self._values: list[tuple[Definition, dict[str, list[Place]]]] = []

    def convert(self, place: Place) -> Definition:
        """What a field with this schema would be. The result is shared: copy before changing."""
        if place not in self._converted:
            self._converted[place] = self._some((place,))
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
            shape, built = self._shapes[parts], self._some(parts)
            vars(shape).update(vars(built), name=shape.name)
            self._filled[built] = shape
        filled = self._filled
        for heir, bases in sorted(self._heirs, key=lambda each: len(each[0].fields)):
            self._extend(filled.get(heir, heir), [resolved(each) for each in bases])
        for union, finish in self._unions:
            finish(filled.get(union, union))
        for definition, values in self._values:
            self._check_values(filled.get(definition, definition), values)
        self._heirs, self._unions, self._values = [], [], []

    def _schemas(self, parts: Parts) -> Conjunction:
        if parts not in self._conjunctions:
            self._conjunctions[parts] = Conjunction(parts, self._refs_hide)
        return self._conjunctions[parts]

    def _shape(self, parts: Parts) -> Definition:
        if parts not in self._shapes:
            self._shapes[parts] = Definition("any", parts[-1], name=source_name(parts[-1]))
            self._waiting.append(parts)
        return self._shapes[parts]

    def _widen(self, definition: Definition, place: Place, text: str) -> None:
        self._notices.widened(place, text)
        definition.comments.append(f"Widened: {text} ({where(place)})")

    def _some(self, parts: Parts) -> Definition:
        if (definition := self._use(parts, parts)) is None:
            definition = Definition("any", parts[-1])
            self._widen(definition, parts[-1], "no value fits this schema; any is taken")
        return definition

    def _use(self, parts: Parts, described_by: Parts) -> Definition | None:
        self._count += 1
        if self._count > MAX_DEFINITIONS:
            raise WiresmithError(
                f"{where(parts[-1])}: the schemas open into more than the limit of "
                f"{MAX_DEFINITIONS:,} types"
            )
        schemas = self._schemas(parts)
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
        own = self._schemas(described_by).own
        for flag in (each["nullable"] for each in own if each["nullable"].value is True):
            definition = self._nullable(definition, schemas, flag)
        definition.place = described_by[-1]
        for place, text in schemas.broken if definition.kind != "ref" else ():
            self._widen(definition, place, f"{text}, so it refuses no value")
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
            self._widen(
                definition, flag, "null is taken, though validators pass over this 'nullable'"
            )
        return definition

    def _only_base(self, schemas: Conjunction) -> Parts | None:
        """The reference that says it all, if there is one that does not lead back here."""
        # The loader limits a chain of aliases, so a long one is cut short.
        last = [next(iter(schemas.layers))] if len(schemas.layers) > _MAX_DEPTH else []
        for base in (*last, *schemas.bases) if schemas.bases else ():
            theirs = self._schemas((base,))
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
        if known := _open_values(schemas) if values is None else None:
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
            built = (self._of_kind(each, schemas, choices, widenings) for each in kinds)
            members = [each for each in built if each]
        untyped = stated is None and not kinds and values is None
        if (definition := Definition("any") if untyped else union_of(members)) is None:
            return None
        for place, text in (*widenings, *unsaid(schemas, kinds)):
            self._widen(definition, place, text)
        return definition

    def _of_kind(
        self,
        kind: str,
        schemas: Conjunction,
        choices: Place | None,
        widenings: list[tuple[Place, str]],
    ) -> Definition | None:
        def widen(place: Place, text: str) -> None:
            widenings.append((place, text))

        match kind:
            case "object":
                return self._object(schemas, choices, widen)
            case "array":
                return self._list(schemas, widen)
            case "string":
                return self._string(schemas, widen)
            case "integer" | "number":
                keys = number_limits(schemas, kind == "integer", widen)
                if keys is None:
                    return None
                return Definition("integer" if kind == "integer" else "number", keys=keys)
        return Definition("null" if kind == "null" else "boolean")

    def _string(self, schemas: Conjunction, widen: Widen) -> Definition | None:
        if (keys := string_limits(schemas, widen)) is None:
            return None
        if keys.get("format") in CHECKED_FORMATS and not any(schemas.each("pattern")):
            for place in schemas.each("format", str):
                text = f"the format {place.value} will be checked, which not every validator does"
                self._notices.mistake(place, text)
        return Definition("string", keys=keys)

    def _list(self, schemas: Conjunction, widen: Widen) -> Definition | None:
        if (keys := counts(schemas, "items", widen)) is None:
            return None
        rest = tuple(schemas.each("items", (dict, bool)))
        places: list[Parts] = []
        for prefix in (*schemas.each("prefixItems", list), *schemas.each("items", list)):
            places += ((each,) for each in prefix)
            if any(each != prefix.value[0] for each in prefix.value) or any(map(_says, rest)):
                widen(prefix, "each item may be of any of the tuple's types, in any order")
        if any(schemas.each("items", list)):
            rest = tuple(schemas.each("additionalItems"))
        members = [each for parts in places if (each := self._use(parts, parts))]
        if keys.get("max_items", len(places) + 1) > len(places) or not places:
            if more := self._use(rest, rest) if rest else Definition("any"):
                members.append(more)
                if more.kind == "any" and places and len({shown(p[0].value) for p in places}) == 1:
                    widen(places[0][0], "the types of the first items are not checked")
            elif keys.get("min_items", 0) > len(places):
                return None
            else:
                keys["max_items"] = len(places)
        if not members:
            if keys.get("min_items"):
                return None
            keys["max_items"] = 0
        item = members[0] if len(members) == 1 else union_of(members)
        return Definition("list", item=item or Definition("any"), keys=keys)

    def _object(
        self, schemas: Conjunction, choices: Place | None, widen: Widen
    ) -> Definition | None:
        declared, extras, patterned = properties_of(schemas)
        required = dict.fromkeys(
            name for each in schemas.each("required", list) for name in map(str, each.value)
        )
        for place in schemas.each("required", bool):
            self._notices.mistake(place, "'required' is a list on the object; this is passed over")
        asked = presences(choices.value) or {} if choices else {}
        conditional = list(conditional_names(schemas, self._refs_hide))
        closed = any(each.value is False for each in extras.values())
        typed = tuple(each for each in extras.values() if _says(each))
        if not (
            declared
            or required
            or asked
            or conditional
            or self._is_record(schemas)
            or (closed and not patterned)
        ):
            return self._map(typed, patterned, closed, widen)
        for place in (*typed, *patterned) if not closed else patterned:
            widen(place, "other keys may hold any value")
        definition = Definition("fields", closed=closed and not patterned)
        definition.open = not definition.closed and bool(extras or patterned)
        origins: _Origins = {}
        for name in dict.fromkeys([*declared, *required, *asked, *(() if closed else conditional)]):
            written = declared.get(name, {})
            parts = tuple(written.values())
            for layer, extra in extras.items():
                if layer in written or patterned or extra.pointer.endswith("unevaluatedProperties"):
                    continue
                if extra.value is False:
                    widen(extra, f"{quoted(name)} is taken, though one of the schemas refuses it")
                elif asserts(extra.value):
                    parts = (*parts, extra)
            field = self._use(parts, parts) if parts else Definition("any")
            if field and self.null_is_absent and parts and facts_of(parts[0]).get("null_is_absent"):
                field, asked = (
                    self._without_null(field),
                    asked | ({name: False} if name in asked else {}),
                )
            if field is None and name not in required:
                if definition.open and name not in _former_names(declared):
                    widen(parts[-1], f"the key {quoted(name)} is not refused")
                continue
            field = definition.fields[name] = field or self._some(parts)
            field.optional = name not in required
            origins[name] = parts, field.optional
        if choices:
            present = [definition.fields.get(name) for name in asked]
            plain = all(each and each.optional for each in present) and not any(asked.values())
            if plain and choices.pointer.endswith("oneOf"):
                definition.keys["exactly_one_of"] = list(asked)
            else:
                widen(choices, f"which of {', '.join(asked)} are present is not checked")
        self._origins[id(definition.fields)] = definition, origins
        if bases := [
            self._shape((each,)) for each in schemas.bases if self._is_base(each, schemas)
        ]:
            self._heirs.append((definition, bases))
        return definition

    def _is_record(self, schemas: Conjunction) -> bool:
        """Our outputs write `properties` for every shape with `fields`, even with none."""
        return self.restoring and any(schemas.each("properties"))

    def _without_null(self, field: Definition) -> Definition:
        members = [each for each in field.members if each.kind != "null"]
        if len(members) == 1:
            only = members[0]
            vars(field).update(
                vars(only), place=field.place, doc=field.doc, keys=only.keys | field.keys
            )
            self._filled[only] = field
        else:
            field.members = members
        return field

    def _is_base(self, base: Place, heir: Conjunction) -> bool:
        schemas = self._schemas((base,))
        return heir.own[-1] not in schemas.layers and any(schemas.each("properties", dict))

    def _map(self, typed: Parts, patterned: Parts, closed: bool, widen: Widen) -> Definition:
        for place in patterned:
            widen(place, "the pattern of the keys is not checked")
        if not typed and not closed:
            return Definition("object")
        groups = [(each,) for each in patterned] + ([typed] if typed and not closed else [])
        values = [self._some(each) for each in groups]
        value = union_of(values) if values[1:] else values[0]
        return Definition("map", item=value)

    def _extend(self, heir: Definition, bases: list[Definition]) -> None:
        """Leaves to the bases those fields that come from the same schemas there."""
        origins = self._origins[id(heir.fields)][1]
        inherited: _Origins = {}
        for base in dict.fromkeys(bases):
            if base.kind != "fields":
                continue
            theirs, generation = self._origins[id(base.fields)][1], self._generations.get(base, 0)
            same_choices = base.keys.get("exactly_one_of") in (
                None,
                heir.keys.get("exactly_one_of"),
            )
            if theirs.keys() <= origins.keys() and same_choices and generation < _MAX_GENERATIONS:
                heir.extends.append(base)
                inherited |= theirs
                self._generations[heir] = max(self._generations.get(heir, 0), generation + 1)
        for name, origin in inherited.items():
            if origins[name] == origin:
                del heir.fields[name]

    def _union(self, parts: Parts, schemas: Conjunction, union: Place) -> Definition | None:
        places = list(union)
        others = other_tags(places[-1].value) if places[1:] else None
        built = [self._use((*parts, each), (each,)) for each in places[: -1 if others else None]]
        members = [each for each in built if each]
        definition = (
            Definition("union", members=members, open=True) if others else union_of(members)
        )
        if definition is None:
            return None
        preferred = next((each.value for each in schemas.each("discriminator")), None)
        if isinstance(preferred, dict):
            preferred = preferred.get("propertyName")
        finish = partial(self._finish_union, union, members, others, preferred)
        self._unions.append((definition, finish))
        return definition

    def _finish_union(
        self,
        place: Place,
        members: list[Definition],
        others: tuple[str, list[Any]] | None,
        preferred: Any,
        union: Definition,
    ) -> None:
        objects = [each for each in union.members if each.kind != "null"]
        tag = find_tag(objects, others[0] if others else preferred)
        if self.restoring and place.key == "anyOf":
            return
        if tag is not None and (objects[1:] or others):
            tagged = union
            if len(objects) < len(union.members):
                tagged = Definition("union", place)
                union.members = [tagged, Definition("null")]
            tagged.members, tagged.tag = [resolved(each) for each in objects], tag
            tagged.open = bool(others)
            for each in objects:
                self._settle_tag(all_fields(each)[tag], tag, place)
        elif others:
            union.members, union.open = [*union.members, Definition("object")], False
            self._widen(union, place, "any object is taken")
        elif place.pointer.endswith("oneOf") and (
            len(members) > _MAX_COMPARED_MEMBERS
            or any(may_overlap(*pair) for pair in combinations(members, 2))
        ):
            self._widen(union, place, "a value that fits several members of 'oneOf' is taken")

    def _settle_tag(self, field: Definition, tag: str, union: Place) -> None:
        """The language wants a tag to be required, and its constant to be written in place."""
        if field.optional:
            text = f"the tag {quoted(tag)} is not required here, and the spec requires it"
            self._notices.mistake(field.place or union, text)
        field.values = resolved(field).values
        field.kind, field.item, field.optional = "const", None, False

    def _check_values(self, definition: Definition, values: dict[str, list[Place]]) -> None:
        for key, places in values.items():
            fitting = []
            for place in places:
                if accepts(definition, place.value):
                    fitting.append(place.value)
                else:
                    what = f"the {key.removesuffix('s')} {shown(place.value)}"
                    self._notices.mistake(place, f"{what} does not fit its type, and is left out")
            if fitting:
                definition.keys[key] = fitting[0] if key == "default" else fitting


def _open_values(schemas: Conjunction) -> list[Any]:
    """The known values of an enum that takes others too."""
    for place, layer in schemas.layers.items():
        known = layer.get("x-extensible-enum") or facts_of(place).get("enum")
        unlimited = not schemas.implied_kinds() and "format" not in layer
        if (
            isinstance(known, list)
            and unlimited
            and schemas.stated_kinds() in (["string"], ["integer"])
        ):
            return known if {kind_of(each) for each in known} == {str(layer.get("type"))} else []
    return []


def _former_names(declared: dict[str, dict[Place, Place]]) -> list[str]:
    places = (place for each in declared.values() for place in each.values())
    return [name for place in places for name in facts_of(place).get("formerly", ())]


def _says(place: Place) -> bool:
    """Whether a schema takes some values and not others."""
    return place.value is not False and asserts(place.value)
