"""Opens connections and plays the setup on them, for new turns or for earlier ones again."""

from collections.abc import Sequence

from ....model.types import Json
from ..link import Unreachable
from ..memory import Memory
from ..results import Result
from ..run import Run, Tally, Turn
from ..session import Session

SETTLE_SECONDS = 0.01


class Connector:
    def __init__(self, run: Run, setup: Sequence[Json], result: Result) -> None:
        self.run, self._result = run, result
        self.setup = [Turn(frame) for frame in setup]

    def open(self, timeout: float, tally: Tally, first: bool = False) -> Session:
        """A new connection, after the setup."""
        target = self.run.target
        memory = Memory(self.run.referee, target.holds_secret)
        session = Session(self.run, memory, timeout)
        self._result.connections += 1
        session.greet()
        for number, turn in enumerate(self.setup, 1):
            code = None if session.over else session.play(turn, as_written=True).code
            if first and code is not None:
                self._result.notes.append(f"frame {number} of the setup was refused with {code}")
        # A server may take the handshake, and only then turn a wrong key away.
        session.settle(10 * SETTLE_SECONDS if first else 0)
        if first and session.closed:
            why = f" ({session.finding.text})" if session.finding else ""
            raise Unreachable(
                target.hide(f"{target.name} closed the connection before the first command{why}")
            )
        session.begin(tally)
        return session

    def replay(
        self, turns: list[Turn], timeout: float, settle: float = SETTLE_SECONDS, pause: float = 0
    ) -> Session:
        """Waits for `pause` before the last turn, and for `settle` after it."""
        with self.open(timeout, Tally()) as session:
            for turn in turns:
                if pause and session.finding and session.finding.by_effect:
                    # Only after the pause is an event surely the last command's doing.
                    session.judge.finding = None
                session.settle(pause if turn is turns[-1] else 0)
                session.replay(turn)
            session.settle(settle)
        return session
