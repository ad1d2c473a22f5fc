"""Calls the tools of the MCP server that the arguments start."""

import asyncio
import sys

from mcp_wire import (
    ElicitationCreateEventFrame,
    ElicitationCreateResult,
    Program,
    Text,
    ToolsCallResult,
)
from mcp_wire.client import Client


class Desk(Client):
    async def on_elicitation_create(
        self, frame: ElicitationCreateEventFrame
    ) -> ElicitationCreateResult:
        print("asked:", frame.params.message)
        return ElicitationCreateResult(action="accept", content={"zone": "UTC"})

    async def show_progress(self) -> None:
        async for event in self:
            if event.method == "notifications/progress":
                told = event.params
                print(f"progress of {told.progress_token}: {told.progress:g} of {told.total:g}")
                return


def text(result: ToolsCallResult) -> str:
    return "".join(each.text for each in result.content if isinstance(each, Text))


async def main() -> None:
    async with Desk.spawn(sys.argv[1:]) as desk:
        hello = await desk.initialize(
            protocol_version="2025-11-25",
            capabilities={"elicitation": {}},
            client_info=Program(name="desk", version="1.0"),
        )
        await desk.notifications_initialized()
        print("server:", hello.server_info.name)
        print("clock:", text(await desk.tools_call(name="clock", meta={"progressToken": "clock"})))
        await desk.show_progress()

        waiting = asyncio.create_task(desk.tools_call(name="wait", meta={"progressToken": "wait"}))
        await desk.show_progress()
        waiting.cancel()
        print("outcome:", text(await desk.tools_call(name="outcome")))


asyncio.run(main())
