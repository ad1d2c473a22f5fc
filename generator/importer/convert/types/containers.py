"""Lists, maps and objects, and `allOf` of a named object as `extends`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ....errors import quoted
from ....model.constraints import MaxItems, intersect
from ....model.types import AnyType, Field, ListType, MapType, ObjectType, TupleType, Type
from ...draft import ANY_OBJECT, NOWHERE, Draft, DraftShape
from ...read.documents import Place
from .annotations import facts_of, null_is_absent
from .conjunctions import Conjunction, Parts, asserts
from .constraints import constrained
from .unions import presences, union_of
from .unsupported import Widenings, conditional_names, shown, unwritable

_MAX_GENERATIONS = 30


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

    def _widen(self, place: Place, text: str) -> None:
        self.widenings.append((place, text))

    def tuple_(self) -> DraftShape | None:
        """None unless it is a tuple as our outputs write one, in either dialect."""
        place = self.schemas.own[-1]
        keys = ("prefixItems", "items") if "prefixItems" in place else ("items", "additionalItems")
        first, further = list(place[keys[0]]), place[keys[1]]
        type_ = self.own and first and constrained(ListType(AnyType()), self.schemas, [])
        if not type_:
            return None
        least, most = type_.limits
        if least != len(first) or most not in (None, least):
            return None
        items = tuple(shape.ref for each in first if (shape := self.inner((each,), True)))
        rest = None if most else self.inner(() if further.value is None else (further,), False)
        return self.draft.add(TupleType(items, rest.ref if rest else None))

    def array(self) -> DraftShape | None:
        schemas = self.schemas
        if (type_ := constrained(ListType(AnyType()), schemas, self.widenings)) is None:
            return None
        least, most = type_.limits
        rest = tuple(schemas.each("items", (dict, bool)))
        first: list[Place] = []
        for prefix in (*schemas.each("prefixItems", list), *schemas.each("items", list)):
            first += prefix
            if any(each != prefix.value[0] for each in prefix.value) or any(map(_restricts, rest)):
                self._widen(prefix, "each item may be of any of the tuple's types, in any order")
        if any(schemas.each("items", list)):
            rest = tuple(schemas.each("additionalItems"))
        members = [shape for each in first if (shape := self.inner((each,), False))]
        if most is None or most > len(first) or not first:
            if more := self.inner(rest, False):
                members.append(more)
                if more.type == AnyType() and len({shown(each.value) for each in first}) == 1:
                    self._widen(first[0], "the types of the first items are not checked")
            else:
                most = len(first)
        most = most if members else 0
        if most is not None:
            if least > most:
                return None
            type_ = replace(type_, constraints=intersect([*type_.constraints, MaxItems(most)])[0])
        item = members[0] if len(members) == 1 else union_of(members)
        return self.draft.add(ListType(item.ref if item else AnyType(), type_.constraints))

    def object(self, choices: Place | None) -> DraftShape:
        """`choices` is a union that only says which fields are present."""
        schemas = self.schemas
        declared, extras, patterned = schemas.properties
        required = dict.fromkeys(
            name for each in schemas.each("required", list) for name in map(str, each.value)
        )
        for place in schemas.each("required", bool):
            text = "'required' is a list on the object; this is passed over"
            self.draft.notices.mistake(place, text)
        asked = presences(choices.value) or {} if choices else {}
        conditional = list(conditional_names(schemas))
        closed = any(each.value is False for each in extras.values())
        typed = () if closed else tuple(each for each in extras.values() if _restricts(each))
        sealed = closed and not patterned
        # Our outputs write `properties` for every shape with `fields`, even with none.
        is_record = self.own and any(schemas.each("properties"))
        if not (declared or required or asked or conditional or is_record or sealed):
            return self._map(typed, patterned, closed)
        for place in (*typed, *patterned):
            self._widen(place, "other keys may hold any value")
        is_open, fields = not sealed and bool(extras or patterned), []
        for name in dict.fromkeys([*declared, *required, *asked, *(() if closed else conditional)]):
            if reason := unwritable(name):
                place = next(iter(declared.get(name, {}).values()), schemas.own[-1])
                self._widen(place, f"the key {shown(name)} {reason}, so any other key is taken")
                is_open, sealed = True, False
            elif shape := self.inner(parts := self._schemas_of(name), name in required):
                fields.append(Field(name, shape.ref, NOWHERE, optional=name not in required))
            elif is_open and name not in self._former_names():
                self._widen(parts[-1], f"the key {quoted(name)} is not refused")
        exclusive = self._exactly_one_of(choices, asked, fields) if choices else ()
        return DraftShape(self.draft, ObjectType(tuple(fields), exclusive, is_open), closed=sealed)

    def _schemas_of(self, name: str) -> Parts:
        """A field's own schemas, and those for other keys in each layer that lacks it."""
        declared, extras, patterned = self.schemas.properties
        written = declared.get(name, {})
        parts = list(written.values())
        for layer, extra in extras.items():
            if layer in written or patterned or extra.key == "unevaluatedProperties":
                continue
            if extra.value is False:
                text = "additionalProperties: false in the base forbids it"
                self._widen(extra, f"allowed {quoted(name)}: {text}, which is probably a mistake")
            elif asserts(extra.value):
                parts.append(extra)
        return tuple(parts)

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
