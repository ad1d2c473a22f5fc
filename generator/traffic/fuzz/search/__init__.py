"""The search for failures: many short connections, each a walk of commands after the setup.

`exploring` decides what is sent, and `causes` sorts what goes wrong into one failure for each
cause. When that is over, `reproducing` plays each failure again and shrinks it. All three get their
connections from `connecting`.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....model.spec import Spec
from ....model.types import Json
from ....strategies.building import warm_up
from ...gaps import left_out
from ..cases import Referee
from ..judging import DIED, Finding
from ..link import Unreachable
from ..results import Result
from ..run import Limits, Run
from ..selection import Selection
from ..target import Target
from .causes import Causes, distinct
from .connecting import Connector
from .exploring import Explorer, Progress
from .reproducing import reproduce_all

LOOPBACK_RATE, REMOTE_RATE = 2000, 50
_DEFAULT_LIMITS = Limits()


def fuzz(
    spec: Spec,
    target: Target,
    setup: Sequence[Json] = (),
    seed: int = 0,
    limits: Limits = _DEFAULT_LIMITS,
    progress: Progress = lambda *_: None,
    selection: Selection | None = None,
) -> Result:
    """Raises `Unreachable`.

    The result may hold secrets that the server echoed; `report` hides them.
    """
    warm_up()
    selection, began = selection or Selection(spec), time.monotonic()
    referee = Referee(spec, limits.max_frame)
    rate = limits.rate or (LOOPBACK_RATE if target.is_loopback else REMOTE_RATE)
    run = Run(spec, target, referee, limits, rate)
    result = Result(seed, selection.commands, dict.fromkeys(selection.ignore, 0))
    result.notes += [*left_out(spec), *_not_judged(referee, selection.commands)]
    connector = Connector(run, setup, result)
    causes = Causes(connector, selection, result)
    explorer = Explorer(connector, causes, result, progress)
    # Planning grows with the spec, and must not leave a large one no time at all.
    start = max(began, time.monotonic() - 0.1 * limits.max_time)
    first = explorer.connect(first=True)
    try:
        explorer.explore(first, start)
        reproduce_all(result.failures, connector, causes, start + limits.max_time)
    except Unreachable as error:
        result.notes.append(f"the run ended early: {error}")
        if not result.failures:
            gone = Finding(DIED, "the server takes no more connections", "")
            failure = causes.failure(causes.last_ended or first, gone)
            result.failures.append(replace(failure, commands=[""]))
    result.failures = distinct(result.failures)
    result.seconds = time.monotonic() - began
    return result


def _not_judged(referee: Referee, commands: Sequence[str]) -> Iterator[str]:
    """What the spec gives no way to judge, so that a pass is not taken for more than it is."""
    if codes := " or ".join(map(str, referee.open_codes)):
        yield f"no command lists its refusals, so each may get {codes}"
    answered = {name for name, each in referee.rules.exchanges.items() if each.result}
    if not referee.rules.refusal and (silent := [e for e in commands if e not in answered]):
        yield (
            "the spec has no refusal and no result for these commands, so one that the server "
            f"drops or fails on counts as accepted: {', '.join(silent)}"
        )
