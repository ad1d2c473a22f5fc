"""What is wrong with a value, and where in it."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Path: TypeAlias = tuple[str | int, ...]

MAX_DEPTH = 200
# Python's limit on an integer's digits.
MAX_DIGITS = 4300
_TOO_LONG = 10**MAX_DIGITS
_MAX_SHOWN = 60
_TOO_LONG_TO_SHOW = 10**_MAX_SHOWN
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_MAX_KEPT_PATHS = 4096
_formatted_paths: dict[Path, str] = {}


# Not frozen, which would make each one three times as slow to create.
@dataclass(slots=True, unsafe_hash=True)
class Fault:
    """The path of an unknown key ends in that key. The path of a missing key is its object's."""

    path: Path
    message: str
    kind: Literal["key", "type", "constant", "other"] = field(default="other", compare=False)
    """A `key` should not be there. A `type` or a `constant` is not the one that was expected."""

    def __str__(self) -> str:
        if not (path := self.path):
            return self.message
        return f"{_formatted_paths.get(path) or _format_path(path)}: {self.message}"


def _format_path(path: Path) -> str:
    text = "".join(map(_format_step, path)).removeprefix(".")
    # A log repeats its paths. Long ones are not kept, because a key may be megabytes long.
    if len(text) <= _MAX_SHOWN and len(_formatted_paths) < _MAX_KEPT_PATHS:
        _formatted_paths[path] = text
    return text


def _format_step(step: str | int) -> str:
    quoted = shown(step)
    is_plain = isinstance(step, str) and step.isidentifier() and quoted[1:-1] == step
    return f".{step}" if is_plain else f"[{quoted}]"


def shown(value: object) -> str:
    """A value as a message quotes it: short, and on one line."""
    if isinstance(value, str):
        return repr(value if len(value) <= _MAX_SHOWN else value[:_MAX_SHOWN] + "...")
    if isinstance(value, (dict, list)):
        return "an object" if isinstance(value, dict) else "a list"
    if value is None or isinstance(value, bool):
        return "null" if value is None else "true" if value else "false"
    if isinstance(value, int):
        is_short = abs(value) < _TOO_LONG_TO_SHOW
        return str(value) if is_short else f"an integer of more than {_MAX_SHOWN} digits"
    return json.dumps(value)


@dataclass(frozen=True)
class _Overflow:
    """A number as it was written, which `float` would turn into infinity."""

    text: str


def read_float(text: str) -> float | _Overflow:
    """A `parse_float` hook that lets `outside_json` quote a number that is too large."""
    return number if math.isfinite(number := float(text)) else _Overflow(text)


def outside_json(value: object, path: Path = ()) -> Iterator[Fault]:
    """Finds what no frame may hold, whatever its schema: NaN, lone surrogates, deep nesting."""
    if isinstance(value, str):
        if not value.isascii() and _SURROGATE.search(value):
            yield Fault(path, f"{shown(value)} holds a lone surrogate, which is not text")
    elif isinstance(value, int):
        if abs(value) >= _TOO_LONG:
            yield Fault(path, f"an integer may have at most {MAX_DIGITS} digits")
    elif isinstance(value, float):
        if not math.isfinite(value):
            yield Fault(path, f"{shown(value)} is not a JSON number")
    elif isinstance(value, _Overflow):
        yield Fault(path, f"{shown(value.text)[1:-1]} is too large for a 64-bit float")
    elif isinstance(value, dict | list) and len(path) >= MAX_DEPTH:
        yield Fault(path[:1], f"nested more than {MAX_DEPTH} levels deep")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from outside_json(item, (*path, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            if isinstance(key, str):
                yield from outside_json(key, path)
                yield from outside_json(item, (*path, key))
            else:
                yield Fault(path, f"the key {key!r} is not a string")
    elif value is not None:
        yield Fault(path, f"a {type(value).__name__} is not a JSON value")
