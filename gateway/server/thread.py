"""The server in a thread of a test's own process, with the simulator at hand."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any, Self, TypeVar, cast

from ..simulator.app import App
from ..simulator.call import SimulatedCall
from ..simulator.gateway import Gateway
from .live import Live
from .site import listening, new_key

Result = TypeVar("Result")


class ServedGateway:
    """Use it in a `with` block. Its methods may be called from any thread but the server's."""

    url: str
    key: str
    gateway: Gateway
    """The same simulator as in process. Each call on it, or on a call, runs in the server."""

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        self.key = new_key()

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._serving = AsyncExitStack()
        self._wait_for(self._start())
        return self

    def __exit__(self, *_: object) -> None:
        self._wait_for(self._serving.aclose())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self) -> None:
        self._live = Live(self.key, self._seed)
        self.url = await self._serving.enter_async_context(listening(self._live, "127.0.0.1", 0))
        with self._live as gateway:
            self.gateway = cast(Gateway, _Relayed(gateway, self._in_server))

    def _wait_for(self, work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _in_server(self, action: Callable[[], Any]) -> Any:
        # A test's model or judge already runs there; after the block, nothing else does.
        if threading.current_thread() is self._thread or self._loop.is_closed():
            return action()

        async def act() -> Any:
            with self._live:
                return action()

        return self._wait_for(act())


class _Relayed:
    """Stands for a part of the simulator, and uses it only through `run`."""

    def __init__(self, part: object, run: Callable[[Callable[[], Any]], Any]) -> None:
        self._part, self._run = part, run

    def __getattr__(self, name: str) -> Any:
        found = self._run(lambda: getattr(self._part, name))
        if not callable(found):
            return found

        def method(*arguments: Any, **keywords: Any) -> Any:
            plain = [each._part if isinstance(each, _Relayed) else each for each in arguments]
            result = self._run(lambda: found(*plain, **keywords))
            return (
                _Relayed(result, self._run) if isinstance(result, SimulatedCall | App) else result
            )

        return method
