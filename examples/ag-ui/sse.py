"""A transport that posts one command, and reads the response's server-sent events.

Make one for each run: `Client(ServerSentEvents(http, url))`.
"""

import asyncio
import re
from collections.abc import AsyncIterator

import httpx


class ServerSentEvents:
    def __init__(self, http: httpx.AsyncClient, url: str) -> None:
        self.http, self.url, self.body = http, url, asyncio.Future[str | bytes]()

    async def send(self, frame: str | bytes) -> None:
        self.body.set_result(frame)

    async def __aiter__(self) -> AsyncIterator[str]:
        headers, rest = {"Content-Type": "application/json", "Accept": "text/event-stream"}, ""
        post = self.http.stream("POST", self.url, content=await self.body, headers=headers)
        async with post as response:
            # Not aiter_lines, which also splits at a U+2028 inside a string.
            async for text in response.raise_for_status().aiter_text():
                *events, rest = (rest + text).replace("\r\n", "\n").split("\n\n")
                for event in events:
                    if data := re.findall("^data:(.*)", event, re.MULTILINE):
                        yield "\n".join(data)
