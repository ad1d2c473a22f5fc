"""The connection between the gateway and one app, and the faults that a test puts on it.

Every app socket has one, in process or served. Frames leave through a queue that keeps their
order, as a WebSocket does: while a delayed frame is at its head, those behind it wait too.
"""

from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import pinecall_wire as wire

from ..core.agents import sockets
from ..core.base.clock import Timer
from ..core.base.input_checks import require_duration, require_one_of
from ..core.base.logs import Entry
from ..core.base.refusals import Impossible, Refusal
from ..core.dispatch import commands, decoding
from ..core.state import SharedState, Socket

NORMAL_CLOSURE, CONNECTION_LOST, SERVICE_RESTART = 1000, 1006, 1012
# RFC 6455, section 7.4: the other codes are reserved.
_CLOSE_CODES = {*range(1000, 1004), *range(1006, 1015), *range(3000, 5000)}
MAX_REPEATS = 1000
MESSAGES_KEPT, MESSAGE_CHARS_KEPT = 10_000, 4 * 2**20


@dataclass
class _Queued:
    entry: Entry
    timer: Timer | None = None


class Link:
    def __init__(
        self,
        shared: SharedState,
        transmit: Callable[[Entry], object],
        hang_up: Callable[[int, str], object],
    ) -> None:
        self._transmit, self._hang_up = transmit, hang_up
        self.id = shared.ids.new("app")
        self._clock = shared.clock
        self._socket: Socket | None = Socket(shared, self.id, self._deliver, self._closed)
        self._close_status = (NORMAL_CLOSURE, "drained")
        self._delays: dict[str, float] = {}
        self._repeats: Counter[str] = Counter()
        self._queue: deque[_Queued] = deque()
        self._messages: deque[str | bytes] = deque()
        self._message_chars = 0
        self.forgotten = 0
        """How many of the app's first messages are no longer kept."""

    @property
    def open(self) -> bool:
        return self._socket is not None

    @property
    def close_code(self) -> int | None:
        return None if self.open else self._close_status[0]

    @property
    def messages(self) -> list[str | bytes]:
        """What the app has sent, as it came, however wrong."""
        return list(self._messages)

    @property
    def commands(self) -> list[wire.AnyCommand]:
        """Those of the messages that have the shape of a command."""
        found = []
        for message in self._messages:
            with suppress(Refusal):
                found.append(decoding.decode(message))
        return found

    def send_text(self, message: str | bytes) -> None:
        """Hands the gateway one message of the app's. Bytes stand for a binary message."""
        if not self._socket:
            return
        self._messages.append(message)
        self._message_chars += len(message)
        while len(self._messages) > MESSAGES_KEPT or self._message_chars > MESSAGE_CHARS_KEPT:
            self._message_chars -= len(self._messages.popleft())
            self.forgotten += 1
        commands.receive(self._socket, message)

    def push(self, text: str) -> None:
        """The app receives this text, whatever it is. No log has it."""
        self._require_open()
        try:
            str.encode(text)
        except (TypeError, UnicodeError) as error:
            raise Impossible(f"no socket can carry that as text: {error}") from None
        self._deliver(Entry(0, "", True, text))

    def delay(self, type_: wire.EventType, seconds: float) -> None:
        """The next frame of this type arrives late, and holds up those behind it."""
        self._require_open()
        require_one_of(type_, wire.EventType)
        require_duration(seconds)
        self._delays[type_] = seconds

    def repeat(self, type_: wire.EventType, times: int = 1) -> None:
        """The next frame of this type arrives so many more times."""
        self._require_open()
        require_one_of(type_, wire.EventType)
        if not (isinstance(times, int) and 1 <= times <= MAX_REPEATS):
            raise Impossible(f"a frame is repeated 1 to {MAX_REPEATS:,} times, not {times!r}")
        self._repeats[type_] = times

    def drop(self, code: int = CONNECTION_LOST, reason: str = "") -> None:
        """The connection ends, and delayed frames are lost. With 1006, no close frame is sent."""
        if code not in _CLOSE_CODES:
            raise Impossible(f"a close code is 1000-1003, 1006-1014 or 3000-4999, not {code!r}")
        if self._socket:
            self._close_status = (code, reason)
            self._discard_queue()
            sockets.close(self._socket)

    def stop(self, by: str = "test") -> None:
        """Tells the app not to come back, and closes its socket."""
        socket = self._require_open()
        self._close_status = (NORMAL_CLOSURE, "stopped")
        sockets.stop(socket, by)

    def _require_open(self) -> Socket:
        if not self._socket:
            raise Impossible(f"the socket {self.id} is closed")
        return self._socket

    def _deliver(self, entry: Entry) -> None:
        if not (self._queue or self._delays or self._repeats):
            self._transmit(entry)
            return
        first = _Queued(entry)
        if seconds := self._delays.pop(entry.type, 0):
            first.timer = self._clock.after(seconds, lambda: self._end_delay(first))
        self._queue.append(first)
        self._queue.extend(_Queued(entry) for _ in range(self._repeats.pop(entry.type, 0)))
        self._flush()

    def _end_delay(self, queued: _Queued) -> None:
        queued.timer = None
        self._flush()

    def _flush(self) -> None:
        while self._queue and not self._queue[0].timer:
            self._transmit(self._queue.popleft().entry)
        if not self._queue and not self._socket:
            self._hang_up(*self._close_status)
            # A closed link is kept for its messages, and must not keep the connection alive.
            self._transmit, self._hang_up = lambda _: None, lambda *_: None

    def _discard_queue(self) -> None:
        while self._queue:
            if timer := self._queue.pop().timer:
                self._clock.cancel(timer)

    def _closed(self) -> None:
        self._socket = None
        self._flush()
