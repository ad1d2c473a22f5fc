"""YAML values with their positions. Aliases share nodes, so none is changed once it is parsed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..errors import Position
from ..kinds import Json


@dataclass(slots=True, eq=False)
class Node:
    """A scalar, a list (`items`) or a mapping (`entries`). An empty value reads as any of them."""

    position: Position
    scalar: bool | int | float | str | None = None
    text: str = ""
    """A scalar as it was typed."""
    comment: str = ""
    """The start of a comment that follows an unquoted scalar after a single space."""
    items: list[Node] | None = None
    entries: dict[str, Node] | None = None
    keys: dict[str, Position] | None = None
    damaged: bool = False
    """One of its own entries or items was reported and dropped."""
    size: int = field(default=1, repr=False)
    depth: int = field(default=0, repr=False)

    def __contains__(self, key: str) -> bool:
        return self.entries is not None and key in self.entries

    def __getitem__(self, key: str) -> Node:
        """The value under a key, or an empty one."""
        found = self.entries.get(key) if self.entries else None
        return found or Node(self.position)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.items or ())

    def key(self, key: str) -> Position:
        return (self.keys or {}).get(key, self.position)

    def pairs(self) -> Iterator[tuple[str, Position, Node]]:
        for key, value in (self.entries or {}).items():
            yield key, self.key(key), value

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.entries.values() if self.entries else self:
            yield from child.walk()

    def plain(self) -> Json:
        if self.entries is not None:
            return {key: value.plain() for key, value in self.entries.items()}
        if self.items is not None:
            return [item.plain() for item in self.items]
        return self.scalar
