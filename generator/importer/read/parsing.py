"""Somebody else's JSON or YAML as plain values, and where each of them stands in the text.

A spec's rules are too strict for these files. Here YAML is typed by the core schema of version 1.2,
which AsyncAPI and OpenAPI prescribe, keys stay text, and of a repeated key the last value counts.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ruamel.yaml.events import ScalarEvent

from ...errors import Position, SpecError
from ...loader.read.composer import TEXT_TAGS, WORDS, Composer
from ...loader.read.events import UNPAIRED_SURROGATE
from ...loader.read.nodes import Node
from ...loader.read.text import FileText, Unreadable, decode
from ...loader.report import Report

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 128

_WORDS = {**WORDS, "Null": None, "NULL": None}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,300})|(?P<based>0o[0-7]{1,300}|0x[0-9a-fA-F]{1,250})"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
# JSON may hold the other control characters in its strings.
_C0_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_ESCAPE = re.compile(r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F])|.)")
_GAP = re.compile(r"[\s,:]*")
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"

Key = str | int


def parse(file: str, content: bytes) -> "JsonFile | YamlFile":
    """Raises `SpecError` if the file cannot be read."""
    if len(content) > MAX_BYTES:
        message = f"the file is over the limit of {MAX_BYTES >> 20} MiB"
        raise Unreadable(Position(file, 1, 1), message)
    source = decode(file, content, _C0_CONTROL)
    if file.lower().endswith(".json"):
        return JsonFile(source)
    # Exports are often JSON under any name, and YAML's parsers refuse some of that.
    if source.text.lstrip().startswith("{"):
        with suppress(Unreadable):
            return JsonFile(source)
    return YamlFile(source)


class YamlFile(Composer):
    max_depth = MAX_DEPTH

    def __init__(self, source: FileText) -> None:
        super().__init__(Report())
        self._repeats: dict[Node, list[str]] = defaultdict(list)
        self.file, self._root = source.file, self.compose(source)
        if self.report.problems:
            raise SpecError("", self.report.problems[:1])
        # A version of 1.10 is not 1.1.
        version = self._root["info"]["version"]
        version.scalar = version.text
        self.value: Any = self._root.plain()

    def read_scalar(self, node: Node, event: Any) -> None:
        if not event.style and event.tag not in TEXT_TAGS:
            node.scalar = _core_scalar(node.text)

    def takes_tag(self, event: Any) -> bool:
        # On a list or a mapping, a tag such as a Java class's name changes nothing.
        is_standard = event.tag == "!" or event.tag.startswith("tag:yaml.org")
        return is_standard or not isinstance(event, ScalarEvent)

    def bare_key(self, key: Node) -> str:
        return ""

    def repeated_key(self, mapping: Node, first: Node, value: Node) -> str:
        if first.text in mapping and mapping[first.text].plain() != value.plain():
            self._repeats[mapping].append(first.text)
        return ""

    @property
    def repeated_keys(self) -> list[tuple[Key, ...]]:
        """The path of each key that a mapping gives two different values."""
        paths = (path for path, _ in containers(self.value if self._repeats else None))
        return [(*path, key) for path in paths for key in self._repeats[self._root.at(path)]]

    def position(self, path: tuple[Key, ...]) -> Position:
        """Of the value's key, or of as much of the path as there is."""
        node, marked = self._root, Node(self._root.source)
        for key in path:
            if isinstance(key, str) and node.keys and key in node:
                marked, node = node.keys[key], node[key]
            elif isinstance(key, int) and node.items and 0 <= key < len(node.items):
                marked = node = node.items[key]
            else:
                break
        return marked.position


class JsonFile:
    """Has what a `YamlFile` has."""

    def __init__(self, source: FileText) -> None:
        self.file, self._source, self._text = source.file, source, source.text
        self._repeats: list[tuple[object, str]] = []
        # For each list and mapping, by its identity: where its members start in the text.
        self._starts: dict[int, dict[Key, int]] = {}
        self.value = self._read()

    @property
    def repeated_keys(self) -> list[tuple[Key, ...]]:
        paths = {id(each): path for path, each in containers(self._repeats and self.value)}
        return [(*paths[id(each)], key) for each, key in self._repeats if id(each) in paths]

    def position(self, path: tuple[Key, ...]) -> Position:
        value, start = self.value, 0
        for key in path:
            if not isinstance(value, dict | list):
                break
            starts = self._starts.get(id(value))
            if starts is None:
                starts = self._starts[id(value)] = dict(self._members(value, start))
            if key not in starts:
                break
            value, start = value[key] if isinstance(value, dict) else value[int(key)], starts[key]
        return self._source.position(start)

    def _members(self, value: object, start: int) -> Iterator[tuple[Key, int]]:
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

    def _read(self) -> Any:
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
            raise self._error(error.pos, f"invalid JSON: {self._cause(error)}") from error
        except RecursionError as error:
            raise self._error(0, _TOO_DEEP) from error
        if any(len(path) >= MAX_DEPTH for path, _ in containers(value)):
            raise self._error(0, _TOO_DEEP)
        for escape in _ESCAPE.finditer(self._text):
            if escape[1]:
                raise self._error(escape.start(), UNPAIRED_SURROGATE)
        return value

    def _cause(self, error: json.JSONDecodeError) -> str:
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

    def _error(self, index: int, message: str) -> Unreadable:
        return Unreadable(self._source.position(index), message)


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
