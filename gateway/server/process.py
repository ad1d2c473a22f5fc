"""The server as a process of its own."""

import asyncio
import signal

from .console import Console
from .listener import listening, new_key
from .live import Live

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def serve_until_signalled(host: str, port: int, key: str | None, quiet: bool) -> None:
    async def serve() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()

        def on_signal(*_: object) -> None:
            # An impatient second signal must not find the loop closed.
            for number in _SIGNALS:
                signal.signal(number, signal.SIG_IGN)
            loop.call_soon_threadsafe(stop.set)

        for number in _SIGNALS:
            signal.signal(number, on_signal)
        live = Live(key or new_key(), seed=None)
        if not quiet:
            with live as gateway:
                gateway.shared.on_new_call.append(Console().watch)
        async with listening(live, host, port) as url:
            # A key that was given is the user's secret, and stays out of their CI's logs.
            print(f"Serving at {url}" + ("" if key else f"\nKey: {live.key}"), flush=True)
            await stop.wait()

    asyncio.run(serve())
