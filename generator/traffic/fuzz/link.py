"""One connection to the server, as blocking calls over a `Transport`.

Each link has an event loop of its own, which runs only during a call.
"""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from io import BufferedReader, RawIOBase
from typing import IO, Any

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from ...errors import WiresmithError, printable
from ...transports import Closed, Framing, Transport, adapt, child
from ..limits import MAX_FRAME

_MAX_QUEUE = 4096
_STDERR_LINES, _LINE_BYTES = 10, 500


class Unreachable(WiresmithError):
    pass


class Link:
    """`patience` is the seconds that the server has to start, and to take a frame."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        # `Runner.run` would set a signal handler at each call, which costs more than a frame.
        self._loop = self._runner.get_loop()
        self._stack = AsyncExitStack()
        self._frames: asyncio.Queue[str | bytes] = asyncio.Queue(_MAX_QUEUE)
        self._news = self._loop.create_future()
        self._end: Closed | None = None
        self.in_good_order = False
        """The server ended it, with the close code 1000 or the exit status 0."""

    def open(self) -> None:
        self._transport = self._loop.run_until_complete(self._open())
        self._reading = self._loop.create_task(self._read())

    def send(self, text: str) -> None:
        """Never raises `Closed`: `receive` tells of it, after the frames that came before."""
        if not self._end:
            self._loop.run_until_complete(self._send(text))

    def receive(self, timeout: float) -> str | bytes:
        """Raises `TimeoutError`, or `Closed` with a `reason` that can stand in a report."""
        if self._frames.empty() and not self._end:
            self._news = self._loop.create_future()
            timer = self._loop.call_later(timeout, self._wake)
            self._loop.run_until_complete(self._news)
            timer.cancel()
        if self._frames.empty():
            raise self._end or TimeoutError
        return self._frames.get_nowait()

    def flush(self, timeout: float) -> None:
        """Waits for what the server has written so far, where the transport can tell."""

    def stderr(self) -> str:
        """A child's last lines under a heading, to end a message with. They may hold secrets."""
        return ""

    def close(self) -> None:
        if not self._loop.is_closed():
            with self._runner:
                # Ctrl-C may have left a stop behind, or ended a task with nobody to tell.
                self._loop.set_exception_handler(lambda *_: None)
                self._loop.stop()
                self._loop.run_forever()
                self._loop.run_until_complete(self._stack.aclose())

    async def _open(self) -> Transport:
        raise NotImplementedError

    def _ending(self, error: Closed | None) -> Closed:
        raise NotImplementedError

    async def _send(self, text: str) -> None:
        try:
            async with asyncio.timeout(self._patience):
                with suppress(Closed):
                    await self._transport.send(text)
        except TimeoutError:
            self._end = self._end or Closed(f"it read nothing for {self._patience:g} s")

    async def _read(self) -> None:
        error = None
        try:
            async for frame in self._transport:
                await self._frames.put(frame)
                self._wake()
        except Closed as closed:
            error = closed
        self._end = self._end or self._ending(error)
        self._wake()

    def _wake(self) -> None:
        if not self._news.done():
            self._news.set_result(None)


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """A redirect would take the headers and the commands to another server."""
        return exc


class SocketLink(Link):
    """`options` are those of `websockets`."""

    def __init__(self, patience: float, url: str, **options: Any) -> None:
        super().__init__(patience)
        self._url, self._options = url, options

    def flush(self, timeout: float) -> None:
        async def ping() -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    try:
                        await (await self._socket.ping())
                    except ConnectionClosed:
                        await asyncio.shield(self._reading)

        self._loop.run_until_complete(ping())

    async def _open(self) -> Transport:
        opening = _Connect(self._url, open_timeout=self._patience, **self._options)
        self._socket = await self._stack.enter_async_context(opening)
        return adapt(self._socket)

    def _ending(self, error: Closed | None) -> Closed:
        closed = self._socket.protocol.close_exc
        self.in_good_order = bool(closed.rcvd and closed.rcvd.code == CloseCode.NORMAL_CLOSURE)
        how = closed.rcvd or closed.sent
        return Closed(f"it was closed with {how}", how.code) if how else Closed("it was dropped")


class ChildLink(Link):
    """`has_run` says whether this command has ever got as far as reading a frame."""

    def __init__(
        self, patience: float, argv: Sequence[str], framing: Framing, has_run: bool
    ) -> None:
        super().__init__(patience)
        self._argv, self._framing, self.has_run = argv, framing, has_run
        self._tail: deque[bytes] = deque(maxlen=_STDERR_LINES)

    def send(self, text: str) -> None:
        """The first waits until the child reads, so that a slow start is not taken for no reply."""
        if self._input.closed:
            return super().send(text)
        with self._input:
            was_gone = self._process.poll() is not None
            super().send(text)
            self._loop.run_until_complete(self._await_start(was_gone))
            self.has_run |= not (was_gone or _has_unread(self._input))
        if self._end and not self.has_run:
            raise WiresmithError(
                f"{printable(self._argv[0])} read no frame: {self._end.reason}{self.stderr()}"
            )

    def stderr(self) -> str:
        if self._process.poll() is not None:
            self._listener.join(1)
        lines = (each.decode(errors="replace") for each in self._tail.copy())
        shown = [f"\n    {printable(line)}" for line in lines]
        return "".join(["\n  its last lines of stderr:", *shown]) if shown else ""

    async def _open(self) -> Transport:
        running = child(
            self._argv, self._framing, MAX_FRAME, stderr=subprocess.PIPE, on_start=self._follow
        )
        self._stack.callback(self._end_group)
        transport = await self._stack.enter_async_context(running)
        assert self._process.stdin
        # The transport closes its own end as soon as the child is gone.
        self._input = os.fdopen(os.dup(self._process.stdin.fileno()), "wb", 0)
        self._stack.enter_context(self._input)
        return transport

    def _end_group(self) -> None:
        """What the child started and left behind would pile up with each restart."""
        if sys.platform != "win32" and hasattr(self, "_process"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _follow(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process
        # On a thread, so that a child that logs much is not held up between our calls.
        self._listener = threading.Thread(target=self._listen, args=[process.stderr], daemon=True)
        self._listener.start()

    def _listen(self, stderr: RawIOBase) -> None:
        with BufferedReader(stderr) as lines:
            while line := lines.readline(_LINE_BYTES):
                rest, is_cut = line, False
                while rest and not rest.endswith(b"\n"):
                    rest = lines.readline(65536)
                    is_cut |= bool(rest.strip())
                if line.strip():
                    self._tail.append(line.rstrip() + b"..." * is_cut)

    async def _await_start(self, was_gone: bool) -> None:
        end = time.monotonic() + self._patience
        while not self._end and (was_gone or _has_unread(self._input)) and time.monotonic() < end:
            await asyncio.sleep(0.005)

    def _ending(self, error: Closed | None) -> Closed:
        status = self._process.poll()
        if error and (not status or error.code != status):
            hint = "logs belong on stderr"
            return Closed(f"its stdout is not {self._framing} frames: {error.reason}; {hint}")
        self.in_good_order = status == 0
        if status is None:
            return Closed("it closed its stdout")
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return Closed(f"it {how}", status)


def _has_unread(pipe: IO[bytes]) -> bool:
    if sys.platform == "win32":
        return False
    import fcntl
    import termios

    return any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))
