"""The run: many short connections, each a walk of commands after the setup.

`walks` picks a command, `cases` a frame of it, `memory` fills in ids that the server knows, and
`session` sends it. `judging` checks the answer. A tour of all commands comes first. Between walks,
a connection goes back to a state that was reached, and sends the commands that `coverage` lists as
untried there. After a finding, `selection` mutes frames of its kind, and the search goes on. When
it is over, one finding for each cause is played again and shrunk.
"""

import math
import time
from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import TypeAlias

from ...errors import WiresmithError
from ...model.lifecycle import Life
from ...model.spec import Spec
from ...model.types import Json
from ...strategies.boundaries import Boundaries
from ...strategies.building import frame_rules, warm_up
from ..gaps import left_out
from .cases import Case, Cases, Referee
from .coverage import StateCoverage, Visit
from .judging import DIED, UNANSWERED, Finding
from .link import Unreachable
from .memory import Memory, Sources
from .run import Run, Tally, Turn
from .selection import Mutes, Selection
from .session import CANCELLED, Outcome, Session
from .shrinking import shrink
from .target import Target
from .walks import Walk

LOOPBACK_RATE, REMOTE_RATE = 2000, 50
_WALK_LENGTHS = (8, 20, 40, 40, 80, 200)
_SETTLE_SECONDS = 0.01
# A connection that takes longer than this to start is used for many walks.
_COSTLY_SECONDS = 0.1
# Close codes that blame the client. Protocols number their own after HTTP, so 4500 is a crash.
_REFUSING_CLOSES = {1002, 1003, 1007, 1008, *range(4000, 4500)}

Progress: TypeAlias = Callable[[int, int, int], object]
"""Takes the counts of frames sent, of those still to come, and of failures."""


@dataclass(frozen=True)
class Limits:
    examples: int = 1000
    """Random frames for each command, after the planned ones."""
    max_time: float = 22
    timeout: float = 2
    rate: float | None = None
    max_frame: int = 2**18

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not (0 < value <= 10**8 or (name, value) == ("examples", 0)):
                flag = name.replace("_", "-")
                raise WiresmithError(f"--{flag} must be above 0, and at most 100,000,000")


@dataclass
class Failure:
    finding: Finding
    turns: list[Turn]
    effective: list[Turn]
    """The last turn, and those before it that were accepted."""
    frames: list[Json]
    """As they were sent, after the setup."""
    reproduced: bool | None = None
    """None if there was no time to try."""
    commands: list[str] = field(default_factory=list)
    """Each one that showed it."""


@dataclass
class Result:
    seed: int
    commands: list[str]
    ignored: dict[str, int]
    """How many findings each `--ignore` covered."""
    failures: list[Failure] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    notes: list[str] = field(default_factory=list)
    closes: Counter[str] = field(default_factory=Counter)
    """Those that stood for a refusal, by code."""
    muted: int = 0
    connections: int = 0
    seconds: float = 0

    @property
    def accepted_nothing(self) -> bool:
        return not +self.tally.accepted

    @property
    def passed(self) -> bool:
        return not self.failures and not self.accepted_nothing


def fuzz(
    spec: Spec,
    target: Target,
    setup: Sequence[Json] = (),
    seed: int = 0,
    limits: Limits = Limits(),
    progress: Progress = lambda *_: None,
    selection: Selection | None = None,
) -> Result:
    """Raises `Unreachable`.

    The result may hold secrets that the server echoed; `report` hides them.
    """
    warm_up()
    return _Search(spec, target, setup, seed, limits, progress, selection or Selection(spec)).run()


class _Search:
    def __init__(
        self,
        spec: Spec,
        target: Target,
        setup: Sequence[Json],
        seed: int,
        limits: Limits,
        progress: Progress,
        selection: Selection,
    ) -> None:
        self._began = time.monotonic()
        self._spec, self._limits, self._progress = spec, limits, progress
        self._setup = [Turn(frame) for frame in setup]
        self._random, self._selection = Random(seed), selection
        self._result = Result(seed, selection.commands, dict.fromkeys(selection.ignore, 0))
        self._referee = Referee(spec, limits.max_frame)
        rate = limits.rate or (LOOPBACK_RATE if target.is_loopback else REMOTE_RATE)
        self._run = Run(spec, target, self._referee, rate)
        self._sources = Sources(spec, self._referee, self._random)
        self._cases: list[Cases] = []
        self._coverage = StateCoverage([])
        self._random_left = 0
        self._rules = self._referee.rules
        self._mutes = Mutes(limits.max_time / 20)
        self._causes: dict[Hashable, Failure] = {}
        self._recorded: Finding | None = None
        self._timed_out: set[str] = set()
        """Commands that got no reply, and "" if an invalid frame got none."""
        self._tour: deque[Cases] = deque()
        self._probes: list[tuple[Cases, Case]] = []
        self._start_seconds = math.inf
        """The least that a connection took, up to its first command's end."""
        self._answered: set[str] = set()
        self._harmless: set[str] = set()
        """Commands after which the server was seen to answer another."""
        self._recent: list[str] = []
        """This connection's valid commands, from the last one that was answered."""
        self._silencers: set[str] = set()
        """Commands after which the server answers nothing."""
        self._closers: set[str] = set()
        """Commands after which the server closes the connection in good order."""

    def run(self) -> Result:
        result, began = self._result, self._began
        result.notes += left_out(self._spec)
        if codes := " or ".join(map(str, self._referee.open_codes)):
            result.notes.append(f"no command lists its refusals, so each may get {codes}")
        self._plan()
        # Planning grows with the spec, and must not leave a large one no time at all.
        self._began = max(self._began, time.monotonic() - 0.1 * self._limits.max_time)
        first = self._session(self._limits.timeout, first=True)
        try:
            self._search(first)
            # The short ones go first, and leave the time that they do not need to the long ones.
            for index, failure in enumerate(sorted(result.failures, key=lambda f: len(f.turns))):
                left = self._began + self._limits.max_time - time.monotonic()
                share = min(1, 2 / (len(result.failures) - index + 1))
                self._shrink(failure, time.monotonic() + left * share)
        except Unreachable as error:
            result.notes.append(f"the run ended early: {error}")
            if not result.failures:
                gone = Finding(DIED, "the server takes no more connections", "")
                result.failures.append(replace(self._failure(self._last, gone), commands=[""]))
        result.failures = _distinct(result.failures)
        result.seconds = time.monotonic() - began
        return result

    def _search(self, session: Session) -> None:
        """`session` is the first connection."""
        visit = None
        while True:
            with session:
                self._record_finding(session)
                if session.over and not session.finding:
                    raise Unreachable("the server closes each connection before the first command")
                self._coverage.observe(session)
                if visit:
                    self._visit(session, visit)
                else:
                    self._greet(session)
                    self._take_tour(session)
                    self._find_probe(session)
                    self._walks(session)
                session.settle(0)
            self._record_end(session)
            is_barred = session.over and not self._result.tally.sent
            if is_barred or not self._should_continue():
                break
            # Visits and walks alternate, so that neither uses up the other's time.
            visit = None if visit or self._tour else self._coverage.next_visit()
            session = self._session(self._limits.timeout)
        if left := sum(each.planned for each in self._cases):
            self._result.notes.append(f"{left:,} planned frames were not sent; raise --max-time")
        if states := ", ".join(self._coverage.incomplete_states):
            self._result.notes.append(f"not every command was tried in these states: {states}")

    def _plan(self) -> None:
        spec = self._spec
        boundaries, rules = Boundaries(spec), frame_rules(spec, "command")
        for command in map(spec.messages["command"].__getitem__, self._selection.commands):
            if not (rule := rules[command.type]).too_large:
                cases = Cases(spec, command, self._referee, boundaries, rule, self._random)
                self._cases.append(cases)
        if not self._cases:
            raise WiresmithError("the spec has no command that can be sent")
        self._coverage = StateCoverage(self._cases)
        self._random_left = self._limits.examples * max(len(self._cases), 5)
        self._tour += (each for each in self._cases if each.ordinary)
        if self._rules.refusal and self._rules.refusal.id:
            self._probes = [(each, case) for each in self._cases for case in each.probes][:3]

    def _greet(self, session: Session) -> None:
        """With no setup or lifecycle to tell, the spec's first command may be a handshake."""
        first, is_guided = self._cases[0], self._setup or self._spec.protocol.lifecycle
        if (
            not is_guided
            and first.ordinary
            and first not in self._tour
            and self._random.random() < 0.8
        ):
            self._try(session, first, Case(first.ordinary[0]), planned=False, is_ready=False)

    def _take_tour(self, session: Session) -> None:
        """Sends each command once, in the spec's order."""
        while self._tour and not session.over and self._should_continue():
            cases = self._tour.popleft()
            self._try(session, cases, Case(cases.ordinary[0]), planned=False, is_ready=False)

    def _find_probe(self, session: Session) -> None:
        """A malformed frame that this server is seen to refuse by its id."""
        while self._probes and not session.over:
            cases, case = self._probes.pop(0)
            assert case.edit
            probe = case.edit.applied_to(self._referee.with_id(case.frame, 0))
            outcome = self._play(
                session, cases.command.type, case, Turn(probe, {}, cases.command.type)
            )
            if outcome.code is not None and not session.over:
                self._run.probe, self._probes = probe, []

    def _should_continue(self) -> bool:
        # The rest of the time is for shrinking.
        share = 0.7 if self._result.failures else 0.85
        in_time = time.monotonic() < self._began + share * self._limits.max_time
        return in_time and self._left() > 0

    def _left(self) -> int:
        planned = sum(each.planned for each in self._cases) + self._coverage.planned
        return len(self._tour) + planned + max(self._random_left, 0)

    def _session(self, timeout: float, first: bool = False, counted: bool = True) -> Session:
        """A new connection, after the setup."""
        target = self._run.target
        if counted:
            self._opened, self._recent = time.monotonic(), []
        memory = Memory(self._referee, target.holds_secret)
        session = Session(self._run, memory, timeout)
        self._result.connections += 1
        session.greet()
        for number, turn in enumerate(self._setup, 1):
            code = None if session.over else session.play(turn, as_written=True).code
            if first and code is not None:
                self._result.notes.append(f"frame {number} of the setup was refused with {code}")
        # A server may take the handshake, and only then turn a wrong key away.
        session.settle(10 * _SETTLE_SECONDS if first else 0)
        if first and session.closed:
            why = f" ({session.finding.text})" if session.finding else ""
            raise Unreachable(
                target.hide(f"{target.name} closed the connection before the first command{why}")
            )
        session.begin(self._result.tally if counted else Tally())
        return session

    def _visit(self, session: Session, visit: Visit) -> None:
        """Goes to a state, and sends its untried commands for as long as it stays there."""
        for turn in visit.route:
            session.replay(turn)
        if visit.state not in session.judge.lives_by_state():
            # The event that enters the state may come later than the reply.
            session.settle(5 * _SETTLE_SECONDS)
        if session.over or visit.state not in session.judge.lives_by_state():
            visit.failed_replays += 1
            return
        for _ in range(min(len(visit.untried), max(_WALK_LENGTHS))):
            life = session.judge.lives_by_state().get(visit.state)
            if life is None or session.over or not self._should_continue():
                return
            cases, case = visit.untried.popleft()
            self._try(session, cases, case, planned=False, is_ready=False, life=life)

    @property
    def _is_costly(self) -> bool:
        return self._start_seconds > _COSTLY_SECONDS

    def _walks(self, session: Session) -> None:
        """Where a new connection is costly, makes this one last, and only then lets it be ended."""
        end = self._opened + min(10 * self._start_seconds, self._limits.max_time / 3)
        while self._is_costly and time.monotonic() < end:
            safe = (self._harmless or set(self._selection.commands)) - self._closers
            if not self._walk(session, [c for c in self._cases if c.command.type in safe]):
                break
        self._walk(session, self._cases)

    def _walk(self, session: Session, commands: list[Cases]) -> bool:
        """Whether it went its whole length."""
        random = self._random
        walk = Walk(self._spec, commands, self._closers | self._silencers, random)
        for _ in range(random.choice(_WALK_LENGTHS)):
            if not commands or session.over or not self._should_continue():
                return False
            self._random_left -= not any(each.planned for each in commands)
            if not (choice := walk.choose(session.judge)):
                return False
            cases, is_ready = choice
            # Some unplanned frames, mostly valid, keep lives moving while the plan is worked off.
            planned = bool(cases.planned) and random.random() < (0.8 if is_ready else 0.05)
            if case := cases.next(planned):
                self._try(session, cases, case, planned, is_ready)
        return True

    def _try(
        self,
        session: Session,
        cases: Cases,
        case: Case,
        planned: bool,
        is_ready: bool,
        life: Life | None = None,
    ) -> None:
        command = cases.command
        if self._mutes.covers(command.type, case):
            self._result.muted += 1
            return
        grounded = self._sources.ground(
            command, case, session.memory, lambda each: session.judge.allows(each, command), life
        )
        frame = self._referee.with_id(grounded.frame, 0)
        if case.edit:
            frame = case.edit.applied_to(frame)
        if not self._referee.fits(frame) or (case.edit and not self._referee.is_invalid(frame)):
            return
        outcome = self._play(session, command.type, case, Turn(frame, grounded.links, command.type))
        if not case.edit:
            self._sources.record(grounded, outcome.accepted)
        # An invalid frame that is refused for its timing has shown nothing either.
        is_conclusive = outcome.code is None or (
            case.edit and is_ready and outcome.code in self._rules.malformed.values()
        )
        if planned and not is_conclusive:
            cases.retry(case)
        self._coverage.observe(session)
        self._progress(self._result.tally.sent.total(), self._left(), len(self._result.failures))

    def _play(self, session: Session, name: str, case: Case, turn: Turn) -> Outcome:
        # Once such a frame has timed out, another one would be the same failure.
        sort, began = "" if case.edit else name, time.monotonic()
        session.timeout = self._short_timeout if sort in self._timed_out else self._limits.timeout
        outcome = session.play(turn)
        self._start_seconds = min(self._start_seconds, time.monotonic() - self._opened)
        if name in self._closers and outcome.accepted:
            session.settle(5 * _SETTLE_SECONDS)
        exchange = self._rules.exchanges.get(name)
        is_refused = outcome.code not in (None, CANCELLED)
        if is_refused or (outcome.accepted and exchange and exchange.result):
            self._harmless.update(self._recent)
            self._answered.add(sort)
            self._recent = []
        if finding := session.finding:
            self._timed_out |= {sort} if finding.timed_out else set()
            seconds = time.monotonic() - began + self._start_seconds * session.over
            if self._is_costly or not self._is_refusing_close(session):
                self._mutes.add(name, case, seconds)
            self._record_finding(session)
        self._recent += [name] * (not case.edit)
        return outcome

    @property
    def _short_timeout(self) -> float:
        """A timeout that is enough for this server, going by its replies so far."""
        return min(self._limits.timeout, round(0.1 + 3 * self._run.slowest, 2))

    def _record_end(self, session: Session) -> None:
        self._last = session
        if session.closed and not session.finding:
            session.judge.finding = self._judge_close(session)
        self._record_finding(session)

    def _record_finding(self, session: Session) -> None:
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
            self._causes[cause] = self._failure(session, finding)
            self._result.failures.append(self._causes[cause])
        if finding.command not in (commands := self._causes[cause].commands):
            commands.append(finding.command)

    def _is_refusing_close(self, session: Session) -> bool:
        return session.close_code in _REFUSING_CLOSES and not self._rules.malformed

    def _is_deliberate(self, session: Session) -> bool:
        """Whether the connection's end is a refusal, or was asked for."""
        if self._is_refusing_close(session):
            self._result.closes[str(session.close_code)] += 1
            return True
        # A language server exits with 1 if `exit` comes without `shutdown`.
        asked = self._closers.intersection([*self._recent, session.judge.command_type])
        return session.close_code == 1 and bool(asked - self._answered)

    def _cause(self, session: Session, finding: Finding) -> Hashable:
        """The same for findings that are likely to be one fault."""
        if finding.kind == DIED:
            # A crash says little of its cause, so those of two valid commands are kept apart.
            is_valid = session.turns and self._referee.command_of(session.turns[-1].frame)
            return finding.key, finding.command if is_valid else None
        if not (finding.timed_out and finding.kind == UNANSWERED):
            return finding.key
        suspect = next((each for each in self._recent if each not in self._harmless), None)
        if suspect and suspect not in self._silencers:
            # It may be that the last command is never answered, whatever came before.
            alone = self._replay(session.turns[-1:], self._limits.timeout)
            (self._harmless if alone.finding else self._silencers).add(suspect)
        if suspect in self._silencers:
            return UNANSWERED, "after", suspect
        return UNANSWERED, finding.command in self._answered

    def _is_effect(self, turns: list[Turn], finding: Finding) -> bool:
        """Whether the event follows the last command again, when earlier ones have had time."""
        again = self._replay(turns, self._limits.timeout, pause=30 * _SETTLE_SECONDS).finding
        return bool(again and again.key == finding.key)

    def _judge_close(self, session: Session) -> Finding | None:
        """An orderly close is fine, unless it is all the answer that a command got."""
        turns = session.turns
        if self._closers.intersection(self._recent[:-1]):
            return None
        if session.left_unanswered:
            # The command before may have asked for the close, and this one came too late.
            to_stop = max(20 * _SETTLE_SECONDS, min(self._start_seconds, self._limits.timeout))
            before = self._replay(turns[:-1], self._limits.timeout, to_stop)
            if not before.closed:
                again = self._replay(turns, self._limits.timeout)
                return _unanswered_close(again) if len(again.turns) == len(turns) else None
            turns = before.turns
        commands = [self._referee.command_of(each.frame) for each in turns[-3:]]
        self._closers.update([each.type for each in commands if each][-1:])
        return None

    def _failure(self, session: Session, finding: Finding) -> Failure:
        turns = [*session.turns]
        effective = [each for each in turns if each in session.accepted or each is turns[-1]]
        for turn in effective[:-1] if finding.timed_out else ():
            if (
                command := self._referee.command_of(turn.frame)
            ) and command.type in self._silencers:
                effective = [turn, turns[-1]]
        return Failure(finding, turns, effective, [*session.sent])

    def _replay(
        self, turns: list[Turn], timeout: float, settle: float = _SETTLE_SECONDS, pause: float = 0
    ) -> Session:
        """Waits for `pause` before the last turn, and for `settle` after it."""
        with self._session(timeout, counted=False) as session:
            for turn in turns:
                if pause and session.finding and session.finding.by_effect:
                    # Only after the pause is an event surely the last command's doing.
                    session.judge.finding = None
                session.settle(pause if turn is turns[-1] else 0)
                session.replay(turn)
            session.settle(settle)
        return session

    def _shrink(self, failure: Failure, deadline: float) -> None:
        wanted, timeout = failure.finding, self._limits.timeout
        # Waiting out the whole timeout at each try would leave time for few.
        short = self._short_timeout if wanted.timed_out else timeout
        settle = _SETTLE_SECONDS * (5 if wanted.kind == DIED else 1)
        smallest: Failure | None = None

        def fails(turns: list[Turn], timeout: float = short) -> bool:
            nonlocal smallest
            session = self._replay(turns, timeout, settle, 5 * _SETTLE_SECONDS * wanted.by_effect)
            found = session.finding or _unanswered_close(session)
            if not found or found.key != wanted.key:
                return False
            smallest = self._failure(session, found)
            return True

        if deadline < time.monotonic() - timeout:
            return
        turns, failure.reproduced = failure.turns, False
        # Most faults need only the last turn, perhaps after a handshake.
        last, effective = turns[-1:], failure.effective
        guesses = {len(g): g for g in (last, effective[:-1][:2] + last, effective)}
        if shorter := next((g for n, g in guesses.items() if n < len(turns) and fails(g)), None):
            turns = shorter
        elif not fails(turns):
            # It may be an event that comes late.
            settle = 30 * _SETTLE_SECONDS
            if not fails(turns):
                return
        # The smallest form is tried once more, with as much of the timeout as there is time for.
        final_timeout = max(short, min(timeout, round((deadline - time.monotonic()) / 2, 1)))
        deadline -= final_timeout if short < timeout else 0
        turns = shrink(turns, fails, self._referee, lambda: time.monotonic() < deadline)
        if short == timeout or fails(turns, final_timeout):
            assert smallest
            failure.finding, failure.frames = smallest.finding, smallest.frames
            failure.reproduced = True


def _distinct(failures: list[Failure]) -> list[Failure]:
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


def _unanswered_close(session: Session) -> Finding | None:
    if not session.left_unanswered:
        return None
    return Finding(DIED, "it ended in good order in place of a reply", session.judge.command_type)
