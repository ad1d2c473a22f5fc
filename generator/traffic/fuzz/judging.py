"""Follows one connection's frames: the states of its lives, its counts, and its first fault.

It sends nothing and waits for nothing. That is the job of `session.py`.
"""

import re
from collections.abc import Hashable
from itertools import takewhile
from typing import NamedTuple

from ...conversation.checker import Checked, Violation
from ...conversation.order import life_of
from ...conversation.requests import Sent
from ...model.lifecycle import CONNECTION, Life
from ...model.spec import Message
from ...model.types import Json
from ...transports import Closed
from ...values.dispatch import Verdict
from ...values.faults import Fault, shown
from ..frames import parsed
from .cases import as_text
from .memory import Memory
from .run import Run, Tally, Turn

DIED, UNANSWERED, ACCEPTED = "connection died", "no reply", "invalid command accepted"
NO_CODE = "no code"
# One handler may show these for many commands.
_ABOUT_COMMANDS = ACCEPTED, "undeclared refusal", "wrong result"
# In the reason that a server gives for a close, these differ between two occurrences of one fault.
_VALUES = re.compile(r"""['"\[{].*|-?\d[\d.e+-]*""")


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


class Judge:
    """A `finding` stays until the next turn begins."""

    def __init__(self, run: Run, memory: Memory) -> None:
        self._run, self.memory, self.tally = run, memory, Tally()
        self._spec, self._rules = run.spec, run.referee.rules
        self._lifecycle, per = run.spec.protocol.lifecycle, run.referee.per
        self.conversation = run.referee.conversation(from_start=not per)
        # A life may be older than the connection. This judges those that are known to be new.
        self._from_start = run.referee.conversation(from_start=True) if per else None
        self._new_lives: set[Life] = set()
        self.is_lost = False
        """Our idea of a life's state, or of the open requests, may differ from the server's."""
        self.finding: Finding | None = None
        self._earlier: Finding | None = None
        """The finding that the last turn ended with."""
        self.replies: dict[Sent, Checked] = {}
        """The first to each request, in this turn."""
        self.landed = False
        """Whether this turn's command has landed as an event."""
        self._command: Message | None = None
        self._frame: Json = None
        self._origin: object = "greeting"
        self._taken: dict[Sent, bool] = {}
        """Each turn's command, and whether it is counted as accepted."""
        self._silent: set[Sent] = set()
        """Those that are counted so only because nothing has refused them yet."""

    @property
    def command_type(self) -> str:
        return self._command.type if self._command else ""

    def end_setup(self, tally: Tally) -> None:
        self._earlier = self.finding
        tally.events += self.tally.events
        tally.states |= self.tally.states
        self.tally, self._taken = tally, {}

    def begin_turn(self, turn: Turn, sent: Sent, frame: Json) -> None:
        if self.finding is self._earlier:
            self.finding = None
        self._command, self._frame, self._origin = sent.message, frame, turn.origin
        self.landed = False
        self.replies.clear()
        self._taken[sent] = False
        self.tally.sent[turn.made_from or self.command_type, sent.valid] += 1

    def accept(self, sent: Sent) -> None:
        """Takes this turn's command as carried out."""
        self._set_taken(sent, True)
        if sent not in self.replies:
            self._silent.add(sent)
        self.memory.learn(self._frame, self._origin, from_server=False)

    def end_turn(self, keep_finding: bool) -> None:
        self._earlier = None if keep_finding else self.finding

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

    def command(self, frame: Json) -> Checked:
        checked = self.conversation.command(frame)
        if self._from_start:
            self._from_start.follow("command", checked.verdict, frame, 0)
        return checked

    def event(self, message: str | bytes) -> tuple[Sent, Json] | None:
        """Returns it as a request, with its frame, if the server may be waiting for an answer."""
        if isinstance(message, bytes) and (binary := self._spec.binary.get("event")):
            self.tally.events[binary.type] += 1
            return None
        text = message if isinstance(message, str) else message.decode(errors="surrogateescape")
        frame, faults = parsed(text)
        if faults:
            is_log = self._run.target.is_child and not text.startswith("{")
            hint = "; stdout is for frames, and logs belong on stderr" * is_log
            self.find("invalid event", f"{faults[0]}{hint}", _gist(faults[0]), text)
            self.is_lost |= bool(self._lifecycle)
            return None
        checked = self.conversation.event(frame)
        self.is_lost |= self.conversation.pairings["command"].is_lost
        violations = [each for each in checked.violations if not self._is_excused(each, checked)]
        if event := checked.verdict.message:
            self.tally.events[event.type] += 1
            lands = bool(self._command and event.type in self._command.lands_as)
            # An event of another life is no effect of this command.
            lives = {life_of(self._lifecycle, each) for each in (frame, self._frame)}
            self.landed |= lands and len(lives - {None}) < 2
            violations = violations or self._follow_life(event, frame, lands)
        if checked.request:
            self._count(checked.request, checked)
        if violations:
            kind, problem, fault, subject = violations[0]
            about = None if kind in _ABOUT_COMMANDS else subject and subject.type
            self.find(kind, problem, (about, as_text(checked.code), fault and _gist(fault)), text)
            # After these, our idea of the state may differ from the server's.
            is_lost = kind == "broken order" or not checked.verdict.message
            self.is_lost |= is_lost and bool(self._lifecycle)
        elif checked.reply != "refusal":
            self.memory.learn(frame, self._origin, from_server=True)
        return (checked.sent, frame) if checked.sent and not checked.request else None

    def died(self, closed: Closed, stderr: str) -> None:
        gist = closed.code, _VALUES.sub("", closed.reason.partition(")")[2])
        self.find(DIED, closed.reason + stderr, gist)

    def find(
        self, kind: str, text: str, gist: Hashable = None, event: str | None = None, **marks: bool
    ) -> None:
        if kind == ACCEPTED and (faults := self._run.referee.faults(self._frame)):
            text = f"{text}: {faults[0]}"
            # A server that passes over what it cannot read does so whatever is wrong.
            gist = None if marks.get("timed_out") else (gist, _gist(faults[0]))
        if not self.finding or (kind == DIED and self.finding is self._earlier):
            self.finding = Finding(kind, text, self.command_type, gist, event, **marks)

    def _is_excused(self, violation: Violation, checked: Checked) -> bool:
        if violation.kind == "undeclared refusal":
            return checked.code in self._run.referee.open_codes
        if violation.kind == ACCEPTED and self._run.referee.is_tolerant:
            self.tally.tolerated[violation.subject.type if violation.subject else "other"] += 1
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
            found = self._from_start.follow("event", Verdict(event, []), frame, 0).violations
        if (life := life_of(self._lifecycle, frame)) is None:
            return []
        if lands and life not in self._run.lives and self._starts_lives():
            # An id that we did not invent, but sent, may be that of an older life.
            is_new = life in self.memory.invented or as_text(life) not in as_text(self._frame)
            self._new_lives |= {life} if is_new else set()
        self._run.lives.add(life)
        if len(states := self.states(life)) == 1:
            self.tally.states |= states
        if life not in self._new_lives:
            return []
        return [each for each in found if each.kind == "broken order"]

    def _starts_lives(self) -> bool:
        assert self._lifecycle and self._command
        start = (self._lifecycle.start,)
        events = (self._spec.messages["event"][each] for each in self._command.lands_as)
        return any(each.enters and tuple(each.during or ()) == start for each in events)

    def _count(self, sent: Sent, reply: Checked) -> None:
        """A reply may come after its turn is over, and then corrects what was assumed."""
        self.replies.setdefault(sent, reply)
        # Probes, cancels and the setup are no turns of the run.
        if sent not in self._taken:
            return
        name, tally = sent.message.type if sent.message else "", self.tally
        if reply.reply != "refusal":
            # One that we cancelled at once was not waited for.
            if sent.valid and sent.cancelled:
                self._set_taken(sent, True)
            self._silent.discard(sent)
            return
        code = NO_CODE if reply.code is None else reply.code
        code = code if isinstance(code, str) else shown(code)
        if not sent.valid:
            tally.invalid_refused[code] += 1
        elif not sent.cancelled:
            tally.refusals[name, code] += 1
            # A stream that fails after an item was taken all the same.
            if sent in self._silent:
                self._set_taken(sent, False)

    def _set_taken(self, sent: Sent, is_taken: bool) -> None:
        assert sent.message
        self.tally.accepted[sent.message.type] += is_taken - self._taken[sent]
        self._taken[sent] = is_taken


def _gist(fault: Fault) -> Hashable:
    """Its kind and its path, up to the first index or odd key: shrinking may change those."""
    return fault.kind, *takewhile(lambda key: str(key).isidentifier(), fault.path)
