"""The served gateway's default model, which calls a tool when the caller's text says so."""

import re
from contextlib import suppress

from pydantic_core import from_json

from ..core.base.language_model import ModelRequest, Said, Step, UseTool, fixed_reply_model
from ..core.base.limits import require_shallow
from ..core.base.refusals import BadShape

_TOOL_COMMAND = re.compile(r"TOOL +(\S+)(.*)", re.DOTALL)


def tool_command_model(request: ModelRequest) -> Step:
    """Calls a tool when the caller has just said `TOOL name {"a": 1}`."""
    last = request.history[-1] if request.history else None
    if (
        isinstance(last, Said)
        and last.by == "caller"
        and (command := _TOOL_COMMAND.match(last.text))
    ):
        name, text = command[1], command[2].strip() or "{}"
        with suppress(ValueError, BadShape):
            if isinstance(arguments := from_json(text, allow_inf_nan=False), dict):
                require_shallow(text)
                return UseTool(name, arguments)
    return fixed_reply_model(request)
