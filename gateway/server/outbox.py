"""What waits to be sent to one reader. The core never waits, so one that stalls is cut off."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable

from aiohttp import web

# Past this backlog a reader must keep taking entries; past the next, it is cut off even so.
BEHIND_CHARS = 16 * 2**20
MAX_QUEUED_CHARS = 256 * 2**20
STALL_S = 5.0
# A stall is counted in looks, so that time which the server spent busy is not held against it.
_LOOKS = 5


class Outbox:
    def __init__(self, request: web.Request) -> None:
        self._transport = request.transport
        self._loop = asyncio.get_running_loop()
        self._texts: deque[str] = deque()
        self._chars = 0
        self._stored: Iterable[str] = ()
        self._stored_chars = 0
        self._closed = False
        self._wake: asyncio.Future[None] | None = None
        self._watch: asyncio.TimerHandle | None = None
        self._idle_looks = 0

    def begin_with(self, texts: Iterable[str], chars: int) -> None:
        """About so many characters, kept elsewhere. They count as backlog, though not as memory."""
        self._stored, self._stored_chars = texts, chars
        self._look()

    def put(self, text: str) -> None:
        if self._closed:
            return
        self._texts.append(text)
        self._chars += len(text)
        self._rouse()
        if self._chars > MAX_QUEUED_CHARS:
            self._cut_off()
        elif not self._watch:
            self._look()

    def close(self) -> None:
        """What is queued is still sent."""
        self._closed = True
        self._rouse()

    def discard(self) -> None:
        self._texts.clear()
        self._chars = self._stored_chars = 0
        self.close()

    async def pump(self, send: Callable[[str], Awaitable[object]]) -> None:
        """Sends in order, until the outbox is closed and empty."""
        try:
            for text in self._stored:
                self._stored_chars -= len(text)
                self._idle_looks = 0
                await send(text)
            self._stored_chars = 0
            while self._texts or not self._closed:
                if self._texts:
                    text = self._texts.popleft()
                    self._chars -= len(text)
                    self._idle_looks = 0
                    await send(text)
                else:
                    self._wake = self._loop.create_future()
                    await self._wake
        finally:
            self.discard()

    def _rouse(self) -> None:
        if self._wake and not self._wake.done():
            self._wake.set_result(None)

    def _look(self) -> None:
        self._watch = None
        if self._chars + self._stored_chars <= BEHIND_CHARS:
            return
        if self._idle_looks == _LOOKS:
            self._cut_off()
        else:
            self._idle_looks += 1
            self._watch = self._loop.call_later(STALL_S / _LOOKS, self._look)

    def _cut_off(self) -> None:
        self.discard()
        if self._transport:
            self._transport.abort()
