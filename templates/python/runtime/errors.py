"""Pydantic's errors as `WireError`s."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import ErrorDetails, PydanticCustomError, ValidationError

from .faults import LONE_SURROGATE, TOO_DEEP, Path, not_json
from .faults import WireError as WireError

_REASONS = {
    "extra_forbidden": "unknown key",
    "missing": "is required",
    "recursion_loop": TOO_DEEP,
    "string_unicode": LONE_SURROGATE,
}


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
        # Of an `any`, pydantic reports only the whole.
        return not_json(details["input"], path) or (TOO_DEEP, path)
    message = details["msg"].removeprefix("Value error, ")
    return _REASONS.get(details["type"]) or message[:1].lower() + message[1:300], path
