"""YAML's events to nodes, for the loader and for the importer.

ruamel's own composer has no limits, and its C form overflows the stack on deep nesting. This one
descends once for each list or mapping. An alias gives the very node of its anchor, so each node
records its size and depth, and the limits hold as if aliases were written out.

Specs and imported documents differ in how they type scalars and in which keys they allow. A
subclass says that. A fault that leaves the rest readable is reported; any other is raised.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from ruamel.yaml import events
from ruamel.yaml.error import MarkedYAMLError

from ...errors import quoted
from ..report import Report
from .events import needs_pure_parser, read_events, syntax_message
from .nodes import Node
from .text import FileText, Unreadable

MAX_ALIASED_VALUES = 1_000_000
CHARACTERS_PER_VALUE = 32
"""Towards that limit, a text counts as one more value for each this many characters."""
TEXT_TAGS = ("!", "tag:yaml.org,2002:str")
WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "~", ""), None),
}
_COLON = re.compile(r"\s*:")


class Composer(ABC):
    """The files that one composer reads share one allowance for aliases."""

    max_depth: ClassVar[int]

    def __init__(self, report: Report) -> None:
        self.report = report
        self.aliased = 0
        """How many values aliases have repeated so far."""
        self._source = FileText("")
        self._anchors: dict[str, Node] = {}
        self._events: Iterator[Any] = iter(())

    @abstractmethod
    def read_scalar(self, node: Node, event: Any) -> None:
        """Gives a node that holds its text the value that the text stands for."""

    @abstractmethod
    def takes_tag(self, event: Any) -> bool: ...

    @abstractmethod
    def bare_key(self, key: Node) -> str:
        """What is wrong with a key that has no colon, as in `{a, b}`, or nothing."""

    @abstractmethod
    def repeated_key(self, mapping: Node, first: Node, value: Node) -> str:
        """What is wrong with a second value for a key, or nothing if it replaces the first."""

    def compose(self, source: FileText) -> Node:
        """Reads once with a throwaway report, and again only if that found a problem.

        The fast C parser may misread text just before it refuses the file, so the problems of that
        first try cannot be trusted.
        """
        report, aliased, pure = self.report, self.aliased, False
        self._source, self.report = source, Report()
        try:
            document = self._document(pure)
            if not self.report.problems:
                return document
        except MarkedYAMLError as error:
            pure = needs_pure_parser(source.text, error)
        except Unreadable:
            pass
        finally:
            self.report = report
        self.aliased = aliased
        try:
            return self._document(pure)
        except MarkedYAMLError as error:
            position = source.position(error.problem_mark.index)
            raise Unreadable(position, syntax_message(source.text, error)) from error

    def _document(self, pure: bool) -> Node:
        self._events, self._anchors = read_events(self._source.text, pure), {}
        first = None
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                node = self._node(next(self._events), 0)
                if node.is_scalar and not node.text:
                    continue
                if first:
                    message = "a file holds one YAML document; remove this '---'"
                    raise Unreadable(self._source.position(event.start_mark.index), message)
                first = node
        return first or Node(self._source)

    def _node(self, event: Any, depth: int) -> Node:
        node = Node(self._source, event.start_mark.index)
        if isinstance(event, events.AliasEvent):
            return self._aliased(node, event.anchor, depth)
        self._check_depth(node, depth)
        if event.tag and not self.takes_tag(event):
            message = f"YAML tags such as {quoted(event.tag)} are not read; if it is text, quote it"
            self.report.add_final(node.position, message)
        if isinstance(event, events.ScalarEvent):
            node.scalar = node.text = event.value
            node.size += len(node.text) // CHARACTERS_PER_VALUE
            self.read_scalar(node, event)
        elif isinstance(event, events.SequenceStartEvent):
            node.items = []
            while not isinstance(item := next(self._events), events.SequenceEndEvent):
                node.items.append(self._node(item, depth + 1))
            _measure(node, node.items)
        else:
            self._fill_mapping(node, depth, event.flow_style)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _aliased(self, alias: Node, name: str, depth: int) -> Node:
        if not (node := self._anchors.get(name)):
            hint = self.report.suggestion(name, self._anchors) or "; if it is text, quote it"
            message = f"no anchor {quoted(name)} ends before this alias{hint}"
            raise Unreadable(alias.position, message)
        self._check_depth(alias, depth + node.depth)
        if self.aliased + node.size > MAX_ALIASED_VALUES:
            message = f"aliases repeat more than the limit of {MAX_ALIASED_VALUES:,} values"
            raise Unreadable(alias.position, message)
        self.aliased += node.size
        return node

    def _fill_mapping(self, node: Node, depth: int, in_braces: bool) -> None:
        node.entries, node.keys = {}, {}
        written: dict[str, Node] = {}
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            key = self._node(event, depth + 1)
            value = self._node(next(self._events), depth + 1)
            problem = ""
            if not key.is_scalar:
                problem = "a key must be text; quote text that starts with '{' or '['"
            elif in_braces and not _COLON.match(self._source.text, event.end_mark.index):
                problem = self.bare_key(key)
            if not problem and key.text in written:
                problem = self.repeated_key(node, written[key.text], value)
            if problem:
                self.report.add(key.position, problem)
                self.report.mark_dropped(" ".join(value.entries or ()))
                node.damaged = True
                continue
            written[key.text] = key
            if key.text == "<<" and not getattr(event, "style", None):
                # A mapping's own keys win, and then the earlier source.
                for merged_key, merged_value in _merged(key, value):
                    node.entries.setdefault(merged_key.text, merged_value)
                    node.keys.setdefault(merged_key.text, merged_key)
            else:
                node.entries[key.text], node.keys[key.text] = value, key
                node.size += key.size
        _measure(node, node.entries.values())

    def _check_depth(self, node: Node, depth: int) -> None:
        if depth > self.max_depth:
            message = f"nested deeper than the limit of {self.max_depth} levels"
            raise Unreadable(node.position, message)


def _merged(key: Node, value: Node) -> Iterator[tuple[Node, Node]]:
    """The keys and values that `<<` brings."""
    for source in [value] if value.items is None else value.items:
        if source.keys is None:
            raise Unreadable(key.position, "'<<' takes a mapping, or a list of mappings")
        yield from ((each, source[name]) for name, each in source.keys.items())


def _measure(node: Node, children: Iterable[Node]) -> None:
    for child in children:
        node.size += child.size
        node.depth = max(node.depth, child.depth + 1)
