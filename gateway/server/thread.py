"""The server in a thread of a test's own process, with the simulator at hand."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Self, cast

from ..simulator.call import SimulatedCall
from ..simulator.gateway import Gateway
from ..simulator.link import Link
from .listener import listening, new_key
from .live import Live


class ServedGateway:
    """Serves on a loopback port within a `with` block."""

    url: str
    key: str
    gateway: Gateway
    """The same simulator as in process, safe from any thread: each use runs in the server's."""

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        self.key = new_key()

    def __enter__(self) -> Self:
        ready: Future[None] = Future()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve(ready)), name="pinecall-gateway", daemon=True
        )
        self._thread.start()
        if error := ready.exception():
            self._thread.join()
            raise error
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
        self.raise_failure()

    def raise_failure(self) -> None:
        """Raises, once, the first exception from a step that an app or a timer began."""
        if failure := self._live.failure:
            self._live.failure = None
            raise failure

    async def _serve(self, ready: Future[None]) -> None:
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        try:
            self._live = Live(self.key, self._seed)
            async with listening(self._live, "127.0.0.1", 0) as self.url:
                with self._live as gateway:
                    self.gateway = cast(Gateway, _ThreadProxy(gateway, self._in_server))
                ready.set_result(None)
                await self._stop.wait()
        except Exception as error:
            if ready.done():
                raise
            ready.set_exception(error)

    def _in_server(self, action: Callable[[], Any]) -> Any:
        # Call directly from a model or judge, which is already in that thread, or once it ended.
        if threading.current_thread() is self._thread or not self._thread.is_alive():
            return action()
        outcome: Future[Any] = Future()

        def act() -> None:
            try:
                with self._live:
                    result = action()
            # `pytest.fail` and `sys.exit` in a test's model belong to the test too.
            except BaseException as error:
                outcome.set_exception(error)
            else:
                outcome.set_result(result)

        self._loop.call_soon_threadsafe(act)
        return outcome.result()


class _ThreadProxy:
    """Wraps a simulator object, so that every use of it runs in the server's thread."""

    def __init__(self, part: object, run: Callable[[Callable[[], Any]], Any]) -> None:
        vars(self).update(_part=part, _run=run)

    def __setattr__(self, name: str, value: object) -> None:
        self._run(lambda: setattr(self._part, name, value))

    def __getattr__(self, name: str) -> Any:
        found = self._run(lambda: getattr(self._part, name))
        if not callable(found):
            return found

        def method(*arguments: Any, **keywords: Any) -> Any:
            plain = [each._part if isinstance(each, _ThreadProxy) else each for each in arguments]
            result = self._run(lambda: found(*plain, **keywords))
            has_state = isinstance(result, SimulatedCall | Link)
            return _ThreadProxy(result, self._run) if has_state else result

        return method
