"""What waits to be sent to one reader. The core never waits, so one that stalls is cut off."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from aiohttp import web

MAX_QUEUED_CHARS = 16 * 2**20


class Outbox:
    def __init__(self, request: web.Request) -> None:
        self._transport = request.transport
        self._texts: deque[str] = deque()
        self._chars = 0
        self._closed = False
        self._wake: asyncio.Future[None] | None = None

    def put(self, text: str) -> None:
        if self._closed:
            return
        self._texts.append(text)
        self._chars += len(text)
        if self._wake:
            self._rouse()
        # A burst that the reader has had no chance to take yet is not its fault.
        elif self._chars > MAX_QUEUED_CHARS and self._transport:
            self._texts.clear()
            self.close()
            self._transport.abort()

    def close(self) -> None:
        """What is queued is still sent."""
        self._closed = True
        self._rouse()

    def _rouse(self) -> None:
        if self._wake and not self._wake.done():
            self._wake.set_result(None)

    async def pump(self, send: Callable[[str], Awaitable[object]]) -> None:
        """Sends in order, until the outbox is closed and empty."""
        while self._texts or not self._closed:
            if self._texts:
                text = self._texts.popleft()
                self._chars -= len(text)
                await send(text)
            else:
                self._wake = asyncio.get_running_loop().create_future()
                await self._wake
                self._wake = None
