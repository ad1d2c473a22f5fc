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

import json
import re
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import PurePosixPath
from typing import Any

from ..errors import WiresmithError, quoted
from ..model.formats import CHECKED_FORMATS
from .conjunctions import KIND_OF_KEYWORD, Conjunction, Parts, asserts, kinds_named
from .documents import Notices, Place
from .drafts import Definition, all_fields, is_open, resolved
from .limits import counts, number_limits, string_limits
from .prose import describe
from .sources import Source
from .unions import find_tag, other_tags, presences, union_of
from .values import accepts, kind_of, may_overlap, within

MAX_DEFINITIONS = 500_000
_MAX_DEPTH = 24
_MAX_GENERATIONS = 30
_MAX_COMPARED_MEMBERS = 200
# Keywords that the language has no word for, with a value of each that asks nothing.
_UNSAID: dict[str, tuple[Any, ...]] = {
    "not": (False,),
    "if": (),
    "$dynamicRef": (),
    "$recursiveRef": (),
    "multipleOf": (),
    "uniqueItems": (False,),
    "contains": (),
    "unevaluatedItems": (True, {}),
    "propertyNames": (True, {}, {"type": "string"}),
    "minProperties": (0,),
    "maxProperties": (),
    "dependencies": ({},),
    "dependentRequired": ({},),
    "dependentSchemas": ({},),
}
_ONE_NAME = re.compile(r"\^((?:\w|\\\W)+)\$")
_UNNAMING_STEPS = ("", "properties", "payload", "schema", "items", "allOf", "anyOf", "oneOf")

_Origins = dict[str, tuple[Parts, bool]]


class Converter:
    """Converts the schemas of one document, each once, and only those that are reached."""

    def __init__(self, source: Source, notices: Notices) -> None:
        self._notices = notices
        self._refs_hide = not re.search("2019|2020", str(source.draft))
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
            self._shapes[parts] = Definition("any", parts[-1], name=_name_of(parts[-1]))
            self._waiting.append(parts)
        return self._shapes[parts]

    def _widen(self, definition: Definition, place: Place, text: str) -> None:
        self._notices.widened(place, text)
        definition.comments.append(f"Widened: {text} ({_where(place)})")

    def _some(self, parts: Parts) -> Definition:
        if (definition := self._use(parts, parts)) is None:
            definition = Definition("any", parts[-1])
            self._widen(definition, parts[-1], "no value fits this schema; any is taken")
        return definition

    def _use(self, parts: Parts, described_by: Parts) -> Definition | None:
        self._count += 1
        if self._count > MAX_DEFINITIONS:
            raise WiresmithError(
                f"{_where(parts[-1])}: the schemas open into more than the limit of "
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
        if any(isinstance(each.value, dict) and each.value.get("nullable") for each in own):
            if definition.kind == "ref" or schemas.unions():
                definition = union_of([definition, Definition("null")]) or definition
        definition.place = described_by[-1]
        for place, text in schemas.broken if definition.kind != "ref" else ():
            self._widen(definition, place, f"{text}, so it refuses no value")
        if values := describe(definition, own):
            self._values.append((definition, values))
        return definition

    def _only_base(self, schemas: Conjunction) -> Parts | None:
        """The reference that says it all, if there is one that does not lead back here."""
        for base in schemas.bases:
            theirs = self._schemas((base,))
            if schemas.own[-1] not in theirs.layers and schemas.adds_nothing_to(theirs):
                return (base,)
        return None

    def _build(self, parts: Parts, schemas: Conjunction) -> Definition | None:
        widenings: list[tuple[Place, str]] = []
        unions, stated = schemas.unions(), schemas.stated_kinds()
        choices = self._choices(schemas, unions) if stated in (None, ["object"]) else None
        unions = [each for each in unions if each != choices]
        values = _values_of(schemas)
        if unions and values is None:
            return self._union(parts, schemas, unions[0])
        kinds = (
            stated if stated is not None else schemas.implied_kinds() or ["object"] * bool(choices)
        )
        for place in schemas.each("type"):
            names = place.value if isinstance(place.value, list) else [place.value]
            if len(kinds_named({"type": names})) < len(names):
                self._notices.mistake(place, f"{_shown(place.value)} is no type of JSON Schema")
        if values is not None:
            members = self._literals(schemas, values, stated, widenings)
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
        for place, text in (*widenings, *_unsaid(schemas, kinds)):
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

    def _string(
        self, schemas: Conjunction, widen: Callable[[Place, str], None]
    ) -> Definition | None:
        if (keys := string_limits(schemas, widen)) is None:
            return None
        if keys.get("format") in CHECKED_FORMATS and not any(schemas.each("pattern")):
            for place in schemas.each("format", str):
                text = f"the format {place.value} will be checked, which not every validator does"
                self._notices.mistake(place, text)
        return Definition("string", keys=keys)

    def _literals(
        self,
        schemas: Conjunction,
        values: list[Any],
        stated: list[str] | None,
        widenings: list[tuple[Place, str]],
    ) -> list[Definition]:
        """The members of `enum` or `const`: those that the other keywords allow."""
        place = next(schemas.each("const"), None) or next(schemas.each("enum"))
        members: list[Definition] = []
        by_kind: dict[str, list[Any]] = {}
        for value in values:
            by_kind.setdefault(kind_of(value), []).append(value)
        for kind, group in by_kind.items():
            named = {"list": "array"}.get(kind, kind)
            if stated is not None and not {named, "number" * (kind == "integer")} & {*stated}:
                self._notices.mistake(place, f"{_shown(group[0])} is not of the stated 'type'")
            elif kind in ("list", "object"):
                widenings.append((place, f"any {kind} is taken, not only {_shown(group)}"))
                members += filter(None, [self._of_kind(named, schemas, None, widenings)])
            elif kind == "null" or (kind == "boolean" and len(set(group)) == 2):
                members.append(Definition("null" if kind == "null" else "boolean"))
            else:
                limits = self._of_kind(kind, schemas, None, []) if kind != "string" else None
                keys = limits.keys if limits else string_limits(schemas, lambda *_: None) or {}
                keys = keys if any(schemas.each("pattern")) else keys | {"format": ""}
                group = [each for each in group if within(kind, keys, each)]
                if kind == "number":
                    members += (
                        Definition("number", keys={"minimum": n, "maximum": n}) for n in group
                    )
                elif kept := {int(each) if kind == "integer" else each: "" for each in group}:
                    members.append(Definition("enum" if len(kept) > 1 else "const", values=kept))
        return members

    def _list(self, schemas: Conjunction, widen: Callable[[Place, str], None]) -> Definition | None:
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
                if more.kind == "any" and places and len({_shown(p[0].value) for p in places}) == 1:
                    widen(places[0][0], "the types of the first items are not checked")
            elif keys.get("min_items", 0) > len(places):
                return None
            else:
                keys["max_items"] = len(places)
        item = members[0] if len(members) == 1 else union_of(members)
        return Definition("list", item=item or Definition("any"), keys=keys)

    def _choices(self, schemas: Conjunction, unions: list[Place]) -> Place | None:
        """The union that only asks for one of several fields."""
        return next((each for each in unions if presences(each.value)), None)

    def _object(
        self, schemas: Conjunction, choices: Place | None, widen: Callable[[Place, str], None]
    ) -> Definition | None:
        declared, extras, patterned = _properties(schemas)
        required = dict.fromkeys(
            name for each in schemas.each("required", list) for name in map(str, each.value)
        )
        for place in schemas.each("required", bool):
            self._notices.mistake(place, "'required' is a list on the object; this is passed over")
        asked = presences(choices.value) or {} if choices else {}
        closed = any(each.value is False for each in extras.values())
        typed = tuple(each for each in extras.values() if _says(each))
        if not (declared or required or asked or (closed and not patterned)):
            return self._map(typed, patterned, closed, widen)
        for place in (*typed, *patterned) if not closed else patterned:
            widen(place, "other keys may hold any value")
        definition = Definition("fields", closed=closed and not patterned)
        definition.open = not definition.closed and bool(extras or patterned)
        origins: _Origins = {}
        for name in dict.fromkeys([*declared, *required, *asked]):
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
            if field is None and name not in required:
                if definition.open:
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
        if bases := [self._shape((each,)) for each in schemas.bases if self._has_fields(each)]:
            self._heirs.append((definition, bases))
        return definition

    def _has_fields(self, base: Place) -> bool:
        return any(self._schemas((base,)).each("properties", dict))

    def _map(
        self, typed: Parts, patterned: Parts, closed: bool, widen: Callable[[Place, str], None]
    ) -> Definition:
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
            if base.kind != "fields" or base is heir or heir in base.extends:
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
        if tag is not None and (objects[1:] or others):
            tagged = union
            if len(objects) < len(union.members):
                tagged = Definition("union", place)
                union.members = [tagged, Definition("null")]
            tagged.members, tagged.tag = [resolved(each) for each in objects], tag
            tagged.open = bool(others)
        elif others:
            union.members, union.open = [*union.members, Definition("object")], False
            self._widen(union, place, "any object is taken")
        elif place.pointer.endswith("oneOf") and (
            len(members) > _MAX_COMPARED_MEMBERS
            or any(may_overlap(*pair) for pair in combinations(members, 2))
        ):
            self._widen(union, place, "a value that fits several members of 'oneOf' is taken")

    def _check_values(self, definition: Definition, values: dict[str, list[Place]]) -> None:
        for key, places in values.items():
            fitting = []
            for place in places:
                if accepts(definition, place.value):
                    fitting.append(place.value)
                else:
                    what = f"the {key.removesuffix('s')} {_shown(place.value)}"
                    self._notices.mistake(place, f"{what} does not fit its type, and is left out")
            if fitting:
                definition.keys[key] = fitting[0] if key == "default" else fitting


def _says(place: Place) -> bool:
    """Whether a schema takes some values and not others."""
    return place.value is not False and asserts(place.value)


def _properties(
    schemas: Conjunction,
) -> tuple[dict[str, dict[Place, Place]], dict[Place, Place], Parts]:
    """By layer, the schemas of each field and those of other keys; then those of key patterns."""
    declared: dict[str, dict[Place, Place]] = {}
    extras, patterned = {}, []
    for place, layer in schemas.layers.items():
        for keyword in ("properties", "patternProperties"):
            for key in layer[keyword] if isinstance(layer.get(keyword), dict) else ():
                if keyword == "properties":
                    declared.setdefault(key, {})[place] = place[keyword][key]
                elif one := _ONE_NAME.fullmatch(key):
                    name = re.sub(r"\\(.)", r"\1", one[1])
                    declared.setdefault(name, {})[place] = place[keyword][key]
                else:
                    patterned.append(place[keyword][key])
        for keyword in ("unevaluatedProperties", "additionalProperties"):
            if keyword in layer:
                extras[place] = place[keyword]
    return declared, extras, tuple(patterned)


def _values_of(schemas: Conjunction) -> list[Any] | None:
    """The values that every `enum` and `const` lists, or None if there is neither."""
    lists = [each.value for each in schemas.each("enum", list)]
    lists += ([each.value] for each in schemas.each("const"))
    if not lists:
        return None
    return [
        value
        for value in lists[0]
        if all(
            any(each == value and kind_of(each) == kind_of(value) for each in other)
            for other in lists[1:]
        )
    ]


def _unsaid(schemas: Conjunction, kinds: list[str]) -> list[tuple[Place, str]]:
    about = {None, *("number" if each == "integer" else each for each in kinds)}
    return [
        (place[keyword], f"'{keyword}: {_shown(value)}' is not checked")
        for place, layer in schemas.layers.items()
        for keyword, value in layer.items()
        if keyword in _UNSAID and value not in _UNSAID[keyword]
        if not kinds or KIND_OF_KEYWORD.get(keyword) in about
        if (keyword, value, kinds) != ("multipleOf", 1, ["integer"])
    ]


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _where(place: Place) -> str:
    return f"{PurePosixPath(place.file).name}#{place.pointer}"


def _name_of(place: Place) -> str:
    """Its key among the document's schemas, or else its title, or its file's name."""
    steps = [each.replace("~1", "/").replace("~0", "~") for each in place.pointer.split("/")]
    title = place.value.get("title") if isinstance(place.value, dict) else None
    keyed = len(steps) > 2 and steps[-2] in ("$defs", "definitions", "schemas")
    if keyed or not isinstance(title, str):
        telling = [each for each in steps if each not in _UNNAMING_STEPS and not each.isdigit()]
        return steps[-1] if keyed else telling[-1] if telling else PurePosixPath(place.file).stem
    return title
