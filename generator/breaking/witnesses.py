"""From a refused value to a whole frame that both sides' schemas confirm."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from typing import assert_never

from ..jsonschema.lowering import frames_schema
from ..jsonschema.readers import reader_schema
from ..jsonschema.validator import Checker
from ..model.samples import NoSample
from ..model.spec import Direction, Message
from ..model.types import AnyType, Json, ListType, MapType, ObjectType, Ref, Type, UnionType
from .changes import IntoField, IntoList, IntoMap, IntoUnion, Probe, Side, Step
from .fields import holding, names, reader_checking_only
from .findings import Party, Undecided
from .inclusion import Inclusion
from .walk import Root


class Traffic:
    """What one party depends on: frames of a direction that one spec writes and the other reads."""

    def __init__(
        self, party: Party, direction: Direction, side: Side, inclusion: Inclusion
    ) -> None:
        self.party, self.direction, self.side, self.inclusion = party, direction, side, inclusion
        self.written = inclusion.writer.messages[direction]
        self._read = inclusion.reader.messages[direction]

    @cached_property
    def _writer(self) -> Checker:
        return Checker(frames_schema(self.inclusion.writer, self.direction))

    @cached_property
    def _reader(self) -> Checker:
        inclusion = self.inclusion
        return Checker(reader_schema(inclusion.reader, self.direction, inclusion.reading))

    def confirms(self, frame: Json) -> bool:
        return self._writer.accepts(frame) and not self._reader.accepts(frame)

    def any_frame(self, message: Message) -> dict[str, Json]:
        return self._frame(Root(self.direction, message.type), self._smallest(Ref(message.payload)))

    def search(self, root: Root) -> Json:
        """A witness for anything at all under the root, or None if there is none."""
        writer, reader = self.inclusion.writer, self.inclusion.reader
        if root.type is None:
            ours, other = (ObjectType(spec.envelopes[self.direction]) for spec in (writer, reader))
            found = self.inclusion.refused(ours, other)
        else:
            payloads = self.written[root.type].payload, self._read[root.type].payload
            found = self.inclusion.refused(*map(Ref, payloads))
        if found is None:
            return None
        if not self.confirms(frame := self._frame(root, found.value)):
            raise Undecided("the schemas do not confirm the frame that was found")
        return frame

    def witness(self, probe: Probe, ways: Iterable[tuple[Root, Sequence[Step]]]) -> Json:
        """A frame that is refused for the probed change, or None if no way lets it show."""
        ours, theirs = probe.writes[self.side], probe.reads[1 - self.side]
        if ours is None or not self.inclusion.refused(ours, theirs):
            return None
        for root, steps in ways:
            if not self.carries(root) or not all(map(self._is_read, steps)):
                continue
            # From the outermost union in, the value must escape the other members too.
            unions = (index for index, step in enumerate(steps) if isinstance(step, IntoUnion))
            outermost = next(unions, len(steps))
            question = reduce(self._widen, reversed(steps[outermost:]), (ours, theirs))
            if found := self.inclusion.refused(*question):
                value = reduce(self._wrap, reversed(steps[:outermost]), found.value)
                if self.confirms(frame := self._frame(root, value)):
                    return frame
        return None

    def carries(self, root: Root) -> bool:
        return root.direction == self.direction and bool(root.type or self._enveloped)

    @cached_property
    def _enveloped(self) -> list[str]:
        """A tolerant reader reads the envelope even of a type that it passes over."""
        shared = [type_ for type_ in self.written if type_ in self._read]
        return shared or (list(self.written) if self.inclusion.reading.tolerant else [])

    def _is_read(self, step: Step) -> bool:
        """Nothing inside a field matters to a reader that does not know it by our name."""
        if not isinstance(step, IntoField):
            return True
        return step.fields[self.side].name in names(step.fields[1 - self.side])

    def _widen(self, question: tuple[Type, Type], step: Step) -> tuple[Type, Type]:
        """The same question about what holds the value. Its reader minds nothing else."""
        ours, theirs = question
        match step:
            case IntoField(holders=holders, fields=fields):
                holder, field = holders[self.side], fields[self.side]
                read = reader_checking_only(holder, [replace(field, type=theirs, formerly=())])
                return holding(holder, replace(field, type=ours)), read
            case IntoList(lists=lists):
                return replace(lists[self.side], item=ours), ListType(theirs)
            case IntoMap():
                return MapType(ours), MapType(theirs)
            case IntoUnion(unions=unions):
                return ours, UnionType((theirs, unions[1 - self.side]))
            case _:
                assert_never(step)

    def _wrap(self, value: Json, step: Step) -> Json:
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

    def _frame(self, root: Root, value: Json) -> dict[str, Json]:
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
