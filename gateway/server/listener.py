"""Starts the HTTP server, checks the key, and turns exceptions into statuses."""

import asyncio
import logging
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from pinecall_wire import WireError

from ..core.base.limits import MAX_FRAME_BYTES
from ..core.base.refusals import Impossible, Refusal
from ..simulator.gateway import LOGGER
from .connection import turn_away
from .live import LIVE, Live
from .requests import HttpRefusal
from .routes import ROUTES, apps, chat

# Malformed HTTP is answered with a 400 that says why, and is not worth logging.
_MALFORMED = (HttpProcessingError, web.RequestPayloadError)
_HANDLERS = web.AppKey("handlers", set[asyncio.Task[None]])
_HTTP_LOGGER = logging.getLogger(f"{LOGGER.name}.http")
_HTTP_LOGGER.addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], _MALFORMED))
)
_STATUSES = {"bad_shape": 400, "refused": 403}
_WRONG_KEY_CODES = {apps.PATH: apps.WRONG_KEY, chat.PATH: chat.WRONG_KEY}


def new_key() -> str:
    return f"pk_{secrets.token_urlsafe(24)}"


@asynccontextmanager
async def listening(live: Live, host: str, port: int) -> AsyncIterator[str]:
    """Serves within the block, and gives the URL."""
    app = web.Application(
        middlewares=[_track, _refuse, _require_key], client_max_size=MAX_FRAME_BYTES
    )
    app[LIVE], app[_HANDLERS] = live, set()
    app.on_shutdown.append(_end_handlers)
    app.add_routes(ROUTES)
    # Sockets and streams never finish by themselves, so there is nothing to wait for at the end.
    runner = web.AppRunner(
        app, logger=_HTTP_LOGGER, access_log=None, handler_cancellation=True, shutdown_timeout=0.01
    )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # One socket, so that with port 0 a name with two addresses does not get two ports.
    with socket.create_server((host, port), family=family) as listener:
        await runner.setup()
        try:
            await web.SockSite(runner, listener, backlog=4096).start()
            yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        finally:
            connections = runner.server.connections if runner.server else []
            transports = [each.transport for each in connections if each.transport]
            await runner.cleanup()
            # A reader that has stalled would keep its connection open for ever.
            for transport in transports:
                if transport.get_write_buffer_size():
                    transport.abort()
            await asyncio.sleep(0)
            live.stop()


@web.middleware
async def _track(request: web.Request, handler: Handler) -> web.StreamResponse:
    request.app[_HANDLERS].add(request.task)
    try:
        return await handler(request)
    finally:
        request.app[_HANDLERS].discard(request.task)


async def _end_handlers(app: web.Application) -> None:
    """Lets each socket say that the server is stopping, while its connection is still there.

    It waits for them, since aiohttp prints a traceback if one ends just as its own wait does.
    """
    if handlers := set(app[_HANDLERS]):
        for handler in handlers:
            handler.cancel()
        await asyncio.wait(handlers, timeout=1)


@web.middleware
async def _require_key(request: web.Request, handler: Handler) -> web.StreamResponse:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    key = request.app[LIVE].key.encode()
    right = secrets.compare_digest(given.strip().encode(errors="replace"), key)
    if not ((scheme.lower() == "bearer" and right) or _has_log_token(request, "tenant")):
        if _has_log_token(request, "public"):
            # Serving the whole log would show the public what only the tenant may see.
            return _refusal(403, 'this gateway has no public view; dial with "log": "tenant"')
        code = _WRONG_KEY_CODES.get(request.path)
        if code and (closed := await turn_away(request, code)) is not None:
            return closed
        return _refusal(401, "send the header `Authorization: Bearer KEY`, with this gateway's key")
    return await handler(request)


def _has_log_token(request: web.Request, view: str) -> bool:
    """A log token allows GET requests about one call, and nothing else."""
    call, token = request.match_info.get("call"), request.query.get("token")
    if request.method != "GET" or not call or not token:
        return False
    expected = request.app[LIVE].log_token(call, view)
    return secrets.compare_digest(token.encode(errors="replace"), expected.encode())


@web.middleware
async def _refuse(request: web.Request, handler: Handler) -> web.StreamResponse:
    pinecalls_route = request.path.startswith("/v1/")
    try:
        return await handler(request)
    except HttpRefusal as refusal:
        return _refusal(refusal.status, str(refusal))
    except WireError as error:
        return _refusal(422 if pinecalls_route else 400, str(error))
    except Refusal as refusal:
        return _refusal(_STATUSES.get(refusal.code, 409) if pinecalls_route else 409, str(refusal))
    except Impossible as error:
        return _refusal(409, str(error))
    except web.HTTPClientError as error:
        response = _refusal(error.status, error.text or error.reason)
        if "Allow" in error.headers:
            response.headers["Allow"] = error.headers["Allow"]
        return response
    except _MALFORMED as error:
        return _refusal(400, f"the body cannot be read: {error}")
    except (asyncio.CancelledError, GeneratorExit):
        raise
    except BaseException as error:
        left = not request.transport or request.transport.is_closing()
        if not (left and isinstance(error, ConnectionError)):
            LOGGER.exception("%s %r raised, and serving goes on", request.method, request.path)
        return _refusal(500, f"the step raised {error!r}")


def _refusal(status: int, detail: str) -> web.Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return web.json_response({"detail": detail}, status=status, headers=challenge)
