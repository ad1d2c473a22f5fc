"""`discriminator`: the value of one field says which schema an object has.

Validators pass over it, so a subtype need not state its value. The value is then its key in
`mapping`, or else its name, and comes in as one more schema: a pin.
"""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from ...read.documents import DocumentError, Notices, Place
from ...read.sources import is_definition
from .conjunctions import UNIONS, Conjunction, Parts, target_of
from .literals import values_of


class Discriminator:
    def __init__(
        self, holder: Place, conjunction: Callable[[Parts], Conjunction], notices: Notices
    ) -> None:
        self._holder, self._conjunction, self._notices = holder, conjunction, notices
        self.place = holder["discriminator"]
        # AsyncAPI writes only the field's name.
        self.tag = self.place.text or self.place["propertyName"].text
        self.members = [each for keyword in UNIONS for each in holder[keyword]]
        self._mapped: dict[Place, list[str]] = {}
        if not self.tag:
            notices.widened(self.place, "this 'discriminator' names no field, and is not checked")
        for key, each in self.place.items():
            if key not in ("propertyName", "mapping") and not key.startswith("x-"):
                notices.widened(each, f"'{key}' of a discriminator is not checked")
        for value, entry in self.place["mapping"].items():
            # For a union within a union, pydantic repeats the inner one here.
            if entry.text:
                self._map(value, entry)

    def _map(self, value: str, entry: Place) -> None:
        is_name = not {"/", "#"} & set(entry.text)
        named = [each for each in self._definitions if each.key == entry.text] if is_name else []
        try:
            target = named[0] if named else entry.resolve(entry.text)
        except DocumentError as error:
            self._notices.widened(entry, f"{error.text}, so this subtype is left out")
            return
        if self.members and target not in self._in_members:
            # As a reference, so that a change to the subtype counts as a change here.
            to = f"#{target.pointer}" if named else entry.text
            place = self.place["mapping"].holding(value, {"$ref": to})
            self._notices.widened(place, "this subtype is no member of the union, and is left out")
        self._mapped.setdefault(target, []).append(value)

    @cached_property
    def _in_members(self) -> set[Place]:
        return {layer for each in self.members for layer in self._conjunction((each,)).layers}

    @cached_property
    def _definitions(self) -> list[Place]:
        root, holder = self._holder.root, self._holder
        tables = [root["components"]["schemas"], root["$defs"], root["definitions"]]
        tables += [holder.parent] if holder.parent and is_definition(holder) else []
        return [each for table in dict.fromkeys(tables) for _, each in table.items()]

    @cached_property
    def subtypes(self) -> list[Place]:
        """Of a base that lists no members: those in `mapping`, and all others that extend it."""
        if self.members or not self.tag:
            return []
        heirs = [
            each
            for each in self._definitions
            if each != self._holder and "allOf" in each and self._extends(each)
        ]
        return list(dict.fromkeys([*self._mapped, *heirs]))

    def variants(self) -> list[Parts]:
        """The schemas of each subtype, and of the base for listed values that no subtype has."""
        found: list[Parts] = []
        taken: list[str] = []
        for each in self.subtypes:
            # Alone, the base would stand for all its subtypes again.
            again = (each,) * (each == self._holder)
            parts = (*(self.pin(each) or again), each)
            found.append(parts if self._extends(each) else (self._holder, *parts))
            taken += self._listed(found[-1]) or ()
        listed = self._listed((self._holder,))
        if listed is None:
            text = f"only the values of '{self.tag}' that name a subtype are taken"
            self._notices.mistake(self.place, text)
        elif rest := [each for each in listed if each not in taken]:
            found.append((self._pin(self._holder, rest), self._holder))
        return found

    def pin(self, schema: Place) -> Parts:
        """What fixes the tag of a subtype or a member, unless its own schemas do."""
        named = schema if is_definition(schema) else target_of(schema) or schema
        listed, mapped = self._listed((schema,)), self._mapped.get(named)
        values: list[Any] = mapped or [named.key] * is_definition(named)
        if self._of_tag((self._holder, schema)).stated_kinds() in (["integer"], ["number"]):
            # The keys of a mapping are text in any case.
            values = [int(each) for each in values if re.fullmatch("-?[0-9]{1,15}", each)]
        values = [each for each in values if listed is None or each in listed]
        if mapped and not values:
            text = f"{named.key} refuses the '{self.tag}' that 'mapping' gives it; its own is taken"
            self._notices.widened(self.place["mapping"][mapped[0]], text)
        is_fixed = not values or (listed is not None and len(listed) == len(values))
        is_nested = self._conjunction((schema,)).unions()
        return () if is_fixed or is_nested or not self.tag else (self._pin(schema, values),)

    def _pin(self, schema: Place, values: list[Any]) -> Place:
        pin = {"properties": {self.tag: {"enum": values}}, "required": [self.tag]}
        # Places are equal by their paths, so each pin needs its own.
        return self.place.holding(repr(schema), pin)

    def _extends(self, schema: Place) -> bool:
        return self._holder in self._conjunction((schema,)).layers

    def _listed(self, parts: Parts) -> list[Any] | None:
        return values_of(self._of_tag(parts))

    def _of_tag(self, parts: Parts) -> Conjunction:
        declared = self._conjunction(parts).properties.declared.get(self.tag, {})
        return self._conjunction(tuple(declared.values()))
