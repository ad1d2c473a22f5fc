"""Listening: the routes, behind the key."""

import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler

from pinecall_wire import WireError

from ..core.commands import MAX_FRAME_BYTES
from ..core.refusals import Impossible, Refusal
from . import api, apps, logs, sim
from .live import LIVE, Live
from .requests import HttpRefusal


def new_key() -> str:
    return f"pk_{secrets.token_urlsafe(24)}"


@asynccontextmanager
async def listening(live: Live, host: str, port: int) -> AsyncIterator[str]:
    """Serves within the block, and gives the URL."""
    app = web.Application(middlewares=[_guard], client_max_size=MAX_FRAME_BYTES)
    app[LIVE] = live
    for module in (apps, logs, api, sim):
        app.add_routes(module.routes)
    # Sockets and streams never finish by themselves, so there is nothing to wait for at the end.
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # One socket, so that with port 0 a name with two addresses does not get two ports.
    with socket.create_server((host, port), family=family) as listener:
        await runner.setup()
        try:
            await web.SockSite(runner, listener, backlog=4096).start()
            yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        finally:
            await runner.cleanup()
            live.stop()


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    key = request.app[LIVE].key.encode()
    right = secrets.compare_digest(given.strip().encode(errors="replace"), key)
    if scheme.lower() != "bearer" or not right:
        if (closed := await apps.turn_away(request)) is not None:
            return closed
        return _refusal(401, "send the header `Authorization: Bearer KEY`, with this gateway's key")
    try:
        return await handler(request)
    except HttpRefusal as refusal:
        return _refusal(refusal.status, str(refusal))
    except WireError as error:
        return _refusal(400, str(error))
    except (Refusal, Impossible) as error:
        return _refusal(409, str(error))
    except web.HTTPClientError as error:
        return _refusal(error.status, error.text or error.reason)


def _refusal(status: int, detail: str) -> web.Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return web.json_response({"detail": detail}, status=status, headers=challenge)
