"""Builds the definition of one kind of JSON value: a string, number, list, map or object.

Items and fields go back to the `Converter`. As there, None stands for "no value fits".
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....errors import quoted
from ....model.formats import CHECKED_FORMATS
from ...draft import Definition
from ...read.documents import Notices, Place
from .annotations import facts_of
from .comparing import unwritable
from .conjunctions import Conjunction, Parts, asserts, properties_of
from .constraints import Widen, counts, number_limits, string_limits
from .inheritance import Origins
from .unions import presences, union_of
from .unsupported import conditional_names, shown

if TYPE_CHECKING:
    from .converter import Converter


class KindBuilder:
    def __init__(self, converter: Converter, notices: Notices) -> None:
        self._converter, self._notices = converter, notices

    def build(
        self,
        kind: str,
        schemas: Conjunction,
        choices: Place | None,
        widenings: list[tuple[Place, str]],
    ) -> Definition | None:
        """`choices` is a union that only says which fields are present. Adds to `widenings`."""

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
            if any(each != prefix.value[0] for each in prefix.value) or any(map(_restricts, rest)):
                widen(prefix, "each item may be of any of the tuple's types, in any order")
        if any(schemas.each("items", list)):
            rest = tuple(schemas.each("additionalItems"))
        members = [each for parts in places if (each := self._converter.definition(parts, parts))]
        if keys.get("max_items", len(places) + 1) > len(places) or not places:
            if more := self._converter.definition(rest, rest) if rest else Definition("any"):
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
        conditional = list(conditional_names(schemas, self._converter.refs_hide))
        closed = any(each.value is False for each in extras.values())
        typed = tuple(each for each in extras.values() if _restricts(each))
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
        origins: Origins = {}
        for name in dict.fromkeys([*declared, *required, *asked, *(() if closed else conditional)]):
            written = declared.get(name, {})
            if reason := unwritable(name):
                place = next(iter(written.values()), schemas.own[-1])
                widen(place, f"the key {shown(name)} {reason}, so any other key is taken")
                definition.open, definition.closed = True, False
                continue
            parts = tuple(written.values())
            for layer, extra in extras.items():
                if layer in written or patterned or extra.pointer.endswith("unevaluatedProperties"):
                    continue
                if extra.value is False:
                    widen(extra, f"{quoted(name)} is taken, though one of the schemas refuses it")
                elif asserts(extra.value):
                    parts = (*parts, extra)
            field = self._converter.definition(parts, parts) if parts else Definition("any")
            if (
                field
                and self._converter.null_is_absent
                and parts
                and facts_of(parts[0]).get("null_is_absent")
            ):
                field, asked = (
                    self._without_null(field),
                    asked | ({name: False} if name in asked else {}),
                )
            if field is None and name not in required:
                if definition.open and name not in _former_names(declared):
                    widen(parts[-1], f"the key {quoted(name)} is not refused")
                continue
            field = definition.fields[name] = field or self._converter.definition_or_any(parts)
            field.optional = name not in required
            origins[name] = parts, field.optional
        if choices:
            present = [definition.fields.get(name) for name in asked]
            plain = all(each and each.optional for each in present) and not any(asked.values())
            if plain and choices.pointer.endswith("oneOf"):
                definition.keys["exactly_one_of"] = list(asked)
            else:
                widen(choices, f"which of {', '.join(asked)} are present is not checked")
        self._converter.inherit_later(definition, origins, schemas)
        return definition

    def _is_record(self, schemas: Conjunction) -> bool:
        """Our outputs write `properties` for every shape with `fields`, even with none."""
        return self._converter.restoring and any(schemas.each("properties"))

    def _without_null(self, field: Definition) -> Definition:
        members = [each for each in field.members if each.kind != "null"]
        if len(members) == 1:
            only = members[0]
            vars(field).update(
                vars(only), place=field.place, doc=field.doc, keys=only.keys | field.keys
            )
            self._converter.moved[only] = field
        else:
            field.members = members
        return field

    def _map(self, typed: Parts, patterned: Parts, closed: bool, widen: Widen) -> Definition:
        for place in patterned:
            widen(place, "the pattern of the keys is not checked")
        if not typed and not closed:
            return Definition("object")
        groups = [(each,) for each in patterned] + ([typed] if typed and not closed else [])
        values = [self._converter.definition_or_any(each) for each in groups]
        value = union_of(values) if values[1:] else values[0]
        return Definition("map", item=value)


def _former_names(declared: dict[str, dict[Place, Place]]) -> list[str]:
    places = (place for each in declared.values() for place in each.values())
    return [name for place in places for name in facts_of(place).get("formerly", ())]


def _restricts(place: Place) -> bool:
    """Whether a schema takes some values and not others."""
    return place.value is not False and asserts(place.value)
