"""A mock that a test steers. It has its own thread, so the test may block, or run a loop."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Self

from websockets import State
from websockets.asyncio.server import ServerConnection

from ...errors import WiresmithError
from ...model.exchanges import Code
from ...model.types import Json
from ...transports import Closed
from ..frames import parsed
from .answering import Mock, MockConnection
from .display import MAX_SHOWN, traffic_line
from .replay import Replay
from .sending import Answer
from .server import Session, serving

_LINES_KEPT = 200


class ServedMock:
    """`push`, `answer` and `refuse` apply to each open connection or, with none, to the next."""

    url: str

    def __init__(self, mock: Mock, replay: Replay | None = None) -> None:
        self.received: list[Any] = []
        """Every frame from every client, parsed. What is not JSON is here as it came."""
        self.traffic: deque[str] = deque(maxlen=_LINES_KEPT)
        self._mock, self._replay, self._next = mock, replay, Session(mock, replay)
        self._sessions: dict[ServerConnection, Session] = {}
        self._unseen: dict[str, SimpleQueue[Any]] = {
            type_: SimpleQueue() for type_ in mock.spec.messages["command"]
        }
        self._stop = asyncio.Event()

    def __enter__(self) -> Self:
        started: Future[str] = Future()
        self._thread = Thread(target=asyncio.run, args=[self._run(started)], daemon=True)
        self._thread.start()
        self.url = started.result()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def push(
        self, type: str, payload: Json = None, envelope: dict[str, Json] | None = None
    ) -> None:
        """Sends an event: its example, with `payload` and `envelope` laid over it."""
        __tracebackhide__ = True
        self._steer(lambda connection: connection.push(type, payload, envelope))

    def answer(self, type: str, result: Json) -> None:
        """Sets the result of the next command of this type."""
        __tracebackhide__ = True
        self._steer(lambda connection: connection.answer(type, result))

    def refuse(self, type: str, code: Code | None = None) -> None:
        """Refuses the next command of this type, by default with the first of its codes."""
        __tracebackhide__ = True
        self._steer(lambda connection: connection.refuse(type, code))

    def wait_for(self, type: str, timeout: float = 10) -> Any:
        """The earliest frame of this type that no wait has returned yet."""
        __tracebackhide__ = True
        self._mock.message("command", type)
        with suppress(Empty):
            return self._unseen[type].get(timeout=timeout)
        reason = f"no {type} came in {timeout:g} s"
        with suppress(RuntimeError):
            asyncio.get_running_loop()
            reason += "; wait_for blocks the test's loop, so await async_wait_for instead"
        raise TimeoutError(reason)

    async def async_wait_for(self, type: str, timeout: float = 10) -> Any:
        """As `wait_for`, while the test's other tasks go on."""
        self._mock.message("command", type)
        # It polls: a thread would outlive a wait that is cancelled, and take the frame.
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while self._unseen[type].empty():
                    await asyncio.sleep(0.002)
        with suppress(Empty):
            return self._unseen[type].get_nowait()
        raise TimeoutError(f"no {type} came in {timeout:g} s")

    def _steer(self, action: Callable[[MockConnection], Answer | None]) -> None:
        async def apply() -> None:
            # A client that has seen its close return is no longer OPEN here, and takes nothing.
            live = [each for client, each in self._sessions.items() if client.state is State.OPEN]
            for session in live or [self._next]:
                if (answer := action(session.connection)) is not None:
                    session.queue(answer)
                    # The test's own client may be the reader, so this must not wait for it.
                    if live:
                        self._flushes.create_task(_flush(session))

        __tracebackhide__ = True
        try:
            asyncio.run_coroutine_threadsafe(apply(), self._loop).result()
        except WiresmithError as error:
            # The mock's frames would bury the test's own line.
            raise error.with_traceback(None) from None

    async def _run(self, started: Future[str]) -> None:
        self._loop = asyncio.get_running_loop()
        try:
            async with (
                asyncio.TaskGroup() as self._flushes,
                serving(self._mock, "127.0.0.1", 0, self._record, self._session_for) as url,
            ):
                started.set_result(url)
                await self._stop.wait()
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    def _session_for(self, client: ServerConnection) -> Session:
        self._sessions[client], self._next = self._next, Session(self._mock, self._replay)
        return self._sessions[client]

    def _record(self, client: int, mark: str, text: str | bytes) -> None:
        self.traffic.append(traffic_line(client, mark, text[:MAX_SHOWN], len(text)))
        if mark != ">":
            return
        if isinstance(text, str):
            frame, faults = parsed(text)
            message = None if faults else self._mock.commands.judge(frame).message
            frame = text if faults else frame
        else:
            frame, message = text, None
        self.received.append(frame)
        if message:
            self._unseen[message.type].put(frame)


async def _flush(session: Session) -> None:
    with suppress(Closed):
        await session.flush()
