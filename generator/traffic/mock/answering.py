"""What the mock says to each message of a client. No I/O.

A command is parsed and judged. An invalid one is refused. A valid one gets its result and then its
`lands_as` events, which `composing.py` makes from the spec's examples.

`sending.py` keeps the state of each life, and makes the server's own moves. When only another
command would lead to a state that a command needs, the mock refuses, as a real server would.
"""

from collections import defaultdict, deque
from collections.abc import Mapping
from typing import NamedTuple

from ...conversation.rules import Rules
from ...errors import WiresmithError, quoted
from ...model.exchanges import Code, FollowUp, value_at, with_value
from ...model.lifecycle import CONNECTION, Life
from ...model.reading import declared
from ...model.spec import Direction, Message, Spec
from ...model.types import Json
from ...values.dispatch import Dispatcher, Verdict
from ...values.faults import Fault, outside_json, shown
from ...values.wording import listed, nearest
from ..frames import parsed
from .composing import Composer, Templates, addressed, echoed, fitted, parts, removed
from .counters import counters_of
from .playing import Play, script_named
from .sending import Answer, Moves, Sender


class _Refusing(NamedTuple):
    code: Code | None
    reason: str


class Mock:
    """What all connections share. `play` names the example conversation that each follows."""

    def __init__(self, spec: Spec, seed: int = 0, play: str | None = None) -> None:
        self.script = None if play is None else script_named(spec, play)
        self.counters = counters_of(spec)
        self.spec, self.seed, self.composer = spec, seed, Composer(spec)
        self.commands = Dispatcher(spec, "command", declared(spec.protocol, "command"))
        self.rules, self.lifecycle = Rules(spec, "command"), spec.protocol.lifecycle
        self.moves = Moves(spec, self.rules)

    def connect(self, states: Mapping[Life, str] | None = None) -> "MockConnection":
        """`states` are those of the lives that have already begun."""
        return MockConnection(self, states or {})

    def message(self, direction: Direction, type_: str) -> Message:
        if not (message := self.spec.messages[direction].get(type_)):
            meant = nearest(type_, self.spec.messages[direction])
            hint = f"; did you mean {quoted(meant)}?" if meant else ""
            raise WiresmithError(f"the spec has no {direction} {quoted(type_)}{hint}")
        return message


class MockConnection:
    """Its answers depend only on the spec, the seed and what it has received."""

    def __init__(self, mock: Mock, states: Mapping[Life, str]) -> None:
        self._mock, self._rules = mock, mock.rules
        self._sender = Sender(
            mock.spec, mock.composer, mock.moves, mock.counters, mock.seed, states
        )
        self._play = Play(mock.spec, mock.composer, mock.script) if mock.script else None
        self._next_answers: dict[str, deque[Templates | _Refusing]] = defaultdict(deque)
        self._asked = 0

    def greet(self) -> Answer:
        """What the server says before the client has spoken."""
        answer = self._sender.begin_answer()
        step, goals = self._play and self._play.step, self._mock.moves.greeting()
        if step and step.direction == "event":
            self._play_on()
        elif goals and not self._sender.has_begun(CONNECTION):
            self._sender.reach(goals, CONNECTION, None, None)
        return answer

    def push(
        self, type_: str, payload: Json = None, envelope: Mapping[str, Json] | None = None
    ) -> Answer:
        """An event, after any of the server's own moves that it needs. Raises if it is wrong."""
        answer, mock = self._sender.begin_answer(), self._mock
        event, given = mock.message("event", type_), dict(envelope or {})
        frame = mock.composer.given_event(event, payload, given)
        asking = mock.spec.protocol.replies.get("event")
        if event.returns and asking and asking.id and asking.id not in given:
            # The example's id would be that of every request. Either type may be the one that fits.
            self._asked += 1
            for id_ in (str(self._asked), self._asked):
                frame = fitted(frame, [((asking.id,), id_)], mock.composer.fits(type_))
        life = self._sender.life_of(frame)
        if life is not None and not self._sender.reach(event.during, life, None, None):
            during, state = listed(event.during or ()), self._sender.state(life)
            raise WiresmithError(f"{type_} may come only during {during}, and the state is {state}")
        self._sender.send(event, frame, given)
        return answer

    def answer(self, command: str, result: Json) -> None:
        """Queues the result of the next such command. Raises if it is invalid."""
        exchange = self._rules.exchanges.get(self._mock.message("command", command).type)
        if not (exchange and exchange.result):
            raise WiresmithError(f"{command} gets no result")
        self._next_answers[command].append(self._mock.composer.given_result(command, result))

    def refuse(self, command: str, code: Code | None = None) -> None:
        """Queues a refusal of the next such command, by default with the first of its codes."""
        mock, exchange = self._mock, self._rules.exchanges.get(command)
        message = mock.message("command", command)
        if not (exchange and exchange.refusal):
            raise WiresmithError(f"{command} cannot be refused: the spec has no reply for that")
        code = self._rules.code_when_misplaced(message) if code is None else code
        codes = mock.spec.refusal_codes("command")
        if code is not None and codes and code not in codes:
            known = listed(map(shown, codes), "and")
            raise WiresmithError(f"no refusal has the code {shown(code)}; the spec has {known}")
        if not mock.composer.refusal(code).frames:
            raise WiresmithError(f"no {exchange.refusal.message} can hold the code {shown(code)}")
        doc = None if code is None else exchange.codes.get(code)
        self._next_answers[command].append(_Refusing(code, doc or f"{command} is refused"))

    def receive(self, text: str | bytes) -> Answer:
        answer = self._sender.begin_answer()
        if isinstance(text, str):
            frame, faults = parsed(text)
        elif binary := self._mock.spec.binary.get("command"):
            return Answer([], [f"{binary.type} is taken, but the mock does nothing with it"])
        else:
            frame, faults = None, [Fault((), "a binary message; frames are JSON text")]
        verdict = self._mock.commands.judge(frame, not_json=faults)
        if verdict.message and not verdict.faults:
            (self._follow if self._play else self._accept)(verdict.message, frame)
        else:
            if faults and isinstance(frame, dict):
                # The refusal echoes values such as the id, so drop those that it could not encode.
                frame = {key: each for key, each in frame.items() if not any(outside_json(each))}
            self._reject(verdict, frame, parses=not faults)
        return answer

    def _follow(self, command: Message, frame: Json) -> None:
        """Takes a command as the conversation's next step. If it is not, that step still waits."""
        assert self._play
        if not (reason := self._play.straying(command, frame)):
            self._sender.assume(command, frame)
            self._play.advance(frame)
            self._play_on()
        elif not self._decline(command, reason, frame):
            # The client must not wait for ever, as for the answer to a heartbeat.
            self._send_answers(command, frame, self._sender.life_of(frame))

    def _play_on(self) -> None:
        """Sends the server's steps, up to the client's next."""
        play = self._play
        assert play
        while (step := play.step) and step.direction == "event":
            event, frame = self._mock.message("event", step.type), play.event()
            if frame is None:
                self._sender.note(f"{play.awaited}, which cannot hold the request's id")
            else:
                self._sender.assume(event, frame)
                frame = self._sender.send(event, frame)
            play.advance(frame)
        if not step:
            self._sender.note("the conversation is over; the mock now answers as usual")
            self._play = None

    def _decline(self, command: Message, reason: str, frame: Json) -> bool:
        """Refuses a valid command, if it can be. A notification gets no reply, even a refusal."""
        self._sender.note(reason)
        rules, exchange = self._rules, self._rules.exchanges.get(command.type)
        if not (exchange and exchange.refusal):
            return False
        if rules.is_due(exchange, frame) or exchange.item or not rules.result:
            self._refuse(rules.code_when_misplaced(command), reason, frame)
        return True

    def _accept(self, command: Message, frame: Json) -> None:
        rules, life = self._rules, self._sender.life_of(frame)
        queue = self._next_answers.get(command.type)
        if queue and isinstance(given := queue[0], _Refusing):
            queue.popleft()
            self._refuse(given.code, given.reason, frame)
            return
        if obstacle := self._obstacle(command, life, frame):
            during = listed(command.during or ())
            reason = f"{command.type} may come only during {during}, and {obstacle}"
            self._decline(command, reason, frame)
            return
        self._send_answers(command, frame, life)
        for type_ in command.lands_as:
            if type_ not in rules.replies and type_ not in rules.answers_to(command):
                templates = self._mock.composer.event(type_, command.type)
                life = self._sender.send_event(templates, command, frame, life)

    def _obstacle(self, command: Message, life: Life | None, frame: Json) -> str | None:
        """Why the command may not come now, if so. It may send the server's own moves first."""
        if life is not None:
            reached = self._sender.reach(command.during, life, command, frame)
            return None if reached else f"the state is {self._sender.state(life)}"
        # No order applies outside a life, so only a declared refusal may be given.
        lifecycle, refusal = self._mock.lifecycle, self._rules.refusal
        if lifecycle and refusal and command.refusals:
            begun = lifecycle.start not in lifecycle.allowed(command)
            return f"it names no {lifecycle.per}" if begun else None
        return None

    def _reject(self, verdict: Verdict, frame: Json, parses: bool) -> None:
        rules = self._rules
        reason = "; ".join(verdict.described()[:3]) or "a command of an unknown type"
        if self._play:
            reason = f"{self._play.awaited}, but this came: {reason}"
        self._sender.note(reason)
        # A tolerant server passes over an unknown type, unless the client waits for a result.
        is_awaited = rules.result and (not rules.id or value_at(frame, rules.id) is not None)
        if not (rules.refusal and (verdict.faults or is_awaited)):
            return
        if not self._is_like_a_notification(verdict, frame):
            kind = rules.malformations(self._mock.commands, verdict, frame, parses)[0]
            self._refuse(rules.malformed.get(kind), reason, frame)

    def _is_like_a_notification(self, verdict: Verdict, frame: Json) -> bool:
        """JSON-RPC answers none, even if it is wrong or of an unknown type."""
        id_, spec = self._rules.id, self._mock.spec
        if not (id_ and self._rules.result and isinstance(frame, dict)) or id_[0] in frame:
            return False
        if not isinstance(frame.get(spec.framings["command"].tag), str):
            return False
        if not verdict.message and spec.framings["command"].request_envelope:
            return True
        meant = [verdict.message] if verdict.message else spec.untagged("command")
        return any(not spec.types_at(spec.frame_type(each), id_) for each in meant)

    def _send_answers(self, command: Message, frame: Json, life: Life | None) -> None:
        """The result, and of a stream one item and the end. With no end, the stream stays open."""
        composer, exchange = self._mock.composer, self._rules.exchanges.get(command.type)
        if not exchange:
            return
        if exchange.result and self._rules.is_due(exchange, frame):
            queue = self._next_answers.get(command.type)
            given = queue.popleft() if queue and isinstance(queue[0], Templates) else None
            templates = given if isinstance(given, Templates) else composer.result(command.type)
            if not self._send_answer(exchange.result, templates, command, frame, life):
                return
        for part in (exchange.item, exchange.end):
            if part and not (part.request_id and value_at(frame, part.request_id) is None):
                templates = composer.event(part.message, command.type)
                self._send_answer(part, templates, command, frame, life)

    def _send_answer(
        self, part: FollowUp, templates: Templates, command: Message, frame: Json, life: Life | None
    ) -> bool:
        id_ = value_at(frame, part.request_id) if part.request_id else None
        if templates.frames:
            edits = echoed(templates, frame) + self._sender.life_edits(templates, life)
            reply = self._sender.filled(templates, [*edits, (part.id, id_)] if part.id else edits)
            if not part.id or value_at(reply, part.id) == id_:
                if (own := self._sender.life_of(reply)) is not None:
                    self._sender.reach(templates.event.during, own, command, frame)
                return self._sender.send(templates.event, reply) is not None
        self._sender.note(f"no {part.message} can hold this id and what it returns")
        return False

    def _refuse(self, code: Code | None, reason: str, frame: Json) -> None:
        refusal, templates = self._rules.refusal, self._mock.composer.refusal(code)
        assert refusal
        id_ = value_at(frame, refusal.request_id) if refusal.request_id else None
        for reply in templates.frames:
            if refusal.id and (reply := addressed(reply, refusal.id, id_, templates.fits)) is None:
                break
            reply = self._with_reason(templates, reply, reason, frame)
            edits = [edit for edit in echoed(templates, frame) if edit[0] != refusal.mark]
            self._sender.send(templates.event, fitted(reply, edits, templates.fits))
            return
        self._sender.note(f"no {refusal.message} can hold this id and code")

    def _with_reason(self, templates: Templates, reply: Json, reason: str, frame: Json) -> Json:
        """Replaces the example's message and command type, which are about some other command."""
        mock, refusal = self._mock, self._rules.refusal
        assert refusal
        nested = (at for at, each in parts(reply) if at[-1] == "message" and isinstance(each, str))
        if text := refusal.text or next((at for at in nested if at != refusal.code), None):
            reply = fitted(reply, [(text, reason)], templates.fits)
        holder = value_at(reply, path := (refusal.mark or ())[:-1])
        refused = mock.commands.named_by(frame)
        for key, value in holder.items() if isinstance(holder, dict) else ():
            if (place := (*path, key)) in (refusal.code, refusal.id, refusal.text):
                continue
            if isinstance(value, str) and key in ("message", "reason", "detail"):
                reply = fitted(reply, [(place, reason)], templates.fits)
            elif isinstance(value, str) and value in mock.spec.messages["command"]:
                tried = with_value(reply, place, refused.type) if refused else removed(reply, place)
                reply = tried if templates.fits(tried) else reply
        return reply
