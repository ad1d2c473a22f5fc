"""`wiresmith fuzz`: property-tests a live server."""

import os
import secrets
import signal
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tqdm import tqdm

from ..conversation.checker import Conversation
from ..errors import SpecError, WiresmithError, printable
from ..model.spec import Spec
from ..model.types import Json
from ..output.cache import cache_folder
from ..traffic.captures import Unreadable, read_capture
from ..traffic.frames import Reader, parsed
from ..traffic.fuzz.report import Report
from ..traffic.fuzz.run import Limits
from ..traffic.fuzz.search import fuzz
from ..traffic.fuzz.search.exploring import Progress
from ..traffic.fuzz.selection import Selection
from ..traffic.fuzz.target import Target
from .loading import load_with_notices

MAX_SETUP_FRAMES = 1000
_SECONDS_BETWEEN_LINES = 5


def run(arguments: Namespace) -> int:
    if bool(arguments.url) == bool(arguments.program):
        raise WiresmithError("give either the server's URL, or -- and the command that runs it")
    spec = load_with_notices(arguments).spec
    where, headers = arguments.url or arguments.program, arguments.header or ()
    target = Target(where, headers, arguments.allow_remote, spec.protocol.connection)
    target.secrets.allow(spec)
    for missing in target.lacks():
        print(f"warning: the spec requires {printable(missing)}", file=sys.stderr)
    setup = _setup(spec, arguments.setup, target) if arguments.setup else []
    selection = Selection(spec, arguments.only or (), arguments.ignore or ())
    seed = secrets.randbelow(10**6) if arguments.seed is None else arguments.seed
    given = {name: getattr(arguments, name) for name in Limits.__dataclass_fields__}
    limits = Limits(**{name: value for name, value in given.items() if value is not None})
    if arguments.junit:
        arguments.junit.parent.mkdir(parents=True, exist_ok=True)
    # Hypothesis keeps its table of characters there, and not in the working folder.
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(cache_folder() / "hypothesis"))
    print(f"fuzzing {target.name} with seed {seed}", file=sys.stderr)
    with _guarding(target), _progress() as progress:
        result = fuzz(spec, target, setup, seed, limits, progress, selection)
    report = Report(spec, result, target.hide)
    print(report.text())
    if arguments.junit:
        arguments.junit.write_text(report.junit(), encoding="utf-8")
    return 0 if result.passed else 1


@contextmanager
def _guarding(target: Target) -> Iterator[None]:
    """However the run ends, no child stays behind, and no error shows a secret."""
    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            is_ours = threading.current_thread() is threading.main_thread()
            if number and is_ours and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        try:
            with closing(target):
                yield
        except SpecError:
            raise
        except WiresmithError as error:
            raise WiresmithError(target.hide(str(error))) from None


@contextmanager
def _progress() -> Iterator[Progress]:
    """A bar on a terminal, and in a log a line now and then."""
    logged = time.monotonic()
    with tqdm(
        total=100, miniters=0, bar_format="{bar:20}| {desc}", leave=False, disable=None
    ) as bar:

        def show(sent: int, done: float, failures: int) -> None:
            nonlocal logged
            text = f"{sent:,} frames sent, {done:.0%} done, {failures} failed"
            if not bar.disable:
                bar.set_description_str(text, refresh=False)
                bar.update(int(100 * done) - bar.n)
            elif time.monotonic() > logged + _SECONDS_BETWEEN_LINES:
                logged = time.monotonic()
                print(text, file=sys.stderr)

        yield show


def _setup(spec: Spec, file: Path, target: Target) -> list[Json]:
    frames: list[Json] = []
    conversation, name = Conversation(spec), printable(file)
    replies = spec.protocol.replies.get("command")
    try:
        for line, text in read_capture(str(file), Reader(spec, "command").takes_arrays):
            frame, faults = parsed(text)
            target.secrets.add_frame(frame, replies.id if replies else None)
            problems = [str(each) for each in faults]
            problems = problems or [each.text for each in conversation.command(frame).violations]
            if problems:
                raise WiresmithError(f"{name}:{line}: {target.hide(problems[0])}")
            if len(frames) == MAX_SETUP_FRAMES:
                raise WiresmithError(f"{name}: a setup may have {MAX_SETUP_FRAMES:,} frames")
            frames.append(frame)
    except Unreadable as error:
        raise WiresmithError(error.located(name)) from None
    return frames
