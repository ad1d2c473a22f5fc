"""Regular sets of strings, and how to spell a member of a given length.

A set of lengths is an int: bit n is set if some string has n characters.
"""

# Generated strategies carry a copy of this file, so it needs only the standard library.

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeAlias, assert_never

Ranges: TypeAlias = tuple[tuple[int, int], ...]
Pick: TypeAlias = Callable[[int], int]
"""Given a count, chooses an index below it. Zero is always the plainest choice."""

# Every character, the most readable first.
_BANDS = (
    *((ord(first), ord(last)) for first, last in ("az", "09", "AZ")),
    *((ord(first), ord(last)) for first, last in ("!/", ":@", "[`", "{~", "  ")),
    (0xA1, 0xFFFF),
    (0x10000, 0x10FFFF),
    (0x00, 0x1F),
    (0x7F, 0xA0),
)


@dataclass(frozen=True)
class Chars:
    """One character from sorted, inclusive ranges that hold no surrogate."""

    ranges: Ranges

    @classmethod
    def of(cls, *spans: str) -> Chars:
        """From spans such as "a-z" and "_"."""
        return cls(tuple((ord(span[0]), ord(span[-1])) for span in spans))

    @cached_property
    def readable_first(self) -> Ranges:
        return tuple(
            (max(low, first), min(high, last))
            for first, last in _BANDS
            for low, high in self.ranges
            if low <= last and first <= high
        )


@dataclass(frozen=True)
class Sequence:
    """With no items, the empty string."""

    items: tuple[Node, ...]


@dataclass(frozen=True)
class Choice:
    """With no options, no string at all."""

    options: tuple[Node, ...]


@dataclass(frozen=True)
class Repeat:
    item: Node
    low: int
    high: int | None


Node: TypeAlias = Chars | Sequence | Choice | Repeat


def members(lengths: int) -> list[int]:
    return [n for n, bit in enumerate(reversed(f"{lengths:b}")) if bit == "1"]


@lru_cache(maxsize=4096)
def _sums(left: int, right: int, limit: int) -> int:
    # A run of lengths is added at once, so go by the set that has fewer runs.
    if (left ^ left >> 1).bit_count() > (right ^ right >> 1).bit_count():
        left, right = right, left
    total = 0
    while left:
        lowest = left & -left
        run = left & ~(left + lowest)
        spread, done, width = right << lowest.bit_length() - 1, 1, run.bit_count()
        while done < width:
            spread |= spread << min(done, width - done)
            done *= 2
        total |= spread
        left ^= run
    return total & (2 << limit) - 1


@lru_cache(maxsize=4096)
def _times(lengths: int, count: int, limit: int) -> int:
    if count == 0:
        return 1
    half = _times(lengths, count // 2, limit)
    doubled = _sums(half, half, limit)
    return _sums(doubled, lengths, limit) if count % 2 else doubled


def _repeated(lengths: int, low: int, high: int | None, limit: int) -> int:
    spare = limit if high is None else min(high - low, limit)
    return _sums(_times(lengths, low, limit), _times(lengths | 1, spare, limit), limit)


def _share(own: int, rest: int, total: int, pick: Pick) -> int:
    """One of `own` that leaves one of `rest` to make up the total."""
    if own.bit_count() == 1:
        return own.bit_length() - 1
    most = min(total, own.bit_length() - 1)
    window = rest >> total - most & (2 << most) - 1
    fitting = members(own & int(f"{window:0{most + 1}b}"[::-1], 2))
    return fitting[pick(len(fitting))]


class Speller:
    """The strings of `root` that have at most `limit` characters."""

    def __init__(self, root: Node, limit: int) -> None:
        self._root = root
        self._limit = limit
        # By identity, since hashing a node walks all of it.
        self._lengths: dict[int, int] = {}
        self._tails: dict[int, list[int]] = {}
        self.lengths = self._measure(root)

    def spell(self, length: int, pick: Pick) -> str:
        """A string of this length, which must be one of `lengths`."""
        return "".join(self._spell(self._root, length, pick))

    def _measure(self, node: Node) -> int:
        if id(node) in self._lengths:
            return self._lengths[id(node)]
        lengths = 0
        match node:
            case Chars(ranges):
                lengths = 0b10 if ranges and self._limit else 0
            case Sequence(items):
                lengths, tails = 1, []
                for item in reversed(items):
                    tails.append(lengths)
                    lengths = _sums(self._measure(item), lengths, self._limit)
                self._tails[id(node)] = tails[::-1]
            case Choice(options):
                for option in options:
                    lengths |= self._measure(option)
            case Repeat(item, low, high):
                lengths = _repeated(self._measure(item), low, high, self._limit)
            case _:
                assert_never(node)
        self._lengths[id(node)] = lengths
        return lengths

    def _spell(self, node: Node, length: int, pick: Pick) -> Iterator[str]:
        match node:
            case Chars():
                first, last = node.readable_first[pick(len(node.readable_first))]
                yield chr(first + pick(last - first + 1))
            case Sequence(items):
                for item, tail in zip(items, self._tails[id(node)], strict=True):
                    share = _share(self._measure(item), tail, length, pick)
                    yield from self._spell(item, share, pick)
                    length -= share
            case Choice(options):
                able = [each for each in options if self._measure(each) >> length & 1]
                yield from self._spell(able[pick(len(able))], length, pick)
            case Repeat(item, low, high):
                own, rest = self._measure(item), 0
                solid = own & ~1
                while length:
                    low, high = max(low - 1, 0), high and high - 1
                    if solid.bit_count() > 1:
                        rest = _repeated(own, low, high, self._limit)
                    share = _share(solid, rest, length, pick)
                    yield from self._spell(item, share, pick)
                    length -= share
            case _:
                assert_never(node)
