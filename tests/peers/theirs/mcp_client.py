"""The official MCP SDK's client, on the server that the arguments start."""

import sys

import anyio
import mcp
from mcp.client.stdio import stdio_client
from mcp_types import ElicitResult


async def elicit(context, params):
    print("asked:", params.message)
    return ElicitResult(action="accept", content={"zone": "UTC"})


async def main():
    program = mcp.StdioServerParameters(command=sys.argv[1], args=sys.argv[2:])
    async with (
        stdio_client(program) as pipes,
        mcp.ClientSession(*pipes, elicitation_callback=elicit) as session,
    ):
        print("server:", (await session.initialize()).server_info.name)
        print("tools:", *(tool.name for tool in (await session.list_tools()).tools))
        print("clock:", (await session.call_tool("clock")).content[0].text)

        async def give_up(progress, total, message):
            print(f"progress: {progress:g} of {total:g}")
            waiting.cancel()

        with anyio.CancelScope() as waiting:
            await session.call_tool("wait", progress_callback=give_up)
        print("outcome:", (await session.call_tool("outcome")).content[0].text)

        for request in (
            lambda: session.call_tool("sundial"),
            lambda: session.list_prompts(),
            lambda: session.call_tool("broken"),
        ):
            try:
                await request()
            except mcp.MCPError as error:
                assert "secret" not in str(error.error)
                print("refused:", error.code)
        await session.send_ping()


anyio.run(main)
