"""Three tools on the official MCP SDK's server."""

import anyio
from mcp.server.mcpserver import Context, MCPServer
from pydantic import BaseModel

server = MCPServer("watch", log_level="ERROR")
cancelled = anyio.Event()


class Zone(BaseModel):
    zone: str


@server.tool()
async def clock(context: Context) -> str:
    answer = await context.elicit("In which zone?", Zone)
    await context.report_progress(1, 2)
    return f"09:30 {answer.data.zone}"


@server.tool()
async def wait(context: Context) -> str:
    try:
        await context.report_progress(0, 2)
        await anyio.sleep_forever()
    finally:
        cancelled.set()


@server.tool()
async def outcome() -> str:
    """Answers only once `wait` was cancelled."""
    await cancelled.wait()
    return "wait was cancelled"


server.run()
