"""Waiting for an entry of a call's log, from any thread's event loop."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import pinecall_wire as wire

from ..core.base.input_checks import require_duration, require_one_of
from ..core.base.logs import Entry, Log
from ..core.base.refusals import Impossible
from .frames import Frames

TIMEOUT_S = 10
Result = TypeVar("Result")
_EVERY_TYPE = "*"
# By type, the `seq` that waits have got to. It goes with the log, which outlives its call.
_cursors: WeakKeyDictionary[Log, Counter[str]] = WeakKeyDictionary()


def skip_to_end(log: Log) -> None:
    """Later waits pass over all that the log has now."""
    _cursors.setdefault(log, Counter())[_EVERY_TYPE] = log.last_seq


def until(
    log: Log, type_: wire.EventType, timeout: float, read: Callable[[Entry], Result]
) -> Coroutine[Any, Any, Result]:
    """Call this in the gateway's thread. It watches from then on, so no entry can slip by."""
    require_one_of(type_, wire.EventType)
    require_duration(timeout)
    cursor = _cursors.setdefault(log, Counter())
    start = max(cursor[type_], cursor[_EVERY_TYPE])
    found: Future[Entry | None] = Future()

    def offer(entry: Entry) -> None:
        fits = entry.type == type_ and entry.seq > cursor[type_]
        last = log.sealed and entry.seq == log.last_seq
        # A wait that was given up is cancelled, and leaves the entry to the next one.
        if (fits or last) and not found.done() and found.set_running_or_notify_cancel():
            if fits:
                cursor[type_] = entry.seq
            # Watchers get the masked entry, and the log has the whole one.
            found.set_result(log.entries[entry.seq - 1] if fits else None)

    def missing(why: str) -> str:
        since = f" after entry {start}" if start else ""
        return f"no {type_}{since} {why}:\n{Frames.decode(log.entries[:]).timeline()}"

    async def wait() -> Result:
        try:
            if not found.done():
                await asyncio.wait_for(asyncio.wrap_future(found), timeout)
        except TimeoutError:
            if found.cancel():
                raise TimeoutError(missing(f"within {timeout:g} s")) from None
        if entry := found.result():
            return read(entry)
        raise Impossible(missing("before the call was over"))

    for entry in log.entries[start:]:
        offer(entry)
    if not log.sealed:
        log.watchers.append(offer)
    elif not found.done():
        found.set_result(None)
    return wait()
