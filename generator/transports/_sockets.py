"""WebSockets: opening one, and taking one that another library opened."""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from ._base import Closed, Transport
from ._pipes import Pipes

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_NORMAL_CODES = (1000, 1001, 1005)


def adapt(socket: object, subprotocol: str = "") -> Transport:
    """Takes a socket of `websockets`, Starlette or FastAPI, or any other `Transport`.

    One of Starlette's is accepted if it is not yet, with `subprotocol` if the peer offers it.
    """
    # Only with stdio.
    if isinstance(socket, Pipes):
        return socket
    if isinstance(socket, _Socket | _StarletteSocket):
        return socket
    if hasattr(socket, "application_state"):
        return _StarletteSocket(socket, subprotocol)
    if hasattr(socket, "send") and hasattr(socket, "__aiter__"):
        return _Socket(socket)
    kind = f"{type(socket).__module__}.{type(socket).__qualname__}"
    raise TypeError(
        f"expected an open asyncio socket, with `send` and `async for`, got {kind}"
    )


class _Socket:
    def __init__(self, socket: Any) -> None:
        self._socket = socket

    async def send(self, message: str | bytes, /) -> None:
        try:
            await self._socket.send(message)
        except Exception as error:
            raise _closed(error) from error

    async def __aiter__(self) -> AsyncIterator[str | bytes]:
        try:
            async for message in self._socket:
                yield message
        except Exception as error:
            raise _closed(error) from error


def _closed(error: Exception) -> Closed:
    if isinstance(error, Closed):
        return Closed(error.reason, error.code)
    if not hasattr(error, "rcvd_then_sent"):
        return Closed(str(error))
    # An error of `websockets` has each side's close frame. The first one says why.
    ended: Any = error
    close = ended.rcvd if ended.rcvd_then_sent else ended.sent or ended.rcvd
    return Closed(close.reason, int(close.code)) if close else Closed(str(error), 1006)


class _StarletteSocket:
    def __init__(self, socket: Any, subprotocol: str) -> None:
        self._socket = socket
        offered = subprotocol in socket.scope.get("subprotocols", ())
        self._subprotocol = subprotocol if offered else None
        self._accepting = asyncio.Lock()

    async def _accept(self) -> None:
        async with self._accepting:
            if self._socket.application_state.name == "CONNECTING":
                await self._socket.accept(self._subprotocol)

    async def send(self, message: str | bytes, /) -> None:
        kind = "text" if isinstance(message, str) else "bytes"
        try:
            await self._accept()
            await self._socket.send({"type": "websocket.send", kind: message})
        except Exception as error:
            raise Closed(str(error), getattr(error, "code", None)) from error

    async def __aiter__(self) -> AsyncIterator[str | bytes]:
        await self._accept()
        while (event := await self._socket.receive())["type"] == "websocket.receive":
            yield event["bytes"] if event.get("text") is None else event["text"]
        if (code := event.get("code", 1005)) not in _NORMAL_CODES:
            raise Closed(event.get("reason") or "", int(code))


@asynccontextmanager
async def websocket(
    address: str,
    parameters: Mapping[str, object],
    headers: Mapping[str, object],
    subprotocol: str,
    max_size: int,
    *,
    url: str | None = None,
) -> AsyncGenerator[Transport, None]:
    """Connects to the spec's `address`, or to `url` in its place. A value of None is left out."""
    try:
        from websockets import Subprotocol
        from websockets.asyncio.client import connect
    except ImportError as error:
        hint = "connect needs websockets: install this package with its extra, [websockets]"
        raise ImportError(hint) from error

    class ConnectWithoutRedirects(connect):
        """A redirect would take the headers, and so an API key, to another host."""

        def process_redirect(self, exc: Exception) -> Exception:
            return exc

    fields = _texts(headers)
    for name, value in fields.items():
        if not (value.isascii() and value.isprintable()):
            raise ValueError(f"the header {name} takes only printable ASCII")
    async with ConnectWithoutRedirects(
        _url(address, url, _texts(parameters)),
        additional_headers=fields,
        subprotocols=[Subprotocol(subprotocol)] if subprotocol else None,
        max_size=max_size,
    ) as socket:
        try:
            yield _Socket(socket)
        finally:
            await asyncio.gather(socket.close(), _discard(_Socket(socket)))


async def _discard(transport: Transport) -> None:
    """A close waits for the peer's answer, which comes after all the frames that are unread."""
    with suppress(Closed):
        async for _ in transport:
            pass


def _url(address: str, url: str | None, parameters: dict[str, str]) -> str:
    def fill(placeholder: re.Match[str]) -> str:
        # Even when encoded, dots would lead to another path.
        if parameters.get(placeholder[1], "") in ("", ".", ".."):
            raise ValueError(
                f"the address needs {placeholder[1]}, which cannot be empty, . or .."
            )
        return quote(parameters[placeholder[1]], safe="")

    path, given = urlsplit(address).path, urlsplit(url or address)
    # A bare host has no place for the path's values, which would be lost.
    if given.path in ("", "/") and parameters.keys() & _PLACEHOLDER.findall(path):
        url = given._replace(path=path).geturl()
    parts = urlsplit(_PLACEHOLDER.sub(fill, url or address))
    if parts.scheme not in ("ws", "wss"):
        raise ValueError("connect needs a URL that starts with ws:// or wss://")
    named = _PLACEHOLDER.findall(url or address)
    for name in _PLACEHOLDER.findall(address):
        if name in parameters and name not in named:
            raise ValueError(
                f"the URL has no place for {name}; write {{{name}}} in it, or give no value"
            )
    query = urlencode(
        {k: v for k, v in parameters.items() if k not in named}, quote_via=quote
    )
    return parts._replace(query="&".join(filter(None, (parts.query, query)))).geturl()


def _texts(values: Mapping[str, object]) -> dict[str, str]:
    return {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in values.items()
        if value is not None
    }
