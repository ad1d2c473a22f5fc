"""A queue of frames that the program has yet to take."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

from ._errors import EventsLost

_SECONDS_BETWEEN_REPORTS = 1.0


class Inbox:
    """Drops its oldest frames when full. The newest is kept, whatever its size."""

    def __init__(
        self,
        max_frames: int,
        max_size: int,
        report: Callable[[EventsLost], None],
        on_get: Callable[[], None],
    ) -> None:
        if max_frames < 1 or max_size < 1:
            raise ValueError("max_events and max_events_size must be at least 1")
        self._max_frames, self._max_size = max_frames, max_size
        self._report, self._on_get = report, on_get
        self._frames: deque[tuple[Any, int]] = deque()
        self._size = self._gap = self._unreported = self._readers = 0
        self._end: Callable[[], Exception] | None = None
        self._changed = asyncio.Event()
        self._next_report: asyncio.TimerHandle | None = None

    def __len__(self) -> int:
        return len(self._frames)

    @property
    def is_awaited(self) -> bool:
        return bool(self._readers and not self._frames)

    @property
    def has_ended(self) -> bool:
        return self._end is not None

    def is_full(self, size: int) -> bool:
        """Whether a frame of this size would push another out."""
        over = (
            self._size + size > self._max_size or len(self._frames) >= self._max_frames
        )
        return over and bool(self._frames)

    def put(self, frame: Any, size: int) -> None:
        """`get` raises a frame that is an exception."""
        while self.is_full(size):
            self._pop()
            self._gap += 1
            self._unreported += 1
        self._frames.append((frame, size))
        self._size += size
        self._changed.set()
        if self._unreported and self._next_report is None:
            self._report_loss()

    async def get(self) -> Any:
        """Nothing is awaited once a frame is taken, so cancelling loses none."""
        while not self._frames:
            if self._end:
                raise self._end()
            self._changed.clear()
            self._readers += 1
            self._on_get()
            try:
                await self._changed.wait()
            finally:
                self._readers -= 1
        if self._gap:
            count, self._gap = self._gap, 0
            raise EventsLost(count)
        self._on_get()
        if isinstance(frame := self._pop(), Exception):
            raise frame
        return frame

    def end(self, error: Callable[[], Exception] = StopAsyncIteration) -> None:
        """`get` raises the error once it has given what is queued."""
        self._end = self._end or error
        self._changed.set()
        if self._next_report:
            self._next_report.cancel()
        self._report_loss()

    def _pop(self) -> Any:
        frame, size = self._frames.popleft()
        self._size -= size
        return frame

    def _report_loss(self) -> None:
        count, self._unreported, self._next_report = self._unreported, 0, None
        if count:
            if not self._end:
                later = asyncio.get_running_loop().call_later
                self._next_report = later(_SECONDS_BETWEEN_REPORTS, self._report_loss)
            self._report(EventsLost(count))
