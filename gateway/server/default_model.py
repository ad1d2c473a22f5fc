"""The served gateway's default model, which calls a tool when the caller's text says so."""

import re

from ..core.base.input_checks import checked_tool_use
from ..core.base.language_model import ModelRequest, Said, Step, UseTool, fixed_reply_model
from ..core.base.refusals import BadShape, Impossible
from .requests import parse_object

_TOOL_COMMAND = re.compile(r"TOOL +(\S+)(.*)", re.DOTALL)


def tool_command_model(request: ModelRequest) -> Step:
    """Calls a tool when the caller has just said `TOOL name {"a": 1}`."""
    last = request.history[-1] if request.history else None
    if (
        isinstance(last, Said)
        and last.by == "caller"
        and (command := _TOOL_COMMAND.match(last.text))
    ):
        try:
            return checked_tool_use(UseTool(command[1], parse_object(command[2].strip() or "{}")))
        except (BadShape, Impossible) as error:
            return f"I cannot call a tool with those arguments: {error!s:.200}"
    return fixed_reply_model(request)
