"""Follows a count on the GraphQL server at the URL, and stops it."""

import asyncio
import sys

from graphql_wire import Operation
from graphql_wire.client import Client, Refused


async def run(client: Client, query: str, most: int | None = None) -> None:
    async with client.subscribe(payload=Operation(query=query)) as results:
        seen = 0
        async for frame in results:
            for name, value in (frame.payload.data or {}).items():
                print(f"{name}: {value}".lower())
            if (seen := seen + 1) == most:
                break


async def main() -> None:
    async with Client.connect(sys.argv[1]) as client:
        await client.connection_init()
        await run(client, 'subscription { count(name: "python") }', most=3)
        await run(client, '{ stopped(name: "python") }')
        try:
            await run(client, "{ missing }")
        except Refused as refused:
            print("refused:", refused.frame.payload[0].message)
        await client.ping()


asyncio.run(main())
