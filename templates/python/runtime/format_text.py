"""Dates, times and UUIDs, to and from their text on the wire.

One value has many spellings, and a `datetime` holds neither nanoseconds nor a leap second. So a
value that would be written otherwise than it came is of a subclass that remembers its text.
Whatever is computed from such a value has no text, and is written in the usual way.
"""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any
from uuid import UUID

from pydantic import AfterValidator, PlainSerializer, PlainValidator, ValidationInfo
from pydantic_core import PydanticCustomError, PydanticSerializationUnexpectedValue

from .leniency import EXACT


class _Spelled:
    text: str

    def __reduce_ex__(self, protocol: object) -> Any:
        """Copies and pickles keep the text."""
        kind = datetime if isinstance(self, datetime) else UUID
        return _from_text, (kind, _to_text(self))


class SpelledDateTime(_Spelled, datetime):
    pass


class SpelledUUID(_Spelled, UUID):
    pass


def reader(kind: type, expected: str, pattern: str) -> PlainValidator:
    """Takes text that fits the pattern, or a value of this kind. Never a number."""

    def read(value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, str) and re.fullmatch(pattern, value):
            return _from_text(kind, value)
        if info.context is EXACT or not _is_a(kind, value):
            code = "format" if isinstance(value, str) else "format_type"
            raise PydanticCustomError(
                code, "Input should be {what}", {"what": expected}
            )
        if isinstance(value, datetime) and value.utcoffset() is None:
            raise ValueError("a datetime needs a time zone, such as tzinfo=UTC")
        return value

    return PlainValidator(read, json_schema_input_type=str)


def writer(kind: type) -> PlainSerializer:
    def write(value: Any) -> str:
        if not _is_a(kind, value):
            # In a union, this passes the value on to the next member.
            raise PydanticSerializationUnexpectedValue(f"Expected a {kind.__name__}")
        return _to_text(value)

    return PlainSerializer(write, when_used="json")


def text_length(least: int, most: int | None) -> AfterValidator:
    """Limits the length of a value's text."""

    def check(value: Any) -> Any:
        length = len(_to_text(value))
        if length < least:
            raise ValueError(f"its text should have at least {least} characters")
        if most is not None and length > most:
            raise ValueError(f"its text should have at most {most} characters")
        return value

    return AfterValidator(check)


def _is_a(kind: type, value: object) -> bool:
    # To Python, a datetime is a date.
    return isinstance(value, kind) and isinstance(value, datetime) == (kind is datetime)


def _from_text(kind: type, text: str) -> Any:
    if kind is date:
        return date.fromisoformat(text)
    readable = text
    parse: Callable[[str], Any] = UUID
    parse_spelled: Callable[[str], Any] = SpelledUUID
    if kind is datetime:
        # A leap second becomes the last moment before it, which keeps times in order.
        readable = re.sub(r"(?<=T23:59:)60[.0-9]*", "59.999999", text.upper())
        parse, parse_spelled = datetime.fromisoformat, SpelledDateTime.fromisoformat
    value = parse(readable)
    if _to_text(value) != text:
        value = parse_spelled(readable)
        vars(value)["text"] = text
    return value


def _to_text(value: Any) -> str:
    if isinstance(value, _Spelled) and hasattr(value, "text"):
        return value.text
    if not isinstance(value, datetime):
        return str(value)
    offset = value.utcoffset()
    if offset is None:
        raise ValueError("a datetime needs a time zone")
    # RFC 3339 has no seconds in an offset, and old dates in some zones do.
    moment = value.astimezone(UTC) if offset % timedelta(minutes=1) else value
    return moment.isoformat().replace("+00:00", "Z")
