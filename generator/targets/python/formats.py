"""String formats, as the generated Python names and types them."""

from ...model.constraints import Format
from ...model.types import ObjectType, StringType, Type, constraints_of, parts

FORMAT_TYPES = {
    "uuid": ("UUID", "uuid.UUID", "a UUID with its hyphens"),
    "date": ("Date", "date", "a date such as 2026-01-15"),
    "date-time": ("DateTime", "datetime", "a date and time such as 2026-01-15T09:30:00Z"),
}
"""For each checked format: its name in the package, its Python type, and what an error asks for."""


def checked_format(type_: Type) -> str | None:
    formats = (each for each in constraints_of(type_) if isinstance(each, Format))
    checked = (each.value for each in formats if each.checked and isinstance(type_, StringType))
    return next(checked, None)


def format_names(type_: Type) -> list[str]:
    """The formats of the type and of its items or members, but not of an object's fields."""
    own = [each.value for each in constraints_of(type_) if isinstance(each, Format)]
    inner = () if isinstance(type_, ObjectType) else parts(type_)
    return list(dict.fromkeys([*own, *(name for each in inner for name in format_names(each))]))
