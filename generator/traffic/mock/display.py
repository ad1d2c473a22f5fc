"""Shows traffic from a thread of its own, so that an output nobody reads cannot stall a server."""

import os
from collections import deque
from contextlib import suppress
from threading import Event, Thread
from typing import Self, TextIO

from ...errors import printable

MAX_WAITING_LINES = 10_000
MAX_SHOWN = 1_000
_PAUSE = 0.05


class Display:
    def __init__(self, stream: TextIO) -> None:
        # We write to the descriptor: a thread blocked in the stream would hold its lock at exit.
        self._descriptor, self._encoding = stream.fileno(), stream.encoding
        self._lines: deque[tuple[int, str, str | bytes, int]] = deque()
        self._dropped = 0
        self._closed = Event()
        self._thread = Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join(1)

    def show(self, client: int, mark: str, text: str | bytes) -> None:
        if len(self._lines) < MAX_WAITING_LINES:
            self._lines.append((client, mark, text[:MAX_SHOWN], len(text)))
        else:
            self._dropped += 1

    def _run(self) -> None:
        reported, closed = 0, False
        # Clients are still served when the output is gone, as after `| head -1`.
        with suppress(OSError):
            while not closed:
                closed = self._closed.wait(_PAUSE)
                lines = [traffic_line(*self._lines.popleft()) for _ in range(len(self._lines))]
                if missed := self._dropped - reported:
                    lines.append(f"{missed:,} lines not shown: the output was read too slowly\n")
                    reported += missed
                data = memoryview("".join(lines).encode(self._encoding, "backslashreplace"))
                while data:
                    data = data[os.write(self._descriptor, data) :]


def traffic_line(client: int, mark: str, start: str | bytes, length: int) -> str:
    if isinstance(start, bytes):
        return f"{client} {mark} {start[:100]!r}\n"
    rest = f"... ({length:,} characters)" if length > len(start) else ""
    return f"{client} {mark} {start if start.isprintable() else printable(start)}{rest}\n"
