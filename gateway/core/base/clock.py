"""Virtual time. The core says when a timer is due, and whoever drives it moves the clock."""

import heapq
from collections.abc import Callable
from itertools import count
from typing import TypeAlias

Action: TypeAlias = Callable[[], object]


def _to_the_microsecond(moment: float) -> float:
    """Otherwise ten steps of 0.1 s fall short of a timer that is due in one second."""
    return round(float(moment), 6)


class Timer:
    __slots__ = ("action",)

    def __init__(self, action: Action) -> None:
        self.action: Action | None = action


class Clock:
    def __init__(self, now: float) -> None:
        self.now = _to_the_microsecond(now)
        self._timers: list[tuple[float, int, Timer]] = []
        self._order = count()
        self._cancelled = 0

    def after(self, seconds: float, action: Action) -> Timer:
        timer = Timer(action)
        due = _to_the_microsecond(self.now + max(seconds, 0))
        heapq.heappush(self._timers, (due, next(self._order), timer))
        return timer

    def cancel(self, timer: Timer) -> None:
        """Does nothing to a timer that has fired or is cancelled."""
        if timer.action is None:
            return
        timer.action = None
        self._cancelled += 1
        # Most timers never fire. Sweeping them keeps memory flat while time stands still.
        if self._cancelled * 2 > len(self._timers):
            self._timers = sorted(each for each in self._timers if each[2].action)
            self._cancelled = 0

    @property
    def next_due(self) -> float | None:
        """When the clock next needs moving. The timer may turn out to be cancelled."""
        return self._timers[0][0] if self._timers else None

    def advance_to(self, moment: float) -> None:
        """Fires what falls due on the way, each at its own time. Time never goes back."""
        moment = _to_the_microsecond(moment)
        while self._timers and self._timers[0][0] <= moment:
            self.now, _, timer = heapq.heappop(self._timers)
            action, timer.action = timer.action, None
            if action:
                action()
            else:
                self._cancelled -= 1
        self.now = max(self.now, moment)
