"""YAML values with their positions. Aliases share nodes, so none is changed once it is parsed."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from ...errors import Position
from ...model.types import Json
from .text import FileText


@dataclass(slots=True, eq=False)
class Node:
    """A scalar, a list (`items`) or a mapping (`entries`). An empty value reads as any of them."""

    source: FileText
    start: int = 0
    scalar: bool | int | float | str | None = None
    text: str = ""
    """A scalar as it was typed."""
    comment: str = ""
    """The start of a comment so close to an unquoted scalar that it may be part of it."""
    items: list[Node] | None = None
    entries: dict[str, Node] | None = None
    keys: dict[str, Node] | None = None
    damaged: bool = False
    """One of its own entries or items was reported and dropped."""
    size: int = 1
    """How many values it holds. This and `depth` hold aliases to the limits."""
    depth: int = 0

    @property
    def position(self) -> Position:
        return self.source.position(self.start)

    @property
    def is_scalar(self) -> bool:
        return self.entries is None and self.items is None

    @property
    def is_whole(self) -> bool:
        """Nothing was dropped from it, at any depth."""
        return not any(each.damaged for each in self.walk())

    def __contains__(self, key: str) -> bool:
        return self.entries is not None and key in self.entries

    def __getitem__(self, key: str) -> Node:
        """The value under a key, or an empty one."""
        found = self.entries.get(key) if self.entries else None
        return found or Node(self.source, self.start)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.items or ())

    def at(self, path: Iterable[str | int]) -> Node:
        node = self
        for step in path:
            node = node[step] if isinstance(step, str) else (node.items or [])[step]
        return node

    def key(self, key: str) -> Position:
        return (self.keys or {}).get(key, self).position

    def flag(self, key: str) -> bool:
        return self[key].scalar is True

    def expanded(self) -> Node:
        """`T` is short for `{type: T}`."""
        return Node(self.source, self.start, entries={"type": self}) if self.text else self

    def pairs(self) -> Iterator[tuple[str, Position, Node]]:
        for key, value in (self.entries or {}).items():
            yield key, self.key(key), value

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.entries.values() if self.entries else self:
            yield from child.walk()

    def plain(self, as_text: Container[Node] = ()) -> Json:
        if self.entries is not None:
            return {key: value.plain(as_text) for key, value in self.entries.items()}
        if self.items is not None:
            return [item.plain(as_text) for item in self.items]
        return self.text if self in as_text else self.scalar
