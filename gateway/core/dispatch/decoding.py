"""Decodes a socket's message into a command, or refuses it."""

from contextlib import suppress

from pydantic_core import from_json

import pinecall_wire as wire

from ..base.limits import MAX_FRAME_BYTES, require_frame_size, require_shallow
from ..base.refusals import BadShape, UnknownCommand


def decode(message: str | bytes) -> wire.AnyCommand:
    if not isinstance(message, str):
        raise BadShape("a frame must be a text message, not a binary one")
    require_frame_size(message)
    try:
        frame = wire.decode_command(message)
    except wire.WireError as error:
        unknown = error.path == ("type",) and "type" in envelope_strings(message)
        raise (UnknownCommand if unknown else BadShape)(str(error)) from None
    require_shallow(message)
    return frame


def envelope_strings(message: str | bytes) -> dict[str, str]:
    """The top-level strings of a refused frame, so that the error can repeat its type and id."""
    with suppress(ValueError):
        text = message.encode() if isinstance(message, str) else message
        if len(text) <= MAX_FRAME_BYTES and isinstance(frame := from_json(text), dict):
            return {key: value for key, value in frame.items() if isinstance(value, str)}
    return {}
