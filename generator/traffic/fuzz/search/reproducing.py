"""Plays each failure again, and replaces its frames with the smallest that still show it."""

import time

from ..judging import DIED
from ..results import Failure
from ..run import Turn
from .causes import Causes, unanswered_close
from .connecting import SETTLE_SECONDS, Connector
from .shrinking import shrink


def reproduce_all(
    failures: list[Failure], connector: Connector, causes: Causes, deadline: float
) -> None:
    # The short ones go first, and leave the time that they do not need to the long ones.
    for index, failure in enumerate(sorted(failures, key=lambda each: len(each.turns))):
        left = deadline - time.monotonic()
        share = min(1, 2 / (len(failures) - index + 1))
        _reproduce(failure, connector, causes, time.monotonic() + left * share)


def _reproduce(failure: Failure, connector: Connector, causes: Causes, deadline: float) -> None:
    wanted, timeout = failure.finding, connector.run.limits.timeout
    # Waiting out the whole timeout at each try would leave time for few.
    short = connector.run.short_timeout if wanted.timed_out else timeout
    settle = SETTLE_SECONDS * (5 if wanted.kind == DIED else 1)
    smallest: Failure | None = None

    def fails(turns: list[Turn], timeout: float = short) -> bool:
        nonlocal smallest
        session = connector.replay(turns, timeout, settle, 5 * SETTLE_SECONDS * wanted.by_effect)
        found = session.finding or unanswered_close(session)
        if not found or found.key != wanted.key:
            return False
        smallest = causes.failure(session, found)
        return True

    if deadline < time.monotonic() - timeout:
        return
    turns, failure.reproduced = failure.turns, False
    # Most faults need only the last turn, perhaps after a handshake.
    last, effective = turns[-1:], failure.effective
    guesses = {len(g): g for g in (last, effective[:-1][:2] + last, effective)}
    if shorter := next((g for n, g in guesses.items() if n < len(turns) and fails(g)), None):
        turns = shorter
    elif not fails(turns):
        # It may be an event that comes late.
        settle = 30 * SETTLE_SECONDS
        if not fails(turns):
            return
    # The smallest form is tried once more, with as much of the timeout as there is time for.
    final_timeout = max(short, min(timeout, round((deadline - time.monotonic()) / 2, 1)))
    deadline -= final_timeout if short < timeout else 0
    turns = shrink(turns, fails, connector.run.referee, lambda: time.monotonic() < deadline)
    if short == timeout or fails(turns, final_timeout):
        assert smallest
        failure.finding, failure.frames = smallest.finding, smallest.frames
        failure.reproduced = True
