"""From a refused value to a whole frame that both sides' schemas confirm."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import assert_never

from ..emitters.schema import frames_schema
from ..kinds import Json, ObjectType, Ref
from ..model import Direction, Message
from ..readers import reader_schema
from ..samples import NoSample
from ..validation import Checker
from .changes import IntoField, IntoList, IntoMap, Place, Side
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
        return Checker(reader_schema(inclusion.reader, self.direction, inclusion.tolerant))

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

    def embed(self, value: Json, root: Root, way: Iterable[Place]) -> Json:
        """The smallest frame that holds the value at the end of the way."""
        for place in way:
            for step in reversed(place.steps):
                match step:
                    case IntoField(holders=holders, fields=fields):
                        name = fields[self.side].name
                        value = self.complete(holders[self.side], {name}, {name: value})
                    case IntoList(lists=lists):
                        ours = lists[self.side]
                        value = [value] * (ours.min_items or 1)
                    case IntoMap():
                        value = {"key": value}
                    case _:
                        assert_never(step)
        return self._frame(root, value)

    def complete(self, holder: ObjectType, settled: set[str], part: Json) -> Json:
        """Adds whatever else the object requires to the part, which decides the settled fields."""
        choice = () if settled.intersection(holder.exactly_one_of) else holder.exactly_one_of
        others = tuple(field for field in holder.fields if field.name not in settled)
        rest = self._smallest(replace(holder, fields=others, exactly_one_of=choice))
        assert isinstance(rest, dict) and isinstance(part, dict)
        whole = rest | part
        return {field.name: whole[field.name] for field in holder.fields if field.name in whole}

    def _frame(self, root: Root, value: Json) -> dict[str, Json]:
        if root.type is not None:
            envelope = self.inclusion.samples.envelope(self.written[root.type])
            return {"type": root.type, **envelope, "data": value}
        assert isinstance(value, dict)
        payloads = {
            t: self._smallest(Ref(m.payload)) for t, m in self.written.items() if t in self._read
        }
        type_ = min(payloads, key=lambda each: len(str(payloads[each])))
        return {"type": type_, **value, "data": payloads[type_]}

    def _smallest(self, type_: Ref | ObjectType) -> Json:
        try:
            return self.inclusion.samples.smallest(type_)
        except NoSample as error:
            raise Undecided(error) from None
