"""The time limits of the calls in flight. They share one timer, since a timer each is slow."""

import asyncio
import math


class Deadlines:
    def __init__(self) -> None:
        self._limits: dict[asyncio.Timeout, float] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._due = math.inf

    def add(self, seconds: float | None) -> asyncio.Timeout:
        """A limit to enter at once, and to `remove` on leaving it."""
        limit, now = asyncio.Timeout(None), asyncio.get_running_loop().time()
        self._limits[limit] = due = math.inf if seconds is None else now + seconds
        if due < self._due:
            self._wake_at(due)
        return limit

    def remove(self, limit: asyncio.Timeout) -> None:
        self._limits.pop(limit, None)

    def expire_all(self) -> None:
        self._expire(math.inf)

    def _expire(self, now: float) -> None:
        for limit in [each for each, due in self._limits.items() if due <= now]:
            del self._limits[limit]
            limit.reschedule(0)
        self._wake_at(min(self._limits.values(), default=math.inf))

    def _wake_at(self, due: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._due = None, due
        if due < math.inf:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_at(due, lambda: self._expire(max(due, loop.time())))
