"""A tool's `confirm`, with its placeholders filled in."""

import re
from typing import Any

_PLACEHOLDER = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")


def fill_in(template: str, values: dict[str, Any], limit: int) -> str:
    """A dot selects a key, as in `{{result.ref}}`. An unknown placeholder is left as it is."""
    chars_left = limit

    def value_of(placeholder: re.Match[str]) -> str:
        nonlocal chars_left
        # A large output, named many times, would otherwise be copied each time only to be cut.
        if chars_left <= 0:
            return ""
        value: object = values
        for key in placeholder[1].split("."):
            if not isinstance(value, dict) or key not in value:
                return placeholder[0]
            value = value[key]
        text = "" if value is None else str(value)
        chars_left -= len(text)
        return text

    return _PLACEHOLDER.sub(value_of, template)[:limit]
