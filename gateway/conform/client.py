"""One scene's connections: an app's socket under a fresh slug, a chat, and HTTP.

Each socket has a reader that checks every frame with the strict decoder and keeps it. `expect`
moves a cursor over the kept frames and passes over those that it was not asked for, since gateways
differ in their metrics, states and transcripts.
"""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import aiohttp

from pinecall_wire import COMMANDS, WireError, decode_event

from .expectations import Json, Mismatch, Skipped, frame, matches, require

QUIET_S = 0.7
"""How long a frame has to stay away for a scene to believe that it is not coming."""
MAX_FRAMES = 10_000
_NO_ROUTE = (404, 405, 501)


class Socket:
    def __init__(self, link: aiohttp.ClientWebSocketResponse, timeout_s: float) -> None:
        self.link, self._timeout_s = link, timeout_s
        self.frames: list[Json] = []
        self.invalid: list[str] = []
        self._cursor = 0
        self._arrived = asyncio.Event()
        self._open = True

    async def read(self) -> None:
        try:
            async for message in self.link:
                if message.type is not aiohttp.WSMsgType.TEXT:
                    self.invalid.append(f"a {message.type.name} message")
                elif self.check(message.data):
                    self.frames.append(json.loads(message.data))
                self._arrived.set()
                if len(self.frames) + len(self.invalid) >= MAX_FRAMES:
                    self.invalid.append(f"{MAX_FRAMES} frames on one socket")
                    break
        finally:
            self._open = False
            self._arrived.set()

    def check(self, text: str) -> bool:
        try:
            decode_event(text, strict=True)
        except WireError as error:
            self.invalid.append(f"{str(error)!a} in {text!a}")
            return False
        return True

    async def _wait_until(self, done: Callable[[], object], seconds: float) -> None:
        """Returns sooner if the time runs out, or the socket closes."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not done() and self._open:
                    self._arrived.clear()
                    await self._arrived.wait()

    def _since(self, start: int) -> list[Json]:
        return [
            {key: each[key] for key in ("type", "call", "data")} for each in self.frames[start:]
        ]

    async def expect(self, *patterns: Json) -> Json:
        """Waits for these frames in this order, and returns the last."""
        start, wanted = self._cursor, list(patterns)

        def advance() -> bool:
            while wanted and not self.invalid and self._cursor < len(self.frames):
                if matches(wanted[0], self.frames[self._cursor]):
                    del wanted[0]
                self._cursor += 1
            return not wanted or bool(self.invalid)

        await self._wait_until(advance, self._timeout_s)
        if wanted:
            raise Mismatch(patterns, self._since(start))
        return self.frames[self._cursor - 1]

    async def wait_briefly_for(self, pattern: Json) -> None:
        """Waits a little for a frame that need not come. The cursor stays."""
        await self._wait_until(lambda: any(matches(pattern, f) for f in self.frames), QUIET_S)

    async def expect_no(self, pattern: Json, since: int | None = None, extra_s: float = 0) -> None:
        start = self._cursor if since is None else since
        await asyncio.sleep(QUIET_S + extra_s)
        if found := [each for each in self._since(start) if matches(pattern, each)]:
            raise Mismatch([f"no {json.dumps(pattern)}"], found)

    async def expect_close(self) -> None:
        await self._wait_until(lambda: False, self._timeout_s)
        if self._open:
            raise Mismatch(["the socket closes"], ["it stays open"])


class Client:
    app: Socket
    caller: Socket
    call: str

    def __init__(self, http: aiohttp.ClientSession, url: str, timeout_s: float) -> None:
        self._http, self._url, self._timeout_s = http, url, timeout_s
        self.agent = f"conform-{secrets.token_hex(6)}"
        self.sockets: list[Socket] = []
        self.closing = AsyncExitStack()

    async def connect(self, path: str = "/v1/apps") -> Socket:
        link = await self._http.ws_connect(self._url + path)
        socket = Socket(link, self._timeout_s)
        reader = asyncio.create_task(socket.read())
        self.closing.callback(reader.cancel)
        self.closing.push_async_callback(link.close)
        self.sockets.append(socket)
        return socket

    async def send(self, type: str, /, **data: object) -> None:
        """Sends a command on the app's socket, with its type as its id."""
        scope = next(each.scope for name, each in COMMANDS.items() if name == type)
        call = self.call if scope == "call" else None
        await self.app.link.send_json(
            {"type": type, "id": type, "agent": self.agent, "call": call, "data": data}
        )

    async def register(self, **config: object) -> Json:
        await self.send("agent.register", routes=[])
        registered = await self.app.expect(frame("agent.registered"))
        if config:
            await self.send("agent.configure", config=config)
            await self.app.expect(frame("agent.configured"))
        return registered

    async def chat(self, **config: object) -> None:
        """Registers the agent with this configuration, and opens a text call to it."""
        await self.register(**config)
        try:
            self.caller = await self.connect(f"/v1/chat?agent={self.agent}")
        except aiohttp.WSServerHandshakeError as error:
            if error.status in _NO_ROUTE:
                raise Skipped("there is no WS /v1/chat") from None
            if error.status in (429, 503):
                raise Skipped("the gateway takes no more calls for now") from None
            raise
        self.closing.push_async_callback(self._leave)
        self.call = (await self.app.expect(frame("call.started")))["call"]
        # Pinecall's runtime loses an agent.say that comes before its first agent.state.
        await self.app.wait_briefly_for(frame("agent.state"))

    async def _leave(self) -> None:
        with suppress(aiohttp.ClientError, ConnectionError):
            await self.caller.link.send_json({"hangup": True})

    async def write(self, text: str) -> None:
        await self.caller.link.send_json({"text": text})

    async def ask_for_tool(self, name: str, **arguments: object) -> None:
        await self.write(f"TOOL {name} {json.dumps(arguments)}")

    async def exchange(self, text: str = "Hello") -> Json:
        await self.write(text)
        return await self.app.expect(frame("turn.user", text=text), frame("turn.agent"))

    async def hang_up(self) -> Json:
        """The caller leaves. Returns the summary, once the log is sealed."""
        await self._leave()
        summary = await self.app.expect(frame("call.ended"), frame("call.summary"))
        await self.app.expect(frame("call.score"))
        return summary

    async def request(self, method: str, path: str, body: Json | None = None) -> Json:
        """The answer, as `{status, body}`."""
        async with self._http.request(
            method, self._url + path, json=body, allow_redirects=False
        ) as response:
            text = await response.text("utf-8", "replace")
        answer: Any = text
        with suppress(ValueError, RecursionError):
            answer = json.loads(text)
        return {"status": response.status, "body": answer}

    async def supervise(self, verb: str, **fields: object) -> None:
        answer = await self.request(
            "POST", f"/v1/calls/{self.call}/verbs", {"verb": verb, **fields}
        )
        if answer["status"] in _NO_ROUTE:
            raise Skipped("there is no POST /v1/calls/{call}/verbs")
        require({"status": 202}, answer)

    async def stored(self, query: str = "") -> list[Json]:
        """The call's log, as the gateway keeps it."""
        answer = await self.request("GET", f"/v1/calls/{self.call}/events{query}")
        entries = answer["body"].get("entries") if isinstance(answer["body"], dict) else None
        if answer["status"] != 200 or not isinstance(entries, list):
            raise Mismatch(["status 200, and a page of entries"], [answer])
        return [each for each in entries if self.app.check(json.dumps(each))]


@asynccontextmanager
async def connected(
    http: aiohttp.ClientSession, url: str, timeout_s: float
) -> AsyncIterator[Client]:
    """Opens a scene's client. An invalid frame is reported in place of any mismatch."""
    client = Client(http, url, timeout_s)
    async with client.closing:
        client.app = await client.connect()
        try:
            yield client
        except Mismatch:
            if not any(socket.invalid for socket in client.sockets):
                raise
    if invalid := [each for socket in client.sockets for each in socket.invalid]:
        raise Mismatch(["only frames that the spec allows"], invalid)
