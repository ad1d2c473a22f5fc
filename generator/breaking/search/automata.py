"""Patterns compared by the strings that they match.

All the patterns become one nondeterministic automaton, with a last state for each. The sets of its
states that strings lead to are explored breadth first, until one holds the last states of just the
required patterns. There can be exponentially many sets, so the work is counted against a budget.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias, assert_never

from ... import patterns
from ...patterns import Chars, Node
from ..findings import Undecided

MAX_STEPS = 4_000_000
_STEPS_FOR_A_STATE = 10


class _Budget:
    """Steps are counted, not timed, so that every machine reaches the same verdict."""

    def __init__(self) -> None:
        self._left = MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise Undecided(f"comparing the patterns takes more than {MAX_STEPS:,} steps")


_Moves: TypeAlias = list[dict[str, int]]
"""A deterministic automaton: for each state, where each symbol leads. It starts in state 0."""


class _Alphabet(NamedTuple):
    """One symbol, the most readable, for each group of characters that no pattern tells apart."""

    plainest_first: list[str]
    symbols: dict[Chars, list[str]]
    """For each class of characters in the patterns."""


def string_in_difference(
    required: Sequence[str], excluded: Sequence[str], low: int, high: int | None, listed: set[str]
) -> str | None:
    """The shortest string of such a length that is not listed, and that all the required patterns
    match, but no excluded one."""
    question = tuple(required) or ("",), tuple(excluded)
    found = _search(*question, (), low, high)
    if found in listed:
        found = _search(*question, tuple(sorted(listed)), low, high)
    if isinstance(found, Undecided):
        raise found
    return found


@lru_cache(maxsize=64)
def _search(
    required: tuple[str, ...],
    excluded: tuple[str, ...],
    listed: tuple[str, ...],
    low: int,
    high: int | None,
) -> str | Undecided | None:
    """A failure is returned, so that it is remembered too: each party asks the same question."""
    nodes = [patterns.whole_string(each) for each in (*required, *excluded)]
    if listed:
        words = (patterns.Sequence(tuple(map(Chars.of, each))) for each in listed)
        nodes.append(patterns.Choice(tuple(words)))
    budget = _Budget()
    try:
        moves, finals = _Automaton(nodes, len(required), budget).explore(low, high)
        return _shortest(moves, finals, low, high, budget)
    except Undecided as reason:
        # Without its traceback, which holds the automaton.
        return Undecided(str(reason))


def _classes(node: Node) -> Iterator[Chars]:
    match node:
        case Chars():
            yield node
        case patterns.Repeat(item=item):
            yield from _classes(item)
        case patterns.Sequence(items=parts) | patterns.Choice(options=parts):
            for part in parts:
                yield from _classes(part)
        case _:
            assert_never(node)


def _alphabet(nodes: list[Node]) -> _Alphabet:
    classes = list(dict.fromkeys(each for node in nodes for each in _classes(node)))
    cuts = sorted({cut for each in classes for low, high in each.ranges for cut in (low, high + 1)})
    holders: list[list[Chars]] = [[] for _ in cuts]
    for each in classes:
        for low, high in each.ranges:
            for index in range(bisect_left(cuts, low), bisect_left(cuts, high + 1)):
                holders[index].append(each)
    alike: dict[tuple[Chars, ...], list[tuple[int, int]]] = defaultdict(list)
    for (low, past), held_by in zip(pairwise(cuts), holders, strict=False):
        if held_by:
            alike[tuple(held_by)].append((low, past - 1))
    symbols: dict[Chars, list[str]] = {each: [] for each in classes}
    for group, ranges in alike.items():
        symbol = chr(Chars(tuple(ranges)).readable_first[0][0])
        for each in group:
            symbols[each].append(symbol)
    return _Alphabet(sorted(set().union(*symbols.values()), key=_plainness), symbols)


class _Automaton:
    """Thompson's construction, for the required patterns and then the excluded ones."""

    def __init__(self, nodes: list[Node], required: int, budget: _Budget) -> None:
        self._alphabet, self._budget = _alphabet(nodes), budget
        self._empty_moves: list[list[int]] = [[]]
        self._reading: dict[int, list[str]] = {}
        """The states that read a symbol. Each leads to the state with the next number."""
        last = [self._after([self._append(node, 0)]) for node in nodes]
        self._first_end, self._ends, self._wanted = last[0], set(last), set(last[:required])
        self._kept = {*self._reading, *last}

    def _after(self, sources: Iterable[int]) -> int:
        """A new state, which the sources reach without reading."""
        self._budget.spend(_STEPS_FOR_A_STATE)
        for source in sources:
            self._empty_moves[source].append(len(self._empty_moves))
        self._empty_moves.append([])
        return len(self._empty_moves) - 1

    def _append(self, node: Node, state: int) -> int:
        """Adds the node after `state`, and returns its last state. Alternatives can share
        `state`, since no move leads back to it."""
        match node:
            case Chars():
                self._reading[self._after([state])] = self._alphabet.symbols[node]
                return self._after([])
            case patterns.Sequence(items=items):
                for item in items:
                    state = self._append(item, state)
                return state
            case patterns.Choice(options=options):
                return self._after([self._append(option, state) for option in options])
            case patterns.Repeat(item=item, low=low, high=high):
                self._budget.spend(high or low)
                for _ in range(low):
                    state = self._append(item, state)
                if high is None:
                    loop = self._after([state])
                    self._empty_moves[self._append(item, loop)].append(loop)
                    return self._after([loop])
                exits = [state]
                for _ in range(high - low):
                    exits.append(self._append(item, exits[-1]))
                return self._after(exits)
            case _:
                assert_never(node)

    def _closure(self, states: Sequence[int]) -> tuple[int, ...]:
        """The reading and last states that these reach by empty moves, sorted."""
        seen, waiting = set(states), list(states)
        for state in waiting:
            for target in self._empty_moves[state]:
                if target not in seen:
                    seen.add(target)
                    waiting.append(target)
        self._budget.spend(len(seen) + _STEPS_FOR_A_STATE)
        return tuple(sorted(seen & self._kept))

    def _successors(self, states: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Plainest symbol first, and only where the first pattern can still match."""
        targets: dict[str, list[int]] = {each: [] for each in self._alphabet.plainest_first}
        for state in states:
            for symbol in self._reading.get(state, ()):
                targets[symbol].append(state + 1)
        self._budget.spend(len(targets) + sum(map(len, targets.values())) // 4)
        closure = cache(self._closure)
        for symbol, reached in targets.items():
            # The first pattern's states have the lowest numbers.
            if reached and reached[0] <= self._first_end:
                yield symbol, closure(tuple(reached))

    def explore(self, low: int, high: int | None) -> tuple[_Moves, frozenset[int]]:
        """A deterministic automaton, built as far as the answer needs it, and its final states."""
        layer = [self._closure([0])]
        numbers, length = {layer[0]: 0}, 0
        finals: set[int] = set()
        moves: _Moves = [{}]
        while layer:
            found = [each for each in layer if self._ends.intersection(each) == self._wanted]
            finals.update(numbers[each] for each in found)
            if (found and length >= low) or length == high:
                break
            sources, layer, length = layer, [], length + 1
            for source in sources:
                row = moves[numbers[source]]
                for symbol, target in self._successors(source):
                    row[symbol] = numbers.setdefault(target, len(moves))
                    if row[symbol] == len(moves):
                        moves.append({})
                        layer.append(target)
        return moves, frozenset(finals)


def _shortest(
    moves: _Moves, finals: frozenset[int], low: int, high: int | None, budget: _Budget
) -> str | None:
    """The plainest of the shortest strings of such a length that lead to a final state."""
    sources: list[set[int]] = [set() for _ in moves]
    for state, row in enumerate(moves):
        for target in row.values():
            sources[target].add(state)

    # The cached steps repeat, which makes a string of a million characters cheap.
    @cache
    def before(states: frozenset[int]) -> frozenset[int]:
        budget.spend(len(states) // 2)
        return frozenset().union(*map(sources.__getitem__, states))

    @cache
    def step(state: int, targets: frozenset[int]) -> tuple[str, int]:
        return next(move for move in moves[state].items() if move[1] in targets)

    # A longer string would run through a loop that could be left out.
    longest = low + len(moves) if high is None else min(high, low + len(moves))
    # ending_in[n] holds the states from which n more characters can end the string.
    ending_in = [finals]
    while len(ending_in) <= low or 0 not in ending_in[-1]:
        if len(ending_in) > longest or not ending_in[-1]:
            return None
        ending_in.append(before(ending_in[-1]))
    text, state = [], 0
    for targets in reversed(ending_in[:-1]):
        symbol, state = step(state, targets)
        text.append(symbol)
    return "".join(text)


def _plainness(char: str) -> tuple[bool, bool, str]:
    return not (char.isascii() and char.isalnum()), not char.isprintable(), char
