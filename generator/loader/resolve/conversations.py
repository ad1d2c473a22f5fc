"""`conversations`: each step becomes a whole frame, and the frames are held to the spec.

Each client's steps are followed on their own, from any state, as a capture of its connection would
be. A reply answers the latest command with its id, or else the client's step just before it.
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace

from ...conversation.checker import Conversation
from ...conversation.pairing import Sent
from ...errors import quoted
from ...model.spec import DIRECTIONS, ExampleConversation, Message, Spec, Step
from ...model.types import Json, ObjectType, Ref, Type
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
            steps = tuple(filter(None, map(self._step, node["steps"])))
            # A step that is wrong may be the one that makes the rest legal.
            if len(report.problems) == before:
                for client in dict.fromkeys(step.client for step in steps):
                    self._follow([step for step in steps if step.client == client])
            found = ExampleConversation(name, position, prose(node["doc"], report), steps)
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
        fields = () if message.whole_frame else spec.envelopes[message.direction]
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

    def _follow(self, steps: list[Step]) -> None:
        """Holds one client's steps to the order, and each reply to its command."""
        checker = Conversation(self._spec, strict=True, unit=None)
        pairing = checker.pairing
        latest: dict[Hashable, Sent] = {}
        named: dict[str, Sent] = {}
        misplaced: dict[int, str] = {}
        just_sent: Sent | None = None
        for number, step in enumerate(steps):
            message = self._spec.messages[step.direction][step.type]
            if step.direction == "command":
                if problem := checker.order.obstacle(message, step.frame):
                    misplaced[number] = problem
                just_sent = checker.follow_command(message, step.frame, number)
                # An example need not show every reply, so an earlier command waits no longer.
                if earlier := latest.get(key := pairing.key(just_sent)):
                    pairing.forget(earlier)
                latest[key] = named[repr(just_sent.id)] = just_sent
                continue
            # An example may show two replies to one command, as alternatives.
            reply = checker.rules.reply_in(message, step.frame)
            again = named.get(repr(reply.id)) if reply and reply.id is not None else None
            checked = checker.follow_event(message, step.frame, number, after=again or just_sent)
            if just_sent and pairing.key(just_sent) is None:
                pairing.forget(just_sent)
            just_sent = None
            if checked.command and checked.reply == "refusal":
                misplaced.pop(checked.command.place, None)
            for violation in checked.violations:
                # An example may also leave out a reply's command, or a refusal's optional code.
                lacks_code = violation.kind == "undeclared refusal" and checked.code is None
                if violation.kind != "stray reply" and not lacks_code:
                    self._report.add(step.position, violation.text)
                    return
        for number, problem in misplaced.items():
            self._report.add(steps[number].position, f"{problem}, and no refusal follows")
