"""A connection whose far end is the test."""

import asyncio
import functools
import json


class Scripted:
    def __init__(self):
        self.sent = []
        self.answer = None
        self.stalled = False
        self._incoming = asyncio.Queue()

    def say(self, *frames):
        """None closes the connection, and an exception breaks it."""
        for frame in frames:
            self._incoming.put_nowait(json.dumps(frame) if isinstance(frame, dict) else frame)

    async def send(self, text):
        if self.stalled:
            await asyncio.Event().wait()
        self.sent.append(json.loads(text))
        if self.answer:
            self.say(self.answer(self.sent[-1]))

    async def __aiter__(self):
        while (frame := await self._incoming.get()) is not None:
            if isinstance(frame, Exception):
                raise frame
            yield frame


async def settle(turns=3):
    for _ in range(turns):
        await asyncio.sleep(0)


def in_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run
