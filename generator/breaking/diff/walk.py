"""Finds the changes between two specs, by walking them side by side.

The walk starts at each message that both specs have. It pairs fields (`fields.py`) and the members
of unions (`pairing.py`), and yields a `Change` wherever a pair differs. Verdicts come later.
Where both sides name a shape, that pair of shapes is queued, and is visited once however often it
is used. `routes` remembers each use, so that a frame can later be built around the change.

If both specs nest the payload alike, the envelope and each payload are walked separately. Otherwise
a message is walked as its whole frame, so that a field may move between its parts.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...model.spec import DIRECTIONS, Direction, Message, Shape, Spec, opposite
from ...model.types import AnyType, ListType, MapType, ObjectType, Ref, TupleType, Type, members_of
from ..changes import (
    CONNECTION_ROOTS,
    NEW,
    OLD,
    Change,
    IntoField,
    IntoList,
    IntoMap,
    IntoTuple,
    IntoUnion,
    Place,
    Probe,
    Root,
    Side,
    is_document,
    nested_alike,
    shape_path,
    shared_messages,
)
from ..findings import Finding, Party
from ..rules import Rule
from ..spelling import spell, spell_layout, spell_value
from . import fields
from .field_places import field_place, is_marked, is_unstable, rules_place
from .formats import as_enforced
from .members import member_changes
from .metadata import stability_changes, unchecked_changes
from .open_objects import FreeKeys
from .pairing import Pairing
from .removals import removal
from .routes import Routes


class _Shapes(NamedTuple):
    old: str
    new: str
    meaning_only: bool
    """A field now names another shape, and both specs have both. That is one change, and is already
    reported. Inside this pair, only a different default or unit is worth a finding of its own."""


class Walk:
    def __init__(
        self,
        specs: tuple[Spec, Spec],
        unchanged: set[str],
        may_differ: Callable[[Side, Probe], bool],
        free_keys: FreeKeys | None,
    ) -> None:
        self._specs, self._unchanged, self._may_differ = specs, unchanged, may_differ
        self._free_keys, self.routes = free_keys, Routes()
        self._waiting: deque[_Shapes] = deque()
        self._opened: set[Hashable] = set()

    def changes(self) -> Iterator[Change]:
        for direction in DIRECTIONS:
            if nested_alike(self._specs, direction):
                yield from self._fields(Root(direction, None, "envelope"))
            for old, new in shared_messages(self._specs, direction):
                yield from self._message(old, new)
        if all(spec.protocol.connection for spec in self._specs):
            for root in CONNECTION_ROOTS:
                yield from self._fields(root)
        while self._waiting:
            node = self._waiting.popleft()
            for change in self._shapes(node):
                if change.alters_meaning or not node.meaning_only:
                    yield change

    def _fields(self, root: Root) -> Iterator[Change]:
        place = Place.named(root.path, self._specs[NEW].protocol.position, root)
        old, new = map(root.fields, self._specs)
        if place.node not in self._opened:
            self._opened.add(place.node)
            yield from self._objects(place, (old, new))

    def _message(self, old: Message, new: Message) -> Iterator[Change]:
        direction, root = new.direction, Root(new.direction, new.type, "frame")
        place = Place.named(root.path, new.position, root, old.unstable)
        frames = self._specs[OLD].frame_type(old), self._specs[NEW].frame_type(new)
        changes = self._frames(place, old, new)
        if old.tag != new.tag and not old.whole_frame and not new.whole_frame:
            before, after = spell_value(old.tag), spell_value(new.tag)
            message = f"changed its tag from `{before}` to `{after}`"
            yield place.change(Rule.TAG_CHANGED, message, before, after, Probe(frames, frames))
            tag = f"protocol.frames.{self._specs[OLD].framings[direction].tag}"
            changes = (each for each in changes if each.place.paths[OLD] != tag)
        yield from changes
        # The result of an event that no longer asks is read by nobody.
        if old.returns is not None and (new.returns or direction == "command"):
            root = Root(opposite(direction), new.type, "result")
            at = Place.named(root.path, new.position, root, old.unstable)
            yield from self._types(at, old.returns, new.returns or AnyType())

    def _frames(self, place: Place, old: Message, new: Message) -> Iterator[Change]:
        direction, root = new.direction, Root(new.direction, new.type, "frame")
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
            position = self._specs[NEW].framings[direction].position
            at = Place.named("protocol.frames", position, root, old.unstable)
            message = f"was `{before}`, and is now `{after}`"
            yield at.change(Rule.LAYOUT_CHANGED, message, before, after, Probe(frames, frames))
            # Accepting the layout must not accept whatever else changes with it.
            yield from self._fields(Root(direction, None, "envelope"))
            yield from self._types(payload, Ref(old.payload), Ref(new.payload))
        else:
            # Both frames are objects, and fields may have moved between their parts.
            shapes = self._specs[OLD].shapes[old.payload], self._specs[NEW].shapes[new.payload]
            if any(
                each.whole_frame or spec.framings[direction].payload is None
                for each, spec in zip((old, new), self._specs, strict=True)
            ):
                place = replace(place, paths=(shape_path(shapes[OLD]), shape_path(shapes[NEW])))
                yield from self._shape_metadata(place.marked(is_marked(shapes[OLD])), *shapes)
                yield from self._objects(
                    place, (was, now), (old.payload, new.payload), is_marked(shapes[OLD])
                )
            else:
                yield from self._objects(place, (was, now))

    def _share_layout_keys(self, direction: Direction, frames: fields.Holders) -> bool:
        keys = {key for spec in self._specs for key in spec.framings[direction].keys}
        return all(keys <= {field.name for field in frame.fields} for frame in frames)

    def _shapes(self, node: _Shapes) -> Iterator[Change]:
        old, new = self._specs[OLD].shapes[node.old], self._specs[NEW].shapes[node.new]
        paths = shape_path(old), shape_path(new)
        place = Place(node, paths, new.position, unstable=is_marked(old))
        yield from self._shape_metadata(place, old, new)
        if isinstance(old.type, ObjectType) and isinstance(new.type, ObjectType):
            yield from self._objects(place, (old.type, new.type), (old.name, new.name))
        else:
            # The pairing knows an object by its shape's name.
            was, now = (
                Ref(s.name) if isinstance(s.type, ObjectType) else s.type for s in (old, new)
            )
            yield from self._types(place, was, now)

    def _shape_metadata(self, place: Place, old: Shape, new: Shape) -> Iterator[Change]:
        if old.name not in self._specs[NEW].shapes and new.name not in self._specs[OLD].shapes:
            message = f"`{old.name}` is now `{new.name}` in code; the wire is the same"
            finding = place.finding(Rule.SHAPE_RENAMED, message, old.name, new.name)
            yield Change(replace(finding, breaks_code=True), place)
        yield from unchecked_changes(place, old.unchecked, new.unchecked)
        if new.deprecated and not old.deprecated and not (new.declared_by or new.written_in):
            yield place.change(Rule.DEPRECATED, "is now deprecated")
        yield from stability_changes(place, is_marked(old), is_marked(new))

    def _objects(
        self,
        place: Place,
        holders: fields.Holders,
        shapes: tuple[str, str] | None = None,
        unstable_body: bool = False,
    ) -> Iterator[Change]:
        """`unstable_body` marks all of a frame but its tag and envelope."""
        pairs = fields.paired_fields(holders)
        locate = partial(field_place, self._specs, place, unstable_body)
        free = self._free_keys.taken(shapes) if self._free_keys and shapes else set()

        def refine(change: Change, pair: fields.Pair) -> Change:
            old, new = pair
            if new and not old and new.name in free:
                return Change(replace(change.finding, rule=Rule.FIELD_DECLARED), change.place)
            return removal(self._specs, holders, old, change) if old and not new else change

        body = place.marked(unstable_body)
        body = rules_place(self._specs, body, shapes[NEW]) if shapes else body
        yield from fields.presence_changes(body, holders, pairs, locate, refine)
        if holders[OLD].closed != holders[NEW].closed:
            yield self._closed_change(body, holders[NEW].closed)
        for old, new in pairs:
            if old and new:
                at = locate((old, new))
                yield from fields.meaning_changes(at, holders, old, new)
                yield from stability_changes(
                    at, is_unstable(self._specs[OLD], old), is_unstable(self._specs[NEW], new)
                )
                inside = at.inside(IntoField(holders, (old, new)))
                if self._specs[OLD].allows_null(old.type) or self._specs[NEW].allows_null(new.type):
                    yield from self._types(inside, old.wire_type, new.wire_type)
                    continue
                yield from self._types(inside, old.type, new.type)
                if old.optional and new.optional and old.null_is_absent != new.null_is_absent:
                    finding = self._null_finding(at, new.null_is_absent)
                    yield Change(finding, at, fields.null_probe(holders, (old, new)))

    def _closed_change(self, place: Place, closed: bool) -> Change:
        """No frame shows it. But dropping `closed` relaxes later checks, as `tolerant` does."""
        relaxes = not closed and "event" in self._specs[OLD].protocol.tolerant
        message = "is now `closed`" if closed else "is no longer `closed`"
        before, after = spell_value(not closed), spell_value(closed)
        breaks: tuple[Party, ...] = ("readers",) if relaxes else ()
        return place.change(Rule.CLOSED_CHANGED, message, before, after, breaks=breaks)

    def _null_finding(self, field: Place, takes_null: bool) -> Finding:
        """At the protocol's setting if that changed so, and otherwise at the field."""
        old, new = (spec.protocol for spec in self._specs)
        rule = Rule.TYPE_WIDENED if takes_null else Rule.TYPE_NARROWED
        before, after = spell_value(not takes_null), spell_value(takes_null)
        with_null, without = (new, old) if takes_null else (old, new)
        if not (changed := with_null.null_is_absent - without.null_is_absent):
            return field.finding(rule, f"now has `null_is_absent: {after}`", before, after)
        path = "protocol.null_is_absent" + (f".{min(changed)}" if len(changed) == 1 else "")
        return Place.named(path, new.position).finding(rule, f"is now `{after}`", before, after)

    def _types(self, place: Place, old: Type, new: Type) -> Iterator[Change]:
        if isinstance(old, Ref) and old == new and old.name in self._unchanged:
            return
        # Without this, recursive aliases that never line up on the two sides would loop.
        indexes = tuple(step.at for step in place.steps if isinstance(step, IntoTuple))[-3:]
        if (question := (place.node, place.paths, indexes, old, new)) in self._opened:
            return
        self._opened.add(question)
        pairing = Pairing.of(self._specs, old, new)
        was_marked, now_marked = (
            self._is_unstable_alias(side, each, pairing) for side, each in ((OLD, old), (NEW, new))
        )
        yield from stability_changes(place, was_marked, now_marked)
        place = place.marked(was_marked and isinstance(old, Ref))
        kinds = self._kinds_of((old, new))
        # Accepting a union's new members must not accept what changed inside the old one.
        for before, after in pairing.successors():
            self._link(place.inside(IntoUnion((old, new))), before.name, after.name)
        for pair in pairing.pairs:
            # Another member of the same JSON kind could take some of this one's values.
            own = self._kinds_of(pair)
            at = place.inside(IntoUnion((old, new))) if own & (kinds - own) else place
            match pair:
                case Ref(name=was), Ref(name=now):
                    if self._link(at, was, now):
                        pairing.left[OLD].append(pair[OLD])
                        pairing.left[NEW].append(pair[NEW])
                case ListType() as was, ListType() as now:
                    yield from self._lists(at, was, now)
                case TupleType() as was, TupleType() as now:
                    yield from self._tuples(at, was, now)
                case MapType(value=was), MapType(value=now):
                    yield from self._types(at.inside(IntoMap()), was, now)
        shapes = self._specs[OLD].shapes
        announced = pairing.left[OLD] and all(
            isinstance(each, Ref) and shapes[each.name].deprecated for each in pairing.left[OLD]
        )
        for change in member_changes(place, pairing.left, (old, new), self._may_differ):
            if change.finding.rule is Rule.FORMAT_CHANGED and all(map(is_document, self._specs)):
                change = as_enforced(change, pairing.left)
            lost = change.finding.rule is Rule.TYPE_NARROWED and not pairing.left[NEW]
            yield change.of_deprecated(announced and lost)

    def _is_unstable_alias(self, side: Side, type_: Type, pairing: Pairing) -> bool:
        """Whether it names an unstable alias. The pairing expands those, so `_shapes` sees none."""
        kept = {*pairing.left[side], *(pair[side] for pair in pairing.pairs)}
        members = [*members_of(type_)]
        for member in members:
            if isinstance(member, Ref) and member not in kept:
                shape = self._specs[side].shapes[member.name]
                if shape.unstable:
                    return True
                members += members_of(shape.type)
        return False

    def _kinds_of(self, pair: tuple[Type, Type]) -> Counter[str]:
        old, new = (spec.alternatives(each) for spec, each in zip(self._specs, pair, strict=True))
        return _json_kinds([*old, *new])

    def _link(self, place: Place, old: str, new: str) -> bool:
        """Queues the pair. True if they are two different shapes that both specs have."""
        if old == new and old in self._unchanged:
            return False
        distinct = old != new and all(name in s.shapes for name in (old, new) for s in self._specs)
        within_distinct = isinstance(place.node, _Shapes) and place.node.meaning_only
        node = _Shapes(old, new, distinct or (within_distinct and old != new))
        if node not in self.routes:
            self._waiting.append(node)
        self.routes.add(node, place)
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

    def _tuples(self, place: Place, old: TupleType, new: TupleType) -> Iterator[Change]:
        was, now = (
            TupleType((AnyType(),) * len(each.items), each.rest and AnyType())
            for each in (old, new)
        )
        for change in member_changes(place, ([was], [now]), (was, now), self._may_differ):
            finding = replace(
                change.finding, message=f"was `{spell(old)}`, and is now `{spell(new)}`"
            )
            yield Change(finding, place, Probe((old, new), (was, now)))
        for index in range(max(len(old.items), len(new.items)) + 1):
            if (before := old.item_at(index)) and (after := new.item_at(index)):
                yield from self._types(place.inside(IntoTuple((old, new), index)), before, after)


def _json_kinds(types: Iterable[Type]) -> Counter[str]:
    """Counts objects, lists and scalars. Types of different kinds share no value."""
    known: dict[type, list[str]] = {
        ObjectType: ["object"],
        MapType: ["object"],
        ListType: ["list"],
        TupleType: ["list"],
        AnyType: ["object", "list", "scalar"],
    }
    return Counter(kind for each in types for kind in known.get(type(each), ["scalar"]))
