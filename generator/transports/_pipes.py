"""Frames over two open files, one for each direction."""

import asyncio
import os
import socket
import stat
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import IO, TypeAlias

from ._base import Closed
from ._framing import MAX_HEADERS_SIZE, Framing, framed, read_counted, read_line

_Write: TypeAlias = Callable[[bytes], Awaitable[None]]


@dataclass
class Pipes:
    framing: Framing
    max_size: int
    reader: asyncio.StreamReader
    write: _Write
    check_peer: Callable[[], Awaitable[None]] | None = None
    """Called when a pipe ends, to raise a `Closed` that says why."""
    closed: bool = False

    async def send(self, message: str | bytes, /) -> None:
        try:
            if not self.closed:
                await self.write(framed(self.framing, message))
        except OSError as error:
            if self.check_peer:
                await self.check_peer()
            raise Closed("the peer no longer reads") from error
        # Closing wakes a write that was waiting, as if it had succeeded.
        if self.closed:
            raise Closed

    async def __aiter__(self) -> AsyncIterator[str | bytes]:
        read = read_line if self.framing == "lines" else read_counted
        try:
            while (body := await read(self.reader, self.max_size)) is not None:
                try:
                    frame: str | bytes = body.decode()
                except UnicodeDecodeError:
                    frame = (
                        body  # The codec will refuse it, and the connection goes on.
                    )
                yield frame
        except Closed:
            if self.check_peer and self.reader.at_eof():
                await self.check_peer()
            raise
        except OSError as error:
            raise Closed(str(error)) from error
        if self.check_peer:
            await self.check_peer()


@asynccontextmanager
async def pipes(
    source: IO[bytes], sink: IO[bytes], framing: Framing, max_size: int
) -> AsyncGenerator[Pipes, None]:
    """Closes both files at the end."""
    reader = asyncio.StreamReader(max(max_size + len(b"\r\n"), MAX_HEADERS_SIZE))
    # asyncio takes input on the file that it writes for a close, so one socket cannot be both.
    direct = _is_pipe(source) and _is_pipe(sink)
    direct = direct and not os.path.sameopenfile(source.fileno(), sink.fileno())
    with ExitStack() as stack:
        write = await (_on_the_loop if direct else _on_threads)(
            source, sink, reader, stack
        )
        opened = Pipes(framing, max_size, reader, write)
        try:
            yield opened
        finally:
            opened.closed = True


def _is_pipe(file: IO[bytes]) -> bool:
    mode = os.fstat(file.fileno()).st_mode
    return os.name == "posix" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


async def _on_the_loop(
    source: IO[bytes], sink: IO[bytes], reader: asyncio.StreamReader, stack: ExitStack
) -> _Write:
    loop = asyncio.get_running_loop()
    try:
        reading, _ = await loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reader), source
        )
    except BaseException:
        sink.close()
        raise
    stack.callback(reading.close)
    writing, protocol = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), sink
    )
    stack.callback(lambda: None if writing.is_closing() else writing.abort())
    # With no buffer to wait in, a frame that `send` has returned from cannot be lost at the end.
    writing.set_write_buffer_limits(0)
    writer = asyncio.StreamWriter(writing, protocol, None, loop)

    async def write(data: bytes) -> None:
        if writing.is_closing():
            raise BrokenPipeError
        writing.write(data)
        await writer.drain()

    return write


async def _on_threads(
    source: IO[bytes], sink: IO[bytes], reader: asyncio.StreamReader, stack: ExitStack
) -> _Write:
    """For what the loop cannot watch: a file, a terminal, or a pipe on Windows."""
    loop = asyncio.get_running_loop()
    writing = ThreadPoolExecutor(1)
    stack.callback(writing.shutdown, wait=False)
    stack.callback(writing.submit, sink.close)
    ours, theirs = socket.socketpair()

    def relay() -> None:
        with suppress(ConnectionError), theirs, source:
            while chunk := source.read(65536):
                theirs.sendall(chunk)

    def write_all(data: bytes) -> None:
        while data:
            data = data[sink.write(data) :]

    # A daemon, since nothing can interrupt a read from a terminal.
    threading.Thread(target=relay, daemon=True).start()
    reading, _ = await loop.create_connection(
        lambda: asyncio.StreamReaderProtocol(reader), sock=ours
    )
    stack.callback(reading.close)
    return lambda data: loop.run_in_executor(writing, write_all, data)
