"""Lists, maps and objects, and `allOf` of a named object as `extends`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ....errors import quoted
from ....loader.define.expressions import MAX_TUPLE_ITEMS
from ....model.constraints import MaxItems
from ....model.types import AnyType, Field, ListType, MapType, ObjectType, TupleType, Type
from ...draft import ANY_OBJECT, NOWHERE, Draft, DraftShape
from ...read.documents import Place
from .annotations import facts_of, null_is_absent
from .conjunctions import Conjunction, Parts, asserts
from .constraints import constrained
from .unions import presences, union_of
from .unsupported import Widenings, conditional_names, shown, unwritable

_MAX_GENERATIONS = 30
_EMPTY_LIST = ListType(AnyType(), (MaxItems(0),))


@dataclass
class Containers:
    """What `schemas` allow of an array, or of an object. It adds to `widenings`."""

    draft: Draft
    schemas: Conjunction
    inner: Callable[[Parts, bool], DraftShape | None]
    """The converter, for an item or a field, and whether that needs a shape in any case."""
    widenings: Widenings
    own: bool
    """Whether the schemas are from one of our outputs."""
    incomplete: bool
    """Whether some schemas are unread or left out. Those may declare any key."""

    def _widen(self, place: Place, text: str) -> None:
        self.widenings.append((place, text))

    def array(self) -> DraftShape | None:
        if (type_ := constrained(ListType(AnyType()), self.schemas, self.widenings)) is None:
            return None
        prefixes = [*self.schemas.each("prefixItems", list), *self.schemas.each("items", list)]
        for each in prefixes if self.schemas.refs_hide else ():
            if each.key == "prefixItems":
                text = "this draft has no 'prefixItems', and it is read as in 2020-12"
                self.draft.notices.mistake(each, text)
        if length := max((len(each.value) for each in prefixes), default=0):
            if length <= MAX_TUPLE_ITEMS:
                return self._tuples(length, *type_.limits)
            for each in (*prefixes, *self._item_schemas(length)):
                self._widen(each, f"a tuple has at most {MAX_TUPLE_ITEMS} items, so any are taken")
            return self.draft.add(type_)
        if item := self.inner(self._item_schemas(0), False):
            return self.draft.add(replace(type_, item=item.ref))
        return None if type_.limits[0] else self.draft.add(_EMPTY_LIST)

    def _item_schemas(self, index: int) -> Parts:
        found = []
        for place, layer in self.schemas.layers.items():
            is_older = isinstance(layer.get("items"), list)
            first, rest = ("items", "additionalItems") if is_older else ("prefixItems", "items")
            if index in place[first]:
                found.append(place[first][index])
            elif isinstance(layer.get(rest), dict | bool):
                found.append(place[rest])
        return tuple(found)

    def _tuples(self, length: int, least: int, most: int | None) -> DraftShape | None:
        """An array may stop short of its listed items, so each length is a member of a union."""
        items: list[Type] = []
        for index in range(length + 1 if most is None else min(length + 1, most)):
            if (item := self.inner(self._item_schemas(index), False)) is None:
                break
            items.append(item.ref)
        rest = items.pop() if len(items) > length else None
        if rest is None and least > len(items):
            return None
        if rest:
            counts = [*self.schemas.each("minItems", int), *self.schemas.each("maxItems", int)]
            for each in (each for each in counts if each.value > length):
                self._widen(each, f"'{each.key}: {each.value}' is not checked in a tuple")
        types = [
            TupleType(tuple(items[:count]), rest if count == length else None)
            for count in range(min(least, length), len(items) + 1)
        ]
        return union_of([self.draft.add(each if each.items else _EMPTY_LIST) for each in types])

    def object(self, choices: Place | None) -> DraftShape:
        """`choices` is a union that only says which fields are present."""
        schemas = self.schemas
        declared, extras, patterned = schemas.properties
        required = dict.fromkeys(
            name for each in schemas.each("required", list) for name in map(str, each.value)
        )
        asked = presences(choices.value) or {} if choices else {}
        conditional = list(conditional_names(schemas))
        closed = any(each.value is False for each in extras.values())
        typed = () if closed else tuple(each for each in extras.values() if _restricts(each))
        sealed = closed and not (patterned or self.incomplete)
        for place in (each for each in extras.values() if each.value is False and not sealed):
            self._widen(place, "other keys are not refused")
        # Our outputs write `properties` for every shape with `fields`, even with none.
        is_record = self.own and any(schemas.each("properties"))
        if not (declared or required or asked or conditional or is_record or sealed):
            return self._map(typed, patterned, closed)
        for place in (*typed, *patterned):
            self._widen(place, "other keys may hold any value")
        # Elsewhere, `additionalProperties: true` says no more than its absence: see `other_keys`.
        has_others = typed or patterned or self.incomplete or (self.own and extras)
        is_open, fields = not sealed and bool(has_others), []
        for name in dict.fromkeys([*declared, *required, *asked, *(() if closed else conditional)]):
            if reason := unwritable(name):
                place = next(iter(declared.get(name, {}).values()), schemas.own[-1])
                self._widen(place, f"the key {shown(name)} {reason}, so any other key is taken")
                is_open, sealed = True, False
            elif shape := self.inner(parts := self._schemas_of(name), name in required):
                optional = name not in required or self._is_one_way(parts)
                fields.append(Field(name, shape.ref, NOWHERE, optional=optional))
            elif (is_open if self.own else not sealed) and name not in self._former_names():
                self._widen(parts[-1], f"the key {quoted(name)} is not refused")
        exclusive = self._exactly_one_of(choices, asked, fields) if choices else ()
        return DraftShape(self.draft, ObjectType(tuple(fields), exclusive, is_open), closed=sealed)

    def _is_one_way(self, parts: Parts) -> bool:
        """Such a field is required in one direction only, and a shape may serve both."""
        layers = Conjunction(parts, self.schemas.refs_hide).layers
        return any(each[key].value is True for each in layers for key in ("readOnly", "writeOnly"))

    def _schemas_of(self, name: str) -> Parts:
        """A field's own schemas, and those for other keys in each layer that lacks it."""
        declared, extras, patterned = self.schemas.properties
        written = declared.get(name, {})
        parts = list(written.values())
        for layer, extra in extras.items():
            if layer in written or patterned or self._evaluates(layer, extra, name):
                continue
            if extra.value is False:
                text = f"{extra.key}: false in the base forbids it"
                self._widen(extra, f"allowed {quoted(name)}: {text}, which is probably a mistake")
            elif asserts(extra.value):
                parts.append(extra)
        return tuple(parts)

    def _evaluates(self, layer: Place, extra: Place, name: str) -> bool:
        """`unevaluatedProperties` also sees the fields of the schemas that its own brings in."""
        if extra.key != "unevaluatedProperties":
            return False
        inner = Conjunction((layer,), self.schemas.refs_hide)
        is_open_ended = inner.unions() or any(conditional_names(inner))
        return name in inner.properties.declared or bool(is_open_ended)

    def _former_names(self) -> list[str]:
        places = (p for each in self.schemas.properties.declared.values() for p in each.values())
        return [name for place in places for name in facts_of(place).get("formerly", ())]

    def _exactly_one_of(
        self, choices: Place, asked: dict[str, bool], fields: list[Field]
    ) -> tuple[str, ...]:
        # The language counts null as absent only where a field says so.
        declared = self.schemas.properties.declared
        refuses_null = any(
            not_null
            and not (self.own and any(map(null_is_absent, declared.get(name, {}).values())))
            for name, not_null in asked.items()
        )
        optional = {each.name for each in fields if each.optional}
        if choices.key == "oneOf" and asked.keys() <= optional and not refuses_null:
            return tuple(asked)
        self._widen(choices, f"which of {', '.join(asked)} are present is not checked")
        return ()

    def _map(self, typed: Parts, patterned: Parts, closed: bool) -> DraftShape:
        for place in patterned:
            self._widen(place, "the pattern of the keys is not checked")
        groups = [*((each,) for each in patterned), typed] if typed or closed else []
        values = [shape for each in groups if each and (shape := self.inner(each, True))]
        value = values[0] if len(values) == 1 else union_of(values)
        return self.draft.add(MapType(value.ref) if value else ANY_OBJECT)


def inherit(heir: DraftShape, bases: Sequence[DraftShape], origins: Mapping[Type, Parts]) -> None:
    """Makes the object extend its bases. A field from the same schemas becomes the base's own."""
    fields = heir.fields
    inherited: dict[str, Field] = {}
    for base in dict.fromkeys(bases):
        same_choices = base.exactly_one_of in ((), heir.exactly_one_of)
        is_part = base.object and base.fields.keys() <= fields.keys()
        if is_part and same_choices and base.generations < _MAX_GENERATIONS:
            heir.extends.append(base)
            heir.generations = max(heir.generations, base.generations + 1)
            inherited |= base.fields
    for name, theirs in inherited.items():
        ours = fields[name]
        if (origins.get(ours.type), ours.optional) != (origins.get(theirs.type), theirs.optional):
            inherited[name] = ours
    heir.set_fields((inherited | {k: v for k, v in fields.items() if k not in inherited}).values())


def _restricts(place: Place) -> bool:
    """Whether a schema takes some values and not others."""
    return place.value is not False and asserts(place.value)
