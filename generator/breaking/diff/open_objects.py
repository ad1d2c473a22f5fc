"""Open objects that a tolerant server reads are compared by the fields that they declare.

Most documents leave every object open. Taken at its word, that would fail each new optional field,
whose key was free before, and pass each field that goes, although its value is then lost.
"""

from dataclasses import replace

from ...model.spec import Shape, Spec
from ...model.types import ObjectType


def declared_keys_only(old: Spec, new: Spec) -> tuple[Spec, Spec]:
    if not all("command" in spec.protocol.tolerant for spec in (old, new)):
        return old, new
    # A strict reader of events takes other keys only because the object is open.
    events_too = all("event" in spec.protocol.tolerant for spec in (old, new))
    return _without_open(old, new, events_too), _without_open(new, old, events_too)


def _without_open(spec: Spec, other: Spec, events_too: bool) -> Spec:
    in_events = [spec.frame_type(each) for each in spec.messages["event"].values()]
    in_events += [each.returns for each in spec.exchanges["command"].values() if each.returns]
    kept = set() if events_too else set(spec.reached_from(*in_events))

    def change(shape: Shape) -> Shape:
        if not isinstance(shape.type, ObjectType) or shape.name in kept:
            return shape
        # An object that opens or closes is a change of its own, which must still show.
        twin = other.types.get(shape.name)
        if isinstance(twin, ObjectType) and not twin.open:
            return shape
        return replace(shape, type=replace(shape.type, open=False))

    return spec.with_shapes(change)
