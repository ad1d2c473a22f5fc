"""What the mock says to each message of a client. No I/O.

A command is parsed and judged. An invalid one is refused. A valid one gets its result and then its
`lands_as` events, which `composing.py` makes from the spec's examples.

A "life" is one run through the spec's lifecycle, such as one call. The mock knows the state of each
life, and sends an event only where the order allows it. Some changes of state are the server's own
moves: no command causes them, just as no command makes a telephone ring. When a command needs a
state that such moves lead to, the mock sends them first. When only another command would lead
there, the mock refuses, as a real server would.
"""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from ...conversation.order import life_of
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
from .composing import Composer, Edit, Templates, addressed, echoed, fitted, parts, removed
from .counters import counters_of
from .playing import Play, script_named

MAX_LIVES = 100_000


class Answer(NamedTuple):
    frames: list[bytes]
    """As JSON in UTF-8."""
    notes: list[str]
    """For people: why a command was refused, or a frame left out."""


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
        self.route = cache(self._route)

    def connect(self, states: Mapping[Life, str] | None = None) -> "MockConnection":
        """`states` are those of the lives that have already begun."""
        return MockConnection(self, states or {})

    def message(self, direction: Direction, type_: str) -> Message:
        if not (message := self.spec.messages[direction].get(type_)):
            meant = nearest(type_, self.spec.messages[direction])
            hint = f"; did you mean {quoted(meant)}?" if meant else ""
            raise WiresmithError(f"the spec has no {direction} {quoted(type_)}{hint}")
        return message

    def greeting(self) -> tuple[str, ...]:
        """The states that the server must lead a new connection to, before its client can go on."""
        if not (lifecycle := self.lifecycle) or lifecycle.per:
            return ()
        commands = [each.during for each in self.spec.messages["command"].values() if each.during]
        if (lifecycle.start,) in commands:
            return ()
        events = [e.during for e in self.spec.messages["event"].values() if not e.enters]
        later = (each for each in commands or events if each and lifecycle.start not in each)
        return tuple(state for each in later for state in each)

    def _route(self, state: str, during: tuple[str, ...]) -> Sequence[Message]:
        """The fewest of the server's own moves that lead to one of these states, if any do."""
        assert self.lifecycle
        events = self.spec.messages["event"].values()
        caused = {*self.rules.answers, *(key for key, by in self.spec.written_by.items() if by)}
        routes = self.lifecycle.routes(state, (each for each in events if each.type not in caused))
        # A life is not ended for the sake of a message that could also come before its end.
        goals = set(during) - self.lifecycle.final_states(events) or set(during)
        return next((route for end, route in routes.items() if end in goals), [])


class MockConnection:
    """Its answers depend only on the spec, the seed and what it has received."""

    def __init__(self, mock: Mock, states: Mapping[Life, str]) -> None:
        self._mock, self._rules, self._random = mock, mock.rules, Random(mock.seed)
        self._states = OrderedDict(states)
        self._answer = Answer([], [])
        self._play = Play(mock.spec, mock.composer, mock.script) if mock.script else None
        self._next_answers: dict[str, deque[Templates | _Refusing]] = defaultdict(deque)
        self._counted = self._asked = 0

    def greet(self) -> Answer:
        """What the server says before the client has spoken."""
        self._answer = Answer([], [])
        step, goals = self._play and self._play.step, self._mock.greeting()
        if step and step.direction == "event":
            self._play_on()
        elif goals and CONNECTION not in self._states:
            self._reach(goals, CONNECTION, None, None)
        return self._answer

    def push(
        self, type_: str, payload: Json = None, envelope: Mapping[str, Json] | None = None
    ) -> Answer:
        """An event, after any of the server's own moves that it needs. Raises if it is wrong."""
        self._answer, mock = Answer([], []), self._mock
        event, given = mock.message("event", type_), dict(envelope or {})
        frame = mock.composer.given_event(event, payload, given)
        asking = mock.spec.protocol.replies.get("event")
        if event.returns and asking and asking.id and asking.id not in given:
            # The example's id would be that of every request. Either type may be the one that fits.
            self._asked += 1
            for id_ in (str(self._asked), self._asked):
                frame = fitted(frame, [((asking.id,), id_)], mock.composer.fits(type_))
        life = self._life_of(frame)
        if life is not None and not self._reach(event.during, life, None, None):
            during, state = listed(event.during or ()), self._state(life)
            raise WiresmithError(f"{type_} may come only during {during}, and the state is {state}")
        self._send(event, frame, given)
        return self._answer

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
        self._answer = Answer([], [])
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
        return self._answer

    def _follow(self, command: Message, frame: Json) -> None:
        """Takes a command as the conversation's next step. If it is not, that step still waits."""
        assert self._play
        if not (reason := self._play.straying(command, frame)):
            self._assume(command, frame)
            self._play.advance(frame)
            self._play_on()
        elif not self._decline(command, reason, frame):
            # The client must not wait for ever, as for the answer to a heartbeat.
            self._send_answers(command, frame, self._life_of(frame))

    def _play_on(self) -> None:
        """Sends the server's steps, up to the client's next."""
        play = self._play
        assert play
        while (step := play.step) and step.direction == "event":
            event, frame = self._mock.message("event", step.type), play.event()
            if frame is None:
                self._answer.notes.append(f"{play.awaited}, which cannot hold the request's id")
            else:
                self._assume(event, frame)
                frame = self._send(event, frame)
            play.advance(frame)
        if not step:
            self._answer.notes.append("the conversation is over; the mock now answers as usual")
            self._play = None

    def _assume(self, message: Message, frame: Json) -> None:
        """A conversation may begin in any state, and may leave out moves."""
        life = self._life_of(frame)
        if life is not None and message.during and self._state(life) not in message.during:
            self._states[life] = message.during[0]

    def _decline(self, command: Message, reason: str, frame: Json) -> bool:
        """Refuses a valid command, if it can be. A notification gets no reply, even a refusal."""
        self._answer.notes.append(reason)
        rules, exchange = self._rules, self._rules.exchanges.get(command.type)
        if not (exchange and exchange.refusal):
            return False
        if rules.is_due(exchange, frame) or exchange.item or not rules.result:
            self._refuse(rules.code_when_misplaced(command), reason, frame)
        return True

    def _accept(self, command: Message, frame: Json) -> None:
        rules, life = self._rules, self._life_of(frame)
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
                life = self._send_event(templates, command, frame, life)

    def _obstacle(self, command: Message, life: Life | None, frame: Json) -> str | None:
        """Why the command may not come now, if so. It may send the server's own moves first."""
        if life is not None:
            reached = self._reach(command.during, life, command, frame)
            return None if reached else f"the state is {self._state(life)}"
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
        self._answer.notes.append(reason)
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
            edits = echoed(templates, frame) + self._life_edits(templates, life)
            reply = self._filled(templates, [*edits, (part.id, id_)] if part.id else edits)
            if not part.id or value_at(reply, part.id) == id_:
                if (own := self._life_of(reply)) is not None:
                    self._reach(templates.event.during, own, command, frame)
                return self._send(templates.event, reply) is not None
        self._answer.notes.append(f"no {part.message} can hold this id and what it returns")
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
            self._send(templates.event, fitted(reply, edits, templates.fits))
            return
        self._answer.notes.append(f"no {refusal.message} can hold this id and code")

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

    def _send_event(
        self, templates: Templates, command: Message, frame: Json, life: Life | None
    ) -> Life | None:
        """Returns the command's life, or a new one if it had none and the event needs one."""
        event = templates.event
        if not templates.frames:
            need = "its topic to be told apart, or an example" if event.topics else "an example"
            self._answer.notes.append(f"{event.type} is left out: it needs {need}")
            return life
        landed = self._filled(
            templates, echoed(templates, frame) + self._life_edits(templates, life)
        )
        if event.during is not None or event.enters:
            if life is None and (per := self._per):
                if all(path != (per,) for path, _ in echoed(templates, frame)):
                    landed = self._in_a_new_life(templates, landed, per)
                life = self._life_of(landed)
            if (own := self._life_of(landed)) is not None:
                self._reach(event.during, own, command, frame)
        self._send(event, landed)
        return life

    def _in_a_new_life(self, templates: Templates, frame: Json, per: str) -> Json:
        for name in self._names_like(value_at(frame, (per,))):
            if name not in self._states and templates.fits(
                named := with_value(frame, (per,), name)
            ):
                return named
        return frame

    def _names_like(self, example: Json) -> Iterator[Life]:
        """Candidate names for a new life, those most like the spec's example first."""
        digits = f"{self._random.getrandbits(48):012x}"
        if isinstance(example, str):
            yield example
            yield f"{example}_{digits[:8]}"
            # Changing only the end is the likeliest way to still match a pattern or a format.
            for end in (digits, str(int(digits, 16))):
                yield from (example[:-size] + end[-size:] for size in (12, 4, 2, 1))
        elif isinstance(example, int | float):
            yield example
            yield example + len(self._states)
        yield from (digits, len(self._states) + 1)

    def _reach(
        self, during: tuple[str, ...] | None, life: Life, command: Message | None, frame: Json
    ) -> bool:
        """Whether the life is in one of these states, after any of the server's own moves there."""
        if during is None or self._state(life) in during:
            return True
        for event in self._mock.route(self._state(life), during):
            templates = self._mock.composer.event(event.type, command.type if command else None)
            if not templates.frames:
                return False
            edits = [edit for edit in echoed(templates, frame) if edit[0] != (self._per,)]
            move = self._filled(templates, edits + self._life_edits(templates, life, always=True))
            if self._life_of(move) != life:
                return False
            self._send(event, move)
        return self._state(life) in during

    def _life_edits(
        self, templates: Templates, life: Life | None, always: bool = False
    ) -> list[Edit]:
        """The edit that puts an event in the command's life, if the order applies to the event."""
        ordered = always or templates.event.during is not None or templates.event.enters
        return [((self._per,), life)] if ordered and self._per and life is not None else []

    def _filled(self, templates: Templates, edits: list[Edit]) -> Json:
        frames = templates.frames
        frame = self._random.choice(frames) if frames[1:] else frames[0]
        return fitted(frame, edits, templates.fits)

    def _send(self, event: Message, frame: Json, given: Container[str] = ()) -> Json:
        """Returns the frame as it is sent, if it is. Its counters advance, except those `given`."""
        if (life := self._life_of(frame)) is not None:
            if event.during is not None and (state := self._state(life)) not in event.during:
                self._answer.notes.append(f"{event.type} is left out: the state is {state}")
                return None
            if event.enters:
                self._states[life] = event.enters
                self._states.move_to_end(life)
                if len(self._states) > MAX_LIVES:
                    self._states.popitem(last=False)
        if (counters := self._mock.counters) and isinstance(frame, dict):
            keys = (key for key in counters if frame.get(key) is not None and key not in given)
            if edits := [((key,), counters[key](self._counted)) for key in keys]:
                frame = fitted(frame, edits, self._mock.composer.fits(event.type))
                self._counted += 1
        self._answer.frames.append(self._mock.composer.encode(frame))
        return frame

    @property
    def _per(self) -> str | None:
        return self._mock.lifecycle.per if self._mock.lifecycle else None

    def _life_of(self, frame: Json) -> Life | None:
        return life_of(self._mock.lifecycle, frame)

    def _state(self, life: Life) -> str:
        assert self._mock.lifecycle
        return self._states.get(life, self._mock.lifecycle.start)
