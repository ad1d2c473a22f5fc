"""The one exception for a bad frame."""

import math
from collections.abc import Sequence
from typing import Any

from pydantic_core import ErrorDetails, PydanticCustomError, ValidationError

Path = tuple[str | int, ...]

_MAX_DEPTH = 200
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


class _WireValidationError(WireError, ValidationError):
    """Raised by constructors and assignments, where callers may catch either class."""

    def __init__(self, *_: object) -> None:
        pass

    def __reduce__(self) -> Any:
        return WireError, (self.reason, self.path)


def invalid(title: str, found: Sequence[Any]) -> ValidationError:
    """Pydantic's error details, as an error that is a `WireError` too."""
    lines: list[Any] = [
        {
            **each,
            "type": PydanticCustomError(each["type"], each["msg"], each.get("ctx")),
        }
        for each in found
    ]
    error = _WireValidationError.from_exception_data(title, lines)
    error.args = error.reason, error.path = _reason_and_path(found[0])
    return error


def explain(error: ValidationError) -> WireError:
    """The first of pydantic's errors, as a `WireError`."""
    return WireError(
        *_reason_and_path(error.errors(include_url=False, include_context=False)[0])
    )


def unknown_key(key: str, value: object) -> ValidationError:
    line: Any = {"type": "extra_forbidden", "loc": (key,), "input": value}
    return ValidationError.from_exception_data("", [line])


def is_wrong_kind(details: ErrorDetails) -> bool:
    return details["type"].endswith(("_type", "none_required"))


def _reason_and_path(details: ErrorDetails) -> tuple[str, Path]:
    path = tuple(
        details["loc"][:-1] if details["loc"][-1:] == ("[key]",) else details["loc"]
    )
    if details["type"] == "json_value":
        return _not_json(details["input"], path)
    message = details["msg"].removeprefix("Value error, ")
    return _REASONS.get(details["type"]) or message[:1].lower() + message[1:300], path


def _not_json(whole: object, start: Path) -> tuple[str, Path]:
    """Finds what is wrong within an `any`, of which pydantic reports only the whole."""
    pending: list[tuple[Any, Path]] = [(whole, start)]
    while pending:
        value, path = pending.pop()
        if len(path) > _MAX_DEPTH:
            break
        if isinstance(value, dict):
            if not all(isinstance(key, str) and _is_utf8(key) for key in value):
                return "is not JSON: a key is not text", path
        elif isinstance(value, str) and not _is_utf8(value):
            return _REASONS["string_unicode"], path
        elif isinstance(value, float) and not math.isfinite(value):
            return "input should be a finite number", path
        elif not isinstance(value, list | str | int | float | None):
            return f"is not JSON: it is of type {type(value).__name__}", path
        if isinstance(value, dict | list):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [(v, (*path, k)) for k, v in items if type(v) is not int][::-1]
    return _REASONS["recursion_loop"], start


def _is_utf8(text: str) -> bool:
    return text.isascii() or not any("\ud800" <= each <= "\udfff" for each in text)
