"""Bytes to nodes. Scalars are typed as in JSON, so that `007`, `no` and dates stay as typed."""

import math
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import events
from ruamel.yaml.error import MarkedYAMLError

from ...errors import Position, quoted
from ..report import Report
from .events import needs_pure_parser, read_events
from .nodes import Node
from .text import (
    CHARACTERS_PER_VALUE,
    CONTROL,
    MAX_ALIASED_VALUES,
    SURROGATE,
    SURROGATE_HINT,
    TEXT_TAGS,
    TOO_MANY_ALIASES,
    Unreadable,
    control_message,
    decode,
    syntax_message,
)

MAX_FILE_BYTES = 16 * 2**20
MAX_DEPTH = 64

_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "~", ""), None),
}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?P<fraction>(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|nan)", re.IGNORECASE)
_COLON = re.compile(r"\s*:")
# The second form is a wrapped sentence whose next line starts with something like `#1`.
_CLOSE_COMMENT = re.compile(r"(?: |\n +(?=#[0-9]))(#.{0,30})")


class Parser:
    """Parses the files of one spec, which share one allowance for aliases."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.aliased = 0
        """How many values aliases have repeated so far."""
        self._file = self._text = ""
        self._anchors: dict[str, Node] = {}
        self._events: Iterator[Any] = iter(())

    def parse(self, file: str, content: bytes) -> Node:
        """The file's document: an empty one if it cannot be read."""
        self._file = file
        try:
            self._text = self._decode(content)
            return self._read()
        except Unreadable as error:
            self._report.add(error.position, error.message)
        except MarkedYAMLError as error:
            self._report.add(self._at(error.problem_mark), syntax_message(self._text, error))
        self._report.mark_dropped(content.replace(b"\0", b"").decode(errors="replace"))
        return Node(Position(file, 1, 1), damaged=True)

    def _decode(self, content: bytes) -> str:
        if len(content) > MAX_FILE_BYTES:
            message = f"the file is over the limit of {MAX_FILE_BYTES >> 20} MiB; split it"
            raise Unreadable(self._after(""), message)
        return decode(self._file, content)

    def _read(self) -> Node:
        """Parses once with a throwaway report, and again only if that found a problem.

        The fast C parser may misread text just before it refuses the file, so the problems of that
        first try cannot be trusted.
        """
        report, aliased, pure = self._report, self.aliased, False
        self._report = Report()
        try:
            document = self._document(pure)
            if not self._report.problems:
                return document
        except MarkedYAMLError as error:
            pure = needs_pure_parser(self._text, error)
        except Unreadable:
            pass
        finally:
            self._report = report
        self.aliased = aliased
        return self._document(pure)

    def _document(self, pure: bool) -> Node:
        self._events, self._anchors = read_events(self._text, pure), {}
        first = None
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                node = self._node(next(self._events), 0)
                if node.entries is None and node.items is None and not node.text:
                    continue
                if first:
                    message = "a spec file holds one YAML document; remove this '---'"
                    raise Unreadable(self._at(event.start_mark), message)
                first = node
        return first or Node(self._after(""))

    def _node(self, event: Any, depth: int) -> Node:
        position = self._at(event.start_mark)
        if isinstance(event, events.AliasEvent):
            return self._alias(event.anchor, position, depth)
        _check_depth(position, depth)
        is_scalar = isinstance(event, events.ScalarEvent)
        if event.tag and not (is_scalar and event.tag in TEXT_TAGS):
            message = f"YAML tags such as {quoted(event.tag)} are not read; if it is text, quote it"
            self._report.add_final(position, message)
        if is_scalar:
            node = self._scalar(event, position)
        elif isinstance(event, events.SequenceStartEvent):
            node = self._list(position, depth)
        else:
            node = self._mapping(position, depth, event.flow_style)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, name: str, position: Position, depth: int) -> Node:
        if not (node := self._anchors.get(name)):
            hint = self._report.suggestion(name, self._anchors) or "; if it is text, quote it"
            raise Unreadable(position, f"no anchor {quoted(name)} ends before this alias{hint}")
        _check_depth(position, depth + node.depth)
        if self.aliased + node.size > MAX_ALIASED_VALUES:
            raise Unreadable(position, TOO_MANY_ALIASES)
        self.aliased += node.size
        return node

    def _scalar(self, event: Any, position: Position) -> Node:
        text = event.value
        node = Node(position, text, text, size=1 + len(text) // CHARACTERS_PER_VALUE)
        if event.style:
            if SURROGATE.search(text):
                raise Unreadable(position, f"an escape is half a character; {SURROGATE_HINT}")
            if found := CONTROL.search(text):
                self._report.add_final(position, control_message(found[0]))
            return node
        if found := _CLOSE_COMMENT.match(self._text, event.end_mark.index):
            node.comment = found[1]
        if event.tag:
            return node
        if text in _WORDS:
            node.scalar = _WORDS[text]
        elif (number := _NUMBER.fullmatch(text)) and math.isfinite(float(text)):
            node.scalar = float(text) if number["fraction"] else int(text)
        elif number or _NOT_FINITE.fullmatch(text):
            message = f"{quoted(text)} is not a finite number; if it is text, quote it"
            self._report.add_final(position, message)
        return node

    def _list(self, position: Position, depth: int) -> Node:
        items = []
        while not isinstance(event := next(self._events), events.SequenceEndEvent):
            items.append(self._node(event, depth + 1))
        return _measured(Node(position, items=items), items)

    def _mapping(self, position: Position, depth: int, in_braces: bool) -> Node:
        entries: dict[str, Node] = {}
        keys: dict[str, Node] = {}
        written: dict[str, Position] = {}
        node = Node(position, entries=entries, keys=keys)
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            key = self._node(event, depth + 1)
            value = self._node(next(self._events), depth + 1)
            name, at = key.text, key.position
            if key.entries is not None or key.items is not None:
                problem = "a key must be text; quote text that starts with '{' or '['"
            elif in_braces and not _COLON.match(self._text, event.end_mark.index):
                problem = (
                    f"unknown key {quoted(name)}, with no value; "
                    "inside { } a comma ends the text, so quote text that holds one"
                )
                if re.match(r"\w+:(?!//)", name):
                    hint = "put a space after a key's colon, or quote the whole text"
                    raise Unreadable(at, f"{quoted(name)} has no value; {hint}")
            elif name in written:
                problem = f"duplicate key {quoted(name)}; it is also on line {written[name].line}"
            else:
                written[name] = at
                if name == "<<" and not event.style:
                    self._merge(value, at, entries, keys)
                else:
                    entries[name], keys[name] = value, key
                    node.size += key.size
                continue
            self._report.add(at, problem)
            self._report.mark_dropped(" ".join(value.entries or ()))
            node.damaged = True
        return _measured(node, list(entries.values()))

    def _merge(
        self, value: Node, at: Position, entries: dict[str, Node], keys: dict[str, Node]
    ) -> None:
        """`<<`: a mapping's own keys win, and then the earlier source."""
        for source in [value] if value.items is None else value.items:
            if source.entries is None:
                raise Unreadable(at, "'<<' takes a mapping, or a list of mappings")
            for name, key in (source.keys or {}).items():
                entries.setdefault(name, source[name])
                keys.setdefault(name, key)

    def _at(self, mark: Any) -> Position:
        return Position(self._file, mark.line + 1, mark.column + 1)

    def _after(self, text: str) -> Position:
        return Position.after(self._file, text)


def _measured(node: Node, children: list[Node]) -> Node:
    for child in children:
        node.size += child.size
        node.depth = max(node.depth, child.depth + 1)
    return node


def _check_depth(position: Position, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Unreadable(position, f"nested deeper than the limit of {MAX_DEPTH} levels")
