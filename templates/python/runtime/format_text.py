"""Pydantic's validators and serializers for dates, times and UUIDs."""

import re
from datetime import datetime
from typing import Any

from pydantic import AfterValidator, PlainSerializer, PlainValidator, ValidationInfo
from pydantic_core import PydanticCustomError, PydanticSerializationUnexpectedValue

from .leniency import EXACT
from .spelling import from_text, to_text


def reader(kind: type, expected: str, pattern: str) -> PlainValidator:
    """Takes text that fits the pattern, or a value of this kind. Never a number."""

    def read(value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, str) and re.fullmatch(pattern, value):
            return from_text(kind, value)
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
        return to_text(value)

    return PlainSerializer(write, when_used="json")


def text_length(least: int, most: int | None) -> AfterValidator:
    """Limits the length of a value's text."""

    def check(value: Any) -> Any:
        length = len(to_text(value))
        if length < least:
            raise ValueError(f"its text should have at least {least} characters")
        if most is not None and length > most:
            raise ValueError(f"its text should have at most {most} characters")
        return value

    return AfterValidator(check)


def _is_a(kind: type, value: object) -> bool:
    # To Python, a datetime is a date.
    return isinstance(value, kind) and isinstance(value, datetime) == (kind is datetime)
