"""Patterns for expected frames, and the exceptions that fail or skip a scene."""

import json
from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]


class Mismatch(Exception):
    """The gateway did something else than the scene expects."""

    def __init__(self, expected: Iterable[object], got: Iterable[object]) -> None:
        self.expected, self.got = _lines(expected), _lines(got)


class Skipped(Exception):
    """The gateway lacks something that the scene needs."""


def _lines(items: Iterable[object]) -> list[str]:
    return [each if isinstance(each, str) else json.dumps(each) for each in items]


def frame(type: str, /, **data: object) -> Json:
    """Stands for any frame of this type whose payload has these fields."""
    return {"type": type, "data": data} if data else {"type": type}


def matches(pattern: object, value: object) -> bool:
    """An object may have more keys than its pattern. A list has exactly the pattern's items."""
    if isinstance(pattern, dict):
        return isinstance(value, dict) and all(matches(v, value.get(k)) for k, v in pattern.items())
    if isinstance(pattern, list):
        return (
            isinstance(value, list)
            and len(pattern) == len(value)
            and all(map(matches, pattern, value))
        )
    return pattern == value


def require(pattern: object, value: object) -> None:
    if not matches(pattern, value):
        raise Mismatch([pattern], [value])
