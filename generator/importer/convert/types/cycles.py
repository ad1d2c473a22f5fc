"""Loosens schemas that require themselves, which no finite value fits and no spec may hold."""

import math
from dataclasses import replace

from ....model.types import AnyType, Field, NamedTypes
from ....values.sizes import Sizes
from ...draft import Draft, DraftShape, reached


def loosen_cycles(draft: Draft) -> None:
    """Changes one link of each cycle. What only leads into a cycle stays as it is."""
    roots = [*draft.spare, *draft.protocol_shapes, *(s for m in draft.messages for s in m.shapes)]
    while needs := _infinite(draft, list(reached(roots))):
        visited: set[DraftShape] = set()
        for each in needs:
            path = []
            while each not in visited:
                visited.add(each)
                path.append(each)
                each = needs[each]
            if each in path:
                _loosen(path[path.index(each) :], needs)


def _infinite(draft: Draft, shapes: list[DraftShape]) -> dict[DraftShape, DraftShape]:
    """Each shape with no finite value, and such a part that it requires."""
    sizes = Sizes(NamedTypes({each.ref.name: each.type for each in reversed(shapes)}))
    needs = {}
    for each in shapes:
        if sizes.of(each.ref) == math.inf:
            parts = each.parts
            if (found := each.object) and each is each.resolved:
                parts = [draft.shapes[field.type] for field in sizes.fields(found)]
            needs[each] = next(part for part in parts if sizes.of(part.ref) == math.inf)
    return needs


def _loosen(cycle: list[DraftShape], needs: dict[DraftShape, DraftShape]) -> None:
    objects = [each for each in cycle if each.object is each.type]
    fields: list[Field] = [f for e in objects for f in e.fields.values() if f.type == needs[e].ref]
    draft = cycle[0].draft
    if field := next((each for each in reversed(fields) if not each.optional), None):
        link, change = draft.shapes[field.type], "the field is made optional"
        # Its bases and heirs have the same field.
        for each in (each for each in needs if each.object is each.type):
            each.set_fields(
                replace(f, optional=True) if f == field else f for f in each.fields.values()
            )
    else:
        link, change = draft.shapes[fields[-1].type] if fields else cycle[-1], "any is taken"
        link.type, link.extends, link.keys = AnyType(), [], {}
    text = f"this schema requires itself, so no value fits it; {change}"
    link.widen(link.place or draft.place, text)
