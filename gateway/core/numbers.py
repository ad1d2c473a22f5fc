"""One number, however it is spelled."""

import re

# A number copied from a page brings typographic spaces and dashes, and direction marks.
_NUMBER = re.compile(
    r"(?i:sips?:|tel:)?([0-9+\s()./\u200e-\u2015\u202a-\u202e-]+)(?:[@;].*)?", re.DOTALL
)


def dialed_digits(destination: str) -> str | None:
    """The digits of a phone number, or of the one in a SIP or tel URI. None for anything else."""
    found = _NUMBER.fullmatch(destination.strip())
    return (re.sub("[^0-9]", "", found[1]) or None) if found else None


def number_key(destination: str) -> str:
    return dialed_digits(destination) or destination
