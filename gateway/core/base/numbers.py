"""Normalizes phone numbers, so that different spellings compare equal."""

import re
from urllib.parse import unquote

E164 = re.compile(r"\+[1-9][0-9]{1,14}")
_SCHEME = re.compile(r"\W*(?:sips?|tel):", re.IGNORECASE)


def dialed_digits(destination: str) -> str | None:
    """The digits of a phone number, or of the one in a SIP or tel URI. None for anything else."""
    if scheme := _SCHEME.match(destination):
        destination = unquote(destination[scheme.end() :])
    # A pasted number brings all sorts of spaces, dashes and invisible marks.
    digits = re.sub(r"\W+", "", re.split("[@;]", destination)[0])
    return digits if digits.isdecimal() else None


def number_key(destination: str) -> str:
    return dialed_digits(destination) or destination
