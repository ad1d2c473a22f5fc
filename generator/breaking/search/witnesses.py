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

from ...model.exchanges import KeyPath, Result
from ...model.reading import EXACT, Reading
from ...model.spec import Direction, Message, Spec, opposite
from ...model.types import AnyType, Given, Json, ObjectType, Ref, TupleType, Type
from ...values.samples import NoSample
from ..changes import (
    CONNECTION_ROOTS,
    Into,
    IntoField,
    IntoList,
    IntoMap,
    IntoTuple,
    IntoUnion,
    Probe,
    Root,
    Side,
    nested_alike,
)
from ..diff.fields import holding, names
from ..findings import Party, Undecided
from .frames import FrameSets
from .inclusion import Inclusion
from .lowering import Sets
from .sets import Question, Values
from .topics import is_among, messages_on


class Traffic:
    """What one party depends on: frames of a direction that one spec writes and the other reads."""

    def __init__(
        self,
        party: Party,
        direction: Direction,
        side: Side,
        sets: Sequence[Sets],
        reading: Reading,
        topic: str | None,
    ) -> None:
        """`side` is the writer's, among the old and the new spec's `sets`."""
        self.party, self.direction, self.side, self.reading = party, direction, side, reading
        self.writer, self.reader = sets[side], sets[1 - side]
        self.specs = self.writer.spec, self.reader.spec
        written, read = messages_on(topic, side, *(spec.messages[direction] for spec in self.specs))
        self.writes = FrameSets(self.writer, direction, EXACT, written)
        self.reads = FrameSets(self.reader, direction, reading, read)
        self.written, self.read, self._topic = self.writes.messages, self.reads.messages, topic
        self.answer = Inclusion(self.writer.samples).answer

    def shown(self, frame: Json) -> Json:
        """As a line of a capture, which has the topic if there is one."""
        return frame if self._topic is None else {"topic": self._topic, "payload": frame}

    def _refused(self, ours: Type, theirs: Type) -> Question:
        return Question(self.writer.of(ours), (self.reader.of(theirs, self.reading),))

    def sent_as(self, message: Message) -> Question:
        """Asks for any frame of one of the writer's messages."""
        return Question(self.writes.exact(message)).outside(*self.writes.before(message))

    def _confirms(self, frame: Json) -> bool:
        """The writer may send it, and the reader refuses it or mistakes a message that it has."""
        writer, reader = self.writes.dispatcher, self.reads.dispatcher
        if not writer.accepts(frame):
            return False
        type_ = writer.type_of(frame)
        return not reader.accepts(frame) or (type_ in self.read and reader.type_of(frame) != type_)

    def unknown_to_reader(self, message: Message) -> Given | None:
        """A refused frame of a message that the reader lacks."""
        known = [t for m in self.reader.spec.messages[self.direction].values() for t in m.topics]
        if self.reading.tolerant and self._topic and known and not is_among(self._topic, known):
            return None
        others = message.whole_frame or self.reads.untagged or message.tag in self.reads.tagged
        alike = len({spec.framings[self.direction].integer_tags for spec in self.specs}) == 1
        if not others and alike and nested_alike(self.specs, self.direction):
            if self.reading.tolerant:
                return None
            root = Root(self.direction, message.type, "payload")
            return self._confirmed(root, [Question(self.writer.of(Ref(message.payload)))])
        root = Root(self.direction, message.type, "frame")
        return self._confirmed(root, self.reads.refusing(self.sent_as(message)))

    def rivals(self, message: Message) -> list[Message]:
        """The reader's other messages, without the tagged ones if no frame can have their tag."""
        tagged = self.reads.may_have_tag(self.writes.exact(message))
        others = self.read.values() if tagged else self.reads.untagged
        return [each for each in others if each.type != message.type]

    def shadowed(self, message: Message, rival: Message) -> Given | None:
        """A frame of the message that the reader takes for the rival."""
        questions = list(self.reads.taken_as(rival, self.sent_as(message)))
        # A frame that falls through to a later message was refused by its own, and is reported so.
        whole, own = self.reads.untagged, self.read[message.type]
        if not (rival.whole_frame and own in whole[whole.index(rival) :]):
            del questions[1:]
        return self._confirmed(Root(self.direction, message.type, "frame"), questions)

    def search(self, root: Root) -> Given | None:
        """A witness for anything at all under the root."""
        question = self._refused(*(self._type_at(root, spec) for spec in self.specs))
        return self._confirmed(root, [question.outside(*self._earlier(root))])

    def _type_at(self, root: Root, spec: Spec) -> Type:
        if root.type is None:
            return root.fields(spec)
        if root.part == "result":
            return spec.messages[opposite(self.direction)][root.type].returns or AnyType()
        message = spec.messages[self.direction][root.type]
        return spec.frame_type(message) if root.part == "frame" else Ref(message.payload)

    def _earlier(self, root: Root) -> list[Values]:
        is_frame = root.part == "frame"
        return self.writes.before(self.written[root.type]) if root.type and is_frame else []

    def _confirmed(self, root: Root, questions: Iterable[Question]) -> Given | None:
        """The witness around the first answer to any of the questions."""
        found = next(filter(None, map(self.answer, questions)), None)
        witness = found and self._witness_around(root, found.value)
        if found and not witness:
            raise Undecided("could not confirm a counterexample")
        return witness

    def _witness_around(self, root: Root, value: Json) -> Given | None:
        if root.part != "result" and root not in CONNECTION_ROOTS:
            frame = self._frame(root, value)
            return Given(self.shown(frame)) if self._confirms(frame) else None
        ours, theirs = (self._type_at(root, spec) for spec in self.specs)
        written = self.writer.of(ours).checker.accepts(value)
        read = self.reader.of(theirs, self.reading).checker.accepts(value)
        if not written or read:
            return None
        return Given(
            self.shown(self.result_frame(root.type, value)) if root.type else {root.part: value}
        )

    def witness(self, probe: Probe, routes: Iterable[tuple[Root, Sequence[Into]]]) -> Given | None:
        """A frame that is refused for the probed change, or None if no route shows it."""
        ours, theirs = probe.writes[self.side], probe.reads[1 - self.side]
        if ours is None or not self.answer(asked := self._refused(ours, theirs)):
            return None
        for root, steps in routes:
            if not self.carries(root) or not all(map(self._is_read, steps)):
                continue
            # From the outermost union in, the value must escape the other members too. The
            # messages that are tried before this one count as such a union.
            earlier = self._earlier(root)
            unions = (index for index, step in enumerate(steps) if isinstance(step, IntoUnion))
            outermost = 0 if earlier else next(unions, len(steps))
            question = reduce(self._widen, reversed(steps[outermost:]), asked)
            if found := self.answer(question.outside(*earlier)):
                value = reduce(self._wrap, reversed(steps[:outermost]), found.value)
                if witness := self._witness_around(root, value):
                    return witness
        return None

    def carries(self, root: Root) -> bool:
        """Whether this party's frames include the root."""
        if root.direction != self.direction:
            return False
        if root.type is None:
            return root in CONNECTION_ROOTS or bool(self._enveloped)
        if root.part == "result":
            result = self._result(root.type)
            return self.party != "logs" and (not result or result.message in self.written)
        return (
            root.type in self.written or root.type not in self.writer.spec.messages[self.direction]
        )

    def _result(self, request: str) -> Result | None:
        exchange = self.writer.spec.exchanges[opposite(self.direction)].get(request)
        return exchange.result if exchange else None

    @cached_property
    def _enveloped(self) -> list[str]:
        """The types whose envelope is read. A tolerant reader checks even an unknown type's."""
        written = [each.type for each in self.writes.tagged.values()]
        read = {each.type for each in self.reads.tagged.values()}
        shared = [type_ for type_ in written if type_ in read]
        return shared or (written if self.reading.tolerant else [])

    def _is_read(self, step: Into) -> bool:
        """Nothing inside a field matters to a reader that does not know it by our name."""
        if not isinstance(step, IntoField):
            return True
        return step.fields[self.side].name in names(step.fields[1 - self.side])

    def _widen(self, question: Question, step: Into) -> Question:
        """The same question, one step further out. The reader checks only the inner value."""
        match step:
            case IntoField(holders=holders, fields=fields):
                field = fields[self.side]
                return question.under(
                    field.name, self.writer.of(holding(holders[self.side], field))
                )
            case IntoList(lists=lists):
                return question.in_list(*lists[self.side].limits)
            case IntoTuple(tuples=tuples, at=index):
                return question.at_index(index, self.writer.of(tuples[self.side]))
            case IntoMap():
                return question.in_map()
            case IntoUnion(unions=unions):
                return question.outside(self.reader.of(unions[1 - self.side], self.reading))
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
            case IntoTuple(tuples=tuples, at=index):
                ours = tuples[self.side]
                types = map(ours.item_at, range(max(len(ours.items), index + 1)))
                return [
                    value if at == index else self._smallest(t) for at, t in enumerate(types) if t
                ]
            case IntoMap():
                return {"key": value}
            case IntoUnion():
                return value
            case _:
                assert_never(step)

    def result_frame(self, request: str, value: Json) -> Json:
        """A command that no longer gets a result has no frame for one."""
        writer, shared = self.writer.spec, self.writer.spec.protocol.replies.get("command")
        result = self._result(request) or (shared.result if shared else None)
        if not result or result.message not in self.written:
            return value
        return self._placed(writer.frame_type(self.written[result.message]), result.value, value)

    def _placed(self, type_: Type, path: KeyPath, value: Json) -> Json:
        """The smallest value of the type that has `value` at the path."""
        if not path:
            return value
        for holder in self.writer.spec.alternatives(type_):
            if (
                isinstance(holder, TupleType)
                and path[0].isdecimal()
                and (item := holder.item_at(int(path[0])))
            ):
                inner = self._placed(item, path[1:], value)
                return self._wrap(inner, IntoTuple((holder, holder), int(path[0])))
            for field in holder.fields if isinstance(holder, ObjectType) else ():
                if field.name == path[0] and isinstance(holder, ObjectType):
                    inner = self._placed(field.type, path[1:], value)
                    return self._wrap(inner, IntoField((holder, holder), (field, field)))
        return {path[0]: self._placed(AnyType(), path[1:], value)}

    def _frame(self, root: Root, value: Json) -> Json:
        if root.part == "frame":
            return value
        framing = self.writer.spec.framings[self.direction]
        if root.type is not None:
            envelope = self.writer.samples.envelope(self.written[root.type])
            return framing.frame(self.written[root.type].tag, envelope, value)
        assert isinstance(value, dict)
        payloads = {t: self._smallest(Ref(self.written[t].payload)) for t in self._enveloped}
        type_ = min(payloads, key=lambda each: len(str(payloads[each])))
        message = self.written[type_]
        asking = self.writer.spec.envelope_of(message)[len(framing.envelope) :]
        ids = {each.name: self._smallest(each.type) for each in asking if not each.optional}
        return framing.frame(message.tag, value | ids, payloads[type_])

    def _smallest(self, type_: Type) -> Json:
        try:
            return self.writer.samples.smallest(type_)
        except NoSample as error:
            raise Undecided(error) from None
