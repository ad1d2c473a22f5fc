"""The app socket: commands in, entries out."""

from functools import partial

from aiohttp import WSCloseCode, web

from ..core import commands, sockets
from ..core.world import Socket
from .connection import Connection
from .live import LIVE

PATH = "/v1/apps"
# The code that the SDK does not retry.
WRONG_KEY = WSCloseCode.POLICY_VIOLATION
routes = web.RouteTableDef()


@routes.get(PATH)
async def app_socket(request: web.Request) -> web.StreamResponse:
    connection = await Connection.accept(request)
    with request.app[LIVE] as gateway:
        socket = Socket(
            gateway.world,
            gateway.world.ids.new("app"),
            lambda entry: connection.outbox.put(entry.text),
            partial(connection.close, WSCloseCode.OK, "drained"),
        )
    return await connection.serve(partial(commands.receive, socket), partial(sockets.close, socket))
