"""What a validation accepts beyond the schema. The decoders pass it as pydantic's context.

Any other context, or none, means that a program is building a model: it may write None for an
absent field and use a former name, and nothing more.
"""

from enum import Enum, auto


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
