"""Where a change to a field is reported: in the envelope, base shape or shape that declares it.

A field of an envelope or a base shape shows up in many objects. Giving it the same path in each
lets the findings merge into one.
"""

from dataclasses import replace

from ...model.spec import Shape, Spec
from ...model.types import Field, ObjectType, Ref
from ..changes import NEW, OLD, Place, Root, shape_path
from .fields import Pair


def is_marked(shape: Shape) -> bool:
    """Whether the shape itself is marked `unstable`. An inline one only inherits the mark."""
    return shape.unstable and not shape.declared_by and not shape.written_in


def is_unstable(spec: Spec, field: Field) -> bool:
    base = spec.shapes.get(field.inherited_from)
    return field.unstable or bool(base and is_marked(base))


def field_place(specs: tuple[Spec, Spec], place: Place, unstable_body: bool, pair: Pair) -> Place:
    """`place` is the object's. `unstable_body` marks all of a frame but its tag and envelope."""
    old, new = pair
    either = new or old
    assert either
    name = (old or either).name
    shared = _frame_part(specs, place, pair)
    if owner := shared or _base(specs, pair):
        place = replace(place, paths=(owner, owner))
    base = specs[NEW].shapes.get(either.inherited_from)
    lost_by_base = base and not specs[NEW].types_at(Ref(base.name), (name,))
    position = (new or (base if base and lost_by_base else place)).position
    at = replace(place.at(name, either.name, position), member=name)
    return at.marked(bool(old and is_unstable(specs[OLD], old)) or (unstable_body and not shared))


def rules_place(specs: tuple[Spec, Spec], place: Place, shape: str) -> Place:
    """An object's place, on the line of the base that gives it its rules in both specs, if any."""

    def rules(spec: Spec, name: str) -> object:
        found = spec.types.get(name)
        return replace(found, fields=()) if isinstance(found, ObjectType) else name

    for base in specs[NEW].shapes[shape].extends:
        if all(rules(spec, base) == rules(spec, shape) for spec in specs):
            return rules_place(
                specs, replace(place, position=specs[NEW].shapes[base].position), base
            )
    return replace(place, member="")


def _frame_part(specs: tuple[Spec, Spec], place: Place, pair: Pair) -> str | None:
    """The envelope's or the layout's path, if the field belongs to one of them."""
    root = place.node
    if not isinstance(root, Root) or root.part != "frame" or root.type is None:
        return None
    if any(spec.messages[root.direction][root.type].whole_frame for spec in specs):
        return None
    framings = [spec.framings[root.direction] for spec in specs]
    present = [(field, each) for field, each in zip(pair, framings, strict=True) if field]
    if all(field in each.envelope for field, each in present):
        return f"envelopes.{root.direction}"
    # A message that only now asks, or no longer does, has a change of its own.
    in_both = all(
        present[0][0].name in {f.name for f in each.request_envelope} for each in framings
    )
    if all(field in each.envelope + each.request_envelope for field, each in present):
        return None if in_both and not all(pair) else "envelopes.request"
    return "protocol.frames" if all(field.name in each.keys for field, each in present) else None


def _base(specs: tuple[Spec, Spec], pair: Pair) -> str | None:
    """The base shape's path, if the field is inherited and the change was made there."""
    bases = {field.inherited_from for field in pair if field}
    base, names = bases.pop(), {field.name for field in pair if field}
    if bases or any(base not in spec.shapes for spec in specs):
        return None
    for spec, field in zip(specs, pair, strict=True):
        if not field and any(spec.types_at(Ref(base), (name,)) for name in names):
            return None
    return shape_path(specs[OLD].shapes[base])
