"""Virtual time. The core says when a timer is due, and whoever drives it moves the clock."""

import heapq
from collections.abc import Callable
from itertools import count


class Timer:
    __slots__ = ("action",)

    def __init__(self, action: Callable[[], object]) -> None:
        self.action: Callable[[], object] | None = action


class Clock:
    def __init__(self, now: float) -> None:
        self.now = now
        self._timers: list[tuple[float, int, Timer]] = []
        self._order = count()
        self._cancelled = 0

    def after(self, seconds: float, action: Callable[[], object]) -> Timer:
        timer = Timer(action)
        heapq.heappush(self._timers, (self.now + max(seconds, 0), next(self._order), timer))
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
        while self._timers and self._timers[0][0] <= moment:
            self.now, _, timer = heapq.heappop(self._timers)
            action, timer.action = timer.action, None
            if action:
                action()
            else:
                self._cancelled -= 1
        self.now = max(self.now, moment)
