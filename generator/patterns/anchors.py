"""Builds the tree of a pattern's strings, with `^` and `$` resolved wherever they stand.

Each piece of a pattern is kept as up to four trees, by whether the match must begin the text and
whether it must end it (`Anchored`). `a|^b` is `a` with no anchor, and `b` at the beginning. Joining
two pieces drops what cannot match, such as text before a `^`. At the end, `searched` puts any text
on each side that has no anchor. The result describes whole strings, and holds no anchor.
"""

import itertools
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import NamedTuple, TypeAlias

from .charsets import EVERYTHING
from .language import Chars, Choice, Node, Repeat, Sequence

MAX_SIZE = 50_000
MAX_DEPTH = 120


class PatternError(ValueError):
    """A pattern that is malformed, not portable, or past a limit."""


class Part(NamedTuple):
    """A node with its measures, kept so that the tree need not be walked for them."""

    node: Node
    may_be_empty: bool
    size: int
    """Characters, with counted repeats written out."""
    depth: int


Anchored: TypeAlias = Mapping[tuple[bool, bool], Part]
"""What matches, by whether it must begin the text and whether it must end it."""

_FREE = (False, False)
_EMPTY = Part(Sequence(()), True, 0, 0)
START: Anchored = {(True, False): _EMPTY}
END: Anchored = {(False, True): _EMPTY}


def _part(node: Node, may_be_empty: bool, inside: list[Part], copies: int = 1) -> Part:
    size = copies * sum(part.size or 1 for part in inside)
    depth = 1 + max((part.depth for part in inside), default=0)
    if size > MAX_SIZE or depth > MAX_DEPTH:
        raise PatternError(
            f"the pattern is too large: with repeats and anchors written out, it may have "
            f"{MAX_SIZE} characters and nest {MAX_DEPTH} deep; for length, use max_length"
        )
    return Part(node, may_be_empty, size, depth)


def _sequence(parts: Iterable[Part]) -> Part:
    kept = [part for part in parts if part is not _EMPTY]
    if len(kept) < 2:
        return kept[0] if kept else _EMPTY
    nodes = (part.node for part in kept)
    items = (item for n in nodes for item in (n.items if isinstance(n, Sequence) else (n,)))
    return _part(Sequence(tuple(items)), all(part.may_be_empty for part in kept), kept)


def _choice(parts: Iterable[Part]) -> Part:
    kept = list({id(part.node): part for part in parts}.values())
    if len(kept) == 1:
        return kept[0]
    options = tuple(part.node for part in kept)
    return _part(Choice(options), any(part.may_be_empty for part in kept), kept)


def _repeat(part: Part | None, low: int, high: int | None) -> Anchored:
    if part is None or part is _EMPTY or high == 0:
        return {_FREE: _EMPTY} if part or low == 0 else {}
    node = Repeat(part.node, low, high)
    return {_FREE: _part(node, part.may_be_empty or low == 0, [part], high or low or 1)}


def plain(chars: Chars) -> Anchored:
    return {_FREE: Part(chars, False, 1, 0)} if chars.ranges else {}


def either(options: Iterable[Anchored]) -> Anchored:
    found: dict[tuple[bool, bool], list[Part]] = {}
    for option in options:
        for ends, part in option.items():
            found.setdefault(ends, []).append(part)
    return {ends: _choice(parts) for ends, parts in found.items()}


def _then(left: Anchored, right: Anchored) -> Anchored:
    options = []
    for (begins, left_ends), first in left.items():
        for (right_begins, ends), second in right.items():
            # Nothing can stand before a `^`, or after a `$`.
            if (right_begins and not first.may_be_empty) or (left_ends and not second.may_be_empty):
                continue
            both = _sequence([_EMPTY if right_begins else first, _EMPTY if left_ends else second])
            options.append({(begins or right_begins, ends or left_ends): both})
    return either(options)


def joined(terms: Iterable[Anchored]) -> Anchored:
    runs: list[Anchored] = []
    for is_free, group in itertools.groupby(terms, lambda term: term.keys() == {_FREE}):
        run = list(group)
        runs += [{_FREE: _sequence(term[_FREE] for term in run)}] if is_free else run
    return reduce(_then, runs, _repeat(None, 0, 0))


def repeated(item: Anchored, low: int, high: int | None) -> Anchored:
    if high == 0 or item.keys() <= {_FREE}:
        return _repeat(item.get(_FREE), low, high)

    def rounds(least: int) -> Anchored:
        # Of the rounds that take characters, only the first and the last can hold an anchor.
        options = [_repeat(None, least, 0), item if least <= 1 else {}]
        if high != 1:
            middle = _repeat(item.get(_FREE), max(least - 2, 0), high and high - 2)
            options.append(joined([item, middle, item]))
        return either(options)

    # An empty round at either end can be taken again and again, until the count is reached.
    empty = {ends: _EMPTY for ends, part in item.items() if part.may_be_empty}
    if low < 2 or not empty:
        return rounds(low)
    fewer = rounds(0)
    return either([rounds(low), _then(empty, fewer), _then(fewer, empty)])


def searched(strings: Anchored) -> Part:
    """The whole texts in which a search finds one of these."""
    anything = Part(Repeat(Chars(EVERYTHING), 0, None), True, 1, 1)
    return _choice(
        _sequence([_EMPTY if begins else anything, part, _EMPTY if ends else anything])
        for (begins, ends), part in strings.items()
    )
