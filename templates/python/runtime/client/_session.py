"""One connection, shared by a client and all that `using` makes of it.

One task reads every frame. A reply whose id has a waiter goes to that waiter, and any other
good frame goes to the queue of events. The task never waits for the program, so unread events
cannot hold up a reply.

A call adds its own waiter before it sends, and removes it however it ends. The reader only
sets results, and skips a waiter that already has one.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, NamedTuple, Protocol, TypeAlias

from pydantic_core import from_json

from ..codec import decode_event
from ..errors import WireError
from ..registry import BINARY_MESSAGES, EVENTS, REPLIES
from ..scalars import KNOWN_JSON
from ._deadlines import Deadlines
from ._errors import Closed, EventsLost
from ._events import EventQueue
from ._ids import Ids

OnError: TypeAlias = Callable[[WireError | EventsLost | Closed], object]

_log = logging.getLogger(__package__)
# Not bool, since Python takes True for 1.
_ID_CLASSES = (int, str, float)
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789+E", b"0000000000e")
_EVENTS: Any = EVENTS
_ID_PATHS = {r.message: r.id for r in (REPLIES.result, REPLIES.refusal) if r and r.id}


class Connection(Protocol):
    """What `websockets.connect` gives: each message is one frame."""

    def send(self, message: str, /) -> Awaitable[object]: ...
    def __aiter__(self) -> AsyncIterator[str | bytes]: ...


class Reply(NamedTuple):
    type: str
    frame: Any
    json: Any
    raw: str | bytes


def value_at(value: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


class Session:
    def __init__(
        self,
        connection: Connection,
        on_error: OnError | None,
        max_events: int,
        max_events_size: int,
    ) -> None:
        self._connection, self._on_error = connection, on_error
        self.events = EventQueue(max_events, max_events_size, self._report)
        self.entered = 0
        """How many `async with` blocks are open on it."""
        self._waiters: dict[object, asyncio.Future[Reply | Exception]] = {}
        self._deadlines = Deadlines()
        self._ids_made = 0
        self._reader: asyncio.Task[None] | None = None
        self._closed = False
        self._cause: Exception | None = None

    def start(self) -> None:
        if self._reader is None and not self._closed:
            self._reader = asyncio.create_task(self._read())

    async def close(self) -> None:
        self._end()
        if self._reader:
            self._reader.cancel()
            # Unlike awaiting the task, this raises only if the caller is cancelled.
            await asyncio.wait([self._reader])

    def new_id(self, ids: Ids) -> Any:
        for _ in range(len(self._waiters) + 1):
            id_ = ids[self._ids_made % len(ids)]
            self._ids_made += 1
            if id_ not in self._waiters:
                return id_
        raise WireError(f"all {len(ids)} ids are in use", [REPLIES.id or ""])

    async def exchange(
        self, command: str, text: str, timeout: float | None, id_: object = None
    ) -> Any:
        """Sends the text. With an id, waits for its `Reply`."""
        if self._closed:
            raise self._closed_error()
        self.start()
        waiter: asyncio.Future[Reply | Exception] | None = None
        if id_ is not None:
            waiter = self._waiters[id_] = asyncio.get_running_loop().create_future()
        limit = self._deadlines.add(timeout)
        try:
            async with limit:
                try:
                    await self._connection.send(text)
                except Exception as error:
                    raise Closed(f"{command} could not be sent: {error}") from error
                outcome = None if waiter is None else await waiter
        except BaseException as error:
            answered = waiter and waiter.done() and not waiter.cancelled()
            if waiter and answered and isinstance(reply := waiter.result(), Reply):
                if self._closed and isinstance(error, TimeoutError):
                    return reply
                # The reply came just as its call gave up, so it goes to the events.
                self._receive(reply.raw)
            if not isinstance(error, TimeoutError):
                raise
            if self._closed:
                raise self._closed_error() from self._cause
            raise TimeoutError(f"{command} took over {timeout} seconds") from None
        finally:
            self._deadlines.remove(limit)
            self._waiters.pop(id_, None)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _read(self) -> None:
        try:
            async for raw in self._connection:
                if not self.events.has_room(len(raw)):
                    # A burst never yields to the loop. Let the program read before we drop.
                    await asyncio.sleep(0)
                self._receive(raw)
        except Exception as error:
            self._cause = error
            self._report(self._closed_error())
        finally:
            self._end()

    def _receive(self, raw: str | bytes) -> None:
        if not isinstance(raw, str) and (binary := BINARY_MESSAGES.get("event")):
            unread = WireError("is binary, and this client reads only JSON")
            unread.type, unread.raw = binary.type, raw
            return self._report(unread)
        json, is_json = None, False
        waiters = {}
        if self._waiters:
            json, is_json = _parse(raw)
            for type_, path in _ID_PATHS.items():
                id_ = value_at(json, path)
                waiter = self._waiters.get(id_) if type(id_) in _ID_CLASSES else None
                if waiter is not None and not waiter.done():
                    waiters[type_] = waiter
        try:
            frame = _decode_parsed(json, is_json) if waiters else decode_event(raw)
        except WireError as error:
            error.raw = raw
            # The peer's own requests have ids too, which have nothing to do with ours.
            for type_, waiter in waiters.items():
                if error.type in (type_, None):
                    waiter.set_result(error)
                    break
            self._report(error)
            return
        for type_, waiter in waiters.items():
            if type(frame) is _EVENTS[type_].frame:
                waiter.set_result(Reply(type_, frame, json, raw))
                return
        self.events.put(frame, len(raw))

    def _end(self) -> None:
        if self._closed:
            return
        self._closed = True
        for waiter in self._waiters.values():
            if not waiter.done():
                waiter.set_result(self._closed_error())
        self._deadlines.expire_all()
        self.events.end()

    def _closed_error(self) -> Closed:
        why = f": {self._cause}" if self._cause else ""
        error = Closed(f"the connection is closed{why}")
        error.__cause__ = self._cause
        return error

    def _report(self, error: WireError | EventsLost | Closed) -> None:
        if self._on_error is None:
            what = "skipped a bad frame: " if isinstance(error, WireError) else ""
            _log.warning("%s%s", what, error)
            return
        try:
            self._on_error(error)
        except Exception:
            _log.exception("on_error failed")


def _decode_parsed(json: Any, is_json: bool) -> Any:
    token = KNOWN_JSON.set(is_json)
    try:
        return decode_event(json)
    finally:
        KNOWN_JSON.reset(token)


def _parse(raw: str | bytes) -> tuple[Any, bool]:
    """The frame's value, and whether all of it is certainly JSON.

    A frame with NaN is bad, but is parsed all the same, so that the call with its id can fail.
    """
    for allow_inf_nan in (False, True):
        try:
            value = from_json(raw, allow_inf_nan=allow_inf_nan)
        except (ValueError, TypeError):
            continue
        return value, not (allow_inf_nan or _may_overflow(raw))
    return None, False


def _may_overflow(raw: str | bytes) -> bool:
    """The parser reads 1e999 as infinity. That takes a 3-digit exponent, or over 200 digits."""
    text = (raw.encode() if isinstance(raw, str) else raw).translate(_DIGITS_AS_ZEROS)
    return b"0e000" in text or b"0" * 200 in text
