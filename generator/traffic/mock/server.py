"""Serves a mock over WebSocket. A client that reads slowly holds up only its own connection."""

import asyncio
import logging
import os
import socket
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from ipaddress import ip_address
from itertools import count
from urllib.parse import urlsplit

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from ...errors import WiresmithError
from ..limits import MAX_FRAME
from .answering import Mock
from .replay import Replay

_SECONDS_TO_CLOSE = 1
_FRAMES_IN_A_TURN = 100


@asynccontextmanager
async def serving(
    mock: Mock,
    host: str,
    port: int,
    show: Callable[[int, str, str], None],
    replay: Replay | None = None,
    origins: Collection[str] = (),
) -> AsyncIterator[str]:
    """Yields the URL. `show` takes a client's number, a mark and a text."""
    numbers = count(1)
    clients: set[ServerConnection] = set()

    def check_origin(client: ServerConnection, request: Request) -> Response | None:
        for origin in request.headers.get_all("Origin"):
            if not (_is_local(origin) or origin in origins or "*" in origins):
                reason = f"a page from {origin} may connect only with --allow-origin"
                show(next(numbers), "!", reason)
                return client.respond(HTTPStatus.FORBIDDEN, f"{reason}\n")
        return None

    async def talk(client: ServerConnection) -> None:
        number, connection = next(numbers), mock.connect(replay.states if replay else None)
        clients.add(client)
        show(number, "+", "connected")
        try:
            for index, text in enumerate(replay.texts if replay else (), 1):
                show(number, "<", text)
                await client.send(text)
                if not index % _FRAMES_IN_A_TURN:
                    # `send` gives other clients no turn while this one keeps up.
                    await asyncio.sleep(0)
            while True:
                message = await client.recv()
                show(number, ">", message if isinstance(message, str) else repr(message[:100]))
                frames, notes = connection.receive(message)
                for note in notes:
                    show(number, "!", note)
                for frame in frames:
                    await client.send(frame, text=True)
                    show(number, "<", frame.decode())
        except ConnectionClosed as closed:
            show(number, "-", f"closed: {closed.rcvd or closed.sent or 'the connection was lost'}")
        finally:
            clients.discard(client)

    # The library would log a traceback for each port probe. Ours are still shown.
    logger = logging.getLogger(__name__)
    logger.addFilter(lambda record: record.msg != "opening handshake failed")
    listener = _listen(host, port)
    server = await serve(
        talk,
        sock=listener,
        process_request=check_origin,
        # A client that is paused in a debugger answers no ping.
        ping_interval=None,
        close_timeout=_SECONDS_TO_CLOSE,
        compression=None,
        max_size=MAX_FRAME,
        max_queue=4,
        logger=logger,
    )
    try:
        address, port = listener.getsockname()[:2]
        if ip_address(address).is_unspecified:
            address = "::1" if ":" in address else "127.0.0.1"
        yield f"ws://{f'[{address}]' if ':' in address else address}:{port}"
    finally:
        server.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(server.wait_closed(), _SECONDS_TO_CLOSE)
        for client in clients:
            client.transport.abort()


def _listen(host: str, port: int) -> socket.socket:
    """Opens just one socket: a host name with two addresses would otherwise get two ports."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0])
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else "no such host"
        raise WiresmithError(f"wiresmith mock: cannot listen on {host}:{port}: {reason}") from None
    # Accepted sockets inherit it. Without it, the second frame of an answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_local(origin: str) -> bool:
    try:
        host = urlsplit(origin).hostname or ""
        return host.rpartition(".")[2] == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
