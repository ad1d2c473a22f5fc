"""Checks a conversation frame by frame: each frame, their order, and what answers what.

`order.py` follows the lifecycle. For each direction of asking, `pairing.py` finds the request that
a frame follows, by the tables of `rules.py`. This judges each such pair. One frame may be several
things: a cancel, or the answer to an event, may itself be a request that gets a reply.

Commands race with events, so a command that got a result broke the order only if no state between
its sending and its answer allowed it.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

from ..model.exchanges import value_at
from ..model.reading import EXACT, declared
from ..model.spec import DIRECTIONS, Direction, Message, Spec, opposite
from ..model.types import Json
from ..values.checker import Checker
from ..values.dispatch import MAX_FAULTS, Dispatcher, Verdict
from ..values.explaining import Explainer
from ..values.faults import Fault, outside_json, shown
from ..values.readers import type_schema
from ..values.wording import listed
from .order import Order
from .pairing import Match, Pairing
from .requests import Sent
from .rules import Role, Rules

Kind: TypeAlias = Literal[
    "invalid event",
    "invalid command",
    "broken order",
    "wrong result",
    "undeclared refusal",
    "invalid command accepted",
    "invalid event accepted",
    "stray reply",
]


class Violation(NamedTuple):
    kind: Kind
    text: str
    fault: Fault | None = None
    """Set for an invalid frame and a wrong result."""
    subject: Message | None = None
    """The message that it is about, which for a reply is the request."""


class Checked(NamedTuple):
    verdict: Verdict
    violations: list[Violation]
    request: Sent | None = None
    """The request that the frame answers."""
    reply: Role | None = None
    code: Json = None
    """Set for a refusal."""
    sent: Sent | None = None
    """The frame itself, as a request. None for an event that asks nothing."""


class Conversation:
    """One connection's frames, in the order in which its client sent and saw them.

    - `strict`: only what a writer may send is valid.
    - `from_start`: nothing came before these frames.
    - `mid_flight`: requests from before these frames may still be waiting for their replies.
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
        self._readings = {d: EXACT if strict else declared(spec.protocol, d) for d in DIRECTIONS}
        self.dispatchers = dispatchers or {
            each: Dispatcher(spec, each, self._readings[each]) for each in DIRECTIONS
        }
        self._result_checkers: dict[tuple[Direction, str], Callable[[Json], bool]] = {}
        self._frames = 0
        self.order = Order(spec, from_start, unit)
        self.pairings = {
            each: Pairing(Rules(spec, each), self.order, from_start, mid_flight)
            for each in DIRECTIONS
        }
        """By the direction of the requests."""
        self._askers = {each: self.pairings[opposite(each)] for each in DIRECTIONS}

    def command(self, frame: Json) -> Checked:
        return self._check("command", frame)

    def event(self, frame: Json) -> Checked:
        return self._check("event", frame)

    def follow(
        self,
        direction: Direction,
        verdict: Verdict,
        frame: Json,
        place: int,
        parses: bool = True,
        after: Sent | None = None,
    ) -> Checked:
        """For a caller that has judged the frame itself. Its faults are not among the violations.

        A reply that matches no open request answers `after`. Examples may leave out their ids.
        """
        own, message = self.pairings[direction], verdict.message
        own.heard = True
        violations = []
        if message and direction == "event" and (problem := self.order.move(message, frame, place)):
            violations.append(Violation("broken order", problem, subject=message))
        request = role = code = None
        asker, meant = self._askers[direction], message or verdict.nearest
        if meant and meant.type in asker.rules.answers:
            found = asker.match(asker.rules.slots_of(meant, frame), frame)
            fits = after and (found.slot in after.slots or found.slot.role == "refusal")
            if fits and not found.request:
                found = found._replace(request=after)
            if not verdict.faults:
                violations += self.problems(asker, found, frame)
            asker.advance(found)
            request, role = found.request, found.slot.role
            code = asker.rules.code_in(frame) if role == "refusal" else None
        cancel = self.cancel_in(direction, verdict, frame) if own.rules.cancels else None
        if cancel:
            own.advance(cancel)
        sent = None
        is_plain_event = (
            direction == "event" and message and message.type not in own.rules.exchanges
        )
        if (verdict.faults or not is_plain_event) and not (request and verdict.nearest):
            sent = self.begin(direction, verdict, frame, place, parses)
            # Only a cancel with an id of its own can be seen to get its result.
            if cancel and cancel.key not in sent.keys:
                sent.cancels = cancel.request
        return Checked(verdict, violations, request, role, code, sent)

    def begin(
        self, direction: Direction, verdict: Verdict, frame: Json, place: int, parses: bool
    ) -> Sent:
        """Takes the frame as a request."""
        own, kinds = self.pairings[direction], []
        if verdict.faults:
            kinds = own.rules.malformations(self.dispatchers[direction], verdict, frame, parses)
        return own.add(verdict.message, frame, place, kinds)

    def answer_in(self, direction: Direction, verdict: Verdict, frame: Json) -> Match | None:
        """What the frame would be to a request of the other side. Changes nothing."""
        asker, message = self._askers[direction], verdict.message or verdict.nearest
        if not (message and message.type in asker.rules.answers):
            return None
        return asker.match(asker.rules.slots_of(message, frame), frame)

    def cancel_in(self, direction: Direction, verdict: Verdict, frame: Json) -> Match | None:
        """What the frame would be to a request of its own side. Changes nothing."""
        own = self.pairings[direction]
        slots = verdict.message and own.rules.cancels.get(verdict.message.type)
        return own.match(slots, frame) if slots else None

    def problems(self, asker: Pairing, found: Match, frame: Json) -> list[Violation]:
        """What is wrong with a valid frame as this answer. Changes nothing."""
        slot, sent, direction = found.slot, found.request, asker.rules.direction
        if asker.is_in_doubt(found):
            return []
        answer = self._spec.messages[opposite(direction)][slot.message]
        if not sent:
            if not asker.is_stray(found):
                return []
            whose = "" if found.id is None else f" with the id {shown(found.id)}"
            what = (
                "has an open stream" if slot.role in ("item", "end") else "is waiting for a reply"
            )
            text = f"{slot.message}: no {direction}{whose} {what}"
            return [Violation("stray reply", text, subject=answer)]
        if slot.role == "item" and sent.stopped:
            text = f"{slot.message}: came after the cancel of {self._describe(sent)} got its result"
            return [Violation("stray reply", text, subject=answer)]
        if slot.role == "refusal":
            violations = self._check_refusal(asker, sent, asker.rules.code_in(frame))
        else:
            violations = self._check_answer(direction, sent, found, frame)
        return [each._replace(subject=sent.message) for each in violations]

    def _check(self, direction: Direction, frame: Json) -> Checked:
        self._frames += 1
        outside = list(outside_json(frame))
        verdict = self.dispatchers[direction].judge(frame, not_json=outside)
        checked = self.follow(direction, verdict, frame, self._frames, parses=not outside)
        kind: Kind = "invalid event" if direction == "event" else "invalid command"
        faults = zip(verdict.described(), verdict.faults, strict=False)
        subject = verdict.message or verdict.nearest
        checked.violations[:0] = (Violation(kind, text, fault, subject) for text, fault in faults)
        return checked

    def _check_refusal(self, asker: Pairing, sent: Sent, code: Json) -> Iterator[Violation]:
        if (expected := asker.expected_codes(sent, code)) is not None:
            assert asker.rules.refusal
            expected = [*dict.fromkeys([*expected, *asker.rules.refusal.always])]
            codes = listed(map(shown, expected), "and") if expected else "no refusal"
            text = f"{self._describe(sent)} was refused with {shown(code)}"
            yield Violation("undeclared refusal", f"{text}, but the spec gives it {codes}")

    def _check_answer(
        self, direction: Direction, sent: Sent, found: Match, frame: Json
    ) -> Iterator[Violation]:
        """For a result, an item or an end. Only the first of them shows the request was taken."""
        if sent.answered and found.slot.role != "result":
            return
        got = "a result" if found.slot.role == "result" else found.slot.message
        if sent.malformations:
            kind: Kind = "invalid event accepted"
            kind = "invalid command accepted" if direction == "command" else kind
            yield Violation(kind, f"{self._describe(sent)} is invalid, but got {got}")
            return
        if not (sent.message and (exchange := sent.exchange)):
            return
        if sent.history and not sent.allowed:
            which = f"; the one at {self._unit} {sent.place}" if self._unit else ", yet it"
            text = f"{self.order.misplaced(sent.message, sent.history)}{which} got {got}"
            yield Violation("broken order", text)
        if found.slot.role != "result":
            if sent.due:
                text = f"{got}: came before the result of {self._describe(sent)}"
                yield Violation("broken order", text)
        elif exchange.returns and exchange.result:
            returns, value = exchange.returns, value_at(frame, exchange.result.value)
            reading, key = self._readings[opposite(direction)], (direction, exchange.request)
            if key not in self._result_checkers:
                schema = type_schema(self._spec, returns, reading)
                self._result_checkers[key] = Checker(schema).accepts_json
            if not self._result_checkers[key](value):
                for fault in Explainer(self._spec, reading, MAX_FAULTS).faults(returns, value):
                    text = f"the result of {self._describe(sent)}: {fault}"
                    yield Violation("wrong result", text, fault)

    def _describe(self, sent: Sent) -> str:
        name = sent.message.type if sent.message else "the frame"
        return f"{name} at {self._unit} {sent.place}" if self._unit else name
