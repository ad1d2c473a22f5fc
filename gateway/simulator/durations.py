"""The check on a number of seconds that a test gives."""

import math

from ..core.refusals import Impossible


def require_duration(seconds: float) -> None:
    if not (isinstance(seconds, int | float) and 0 <= seconds < math.inf):
        raise Impossible(f"{seconds!r} is not a number of seconds")
