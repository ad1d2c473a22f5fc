"""From a socket's message to a command, within the limits of size and nesting."""

from contextlib import suppress

from pydantic_core import from_json

import pinecall_wire as wire

from . import declarations
from .refusals import BadShape, UnknownCommand

MAX_FRAME_BYTES = 4 * 2**20
MAX_NESTING = 64
_DECLARATIONS = {wire.AgentRegister, wire.AgentConfigure, wire.ToolsSet, wire.SessionConfigure}


def command(message: str | bytes) -> wire.AnyCommand:
    if not isinstance(message, str):
        raise BadShape("a frame must be a text message, not a binary one")
    if _too_large(message):
        raise BadShape(f"the frame is larger than {MAX_FRAME_BYTES:,} bytes")
    try:
        frame = wire.decode_command(message)
    except wire.WireError as error:
        unknown = error.path == ("type",) and "type" in labels(message)
        raise (UnknownCommand if unknown else BadShape)(str(error)) from None
    require_shallow(message)
    if type(frame.data) in _DECLARATIONS and "null" in message:
        declarations.require_no_null_for_a_default(from_json(message)["data"])
    return frame


def _too_large(text: str) -> bool:
    return len(text if text.isascii() else text.encode(errors="replace")) > MAX_FRAME_BYTES


def require_shallow(text: str) -> None:
    """What an app sends comes back inside entries, which readers must be able to parse."""
    if text.count("{") + text.count("[") <= MAX_NESTING:
        return
    level = [from_json(text)]
    for _ in range(MAX_NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise BadShape(f"the frame is nested more than {MAX_NESTING} deep")


def labels(message: str | bytes) -> dict[str, str]:
    """Whatever a refused frame still says of itself, for the refusal to repeat."""
    with suppress(ValueError):
        text = message.encode() if isinstance(message, str) else message
        if len(text) <= MAX_FRAME_BYTES and isinstance(frame := from_json(text), dict):
            return {key: value for key, value in frame.items() if isinstance(value, str)}
    return {}
