"""`wiresmith mock`."""

import asyncio
import signal
import sys
from argparse import Namespace
from contextlib import suppress

from ..errors import WiresmithError
from ..model.spec import Spec
from ..traffic.captures import Unreadable, read_capture
from ..traffic.frames import Reader
from ..traffic.gaps import left_out
from ..traffic.mock.answering import Mock
from ..traffic.mock.display import Display
from ..traffic.mock.replay import Replay, read_replay
from ..traffic.mock.server import serving
from .loading import load_with_notices


def run(arguments: Namespace) -> int:
    if not 0 <= arguments.port <= 65535:
        raise WiresmithError("wiresmith mock: --port must be from 0 to 65535")
    spec = load_with_notices(arguments).spec
    replay = _replay(spec, str(arguments.replay)) if arguments.replay else None
    for note in left_out(spec):
        print(f"note: {note}", file=sys.stderr)
    asyncio.run(_serve(Mock(spec, arguments.seed), replay, arguments))
    return 0


def _replay(spec: Spec, file: str) -> Replay:
    try:
        return read_replay(spec, file, read_capture(file, Reader(spec, "event").takes_arrays))
    except Unreadable as error:
        raise WiresmithError(error.located(file)) from None


async def _serve(mock: Mock, replay: Replay | None, arguments: Namespace) -> None:
    stop = asyncio.Event()
    # Windows has no such handlers, and Ctrl-C raises there.
    with suppress(NotImplementedError):
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    origins = [each.rstrip("/").lower() for each in arguments.allow_origin or ()]
    with Display(sys.stdout) as display:
        show = (lambda *_: None) if arguments.quiet else display.show
        async with serving(mock, arguments.host, arguments.port, show, replay, origins) as url:
            print(f"Serving at {url}", flush=True)
            await stop.wait()
