"""Plays a scene against a generated Python package, and notes what each step leads to.

tests/node/scenes.js does the same for TypeScript. Neither knows what should happen.
"""

import asyncio
import json
import logging
from collections import defaultdict
from contextlib import AsyncExitStack, aclosing
from importlib import import_module

from pydantic import BaseModel

TURNS = 40
"""Of the loop, after each step. Nothing here waits for time, so by then all is still."""


class Loop(asyncio.SelectorEventLoop):
    now = 0

    def time(self):
        return self.now


class Peer:
    """The transport, whose other end is the scene."""

    broken = False

    def __init__(self, see):
        self.see, self.unread, self.flowing = see, asyncio.Queue(), asyncio.Event()
        self.flowing.set()

    async def send(self, message):
        if self.broken:
            raise BrokenPipeError
        self.see("sends", message.hex() if isinstance(message, bytes) else json.loads(message))
        await self.flowing.wait()

    async def __aiter__(self):
        while (message := await self.unread.get()) is not None:
            if isinstance(message, Exception):
                raise message
            yield message


class Player:
    """Has a method for each step."""

    def __init__(self, package, role, options):
        self.wire, self.module = package, import_module(f"{package.__name__}.{role}")
        self.seen, self.tasks, self.streams = [], {}, {}
        self.orders = defaultdict(asyncio.Queue)
        self.peer = Peer(self.see)
        log = logging.getLogger(package.__name__)
        log.handlers, log.propagate = [logging.StreamHandler(self)], False
        self.base = getattr(self.module, role.title())
        names = ["add", "note", "find", "look", "ping"] + ["audio"] * options.pop("on_audio", 0)
        handlers = {f"on_{name}": self.handle for name in names}
        handlers |= {f"on_{name}": self.produce for name in ("watch", "follow", "tail", "scan")}
        known = {name: each for name, each in handlers.items() if hasattr(self.base, name[3:])}
        program = type("Program", (self.base,), known)
        self.first = self.side = program(self.peer, **options)

    def see(self, *what):
        self.seen.append(list(what))

    def write(self, logged):
        self.see("reports", logged)

    def plain(self, value):
        if isinstance(value, BaseModel):
            return json.loads(self.wire.encode(value))
        return value.hex() if isinstance(value, bytes) else value

    async def outcome(self, name, verb, waiting):
        try:
            self.see(verb, name, self.plain(await waiting))
        except StopAsyncIteration:
            self.see("ends", name)
        except TimeoutError:
            self.see("fails", name, "Timeout")
        except Exception as error:
            kind = type(error).__name__
            keys = {"Refused": "code message", "Closed": "code reason", "EventsLost": "count"}
            self.see("fails", name, kind, *(getattr(error, k) for k in keys.get(kind, "").split()))

    def start(self, name, verb, waiting):
        self.tasks[name, verb] = asyncio.create_task(self.outcome(name, verb, waiting))

    async def obey(self, frame):
        """Does as the scene says, and gives each `yield` and the `return` with its value."""
        data = self.plain(frame)
        name = data if isinstance(data, str) else data.get("params", data)["n"]
        self.see("runs", name)
        order = None
        try:
            while order != "return":
                order, *given = await self.orders[name].get()
                if order == "raise":
                    raise LookupError("secret")
                if order == "refuse":
                    raise self.module.Refused(*given)
                if order == "ask":
                    asked = getattr(self.side, given[0])(**given[1])
                    await self.outcome(given[1]["n"], "returns", asked)
                else:
                    yield order, given[0] if given else None
        except (asyncio.CancelledError, GeneratorExit):
            self.see("stops", name)
            raise

    async def handle(self, frame):
        [(_, value)] = [each async for each in self.obey(frame)]
        return value

    async def produce(self, frame):
        async with aclosing(self.obey(frame)) as orders:
            async for order, value in orders:
                if order == "yield":
                    yield value

    def hear(self, frame):
        self.text(json.dumps(frame))

    def text(self, text):
        self.peer.unread.put_nowait(text)

    def bytes(self, digits):
        self.text(bytes.fromhex(digits))

    def close(self, code, reason=""):
        self.text(None if code == 1000 else self.module.Closed(reason, code))

    def stall(self):
        self.peer.flowing.clear()

    def sever(self):
        self.peer.broken = True

    def flow(self):
        self.peer.flowing.set()

    def wait(self, seconds):
        asyncio.get_running_loop().now += seconds

    def check(self):
        if not self.peer.unread.empty():
            self.see("paused")

    def call(self, type_, payload):
        async def call():
            return await getattr(self.side, type_)(**payload)

        self.start(payload["n"], "returns", call())

    def audio(self, digits):
        self.tasks["audio"] = asyncio.create_task(self.side.audio(bytes.fromhex(digits)))

    def open(self, type_, payload):
        async def enter():
            block = AsyncExitStack()
            stream = await block.enter_async_context(getattr(self.side, type_)(**payload))
            self.streams[payload["n"]] = block, aiter(stream)
            return stream.result

        self.start(payload["n"], "opens", enter())

    def cancel(self, name):
        task = self.tasks.get((name, "returns")) or self.tasks[name, "opens"]
        if task.cancel():
            task.add_done_callback(
                lambda _: task.cancelled() and self.see("fails", name, "cancelled")
            )

    def next(self, name):
        self.start(name, "gives", anext(self.streams[name][1]))

    def leave(self, name):
        self.tasks[name, "leaves"] = asyncio.create_task(self.streams[name][0].aclose())

    def read(self):
        self.start("read", "gives", anext(aiter(self.side)))

    def abandon(self):
        self.tasks["read", "gives"].cancel()

    def another(self):
        self.side = self.base(self.peer)

    def quit(self):
        self.tasks["quit"] = asyncio.create_task(self.side.aclose())

    async def take(self, actions):
        for verb, *given in actions:
            if verb in ("return", "yield", "refuse", "raise", "ask"):
                self.orders[given[0]].put_nowait([verb, *given[1:]])
            else:
                getattr(self, verb)(*given)
        for _ in range(TURNS):
            await asyncio.sleep(0)
        seen, self.seen = self.seen, []
        return seen


def play(package, role, options, steps):
    """What each step led to, and last whatever was left behind once both ends had closed."""

    async def main():
        left = []
        asyncio.get_running_loop().set_exception_handler(lambda _, error: left.append(str(error)))
        player = Player(package, role, dict(options))
        await player.first.__aenter__()
        seen = [await player.take(actions) for actions in steps]
        await player.take([["close", 1000], ["quit"]])
        for task in player.tasks.values():
            if task.done() and not task.cancelled():
                task.result()
        return [*seen, [*left, *map(repr, asyncio.all_tasks() - {asyncio.current_task()})]]

    with asyncio.Runner(loop_factory=Loop) as runner:
        return runner.run(main())
