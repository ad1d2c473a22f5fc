"""Where frames start and end in a stream of bytes. Some runtimes write a byte order mark first."""

import asyncio
from codecs import BOM_UTF8
from typing import Literal, TypeAlias

from ._base import Closed

Framing: TypeAlias = Literal["lines", "content-length"]

MAX_HEADERS_SIZE = 8192
_TOO_BIG = 1009  # The code that a WebSocket closes with.


def framed(framing: Framing, message: str | bytes) -> bytes:
    if not isinstance(message, str):
        raise TypeError(f"the {framing} transport carries no binary messages")
    body = message.encode()
    if framing == "content-length":
        return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
    if b"\n" in body:
        raise ValueError("a frame on a line cannot hold a line break")
    return body + b"\n"


async def read_line(reader: asyncio.StreamReader, max_size: int) -> bytes | None:
    """The next line that is not blank, or None at the end. The last needs no line break."""
    while True:
        try:
            line = await reader.readline()
        except ValueError:
            raise _too_big(max_size) from None
        if not line:
            return None
        body = line.removesuffix(b"\n").removesuffix(b"\r")
        if len(body) > max_size:
            raise _too_big(max_size)
        if (body := body.removeprefix(BOM_UTF8)) and not body.isspace():
            return body


async def read_counted(reader: asyncio.StreamReader, max_size: int) -> bytes | None:
    """The body after the next headers, or None at the end."""
    length, size = None, 0
    while True:
        try:
            line = await reader.readline()
        except ValueError:
            raise Closed("a frame's headers are too long") from None
        if not line:
            if size:
                raise Closed("the stream ended inside a frame")
            return None
        if not (line := line.removeprefix(BOM_UTF8)).strip():
            if size:
                break
            continue
        if (size := size + len(line)) > MAX_HEADERS_SIZE:
            raise Closed("a frame's headers are too long")
        name, colon, value = line.partition(b":")
        if not colon or not name.replace(b"-", b"").isalnum():
            raise Closed(f"expected a header, got {line[:80]!r}")
        if name.lower() == b"content-length":
            value = value.strip()
            if (
                not value.isdigit()
                or len(value) > 20
                or length not in (None, int(value))
            ):
                raise Closed(f"bad Content-Length: {value[:80]!r}")
            length = int(value)
    if length is None:
        raise Closed("a frame has no Content-Length")
    if length > max_size:
        raise _too_big(max_size)
    try:
        return (await reader.readexactly(length)).removeprefix(BOM_UTF8)
    except asyncio.IncompleteReadError:
        raise Closed("the stream ended inside a frame") from None


def _too_big(max_size: int) -> Closed:
    return Closed(f"a frame is over the limit of {max_size:,} bytes", _TOO_BIG)
