"""Makes a failure small: fewer turns, then simpler frames, each tried on a new connection."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ....model.types import Json
from ....strategies.rules._rules import put
from ....values.faults import Path
from ..cases import Referee
from ..paths import places
from ..run import Turn


def shrink(
    turns: list[Turn],
    fails: Callable[[list[Turn]], bool],
    referee: Referee,
    may_go_on: Callable[[], bool],
) -> list[Turn]:
    turns = _fewer(turns, fails, may_go_on)
    for index in reversed(range(len(turns))):
        tried: set[str] = set()
        improved = True
        while improved:
            improved, turn = False, turns[index]
            for frame in _simpler_frames(turn, referee):
                if not may_go_on():
                    return turns
                if (text := repr(frame)) in tried:
                    continue
                tried.add(text)
                trial = [*turns[:index], replace(turn, frame=frame), *turns[index + 1 :]]
                if improved := fails(trial):
                    turns = trial
                    break
    return _fewer(turns, fails, may_go_on)


def _fewer(
    turns: list[Turn], fails: Callable[[list[Turn]], bool], may_go_on: Callable[[], bool]
) -> list[Turn]:
    # Most faults need only the last turn, and those that gave it its ids.
    needed = {turn.origin for turn in turns[-1:]}
    for turn in reversed(turns):
        if turn.origin in needed:
            needed |= {link.turn for link in turn.links.values()}
    guess = [turn for turn in turns if turn.origin in needed]
    if len(guess) < len(turns) and may_go_on() and fails(guess):
        turns = guess
    size = max(len(turns) // 2, 1)
    while size:
        start, before = 0, len(turns)
        while start < len(turns) and may_go_on():
            trial = turns[:start] + turns[start + size :]
            if fails(trial):
                turns = trial
            else:
                start += size
        size = 1 if size == 1 and len(turns) < before else size // 2
    return turns


def _simpler_frames(turn: Turn, referee: Referee) -> Iterator[Json]:
    """A valid frame stays the same command, and an invalid one stays wrong in the same way."""
    is_like = referee.is_like(turn.frame)
    spared: set[Path] = {*turn.links, (referee.id or "",)}
    for place, value in places(turn.frame):
        if place not in spared:
            yield from filter(is_like, (put(turn.frame, place, each) for each in _simpler(value)))


def _simpler(value: Json) -> Iterator[Json]:
    if isinstance(value, dict):
        yield from ({k: each for k, each in value.items() if k != key} for key in value)
    elif isinstance(value, list | str):
        yield from (value[:length] for length in _towards(len(value)))
        if len(value) > 1:
            yield from (value[len(value) // 2 :], value[1:])
        if isinstance(value, str):
            yield "a" * len(value)
    elif isinstance(value, bool):
        yield from [False] * value
    elif isinstance(value, int):
        yield from (each if value > 0 else -each for each in _towards(abs(value)))
    elif isinstance(value, float):
        yield from (0, 1, int(value))


def _towards(size: int) -> Iterator[int]:
    """Smaller sizes, the boldest first."""
    yield from range(min(size, 2))
    gap = size // 2
    while gap:
        yield size - gap
        gap //= 2
