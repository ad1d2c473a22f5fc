"""Open objects are compared by the fields that they declare.

Most documents leave every object open. Taken at its word, that would fail each new optional field,
whose key was free before, and pass each field that goes, although its value is then lost.
`FreeKeys` passes the first with any readers. `declared_keys_only` fails the second, where the
server is tolerant.
"""

from dataclasses import replace

from ...model.spec import Shape, Spec
from ...model.types import ObjectType, Ref
from ..changes import NEW, OLD


class FreeKeys:
    """Collects the optional fields that take a key which an open object had left free."""

    def __init__(self, old: Spec, new: Spec) -> None:
        self._specs = old, new
        self._taken: dict[str, set[str]] = {}

    def taken(self, shapes: tuple[str, str]) -> set[str]:
        """Their names, in the newer of two shapes that the walk has paired."""
        was, now = (self._specs[side].types.get(shapes[side]) for side in (OLD, NEW))
        found = set()
        if isinstance(was, ObjectType) and isinstance(now, ObjectType) and was.open and now.open:
            bound = {*was.by_name, *was.renamed, *was.reserved, *now.exactly_one_of}
            found = {f.name for f in now.fields if f.optional and not f.formerly} - bound
        # A shape may succeed several. Its key was free only if it was so in all of them.
        self._taken[shapes[NEW]] = self._taken.get(shapes[NEW], found) & found
        return found

    def freed(self, new: Spec) -> Spec:
        """The spec without them, so that no search blames a frame for what it holds there."""

        def change(shape: Shape) -> Shape:
            if not isinstance(shape.type, ObjectType) or not shape.type.open:
                return shape
            taken = self._taken.get(shape.name, ())
            fields = tuple(each for each in shape.type.fields if each.name not in taken)
            return replace(shape, type=replace(shape.type, fields=fields))

        return new.with_shapes(change) if any(self._taken.values()) else new


def declared_keys_only(old: Spec, new: Spec) -> tuple[Spec, Spec]:
    if not all("command" in spec.protocol.tolerant for spec in (old, new)):
        return old, new
    # A strict reader of events takes other keys only because the object is open.
    events_too = all("event" in spec.protocol.tolerant for spec in (old, new))
    return _without_open(old, new, events_too), _without_open(new, old, events_too)


def _without_open(spec: Spec, other: Spec, events_too: bool) -> Spec:
    in_events = [spec.frame_type(each) for each in spec.messages["event"].values()]
    in_events += [Ref(each.payload) for each in spec.messages["event"].values()]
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
