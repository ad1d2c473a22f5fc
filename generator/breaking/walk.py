"""Walks two specs side by side. Each pair of shapes is visited once, however often it is used."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..model.spec import DIRECTIONS, Direction, Spec
from ..model.types import AnyType, ListType, MapType, ObjectType, Ref, Type
from . import fields
from .changes import (
    NEW,
    OLD,
    Change,
    IntoField,
    IntoList,
    IntoMap,
    IntoUnion,
    Place,
    Probe,
    Side,
    Step,
)
from .findings import Rule
from .members import member_changes
from .pairing import Pairing
from .spelling import spell

# Ways can be exponentially many. Past these, a break is left to the search of whole messages.
_WAYS_THROUGH_A_SHAPE = 8


class Root(NamedTuple):
    """A message that both specs have, or with no type, the envelope."""

    direction: Direction
    type: str | None


class _Shapes(NamedTuple):
    old: str
    new: str
    meaning_only: bool
    """These are two different shapes, and a field was pointed from one to the other. That is one
    change, already found. All that it can hide is a different default or unit."""


class Walk:
    def __init__(
        self,
        specs: tuple[Spec, Spec],
        unchanged: set[str],
        may_differ: Callable[[Side, Probe], bool],
    ) -> None:
        self._specs, self._unchanged, self._may_differ = specs, unchanged, may_differ
        self._parents: dict[Hashable, list[Place]] = defaultdict(list)
        self._waiting: deque[_Shapes] = deque()
        self._opened: set[Hashable] = set()

    def changes(self) -> Iterator[Change]:
        old, new = self._specs
        for direction in DIRECTIONS:
            path = f"envelopes.{direction}"
            place = Place(Root(direction, None), (path, path), new.protocol.position)
            envelopes = ObjectType(old.envelopes[direction]), ObjectType(new.envelopes[direction])
            yield from self._objects(place, envelopes)
            for type_, message in new.messages[direction].items():
                if was := old.messages[direction].get(type_):
                    path = f"{direction}s.{type_}"
                    place = Place(Root(direction, type_), (path, path), message.position)
                    yield from self._types(place, Ref(was.payload), Ref(message.payload))
        while self._waiting:
            node = self._waiting.popleft()
            for change in self._shapes(node):
                if change.alters_meaning or not node.meaning_only:
                    yield change

    def roots(self, place: Place) -> list[Root]:
        """Those that reach the place."""
        nodes, seen = [place.node], {place.node}
        for node in nodes:
            for parent in self._parents.get(node, ()):
                if parent.node not in seen:
                    seen.add(parent.node)
                    nodes.append(parent.node)
        return [node for node in nodes if isinstance(node, Root)]

    def ways(self, place: Place) -> Iterator[tuple[Root, tuple[Step, ...]]]:
        """Steps from a root to the place, the nearest first. A union may hide it on some."""
        waiting = deque([(place.node, place.steps)])
        visits: Counter[Hashable] = Counter()
        while waiting:
            node, steps = waiting.popleft()
            if isinstance(node, Root):
                yield node, steps
            for parent in self._parents.get(node, ()):
                way = parent.steps + steps
                kind = parent.node, any(isinstance(step, IntoUnion) for step in way)
                visits[kind] += 1
                if visits[kind] <= _WAYS_THROUGH_A_SHAPE:
                    waiting.append((parent.node, way))

    def _shapes(self, node: _Shapes) -> Iterator[Change]:
        old, new = self._specs[OLD].shapes[node.old], self._specs[NEW].shapes[node.new]
        paths = [
            "{}s.{}".format(*shape.declared_by) if shape.declared_by else f"shapes.{shape.name}"
            for shape in (old, new)
        ]
        place = Place(node, (paths[OLD], paths[NEW]), new.position)
        if old.name not in self._specs[NEW].shapes and new.name not in self._specs[OLD].shapes:
            message = f"`{old.name}` is now `{new.name}` in code; the wire is the same"
            yield Change(place.finding(Rule.SHAPE_RENAMED, message, old.name, new.name), place)
        if new.deprecated and not old.deprecated and not new.declared_by:
            yield Change(place.finding(Rule.DEPRECATED, "is now deprecated"), place)
        if isinstance(old.type, ObjectType) and isinstance(new.type, ObjectType):
            yield from self._objects(place, (old.type, new.type))
        elif isinstance(old.type, ObjectType):
            yield from self._types(place, Ref(old.name), new.type)
        elif isinstance(new.type, ObjectType):
            yield from self._types(place, old.type, Ref(new.name))
        else:
            yield from self._types(place, old.type, new.type)

    def _objects(self, place: Place, holders: tuple[ObjectType, ObjectType]) -> Iterator[Change]:
        pairs = fields.paired_fields(holders)
        yield from fields.presence_changes(place, holders, pairs)
        for old, new in pairs:
            if old and new:
                at = place.at(old.name, new.name, new.position)
                yield from fields.meaning_changes(at, old, new)
                yield from self._types(
                    at.inside(IntoField(holders, (old, new))), old.type, new.type
                )

    def _types(self, place: Place, old: Type, new: Type) -> Iterator[Change]:
        # Recursive aliases that are out of step on the two sides would be opened for ever.
        if (question := (place.node, place.paths, old, new)) in self._opened:
            return
        self._opened.add(question)
        pairing = Pairing.of(self._specs, old, new)
        for pair in pairing.pairs:
            at = place.inside(IntoUnion((old, new))) if self._rivalled(pair, (old, new)) else place
            match pair:
                case Ref(name=was), Ref(name=now):
                    if self._link(at, was, now):
                        pairing.left[OLD].append(pair[OLD])
                        pairing.left[NEW].append(pair[NEW])
                case ListType() as was, ListType() as now:
                    yield from self._lists(at, was, now)
                case MapType(value=was), MapType(value=now):
                    yield from self._types(at.inside(IntoMap()), was, now)
        yield from member_changes(place, pairing.left, (old, new), self._may_differ)

    def _rivalled(self, members: tuple[Type, Type], unions: tuple[Type, Type]) -> bool:
        """Whether another member of the union could take any of this one's values."""
        own, others = set(), set()
        for spec, member, union in zip(self._specs, members, unions, strict=True):
            inside = Counter(spec.alternatives(member))
            own |= _sorts(inside)
            others |= _sorts(Counter(spec.alternatives(union)) - inside)
        return bool(own & others)

    def _link(self, place: Place, old: str, new: str) -> bool:
        """Queues the pair. True if they are two different shapes that both specs have."""
        if old == new and old in self._unchanged:
            return False
        distinct = old != new and all(name in s.shapes for name in (old, new) for s in self._specs)
        within_distinct = isinstance(place.node, _Shapes) and place.node.meaning_only
        node = _Shapes(old, new, distinct or (within_distinct and old != new))
        if node not in self._parents:
            self._waiting.append(node)
        self._parents[node].append(place)
        return distinct

    def _lists(self, place: Place, old: ListType, new: ListType) -> Iterator[Change]:
        if old.constraints != new.constraints:
            of_anything = replace(old, item=AnyType()), replace(new, item=AnyType())
            lengths = [of_anything[OLD]], [of_anything[NEW]]
            for change in member_changes(place, lengths, of_anything, self._may_differ):
                message = f"was `{spell(replace(old, item=new.item))}`, and is now `{spell(new)}`"
                finding = replace(change.finding, message=message)
                yield Change(finding, place, Probe((old, new), of_anything))
        yield from self._types(place.inside(IntoList((old, new))), old.item, new.item)


def _sorts(types: Iterable[Type]) -> set[str]:
    """Types of different sorts have no value in common."""
    known: dict[type, list[str]] = {
        ObjectType: ["object"],
        MapType: ["object"],
        ListType: ["list"],
        AnyType: ["object", "list", "scalar"],
    }
    return {sort for each in types for sort in known.get(type(each), ["scalar"])}


def unchanged_shapes(old: Spec, new: Spec) -> set[str]:
    """Those that are written alike in both specs, as is all that they reach."""

    def essence(spec: Spec, name: str) -> object:
        shape = spec.shapes[name]
        if not isinstance(shape.type, ObjectType):
            return shape.type, shape.deprecated
        told = [
            (f.name, f.type, f.optional, repr(f.default), f.unit, f.deprecated, f.formerly)
            for f in shape.type.fields
        ]
        return told, shape.type.exactly_one_of, shape.deprecated

    same = {n for n in new.shapes if n in old.shapes and essence(old, n) == essence(new, n)}
    changed = [name for name in new.shapes if name not in same]
    for name in changed:
        users = same.intersection(new.used_by[name])
        same -= users
        changed += users
    return same
