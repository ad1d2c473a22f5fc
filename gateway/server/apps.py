"""The app socket: commands in, entries out."""

import asyncio
from contextlib import suppress

from aiohttp import WSCloseCode, WSMsgType, web

from ..core import commands, sockets
from ..core.state import Socket
from .live import LIVE
from .outbox import Outbox

PATH = "/v1/apps"
routes = web.RouteTableDef()


@routes.get(PATH)
async def app_socket(request: web.Request) -> web.StreamResponse:
    # Up to twice the limit, a frame gets the core's refusal; past that, the socket closes.
    ws = web.WebSocketResponse(
        max_msg_size=2 * commands.MAX_FRAME_BYTES, compress=False, decode_text=False
    )
    await ws.prepare(request)
    live, outbox = request.app[LIVE], Outbox(request)
    with live as gateway:
        world = gateway.world
        socket = Socket(world.ids.new("app"), lambda entry: outbox.put(entry.text), outbox.close)

    async def write() -> None:
        with suppress(ConnectionError):
            await outbox.pump(ws.send_str)
            await ws.close(message=b"drained")

    writer = asyncio.create_task(write())
    try:
        async for message in ws:
            with live:
                if message.type is WSMsgType.TEXT:
                    # Bytes that are not UTF-8 stay recognisable, for the core to refuse by name.
                    commands.receive(world, socket, message.data.decode(errors="surrogateescape"))
                elif message.type is WSMsgType.BINARY:
                    commands.receive(world, socket, message.data)
        if not socket.open:
            await writer
    except asyncio.CancelledError:
        writer.cancel()
        await ws.close(code=WSCloseCode.GOING_AWAY, drain=False)
        raise
    finally:
        writer.cancel()
        with live:
            sockets.close(world, socket)
    return ws


async def turn_away(request: web.Request) -> web.StreamResponse | None:
    """Closes a socket that has the wrong key with the code that the SDK does not retry."""
    ws = web.WebSocketResponse(max_msg_size=1024, timeout=1)
    if request.path != PATH or not ws.can_prepare(request):
        return None
    await ws.prepare(request)
    await ws.close(code=WSCloseCode.POLICY_VIOLATION, message=b"the key is missing or wrong")
    return ws
