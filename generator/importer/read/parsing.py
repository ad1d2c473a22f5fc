"""Somebody else's JSON or YAML as plain values, and where each of them stands in the text.

The spec's own parser is too strict for these files, and builds a node for every value. Here YAML is
typed by the core schema of version 1.2, which AsyncAPI and OpenAPI prescribe, and keys stay text.
"""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ruamel.yaml import events
from ruamel.yaml.error import MarkedYAMLError

from ...errors import Position, Problem, SpecError, quoted
from ...loader.read.events import needs_pure_parser, read_events
from ...loader.read.text import (
    CHARACTERS_PER_VALUE,
    MAX_ALIASED_VALUES,
    SURROGATE,
    TEXT_TAGS,
    TOO_MANY_ALIASES,
    Unreadable,
    decode,
    syntax_message,
)

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 128

_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,300})|(?P<based>0o[0-7]{1,300}|0x[0-9a-fA-F]{1,250})"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
# JSON may hold the other control characters in its strings.
_C0_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_ESCAPE = re.compile(r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F])|.)")
_GAP = re.compile(r"[\s,:]*")
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
_HALF_A_CHARACTER = "an escape is half a character"
_MERGE = object()
"""Stands for the key `<<`, which merges other mappings into its own."""

Key = str | int


class Parsed:
    """One file. Raises `SpecError` if it cannot be read."""

    def __init__(self, file: str, content: bytes) -> None:
        self.file = file
        self._repeats: list[tuple[object, str]] = []
        # For each list and mapping, by its identity: where its members start in the text.
        self._starts: dict[int, dict[Key, int]] = {}
        self._text = ""
        if len(content) > MAX_BYTES:
            raise self._error(0, f"the file is over the limit of {MAX_BYTES >> 20} MiB")
        try:
            self._text = decode(file, content, _C0_CONTROL)
        except Unreadable as error:
            raise self._error(error.position, error.message) from error
        self.value = self._json() if file.lower().endswith(".json") else self._yaml()

    @property
    def repeated_keys(self) -> list[tuple[Key, ...]]:
        """The path of each key that a mapping gives two different values."""
        paths = {id(each): path for path, each in containers(self._repeats and self.value)}
        return [(*paths[id(each)], key) for each, key in self._repeats if id(each) in paths]

    def position(self, path: tuple[Key, ...]) -> Position:
        """Of the value's key, or of as much of the path as there is."""
        value, start = self.value, 0
        for key in path:
            if not isinstance(value, dict | list):
                break
            starts = self._starts.get(id(value))
            if starts is None:
                starts = self._starts[id(value)] = dict(self._json_members(value, start))
            if key not in starts:
                break
            value, start = value[key] if isinstance(value, dict) else value[int(key)], starts[key]
        return self._at(start)

    def _json_members(self, value: object, start: int) -> Iterator[tuple[Key, int]]:
        """JSON's parser keeps no positions, so it is run again over the members of one value."""
        text, skip = self._text, json.JSONDecoder().raw_decode
        at = self._past_gap(start)
        if text[at] == '"':
            at = self._past_gap(skip(text, at)[1])
        at, index = self._past_gap(at + 1), 0
        while text[at] not in "]}":
            first, end = skip(text, at)
            if isinstance(value, dict):
                yield first, at
                end = skip(text, self._past_gap(end))[1]
            else:
                yield index, at
            at, index = self._past_gap(end), index + 1

    def _past_gap(self, start: int) -> int:
        gap = _GAP.match(self._text, start)
        return gap.end() if gap else start

    @cached_property
    def _lines(self) -> list[int]:
        return [0, *(each.end() for each in re.finditer("\n", self._text))]

    def _at(self, index: int) -> Position:
        line = bisect_right(self._lines, index)
        return Position(self.file, line, index - self._lines[line - 1] + 1)

    def _error(self, where: int | Position, message: str) -> SpecError:
        position = self._at(where) if isinstance(where, int) else where
        return SpecError("", [Problem(position, message)])

    def _json(self) -> Any:
        def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            made = dict(pairs)
            if len(made) < len(pairs):
                self._repeats.extend((made, key) for key, value in pairs if made[key] != value)
            return made

        try:
            # As in YAML, a number that JSON cannot carry stays text.
            value = json.loads(
                self._text,
                object_pairs_hook=mapping,
                parse_constant=str,
                parse_float=_core_scalar,
                parse_int=_core_scalar,
            )
        except json.JSONDecodeError as error:
            raise self._error(error.pos, f"invalid JSON: {self._json_cause(error)}") from error
        except RecursionError as error:
            raise self._error(0, _TOO_DEEP) from error
        level = [value] if isinstance(value, dict | list) else []
        for _ in range(MAX_DEPTH):
            level = [
                member
                for each in level
                for member in (each.values() if type(each) is dict else each)
                if type(member) in (dict, list)
            ]
        if level:
            raise self._error(0, _TOO_DEEP)
        for escape in _ESCAPE.finditer(self._text):
            if escape[1]:
                raise self._error(escape.start(), _HALF_A_CHARACTER)
        return value

    def _json_cause(self, error: json.JSONDecodeError) -> str:
        before, rest = self._text[: error.pos].rstrip(), self._text[error.pos :]
        if not self._text.strip():
            return "the file is empty"
        if rest.startswith(("//", "/*", "#")):
            return "JSON has no comments; remove this one"
        if rest.startswith("```"):
            return "remove the Markdown fence"
        # Python points at the comma from 3.13 on, and at the bracket before that.
        if re.match(r",\s*[]}]", before[-1:] + rest) or re.match(r",\s*[]}]", rest):
            return "remove the comma before the closing bracket"
        return error.msg.removesuffix(" at").removesuffix(" starting").lower()

    def _yaml(self) -> Any:
        # Exports are often JSON under any name, and YAML's parsers refuse some of that.
        if self._text.lstrip().startswith("{"):
            try:
                return self._json()
            except SpecError:
                pass
        try:
            try:
                return self._build(read_events(self._text, pure=False))
            except MarkedYAMLError as error:
                if not needs_pure_parser(self._text, error) and "Unicode" not in str(error.problem):
                    raise
            return self._build(_with_whole_characters(read_events(self._text, pure=True)))
        except MarkedYAMLError as error:
            raise self._error(
                error.problem_mark.index, syntax_message(self._text, error)
            ) from error

    def _build(self, stream: Iterator[Any]) -> Any:
        """The value that YAML's events describe.

        It is one loop with few calls, since a large file has half a million events. `parent` is
        the list or mapping being filled, `key` the key that awaits its value, and `stack` holds
        the same for the enclosing levels. `size` and `deepest` count values and levels as if
        aliases were written out, to enforce the limits.
        """
        self._starts, self._repeats = {}, []
        documents: list[Any] = []
        # Each value with the size and depth that an alias to it adds.
        anchors: dict[str, tuple[Any, int, int]] = {}
        stack: list[tuple[Any, ...]] = []
        parent: Any = documents
        starts: dict[Key, int] = {}
        merged: list[Any] = []
        key: Any = None
        value: Any
        key_start = size = aliased = deepest = 0
        for event in stream:
            kind, start = type(event), event.start_mark.index
            if kind is events.ScalarEvent:
                value = event.value
                weight = 1 + len(value) // CHARACTERS_PER_VALUE
                size += weight
                if event.style or event.tag in TEXT_TAGS:
                    pass
                elif key is None and type(parent) is dict:
                    value = _MERGE if value == "<<" else value
                # A version of 1.10 is not 1.1.
                elif key != "version" or len(stack) != 2 or stack[1][3] != "info":
                    value = _core_scalar(value)
                if event.tag and not event.tag.startswith("tag:yaml.org") and event.tag != "!":
                    raise self._error(start, f"YAML tags such as {quoted(event.tag)} are not read")
                if event.anchor:
                    anchors[event.anchor] = (value, weight, 0)
            elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
                if len(stack) >= MAX_DEPTH:
                    raise self._error(start, _TOO_DEEP)
                stack.append(
                    (parent, starts, merged, key, key_start, start, event.anchor, size, deepest)
                )
                parent = {} if kind is events.MappingStartEvent else []
                starts, merged, key, size, deepest = {}, [], None, size + 1, len(stack)
                continue
            elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
                value = parent
                self._starts[id(value)] = starts
                for source in merged:
                    self._merge(value, source, start)
                parent, starts, merged, key, key_start, start, anchor, before, outer = stack.pop()
                if anchor:
                    anchors[anchor] = (value, size - before, deepest - len(stack))
                deepest = max(deepest, outer)
            elif kind is events.AliasEvent:
                if event.anchor not in anchors:
                    message = f"no anchor {quoted(event.anchor)} ends before this alias"
                    raise self._error(start, f"{message}; if it is text, quote it")
                value, weight, depth = anchors[event.anchor]
                size, aliased = size + weight, aliased + weight
                deepest = max(deepest, len(stack) + depth)
                if deepest > MAX_DEPTH:
                    raise self._error(start, _TOO_DEEP)
                if aliased > MAX_ALIASED_VALUES:
                    raise self._error(start, TOO_MANY_ALIASES)
            else:
                continue
            if type(parent) is list:
                if parent is documents and value is None:
                    continue
                if parent is documents and documents:
                    raise self._error(start, "a second YAML document starts here; keep only one")
                starts[len(parent)] = start
                parent.append("<<" if value is _MERGE else value)
            elif key is None:
                if type(value) is not str and value is not _MERGE:
                    raise self._error(start, "a key must be text; quote text that starts with '{'")
                key, key_start = value, start
            else:
                if key is _MERGE:
                    merged += value if type(value) is list else [value]
                else:
                    if key in parent and parent[key] != value:
                        self._repeats.append((parent, key))
                    parent[key], starts[key] = "<<" if value is _MERGE else value, key_start
                key = None
        return documents[0] if documents else None

    def _merge(self, mapping: dict[str, Any], source: object, start: int) -> None:
        """`<<`: a mapping's own keys win, and then the earlier source."""
        if not isinstance(source, dict):
            raise self._error(start, "'<<' takes a mapping, or a list of mappings")
        for key, value in source.items():
            mapping.setdefault(key, value)
            self._starts[id(mapping)].setdefault(key, self._starts[id(source)][key])


def containers(value: object) -> Iterator[tuple[tuple[Key, ...], Any]]:
    """Every list and mapping in a value, with its path, the outer ones first."""
    found: list[tuple[tuple[Key, ...], Any]] = (
        [((), value)] if isinstance(value, dict | list) else []
    )
    for path, each in found:
        yield path, each
        members = each.items() if isinstance(each, dict) else enumerate(each)
        found.extend(((*path, key), one) for key, one in members if type(one) in (dict, list))


def _core_scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if not (number := _NUMBER.fullmatch(text)):
        return text
    if number.lastgroup:
        return int(text, 0 if number["based"] else 10)
    return float(text) if math.isfinite(float(text)) else text


def _with_whole_characters(stream: Iterator[Any]) -> Iterator[Any]:
    """YAML that was converted from JSON spells an emoji as two escapes."""
    for event in stream:
        if isinstance(event, events.ScalarEvent) and SURROGATE.search(event.value):
            try:
                event.value = event.value.encode("utf-16", "surrogatepass").decode("utf-16")
            except UnicodeDecodeError as error:
                mark = event.start_mark
                raise MarkedYAMLError(problem=_HALF_A_CHARACTER, problem_mark=mark) from error
        yield event
