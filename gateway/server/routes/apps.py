"""The app socket: commands in, entries out."""

from functools import partial

from aiohttp import WSCloseCode, web

from ...simulator.link import Link
from ..connection import Connection
from ..live import LIVE

PATH = "/v1/apps"
# The code that the SDK does not retry.
WRONG_KEY = WSCloseCode.POLICY_VIOLATION
routes = web.RouteTableDef()


@routes.get(PATH)
async def app_socket(request: web.Request) -> web.StreamResponse:
    connection = await Connection.accept(request)
    with request.app[LIVE] as gateway:
        link = Link(
            gateway.shared, lambda entry: connection.outbox.put(entry.text), connection.close
        )
        gateway.admit(link)
    return await connection.serve(link.send_text, partial(link.drop, WSCloseCode.OK))
