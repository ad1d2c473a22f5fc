"""Turns `allOf` of a named object into `extends`.

An object is first built with all its fields, inherited ones included. Once its bases are built
too, each field that a base has from the same schemas is dropped from it.
"""

from ...draft import Definition
from .conjunctions import Parts

Origins = dict[str, tuple[Parts, bool]]
"""For each field of an object, its schemas and whether it is optional."""

_MAX_GENERATIONS = 30


class Inheritance:
    def __init__(self) -> None:
        # By the identity of `fields`, which a shape shares with the definition it was filled from.
        # The definition is kept so that the identity is not reused.
        self._origins: dict[int, tuple[Definition, Origins]] = {}
        self._generations: dict[Definition, int] = {}

    def record(self, definition: Definition, origins: Origins) -> None:
        self._origins[id(definition.fields)] = definition, origins

    def extend(self, heir: Definition, bases: list[Definition]) -> None:
        """Leaves to the bases those fields that come from the same schemas there."""
        origins = self._origins[id(heir.fields)][1]
        inherited: Origins = {}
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
