"""Limits on the size and nesting of what a peer sends."""

from pydantic_core import from_json

from .refusals import BadShape

MAX_FRAME_BYTES = 4 * 2**20
MAX_NESTING = 64
# About twenty minutes of talk. Each word is an entry, so this bounds what one command can log.
MAX_UTTERANCE_CHARS = 20_000


def require_frame_size(text: str) -> None:
    if len(text if text.isascii() else text.encode(errors="replace")) > MAX_FRAME_BYTES:
        raise BadShape(f"the frame is larger than {MAX_FRAME_BYTES:,} bytes")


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


def require_sayable(text: str) -> None:
    if len(text) > MAX_UTTERANCE_CHARS:
        raise BadShape(f"the text is longer than {MAX_UTTERANCE_CHARS:,} characters")
