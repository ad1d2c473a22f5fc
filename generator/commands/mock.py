"""`wiresmith mock`."""

import asyncio
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress

from ..errors import WiresmithError
from ..model.spec import Spec
from ..traffic.captures import Unreadable, read_capture
from ..traffic.frames import Reader
from ..traffic.gaps import left_out
from ..traffic.mock.answering import Mock
from ..traffic.mock.display import Display
from ..traffic.mock.replay import Replay, read_replay
from ..traffic.mock.server import Session, Show, serve_stdio, serving
from .loading import load_with_notices


def run(arguments: Namespace) -> int:
    if not 0 <= arguments.port <= 65535:
        raise WiresmithError("wiresmith mock: --port must be from 0 to 65535")
    if arguments.stdio and {"host", "port"} & set(getattr(arguments, "given", ())):
        raise WiresmithError("wiresmith mock: --stdio takes no --host or --port")
    mock, replay = load_mock(arguments)
    for note in _left_out(mock):
        print(f"note: {note}", file=sys.stderr)
    with Display(sys.stderr if arguments.stdio else sys.stdout) as display:
        show = (lambda *_: None) if arguments.quiet else display.show
        with suppress(asyncio.CancelledError):
            asyncio.run(_serve(mock, replay, show, arguments))
    return 0


def load_mock(arguments: Namespace) -> tuple[Mock, Replay | None]:
    if arguments.play and arguments.replay:
        raise WiresmithError("wiresmith mock: give --play or --replay, not both")
    spec = load_with_notices(arguments).spec
    replay = _replay(spec, str(arguments.replay)) if arguments.replay else None
    return Mock(spec, arguments.seed, play=arguments.play), replay


def _left_out(mock: Mock) -> Iterator[str]:
    spec, connection = mock.spec, mock.spec.protocol.connection
    asked = (*connection.parameters, *connection.headers) if connection else ()
    requests = [] if mock.script else list(spec.exchanges["event"])
    gaps = {
        "the server's requests, which need --play": requests,
        "checking the handshake": [each.name for each in asked],
    }
    return left_out(spec, gaps)


def _replay(spec: Spec, file: str) -> Replay:
    try:
        return read_replay(spec, file, read_capture(file, Reader(spec, "event").takes_arrays))
    except Unreadable as error:
        raise WiresmithError(error.located(file)) from None


async def _serve(mock: Mock, replay: Replay | None, show: Show, arguments: Namespace) -> None:
    task = asyncio.current_task()
    assert task
    # Windows has no such handlers, and Ctrl-C raises there.
    with suppress(NotImplementedError):
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    if arguments.stdio:
        return await serve_stdio(mock, replay, show)
    origins = [each.rstrip("/").lower() for each in arguments.allow_origin or ()]
    host, port = arguments.host, arguments.port
    async with serving(mock, host, port, show, lambda _: Session(mock, replay), origins) as url:
        print(f"Serving at {url}", flush=True)
        await asyncio.Event().wait()
