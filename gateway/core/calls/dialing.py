"""Dials out, for a call, a transfer or an invitation. The test decides who answers."""

from collections.abc import Callable

from ..base.numbers import number_key
from ..state import Call, DialOutcome, DialResult


def dial_out(call: Call, destination: str, then: Callable[[DialOutcome], object]) -> None:
    result = call.shared.dial_results.get(number_key(destination), DialResult())
    if result.after_s > 0:
        call.after(result.after_s, lambda: then(result.outcome))
    else:
        then(result.outcome)
