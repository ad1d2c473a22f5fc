"""Notices when a spec is saved."""

import time
from collections.abc import Iterator
from pathlib import Path

from .errors import WiresmithError
from .loader import read_sources

_SETTLE_S = 0.02
_SHARE_OF_A_CORE = 0.03


def saves(folder: Path) -> Iterator[None]:
    """Yields at once, and then after each change to the spec's files.

    It compares contents, and so, unlike the system's notifications, also sees through links,
    mounted folders and a folder that is replaced whole, as by a checkout.
    """
    last: object = None
    while True:
        started = time.process_time()
        seen = _contents(folder)
        cost = time.process_time() - started
        if seen == last:
            time.sleep(max(_SETTLE_S, min(cost / _SHARE_OF_A_CORE, 1)))
            continue
        # An editor may empty a file before it fills it.
        time.sleep(_SETTLE_S)
        if _contents(folder) == seen:
            last = seen
            yield


def _contents(folder: Path) -> object:
    try:
        return read_sources(folder)
    except WiresmithError as error:
        return str(error)
