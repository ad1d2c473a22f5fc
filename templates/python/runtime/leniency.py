"""What a validation accepts beyond the schema. The decoders pass it as a context.

Any other context, or none, means that a program is building a model: it may write None for an
absent field and use a former name, and nothing more.
"""

from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import Any


class Leniency(Enum):
    """Each takes all that the one before it does."""

    EXACT = auto()
    FORMER_NAMES = auto()
    """Former names, and null for an absent field."""
    UNKNOWN_KEYS = auto()
    UNKNOWN_VALUES = auto()
    """Unknown enum values and union tags."""


# Validators run often, and a global is quicker to read than an enum's attribute.
EXACT, FORMER_NAMES, UNKNOWN_KEYS, UNKNOWN_VALUES = Leniency


def attempts(context: object) -> tuple[object, ...]:
    """The contexts under which to try alternatives, so that the closest fit wins."""
    if context is UNKNOWN_VALUES:
        return EXACT, FORMER_NAMES, UNKNOWN_KEYS, UNKNOWN_VALUES
    if context is UNKNOWN_KEYS:
        return EXACT, FORMER_NAMES, UNKNOWN_KEYS
    return (EXACT,) if context is EXACT else (EXACT, context)


def as_written_today(
    value: dict[str, Any], formerly: Mapping[str, str], never_null: Collection[str]
) -> dict[str, Any]:
    """Without the nulls that mean absence, and with today's names.

    The first of a field's names that is present is the field; a later one is unknown.
    """
    present = {
        key: item
        for key, item in value.items()
        if item is not None or formerly.get(key, key) not in never_null
    }
    for former, name in formerly.items():
        if former in present and name not in present:
            present[name] = present.pop(former)
    return present
