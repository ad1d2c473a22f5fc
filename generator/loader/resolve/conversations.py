"""`conversations`: each step becomes a whole frame, and the frames are held to the spec.

Each client's steps are followed on their own, from any state, as a capture of its connection would
be. A reply answers the latest request with its id, or else the other side's step just before it.
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace

from ...conversation.checker import Conversation
from ...conversation.requests import Sent
from ...errors import quoted
from ...model.conversations import ExampleConversation, Link, Step
from ...model.spec import DIRECTIONS, Direction, Message, Spec, opposite
from ...model.types import Json, ObjectType, Ref, Type
from ...values.dispatch import Verdict
from ...values.explaining import Explainer
from ...values.faults import Fault, outside_json
from ...values.samples import NoSample, Samples
from ..define.scalars import data, prose
from ..read.nodes import Node
from ..report import Report, place

DEFAULT_CLIENT = "Client"


def with_conversations(spec: Spec, documents: Mapping[str, Node], report: Report) -> Spec:
    """Nothing else may be wrong with the spec, since frames are made from its examples."""
    if not any("conversations" in document for document in documents.values()):
        return spec
    reader = _Reader(spec, report)
    pages = (
        replace(page, conversations=tuple(reader.conversations(documents[page.file])))
        for page in spec.pages
    )
    return replace(spec, pages=tuple(pages))


class _Reader:
    def __init__(self, spec: Spec, report: Report) -> None:
        self._spec, self._report = spec, report
        self._samples, self._explainer = Samples(spec), Explainer(spec)
        self._named: dict[str, ExampleConversation] = {}

    def conversations(self, document: Node) -> Iterator[ExampleConversation]:
        report = self._report
        for name, position, node in document["conversations"].pairs():
            before = len(report.problems)
            steps = list(filter(None, map(self._step, node["steps"])))
            # A step that is wrong may be the one that makes the rest legal.
            if len(report.problems) == before:
                for client in dict.fromkeys(step.client for step in steps):
                    self._follow(steps, client)
            found = ExampleConversation(name, position, prose(node["doc"], report), tuple(steps))
            if not (name.strip() and name.isprintable()):
                report.add(position, "a conversation's name must be one line of visible text")
            if (first := self._named.setdefault(name, found)) is not found:
                where = place(first.position)
                report.add(position, f"{quoted(name)} is defined twice; it is also at {where}")
            yield found

    def _step(self, node: Node) -> Step | None:
        report = self._report
        directions = [each for each in DIRECTIONS if each in node]
        if len(directions) != 1:
            report.add(node.position, "a step needs exactly one of 'command' and 'event'")
            return None
        direction = directions[0]
        named, messages = node[direction], self._spec.messages[direction]
        if (binary := self._spec.binary.get(direction)) and binary.type == named.text:
            report.add(named.position, "a step cannot be a binary message; tell of it in a 'note'")
            return None
        if not (message := messages.get(named.text)):
            report.unknown(named.position, direction, named.text, messages)
            return None
        stated = data(node["data"], report)
        try:
            frame = self._frame(message, node, stated)
        except NoSample as error:
            report.add(named.position, f"{quoted(message.type)} cannot be shown: {error}")
            return None
        client = prose(node["client"], report).strip() or DEFAULT_CLIENT
        note = prose(node["note"], report)
        return Step(direction, message.type, named.position, frame, stated, client, note)

    def _frame(self, message: Message, node: Node, stated: Json) -> Json:
        spec, type_ = self._spec, Ref(message.payload)
        examples = message.examples or spec.shapes[message.payload].examples
        payload = examples[0] if examples else self._samples.smallest(type_)
        if "data" in node:
            payload = self._completed(type_, stated, payload)
            if not self._fits("data", type_, payload, node["data"]):
                return None
        fields = spec.envelope_of(message)
        types, envelope = {field.name: field.type for field in fields}, {**message.example_envelope}
        for name, position, value in node["envelope"].pairs():
            if name in types:
                envelope[name] = data(value, self._report)
                if not self._fits(quoted(name), types[name], envelope[name], value):
                    return None
            else:
                self._report.unknown(position, f"{message.direction} envelope field", name, types)
        return self._samples.frame(replace(message, example_envelope=envelope), payload)

    def _completed(self, type_: Type, stated: Json, example: Json) -> Json:
        """The example gives the required fields that a step leaves out."""
        if not (isinstance(stated, dict) and isinstance(example, dict)):
            return stated
        shape = self._spec.resolve(type_)
        if not isinstance(shape, ObjectType):
            return example | stated if self._faults(type_, stated) else stated
        needed = {field.name for field in shape.fields if not field.optional}
        if stated.keys().isdisjoint(shape.exactly_one_of):
            needed.update(shape.exactly_one_of)
        return {key: value for key, value in example.items() if key in needed} | stated

    def _faults(self, type_: Type, value: Json) -> list[Fault]:
        return list(outside_json(value)) or self._explainer.faults(type_, value)

    def _fits(self, what: str, type_: Type, value: Json, node: Node) -> bool:
        faults = self._faults(type_, value)
        for fault in faults:
            # A fault in a field that the example gave has no place of its own.
            first = fault.path[0] if fault.path else None
            inner = node if isinstance(first, str) and first not in node else node.at(fault.path)
            self._report.add(inner.position, f"invalid {what}: {fault}")
        return not faults

    def _follow(self, steps: list[Step], client: str) -> None:
        """Holds one client's steps to the order, and links each reply to its request."""
        checker = Conversation(self._spec, strict=True, unit=None)
        latest: dict[tuple[Direction, Hashable], Sent] = {}
        misplaced: dict[int, str] = {}
        just_sent: dict[Direction, Sent | None] = {}
        for number, step in enumerate(steps):
            if step.client != client:
                continue
            side, asker = step.direction, opposite(step.direction)
            message = self._spec.messages[side][step.type]
            verdict, before = Verdict(message, []), just_sent.get(asker)
            if side == "command" and (problem := checker.order.obstacle(message, step.frame)):
                misplaced[number] = problem
            # An example may show two replies to one request, as alternatives.
            found = checker.answer_in(side, verdict, step.frame)
            again = latest.get((asker, found.key)) if found and found.id is not None else None
            in_stream = bool(found and found.slot.role in ("item", "end"))
            after = None if in_stream else again or before
            match = found or checker.cancel_in(side, verdict, step.frame)
            checked = checker.follow(side, verdict, step.frame, number, after=after)
            if match and (request := checked.request or match.request):
                id_, request_id = match.slot.id, match.slot.request_id
                if id_ and request_id:
                    steps[number] = replace(step, follows=Link(request.place, id_, request_id))
            just_sent = {side: checked.sent}
            # An example need not show every reply, so an earlier request waits no longer.
            if before and before.waits_in_turn:
                checker.pairings[asker].forget(before)
            for key in checked.sent.keys if checked.sent else ():
                assert checked.sent
                if earlier := latest.get((side, key)):
                    checker.pairings[side].forget(earlier)
                latest[side, key] = checked.sent
            if checked.request and checked.reply == "refusal":
                misplaced.pop(checked.request.place, None)
            for violation in checked.violations:
                # It may also leave out a reply's request. But a stream that it shows stays ended.
                if violation.kind != "stray reply" or (in_stream and again):
                    self._report.add(step.position, violation.text)
                    return
        for number, problem in misplaced.items():
            self._report.add(steps[number].position, f"{problem}, and no refusal follows")
