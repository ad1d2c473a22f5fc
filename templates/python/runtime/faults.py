"""The one exception for a bad frame."""

import math
from collections.abc import Sequence
from typing import Any

Path = tuple[str | int, ...]

EXACT_IN_A_FLOAT = 2**53
MAX_DEPTH = 200
TOO_DEEP = "is nested too deeply"
LONE_SURROGATE = "holds a lone surrogate"


class WireError(ValueError):
    """A frame, or part of one, that the wire does not allow.

    `path` leads to the fault by keys and list indexes; it is empty for the whole frame.
    """

    type: str | None = None
    """From a decoder: the message's type, if the spec has it."""
    raw: Any = None
    """From a decoder: the frame as it was given."""

    def __init__(self, reason: str, path: Sequence[str | int] = ()) -> None:
        super().__init__(reason, tuple(path))
        self.reason = reason
        self.path = tuple(path)

    def __str__(self) -> str:
        steps = (f"[{s}]" if isinstance(s, int) else f".{s:.80}" for s in self.path)
        where = "".join(steps).removeprefix(".")
        text = f"{where}: {self.reason}" if where else self.reason
        return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def not_json(whole: object, start: Path = ()) -> tuple[str, Path] | None:
    """Why and where a Python value is not JSON, if it is not."""
    pending: list[tuple[Any, Path]] = [(whole, start)]
    while pending:
        value, path = pending.pop()
        if len(path) > MAX_DEPTH:
            return TOO_DEEP, start
        if isinstance(value, dict):
            if not all(isinstance(key, str) and _is_utf8(key) for key in value):
                return "is not JSON: a key is not text", path
        elif isinstance(value, str) and not _is_utf8(value):
            return LONE_SURROGATE, path
        elif isinstance(value, float) and not math.isfinite(value):
            return "input should be a finite number", path
        elif not isinstance(value, list | str | int | float | None):
            return f"is not JSON: it is of type {type(value).__name__}", path
        if isinstance(value, dict | list):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [(v, (*path, k)) for k, v in items if type(v) is not int][::-1]
    return None


def _is_utf8(text: str) -> bool:
    return text.isascii() or not any("\ud800" <= each <= "\udfff" for each in text)
