"""The served gateway's default model, which a caller can steer with nothing but words."""

import re
from contextlib import suppress

from pydantic_core import from_json

from ..core.cast import ModelRequest, Said, Step, UseTool, agreeable_model
from ..core.reading import require_shallow
from ..core.refusals import BadShape

_ORDER = re.compile(r"TOOL +(\S+)(.*)", re.DOTALL)


def obedient_model(request: ModelRequest) -> Step:
    """Calls a tool when the caller has just said `TOOL name {"a": 1}`."""
    last = request.history[-1] if request.history else None
    if isinstance(last, Said) and last.by == "caller" and (order := _ORDER.match(last.text)):
        name, text = order[1], order[2].strip() or "{}"
        with suppress(ValueError, BadShape):
            if isinstance(arguments := from_json(text, allow_inf_nan=False), dict):
                require_shallow(text)
                return UseTool(name, arguments)
    return agreeable_model(request)
