"""The server under test, and who may be connected to."""

import logging
import re
import socket
from collections.abc import Iterator, Sequence
from ipaddress import ip_address
from urllib.parse import parse_qsl, unquote, urlsplit

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.uri import parse_uri

from ...errors import WiresmithError, printable
from ...model.connection import Connection
from ...transports import Framing
from ..limits import MAX_FRAME
from .link import ChildLink, Link, SocketLink, Unreachable
from .secrets import Secrets

_HEADER = re.compile(r"([-!#$%&'*+.^_`|~0-9A-Za-z]+):[ \t]*([\t -~]*)")
# The library's own log holds the headers.
_SILENT = logging.Logger("wiresmith.fuzz", logging.CRITICAL + 1)


class Target:
    """A URL, or a command and its arguments. `headers` are written `NAME:VALUE`.

    Raises `WiresmithError`, and connects to nothing.
    """

    def __init__(
        self,
        where: str | Sequence[str],
        headers: Sequence[str] = (),
        allow_remote: bool = False,
        connection: Connection | None = None,
    ) -> None:
        self._connection = connection
        self._link: Link | None = None
        self.is_child = not isinstance(where, str)
        """Each connection starts the server anew, which is slow."""
        self._argv = () if isinstance(where, str) else where
        self._url = where.strip() if isinstance(where, str) else "ws://localhost"
        try:
            self._uri = parse_uri(self._url)
        except (WebSocketException, ValueError):
            raise WiresmithError("the URL must look like ws://HOST:PORT/PATH, or wss://") from None
        self._headers = [_header(text, number) for number, text in enumerate(headers, 1)]
        if self._argv and headers:
            raise WiresmithError("--header is for a URL; a command has no handshake")
        self.secrets = Secrets()
        self.hide, self.holds_secret = self.secrets.hide, self.secrets.holds
        for each in self._credentials():
            self.secrets.add_credential(each)
        parts = urlsplit(self._url)
        self.name = printable(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")
        """The URL with no credentials or query."""
        if self._argv:
            self.name = printable(self._argv[0])
        self.is_loopback = self._uri.host == "localhost" or _is_loopback(self._uri.host)
        if not self.is_loopback and not allow_remote:
            raise WiresmithError(
                f"{self.name} is not on loopback, and random commands have effects; "
                "pass --allow-remote if this server is yours to test"
            )

    def connect(self, timeout: float) -> Link:
        """Follows no redirect, and takes no proxy to loopback. A command is started anew."""
        try:
            self._link = link = self._new_link(timeout)
            try:
                link.open()
            except BaseException:
                link.close()
                raise
            return link
        except InvalidStatus as error:
            status = error.response.status_code
            reason = f"it answered with HTTP {status}"
            reason += "; redirects are not followed" if 300 <= status < 400 else ""
        except (OSError, WebSocketException, ValueError, ImportError) as error:
            reason = self.hide(getattr(error, "strerror", None) or str(error))
        verb = "run" if self._argv else "connect to"
        raise Unreachable(f"cannot {verb} {self.name}: {printable(reason)}")

    def close(self) -> None:
        """Ends the latest connection, which an error or Ctrl-C may have left open."""
        if self._link:
            self._link.close()

    def _new_link(self, timeout: float) -> Link:
        connection = self._connection
        if self._argv:
            is_counted = connection and connection.transport == "content-length"
            has_run = isinstance(self._link, ChildLink) and self._link.has_run
            framing: Framing = "content-length" if is_counted else "lines"
            return ChildLink(timeout, self._argv, framing, has_run)
        return SocketLink(
            timeout,
            self._url,
            **{"sock": self._loopback_socket(timeout)} if self.is_loopback else {},
            additional_headers=self._headers,
            subprotocols=[connection.subprotocol]
            if connection and connection.subprotocol
            else None,
            close_timeout=0.2,
            ping_interval=None,
            compression=None,
            max_size=MAX_FRAME,
            max_queue=4096,
            logger=_SILENT,
        )

    def lacks(self) -> Iterator[str]:
        """What the spec's handshake requires, and was not given. A test server may not need it."""
        if self._argv or not (connection := self._connection):
            return
        headers = {name.lower() for name, _ in self._headers}
        headers |= {"authorization"} if self._uri.user_info else set()
        for each in connection.headers:
            if not each.optional and each.name.lower() not in headers:
                yield f"the header {each.name}; give it with --header '{each.name}:VALUE'"
        query = dict(parse_qsl(self._uri.query, keep_blank_values=True))
        for each in connection.query:
            if not each.optional and each.name not in query:
                yield f"the parameter {each.name}; add {each.name}=VALUE to the URL's query"
        for each in connection.parameters:
            if f"{{{each.name}}}" in self._url:
                yield f"the parameter {each.name}; put its value in place of {{{each.name}}}"

    def _credentials(self) -> Iterator[str]:
        for _, value in self._headers:
            yield from (value, value.partition(" ")[2])
        if login := self._uri.user_info:
            yield from (*login, *map(unquote, login), ":".join(login))
        yield self._uri.query
        yield from (value for _, value in parse_qsl(self._uri.query))

    def _loopback_socket(self, timeout: float) -> socket.socket:
        # The name is not looked up, so no resolver can lead elsewhere.
        host, port = self._uri.host, self._uri.port
        try:
            opened = socket.create_connection(
                ("127.0.0.1" if host == "localhost" else host, port), timeout
            )
        except ConnectionRefusedError as refused:
            if host != "localhost":
                raise
            try:
                opened = socket.create_connection(("::1", port), timeout)
            except OSError:
                raise refused from None
        opened.settimeout(None)
        return opened


def _header(text: str, number: int) -> tuple[str, str]:
    if not (found := _HEADER.fullmatch(text.strip())):
        raise WiresmithError(f"--header number {number} must be NAME:VALUE, in ASCII on one line")
    return found[1], found[2]


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return False
