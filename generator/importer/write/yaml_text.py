"""YAML as a person lays it out, with the source of each line.

A YAML library cannot serve: what may go unquoted follows the spec loader's rules, and lines must
be traced to the document.
"""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..read.documents import Place

_WIDTH = 100
# A longer key must follow a `?`.
_MAX_PLAIN_KEY = 1000
_PROSE_KEYS = ("doc", "deprecated")
# What this loader, or an editor that reads YAML 1.1, takes for something other than text.
_TYPED = re.compile(r"true|false|null|yes|no|on|off", re.IGNORECASE)
_PLAIN = re.compile(r"(?:[^\W\d]|[$/^(]|\d+\.\d+\.\d)(?:(?!: | #).)*(?<![ :])")
# YAML lets `:` and `?` stand there unquoted, but the loader then needs its slow parser.
_FLOW_MARKS = re.compile(r"[,\[\]{}:?]")


@dataclass
class Noted:
    """A mapping's value, with where it came from and the comments above its key."""

    value: Any
    place: Place | None = None
    comments: list[str] = field(default_factory=list)


class Spaced(dict[str, Any]):
    """A mapping with a blank line between its entries."""


def yaml_lines(
    mapping: dict[Any, Any], place: Place | None = None, indent: str = ""
) -> Iterator[tuple[str, Place | None]]:
    for index, (key, value) in enumerate(mapping.items()):
        if index and isinstance(mapping, Spaced):
            yield "", place
        noted = value if isinstance(value, Noted) else Noted(value)
        at = place if noted.place is None else noted.place
        yield from ((line, at) for line in _comment_lines(noted.comments, indent))
        head = f"{indent}{_scalar(key)}:"
        if len(head) > _MAX_PLAIN_KEY:
            yield f"{indent}? {_scalar(key)}", at
            head = f"{indent}:"
        yield from _entry(head, noted.value, at, indent + "  ", key in _PROSE_KEYS)


def _comment_lines(comments: Iterable[str], indent: str) -> Iterator[str]:
    for comment in dict.fromkeys(comments):
        text = "".join(c if c.isprintable() else " " for c in comment)
        yield from (f"{indent}# {line}" for line in _wrapped(text, len(indent) + 2))


def _entry(
    head: str, value: Any, at: Place | None, indent: str, prose: bool = False
) -> Iterator[tuple[str, Place | None]]:
    if isinstance(value, str):
        yield from ((line, at) for line in _text(head, value, indent, prose))
    elif not isinstance(value, dict | list):
        yield f"{head} {_scalar(value)}", at
    elif (flow := _flow(value)) and (not value or len(head) + len(flow) < _WIDTH):
        yield f"{head} {flow}", at
    elif isinstance(value, dict):
        lines = yaml_lines(value, at, indent)
        yield (f"{head} {next(lines)[0].lstrip()}" if head.strip() == "-" else head), at
        yield from lines
    else:
        yield head, at
        for item in value:
            yield from _entry(f"{indent}-", item, at, indent + "  ")


def _text(head: str, text: str, indent: str, prose: bool) -> list[str]:
    lines, inline = text.split("\n"), f"{head} {_scalar(text)}"
    if text and text == text.strip() and all(line.isprintable() for line in lines):
        if len(lines) > 1:
            return [f"{head} |-", *(line and indent + line for line in lines)]
        if (
            prose
            and len(inline) > _WIDTH
            and " ".join(folded := _wrapped(text, len(indent))) == text
        ):
            return [f"{head} >-", *(indent + line for line in folded)]
    return [inline]


def _wrapped(text: str, margin: int) -> list[str]:
    width = max(_WIDTH - margin, 40)
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)


def _flow(value: Any) -> str | None:
    """The value on one line, unless it holds prose or entries that have a source of their own."""
    if isinstance(value, Noted | Spaced) or (isinstance(value, dict) and "doc" in value):
        return None
    if not isinstance(value, dict | list):
        return _scalar(value, flow=True)
    parts = []
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        if (part := _flow(each)) is None:
            return None
        parts.append(f"{_scalar(key, flow=True)}: {part}" if isinstance(value, dict) else part)
    return ("{%s}" if isinstance(value, dict) else "[%s]") % ", ".join(parts)


def _scalar(value: Any, flow: bool = False) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    if not value.isprintable():
        escaped = json.dumps(value, ensure_ascii=False)
        return "".join(
            c if c.isprintable() else c.encode("unicode_escape").decode() for c in escaped
        )
    plain = _PLAIN.fullmatch(value) and not _TYPED.fullmatch(value)
    if plain and not (flow and _FLOW_MARKS.search(value)):
        return value
    return "'" + value.replace("'", "''") + "'" if re.search(r'["\\]', value) else f'"{value}"'
