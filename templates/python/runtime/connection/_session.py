"""One connection, shared by a client or a server and all that `using` makes of it.

Only this class changes what is in flight. One task reads every frame, and gives it to the call
that it follows, else to its handler, else to the queue behind iteration. When the place that a
frame must go is full, the task stops reading, unless a call or a stream waits on the socket.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial
from typing import Any, TypeAlias

from ..errors import WireError
from ..transports import Closed, adapt
from ._answers import Answers, Envelope
from ._calls import Call, Key, calls_on, key_of
from ._deadlines import Deadlines
from ._errors import EventsLost
from ._frames import ABSENT, Frames, Received, parse, refused, refuses, value_at
from ._inbox import Inbox
from ._role import NOTHING_FOLLOWS, Exchange, FollowUp, Path

OnError: TypeAlias = Callable[[WireError | EventsLost | Closed], object]

# A program that sends in a loop may never wait, which would keep a cancel or a close unread.
_SENDS_PER_TURN = 256


class Session:
    def __init__(
        self,
        socket: object,
        frames: Frames,
        timeout: float | None,
        on_error: OnError | None,
        max_events: int,
        max_events_size: int,
        max_requests: int,
    ) -> None:
        if max_requests < 1:
            raise ValueError("max_requests must be at least 1")
        self._frames, self._role, self.timeout = frames, frames.role, timeout
        self._transport, self._on_error = (
            adapt(socket, self._role.subprotocol),
            on_error,
        )
        self._log = logging.getLogger(
            f"{__name__.rsplit('.', 2)[0]}.{self._role.name.lower()}"
        )
        self.handlers: Mapping[str | None, Callable[[Any], Any]] = {}
        self.entered = 0
        """How many `async with` blocks are open on it."""

        self._may_read = asyncio.Event()
        self._inbox = partial(
            Inbox, max_events, max_events_size, self._report, self._may_read.set
        )
        self._events, self._notifications = self._inbox(), self._inbox()
        self._iterated = False

        self._calls, self._deadlines = calls_on(socket), Deadlines()
        self._open_calls: set[Call] = set()
        self.answers = Answers(
            frames,
            self._transport,
            self._log,
            self._calls.new_id,
            lambda: self._closed or self._send_failed,
            self._hang_up,
        )

        self._tasks: dict[asyncio.Task[None], int] = {}
        """The peer's requests and our cancels, each with the size of its frame."""
        self._tasks_size = 0
        self._max_tasks, self._max_tasks_size = (
            max_requests + max_events,
            max_events_size,
        )
        self._slots = asyncio.Semaphore(max_requests)
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._cancellable: dict[Key, list[asyncio.Task[None]]] = {}
        """Oldest first. A cancel may have no id, and a peer may repeat one that is still in use."""
        self._cancels = {
            e.cancel.message: e.cancel for e in self._role.theirs.values() if e.cancel
        }

        self._reader: asyncio.Task[None] | None = None
        self._notifier: asyncio.Task[None] | None = None
        self._closed = self._send_failed = False
        self._sent = 0
        self._cause: Closed | None = None

    # Opening and closing.

    def start(self) -> None:
        if self._reader is None and not self._closed:
            self._reader = asyncio.create_task(self._read())
            if self.handlers:
                self._notifier = asyncio.create_task(self._notify())

    async def run(self) -> None:
        """Until the connection ends, and the notifications that came before that are handled."""
        self.start()
        await _wait(self._reader)
        await _wait(self._notifier, timeout=self.timeout)

    async def close(self) -> None:
        self._end()
        # A handler may be the one that closes.
        tasks = {self._reader, self._notifier, *self._tasks} - {asyncio.current_task()}
        for task in tasks - self._tasks.keys():
            if task:
                task.cancel()
        await _wait(*tasks)

    def _end(self) -> None:
        if self._closed:
            return
        self._closed = True
        for call in self._open_calls:
            call.fail(self._closed_error)
        for task in self._tasks.keys() - {asyncio.current_task()}:
            task.cancel()
        self._deadlines.expire_all()
        self._events.end(self._closed_error if self._cause else StopAsyncIteration)
        self._notifications.end()

    def _hang_up(self, cause: Closed) -> None:
        if self._reader and not self._closed:
            self._cause = cause
            self._report(cause)
            self._end()
            self._reader.cancel()

    def _closed_error(self) -> Closed:
        cause = self._cause or Closed()
        error = Closed(cause.reason, cause.code)
        error.__cause__ = cause.__cause__
        return error

    def _report(self, error: WireError | EventsLost | Closed) -> None:
        if self._on_error is None:
            what = "skipped a bad frame: " if isinstance(error, WireError) else ""
            self._log.warning("%s%s", what, error)
            return
        try:
            self._on_error(error)
        except Exception:
            self._log.exception("on_error failed")

    # What the program does.

    async def next_event(self) -> Any:
        self._iterated = True
        self.start()
        return await self._events.get()

    async def send(
        self, type_: str, payload: Any, envelope: Envelope, timeout: float | None
    ) -> Any:
        """Gives the result if the message has one to wait for, and else its id."""
        exchange = self._role.ours.get(type_, NOTHING_FOLLOWS)
        id_ = self._calls.new_id(exchange.ids)
        text = self._frames.message(type_, payload, envelope, id_)
        # Only with replies.
        if exchange.result:
            call = self._begin(type_, exchange, id_, text)
            try:
                return await self._ask(call, text, timeout)
            finally:
                self._leave(call)
                # Only with cancels.
                if call.needs_cancel:
                    await self._withdraw(call, text, envelope)
        await self.write(type_, text, timeout)
        return id_

    # Only with streams.
    @asynccontextmanager
    async def stream(
        self, type_: str, payload: Any, envelope: Envelope, timeout: float | None
    ) -> AsyncGenerator[tuple[Any, Inbox], None]:
        exchange = self._role.ours[type_]
        id_ = self._calls.new_id(exchange.ids)
        text = self._frames.message(type_, payload, envelope, id_)
        call = self._begin(type_, exchange, id_, text)
        assert call.items is not None
        try:
            yield await self._ask(call, text, timeout), call.items
        finally:
            self._leave(call)
            # Only with cancels.
            if call.needs_cancel:
                await self._withdraw(call, text, envelope)

    async def write(
        self,
        type_: str,
        data: str | bytes,
        timeout: float | None,
        call: Call | None = None,
    ) -> Any:
        """With a call, the time limit also covers the wait for its result."""
        if self._closed:
            raise self._closed_error()
        self.start()
        limit = self._deadlines.add(timeout)
        try:
            async with limit:
                await self._transport.send(data)
                if call and call.result:
                    return await call.result
        except Closed:
            self._send_failed = True
            raise
        except TimeoutError:
            if self._closed:
                raise self._closed_error() from (self._cause and self._cause.__cause__)
            raise TimeoutError(f"{type_} took over {timeout} seconds") from None
        finally:
            self._deadlines.remove(limit)
        self._sent += 1
        if not self._sent % _SENDS_PER_TURN:
            await asyncio.sleep(0)
        return None

    # Only with replies.
    def _begin(self, type_: str, exchange: Exchange, id_: object, text: str) -> Call:
        if self._closed:
            raise self._closed_error()
        if exchange.item and (cancel := exchange.cancel) and not cancel.id:
            others = (
                c.exchange.cancel
                for c in self._open_calls
                if c.items is not None and c.keys
            )
            if any(each and each.message == cancel.message for each in others):
                raise ValueError(
                    f"{type_} must wait: its cancel would stop an open stream"
                )
        keys: dict[Key, None] = {}
        for part in (exchange.result, exchange.item, exchange.end, exchange.refusal):
            if part:
                made = id_ is not None and part.request_id == (self._role.sent.id,)
                ours = (
                    id_
                    if made or not part.id
                    else value_at(parse(text)[0], part.request_id)
                )
                keys[key := key_of(part, ours)] = None
                if part is exchange.item and self._calls.is_streaming(key):
                    raise ValueError(
                        f"{type_} must wait: its items would look like those of an open stream"
                    )
        result = asyncio.get_running_loop().create_future() if exchange.result else None
        call = Call(
            type_,
            exchange,
            id_,
            [*keys],
            result,
            self._inbox() if exchange.item else None,
        )
        self._calls.add(call)
        self._open_calls.add(call)
        self._may_read.set()
        return call

    # Only with replies.
    async def _ask(self, call: Call, text: str, timeout: float | None) -> Any:
        try:
            reply = await self.write(call.type, text, timeout, call)
        except BaseException as error:
            result = call.result
            reply = (
                result.result()
                if result and result.done() and not result.cancelled()
                else None
            )
            if not isinstance(reply, Received):
                raise
            if not isinstance(error, Closed):
                # The reply came just as its call gave up, so it comes out of iteration.
                if reply.type not in call.exchange.echoed:
                    self._events.put(reply.frame, len(reply.raw))
                raise
        if isinstance(reply, Exception):
            raise reply
        part = call.exchange.result
        return self._frames.result(call.type, part, reply) if part else None

    # Only with replies.
    def _leave(self, call: Call) -> None:
        self._open_calls.discard(call)
        if call.items is not None:
            call.items.end()
            self._may_read.set()
        call.result = call.items = None
        if not call.keys:
            return
        # An answer with no id still comes in its turn, and must not go to the next call. But
        # nothing marks where a stream stops once it is cancelled.
        part, cancel = call.exchange.pacing, call.exchange.cancel
        if (part and part.id) or (
            call.exchange.item and (cancel or not call.exchange.end)
        ):
            self._calls.remove(call)
        call.needs_cancel = bool(cancel) and not self._closed

    # Only with cancels.
    async def _withdraw(self, call: Call, text: str, envelope: Envelope) -> None:
        """The cancel goes from a task of its own, so that a stalled peer cannot hold the caller."""
        assert call.exchange.cancel
        self._spawn(self._cancel(call.exchange.cancel, parse(text)[0], envelope), 0)
        await asyncio.sleep(0)

    # Only with cancels.
    async def _cancel(self, part: FollowUp, request: Any, envelope: Envelope) -> None:
        exchange = self._role.ours.get(part.message, NOTHING_FOLLOWS)
        id_ = self._calls.new_id(exchange.ids)
        values: dict[Path, Any] = (
            {} if id_ is None else {(self._role.sent.id or "",): id_}
        )
        text = self._frames.follow_up(part, request, envelope, values)
        if not exchange.result:
            await self.write(part.message, text, self.timeout)
            return
        # It is a request too, but the program neither waits for its reply nor sees it.
        call = self._begin(part.message, exchange, id_, text)
        self._open_calls.discard(call)
        try:
            with suppress(TimeoutError):
                await self.write(part.message, text, self.timeout, call)
        finally:
            self._leave(call)

    # What the peer sends.

    async def _read(self) -> None:
        try:
            async for raw in self._transport:
                frame = self._frames.read(raw, bool(self._calls or self.handlers))
                # Only with replies.
                if self._calls and await self._follow(frame):
                    continue
                await self._dispatch(frame)
            # Requests that came just before the end get their turn.
            await asyncio.sleep(0)
        except Exception as error:
            self._cause = error if isinstance(error, Closed) else Closed(repr(error))
            if self._cause is not error:
                self._cause.__cause__ = error
            self._report(self._closed_error())
        finally:
            self._end()

    # Only with replies.
    async def _follow(self, frame: Received) -> bool:
        """Gives the frame to its call. False if it is to go on, as any other frame does."""
        # A request of an unknown type has an id too, which has nothing to do with ours.
        unknown = frame.type is None and self._frames.has_tag(frame.json)
        if unknown or not (found := self._calls.find(frame)):
            return False
        call, fault = found
        exchange = call.exchange
        items = None if call.items is None or call.items.has_ended else call.items
        taken = items is not None or call.is_due
        if (
            exchange.item
            and frame.type == exchange.item.message
            and not refuses(exchange, frame)
        ):
            if items is not None:
                await self._put(items, fault or frame.frame, len(frame.raw))
        # Only with streams.
        elif exchange.end and frame.type == exchange.end.message and not fault:
            self._calls.remove(call)
            call.settle(WireError("the stream ended before its result"))
            if items is not None:
                items.end(partial(StopAsyncIteration, frame.frame))
        elif fault or refuses(exchange, frame):
            error = fault or refused(call.type, exchange, frame)
            # A bad frame does not end a stream for the peer, so leaving must still cancel it.
            if not (fault and items is not None and exchange.cancel):
                self._calls.remove(call)
            call.fail(lambda: error)
        else:
            taken = call.is_due
            call.settle(frame)
            if not exchange.item:
                self._calls.remove(call)
        if fault:
            self._report(fault)
            return True
        return taken and frame.type not in exchange.echoed

    async def _dispatch(self, frame: Received) -> None:
        role, type_ = self._role, frame.type
        bad = isinstance(frame.frame, WireError)
        # Only with replies.
        exchange = role.theirs.get(type_ or "", NOTHING_FOLLOWS)
        handler = self.handlers.get(type_)
        # Only with replies.
        if frame.json is ABSENT and (
            (role.malformed and (bad or not type_ or exchange.refusal))
            or type_ in self._cancels
        ):
            frame = frame._replace(json=parse(frame.raw)[0])
        if bad or type_ is None:
            if bad:
                self._report(frame.frame)
            # Only with replies.
            if (kind := self._frames.malformation(frame)) and kind in role.malformed:
                text = str(frame.frame) if bad else "unknown type"
                await self.answers.refuse(frame, role.malformed[kind], text)
                return
            if bad:
                return
        # Only with cancels.
        elif cancel := self._cancels.get(type_):
            found = self._stop_requests(cancel, frame)
            if not handler and exchange.result:
                handler = partial(_give, role.cancels[type_])
            elif not handler and found:
                return
        # Only with replies.
        elif not handler and exchange.refusal and "type" in role.malformed:
            await self.answers.decline(
                frame, role.malformed["type"], f"{type_} is not handled"
            )
            return

        # Only with replies.
        if handler and (exchange.result or exchange.item):
            await self._start_request(handler, exchange, frame)
            return
        if handler:
            await self._put(self._notifications, frame, len(frame.raw))
        elif self._iterated or (role.name == "Client" and not self.handlers):
            await self._put(self._events, frame.frame, len(frame.raw))
        else:
            # Nobody may ever iterate, and the handlers must not wait for that.
            if self._events.is_full(len(frame.raw)):
                await asyncio.sleep(0)
            self._events.put(frame.frame, len(frame.raw))

    # Only with cancels.
    def _stop_requests(self, cancel: FollowUp, frame: Received) -> bool:
        """False if the cancel names no request that is being handled."""
        key = key_of(cancel, value_at(frame.json, cancel.id))
        for task in self._cancellable.get(key, ()):
            if cancel.id:
                task.cancel()
            elif not task.cancelling() and task.cancel():
                break  # With no id, it withdraws only the oldest.
        return key in self._cancellable

    async def _put(self, inbox: Inbox, frame: Any, size: int) -> None:
        if inbox.is_full(size):
            await self._pause(lambda: inbox.is_full(size) and not inbox.has_ended)
        # The program may have left the stream meanwhile, and then misses nothing.
        if not inbox.has_ended:
            inbox.put(frame, size)

    async def _pause(self, is_full: Callable[[], bool]) -> None:
        # A burst never yields to the loop. Let the program catch up before anything is dropped.
        await asyncio.sleep(0)
        while is_full() and not any(call.is_waiting for call in self._open_calls):
            self._may_read.clear()
            await self._may_read.wait()

    # Handlers.

    async def _notify(self) -> None:
        try:
            while True:
                with suppress(EventsLost):  # It has been reported.
                    frame = await self._notifications.get()
                    await self.answers.handle(self.handlers[frame.type], frame)
        except StopAsyncIteration:
            pass
        finally:
            if self._notifications:
                self._report(EventsLost(len(self._notifications)))

    # Only with replies.
    async def _start_request(
        self, handler: Callable[[Any], Any], exchange: Exchange, frame: Received
    ) -> None:
        """Past `max_requests`, requests wait in their tasks, so that cancels can still be read."""

        def is_full() -> bool:
            too_large = self._tasks_size > self._max_tasks_size
            return too_large or len(self._tasks) >= self._max_tasks

        if is_full():
            await self._pause(is_full)
            if is_full():
                self._report(EventsLost(1))
                await self.answers.decline(
                    frame, self._role.failure_code, "Too many requests."
                )
                return
        task = self._spawn(self._request(handler, exchange, frame), len(frame.raw))
        # A result with no id is owed in its turn, or the peer would take the next one for it.
        if exchange.cancel and (
            exchange.item or (exchange.result and exchange.result.id)
        ):
            key = key_of(
                exchange.cancel, value_at(frame.json, exchange.cancel.request_id)
            )
            self._cancellable.setdefault(key, []).append(task)
            task.add_done_callback(partial(self._forget, key))
        if self._notifications:
            # Or the notifications that follow would be handled before the request begins.
            await asyncio.sleep(0)

    # Only with replies.
    def _forget(self, key: Key, task: "asyncio.Task[None]") -> None:
        self._cancellable[key].remove(task)
        if not self._cancellable[key]:
            del self._cancellable[key]

    # Only with replies.
    def _spawn(
        self, work: Coroutine[Any, Any, None], size: int
    ) -> "asyncio.Task[None]":
        task = asyncio.create_task(work)
        self._tasks[task] = size
        self._tasks_size += size
        task.add_done_callback(self._reap)
        return task

    # Only with replies.
    def _reap(self, task: "asyncio.Task[None]") -> None:
        self._tasks_size -= self._tasks.pop(task)
        self._may_read.set()
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, Closed):
            self._log.error("a frame could not be sent", exc_info=error)

    # Only with replies.
    async def _request(
        self, handler: Callable[[Any], Any], exchange: Exchange, frame: Received
    ) -> None:
        part = exchange.pacing
        assert part
        # The peer can match answers that have no id only by their order.
        turn = nullcontext() if part.id else self._turns[part.message]
        # The request that a cancel withdraws may hold the last slot.
        async with turn, nullcontext() if frame.type in self._cancels else self._slots:
            await self.answers.handle(handler, frame)


def _give(value: Any, _: Any) -> Any:
    return value


async def _wait(
    *tasks: "asyncio.Task[None] | None", timeout: float | None = None
) -> None:
    """Unlike awaiting the tasks, this raises only if the caller is cancelled."""
    if running := [task for task in tasks if task]:
        await asyncio.wait(running, timeout=timeout)
