"""Places in a JSON value. Values are never changed: an edit copies what lies on its way."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from ...model.types import Json

Place: TypeAlias = tuple[str | int, ...]


def places(value: Json, most_items: int = 4, above: Place = ()) -> Iterator[tuple[Place, Json]]:
    """Each part of the value, outer ones first. Of a list, only the first items."""
    yield above, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from places(inner, most_items, (*above, key))
    elif isinstance(value, list):
        for index, inner in enumerate(value[:most_items]):
            yield from places(inner, most_items, (*above, index))


def put(value: Any, place: Place, new: Json) -> Json:
    """Raises `LookupError` or `TypeError` if the value has no such place."""
    if not place:
        return new
    inner = put(value[place[0]], place[1:], new)
    edited: Any = value.copy()
    edited[place[0]] = inner
    result: Json = edited
    return result


def name_of(place: Place) -> str:
    """The nearest key."""
    return next((key for key in reversed(place) if isinstance(key, str)), "")


def overlap(one: Place, other: Place) -> bool:
    """Whether one holds the other."""
    return one[: len(other)] == other[: len(one)]
