"""Makes a failure small: fewer steps, then simpler frames, each tried on a new connection."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ...model.types import Json
from .cases import Frames
from .paths import Place, places, put
from .session import Step


def shrink(
    steps: list[Step],
    fails: Callable[[list[Step]], bool],
    frames: Frames,
    may_go_on: Callable[[], bool],
) -> list[Step]:
    steps = _fewer(steps, fails, may_go_on)
    for index in reversed(range(len(steps))):
        tried: set[str] = set()
        improved = True
        while improved:
            improved, step = False, steps[index]
            for frame in _simpler_frames(step, frames):
                if not may_go_on():
                    return steps
                if (text := repr(frame)) in tried:
                    continue
                tried.add(text)
                trial = [*steps[:index], replace(step, frame=frame), *steps[index + 1 :]]
                if improved := fails(trial):
                    steps = trial
                    break
    return _fewer(steps, fails, may_go_on)


def _fewer(
    steps: list[Step], fails: Callable[[list[Step]], bool], may_go_on: Callable[[], bool]
) -> list[Step]:
    # Most faults need only the last step, and those that gave it its ids.
    needed = {step.origin for step in steps[-1:]}
    for step in reversed(steps):
        if step.origin in needed:
            needed |= {link.step for link in step.links.values()}
    for guess in (steps[-1:], [step for step in steps if step.origin in needed]):
        if len(guess) < len(steps) and may_go_on() and fails(guess):
            steps = guess
    size = max(len(steps) // 2, 1)
    while size:
        start, before = 0, len(steps)
        while start < len(steps) and may_go_on():
            trial = steps[:start] + steps[start + size :]
            if fails(trial):
                steps = trial
            else:
                start += size
        size = 1 if size == 1 and len(steps) < before else size // 2
    return steps


def _simpler_frames(step: Step, frames: Frames) -> Iterator[Json]:
    """A valid frame stays the same command, and an invalid one stays wrong in the same way."""
    command, faults = frames.command_of(step.frame), frames.faults(step.frame)
    spared: set[Place] = {*step.links, (frames.id or "",)}
    for place, value in places(step.frame):
        for simpler in () if place in spared else _simpler(value):
            frame = put(step.frame, place, simpler)
            if frames.command_of(frame) is command and frames.faults(frame) == faults:
                yield frame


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
