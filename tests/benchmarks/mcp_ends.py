"""Python's MCP clients and servers, ours and the official ones. mcp_ends.js has the same.

The arguments are a function's name and, for a client, its server's command. Each imports only
its own side.
"""

import asyncio
import json
import sys
import time

from mcp_bare import GREETING, HELLO, RESULTS

# As in our transports/_base.py, so that the official ends have the same benefit.
bytes(2**19)


async def play_rounds(call):
    """For each round that stdin asks for, prints the seconds that passed and the CPU seconds."""

    async def work(tool, trips):
        for _ in range(trips):
            result = await call(tool)
        assert len(result.content) == len(RESULTS.get(tool, RESULTS["small"])["content"])

    while line := await asyncio.to_thread(sys.stdin.readline):
        tool, in_flight, trips = json.loads(line)
        start, cpu = time.perf_counter(), time.process_time()
        await asyncio.gather(*(work(tool, trips // in_flight) for _ in range(in_flight)))
        print([time.perf_counter() - start, time.process_time() - cpu], flush=True)


def cpu_result():
    return {"content": [{"type": "text", "text": str(time.process_time())}]}


async def our_client(*argv):
    from mcp_wire.client import Client

    class App(Client):
        async def on_notifications_progress(self, frame):
            pass

    async with App.spawn(argv) as client:
        await client.initialize(
            protocol_version=GREETING["protocolVersion"],
            capabilities={},
            client_info=GREETING["clientInfo"],
        )
        await client.notifications_initialized()
        await play_rounds(lambda tool: client.tools_call(name=tool))


async def official_client(command, *args):
    from mcp import ClientSession, StdioServerParameters, stdio_client, types

    server = StdioServerParameters(command=command, args=list(args))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:

        def call(tool):
            # `call_tool` would also look for the tool's output schema.
            request = types.CallToolRequest(params=types.CallToolRequestParams(name=tool))
            return session.send_request(request, types.CallToolResult)

        await session.initialize()
        await play_rounds(call)


async def our_server():
    from mcp_wire import InitializeResult, ToolsCallResult
    from mcp_wire.server import Server

    results = {tool: ToolsCallResult.model_validate(each) for tool, each in RESULTS.items()}

    class Tools(Server):
        async def on_initialize(self, frame):
            return InitializeResult.model_validate(HELLO)

        async def on_tools_call(self, frame):
            if frame.params.name == "progress":
                await self.notifications_progress(progress_token=frame.id, progress=0.5)
                return results["small"]
            return results.get(frame.params.name) or ToolsCallResult.model_validate(cpu_result())

    await Tools.serve_stdio()


async def official_server():
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
    from mcp.types import CallToolResult

    results = {tool: CallToolResult.model_validate(each) for tool, each in RESULTS.items()}

    async def call_tool(context, params):
        return results.get(params.name) or CallToolResult.model_validate(cpu_result())

    server = Server("bench", on_call_tool=call_tool)
    server.middleware.clear()  # It traces each request by default.
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(globals()[sys.argv[1]](*sys.argv[2:]))
