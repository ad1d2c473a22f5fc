"""The server under test: who may be connected to, and which text must never be shown."""

import json
import logging
import re
import socket
from base64 import b64encode
from collections.abc import Iterator, Sequence
from ipaddress import ip_address
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.uri import parse_uri

from ...errors import WiresmithError, printable
from ...model.connection import Connection
from ..limits import MAX_FRAME
from .link import ChildLink, Link, SocketLink, Unreachable

_HEADER = re.compile(r"([-!#$%&'*+.^_`|~0-9A-Za-z]+):[ \t]*([\t -~]*)")
_HIDDEN = "[hidden]"
# A message may cut a value short, so any run of this many of a secret's characters is hidden.
_RUN = 8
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
        self._secrets = {form for each in self._plain_secrets() if each for form in _forms(each)}
        self._runs = {
            each[at : at + _RUN] for each in self._secrets for at in range(len(each) - _RUN + 1)
        }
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
        raise Unreachable(f"cannot connect to {self.name}: {printable(reason)}")

    def close(self) -> None:
        """Ends the latest connection, which an error or Ctrl-C may have left open."""
        if self._link:
            self._link.close()

    def _new_link(self, timeout: float) -> Link:
        connection = self._connection
        if self._argv:
            is_counted = connection and connection.transport == "content-length"
            return ChildLink(timeout, self._argv, "content-length" if is_counted else "lines")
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

    def holds_secret(self, text: str) -> bool:
        return any(secret in text for secret in self._secrets if len(secret) >= _RUN)

    def hide(self, text: str) -> str:
        """The text without header values or the URL's credentials, whole or in part."""
        spans = [
            (at, at + _RUN)
            for at in range(len(text) if self._runs else 0)
            if text[at : at + _RUN] in self._runs
        ]
        for secret in self._secrets:
            if len(secret) < _RUN:
                # A value such as 1 would otherwise be found inside every other number.
                pattern = (
                    re.escape(secret) if len(secret) > 3 else rf"(?<!\w){re.escape(secret)}(?!\w)"
                )
                spans += (found.span() for found in re.finditer(pattern, text))
            for cut in re.finditer(r"\.\.\.|…", text):
                starts = (secret[:length] for length in range(2, _RUN))
                spans += (
                    (cut.start() - len(each), cut.start())
                    for each in starts
                    if text.endswith(each, 0, cut.start())
                )
        pieces, end = [], -1
        for start, stop in sorted(spans):
            if start > end:
                pieces += [text[max(end, 0) : start], _HIDDEN]
            end = max(end, stop)
        return "".join([*pieces, text[max(end, 0) :]])

    def _plain_secrets(self) -> Iterator[str]:
        for _, value in self._headers:
            yield value
            # The token after a scheme, and each value of a cookie.
            yield value.partition(" ")[2]
            yield from re.findall(r"=([^;,=\s]+)", value)
        parts = urlsplit(self._url)
        for each in (parts.username or "", parts.password or ""):
            yield from (each, unquote(each))
        if self._uri.user_info:
            yield b64encode(":".join(self._uri.user_info).encode()).decode()
        yield parts.query
        yield from (value for _, value in parse_qsl(parts.query))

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


def _forms(secret: str) -> set[str]:
    """As a server may echo it, and as a message may quote that."""
    as_json = json.dumps(secret)[1:-1]
    return {secret, as_json, repr(secret)[1:-1], repr(as_json)[1:-1], quote(secret, safe="")}
