"""Which command comes next on a connection.

Those that a life's state allows are preferred, the more so the more there is to try with them.
Each walk also plays down a random set of commands (swarm testing), so that the others pile up and
reach what an even mixture never would.
"""

import math
from collections.abc import Collection, Sequence
from random import Random

from ....model.lifecycle import CONNECTION
from ....model.spec import Message, Spec
from ..cases import Cases
from ..judging import Judge


class Walk:
    """`closers` are the commands after which the server closes the connection."""

    def __init__(
        self, spec: Spec, cases: Sequence[Cases], closers: Collection[str], random: Random
    ) -> None:
        self._cases, self._random = cases, random
        lifecycle = self._lifecycle = spec.protocol.lifecycle
        events = spec.messages["event"]
        self._final = lifecycle.final_states(events.values()) if lifecycle else frozenset()
        self._repeats = random.choice((0, 0.1, 0.3, 0.7))
        self._last: Cases | None = None
        self._movers: set[Cases] = set()
        """Commands that lead to a state that is not final."""
        self._bias: dict[Cases, float] = {}
        share = random.choice((1, 1, 0.7, 0.4))
        for each in cases:
            entered = {events[name].enters for name in each.command.lands_as} - {None}
            ends = each.command.type in closers or (entered and entered <= self._final)
            self._movers |= {each} if entered and not ends else set()
            self._bias[each] = (0.2 if ends else 1) * (1 if random.random() < share else 0.02)

    def choose(self, judge: Judge) -> tuple[Cases, bool] | None:
        """A command, and whether some life's state allows it. None if the walk should end."""
        random, lifecycle = self._random, self._lifecycle
        can_finish = lifecycle and not lifecycle.per and lifecycle.start not in self._final
        if can_finish and judge.states(CONNECTION) <= self._final and random.random() < 0.25:
            return None
        ready = {each for each in self._cases if self._is_ready(each.command, judge)}
        if self._last not in ready or random.random() >= self._repeats:
            has_plan = any(each.planned for each in self._cases)
            weights = [self._weight(each, ready, has_plan) for each in self._cases]
            self._last = random.choices(self._cases, weights)[0]
        assert self._last
        return self._last, self._last in ready

    def _weight(self, cases: Cases, ready: set[Cases], has_plan: bool) -> float:
        if cases not in ready:
            return 0.1 * self._bias[cases]
        work = cases.planned if has_plan else cases.size
        weight = (1 if cases in self._movers or not has_plan else 0.3) + math.sqrt(work) / 3
        # Never play down the only command that leads out of this state.
        return weight * (1 if ready & self._movers == {cases} else self._bias[cases])

    def _is_ready(self, command: Message, judge: Judge) -> bool:
        lifecycle = self._lifecycle
        if not lifecycle or command.during is None:
            return True
        if not lifecycle.per:
            return judge.allows(CONNECTION, command)
        lives = judge.memory.seen[lifecycle.per]
        return lifecycle.start in command.during or any(judge.allows(x, command) for x in lives)
