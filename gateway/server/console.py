"""Shows calls as they happen."""

import os
import sys
import threading
from contextlib import suppress
from queue import Full, Queue

import pinecall_wire as wire

from ..core.base.logs import Entry, event_type
from ..core.state import Call
from ..simulator.frames import summary

_SHOWN = {
    event_type(wire.CallRinging),
    event_type(wire.CallDialing),
    event_type(wire.CallAttached),
    event_type(wire.CallTransferred),
    event_type(wire.CallEnded),
    event_type(wire.UserTurnEnded),
    event_type(wire.AgentTurnEnded),
    event_type(wire.ToolCall),
    event_type(wire.ToolResult),
}
_MAX_WAITING = 1000


class Console:
    """Prints from its own thread, and skips lines if it lags: an unread pipe stops no call."""

    def __init__(self) -> None:
        self._entries: Queue[Entry] = Queue(_MAX_WAITING)
        threading.Thread(target=self._print, daemon=True).start()

    def watch(self, call: Call) -> None:
        call.log.watchers.append(self._offer)

    def _offer(self, entry: Entry) -> None:
        if entry.type in _SHOWN:
            with suppress(Full):
                self._entries.put_nowait(entry)

    def _print(self) -> None:
        with suppress(OSError):
            while True:
                frame = self._entries.get().frame
                line = f"{frame.call} {summary(frame)}\n"
                # Not through sys.stdout, whose lock a blocked thread would hold at exit.
                os.write(sys.stdout.fileno(), line.encode())
