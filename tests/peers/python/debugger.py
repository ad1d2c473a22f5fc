"""Runs a program to a line and on to its end, with the adapter that the other arguments start."""

import asyncio
import os
import sys

from dap_wire import (
    ExitedEventFrame,
    Line,
    RunInTerminalEventFrame,
    Source,
    Started,
    StoppedEventFrame,
    TerminatedEventFrame,
)
from dap_wire.client import Client, Refused

program, line, *adapter = sys.argv[1:]


class Editor(Client):
    terminal: asyncio.subprocess.Process

    async def on_run_in_terminal(self, frame: RunInTerminalEventFrame) -> Started:
        asked = frame.arguments
        env = {**os.environ, **(asked.env or {})}
        self.terminal = await asyncio.create_subprocess_exec(
            *asked.args, cwd=asked.cwd, env={k: v for k, v in env.items() if v is not None}
        )
        print("started in a terminal")
        return Started(process_id=self.terminal.pid)

    async def on_initialized(self, frame: object) -> None:
        await self.set_breakpoints(source=Source(path=program), breakpoints=[Line(line=int(line))])
        await self.configuration_done()

    async def on_stopped(self, frame: StoppedEventFrame) -> None:
        assert frame.body.thread_id is not None
        top = (await self.stack_trace(thread_id=frame.body.thread_id)).stack_frames[0]
        print(f"{frame.body.reason}: {top.name}, line {top.line}")
        for name in ("spoons", "forks"):
            try:
                value = await self.evaluate(expression=name, frame_id=top.id, context="watch")
                print(f"{name}: {value.result}")
            except Refused as refused:
                print("refused:", refused.message)
        await self.continue_(thread_id=frame.body.thread_id)


async def main() -> None:
    async with Editor.spawn(adapter) as editor:
        await editor.initialize(
            adapter_id="debugpy", path_format="path", supports_run_in_terminal_request=True
        )
        await editor.launch(program=program, console="integratedTerminal")
        async for event in editor:
            if isinstance(event, ExitedEventFrame):
                print("exited:", event.body.exit_code)
            elif isinstance(event, TerminatedEventFrame):
                break
        await editor.disconnect()
        await editor.terminal.wait()


asyncio.run(main())
