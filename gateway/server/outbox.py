"""The queue of messages for one socket or stream.

The core cannot wait for a slow reader, so it puts messages here and `pump` sends them. A reader
is disconnected if its backlog is over `BEHIND_CHARS` and it reads nothing for `STALL_S`, or as
soon as the backlog is over `MAX_QUEUED_CHARS`.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable

from aiohttp import web

BEHIND_CHARS = 16 * 2**20
MAX_QUEUED_CHARS = 256 * 2**20
STALL_S = 5.0
# A stall is counted in checks, not seconds, so that a busy server does not blame the reader.
_STALL_CHECKS = 5


class Outbox:
    def __init__(self, request: web.Request) -> None:
        self._transport = request.transport
        self._loop = asyncio.get_running_loop()
        self._texts: deque[str] = deque()
        self._chars = 0
        self._stored: Iterable[str] = ()
        self._stored_chars = 0
        self._closed = False
        self._changed = asyncio.Event()
        self._next_check: asyncio.TimerHandle | None = None
        self._idle_checks = 0

    def begin_with(self, texts: Iterable[str], chars: int) -> None:
        """Sends these first, lazily. `chars` counts towards a stall, but not the hard limit."""
        self._stored, self._stored_chars = texts, chars
        self._check_backlog()

    def put(self, text: str) -> None:
        if self._closed:
            return
        self._texts.append(text)
        self._chars += len(text)
        self._changed.set()
        if self._chars > MAX_QUEUED_CHARS:
            self._cut_off()
        elif not self._next_check:
            self._check_backlog()

    def close(self) -> None:
        """What is queued is still sent."""
        self._closed = True
        self._changed.set()

    def discard(self) -> None:
        self._texts.clear()
        self._chars = self._stored_chars = 0
        self.close()

    async def pump(self, send: Callable[[str], Awaitable[object]]) -> None:
        """Sends in order, until the outbox is closed and empty."""
        try:
            for text in self._stored:
                self._stored_chars -= len(text)
                self._idle_checks = 0
                await send(text)
            self._stored_chars = 0
            while self._texts or not self._closed:
                if self._texts:
                    text = self._texts.popleft()
                    self._chars -= len(text)
                    self._idle_checks = 0
                    await send(text)
                else:
                    self._changed.clear()
                    await self._changed.wait()
        finally:
            self.discard()

    def _check_backlog(self) -> None:
        self._next_check = None
        if self._chars + self._stored_chars <= BEHIND_CHARS:
            return
        if self._idle_checks == _STALL_CHECKS:
            self._cut_off()
        else:
            self._idle_checks += 1
            self._next_check = self._loop.call_later(STALL_S / _STALL_CHECKS, self._check_backlog)

    def _cut_off(self) -> None:
        self.discard()
        if self._transport:
            self._transport.abort()
