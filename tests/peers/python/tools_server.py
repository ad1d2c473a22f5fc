"""An MCP server, on standard input and output."""

import asyncio
from typing import Any

from mcp_wire import (
    InitializeCommandFrame,
    InitializeResult,
    PingCommandFrame,
    Program,
    Text,
    Tool,
    ToolsCallCommandFrame,
    ToolsCallResult,
    ToolsListCommandFrame,
    ToolsListResult,
)
from mcp_wire.server import Refused, Server

ZONE = {"type": "object", "properties": {"zone": {"type": "string"}}}
cancelled = asyncio.Event()


class Watch(Server):
    async def on_initialize(self, frame: InitializeCommandFrame) -> InitializeResult:
        return InitializeResult(
            protocol_version=frame.params.protocol_version,
            capabilities={"tools": {}},
            server_info=Program(name="watch", version="1.0"),
        )

    async def on_ping(self, frame: PingCommandFrame) -> dict[str, Any]:
        return {}

    async def on_tools_list(self, frame: ToolsListCommandFrame) -> ToolsListResult:
        names = "clock", "wait", "outcome", "broken"
        return ToolsListResult(tools=[Tool(name=n, input_schema={"type": "object"}) for n in names])

    async def on_tools_call(self, frame: ToolsCallCommandFrame) -> ToolsCallResult:
        match frame.params.name:
            case "clock":
                text = await self.clock()
            case "wait":
                text = await self.wait((frame.params.meta or {})["progressToken"])
            case "outcome":
                await cancelled.wait()
                text = "wait was cancelled"
            case "broken":
                raise RuntimeError("a secret")
            case _:
                raise Refused(-32602, "No such tool.")
        return ToolsCallResult(content=[Text(text=text)])

    async def clock(self) -> str:
        answer = await self.elicitation_create(message="In which zone?", requested_schema=ZONE)
        return f"09:30 {(answer.content or {})['zone']}"

    async def wait(self, token: str | int) -> str:
        try:
            await self.notifications_progress(progress_token=token, progress=0, total=2)
            return await asyncio.Future[str]()
        finally:
            cancelled.set()


asyncio.run(Watch.serve_stdio())
