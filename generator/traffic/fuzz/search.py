"""The run: many short connections, each a walk of commands after the setup.

`walks` picks a command, `cases` a frame of it, `memory` fills in ids that the server knows, and
`session` sends it and judges the answer. Between walks, a connection goes back to a state that was
reached, and sends the commands that `coverage` lists as untried there. A connection ends at its
first finding. When the search is over, each distinct finding is played again and shrunk.
"""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeAlias

from ...errors import WiresmithError
from ...model.lifecycle import Life
from ...model.spec import Spec
from ...model.types import Json
from ...strategies.building import frame_rules, warm_up
from ..gaps import left_out
from .boundaries import Boundaries
from .cases import Case, Cases, Referee
from .coverage import StateCoverage, Visit
from .link import Unreachable
from .memory import Memory, Sources
from .session import DIED, Finding, Run, Session, Tally, Turn
from .shrinking import shrink
from .target import Target
from .walks import Walk

MAX_FAILURES = 10
LOOPBACK_RATE, REMOTE_RATE = 2000, 50
_MAX_TIMEOUTS = 10
_WALK_LENGTHS = (8, 20, 40, 40, 80, 200)
_SETTLE_SECONDS = 0.01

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
    reproduced: bool = False


@dataclass
class Result:
    seed: int
    failures: list[Failure] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    notes: list[str] = field(default_factory=list)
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
) -> Result:
    """Raises `Unreachable`.

    The result may hold secrets that the server echoed; `report` hides them.
    """
    warm_up()
    return _Search(spec, target, setup, seed, limits, progress).run()


class _Search:
    def __init__(
        self,
        spec: Spec,
        target: Target,
        setup: Sequence[Json],
        seed: int,
        limits: Limits,
        progress: Progress,
    ) -> None:
        self._began = time.monotonic()
        self._spec, self._limits, self._progress = spec, limits, progress
        self._setup = [Turn(frame) for frame in setup]
        self._random, self._result = Random(seed), Result(seed)
        self._referee = Referee(spec, limits.max_frame)
        rate = limits.rate or (LOOPBACK_RATE if target.is_loopback else REMOTE_RATE)
        self._run = Run(spec, target, self._referee, rate)
        self._sources = Sources(spec, self._referee, self._random)
        self._cases: list[Cases] = []
        self._coverage = StateCoverage([])
        self._random_left = 0
        self._rules = self._referee.rules
        self._timeouts: Counter[tuple[str, bool]] = Counter()
        self._first_timeouts: dict[tuple[str, bool], Finding] = {}
        self._closers: set[str] = set()
        """Commands after which the server closes the connection in good order."""

    def run(self) -> Result:
        result, began = self._result, self._began
        result.notes += left_out(self._spec)
        with self._session(self._limits.timeout, first=True) as session:
            self._record_finding(session)
        try:
            if not session.finding:
                self._search()
            # The short ones go first, and leave the time that they do not need to the long ones.
            for index, failure in enumerate(sorted(result.failures, key=lambda f: len(f.turns))):
                left = self._began + self._limits.max_time - time.monotonic()
                share = min(1, 2 / (len(result.failures) - index + 1))
                self._shrink(failure, time.monotonic() + left * share)
        except Unreachable as error:
            result.notes.append(f"the run ended early: {error}")
            if not result.failures:
                gone = Finding(DIED, "the server takes no more connections", "")
                result.failures.append(self._failure(self._last, gone))
        result.seconds = time.monotonic() - began
        return result

    def _search(self) -> None:
        self._plan()
        # Planning grows with the spec, and must not leave a large one no time at all.
        self._began = max(self._began, time.monotonic() - 0.1 * self._limits.max_time)
        self._find_probe()
        visit = None
        while self._should_continue():
            # Visits and walks alternate, so that neither uses up the other's time.
            visit = None if visit else self._coverage.next_visit()
            with self._session(self._limits.timeout) as session:
                if session.over and not session.finding:
                    raise Unreachable("the server closes each connection before the first command")
                self._coverage.observe(session)
                if visit:
                    self._visit(session, visit)
                else:
                    self._walk(session)
                session.settle(0)
            self._record_finding(session)
        if left := sum(each.planned for each in self._cases):
            full = len(self._result.failures) >= MAX_FAILURES
            why = f"it stops at {MAX_FAILURES} failures" if full else "raise --max-time"
            self._result.notes.append(f"{left:,} planned frames were not sent; {why}")
        if states := ", ".join(self._coverage.incomplete_states):
            self._result.notes.append(f"not every command was tried in these states: {states}")

    def _plan(self) -> None:
        spec = self._spec
        boundaries, rules = Boundaries(spec), frame_rules(spec, "command")
        for command in spec.messages["command"].values():
            is_reply = command.type in spec.reply_types["command"]
            if not (is_reply or (rule := rules[command.type]).too_large):
                cases = Cases(spec, command, self._referee, boundaries, rule, self._random)
                self._cases.append(cases)
        if not self._cases:
            raise WiresmithError("the spec has no command that can be sent")
        self._coverage = StateCoverage(self._cases)
        self._random_left = self._limits.examples * max(len(self._cases), 5)

    def _find_probe(self) -> None:
        """A malformed frame that this server is seen to refuse by its id."""
        if not (self._rules.refusal and self._rules.refusal.id):
            return
        for case in [case for each in self._cases for case in each.probes][:3]:
            assert case.edit
            probe = case.edit.applied_to(self._referee.with_id(case.frame, 0))
            with self._session(self._limits.timeout) as session:
                refused = not session.over and session.play(Turn(probe)).code is not None
            self._record_finding(session)
            if refused and not session.over:
                self._run.probe = probe
                return

    def _should_continue(self) -> bool:
        # The rest of the time is for shrinking.
        share = 0.7 if self._result.failures else 0.85
        in_time = time.monotonic() < self._began + share * self._limits.max_time
        return in_time and self._left() > 0 and len(self._result.failures) < MAX_FAILURES

    def _left(self) -> int:
        planned = sum(each.planned for each in self._cases) + self._coverage.planned
        return planned + max(self._random_left, 0)

    def _session(self, timeout: float, first: bool = False, counted: bool = True) -> Session:
        """A new connection, after the setup."""
        target = self._run.target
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
        if visit.state not in session.lives_by_state():
            # The event that enters the state may come later than the reply.
            session.settle(5 * _SETTLE_SECONDS)
        if session.over or visit.state not in session.lives_by_state():
            visit.failed_replays += 1
            return
        for _ in range(min(len(visit.untried), max(_WALK_LENGTHS))):
            life = session.lives_by_state().get(visit.state)
            if life is None or session.over or not self._should_continue():
                return
            cases, case = visit.untried.popleft()
            self._try(session, cases, case, planned=False, is_ready=False, life=life)

    def _walk(self, session: Session) -> None:
        random = self._random
        walk = Walk(self._spec, self._cases, self._closers, random)
        for _ in range(random.choice(_WALK_LENGTHS)):
            if session.over or not self._should_continue():
                return
            self._random_left -= not any(each.planned for each in self._cases)
            if not (choice := walk.choose(session)):
                return
            cases, is_ready = choice
            # Some unplanned frames, mostly valid, keep lives moving while the plan is worked off.
            planned = bool(cases.planned) and random.random() < (0.8 if is_ready else 0.05)
            if case := cases.next(planned):
                self._try(session, cases, case, planned, is_ready)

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
        grounded = self._sources.ground(
            command, case, session.memory, lambda each: session.allows(each, command), life
        )
        frame = self._referee.with_id(grounded.frame, 0)
        if case.edit:
            frame = case.edit.applied_to(frame)
        if not self._referee.fits(frame) or (case.edit and not self._referee.is_invalid(frame)):
            return
        # Once such a frame has timed out, another one would be the same failure.
        stream = command.type, not case.edit
        session.timeout = self._short_timeout if self._timeouts[stream] else self._limits.timeout
        outcome = session.play(Turn(frame, grounded.links))
        if command.type in self._closers:
            session.settle(5 * _SETTLE_SECONDS if outcome.accepted else 0)
        if not case.edit:
            self._sources.record(grounded, outcome.accepted)
        # An invalid frame that is refused for its timing has shown nothing either.
        is_conclusive = outcome.code is None or (
            case.edit and is_ready and outcome.code in self._rules.malformed.values()
        )
        if planned and not is_conclusive:
            cases.retry(case)
        if session.finding and session.finding.timed_out:
            session.finding = self._first_timeouts.setdefault(stream, session.finding)
            self._timeouts[stream] += 1
            if self._timeouts[stream] == _MAX_TIMEOUTS:
                cases.muted.add(not case.edit)
        self._coverage.observe(session)
        self._progress(self._result.tally.sent.total(), self._left(), len(self._result.failures))

    @property
    def _short_timeout(self) -> float:
        """A timeout that is enough for this server, going by its replies so far."""
        return min(self._limits.timeout, round(0.1 + 3 * self._run.slowest, 2))

    def _record_finding(self, session: Session) -> None:
        self._last = session
        finding = session.finding
        if session.closed and not finding:
            finding = self._judge_close(session)
        failures = self._result.failures
        if not finding or any(each.finding.key == finding.key for each in failures):
            return
        if finding.by_effect and not self._is_effect(session.turns, finding):
            return
        failures.append(self._failure(session, finding))

    def _is_effect(self, turns: list[Turn], finding: Finding) -> bool:
        """Whether the event follows the last command again, when earlier ones have had time."""
        again = self._replay(turns, self._limits.timeout, pause=30 * _SETTLE_SECONDS).finding
        return bool(again and again.key == finding.key)

    def _judge_close(self, session: Session) -> Finding | None:
        """An orderly close is fine, unless it is all the answer that a command got."""
        turns = session.turns
        if session.left_unanswered:
            # The command before may have asked for the close, and this one came too late.
            before = self._replay(turns[:-1], self._limits.timeout, 20 * _SETTLE_SECONDS)
            if not before.closed:
                again = self._replay(turns, self._limits.timeout)
                return _unanswered_close(again) if len(again.turns) == len(turns) else None
            turns = before.turns
        if turns and (command := self._referee.command_of(turns[-1].frame)):
            self._closers.add(command.type)
        return None

    def _failure(self, session: Session, finding: Finding) -> Failure:
        turns = session.turns
        effective = [each for each in turns if each in session.accepted or each is turns[-1]]
        return Failure(finding, turns, effective, session.sent)

    def _replay(
        self, turns: list[Turn], timeout: float, settle: float = _SETTLE_SECONDS, pause: float = 0
    ) -> Session:
        """Waits for `pause` before the last turn, and for `settle` after it."""
        with self._session(timeout, counted=False) as session:
            for turn in turns:
                if pause and session.finding and session.finding.by_effect:
                    # Only after the pause is an event surely the last command's doing.
                    session.finding = None
                session.settle(pause if turn is turns[-1] else 0)
                session.replay(turn)
            session.settle(settle)
        return session

    def _shrink(self, failure: Failure, deadline: float) -> None:
        wanted, timeout = failure.finding, self._limits.timeout
        # Waiting out the whole timeout at each try would leave time for few.
        short = self._short_timeout if wanted.timed_out else timeout
        settle = _SETTLE_SECONDS
        smallest: Failure | None = None

        def fails(turns: list[Turn], timeout: float = short) -> bool:
            nonlocal smallest
            session = self._replay(turns, timeout, settle, 5 * _SETTLE_SECONDS * wanted.by_effect)
            found = session.finding or _unanswered_close(session)
            if not found or found.key != wanted.key:
                return False
            smallest = self._failure(session, found)
            return True

        turns = failure.turns
        if len(failure.effective) < len(turns) and fails(failure.effective):
            turns = failure.effective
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


def _unanswered_close(session: Session) -> Finding | None:
    if not session.left_unanswered:
        return None
    return Finding(DIED, "it was closed with 1000 (OK) in place of a reply", session.command_type)
