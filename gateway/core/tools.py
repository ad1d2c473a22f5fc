"""The tools that the model sees, and each call to one until its single result."""

from collections.abc import Mapping
from typing import Any

import pinecall_wire as wire

from . import sockets
from .call import Call
from .cast import Action
from .refusals import BadShape, NoSession
from .tools_state import RunningTool

DEFAULT_TIMEOUT_S = 30


def declared(call: Call) -> dict[str, wire.ToolSpec]:
    return {tool.name: tool for tool in call.config.tools or ()}


def visible(call: Call) -> dict[str, wire.ToolSpec]:
    """Every declared tool, until the app says which."""
    known = declared(call)
    if call.tools.offered is None:
        return known
    return {tool.name: tool for tool in call.tools.offered if tool.name in known}


def set_tools(call: Call, command: wire.ToolsSet) -> None:
    call.tools.offered = command.tools
    call.write(wire.ToolsChanged(visible=sorted(visible(call))))


def start(
    call: Call, tool: wire.ToolSpec, arguments: Mapping[str, Any], speech_id: str, then: Action
) -> str:
    call_id = call.world.ids.new("tool")
    entry = call.write(
        wire.ToolCall(call_id=call_id, name=tool.name, arguments={**arguments}, speech_id=speech_id)
    )
    timeouts = (tool.timeout_s, declared(call)[tool.name].timeout_s, DEFAULT_TIMEOUT_S)
    timeout_s = next(each for each in timeouts if each is not None)

    def time_out() -> None:
        error = f"the app did not answer within {timeout_s:g} s"
        finish(call, wire.ToolResult(call_id=call_id, name=tool.name, error=error))

    running = RunningTool(tool.name, entry, call.after(timeout_s, time_out), then)
    call.tools.running[call_id] = running
    call.app_data.fresh_event = None
    if call.served_by:
        sockets.ask(running, call.served_by.socket)
    return call_id


def finish(call: Call, result: wire.ToolResult) -> None:
    tool = call.tools.running.get(result.call_id)
    if tool is None:
        raise NoSession(f"no tool call {result.call_id!r} is waiting")
    if result.name != tool.name:
        raise BadShape(f"{result.call_id!r} is a call to {tool.name!r}, not to {result.name!r}")
    del call.tools.running[result.call_id]
    call.cancel(tool.timer)
    call.write(result)
    call.conversation.history.append(result)
    sockets.release(tool)
    tool.then()
