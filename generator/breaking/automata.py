"""Patterns compared by the strings that they match, with greenery's automata."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import assert_never

from greenery import EPSILON, Charclass, Fsm
from greenery.fsm import NULL

from .. import patterns
from .findings import Undecided

SECONDS_FOR_A_PATTERN = 2


def string_in_difference(
    pattern: str, excluded: Sequence[str], low: int, high: int | None, listed: set[str]
) -> str | None:
    """The shortest string of such a length that only `pattern` matches, and that is not listed."""
    machine = _difference(pattern, tuple(excluded))
    if machine is None:
        raise Undecided(f"comparing the patterns takes more than {SECONDS_FOR_A_PATTERN} s")
    with _time_limit():
        return next((text for text in _strings(machine, low, high) if text not in listed), None)


@lru_cache(maxsize=256)
def _difference(pattern: str, excluded: tuple[str, ...]) -> Fsm | None:
    """None if it is too costly, which is remembered too: each party asks the same question."""
    try:
        with _time_limit():
            ours, *others = (_machine(patterns.whole_string(p)) for p in (pattern, *excluded))
            return ours.difference(*others) if others else ours
    except Undecided:
        return None


@contextmanager
def _time_limit() -> Iterator[None]:
    """greenery cannot be told to stop. A trace hook stops it in any thread and on any system."""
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


@lru_cache(maxsize=1024)
def _machine(node: patterns.Node) -> Fsm:
    match node:
        case patterns.Chars():
            return _run_of(node, 1, 1)
        case patterns.Repeat(item=patterns.Chars() as chars, low=low, high=int(high)):
            return _run_of(chars, low, high)
        case patterns.Sequence(items=items):
            return Fsm.concatenate(*map(_machine, items)) if items else EPSILON
        case patterns.Choice(options=options):
            return Fsm.union(*map(_machine, options)) if options else NULL
        case patterns.Repeat(item=item, low=low, high=high):
            once = _machine(item)
            rest = once.star() if high is None else (once | EPSILON).times(high - low)
            return once.times(low).concatenate(rest) if low else rest
        case _:
            assert_never(node)


def _run_of(chars: patterns.Chars, low: int, high: int) -> Fsm:
    """Made directly, since greenery needs many seconds to arrive at `[a-z]{1,255}`."""
    inside = Charclass(tuple((chr(first), chr(last)) for first, last in chars.ranges))
    dead = high + 1
    moves = {n: {inside: min(n + 1, dead), ~inside: dead} for n in range(dead + 1)}
    finals = set(range(low, dead))
    return Fsm(alphabet={inside, ~inside}, states=set(moves), initial=0, finals=finals, map=moves)


def _strings(machine: Fsm, low: int, high: int | None) -> Iterator[str]:
    """Every string of such a length that the machine accepts, the shortest and plainest first."""
    steps = {
        state: sorted(
            (
                (patterns.Chars(tuple(chars.ord_ranges)), target)
                for chars, target in moves.items()
                if not chars.negated
            ),
            key=lambda step: _plainness(step[0]),
        )
        for state, moves in machine.map.items()
    }
    # ending_in[n] holds the states from which n more characters can end the string.
    ending_in = [set(machine.finals)]
    sources: dict[int, set[int]] = {state: set() for state in steps}
    for state, moves in steps.items():
        for _, target in moves:
            sources[target].add(state)
    last_found = low

    def spell(length: int) -> Iterator[str]:
        text: list[str] = []
        choices = [options(machine.initial, length)]
        while choices:
            del text[len(choices) - 1 :]
            if step := next(choices[-1], None):
                text.append(step[0])
                if len(text) == length:
                    yield "".join(text)
                else:
                    choices.append(options(step[1], length - len(text)))
            else:
                choices.pop()

    def options(state: int, remaining: int) -> Iterator[tuple[str, int]]:
        for chars, target in steps[state]:
            if target in ending_in[remaining - 1]:
                for first, last in chars.readable_first:
                    yield from ((chr(code), target) for code in range(first, last + 1))

    length = 0
    # Between two lengths that a machine accepts lie fewer lengths than it has states.
    while length <= last_found + len(steps) and (high is None or length <= high):
        if length >= low and machine.initial in ending_in[length]:
            last_found = length
            yield from spell(length) if length else [""]
        ending_in.append(set().union(*map(sources.__getitem__, ending_in[-1])))
        length += 1


def _plainness(chars: patterns.Chars) -> tuple[bool, bool, int]:
    first = chr(chars.readable_first[0][0])
    return not (first.isascii() and first.isalnum()), not first.isprintable(), ord(first)
