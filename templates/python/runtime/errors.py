"""The one exception for a bad frame."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import ErrorDetails, ValidationError

from .exactness import DETOUR, MEMBER

_WRONG_KIND = ("_type", "none_required")
_REASONS = {
    "extra_forbidden": "unknown key",
    "missing": "is required",
    "recursion_loop": "is nested too deeply",
    "string_unicode": "holds a lone surrogate",
}


class WireError(ValueError):
    """A frame, or part of one, that the wire does not allow.

    `path` leads to the fault by keys and list indexes; it is empty for the whole frame.
    """

    def __init__(self, reason: str, path: Sequence[str | int] = ()) -> None:
        super().__init__(reason, tuple(path))
        self.reason = reason
        self.path = tuple(path)

    def __str__(self) -> str:
        steps = (f"[{s}]" if isinstance(s, int) else f".{s:.80}" for s in self.path)
        where = "".join(steps).removeprefix(".")
        return f"{where}: {self.reason}" if where else self.reason


def explain(error: ValidationError, value: object) -> WireError:
    """The most telling of pydantic's complaints about `value`."""
    found = error.errors(include_url=False, include_context=False)
    real = [details for details in found if DETOUR not in details["loc"]]
    # Of a union's members, the one that got furthest is the one that was meant.
    path, details = max(
        ((_path(details, value), details) for details in real or found),
        key=lambda each: (len(each[0]), not each[1]["type"].endswith(_WRONG_KIND)),
    )
    message = details["msg"].removeprefix("Value error, ")
    reason = _REASONS.get(details["type"]) or message[:1].lower() + message[1:300]
    return WireError(reason, path)


def _path(details: ErrorDetails, value: Any) -> list[str | int]:
    """The steps of pydantic's location that lead through `value`: the rest name members."""
    steps = [step for step in details["loc"] if step != MEMBER]
    path: list[str | int] = []
    for step in steps[:-1] if details["type"] == "missing" else steps:
        is_key = isinstance(value, dict) and step in value
        if is_key or (isinstance(value, list) and isinstance(step, int)):
            value = value[step]
            path.append(step)
    return [*path, steps[-1]] if details["type"] == "missing" else path
