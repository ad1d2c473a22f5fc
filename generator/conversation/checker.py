"""Checks a conversation frame by frame: each frame, their order, and what answers what.

`order.py` follows the lifecycle, and `pairing.py` finds the command that a reply answers. This
judges each such pair. Commands race with events, so a command that got a result broke the order
only if no state between its sending and its answer allowed it.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

from ..model.exchanges import value_at
from ..model.reading import EXACT, declared
from ..model.spec import DIRECTIONS, Direction, Message, Spec
from ..model.types import Json
from ..values.checker import Checker
from ..values.dispatch import MAX_FAULTS, Dispatcher, Verdict
from ..values.explaining import Explainer
from ..values.faults import Fault, outside_json, shown
from ..values.readers import type_schema
from ..values.wording import listed
from .order import Order
from .pairing import Pairing, ReplyRules, Sent

Kind: TypeAlias = Literal[
    "invalid event",
    "invalid command",
    "broken order",
    "wrong result",
    "undeclared refusal",
    "invalid command accepted",
    "stray reply",
]


class Violation(NamedTuple):
    kind: Kind
    text: str
    fault: Fault | None = None
    """Set for an invalid frame and a wrong result."""
    subject: Message | None = None
    """The message that it is about, which for a reply is the command."""


class Checked(NamedTuple):
    verdict: Verdict
    violations: list[Violation]
    command: Sent | None = None
    """The command that the frame is, or that it answers."""
    reply: Literal["result", "refusal"] | None = None
    code: Json = None
    """Set for a refusal."""


class Conversation:
    """One connection's frames, in the order in which its client sent and saw them.

    - `strict`: only what a writer may send is valid.
    - `from_start`: nothing came before these frames.
    - `mid_flight`: commands from before these frames may still be waiting for their replies.
    - `unit`: the word for a frame's place, which is its number unless the caller gives another.
      With None, violations name no places.
    - `dispatchers`: those of a conversation with the same spec and `strict`, to save compiling.
    """

    def __init__(
        self,
        spec: Spec,
        strict: bool = False,
        from_start: bool = False,
        unit: str | None = "frame",
        dispatchers: Mapping[Direction, Dispatcher] | None = None,
        mid_flight: bool = False,
    ) -> None:
        self._spec, self._unit = spec, unit
        readings = {each: EXACT if strict else declared(spec.protocol, each) for each in DIRECTIONS}
        self.dispatchers = dispatchers or {
            each: Dispatcher(spec, each, readings[each]) for each in DIRECTIONS
        }
        self._reading = readings["event"]
        self._explainer = Explainer(spec, self._reading, MAX_FAULTS)
        self._result_checkers: dict[str, Callable[[Json], bool]] = {}
        self._frames = 0
        self.rules = ReplyRules(spec.protocol.replies.get("command"))
        self.order = Order(spec, from_start, unit)
        self.pairing = Pairing(self.rules, self.order, from_start, mid_flight)

    def command(self, frame: Json) -> Checked:
        verdict, violations = self._judge("command", frame)
        sent = self.follow_command(verdict.message, frame, self._frames, valid=not violations)
        return Checked(verdict, violations, sent)

    def event(self, frame: Json) -> Checked:
        verdict, violations = self._judge("event", frame)
        if not (message := verdict.message or verdict.nearest):
            return Checked(verdict, violations)
        if verdict.message:
            checked = self.follow_event(message, frame, self._frames, valid=not violations)
        else:
            checked = self._follow_reply(message, frame, not violations, None)
        return checked._replace(verdict=verdict, violations=violations + checked.violations)

    def follow_command(
        self, message: Message | None, frame: Json, place: int, valid: bool = True
    ) -> Sent:
        """`command`, for a caller that has judged the frame itself."""
        return self.pairing.add(message, frame, place, valid)

    def follow_event(
        self, event: Message, frame: Json, place: int, valid: bool = True, after: Sent | None = None
    ) -> Checked:
        """`event`, for a caller that has judged the frame itself.

        A reply that matches no waiting command answers `after`. Examples may leave out their ids.
        """
        problem = self.order.move(event, frame, place)
        checked = self._follow_reply(event, frame, valid, after)
        if problem:
            checked.violations.insert(0, Violation("broken order", problem, subject=event))
        return checked

    def _judge(self, direction: Direction, frame: Json) -> tuple[Verdict, list[Violation]]:
        self._frames += 1
        dispatcher = self.dispatchers[direction]
        if outside := list(outside_json(frame)):
            verdict = Verdict(dispatcher.named_by(frame), outside)
        else:
            verdict = dispatcher.judge(frame)
        kind: Kind = "invalid event" if direction == "event" else "invalid command"
        faults = zip(verdict.described(), verdict.faults, strict=False)
        subject = verdict.message or verdict.nearest
        return verdict, [Violation(kind, text, fault, subject) for text, fault in faults]

    def _follow_reply(
        self, event: Message, frame: Json, valid: bool, after: Sent | None
    ) -> Checked:
        verdict = Verdict(event, [])
        if not (reply := self.rules.reply_in(event, frame)):
            return Checked(verdict, [])
        if not (sent := self.pairing.take(reply)) and (sent := after):
            self.pairing.forget(sent)
        violations: list[Violation] = []
        if valid and sent and reply.kind == "refusal":
            violations += self._check_refusal(sent, reply.code)
        elif valid and sent:
            violations += self._check_result(sent, frame)
        elif valid and self.pairing.is_stray(reply):
            whose = "" if reply.id is None else f" with the id {shown(reply.id)}"
            text = f"{event.type}: no command{whose} is waiting for a reply"
            violations.append(Violation("stray reply", text))
        subject = sent.message if sent else event
        violations = [each._replace(subject=subject) for each in violations]
        return Checked(verdict, violations, sent, reply.kind, reply.code)

    def _check_refusal(self, sent: Sent, code: Json) -> Iterator[Violation]:
        if not self.rules.may_refuse(sent, code):
            assert sent.message
            expected = [*sent.message.refusals]
            if not sent.valid and self.rules.malformed is not None:
                expected.append(self.rules.malformed)
            codes = listed(map(shown, expected), "and") if expected else "no refusal"
            text = f"{self._describe(sent)} was refused with {shown(code)}"
            yield Violation("undeclared refusal", f"{text}, but the spec gives it {codes}")

    def _check_result(self, sent: Sent, frame: Json) -> Iterator[Violation]:
        assert self.rules.result
        if not (sent.valid and (command := sent.message)):
            text = f"{self._describe(sent)} is invalid, but got a result"
            yield Violation("invalid command accepted", text)
            return
        if sent.history and not sent.allowed:
            which = f"; the one at {self._unit} {sent.place}" if self._unit else ", yet it"
            text = f"{self.order.misplaced(command, sent.history)}{which} got a result"
            yield Violation("broken order", text)
        if command.returns is None:
            return
        if command.type not in self._result_checkers:
            schema = type_schema(self._spec, command.returns, self._reading)
            self._result_checkers[command.type] = Checker(schema).accepts_json
        value = value_at(frame, self.rules.result.value)
        if not self._result_checkers[command.type](value):
            for fault in self._explainer.faults(command.returns, value):
                text = f"the result of {self._describe(sent)}: {fault}"
                yield Violation("wrong result", text, fault)

    def _describe(self, sent: Sent) -> str:
        name = sent.message.type if sent.message else "the frame"
        return f"{name} at {self._unit} {sent.place}" if self._unit else name
