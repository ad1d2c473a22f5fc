"""One connection, with one command in flight: what is sent, and how long to wait for what.

A command that is due a reply is over when the reply comes. Where success is silent, a probe
follows: a malformed frame, whose refusal shows that the server has got past the command. Where
nothing is ever refused by id, only a WebSocket ping and a short wait are left.

The server's requests are answered as they come, and some calls and streams are cancelled. A turn
keeps these choices, so that it plays the same way on another connection.

What is wrong with a frame that comes back is for `judging.py` to say.
"""

import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple

from ...conversation.checker import Checked
from ...conversation.requests import Sent
from ...model.exchanges import FollowUp
from ...model.types import Json
from ...transports import Closed
from .cases import as_text
from .judging import ACCEPTED, NO_CODE, UNANSWERED, Finding, Judge
from .memory import Memory
from .run import Run, Tally, Turn

CANCELLED = "cancelled"
_CONNECT_SECONDS = 10
# For an event that a command may land as, but need not.
_LANDING_SECONDS = 0.02
# Of so many valid frames of a command, the last is cancelled at once.
_CANCEL_CALLS_EVERY, _CANCEL_STREAMS_EVERY = 8, 4
# MCP forbids a client to cancel it.
_HANDSHAKE = "initialize"


class Outcome(NamedTuple):
    accepted: bool
    code: Json = None


class Session:
    """It is `over` when the server closes it, may be stuck, or is in a state that is not known.

    Any other `finding` stays until the next turn is played.
    """

    def __init__(self, run: Run, memory: Memory, timeout: float) -> None:
        self._run, self.timeout, self.memory = run, timeout, memory
        self._spec, self._rules = run.spec, run.referee.rules
        self.judge = Judge(run, memory)
        self._pairing = self.judge.conversation.pairings["command"]
        self.turns: list[Turn] = []
        self.accepted: set[Turn] = set()
        self.sent: list[Json] = []
        """With answers and cancels, but no probes."""
        self.closed = False
        self.close_code: int | None = None
        self.left_unanswered = False
        """The server closed the connection in good order, but owed a reply."""
        self._turn: Turn | None = None
        """None in the setup, which gets plain answers and no cancels."""
        self._requests: Counter[str] = Counter()
        """The server's, in this turn."""
        self._kept_stream: tuple[Sent, Json] | None = None
        self._needs_probe = False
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
        return self.closed or self._unusable or self.judge.is_lost

    @property
    def finding(self) -> Finding | None:
        return self.judge.finding

    @property
    def accepted_turns(self) -> list[Turn]:
        return [each for each in self.turns if each in self.accepted]

    def greet(self) -> None:
        """Reads what the server says unasked."""
        self._flush()

    def begin(self, tally: Tally) -> None:
        """Ends the setup, whose commands do not count as the run's own."""
        self.memory.keep_setup()
        self.judge.end_setup(tally)
        self.turns, self.sent = [], []

    def play(self, turn: Turn, as_written: bool = False) -> Outcome:
        self._turn = None if as_written else turn
        frame = turn.frame if as_written else self._numbered(turn.frame)
        self.turns.append(turn)
        self.sent.append(frame)
        self._requests.clear()
        sent = self._send(frame)
        self.judge.begin_turn(turn, sent, frame)
        outcome = self._outcome(sent, cancelled=self._see_through(sent, frame))
        if outcome.accepted:
            self.accepted.add(turn)
            self.judge.accept(sent)
        self.judge.end_turn(keep_finding=as_written)
        return outcome

    def _outcome(self, sent: Sent, cancelled: bool) -> Outcome:
        judge = self.judge
        reply = judge.replies.get(sent)
        if cancelled and not (reply and reply.reply != "refusal"):
            return Outcome(False, CANCELLED)
        if not (reply and reply.reply == "refusal"):
            self._await_landing(sent)
            reply = judge.replies.get(sent)
        if reply and reply.reply == "refusal":
            return Outcome(False, NO_CODE if reply.code is None else reply.code)
        if sent.valid and not reply and judge.landed and sent.history and not sent.allowed:
            name = judge.command_type
            text = f"{name}: landed as an event, in a state that does not allow it"
            judge.find("broken order", text, (name, "landed"), by_effect=True)
        is_quiet = not (self.closed or self.finding)
        return Outcome(sent.valid and bool(reply or judge.landed or is_quiet))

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
        way = self._choose(("cancel", self.judge.command_type)) % every if exchange else 0
        may_cancel = way == every - 1 and self.judge.command_type != _HANDSHAKE
        cancelled = may_cancel and self._cancel(sent, frame)
        if self._is_owed_reply(sent):
            self._expect_reply(sent)
        else:
            self._needs_probe = True
        probed = self._needs_probe and self._probe()
        if probed and not sent.valid and sent not in self.judge.replies:
            # It was passed over, and must not claim a later refusal that has no id.
            self._pairing.withdraw(sent)
        reply = self.judge.replies.get(sent)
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
        missed, name = self._run.missed_landings, self.judge.command_type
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
        self.judge.tally.cancels[exchange.request] += 1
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
        if not self.judge.conversation.pairings["event"].is_open(request):
            return
        name = exchange.request
        self._requests[name] += 1
        number = self._choose(("answer", name), self._requests[name])
        if not (answer := self._reply(follow_ups.answer(exchange, frame, number))):
            self._asked = request.place
            return
        self.judge.tally.answers[name] += 1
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
            name = self.judge.command_type
            text = f"the server answered nothing for {self.timeout:g} s after {name}"
            self.judge.find(UNANSWERED, text, "probe", timed_out=True)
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
        checked = self.judge.command(frame)
        self.link.send(as_text(frame))
        return checked

    def _await_reply(self, sent: Sent) -> bool:
        began = time.monotonic()
        self._read_until(lambda: sent in self.judge.replies or self._is_held_up(sent), self.timeout)
        grace = _LANDING_SECONDS if self._is_held_up(sent) else 0
        if answered := self._read_until(lambda: sent in self.judge.replies, grace):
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
                self.judge.find(UNANSWERED, f"{name} got no reply in {seconds}", timed_out=True)
            else:
                text = f"{name} is invalid, but was not refused in {seconds}"
                self.judge.find(ACCEPTED, text, timed_out=True)
            self._pairing.withdraw(sent)
            # A late reply with no id would be taken for the next one's, and a state may be lost.
            may_have_moved = (
                self._spec.protocol.lifecycle
                and sent.valid
                and sent.message
                and sent.message.lands_as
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
            if not self.judge.landed and missed[command.type] < 5:
                missed[command.type] += not self._read_until(
                    lambda: self.judge.landed, _LANDING_SECONDS
                )
            return
        # With no refusals to go by, its effect is the only sign that it was taken.
        if not (self._rules.refusal or self._run.referee.is_tolerant):
            self._flush()
            if self._read_until(lambda: self.judge.landed, _LANDING_SECONDS / 10):
                text = f"{command.type} is invalid, but landed as an event"
                self.judge.find(ACCEPTED, text, by_effect=True)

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
                    self.judge.died(closed, self.link.stderr())
            else:
                if request := self.judge.event(message):
                    self._answer(*request)
            if left <= 0:
                overtime -= time.thread_time() - began
        return done()
