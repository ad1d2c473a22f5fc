"""The events that the program has yet to read."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

from ._errors import EventsLost

_SECONDS_BETWEEN_REPORTS = 1.0


class EventQueue:
    """Drops its oldest events when full. The newest is kept, whatever its size."""

    def __init__(
        self, max_events: int, max_size: int, report: Callable[[EventsLost], None]
    ) -> None:
        if max_events < 1 or max_size < 1:
            raise ValueError("max_events and max_events_size must be at least 1")
        self._max_events, self._max_size, self._report = max_events, max_size, report
        self._events: deque[tuple[Any, int]] = deque()
        self._size = self._unreported = 0
        self._ended = False
        self._changed = asyncio.Event()
        self._next_report: asyncio.TimerHandle | None = None

    def has_room(self, size: int) -> bool:
        fits = self._size + size <= self._max_size
        return fits and len(self._events) < self._max_events

    def put(self, event: Any, size: int) -> None:
        while self._events and not self.has_room(size):
            self._pop()
            self._unreported += 1
        self._events.append((event, size))
        self._size += size
        self._changed.set()
        if self._unreported and self._next_report is None:
            self._report_loss()

    async def get(self) -> Any:
        """Nothing is awaited once an event is taken, so cancelling loses none."""
        while not self._events:
            if self._ended:
                raise StopAsyncIteration
            self._changed.clear()
            await self._changed.wait()
        return self._pop()

    def end(self) -> None:
        self._ended = True
        self._changed.set()
        if self._next_report:
            self._next_report.cancel()
        self._report_loss()

    def _pop(self) -> Any:
        event, size = self._events.popleft()
        self._size -= size
        return event

    def _report_loss(self) -> None:
        count, self._unreported, self._next_report = self._unreported, 0, None
        if count:
            if not self._ended:
                later = asyncio.get_running_loop().call_later
                self._next_report = later(_SECONDS_BETWEEN_REPORTS, self._report_loss)
            self._report(EventsLost(count))
