"""Builds a whole frame around a refused value, and has both sides' schemas confirm it.

`inclusion.py` finds a value at the place of a change. `Traffic.witness` then follows a route from
there back to a message, and wraps the value in the smallest object or list at each step. Under a
union that is not enough, since another member may accept the result. There the question itself is
widened to the union, and is asked again.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from typing import assert_never

from ...model.reading import EXACT
from ...model.replies import KeyPath
from ...model.spec import Direction, Message, Spec
from ...model.types import AnyType, Given, Json, ListType, MapType, ObjectType, Ref, Type, UnionType
from ...values.checker import Checker
from ...values.readers import type_schema
from ...values.samples import NoSample
from ..changes import Into, IntoField, IntoList, IntoMap, IntoUnion, Probe, Root, Side
from ..diff.fields import holding, names, reader_checking_only
from ..findings import Party, Undecided
from .inclusion import Inclusion
from .layouts import Dispatch, nested_alike
from .overlap import Overlap


class Traffic:
    """What one party depends on: frames of a direction that one spec writes and the other reads."""

    def __init__(
        self, party: Party, direction: Direction, side: Side, inclusion: Inclusion
    ) -> None:
        self.party, self.direction, self.side, self.inclusion = party, direction, side, inclusion
        self.written = inclusion.writer.messages[direction]
        self._read = inclusion.reader.messages[direction]
        self._specs = inclusion.writer, inclusion.reader
        self._writer = Dispatch(inclusion.writer, direction, EXACT)
        self._reader = Dispatch(inclusion.reader, direction, inclusion.reading)

    def confirms(self, frame: Json) -> bool:
        """The writer may send it, and the reader refuses it or mistakes a message that it has."""
        if not self._writer.accepts(frame):
            return False
        if not self._reader.accepts(frame):
            return True
        type_ = self._writer.type_of(frame)
        return type_ in self._read and self._reader.type_of(frame) != type_

    def unknown_to_reader(self, message: Message) -> Given | None:
        """A refused frame of a message that the reader lacks."""
        others = message.whole_frame or self.inclusion.reader.untagged(self.direction)
        if not others and nested_alike(self._specs, self.direction):
            if self.inclusion.reading.tolerant:
                return None
            root = Root(self.direction, message.type, "payload")
            return self._confirmed(root, Given(self._smallest(Ref(message.payload))))
        ours, earlier = self.inclusion.writer.frame_type(message), self._writer.before(message)
        found = (
            self.inclusion.refused(ours, *earlier, *each)
            for each in self._reader.conditions_to_accept(self._writer)
        )
        return self._confirmed(
            Root(self.direction, message.type, "frame"), next(filter(None, found), None)
        )

    def rivals(self, message: Message) -> list[Message]:
        """The reader's other messages, without the tagged ones if no frame can have their tag."""
        writer, reader = self._specs
        tagged = reader.framings[self.direction].unknown_frame.fields[:1]
        overlap = Overlap(self.inclusion, EXACT).of(
            writer.frame_type(message), ObjectType(tagged, open=True)
        )
        others = self._read.values() if overlap else reader.untagged(self.direction)
        return [each for each in others if each.type != message.type]

    def shadowed(self, message: Message, rival: Message) -> Given | None:
        """A frame of the message that the reader takes for the rival."""
        writer, reader = self._specs
        for reading, unless in self._reader.conditions_to_win(rival, self._read[message.type]):
            common = Overlap(self.inclusion, reading).of(
                writer.frame_type(message), reader.frame_type(rival)
            )
            if common and (
                found := self.inclusion.refused(common, *self._writer.before(message), *unless)
            ):
                return self._confirmed(Root(self.direction, message.type, "frame"), found)
        return None

    def search(self, root: Root) -> Given | None:
        """A witness for anything at all under the root."""
        ours, theirs = (self._type_at(root, spec) for spec in self._specs)
        return self._confirmed(root, self.inclusion.refused(ours, theirs, *self._earlier(root)))

    def _type_at(self, root: Root, spec: Spec) -> Type:
        if root.type is None:
            return ObjectType(spec.envelopes[self.direction])
        if root.part == "result":
            return spec.messages["command"][root.type].returns or AnyType()
        message = spec.messages[self.direction][root.type]
        return spec.frame_type(message) if root.part == "frame" else Ref(message.payload)

    def _earlier(self, root: Root) -> list[Type]:
        return (
            self._writer.before(self.written[root.type])
            if root.type and root.part == "frame"
            else []
        )

    def _confirmed(self, root: Root, found: Given | None) -> Given | None:
        witness = found and self._witness_around(root, found.value)
        if found and not witness:
            raise Undecided("could not confirm a counterexample")
        return witness

    def _witness_around(self, root: Root, value: Json) -> Given | None:
        if root.part != "result":
            return Given(frame) if self.confirms(frame := self._frame(root, value)) else None
        written, read = (
            Checker(type_schema(spec, self._type_at(root, spec), reading)).accepts(value)
            for spec, reading in zip(self._specs, (EXACT, self.inclusion.reading), strict=True)
        )
        return Given(self.result_frame(value)) if written and not read else None

    def witness(self, probe: Probe, routes: Iterable[tuple[Root, Sequence[Into]]]) -> Given | None:
        """A frame that is refused for the probed change, or None if no route shows it."""
        ours, theirs = probe.writes[self.side], probe.reads[1 - self.side]
        if ours is None or not self.inclusion.refused(ours, theirs):
            return None
        for root, steps in routes:
            if not self.carries(root) or not all(map(self._is_read, steps)):
                continue
            # From the outermost union in, the value must escape the other members too. The
            # messages that are tried before this one count as such a union.
            earlier = self._earlier(root)
            unions = (index for index, step in enumerate(steps) if isinstance(step, IntoUnion))
            outermost = 0 if earlier else next(unions, len(steps))
            question = reduce(self._widen, reversed(steps[outermost:]), (ours, theirs))
            if found := self.inclusion.refused(*question, *earlier):
                value = reduce(self._wrap, reversed(steps[:outermost]), found.value)
                if witness := self._witness_around(root, value):
                    return witness
        return None

    def carries(self, root: Root) -> bool:
        """Whether this party's frames include the root."""
        if root.part == "result":
            return self.party == "readers"
        return root.direction == self.direction and bool(root.type or self._enveloped)

    @cached_property
    def _enveloped(self) -> list[str]:
        """The types whose envelope is read. A tolerant reader checks even an unknown type's."""
        written, read = (spec.tagged(self.direction) for spec in self._specs)
        shared = [type_ for type_ in written if type_ in read]
        return shared or (list(written) if self.inclusion.reading.tolerant else [])

    def _is_read(self, step: Into) -> bool:
        """Nothing inside a field matters to a reader that does not know it by our name."""
        if not isinstance(step, IntoField):
            return True
        return step.fields[self.side].name in names(step.fields[1 - self.side])

    def _widen(self, question: tuple[Type, Type], step: Into) -> tuple[Type, Type]:
        """The same question, one step further out. The reader checks only the inner value."""
        ours, theirs = question
        match step:
            case IntoField(holders=holders, fields=fields):
                holder, field = holders[self.side], fields[self.side]
                read = reader_checking_only(
                    holder, [replace(field, type=theirs, formerly=(), null_is_absent=False)]
                )
                return holding(holder, replace(field, type=ours)), read
            case IntoList(lists=lists):
                return replace(lists[self.side], item=ours), ListType(theirs)
            case IntoMap():
                return MapType(ours), MapType(theirs)
            case IntoUnion(unions=unions):
                return ours, UnionType((theirs, unions[1 - self.side]))
            case _:
                assert_never(step)

    def _wrap(self, value: Json, step: Into) -> Json:
        """The smallest value that holds this one."""
        match step:
            case IntoField(holders=holders, fields=fields):
                field = replace(fields[self.side], type=AnyType())
                holder = self._smallest(holding(holders[self.side], field))
                assert isinstance(holder, dict)
                return holder | {field.name: value}
            case IntoList(lists=lists):
                return [value] * (lists[self.side].limits.min_items or 1)
            case IntoMap():
                return {"key": value}
            case IntoUnion():
                return value
            case _:
                assert_never(step)

    def result_frame(self, value: Json) -> Json:
        writer = self.inclusion.writer
        if not (result := writer.protocol.replies and writer.protocol.replies.result):
            return value
        return self._placed(writer.frame_type(self.written[result.event]), result.value, value)

    def _placed(self, type_: Type, path: KeyPath, value: Json) -> Json:
        """The smallest value of the type that has `value` at the path."""
        if not path:
            return value
        for holder in self.inclusion.writer.alternatives(type_):
            for field in holder.fields if isinstance(holder, ObjectType) else ():
                if field.name == path[0] and isinstance(holder, ObjectType):
                    inner = self._placed(field.type, path[1:], value)
                    return self._wrap(inner, IntoField((holder, holder), (field, field)))
        return {path[0]: self._placed(AnyType(), path[1:], value)}

    def _frame(self, root: Root, value: Json) -> Json:
        if root.part == "frame":
            return value
        framing = self.inclusion.writer.framings[self.direction]
        if root.type is not None:
            envelope = self.inclusion.samples.envelope(self.written[root.type])
            return framing.frame(root.type, envelope, value)
        assert isinstance(value, dict)
        payloads = {t: self._smallest(Ref(self.written[t].payload)) for t in self._enveloped}
        type_ = min(payloads, key=lambda each: len(str(payloads[each])))
        return framing.frame(type_, value, payloads[type_])

    def _smallest(self, type_: Ref | ObjectType) -> Json:
        try:
            return self.inclusion.samples.smallest(type_)
        except NoSample as error:
            raise Undecided(error) from None
