"""A tool's `confirm`, with its placeholders filled in."""

import re
from typing import Any

_PLACEHOLDER = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")


def filled(template: str, values: dict[str, Any], limit: int) -> str:
    """Dots lead into objects, as in `{{result.ref}}`. A name that leads nowhere stays."""
    room = limit

    def value_of(placeholder: re.Match[str]) -> str:
        nonlocal room
        # A large output, named many times, would otherwise be copied each time only to be cut.
        if room <= 0:
            return ""
        value: object = values
        for key in placeholder[1].split("."):
            if not isinstance(value, dict) or key not in value:
                return placeholder[0]
            value = value[key]
        text = "" if value is None else str(value)
        room -= len(text)
        return text

    return _PLACEHOLDER.sub(value_of, template)[:limit]
