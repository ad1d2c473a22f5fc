"""Which commands are still to be tried in which state of the lifecycle.

Random walks favour the commands that a state allows, and seldom stay in a final state. So the
first time that a state is reached, every command is queued for it, and the accepted turns that led
there are kept as its route. The search replays a route on a new connection, and sends queued
commands until one of them leaves the state. That may reach a new state, which gets its own queue.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from ..cases import Case, Cases
from ..run import Turn
from ..session import Session

_MAX_FAILED_REPLAYS = 3


@dataclass
class Visit:
    """A state, the turns that lead to it, and the valid frames not yet sent in it."""

    state: str
    route: list[Turn]
    untried: deque[tuple[Cases, Case]]
    failed_replays: int = 0


class StateCoverage:
    def __init__(self, commands: Sequence[Cases]) -> None:
        # Two frames for a command, since a server may refuse one of them for its values.
        self._frames = [
            (cases, Case(frame))
            for cases in commands
            for frame in (*cases.ordinary[:1], *cases.ordinary[1:][-1:])
        ]
        self._visits: dict[str, Visit] = {}

    @property
    def planned(self) -> int:
        return sum(len(each.untried) for each in self._open_visits())

    @property
    def incomplete_states(self) -> list[str]:
        return [each.state for each in self._visits.values() if each.untried]

    def next_visit(self) -> Visit | None:
        return next(iter(self._open_visits()), None)

    def observe(self, session: Session) -> None:
        """Records the states that the connection is in now, and any shorter route to them."""
        if session.over:
            return
        for state in session.judge.lives_by_state():
            visit = self._visits.get(state)
            if not visit:
                self._visits[state] = Visit(state, session.accepted_turns, deque(self._frames))
            elif visit.untried:
                route = session.accepted_turns
                if len(route) < len(visit.route) or visit.failed_replays == _MAX_FAILED_REPLAYS:
                    visit.route, visit.failed_replays = route, 0

    def _open_visits(self) -> list[Visit]:
        visits = self._visits.values()
        return [v for v in visits if v.untried and v.failed_replays < _MAX_FAILED_REPLAYS]
