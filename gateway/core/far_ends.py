"""Ringing somebody: for a dial, a transfer or an invitation."""

from collections.abc import Callable

from .call import Call
from .cast import FarEnd, FarEndOutcome
from .numbers import number_key


def reach(call: Call, destination: str, then: Callable[[FarEndOutcome], object]) -> None:
    far_end = call.world.far_ends.get(number_key(destination), FarEnd())
    if far_end.after_s > 0:
        call.after(far_end.after_s, lambda: then(far_end.outcome))
    else:
        then(far_end.outcome)
