"""Patterns compared by the strings that they match, with automata-lib."""

import sys
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias, assert_never

from automata.fa.dfa import DFA
from automata.fa.nfa import NFA

from .. import patterns
from ..patterns import Chars, Node
from .findings import Undecided

SECONDS_FOR_A_PATTERN = 2

_State: TypeAlias = Hashable


class _Alphabet(NamedTuple):
    """Of characters that no pattern tells apart, the most readable stands for all."""

    plainest_first: list[str]
    symbols: dict[Chars, list[str]]
    """For each class of characters in the patterns."""


def string_in_difference(
    pattern: str, excluded: Sequence[str], low: int, high: int | None, listed: set[str]
) -> str | None:
    """The shortest string of such a length that only `pattern` matches, and that is not listed."""
    found = _search(pattern, tuple(excluded), (), low, high)
    if found in listed:
        found = _search(pattern, tuple(excluded), tuple(sorted(listed)), low, high)
    if isinstance(found, Undecided):
        raise found
    return found


@lru_cache(maxsize=64)
def _search(
    pattern: str, excluded: tuple[str, ...], listed: tuple[str, ...], low: int, high: int | None
) -> str | Undecided | None:
    """A failure is returned, so that it is remembered too: each party asks the same question."""
    nodes = [patterns.whole_string(each) for each in (pattern, *excluded)]
    try:
        with _time_limit():
            alphabet = _alphabet([*nodes, *map(Chars.of, set("".join(listed)))])
            machine, *others = (_machine(node, alphabet) for node in nodes)
            if listed:
                others.append(DFA.from_finite_language(machine.input_symbols, set(listed)))
            for other in others:
                machine = machine.difference(other, minify=False)
            return _shortest(machine, alphabet, low, high)
    except Undecided as reason:
        # Without its traceback, which holds the automata.
        return Undecided(str(reason))


@contextmanager
def _time_limit() -> Iterator[None]:
    """The library cannot be told to stop. A trace hook stops it in any thread, on any system."""
    deadline = time.thread_time() + SECONDS_FOR_A_PATTERN
    calls = 0

    def on_call(*_: object) -> None:
        nonlocal calls
        calls += 1
        if calls % 256 == 0 and time.thread_time() > deadline:
            raise Undecided(f"comparing the patterns takes more than {SECONDS_FOR_A_PATTERN} s")

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)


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


def _machine(whole: Node, alphabet: _Alphabet) -> DFA:
    """Thompson's construction: the library's own patterns have no classes of all Unicode."""
    moves: dict[int, dict[str, set[int]]] = {0: {}}

    def state_after(sources: Sequence[int], symbols: Sequence[str] = ("",)) -> int:
        moves[state := len(moves)] = {}
        for source in sources:
            for symbol in symbols:
                moves[source].setdefault(symbol, set()).add(state)
        return state

    def end_of(node: Node, state: int) -> int:
        """No move leads back to `state`, so alternatives can share it."""
        match node:
            case Chars():
                return state_after([state], alphabet.symbols[node])
            case patterns.Sequence(items=items):
                for item in items:
                    state = end_of(item, state)
                return state
            case patterns.Choice(options=options):
                return state_after([end_of(option, state) for option in options])
            case patterns.Repeat(item=item, low=low, high=high):
                for _ in range(low):
                    state = end_of(item, state)
                if high is None:
                    loop = state_after([state])
                    moves[end_of(item, loop)].setdefault("", set()).add(loop)
                    return state_after([loop])
                exits = [state]
                for _ in range(high - low):
                    exits.append(end_of(item, exits[-1]))
                return state_after(exits)
            case _:
                assert_never(node)

    last = end_of(whole, 0)
    machine = NFA(
        states=set(moves),
        input_symbols=set(alphabet.plainest_first),
        transitions=moves,
        initial_state=0,
        final_states={last},
    )
    return DFA.from_nfa(machine)


def _shortest(machine: DFA, alphabet: _Alphabet, low: int, high: int | None) -> str | None:
    """The plainest of the shortest strings of such a length that the machine accepts."""
    transitions: dict[_State, Mapping[str, _State]] = dict(machine.transitions.items())
    sources: dict[_State, set[_State]] = {state: set() for state in transitions}
    for state, moves in transitions.items():
        for target in moves.values():
            sources[target].add(state)

    # The cached steps repeat, which makes a string of a million characters cheap.
    @cache
    def before(states: frozenset[_State]) -> frozenset[_State]:
        return frozenset().union(*map(sources.__getitem__, states))

    @cache
    def step(state: _State, targets: frozenset[_State]) -> tuple[str, _State]:
        moves = transitions[state]
        symbol = next(each for each in alphabet.plainest_first if moves.get(each) in targets)
        return symbol, moves[symbol]

    # A longer string would run through a loop that could be left out.
    longest = low + len(sources) if high is None else min(high, low + len(sources))
    # ending_in[n] holds the states from which n more characters can end the string.
    ending_in = [frozenset(machine.final_states)]
    while len(ending_in) <= low or machine.initial_state not in ending_in[-1]:
        if len(ending_in) > longest:
            return None
        ending_in.append(before(ending_in[-1]))
    text, state = [], machine.initial_state
    for targets in reversed(ending_in[:-1]):
        symbol, state = step(state, targets)
        text.append(symbol)
    return "".join(text)


def _plainness(char: str) -> tuple[bool, bool, str]:
    return not (char.isascii() and char.isalnum()), not char.isprintable(), char
