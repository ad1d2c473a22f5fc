"""Checks a conversation frame by frame: each frame, their order, and what answers what. No I/O.

A "life" is one run through the spec's lifecycle: one call, one job, or the connection itself.

Order. A capture may begin anywhere, so each life has a set of possible states, which each event
narrows. An event that none of them allows is reported. Either that event or an earlier one was
misplaced, so the life continues in the states of both readings. One misplaced entry then does not
turn every later one into a finding.

Commands race with events. A command that got a result broke the order only if no state between its
sending and its answer allowed it.

Replies. A reply that matches no waiting command is stray. But if some commands were not seen, it
may answer one of those. It is then stray only if the command with its id was already answered.

Memory. Open lives and commands that are due a reply are all kept. Only the latest are kept of
finished lives, answered ids, and "quiet" commands, which get no reply when they succeed.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from ..model.lifecycle import CONNECTION, Life, States
from ..model.reading import EXACT, declared
from ..model.replies import KeyPath, value_at
from ..model.spec import DIRECTIONS, Direction, Message, Spec
from ..model.types import Json
from ..values.checker import Checker
from ..values.dispatch import MAX_FAULTS, Dispatcher, Verdict
from ..values.explaining import Explainer
from ..values.faults import outside_json, shown
from ..values.readers import type_schema
from ..values.wording import listed

MAX_FINISHED_LIVES = 10_000
MAX_QUIET_COMMANDS = 10_000
MAX_ANSWERED_IDS = 10_000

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


@dataclass(eq=False, slots=True)
class Sent:
    """A command that may yet be answered."""

    frame: Json
    message: Message | None
    valid: bool
    place: int
    id: Json
    due: bool
    """Whether the spec promises a reply."""
    life: "_Life | None" = None
    """Set only for a command with `during`."""
    moves: int = 0
    """How many times its life had changed state when it was sent."""

    @property
    def allowed(self) -> bool:
        """Whether some state that its life may have been in since it was sent allows it."""
        return not self.life or any(self._allowing(self.life))

    @property
    def surely_allowed(self) -> bool:
        """Whether every state that its life may have been in since it was sent allows it."""
        return not self.life or all(self._allowing(self.life))

    def _allowing(self, life: "_Life") -> Iterator[bool]:
        assert self.message and self.message.during is not None
        since = (state for state, move in life.left.items() if move >= self.moves)
        return (state in self.message.during for state in (*life.states, *since))


class Checked(NamedTuple):
    verdict: Verdict
    violations: list[Violation]
    command: Sent | None = None
    """The command that the frame is, or that it answers."""
    reply: Literal["result", "refusal"] | None = None
    code: Json = None
    """Set for a refusal."""


@dataclass(slots=True)
class _Life:
    name: Life
    states: States
    cause: str | None = None
    """The type of the event that put it in these states."""
    place: int = 0
    waiting: int = 0
    """How many waiting commands belong to it."""
    moves: int = 0
    left: dict[str, int] = field(default_factory=dict)
    """For each state that it may have left while commands waited, the number of that move."""


class Conversation:
    """One connection's frames, in the order in which its client sent and saw them.

    - `strict`: only what a writer may send is valid.
    - `from_start`: nothing came before these frames.
    - `mid_flight`: commands from before these frames may still be waiting for their replies.
    - `unit`: the word for a frame's place, which is its number unless the caller gives another.
    - `dispatchers`: those of a conversation with the same spec and `strict`, to save compiling.
    """

    def __init__(
        self,
        spec: Spec,
        strict: bool = False,
        from_start: bool = False,
        unit: str = "frame",
        dispatchers: Mapping[Direction, Dispatcher] | None = None,
        mid_flight: bool = False,
    ) -> None:
        self._spec, self._unit = spec, unit
        self._replies, self._lifecycle = spec.protocol.replies, spec.protocol.lifecycle
        readings = {each: EXACT if strict else declared(spec.protocol, each) for each in DIRECTIONS}
        self.dispatchers = dispatchers or {
            each: Dispatcher(spec, each, readings[each]) for each in DIRECTIONS
        }
        self._reading = readings["event"]
        self._explainer = Explainer(spec, self._reading, MAX_FAULTS)
        self._result_checkers: dict[str, Callable[[Json], bool]] = {}
        self._frames = 0

        self._initial_states: States = frozenset()
        if lifecycle := self._lifecycle:
            self._initial_states = frozenset([lifecycle.start] if from_start else lifecycle.states)
        self._lives: dict[Life, _Life] = {}
        self._steps: dict[tuple[States, str], States] = {}
        self._finished: OrderedDict[Life, None] = OrderedDict()
        events = spec.messages["event"].values()
        self._ordered = {each.type for each in events if each.during is not None or each.enters}
        self._final = self._lifecycle.final_states(events) if self._lifecycle else frozenset()

        answers = (self._replies.result, self._replies.refusal) if self._replies else ()
        self._reply_events = {each.event for each in answers if each}
        self._by_id: dict[Hashable, OrderedDict[Sent, None]] = {}
        self._quiet: OrderedDict[Sent, None] = OrderedDict()
        # Invalid commands that are waiting: first those without an id, then those with one.
        self._invalid: list[OrderedDict[Sent, None]] = [OrderedDict(), OrderedDict()]
        self._answered_ids: OrderedDict[Hashable, None] = OrderedDict()
        self._saw_commands, self._missed_commands = from_start, mid_flight

    def command(self, frame: Json) -> Checked:
        verdict, violations = self._judge("command", frame)
        sent = self.follow_command(verdict.message, frame, self._frames, valid=not violations)
        return Checked(verdict, violations, sent)

    def event(self, frame: Json) -> Checked:
        verdict, violations = self._judge("event", frame)
        if not (message := verdict.message or verdict.nearest):
            return Checked(verdict, violations)
        valid = not violations
        if verdict.message:
            violations += self._move(message, frame, self._frames)
        if message.type not in self._reply_events:
            return Checked(verdict, violations)
        answer = self._follow_reply(verdict, message, frame, valid)
        return answer._replace(violations=violations + answer.violations)

    def follow_event(
        self, message: Message, frame: Json, place: int, valid: bool = True
    ) -> list[Violation]:
        """`event`, for a caller that has judged the frame itself."""
        violations = self._move(message, frame, place)
        if message.type in self._reply_events:
            violations += self._follow_reply(Verdict(message, []), message, frame, valid).violations
        return violations

    def follow_command(
        self, message: Message | None, frame: Json, place: int, valid: bool = True
    ) -> Sent:
        """`command`, for a caller that has judged the frame itself."""
        self._saw_commands, replies = True, self._replies
        id_ = value_at(frame, (replies.id,)) if replies and replies.id else None
        answer = replies and (replies.result if valid else replies.refusal)
        due = bool(answer and (answer.id is None or id_ is not None))
        sent = Sent(frame, message, valid, place, id_, due)
        if not replies:
            return sent
        if message and message.during is not None and (life := self._life(frame)):
            sent.life, sent.moves = life, life.moves
            life.waiting += 1
        self._by_id.setdefault(self._key(sent), OrderedDict())[sent] = None
        if not valid:
            self._invalid[id_ is not None][sent] = None
        if not due:
            self._quiet[sent] = None
            if len(self._quiet) > MAX_QUIET_COMMANDS:
                self._missed_commands = True
                self.forget(next(iter(self._quiet)))
        return sent

    def states(self, life: Life = CONNECTION) -> States:
        """The states that a life may be in."""
        return known.states if (known := self._lives.get(life)) else self._initial_states

    @property
    def unanswered(self) -> list[Sent]:
        """The commands that are due a reply, oldest first."""
        waiting = (sent for same_id in self._by_id.values() for sent in same_id if sent.due)
        return sorted(waiting, key=lambda sent: sent.place)

    def forget(self, sent: Sent) -> None:
        """Stops waiting for a command's reply."""
        same_id = self._by_id.get(key := self._key(sent))
        if same_id is None or sent not in same_id:
            return
        del same_id[sent]
        if not same_id:
            del self._by_id[key]
        self._quiet.pop(sent, None)
        self._invalid[sent.id is not None].pop(sent, None)
        if life := sent.life:
            life.waiting -= 1
            if not (life.waiting or life.cause):
                del self._lives[life.name]

    def _judge(self, direction: Direction, frame: Json) -> tuple[Verdict, list[Violation]]:
        self._frames += 1
        dispatcher = self.dispatchers[direction]
        if outside := list(outside_json(frame)):
            verdict = Verdict(dispatcher.named_by(frame), outside)
        else:
            verdict = dispatcher.judge(frame)
        kind: Kind = "invalid event" if direction == "event" else "invalid command"
        return verdict, [Violation(kind, text) for text in verdict.described()]

    def _life(self, frame: Json) -> _Life | None:
        if not self._lifecycle:
            return None
        if (name := self._lifecycle.life_of(frame if isinstance(frame, dict) else {})) is None:
            return None
        if not (life := self._lives.get(name)):
            life = self._lives[name] = _Life(name, self._initial_states)
        return life

    def _move(self, event: Message, frame: Json, place: int) -> list[Violation]:
        if event.type not in self._ordered or not (life := self._life(frame)):
            return []
        assert self._lifecycle
        before, violations = life.states, []
        if (after := self._steps.get(step := (before, event.type))) is None:
            after = self._steps[step] = self._lifecycle.step(before, event)
        if not after:
            violations.append(Violation("broken order", self._misplaced(event, life)))
            after = before | self._lifecycle.step(self._lifecycle.all_states, event)
        if after != before:
            life.states, life.cause, life.place = after, event.type, place
            if life.waiting:
                life.left.update(dict.fromkeys(before, life.moves))
            life.moves += 1
            if not after <= self._final:
                self._finished.pop(life.name, None)
            else:
                self._finished[life.name] = None
                if len(self._finished) > MAX_FINISHED_LIVES:
                    del self._lives[self._finished.popitem(last=False)[0]]
        return violations

    def _misplaced(self, message: Message, life: _Life) -> str:
        assert self._lifecycle
        per, states = self._lifecycle.per, self._lifecycle.states
        who = f"{per} {shown(life.name)}" if per else "the connection"
        now = listed(each for each in states if each in life.states)
        since = f"{life.cause} at {self._unit} {life.place}" if life.cause else "its start"
        during = listed(message.during or ())
        return f"{message.type}: may come only during {during}, but {who} is {now} since {since}"

    def _key(self, sent: Sent) -> Hashable:
        """Where no reply repeats an id, commands are answered in turn."""
        assert self._replies
        answer = self._replies.result or self._replies.refusal
        return _hashable(sent.id) if answer and answer.id else None

    def _follow_reply(self, verdict: Verdict, event: Message, frame: Json, valid: bool) -> Checked:
        assert self._replies
        result, refusal = self._replies.result, self._replies.refusal
        code = value_at(frame, refusal.code) if refusal and refusal.event == event.type else None
        refused = code is not None or not result or result.event != event.type
        answer = refusal if refused else result
        assert answer
        id_ = value_at(frame, answer.id) if answer.id else None
        sent = self._command_answered(answer.id, id_, refused, code)
        violations: list[Violation] = []
        if sent:
            self.forget(sent)
            if id_ is not None:
                self._answered_ids[_hashable(id_)] = None
                if len(self._answered_ids) > MAX_ANSWERED_IDS:
                    self._answered_ids.popitem(last=False)
            if valid:
                violations += (
                    self._check_refusal(sent, code) if refused else self._check_result(sent, frame)
                )
        elif valid and self._is_stray(id_, is_bare_result=not (refused or answer.id)):
            whose = "" if id_ is None else f" with the id {shown(id_)}"
            text = f"{event.type}: no command{whose} is waiting for a reply"
            violations.append(Violation("stray reply", text))
        return Checked(verdict, violations, sent, "refusal" if refused else "result", code)

    def _is_stray(self, id_: Json, is_bare_result: bool) -> bool:
        """For a reply that matches no waiting command. A bare result is one with no id field."""
        knows_all = self._saw_commands and not self._missed_commands
        if id_ is None:
            # A refusal without an id may report a failure that no command caused.
            return knows_all and is_bare_result
        return knows_all or _hashable(id_) in self._answered_ids

    def _command_answered(
        self, path: KeyPath | None, id_: Json, refused: bool, code: Json
    ) -> Sent | None:
        """The waiting command that a reply answers. `path` is where such a reply has its id."""
        assert self._replies
        if path and id_ is None:
            # The server could not read the id of a frame that was no command.
            return next(chain(*self._invalid), None) if refused else None
        if not path and self._replies.result and self._replies.result.id:
            return next(chain(*self._invalid), None)
        if not (waiting := self._by_id.get(_hashable(id_))):
            return None
        if self._replies.result:
            return next(iter(waiting))
        # Any of them may have succeeded in silence, so the likeliest is taken.
        fitting = (sent for sent in reversed(waiting) if self._may_refuse(sent, code))
        return next(fitting, None) or next(reversed(waiting))

    def _may_refuse(self, sent: Sent, code: Json) -> bool:
        assert self._replies and self._replies.refusal
        malformed = self._replies.refusal.malformed
        # The language has no code for a command of an unknown type.
        if not sent.message or _hashable(code) in sent.message.refusals:
            return True
        if not sent.valid:
            return malformed is None or code == malformed
        # Outside its states it must be refused, even if it declares no code for that.
        return not sent.surely_allowed and (code == malformed or not sent.message.refusals)

    def _check_refusal(self, sent: Sent, code: Json) -> Iterator[Violation]:
        if not self._may_refuse(sent, code):
            assert sent.message and self._replies and self._replies.refusal
            expected = [*sent.message.refusals]
            if not sent.valid and (malformed := self._replies.refusal.malformed) is not None:
                expected.append(malformed)
            codes = listed(map(shown, expected), "and") if expected else "no refusal"
            text = f"{self._describe(sent)} was refused with {shown(code)}"
            yield Violation("undeclared refusal", f"{text}, but the spec gives it {codes}")

    def _check_result(self, sent: Sent, frame: Json) -> Iterator[Violation]:
        assert self._replies and self._replies.result
        if not (sent.valid and (command := sent.message)):
            text = f"{self._describe(sent)} is invalid, but got a result"
            yield Violation("invalid command accepted", text)
            return
        if sent.life and not sent.allowed:
            text = f"{self._misplaced(command, sent.life)}; the one at {self._unit} {sent.place}"
            yield Violation("broken order", f"{text} got a result")
        if command.returns is None:
            return
        if command.type not in self._result_checkers:
            schema = type_schema(self._spec, command.returns, self._reading)
            self._result_checkers[command.type] = Checker(schema).accepts_json
        if not self._result_checkers[command.type](
            value := value_at(frame, self._replies.result.value)
        ):
            for fault in self._explainer.faults(command.returns, value):
                yield Violation("wrong result", f"the result of {self._describe(sent)}: {fault}")

    def _describe(self, sent: Sent) -> str:
        return f"{sent.message.type if sent.message else 'the frame'} at {self._unit} {sent.place}"


def _hashable(value: Json) -> Hashable:
    """A key for a JSON value. It keeps true and 1 apart, which Python would not."""
    return (repr(value),) if isinstance(value, list | dict | bool) else value
