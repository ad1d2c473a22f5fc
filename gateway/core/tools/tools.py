"""The tools that the model sees, and each call to one until its single result."""

from collections.abc import Callable

import pinecall_wire as wire

from ..agents import sockets
from ..base.refusals import NoSession
from ..conversation import presence
from ..state import Call
from .state import RunningTool

DEFAULT_TIMEOUT_S = 30
_END_CALL = "end_call"


def declared(call: Call) -> dict[str, wire.ToolSpec]:
    return {tool.name: tool for tool in call.config.tools or ()}


def _offered(call: Call) -> dict[str, wire.ToolSpec]:
    """Every declared tool, until the app says which."""
    known = declared(call)
    if call.tools.offered is None:
        return known
    return {tool.name: tool for tool in call.tools.offered if tool.name in known}


def visible(call: Call) -> dict[str, wire.ToolSpec]:
    """The app's open tools, and the gateway's own."""
    seen = _offered(call)
    if call.config.hangup and ends_the_call(call, _END_CALL):
        description = f"Hangs up. {call.config.hangup.when}".strip()
        seen[_END_CALL] = wire.ToolSpec.model_validate(
            {"name": _END_CALL, "description": description, "parameters": {"type": "object"}}
        )
    return seen


def ends_the_call(call: Call, name: str) -> bool:
    """Whether this is the gateway's own `end_call`. An app may declare one in its place."""
    return name == _END_CALL and name not in declared(call)


def set_tools(call: Call, command: wire.ToolsSet) -> None:
    call.tools.offered = command.tools
    call.write(wire.ToolsChanged(visible=sorted(_offered(call))))


def start(
    call: Call, tool: wire.ToolSpec, asked: wire.ToolCall, then: Callable[[wire.ToolResult], object]
) -> None:
    presence.think(call)
    entry = call.write(asked)
    # The config may have lost the tool while its announcement played.
    timeouts = (tool.timeout_s, declared(call).get(tool.name, tool).timeout_s, DEFAULT_TIMEOUT_S)
    timeout_s = next(each for each in timeouts if each is not None)

    def time_out() -> None:
        error = f"the app did not answer within {timeout_s:g} s"
        finish(call, wire.ToolResult(call_id=asked.call_id, name=tool.name, error=error))

    running = RunningTool(tool.name, entry, call.after(timeout_s, time_out), then)
    call.tools.running[asked.call_id] = running
    call.app_data.causing_event = None
    if call.served_by:
        sockets.wait_for_result(running, call.served_by.socket)


def finish(call: Call, result: wire.ToolResult) -> None:
    tool = call.tools.running.pop(result.call_id, None)
    if tool is None:
        raise NoSession(f"no tool call {result.call_id!r} is waiting")
    call.cancel(tool.timer)
    call.write(result)
    call.conversation.history.append(result)
    sockets.release(tool)
    tool.then(result)
