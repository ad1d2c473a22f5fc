"""Notices when a spec is saved, by reading its files again and again.

A run reads through `Watch.read`, which notes what it got. The next run is due once any of those
reads would give something else. So the files are compared with what the output was made from, and
a save in the middle of a run is never missed.

The system's notifications, on which libraries such as watchfiles rest, miss edits made on the other
side of a network or container mount, and lose a folder that is replaced whole. Comparing contents
has neither fault. The pause between looks grows with their cost, which keeps them cheap.
"""

import time
from collections.abc import Callable
from typing import TypeVar

from ..errors import WiresmithError

T = TypeVar("T")

_SETTLE_S = 0.02
_SHARE_OF_A_CORE = 0.05


class Watch:
    """What one run has read."""

    def __init__(self) -> None:
        self._reads: list[Callable[[], object]] = []
        self._results: list[object] = []

    def read(self, read: Callable[[], T]) -> T:
        """Calls `read`, and notes its result or its error."""
        self._reads.append(read)
        try:
            result = read()
        except (WiresmithError, OSError) as error:
            self._results.append(str(error))
            raise
        self._results.append(result)
        return result

    def wait_for_change(self) -> None:
        last = self._results
        while True:
            started = time.process_time()
            now = list(map(_result_or_error, self._reads))
            if now == self._results:
                cost = time.process_time() - started
                time.sleep(max(_SETTLE_S, min(cost / _SHARE_OF_A_CORE, 1)))
            elif now == last:
                return
            else:
                # An editor may empty a file before it fills it.
                time.sleep(_SETTLE_S)
            last = now


def _result_or_error(read: Callable[[], object]) -> object:
    try:
        return read()
    except (WiresmithError, OSError) as error:
        return str(error)
