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


class _Spelled:
    text: str

    def __reduce_ex__(self, protocol: object) -> Any:
        """Copies and pickles keep the text."""
        kind = datetime if isinstance(self, datetime) else UUID
        return from_text, (kind, to_text(self))


class SpelledDateTime(_Spelled, datetime):
    pass


class SpelledUUID(_Spelled, UUID):
    pass


def from_text(kind: type, text: str) -> Any:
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
    if to_text(value) != text:
        value = parse_spelled(readable)
        vars(value)["text"] = text
    return value


def to_text(value: Any) -> str:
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
