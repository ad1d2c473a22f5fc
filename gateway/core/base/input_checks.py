"""Checks on what a test passes to the simulator. Each raises `Impossible`."""

import math
from typing import Any, get_args

from pinecall_wire import ToolCall, WireModel, encode

from .clock import Clock
from .language_model import Step, UseTool
from .limits import require_sayable
from .logs import Log
from .refusals import BadShape, Impossible


def require_duration(seconds: float) -> None:
    if not (isinstance(seconds, int | float) and 0 <= seconds < math.inf):
        raise Impossible(f"{seconds!r} is not a number of seconds")


def require_one_of(value: object, literal: object) -> None:
    """A test's typo would otherwise surface in the middle of a call, or never."""
    if value not in (choices := get_args(literal)):
        raise Impossible(f"{value!r} is not one of {', '.join(choices)}")


def validated_copy(payload: WireModel) -> Any:
    """Encodes and decodes a payload, since one unreadable entry would spoil its whole log."""
    name = type(payload).__name__
    try:
        encode(payload)  # Stricter than a log about lists and dicts that were changed in place.
        return Log(Clock(0), "", None).make_entry(payload).frame.data
    except KeyError:
        raise Impossible(f"{name} is not the payload of an event") from None
    except ValueError as error:
        raise Impossible(f"this {name} cannot be logged: {error}") from None


def checked_text(text: str) -> str:
    """Text that an entry can hold, and that is short enough to say."""
    try:
        str.encode(text)
        require_sayable(text)
    except (TypeError, UnicodeError, BadShape) as error:
        raise Impossible(f"nobody can say that: {error}") from None
    return text


def checked_step(step: Step) -> Step:
    """A valid copy of a model's step, which the test cannot change later."""
    return checked_tool_use(step) if isinstance(step, UseTool) else checked_text(step)


def checked_tool_use(step: UseTool) -> UseTool:
    try:
        asked = ToolCall(call_id="", name=step.name, arguments={**step.arguments})
        return UseTool(step.name, validated_copy(asked).arguments)
    except (TypeError, ValueError) as error:
        raise Impossible(f"no model can make that tool call: {error}") from None
