"""Serves a mock on any transport. A client that reads slowly holds up only its own connection."""

import asyncio
import logging
import os
import socket
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus
from ipaddress import ip_address
from itertools import count
from typing import TypeAlias
from urllib.parse import urlsplit

from websockets import Subprotocol
from websockets.asyncio.server import ServerConnection, serve
from websockets.http11 import Request, Response

from ...errors import WiresmithError
from ...transports import Closed, Framing, Transport, adapt, stdio
from ..limits import MAX_FRAME
from .answering import Mock
from .replay import Replay
from .sending import Answer

_SECONDS_TO_CLOSE = 1
_FRAMES_IN_A_TURN = 100

Show: TypeAlias = Callable[[int, str, str | bytes], None]
"""Takes a client's number, a mark and a text."""

# The library would log a traceback for each port probe. Ours are still shown.
_logger = logging.getLogger(__name__)
_logger.addFilter(lambda record: record.msg != "opening handshake failed")


class Session:
    """One client's share of the mock. What is queued before the client comes waits for it."""

    _transport: Transport
    _show: Callable[[str, str | bytes], None]

    def __init__(self, mock: Mock, replay: Replay | None) -> None:
        self.connection = mock.connect(replay.states if replay else None)
        self._frames = deque(replay.texts if replay else ())
        self._notes: deque[str] = deque()
        self.queue(self.connection.greet())

    async def serve(self, transport: Transport, show: Callable[[str, str | bytes], None]) -> None:
        """Ends with the connection, and raises `Closed` unless that was a normal close."""
        self._transport, self._show = transport, show
        await self.flush()
        async for message in transport:
            show(">", message)
            self.queue(self.connection.receive(message))
            await self.flush()

    def queue(self, answer: Answer) -> None:
        self._notes += answer.notes
        self._frames += map(bytes.decode, answer.frames)

    async def flush(self) -> None:
        """Several tasks may flush at once: frames still leave in the order of the queue."""
        while self._notes:
            self._show("!", self._notes.popleft())
        while self._frames:
            await self._transport.send(text := self._frames.popleft())
            self._show("<", text)
            if self._frames and not len(self._frames) % _FRAMES_IN_A_TURN:
                # `send` gives other clients no turn while this one keeps up.
                await asyncio.sleep(0)


async def serve_stdio(mock: Mock, replay: Replay | None, show: Show) -> None:
    """Ends when stdin does. A spec that names no framing gets a frame on each line."""
    stated = mock.spec.protocol.connection
    framing: Framing = stated.transport if stated and stated.transport != "websocket" else "lines"
    if replay and framing == "lines":
        # In JSON, a line break can only be white space.
        replay = replay._replace(texts=[each.replace("\n", " ") for each in replay.texts])
    try:
        async with stdio(framing, MAX_FRAME) as transport:
            await Session(mock, replay).serve(transport, partial(show, 1))
    except Closed as closed:
        # A client may leave without reading what it asked for.
        if not isinstance(closed.__cause__, ConnectionError):
            raise WiresmithError(f"wiresmith mock: {closed.reason}") from None


@asynccontextmanager
async def serving(
    mock: Mock,
    host: str,
    port: int,
    show: Show,
    session_for: Callable[[ServerConnection], Session],
    origins: Collection[str] = (),
) -> AsyncIterator[str]:
    """Yields the WebSocket's URL."""
    numbers = count(1)
    clients: set[ServerConnection] = set()
    stated = mock.spec.protocol.connection
    wanted = stated.subprotocol if stated else ""

    def check_origin(client: ServerConnection, request: Request) -> Response | None:
        for origin in request.headers.get_all("Origin"):
            if not (_is_local(origin) or origin in origins or "*" in origins):
                reason = f"a page from {origin} may connect only with --allow-origin"
                show(next(numbers), "!", reason)
                return client.respond(HTTPStatus.FORBIDDEN, f"{reason}\n")
        return None

    def choose(_: ServerConnection, offered: Sequence[Subprotocol]) -> Subprotocol | None:
        # A browser fails the connection if it offers some, and none is chosen.
        return Subprotocol(wanted) if wanted in offered else next(iter(offered), None)

    async def talk(client: ServerConnection) -> None:
        tell = partial(show, next(numbers))
        tell("+", "connected")
        if wanted and client.subprotocol != wanted:
            tell("!", f"the client does not offer the spec's subprotocol, {wanted}")
        clients.add(client)
        try:
            await session_for(client).serve(adapt(client), tell)
        except Closed:
            # A client may close without waiting for answers. What it had sent is still shown.
            with suppress(Closed):
                async for message in adapt(client):
                    tell(">", message)
        finally:
            clients.discard(client)
        close = client.protocol.close_rcvd or client.protocol.close_sent
        tell("-", f"closed: {close or 'the connection was lost'}")

    listener = _listen(host, port)
    server = await serve(
        talk,
        sock=listener,
        process_request=check_origin,
        select_subprotocol=choose,
        # A client that is paused in a debugger answers no ping.
        ping_interval=None,
        close_timeout=_SECONDS_TO_CLOSE,
        compression=None,
        max_size=MAX_FRAME,
        max_queue=4,
        logger=_logger,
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
