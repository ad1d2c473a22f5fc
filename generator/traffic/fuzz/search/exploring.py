"""Decides what is sent on each connection, until the frames or the time run out.

`walks` picks a command, `cases` a frame of it, `memory` fills in ids that the server knows, and
`session` sends it. A tour of all commands comes first. Between walks, a connection goes back to a
state that was reached, and sends the commands that `coverage` lists as untried there. After a
finding, `selection` mutes frames of its kind, and the search goes on.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from random import Random
from typing import TypeAlias

from ....errors import WiresmithError
from ....model.lifecycle import Life
from ....strategies.boundaries import Boundaries
from ....strategies.building import frame_rules
from ..cases import Case, Cases
from ..link import Unreachable
from ..memory import Sources
from ..results import Result
from ..run import Turn
from ..selection import Mutes
from ..session import CANCELLED, Outcome, Session
from .causes import Causes
from .connecting import SETTLE_SECONDS, Connector
from .coverage import StateCoverage, Visit
from .walks import Walk

_WALK_LENGTHS = (8, 20, 40, 40, 80, 200)
# A connection that takes longer than this to start is used for many walks.
_COSTLY_SECONDS = 0.1

Progress: TypeAlias = Callable[[int, float, int], object]
"""Takes the frames sent, the share of the search that is done, and the count of failures."""


class Explorer:
    """Making one plans its frames, which takes a while for a large spec."""

    def __init__(
        self, connector: Connector, causes: Causes, result: Result, progress: Progress
    ) -> None:
        self._connector, self._causes, self._habits = connector, causes, causes.habits
        self._result, self._progress = result, progress
        run = self._run = connector.run
        self._spec, self._limits = run.spec, run.limits
        self._referee, self._rules = run.referee, run.referee.rules
        self._random = Random(result.seed)
        self._sources = Sources(run.spec, run.referee, self._random)
        self._mutes = Mutes(run.limits.max_time / 20)
        self._timed_out: set[str] = set()
        """Commands that got no reply, and "" if an invalid frame got none."""
        self._cases = list(self._plan())
        if not self._cases:
            raise WiresmithError("the spec has no command that can be sent")
        self._coverage = StateCoverage(self._cases)
        self._random_left = run.limits.examples * max(len(self._cases), 5)
        self._tour = deque(each for each in self._cases if each.ordinary)
        probes = [(each, case) for each in self._cases for case in each.probes]
        self._probes = probes[:3] if self._rules.refusal and self._rules.refusal.id else []
        self._done = 0.0

    def connect(self, first: bool = False) -> Session:
        self._opened, self._habits.recent = time.monotonic(), []
        return self._connector.open(self._limits.timeout, self._result.tally, first)

    def explore(self, session: Session, began: float) -> None:
        """`session` is the first connection, and `began` the time from which the limit counts."""
        self._began, visit = began, None
        while True:
            with session:
                self._causes.record_finding(session)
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
            self._causes.record_end(session)
            is_barred = session.over and not self._result.tally.sent
            if is_barred or not self._should_continue():
                break
            # Visits and walks alternate, so that neither uses up the other's time.
            visit = None if visit or self._tour else self._coverage.next_visit()
            session = self.connect()
        if left := sum(each.planned for each in self._cases):
            self._result.notes.append(f"{left:,} planned frames were not sent; raise --max-time")
        if states := ", ".join(self._coverage.incomplete_states):
            self._result.notes.append(f"not every command was tried in these states: {states}")

    def _plan(self) -> Iterator[Cases]:
        spec = self._spec
        boundaries, rules = Boundaries(spec), frame_rules(spec, "command")
        for command in map(spec.messages["command"].__getitem__, self._result.commands):
            if not (rule := rules[command.type]).too_large:
                yield Cases(spec, command, self._referee, boundaries, rule, self._random)

    def _greet(self, session: Session) -> None:
        """With no setup or lifecycle to tell, the spec's first command may be a handshake."""
        first, is_guided = self._cases[0], self._connector.setup or self._spec.protocol.lifecycle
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
        return self._time_used() < 1 and self._left() > 0

    def _time_used(self) -> float:
        # The rest of the time is for shrinking.
        share = 0.7 if self._result.failures else 0.85
        return (time.monotonic() - self._began) / (share * self._limits.max_time)

    def _show_progress(self) -> None:
        """The search ends with its frames or with its time, so the nearer end counts."""
        sent = self._result.tally.sent.total()
        # Retries and new states add frames, but a bar must not run backwards.
        self._done = min(1, max(self._done, self._time_used(), sent / (sent + self._left())))
        self._progress(sent, self._done, len(self._result.failures))

    def _left(self) -> int:
        planned = sum(each.planned for each in self._cases) + self._coverage.planned
        return len(self._tour) + planned + max(self._random_left, 0)

    def _visit(self, session: Session, visit: Visit) -> None:
        """Goes to a state, and sends its untried commands for as long as it stays there."""
        for turn in visit.route:
            session.replay(turn)
        if visit.state not in session.judge.lives_by_state():
            # The event that enters the state may come later than the reply.
            session.settle(5 * SETTLE_SECONDS)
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
        return self._habits.start_seconds > _COSTLY_SECONDS

    def _walks(self, session: Session) -> None:
        """Where a new connection is costly, makes this one last, and only then lets it be ended."""
        end = self._opened + min(10 * self._habits.start_seconds, self._limits.max_time / 3)
        while self._is_costly and time.monotonic() < end:
            safe = (self._habits.harmless or set(self._result.commands)) - self._habits.closers
            if not self._walk(session, [c for c in self._cases if c.command.type in safe]):
                break
        self._walk(session, self._cases)

    def _walk(self, session: Session, commands: list[Cases]) -> bool:
        """Whether it went its whole length."""
        random = self._random
        walk = Walk(self._spec, commands, self._habits.closers | self._habits.silencers, random)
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
        self._show_progress()

    def _play(self, session: Session, name: str, case: Case, turn: Turn) -> Outcome:
        # Once such a frame has timed out, another one would be the same failure.
        sort, began = "" if case.edit else name, time.monotonic()
        session.timeout = (
            self._run.short_timeout if sort in self._timed_out else self._limits.timeout
        )
        outcome = session.play(turn)
        self._habits.start_seconds = min(
            self._habits.start_seconds, time.monotonic() - self._opened
        )
        if name in self._habits.closers and outcome.accepted:
            session.settle(5 * SETTLE_SECONDS)
        exchange = self._rules.exchanges.get(name)
        is_refused = outcome.code not in (None, CANCELLED)
        if is_refused or (outcome.accepted and exchange and exchange.result):
            self._habits.note_answer(sort)
        if finding := session.finding:
            self._timed_out |= {sort} if finding.timed_out else set()
            seconds = time.monotonic() - began + self._habits.start_seconds * session.over
            if self._is_costly or not self._causes.is_refusing_close(session):
                self._mutes.add(name, case, seconds)
            self._causes.record_finding(session)
        self._habits.recent += [name] * (not case.edit)
        return outcome
