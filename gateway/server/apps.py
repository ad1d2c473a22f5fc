"""The app socket: commands in, entries out."""

import asyncio
from contextlib import closing, suppress
from typing import Any

from aiohttp import WSCloseCode, WSMsgType, web

from ..core import commands, sockets
from ..core.reading import MAX_FRAME_BYTES
from ..core.world import Socket
from .live import LIVE
from .outbox import Outbox

PATH = "/v1/apps"
HANDLERS = web.AppKey("handlers", set[asyncio.Task[Any]])
routes = web.RouteTableDef()


@routes.get(PATH)
async def app_socket(request: web.Request) -> web.StreamResponse:
    # Up to twice the limit, a frame gets the core's refusal; past that, the socket closes.
    ws = web.WebSocketResponse(max_msg_size=2 * MAX_FRAME_BYTES, compress=False, decode_text=False)
    await ws.prepare(request)
    live, outbox = request.app[LIVE], Outbox(request)
    with live as gateway:
        id_ = gateway.world.ids.new("app")
        socket = Socket(gateway.world, id_, lambda entry: outbox.put(entry.text), outbox.close)

    async def read() -> None:
        # The app's leaving ends the pump too.
        with suppress(ConnectionError), closing(outbox):
            async for message in ws:
                if message.type is WSMsgType.TEXT:
                    # Bytes that are not UTF-8 stay recognisable, for the core to refuse by name.
                    text = message.data.decode(errors="surrogateescape")
                    live.attempt(commands.receive, socket, text)
                elif message.type is WSMsgType.BINARY:
                    live.attempt(commands.receive, socket, message.data)
        live.attempt(sockets.close, socket)

    reader = asyncio.create_task(read())
    request.app[HANDLERS].add(request.task)
    try:
        await outbox.pump(ws.send_str)
        # With the reader gone, closing waits for the app's reply. Hanging up sooner would reset
        # the connection under an app that is still sending, and lose it its last entries.
        reader.cancel()
        await asyncio.wait([reader])
        await ws.close(message=b"drained")
    except ConnectionError:
        pass
    except asyncio.CancelledError:
        await ws.close(code=WSCloseCode.GOING_AWAY, drain=False)
        raise
    finally:
        request.app[HANDLERS].remove(request.task)
        reader.cancel()
        live.attempt(sockets.close, socket)
    return ws


async def go_away(app: web.Application) -> None:
    """Has each socket say that the server is stopping, while its connection is still there."""
    for handler in app[HANDLERS]:
        handler.cancel()


async def turn_away(request: web.Request) -> web.StreamResponse | None:
    """Closes a socket that has the wrong key with the code that the SDK does not retry."""
    ws = web.WebSocketResponse(max_msg_size=1024, timeout=1)
    if request.path != PATH or not ws.can_prepare(request):
        return None
    await ws.prepare(request)
    await ws.close(code=WSCloseCode.POLICY_VIOLATION, message=b"the key is missing or wrong")
    return ws
