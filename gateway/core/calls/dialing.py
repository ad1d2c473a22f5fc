"""Dials out, for a call, a transfer or an invitation. The test decides who answers."""

from collections.abc import Callable

from ..base.numbers import number_key
from ..state import Call, DialOutcome, DialResult
from . import consents


def dial_out(call: Call, destination: str, then: Callable[[DialOutcome], object]) -> None:
    result = call.shared.dial_results.get(number_key(destination), DialResult())
    # The number may have opted out while a transfer waited for the agent to finish.
    if consents.standing(call.shared, destination) == "opted_out":
        then("dial_failed")
    elif result.after_s > 0:
        call.after(result.after_s, lambda: then(result.outcome))
    else:
        then(result.outcome)
