"""Sorts findings into failures, one for each likely cause.

A close or a silence may be the doing of an earlier command, or no fault at all. To tell, this keeps
what the server was seen to do after each command, and plays some turns again.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field

from ..judging import DIED, UNANSWERED, Finding
from ..results import Failure, Result
from ..run import Turn
from ..selection import Selection
from ..session import Session
from .connecting import SETTLE_SECONDS, Connector

# Close codes that blame the client. Protocols number their own after HTTP, so 4500 is a crash.
_REFUSING_CLOSES = {1002, 1003, 1007, 1008, *range(4000, 4500)}


@dataclass
class Habits:
    """What the server was seen to do."""

    start_seconds: float = math.inf
    """The least that a connection took, up to its first command's end."""
    answered: set[str] = field(default_factory=set)
    """Commands that got a reply, and "" if an invalid frame got one."""
    harmless: set[str] = field(default_factory=set)
    """Commands after which it answered another."""
    silencers: set[str] = field(default_factory=set)
    """Commands after which it answers nothing."""
    closers: set[str] = field(default_factory=set)
    """Commands after which it closes the connection in good order."""
    recent: list[str] = field(default_factory=list)
    """This connection's valid commands, from the last one that was answered."""

    def note_answer(self, command: str) -> None:
        self.harmless.update(self.recent)
        self.answered.add(command)
        self.recent = []


class Causes:
    """Adds to the result's failures, and to its counts of closes and of what was ignored."""

    def __init__(self, connector: Connector, selection: Selection, result: Result) -> None:
        self._replay, self._selection, self._result = connector.replay, selection, result
        self._referee, self._timeout = connector.run.referee, connector.run.limits.timeout
        self.habits = Habits()
        self.last_ended: Session | None = None
        self._causes: dict[Hashable, Failure] = {}
        self._recorded: Finding | None = None

    def record_end(self, session: Session) -> None:
        self.last_ended = session
        if session.closed and not session.finding:
            session.judge.finding = self._judge_close(session)
        self.record_finding(session)

    def record_finding(self, session: Session) -> None:
        finding = session.finding
        if not finding or finding is self._recorded:
            return
        self._recorded = finding
        if finding.kind == DIED and self._is_deliberate(session):
            return
        if rule := self._selection.ignoring(finding):
            self._result.ignored[rule] += 1
            return
        cause = self._cause(session, finding)
        if cause not in self._causes:
            if finding.by_effect and not self._is_effect(session.turns, finding):
                return
            self._causes[cause] = self.failure(session, finding)
            self._result.failures.append(self._causes[cause])
        if finding.command not in (commands := self._causes[cause].commands):
            commands.append(finding.command)

    def is_refusing_close(self, session: Session) -> bool:
        return session.close_code in _REFUSING_CLOSES and not self._referee.rules.malformed

    def failure(self, session: Session, finding: Finding) -> Failure:
        turns = [*session.turns]
        effective = [each for each in turns if each in session.accepted or each is turns[-1]]
        for turn in effective[:-1] if finding.timed_out else ():
            if (
                command := self._referee.command_of(turn.frame)
            ) and command.type in self.habits.silencers:
                effective = [turn, turns[-1]]
        return Failure(finding, turns, effective, [*session.sent])

    def _is_deliberate(self, session: Session) -> bool:
        """Whether the connection's end is a refusal, or was asked for."""
        if self.is_refusing_close(session):
            self._result.closes[str(session.close_code)] += 1
            return True
        # A language server exits with 1 if `exit` comes without `shutdown`.
        asked = self.habits.closers.intersection([*self.habits.recent, session.judge.command_type])
        return session.close_code == 1 and bool(asked - self.habits.answered)

    def _cause(self, session: Session, finding: Finding) -> Hashable:
        """The same for findings that are likely to be one fault."""
        if finding.kind == DIED:
            # A crash says little of its cause, so those of two valid commands are kept apart.
            is_valid = session.turns and self._referee.command_of(session.turns[-1].frame)
            return finding.key, finding.command if is_valid else None
        if not (finding.timed_out and finding.kind == UNANSWERED):
            return finding.key
        suspect = next(
            (each for each in self.habits.recent if each not in self.habits.harmless), None
        )
        if suspect and suspect not in self.habits.silencers:
            # It may be that the last command is never answered, whatever came before.
            alone = self._replay(session.turns[-1:], self._timeout)
            (self.habits.harmless if alone.finding else self.habits.silencers).add(suspect)
        if suspect in self.habits.silencers:
            return UNANSWERED, "after", suspect
        return UNANSWERED, finding.command in self.habits.answered

    def _is_effect(self, turns: list[Turn], finding: Finding) -> bool:
        """Whether the event follows the last command again, when earlier ones have had time."""
        again = self._replay(turns, self._timeout, pause=30 * SETTLE_SECONDS).finding
        return bool(again and again.key == finding.key)

    def _judge_close(self, session: Session) -> Finding | None:
        """An orderly close is fine, unless it is all the answer that a command got."""
        turns = session.turns
        if self.habits.closers.intersection(self.habits.recent[:-1]):
            return None
        if session.left_unanswered:
            # The command before may have asked for the close, and this one came too late.
            to_stop = max(20 * SETTLE_SECONDS, min(self.habits.start_seconds, self._timeout))
            before = self._replay(turns[:-1], self._timeout, to_stop)
            if not before.closed:
                again = self._replay(turns, self._timeout)
                return unanswered_close(again) if len(again.turns) == len(turns) else None
            turns = before.turns
        commands = [self._referee.command_of(each.frame) for each in turns[-3:]]
        self.habits.closers.update([each.type for each in commands if each][-1:])
        return None


def distinct(failures: list[Failure]) -> list[Failure]:
    """A close that comes late is blamed on the next command, until shrinking shows its cause."""
    kept: dict[Hashable, Failure] = {}
    for failure in failures:
        finding = failure.finding
        if finding.kind == DIED and failure.reproduced and len(failure.commands) == 1:
            failure.commands = [finding.command]
            kept.setdefault((finding.key, finding.command), failure)
        else:
            kept[id(failure)] = failure
    return list(kept.values())


def unanswered_close(session: Session) -> Finding | None:
    if not session.left_unanswered:
        return None
    return Finding(DIED, "it ended in good order in place of a reply", session.judge.command_type)
