"""`wiresmith fuzz`: property-tests a live server."""

import os
import secrets
import sys
from argparse import Namespace
from pathlib import Path

from platformdirs import user_cache_path
from tqdm import tqdm

from ..errors import WiresmithError, printable
from ..model.spec import Spec
from ..model.types import Json
from ..traffic.captures import Unreadable, pieces
from ..traffic.conversation import Conversation
from ..traffic.frames import Reader, parsed
from ..traffic.fuzz.report import Report
from ..traffic.fuzz.search import Limits, fuzz
from ..traffic.fuzz.target import Target
from .loading import load_with_notices

MAX_SETUP_FRAMES = 1000


def run(arguments: Namespace) -> int:
    target = Target(arguments.url, arguments.header or (), arguments.allow_remote)
    spec = load_with_notices(arguments).spec
    setup = _setup(spec, arguments.setup, target) if arguments.setup else []
    seed = secrets.randbelow(10**6) if arguments.seed is None else arguments.seed
    given = {name: getattr(arguments, name) for name in Limits.__dataclass_fields__}
    limits = Limits(**{name: value for name, value in given.items() if value is not None})
    if arguments.junit:
        arguments.junit.parent.mkdir(parents=True, exist_ok=True)
    # Hypothesis keeps its table of characters there, and not in the working folder.
    storage = user_cache_path("wiresmith-hypothesis")
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(storage))
    print(f"fuzzing {target.name} with seed {seed}", file=sys.stderr)
    # A log gets a line now and then, and a terminal a bar.
    pace = 0.1 if sys.stderr.isatty() else 5
    with tqdm(unit=" frames", leave=False, mininterval=pace, delay=pace, miniters=1) as bar:

        def progress(sent: int, left: int, failures: int) -> None:
            bar.total = sent + left
            bar.set_postfix_str(f"{failures} failed", refresh=False)
            bar.update(sent - bar.n)

        result = fuzz(spec, target, setup, seed, limits, progress)
    report = Report(spec, result, target.hide)
    print(report.text())
    if arguments.junit:
        arguments.junit.write_text(report.junit(), encoding="utf-8")
    return 0 if result.passed else 1


def _setup(spec: Spec, file: Path, target: Target) -> list[Json]:
    frames: list[Json] = []
    conversation, name = Conversation(spec), printable(file)
    with file.open("rb") as source:
        try:
            for line, text in pieces(source, Reader(spec, "command").takes_arrays):
                frame, faults = parsed(text)
                problems = faults or [each.text for each in conversation.command(frame).violations]
                if problems:
                    raise WiresmithError(f"{name}:{line}: {target.hide(str(problems[0]))}")
                if len(frames) == MAX_SETUP_FRAMES:
                    raise WiresmithError(f"{name}: a setup may have {MAX_SETUP_FRAMES:,} frames")
                frames.append(frame)
        except Unreadable as error:
            raise WiresmithError(f"{name}:{error.line or 1}: {error}") from None
    return frames
