"""One connection, with one command in flight: sends it, and judges all that comes back.

A command that is due a reply is over when the reply comes. Where success is silent, a probe
follows: a malformed frame, whose refusal shows that the server has got past the command. Where
nothing is ever refused by id, only a WebSocket ping and a short wait are left.

The server's requests are answered as they come, and some calls and streams are cancelled. A turn
keeps these choices, so that it plays the same way on another connection.
"""

import re
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, takewhile
from typing import NamedTuple

from ...conversation.checker import Checked, Violation
from ...conversation.order import life_of
from ...conversation.pairing import Sent
from ...model.exchanges import FollowUp
from ...model.lifecycle import CONNECTION, Life
from ...model.spec import Message, Spec
from ...model.types import Json
from ...transports import Closed
from ...values.dispatch import Verdict
from ...values.faults import Fault, Path, shown
from ..frames import parsed
from .answering import FollowUps
from .cases import Referee, as_text
from .memory import Memory, Provenance
from .target import Target

DIED, UNANSWERED, ACCEPTED = "connection died", "no reply", "invalid command accepted"
_NO_CODE, CANCELLED = "no code", "cancelled"
# One handler may show these for many commands.
_ABOUT_COMMANDS = ACCEPTED, "undeclared refusal", "wrong result"
_CONNECT_SECONDS = 10
# For an event that a command may land as, but need not.
_LANDING_SECONDS = 0.02
# Of so many valid frames of a command, the last is cancelled at once.
_CANCEL_CALLS_EVERY, _CANCEL_STREAMS_EVERY = 8, 4
# MCP forbids a client to cancel it.
_HANDSHAKE = "initialize"
# In the reason that a server gives for a close, these differ between two occurrences of one fault.
_VALUES = re.compile(r"""['"\[{].*|-?\d[\d.e+-]*""")


@dataclass(frozen=True, eq=False)
class Turn:
    """One command of a connection, as it can be played again on another."""

    frame: Json
    links: Mapping[Path, Provenance] = field(default_factory=dict)
    """The values that another connection must find anew."""
    origin: object = field(default_factory=object)
    """The same for a turn and its simpler forms."""
    choices: dict[Hashable, int] = field(default_factory=dict)
    """How it answers and cancels. Filled in when it is first played."""


class Finding(NamedTuple):
    kind: str
    text: str
    command: str
    """The type of the last command sent; empty before the first, and if it has none."""
    gist: Hashable = None
    """What tells it from other findings of its kind, without values or counts."""
    event: str | None = None
    """The text of the frame that showed it."""
    timed_out: bool = False
    by_effect: bool = False
    """Its only evidence is an event, which something else may have caused."""

    @property
    def key(self) -> Hashable:
        """The same for findings that are likely to be one fault, on whatever command."""
        return self.kind, self.gist, self.timed_out


@dataclass
class Tally:
    sent: Counter[tuple[str, bool]] = field(default_factory=Counter)
    """By type, and whether valid."""
    accepted: Counter[str] = field(default_factory=Counter)
    refusals: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Of valid commands, by type and code."""
    invalid_refused: Counter[str] = field(default_factory=Counter)
    """By code."""
    events: Counter[str] = field(default_factory=Counter)
    states: set[str] = field(default_factory=set)
    answers: Counter[str] = field(default_factory=Counter)
    """By the type of the server's request."""
    cancels: Counter[str] = field(default_factory=Counter)
    tolerated: Counter[str] = field(default_factory=Counter)
    """Invalid commands that were carried out, where readers are tolerant."""


@dataclass
class Run:
    """What the connections of a run share."""

    spec: Spec
    target: Target
    referee: Referee
    rate: float
    probe: Json = None
    slowest: float = 0
    """The longest that a reply took, in seconds."""
    next_send: float = 0
    numbers: Iterator[int] = field(default_factory=lambda: count(1))
    """For ids. A server may show one connection the refusals of another."""
    lives: set[Life] = field(default_factory=set)
    """Every life that an event has named so far."""
    missed_landings: Counter[str] = field(default_factory=Counter)
    choices: Counter[Hashable] = field(default_factory=Counter)
    """How often each has been made."""

    @cached_property
    def follow_ups(self) -> FollowUps:
        return FollowUps(self.spec, self.referee)


class Outcome(NamedTuple):
    accepted: bool
    code: Json = None


class Session:
    """It is `over` when the server closes it, may be stuck, or is in a state that is not known.

    Any other `finding` stays until the next turn is played.
    """

    def __init__(self, run: Run, memory: Memory, timeout: float) -> None:
        self._run, self.timeout, self._tally = run, timeout, Tally()
        self._spec, self.memory = run.spec, memory
        lifecycle = self._lifecycle = self._spec.protocol.lifecycle
        per = lifecycle and lifecycle.per
        self.conversation = run.referee.conversation(from_start=not per)
        self._rules, self._pairing = run.referee.rules, self.conversation.pairings["command"]
        # A life may be older than the connection. This judges those that are known to be new.
        self._from_start = run.referee.conversation(from_start=True) if per else None
        self._new_lives: set[Life] = set()
        self.turns: list[Turn] = []
        self.accepted: set[Turn] = set()
        self.sent: list[Json] = []
        """With answers and cancels, but no probes."""
        self.finding: Finding | None = None
        self._earlier: Finding | None = None
        """The finding that the last turn ended with."""
        self.closed = False
        self.close_code: int | None = None
        self.left_unanswered = False
        """The server closed the connection in good order, but owed a reply."""
        self._command: Message | None = None
        self._sent: Sent | None = None
        self._frame: Json = None
        self._turn: Turn | None = None
        """None in the setup, which gets plain answers and no cancels."""
        self._origin: object = "greeting"
        self._requests: Counter[str] = Counter()
        """The server's, in this turn."""
        self._kept_stream: tuple[Sent, Json] | None = None
        self._needs_probe = False
        self._replies: dict[Sent, Checked] = {}
        self._silent: set[Sent] = set()
        self._landed = False
        self._asked = 0
        """The place of the server's latest request to which no answer could be made."""
        self._unusable = False
        self.link = run.target.connect(_CONNECT_SECONDS)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.link.close()

    @property
    def over(self) -> bool:
        return self.closed or self._unusable

    @property
    def command_type(self) -> str:
        return self._command.type if self._command else ""

    @property
    def accepted_turns(self) -> list[Turn]:
        return [each for each in self.turns if each in self.accepted]

    def greet(self) -> None:
        """Reads what the server says unasked."""
        self._flush()

    def begin(self, tally: Tally) -> None:
        """Ends the setup, whose commands do not count as the run's own."""
        self.memory.keep_setup()
        self._earlier = self.finding
        tally.events += self._tally.events
        tally.states |= self._tally.states
        self._tally, self.turns, self.sent, self._silent = tally, [], [], set()

    def states(self, life: Life) -> frozenset[str]:
        judge = self._from_start if life in self._new_lives else None
        return (judge or self.conversation).order.states(life)

    def lives_by_state(self) -> dict[str, Life]:
        """For each state that some life on this connection is surely in, the latest such life."""
        if not self._lifecycle:
            return {}
        per = self._lifecycle.per
        lives: list[Life] = list(self.memory.seen[per]) if per else [CONNECTION]
        return {min(states): life for life in lives if len(states := self.states(life)) == 1}

    def allows(self, life: Life, command: Message) -> bool:
        return command.during is None or not self.states(life).isdisjoint(command.during)

    def play(self, turn: Turn, as_written: bool = False) -> Outcome:
        if self.finding is self._earlier:
            self.finding = None
        self._turn = None if as_written else turn
        outcome = self._play(turn, turn.frame if as_written else self._numbered(turn.frame))
        self._earlier = None if as_written else self.finding
        return outcome

    def _play(self, turn: Turn, frame: Json) -> Outcome:
        self.turns.append(turn)
        self.sent.append(frame)
        self._frame, self._origin, self._landed = frame, turn.origin, False
        self._replies.clear()
        self._requests.clear()
        sent = self._sent = self._send(frame)
        self._command = sent.message
        name = self.command_type
        self._tally.sent[name, sent.valid] += 1
        cancelled = self._see_through(sent, frame)
        reply = self._replies.get(sent)
        if cancelled and not (reply and reply.reply != "refusal"):
            return Outcome(False, CANCELLED)
        if not (reply and reply.reply == "refusal"):
            self._await_landing(sent)
            reply = self._replies.get(sent)
        if reply and reply.reply == "refusal":
            return Outcome(False, _NO_CODE if reply.code is None else reply.code)
        if sent.valid and not reply and self._landed and sent.history and not sent.allowed:
            text = f"{name}: landed as an event, in a state that does not allow it"
            self._find("broken order", text, (name, "landed"), by_effect=True)
        is_quiet = not (self.closed or self.finding)
        accepted = sent.valid and bool(reply or self._landed or is_quiet)
        if accepted:
            self.accepted.add(turn)
            self._tally.accepted[name] += 1
            self._silent |= set() if reply else {sent}
            self.memory.learn(frame, turn.origin, from_server=False)
        return Outcome(accepted)

    def replay(self, turn: Turn) -> None:
        """Plays a turn of another connection, with the ids that this one was given."""
        if not self.over:
            self.play(replace(turn, frame=self.memory.relinked(turn.frame, turn.links)))

    def settle(self, seconds: float) -> None:
        """Judges what else comes in this time."""
        self._read_until(lambda: False, seconds)

    def _see_through(self, sent: Sent, frame: Json) -> bool:
        """Reads until the command is over. Returns whether it was cancelled at once."""
        exchange = sent.exchange if sent.valid else None
        is_stream = bool(exchange and exchange.item)
        every = _CANCEL_STREAMS_EVERY if is_stream else _CANCEL_CALLS_EVERY
        way = self._choose(("cancel", self.command_type)) % every if exchange else 0
        may_cancel = way == every - 1 and self.command_type != _HANDSHAKE
        cancelled = may_cancel and self._cancel(sent, frame)
        if self._is_owed_reply(sent):
            self._expect_reply(sent)
        else:
            self._needs_probe = True
        probed = self._needs_probe and self._probe()
        if probed and not sent.valid and sent not in self._replies:
            # It was passed over, and must not claim a later refusal that has no id.
            self._pairing.withdraw(sent)
        reply = self._replies.get(sent)
        if sent.valid and (reply.reply != "refusal" if reply else not probed):
            self._flush()
        if is_stream and not cancelled:
            self._follow_stream(sent, frame, keep=way == 1)
        return cancelled

    def _is_owed_reply(self, sent: Sent) -> bool:
        if sent.valid or not sent.due:
            return sent.due
        may_be_silent = self._run.referee.is_tolerant and not self._rules.result
        return sent.malformations[0] in self._rules.malformed and not may_be_silent

    def _follow_stream(self, sent: Sent, frame: Json, keep: bool) -> None:
        """One stream is kept open, so that it sees what later commands do."""
        missed, name = self._run.missed_landings, self.command_type
        # A stream need not end, so stop waiting for one that has often gone on.
        patience = _LANDING_SECONDS if missed[name] < 5 or self._turn is None else 0
        ended = self._read_until(lambda: not self._pairing.is_open(sent), patience)
        missed[name] = 0 if ended else missed[name] + 1
        leaving: tuple[Sent, Json] | None = sent, frame
        if keep and not ended:
            leaving, self._kept_stream = self._kept_stream, leaving
        if self._turn and leaving and self._pairing.is_open(leaving[0]):
            self._cancel(*leaving)
        if self._needs_probe:
            self._probe()
        self._flush()

    def _cancel(self, sent: Sent, request: Json) -> bool:
        exchange = sent.exchange
        if self.over or not (exchange and exchange.cancel):
            return False
        if (frame := self._follow_up(exchange.cancel, request)) is None:
            return False
        self.sent.append(frame)
        self._tally.cancels[exchange.request] += 1
        if (cancel := self._send(frame)).due:
            self._expect_reply(cancel)
        self._needs_probe = True
        return True

    def _answer(self, request: Sent, frame: Json) -> None:
        follow_ups, exchange = self._run.follow_ups, request.exchange
        if not (request.valid and exchange):
            # A frame with no tag may be a broken reply, and a reply is never answered.
            if isinstance(frame, dict) and self._spec.framings["event"].tag in frame:
                self._reply(follow_ups.refusal(frame, (request.malformations or ["type"])[0]))
            return
        if not self.conversation.pairings["event"].is_open(request):
            return
        name = exchange.request
        self._requests[name] += 1
        number = self._choose(("answer", name), self._requests[name])
        if not (answer := self._reply(follow_ups.answer(exchange, frame, number))):
            self._asked = request.place
            return
        self._tally.answers[name] += 1
        self._needs_probe = True
        if answer.violations:
            # The server may pass over a wrong answer and go on waiting, so a valid one follows.
            again = self._reply(follow_ups.answer(exchange, frame, 0))
            if again and again.sent:
                again.sent.cancelled = True
        if exchange.end and answer.reply != "refusal":
            self._reply(self._follow_up(exchange.end, frame))

    def _reply(self, frame: Json) -> Checked | None:
        if frame is None:
            return None
        if self._turn:
            self.sent.append(frame)
        return self._write(frame)

    def _follow_up(self, follow_up: FollowUp, request: Json) -> Json:
        return self._run.follow_ups.plain(follow_up, request, next(self._run.numbers))

    def _choose(self, what: Hashable, nth: int = 0) -> int:
        """0, 1, 2 and so on through the run, and the same again when the turn is replayed."""
        if not self._turn:
            return 0
        if (what, nth) not in (choices := self._turn.choices):
            choices[what, nth] = self._run.choices[what]
            self._run.choices[what] += 1
        return choices[what, nth]

    def _probe(self, again: bool = True) -> bool:
        """Whether the server is seen to have got past all that was sent."""
        if self.over or self._run.probe is None:
            return False
        self._needs_probe = False
        probe = self._send(self._numbered(self._run.probe))
        if not (answered := self._await_reply(probe)) and not self.over:
            text = f"the server answered nothing for {self.timeout:g} s after {self.command_type}"
            self._find(UNANSWERED, text, "probe", timed_out=True)
            self._unusable = True
        # An answer that was sent meanwhile is behind the probe.
        return self._probe(again=False) if again and self._needs_probe else answered

    def _numbered(self, frame: Json) -> Json:
        return self._run.referee.with_id(frame, next(self._run.numbers))

    def _send(self, frame: Json) -> Sent:
        # An invalid frame may have been taken for the answer to an event.
        return self._write(frame).sent or Sent(None, ["frame"], 0)

    def _write(self, frame: Json) -> Checked:
        run, now = self._run, time.monotonic()
        if run.next_send > now:
            time.sleep(run.next_send - now)
        run.next_send = max(run.next_send, now - 0.01) + 1 / run.rate
        checked = self.conversation.command(frame)
        if self._from_start:
            self._from_start.follow("command", checked.verdict, frame, len(self.sent))
        self.link.send(as_text(frame))
        return checked

    def _await_reply(self, sent: Sent) -> bool:
        began = time.monotonic()
        self._read_until(lambda: sent in self._replies or self._is_held_up(sent), self.timeout)
        grace = _LANDING_SECONDS if self._is_held_up(sent) else 0
        if answered := self._read_until(lambda: sent in self._replies, grace):
            self._run.slowest = max(self._run.slowest, time.monotonic() - began)
        return answered

    def _is_held_up(self, sent: Sent) -> bool:
        """Whether the server has asked something since, and may be waiting for an answer."""
        return sent.valid and self._asked > sent.place

    def _expect_reply(self, sent: Sent) -> None:
        if self._await_reply(sent):
            return
        name, seconds = sent.message.type if sent.message else "the frame", f"{self.timeout:g} s"
        if self.closed:
            self.left_unanswered = not self.finding
        elif self.over or self._is_held_up(sent):
            self._unusable = True
        else:
            if sent.valid:
                self._find(UNANSWERED, f"{name} got no reply in {seconds}", timed_out=True)
            else:
                text = f"{name} is invalid, but was not refused in {seconds}"
                self._find(ACCEPTED, text, timed_out=True)
            self._pairing.withdraw(sent)
            # A late reply with no id would be taken for the next one's, and a state may be lost.
            may_have_moved = (
                self._lifecycle and sent.valid and sent.message and sent.message.lands_as
            )
            # Some servers pass over all that is invalid, so that no probe is to be had.
            is_alive = self._probe() or not (sent.valid or self._run.probe is not None)
            self._unusable = bool(sent.waits_in_turn or may_have_moved) or not is_alive

    def _await_landing(self, sent: Sent) -> None:
        if not (command := sent.message) or not command.lands_as:
            return
        missed = self._run.missed_landings
        if sent.valid:
            # Stop waiting for a command that has often sent no such event.
            if not self._landed and missed[command.type] < 5:
                missed[command.type] += not self._read_until(lambda: self._landed, _LANDING_SECONDS)
            return
        # With no refusals to go by, its effect is the only sign that it was taken.
        if not (self._rules.refusal or self._run.referee.is_tolerant):
            self._flush()
            if self._read_until(lambda: self._landed, _LANDING_SECONDS / 10):
                text = f"{command.type} is invalid, but landed as an event"
                self._find(ACCEPTED, text, by_effect=True)

    def _flush(self) -> None:
        """Reads what the server wrote before it saw a ping."""
        if self.over:
            return
        self.link.flush(self.timeout)
        self.settle(0)

    def _read_until(self, done: Callable[[], bool], seconds: float) -> bool:
        end = time.monotonic() + seconds
        # What has arrived is still read after the end, but a server may never pause. That limit
        # is in processor time, so that a busy machine does not make us miss a reply that is there.
        overtime = 0.05
        while not done() and not self.over and overtime > 0:
            left, began = end - time.monotonic(), time.thread_time()
            try:
                message = self.link.receive(max(0, left))
            except TimeoutError:
                break
            except Closed as closed:
                self.closed, self.close_code = True, closed.code
                if not self.link.in_good_order:
                    gist = closed.code, _VALUES.sub("", closed.reason.partition(")")[2])
                    self._find(DIED, closed.reason + self.link.stderr(), gist)
            else:
                self._judge(message)
            if left <= 0:
                overtime -= time.thread_time() - began
        return done()

    def _judge(self, message: str | bytes) -> None:
        if isinstance(message, bytes) and (binary := self._spec.binary.get("event")):
            self._tally.events[binary.type] += 1
            return
        text = message if isinstance(message, str) else message.decode(errors="surrogateescape")
        frame, faults = parsed(text)
        if faults:
            is_log = self._run.target.is_child and not text.startswith("{")
            hint = "; stdout is for frames, and logs belong on stderr" * is_log
            self._find("invalid event", f"{faults[0]}{hint}", _gist(faults[0]), text)
            self._unusable |= bool(self._lifecycle)
            return
        checked = self.conversation.event(frame)
        violations = [each for each in checked.violations if not self._is_excused(each, checked)]
        if event := checked.verdict.message:
            self._tally.events[event.type] += 1
            lands = bool(self._command and event.type in self._command.lands_as)
            # An event of another life is no effect of this command.
            lives = {
                life_of(self._lifecycle, frame),
                life_of(self._lifecycle, self._frame),
            }
            self._landed |= lands and len(lives - {None}) < 2
            violations = violations or self._follow_life(event, frame, lands)
        if checked.request:
            self._count(checked.request, checked)
        if violations:
            kind, problem, fault, subject = violations[0]
            about = None if kind in _ABOUT_COMMANDS else subject and subject.type
            self._find(kind, problem, (about, as_text(checked.code), fault and _gist(fault)), text)
            # After these, our idea of the state may differ from the server's.
            is_lost = kind == "broken order" or not checked.verdict.message
            self._unusable |= is_lost and bool(self._lifecycle)
        elif checked.reply != "refusal":
            self.memory.learn(frame, self._origin, from_server=True)
        if checked.sent and not checked.request:
            self._answer(checked.sent, frame)

    def _is_excused(self, violation: Violation, checked: Checked) -> bool:
        if violation.kind == "undeclared refusal":
            return checked.code in self._run.referee.open_codes
        if violation.kind == ACCEPTED and self._run.referee.is_tolerant:
            self._tally.tolerated[violation.subject.type if violation.subject else "other"] += 1
            return True
        # A `pong` may be a heartbeat, and a refusal an entry of a log that others write to.
        if violation.kind != "stray reply" or not violation.subject:
            return False
        if violation.subject.type in self._rules.replies:
            return not self._rules.result
        return not any(each.id for each in self._rules.answers[violation.subject.type])

    def _follow_life(self, event: Message, frame: Json, lands: bool) -> list[Violation]:
        found = []
        if self._from_start:
            found = self._from_start.follow(
                "event", Verdict(event, []), frame, len(self.sent)
            ).violations
        if (life := life_of(self._lifecycle, frame)) is None:
            return []
        if lands and life not in self._run.lives and self._starts_lives():
            # An id that we did not invent, but sent, may be that of an older life.
            is_new = life in self.memory.invented or as_text(life) not in as_text(self._frame)
            self._new_lives |= {life} if is_new else set()
        self._run.lives.add(life)
        if len(states := self.states(life)) == 1:
            self._tally.states |= states
        if life not in self._new_lives:
            return []
        return [each for each in found if each.kind == "broken order"]

    def _starts_lives(self) -> bool:
        assert self._lifecycle and self._command
        start = (self._lifecycle.start,)
        events = (self._spec.messages["event"][each] for each in self._command.lands_as)
        return any(each.enters and tuple(each.during or ()) == start for each in events)

    def _count(self, sent: Sent, reply: Checked) -> None:
        self._replies.setdefault(sent, reply)
        name, tally = sent.message.type if sent.message else "", self._tally
        if reply.reply != "refusal":
            return
        code = _NO_CODE if reply.code is None else reply.code
        code = code if isinstance(code, str) else shown(code)
        if not sent.valid:
            tally.invalid_refused[code] += sent is self._sent
            return
        if sent.cancelled:
            return
        tally.refusals[name, code] += 1
        # Refused after all, by a server that does not answer in turn.
        tally.accepted[name] -= sent in self._silent

    def _find(
        self, kind: str, text: str, gist: Hashable = None, event: str | None = None, **marks: bool
    ) -> None:
        if kind == ACCEPTED and (faults := self._run.referee.faults(self._frame)):
            text = f"{text}: {faults[0]}"
            # A server that passes over what it cannot read does so whatever is wrong.
            gist = None if marks.get("timed_out") else (gist, _gist(faults[0]))
        if not self.finding or (kind == DIED and self.finding is self._earlier):
            self.finding = Finding(kind, text, self.command_type, gist, event, **marks)


def _gist(fault: Fault) -> Hashable:
    """Its kind and its path, up to the first index or odd key: shrinking may change those."""
    return fault.kind, *takewhile(lambda key: str(key).isidentifier(), fault.path)
