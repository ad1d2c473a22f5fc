"""Marks objects as `open` or `closed`, by what their schemas say of other keys.

JSON Schema allows them unless it says otherwise, and protocols rely on that: the arguments of DAP's
`launch` are mostly undeclared. So what clients send is `open`. For what they only read, tolerant
readers say enough. This comes after the layout, since a frame around a payload cannot be open.
"""

from dataclasses import replace

from ....model.spec import DIRECTIONS, Direction
from ....model.types import ObjectType
from ...draft import Draft, DraftShape, reached


def mark_other_keys(draft: Draft) -> None:
    readers = draft.protocol.get("readers")
    for way in DIRECTIONS:
        reader = readers[way] if isinstance(readers, dict) else way == "event" and readers
        for shape in _going(draft, way):
            if not isinstance(shape.type, ObjectType):
                continue
            if shape.closed and reader == "tolerant":
                shape.keys = shape.keys | {"closed": True}
            elif not shape.closed and way == "command":
                shape.type = replace(shape.type, open=True)


def _going(draft: Draft, way: Direction) -> list[DraftShape]:
    """The shapes of the values that go this way. A mere base is none: the other way may use it."""
    roots = [draft.shapes[each.type] for each in draft.envelopes.get(way, ())]
    for each in draft.messages:
        roots += filter(
            None, (each.payload, each.frame) if each.direction == way else [each.returns]
        )
    return [*roots, *(part for each in reached(roots) for part in each.parts)]
