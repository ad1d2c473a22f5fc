"""One number, however it is spelled."""

import re


def dialed_digits(destination: str) -> str | None:
    """The digits of a phone number, or of the one in a SIP or tel URI. None for anything else."""
    found = re.fullmatch(
        r"(?i:sips?:|tel:)?\+?([0-9 ().-]+)(?:[@;].*)?", destination.strip(), re.DOTALL
    )
    return (re.sub("[^0-9]", "", found[1]) or None) if found else None


def number_key(destination: str) -> str:
    return dialed_digits(destination) or destination
