"""One WebSocket, an app's or a caller's: reading it, writing it in order, and closing it."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, Self

from aiohttp import WSCloseCode, WSMsgType, web

from ..core.base.limits import MAX_FRAME_BYTES
from .live import LIVE
from .outbox import Outbox

_MAX_REASON_BYTES = 123  # RFC 6455, section 5.5


class Connection:
    def __init__(self, request: web.Request, ws: web.WebSocketResponse[Any]) -> None:
        self.ws = ws
        self.outbox = Outbox(request)
        self._request = request
        self._close_status: tuple[int, str] | None = None

    @classmethod
    async def accept(cls, request: web.Request) -> Self:
        # Up to twice the limit, a frame gets the core's refusal; past that, the socket closes.
        ws = web.WebSocketResponse(
            max_msg_size=2 * MAX_FRAME_BYTES, compress=False, decode_text=False
        )
        await ws.prepare(request)
        return cls(request, ws)

    def close(self, code: int, reason: str) -> None:
        """Closes once the queue is sent, with the first code given. 1006 sends no close frame."""
        self._close_status = self._close_status or (code, reason)
        self.outbox.close()

    async def refuse(self, code: int, reason: str) -> web.StreamResponse:
        """Closes in place of serving."""
        self.close(code, reason)
        await self._send_close()
        return self.ws

    async def serve(
        self, receive: Callable[[str | bytes], object], on_disconnect: Callable[[], object]
    ) -> web.StreamResponse:
        """Runs until either side closes. `on_disconnect` may be called twice."""
        ws, live = self.ws, self._request.app[LIVE]

        async def read() -> None:
            # The peer's leaving ends the pump too.
            with suppress(ConnectionError), closing(self.outbox):
                async for message in ws:
                    if message.type is WSMsgType.TEXT:
                        # Bytes that are not UTF-8 stay recognisable, to be refused by name.
                        live.attempt(receive, message.data.decode(errors="surrogateescape"))
                    elif message.type is WSMsgType.BINARY:
                        live.attempt(receive, message.data)
            live.attempt(on_disconnect)

        reader = asyncio.create_task(read())
        try:
            await self.outbox.pump(ws.send_str)
            # With the reader gone, closing waits for the peer's reply. Hanging up sooner would
            # reset the connection under one that is still sending, and lose it its last entries.
            reader.cancel()
            await asyncio.wait([reader])
            await self._send_close()
        except ConnectionError:
            pass
        except asyncio.CancelledError:
            await ws.close(code=WSCloseCode.GOING_AWAY, drain=False)
            raise
        finally:
            reader.cancel()
            live.attempt(on_disconnect)
        return ws

    async def _send_close(self) -> None:
        code, reason = self._close_status or (WSCloseCode.OK, "")
        if code != WSCloseCode.ABNORMAL_CLOSURE:
            fitting = reason.encode()[:_MAX_REASON_BYTES].decode(errors="ignore")
            await self.ws.close(code=code, message=fitting.encode())
        elif transport := self._request.transport:
            transport.close()


async def turn_away(request: web.Request, code: int) -> web.StreamResponse | None:
    """Closes a socket that has the wrong key, if the request is for a socket."""
    ws = web.WebSocketResponse(max_msg_size=1024, timeout=1)
    if not ws.can_prepare(request):
        return None
    await ws.prepare(request)
    await ws.close(code=code, message=b"the key is missing or wrong")
    return ws
