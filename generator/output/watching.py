"""Notices when a spec is saved, by reading its files again and again.

The system's notifications, on which libraries such as watchfiles rest, miss edits made on the other
side of a network or container mount, and lose a folder that is replaced whole. Comparing contents
has neither fault. The pause between looks grows with their cost, which keeps them cheap.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..errors import WiresmithError
from ..inputs import Options, file_reader, files_wanted
from ..loader import read_sources

_SETTLE_S = 0.02
_SHARE_OF_A_CORE = 0.05


def saves(spec: Path, options: Options | None = None) -> Iterator[None]:
    """Yields at once, and then after each change to the spec's files."""
    last: object = None
    names: list[str] = []
    while True:
        started = time.process_time()
        seen = _contents(spec, names)
        cost = time.process_time() - started
        if seen == last:
            time.sleep(max(_SETTLE_S, min(cost / _SHARE_OF_A_CORE, 1)))
            continue
        # An editor may empty a file before it fills it.
        time.sleep(_SETTLE_S)
        if _contents(spec, names) == seen:
            if spec.is_file():
                names = files_wanted(spec, options or Options())
                seen = _contents(spec, names)
            last = seen
            yield


def _contents(spec: Path, names: list[str]) -> object:
    """What the files hold, or why they cannot be read. `names` lists an AsyncAPI spec's files."""
    if spec.is_file():
        read = file_reader(spec.parent)
        return [_or_error(partial(read, name)) for name in names or [spec.name]]
    return _or_error(partial(read_sources, spec))


def _or_error(read: Callable[[], object]) -> object:
    try:
        return read()
    except (WiresmithError, OSError) as error:
        return str(error)
