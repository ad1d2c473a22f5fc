"""Strawberry, on a free port of loopback, which it prints."""

import asyncio
import itertools
import socket
from collections.abc import AsyncGenerator

import strawberry
import uvicorn
from strawberry.asgi import GraphQL

stopped = {}


@strawberry.type
class Query:
    @strawberry.field
    async def stopped(self, name: str) -> bool:
        """Answers only once the count of that name has stopped."""
        return await stopped[name].wait()


@strawberry.type
class Subscription:
    @strawberry.subscription
    async def count(self, name: str) -> AsyncGenerator[int, None]:
        stopped[name] = asyncio.Event()
        try:
            for number in itertools.count(1):
                yield number
                await asyncio.sleep(0.001)
        finally:
            stopped[name].set()


listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
app = GraphQL(strawberry.Schema(Query, subscription=Subscription))
uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off")).run([listener])
