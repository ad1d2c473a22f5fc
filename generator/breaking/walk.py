"""Walks two specs side by side. Each pair of shapes is visited once, however often it is used.

Where both specs nest the payload alike, the envelope and each payload are walked apart. Otherwise a
message is walked as its whole frame, so that a field may move between its parts. A field is
reported where it is written (in an envelope, in a base shape), and equal findings are merged later.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..model.spec import DIRECTIONS, Direction, Message, Shape, Spec
from ..model.types import AnyType, Field, ListType, MapType, ObjectType, Ref, Type, members_of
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
    Root,
    Side,
    Step,
    shape_path,
)
from .findings import Finding
from .layouts import nested_alike, spell_layout
from .members import member_changes
from .pairing import Pairing
from .rules import Rule
from .spelling import spell, spell_value

# Ways can be exponentially many. Past these, a break is left to the search of whole messages.
_WAYS_THROUGH_A_SHAPE = 8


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
        self._links_unstable = False
        self._opened: set[Hashable] = set()

    def changes(self) -> Iterator[Change]:
        old, new = self._specs
        for direction in DIRECTIONS:
            if nested_alike(self._specs, direction):
                yield from self._envelopes(direction)
            for type_, message in new.messages[direction].items():
                if was := old.messages[direction].get(type_):
                    yield from self._message(was, message)
        while self._waiting:
            node = self._waiting.popleft()
            for change in self._shapes(node):
                if change.alters_meaning or not node.meaning_only:
                    yield change

    def _envelopes(self, direction: Direction) -> Iterator[Change]:
        path = f"envelopes.{direction}"
        place = Place(
            Root(direction, None, "envelope"), (path, path), self._specs[NEW].protocol.position
        )
        old, new = (ObjectType(spec.envelopes[direction]) for spec in self._specs)
        if place.node not in self._opened:
            self._opened.add(place.node)
            yield from self._objects(place, (old, new))

    def _message(self, old: Message, new: Message) -> Iterator[Change]:
        direction, path = new.direction, f"{new.direction}s.{new.type}"
        root = Root(direction, new.type, "frame")
        place = Place(root, (path, path), new.position, unstable=old.unstable)
        payload = replace(place, node=root._replace(part="payload"))
        frames = self._specs[OLD].frame_type(old), self._specs[NEW].frame_type(new)
        was, now = self._specs[OLD].resolve(frames[OLD]), self._specs[NEW].resolve(frames[NEW])
        tagged = not old.whole_frame and not new.whole_frame
        if tagged and nested_alike(self._specs, direction):
            yield from self._types(payload, Ref(old.payload), Ref(new.payload))
        elif (old.whole_frame and new.whole_frame) or not (
            isinstance(was, ObjectType) and isinstance(now, ObjectType)
        ):
            yield from self._types(place, *frames)
        elif tagged and not self._share_layout_keys(direction, (was, now)):
            before, after = (spell_layout(spec.framings[direction]) for spec in self._specs)
            at = Place(
                root,
                ("protocol.frames", "protocol.frames"),
                self._specs[NEW].framings[direction].position,
                unstable=old.unstable,
            )
            finding = at.finding(
                Rule.LAYOUT_CHANGED, f"was `{before}`, and is now `{after}`", before, after
            )
            yield Change(finding, at, Probe(frames, frames))
            # Accepting the layout must not accept whatever else changes with it.
            yield from self._envelopes(direction)
            yield from self._types(payload, Ref(old.payload), Ref(new.payload))
        else:
            shapes = self._specs[OLD].shapes[old.payload], self._specs[NEW].shapes[new.payload]
            if any(
                each.whole_frame or spec.framings[direction].payload is None
                for each, spec in zip((old, new), self._specs, strict=True)
            ):
                place = replace(place, paths=(shape_path(shapes[OLD]), shape_path(shapes[NEW])))
                yield from self._shape_notes(place.marked(_is_marked(shapes[OLD])), *shapes)
                yield from self._objects(place, (was, now), _is_marked(shapes[OLD]))
            else:
                yield from self._objects(place, (was, now))
        if old.returns is not None:
            path += ".returns"
            at = replace(place, node=Root("event", new.type, "result"), paths=(path, path))
            yield from self._types(at, old.returns, new.returns or AnyType())

    def _share_layout_keys(self, direction: Direction, frames: fields.Holders) -> bool:
        keys = {key for spec in self._specs for key in spec.framings[direction].keys}
        return all(keys <= {field.name for field in frame.fields} for frame in frames)

    def may_be_unstable(self, place: Place) -> bool:
        return place.unstable or self._links_unstable

    def roots(self, place: Place, stable_only: bool = False) -> list[Root]:
        """Those that reach the place."""
        nodes, seen = [place.node], {place.node}
        for node in nodes:
            for parent in self._parents.get(node, ()):
                if parent.node not in seen and not (stable_only and parent.unstable):
                    seen.add(parent.node)
                    nodes.append(parent.node)
        return [node for node in nodes if isinstance(node, Root)]

    def ways(
        self, place: Place, stable_only: bool = False
    ) -> Iterator[tuple[Root, tuple[Step, ...]]]:
        """Steps from a root to the place, the nearest first. A union may hide it on some."""
        waiting = deque([(place.node, place.steps)])
        visits: Counter[Hashable] = Counter()
        while waiting:
            node, steps = waiting.popleft()
            if isinstance(node, Root):
                yield node, steps
            for parent in self._parents.get(node, ()):
                if stable_only and parent.unstable:
                    continue
                way = parent.steps + steps
                kind = parent.node, any(isinstance(step, IntoUnion) for step in way)
                visits[kind] += 1
                if visits[kind] <= _WAYS_THROUGH_A_SHAPE:
                    waiting.append((parent.node, way))

    def _shapes(self, node: _Shapes) -> Iterator[Change]:
        old, new = self._specs[OLD].shapes[node.old], self._specs[NEW].shapes[node.new]
        paths = shape_path(old), shape_path(new)
        place = Place(node, paths, new.position, unstable=_is_marked(old))
        yield from self._shape_notes(place, old, new)
        if isinstance(old.type, ObjectType) and isinstance(new.type, ObjectType):
            yield from self._objects(place, (old.type, new.type))
        elif isinstance(old.type, ObjectType):
            yield from self._types(place, Ref(old.name), new.type)
        elif isinstance(new.type, ObjectType):
            yield from self._types(place, old.type, Ref(new.name))
        else:
            yield from self._types(place, old.type, new.type)

    def _shape_notes(self, place: Place, old: Shape, new: Shape) -> Iterator[Change]:
        if old.name not in self._specs[NEW].shapes and new.name not in self._specs[OLD].shapes:
            message = f"`{old.name}` is now `{new.name}` in code; the wire is the same"
            finding = place.finding(Rule.SHAPE_RENAMED, message, old.name, new.name)
            yield Change(replace(finding, breaks_code=True), place)
        for finding in place.unchecked(old.unchecked, new.unchecked):
            yield Change(finding, place, alters_meaning=True)
        if new.deprecated and not old.deprecated and not (new.declared_by or new.written_in):
            yield Change(place.finding(Rule.DEPRECATED, "is now deprecated"), place)
        yield from fields.stability_changes(place, _is_marked(old), _is_marked(new))

    def _objects(
        self, place: Place, holders: fields.Holders, unstable_body: bool = False
    ) -> Iterator[Change]:
        """`unstable_body` marks all of a frame but its tag and envelope."""
        pairs = fields.paired_fields(holders)
        locate = partial(self._locate, place, unstable_body)
        yield from fields.presence_changes(place.marked(unstable_body), holders, pairs, locate)
        for old, new in pairs:
            if old and new:
                at = locate((old, new))
                yield from fields.meaning_changes(at, holders, old, new)
                yield from fields.stability_changes(
                    at, self._is_unstable(OLD, old), self._is_unstable(NEW, new)
                )
                inside = at.inside(IntoField(holders, (old, new)))
                if self._specs[OLD].allows_null(old.type) or self._specs[NEW].allows_null(new.type):
                    yield from self._types(inside, old.wire_type, new.wire_type)
                    continue
                yield from self._types(inside, old.type, new.type)
                if old.optional and new.optional and old.null_is_absent != new.null_is_absent:
                    yield Change(self._null_finding(), at, fields.null_probe(holders, (old, new)))

    def _null_finding(self) -> Finding:
        protocol, path = self._specs[NEW].protocol, "protocol.null_is_absent"
        rule = Rule.TYPE_WIDENED if protocol.null_is_absent else Rule.TYPE_NARROWED
        before, after = (spell_value(spec.protocol.null_is_absent) for spec in self._specs)
        place = Place(None, (path, path), protocol.position)
        return place.finding(rule, f"is now `{after}`", before, after)

    def _is_unstable(self, side: Side, field: Field) -> bool:
        base = self._specs[side].shapes.get(field.inherited_from)
        return field.unstable or bool(base and _is_marked(base))

    def _locate(self, place: Place, unstable_body: bool, pair: fields.Pair) -> Place:
        """Where a field is reported: at what it comes from, if the change was made there."""
        old, new = pair
        either = new or old
        assert either
        name = (old or either).name
        shared = self._frame_part(place, pair)
        if owner := shared or self._base(pair):
            place = replace(place, paths=(owner, owner))
        at = place.at(name, either.name, new.position if new else place.position)
        return at.marked(
            bool(old and self._is_unstable(OLD, old)) or (unstable_body and not shared)
        )

    def _frame_part(self, place: Place, pair: fields.Pair) -> str | None:
        """The path of a field that all of a direction's frames have."""
        root = place.node
        if not isinstance(root, Root) or root.part != "frame" or root.type is None:
            return None
        if any(spec.messages[root.direction][root.type].whole_frame for spec in self._specs):
            return None
        framings = [spec.framings[root.direction] for spec in self._specs]
        present = [(field, each) for field, each in zip(pair, framings, strict=True) if field]
        if all(field in each.envelope for field, each in present):
            return f"envelopes.{root.direction}"
        return (
            "protocol.frames" if all(field.name in each.keys for field, each in present) else None
        )

    def _base(self, pair: fields.Pair) -> str | None:
        """The path of the extended shape that has this very pair of fields."""
        bases = {field.inherited_from for field in pair if field}
        base, names = bases.pop(), {field.name for field in pair if field}
        if bases or any(base not in spec.shapes for spec in self._specs):
            return None
        for spec, field in zip(self._specs, pair, strict=True):
            if not field and any(spec.types_at(Ref(base), (name,)) for name in names):
                return None
        return shape_path(self._specs[OLD].shapes[base])

    def _types(self, place: Place, old: Type, new: Type) -> Iterator[Change]:
        # Recursive aliases that are out of step on the two sides would be opened for ever.
        if (question := (place.node, place.paths, old, new)) in self._opened:
            return
        self._opened.add(question)
        pairing = Pairing.of(self._specs, old, new)
        was_marked, is_marked = (
            self._is_unstable_alias(side, each, pairing) for side, each in ((OLD, old), (NEW, new))
        )
        yield from fields.stability_changes(place, was_marked, is_marked)
        place = place.marked(was_marked and isinstance(old, Ref))
        sorts = self._sorts_of((old, new))
        for pair in pairing.pairs:
            # Another member of the same sort could take some of this one's values.
            own = self._sorts_of(pair)
            at = place.inside(IntoUnion((old, new))) if own & (sorts - own) else place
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

    def _is_unstable_alias(self, side: Side, type_: Type, pairing: Pairing) -> bool:
        """Whether it names an unstable shape that the pairing opened, so that none visits it."""
        kept = {*pairing.left[side], *(pair[side] for pair in pairing.pairs)}
        members = [*members_of(type_)]
        for member in members:
            if isinstance(member, Ref) and member not in kept:
                shape = self._specs[side].shapes[member.name]
                if shape.unstable:
                    return True
                members += members_of(shape.type)
        return False

    def _sorts_of(self, pair: tuple[Type, Type]) -> Counter[str]:
        old, new = (spec.alternatives(each) for spec, each in zip(self._specs, pair, strict=True))
        return _sorts([*old, *new])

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
        self._links_unstable |= place.unstable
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


def _is_marked(shape: Shape) -> bool:
    """A mark on a message's own `fields`, or on an object in place, is the message's or field's."""
    return shape.unstable and not shape.declared_by and not shape.written_in


def _sorts(types: Iterable[Type]) -> Counter[str]:
    """Types of different sorts have no value in common."""
    known: dict[type, list[str]] = {
        ObjectType: ["object"],
        MapType: ["object"],
        ListType: ["list"],
        AnyType: ["object", "list", "scalar"],
    }
    return Counter(sort for each in types for sort in known.get(type(each), ["scalar"]))


def unchanged_shapes(old: Spec, new: Spec) -> set[str]:
    """Those that are written alike in both specs, as is all that they reach."""

    def essence(spec: Spec, name: str) -> object:
        shape = spec.shapes[name]
        held = shape.type.fields if isinstance(shape.type, ObjectType) else ()
        # Python holds that True == 1, so defaults are compared as text too.
        notes = [
            (repr(f.default), f.inherited_from and spec.shapes[f.inherited_from].unstable)
            for f in held
        ]
        return shape.type, notes, shape.deprecated, shape.unstable, shape.unchecked

    same = {n for n in new.shapes if n in old.shapes and essence(old, n) == essence(new, n)}
    changed = [name for name in new.shapes if name not in same]
    for name in changed:
        users = same.intersection(new.used_by[name])
        same -= users
        changed += users
    return same
