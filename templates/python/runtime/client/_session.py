"""One connection, shared by a client and all that `using` makes of it.

One task reads every frame. A reply whose id has a waiter goes to that waiter, and any other
good frame goes to the queue of events. The task never waits for the program, so unread events
cannot hold up a reply.

A call adds its own waiter before it sends, and removes it however it ends. The reader only
sets results, so a waiter that is done is as good as gone.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, NamedTuple, Protocol, TypeAlias

from pydantic_core import from_json

from ..codec import decode_event
from ..errors import WireError
from ..messages import ResultReply
from ..registry import EVENTS, REPLIES
from ._deadlines import Deadlines
from ._errors import Closed, EventsLost
from ._events import EventQueue
from ._ids import Ids

OnError: TypeAlias = Callable[[WireError | EventsLost | Closed], object]

_log = logging.getLogger(__package__)
# Not bool, since Python takes True for 1.
_ID_CLASSES = (int, str, float)
_LONG = 1000
_EVENTS: Any = EVENTS
_ID_PATHS = {r.event: r.id for r in (REPLIES.result, REPLIES.refusal) if r and r.id}


class Connection(Protocol):
    """What `websockets.connect` gives: each message is one frame."""

    def send(self, message: str, /) -> Awaitable[object]: ...
    def __aiter__(self) -> AsyncIterator[str | bytes]: ...


class Reply(NamedTuple):
    type: str
    frame: Any
    """None for a result whose value is yet to be checked."""
    json: Any
    raw: str | bytes


def value_at(value: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


class Session:
    def __init__(
        self,
        connection: Connection,
        on_error: OnError | None,
        max_events: int,
        max_events_size: int,
        any_object_is_a_result: bool,
    ) -> None:
        self._connection, self._on_error = connection, on_error
        self.events = EventQueue(max_events, max_events_size, self._report)
        self._any_object_is_a_result = any_object_is_a_result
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
            if waiter and answered and isinstance(came := waiter.result(), Reply):
                if self._closed and isinstance(error, TimeoutError):
                    return came
                # A reply that came just as its call gave up is a late one.
                self._receive(came.raw)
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
                    # A burst arrives without a pause. Let the program take its turn.
                    await asyncio.sleep(0)
                self._receive(raw)
        except Exception as error:
            self._cause = error
            self._report(self._closed_error())
        finally:
            self._end()

    def _receive(self, raw: str | bytes) -> None:
        json: Any = None
        waiters = {}
        if self._waiters:
            json = _peek(raw)
            for type_, path in _ID_PATHS.items():
                id_ = value_at(json, path)
                waiter = self._waiters.get(id_) if type(id_) in _ID_CLASSES else None
                if waiter is not None and not waiter.done():
                    waiters[type_] = waiter
        if self._any_object_is_a_result and len(raw) > _LONG and REPLIES.result:
            waiter = waiters.get(REPLIES.result.event)
            if waiter is not None and _is_result(json, REPLIES.result):
                waiter.set_result(Reply(REPLIES.result.event, None, json, raw))
                return
        try:
            frame = decode_event(json if waiters else raw)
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


def _is_result(json: Any, result: ResultReply) -> bool:
    """Decodes all but the value, which its call checks. To check it twice is slow."""
    if not isinstance(value_at(json, result.value), dict):
        return False
    try:
        frame = decode_event(_emptied(json, result.value))
    except WireError:
        return False
    return type(frame) is _EVENTS[result.event].frame


def _emptied(json: Any, path: tuple[str, ...]) -> Any:
    return json | {path[0]: _emptied(json[path[0]], path[1:])} if path else {}


def _peek(raw: str | bytes) -> Any:
    """Whatever JSON can be had of a frame, to find an id in. The decoder judges it."""
    try:
        return from_json(raw)
    except (ValueError, TypeError):
        return None
