"""The formats that every output checks. Each is a pattern, so all of them check it alike."""

from typing import NamedTuple


class CheckedFormat(NamedTuple):
    pattern: str
    example: str
    words: str


# There is no year 0, which most languages' dates cannot hold.
_YEAR = "(?:[0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)"
_MULTIPLE_OF_4 = "(?:0[48]|[2468][048]|[13579][26])"
_LEAP_YEAR = f"(?:[0-9]{{2}}{_MULTIPLE_OF_4}|{_MULTIPLE_OF_4}00)"
_TO_THE_28TH = "(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
_DAY = f"(?:{_TO_THE_28TH}|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
_DATE = f"(?:{_YEAR}-{_DAY}|{_LEAP_YEAR}-02-29)"
_HOUR_MINUTE = "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_FRACTION = r"(?:\.[0-9]+)?"
_TIME = f"{_HOUR_MINUTE}:[0-5][0-9]{_FRACTION}(?:[Zz]|[+-]{_HOUR_MINUTE})"
_LEAP_SECOND = f"23:59:60{_FRACTION}(?:[Zz]|[+-]00:00)"

CHECKED_FORMATS = {
    "date": CheckedFormat(f"^{_DATE}$", "2026-01-15", "a date (RFC 3339)"),
    "date-time": CheckedFormat(
        f"^{_DATE}[Tt](?:{_TIME}|{_LEAP_SECOND})$", "2026-01-15T09:30:00Z", "a date-time (RFC 3339)"
    ),
    "uuid": CheckedFormat(
        "^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$",
        "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c",
        "a UUID",
    ),
}
