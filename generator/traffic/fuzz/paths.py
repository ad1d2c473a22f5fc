"""Places in a JSON value."""

from collections.abc import Iterator

from ...model.types import Json
from ...values.faults import Path


def places(value: Json, most_items: int = 4, above: Path = ()) -> Iterator[tuple[Path, Json]]:
    """Each part of the value, outer ones first. Of a list, only the first items."""
    yield above, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from places(inner, most_items, (*above, key))
    elif isinstance(value, list):
        for index, inner in enumerate(value[:most_items]):
            yield from places(inner, most_items, (*above, index))


def name_of(place: Path) -> str:
    """The nearest key."""
    return next((key for key in reversed(place) if isinstance(key, str)), "")


def overlap(one: Path, other: Path) -> bool:
    """Whether one holds the other."""
    return one[: len(other)] == other[: len(one)]
