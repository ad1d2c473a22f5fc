"""`wiresmith validate`."""

import io
import json
import os
import re
import shlex
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from ..errors import WiresmithError, counted
from ..model.spec import Direction, Spec
from ..traffic.captures import Piece, Unreadable, read_capture
from ..traffic.frames import Reader
from ..traffic.order import OrderReader
from ..values.faults import shown
from .loading import load_with_notices

# A file in another format, such as CSV, is wrong on every line for the same reason.
_MAX_LEADING_NON_FRAMES = 10
_LIKE_A_LIST_OF_FRAMES = re.compile(r"\s*\[\s*[{\[]")
_LIKE_AN_EVENT_STREAM = re.compile(r"(data|event|id|retry)?:")
_LIKE_A_MARKED_FRAME = re.compile(r"[<>] ?[{\[]")
_LIKE_THE_MOCKS_TRAFFIC = re.compile(r"note: left out: |Serving at ws|\d+ (\+ connected|[<>] )")


def run(arguments: Namespace) -> int:
    if not arguments.files and (sys.stdin is None or sys.stdin.isatty()):
        raise WiresmithError("wiresmith validate: name a file, or pipe frames in")
    only_commands = arguments.command_pointers and not arguments.event_pointers
    direction: Direction = "command" if arguments.commands or only_commands else "event"
    spec = load_with_notices(arguments).spec
    if arguments.from_start and not arguments.order:
        raise WiresmithError("wiresmith validate: --from-start needs --order")
    if arguments.order:
        reader: Reader = _order_reader(spec, arguments)
    else:
        reader = Reader(spec, direction, arguments.strict)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Under PYTHONUNBUFFERED, a system call for each finding would double the run time.
        sys.stdout.reconfigure(write_through=False)
    unread, write = 0, sys.stdout.write
    for file in dict.fromkeys(arguments.files or ["-"]):
        name = "<stdin>" if file == "-" else file if file.isprintable() else repr(file)
        # Someone may be watching, or the pipe may stay open for hours: show findings at once.
        is_live = sys.stdout.isatty() or not os.path.isfile(0 if file == "-" else file)
        try:
            with _progress(read_capture(file, reader.takes_arrays), name) as (frames, clear):
                for finding in _findings(name, reader, frames):
                    if clear:
                        clear()
                    write(finding)
                    if is_live:
                        sys.stdout.flush()
        except Unreadable as error:
            sys.stdout.flush()
            print(error.located(name), file=sys.stderr)
            unread += 1
    print(_summary(reader, direction, unread))
    return 2 if unread else 1 if reader.counts["bad"] or _checked_nothing(reader) else 0


def _order_reader(spec: Spec, arguments: Namespace) -> OrderReader:
    if arguments.commands:
        raise WiresmithError(
            "wiresmith validate: --order tells commands from events itself; leave out --commands"
        )
    if not (spec.protocol.lifecycle or spec.protocol.replies or any(spec.exchanges.values())):
        raise WiresmithError(
            "wiresmith validate: --order has nothing to check, "
            "because the spec has neither `lifecycle` nor `replies`, nor any exchange"
        )
    return OrderReader(spec, arguments.strict, arguments.from_start)


def _checked_nothing(reader: Reader) -> bool:
    return reader.frames == reader.counts["passed over"]


@contextmanager
def _progress(
    frames: Iterator[Piece], name: str
) -> Iterator[tuple[Iterable[Piece], Callable[[], object] | None]]:
    """Counts the frames on a terminal. Also gives a function that erases the count, if needed."""
    if not sys.stderr.isatty():
        yield frames, None
        return
    from tqdm import tqdm

    with tqdm(frames, name, unit=" frames", unit_scale=True, delay=1, leave=False) as bar:
        yield bar, bar.clear if sys.stdout.isatty() else None


def _findings(name: str, reader: Reader, frames: Iterable[Piece]) -> Iterator[str]:
    """The lines to print for one file, each with its line break."""
    before, non_frames = reader.frames, 0
    rest = iter(frames)
    first = list(islice(rest, 1))
    for bad in reader.bad_frames(chain(first, rest)):
        if reader.frames == before + 1 and not bad.verdict.message:
            _refuse_other_forms(reader, first[0][1])
        if not bad.is_frame_like and reader.frames - before == non_frames + 1:
            non_frames += 1
            if non_frames == _MAX_LEADING_NON_FRAMES + 1:
                yield (
                    f"{name}:{bad.line}: still no JSON object; lines are counted as bad, and not "
                    "listed, until one comes. Expected a frame on each line, or one JSON array\n"
                )
            if non_frames > _MAX_LEADING_NON_FRAMES:
                continue
        for each in bad.verdict.described():
            yield f"{name}:{bad.line}: {each}\n"
        for each in bad.violations:
            yield f"{name}:{bad.line}: {each}\n"
    is_alone = reader.takes_arrays and reader.frames - before == 1
    if is_alone and _LIKE_A_LIST_OF_FRAMES.match(first[0][1]):
        yield (
            f"{name}: read as one frame, because a frame of this spec may be an array. "
            "If it is a list of frames, put each on a line of its own: jq -c '.[]'\n"
        )


def _refuse_other_forms(reader: Reader, first: str) -> None:
    """Recognises common forms that we do not read, and says how to convert them."""
    if _LIKE_A_MARKED_FRAME.match(first) and not isinstance(reader, OrderReader):
        raise Unreadable("these frames are marked with > and <. To check both sides, add --order")
    if _LIKE_THE_MOCKS_TRAFFIC.match(first):
        raise Unreadable(
            "this is the mock's traffic. "
            "Take one connection's frames, and add --order: sed -n '/^1 [<>] [{[]/s/^1 //p'"
        )
    if _LIKE_AN_EVENT_STREAM.match(first):
        raise Unreadable(
            "this is a stream of server-sent events. "
            "Put each frame on a line of its own: sed -n 's/^data://p'"
        )
    if (key := reader.key_of_frames(first)) is not None:
        step = key if key.isascii() and key.isidentifier() else json.dumps(key)
        raise Unreadable(
            f"this is an object with a list of frames under {shown(key)}. "
            f"Put each frame on a line of its own: jq -c {shlex.quote(f'.{step}[]')}"
        )


def _summary(reader: Reader, direction: Direction, unread: int) -> str:
    counts = reader.counts
    checked = counted(reader.frames - counts["commands"] - counts["either side"], direction)
    if counts["commands"]:
        checked += f" and {counted(counts['commands'], 'command')}"
    if counts["either side"]:
        checked += f" and {counted(counts['either side'], 'frame')} of unknown direction"
    parts = [f"{checked} checked", f"{counts['bad']:,} bad"]
    if counts["unanswered"]:
        parts.append(f"{counts['unanswered']:,} not answered by the end")
    if counts["unchecked"]:
        parts.append(f"{counts['unchecked']:,} not checked against a request, as several could fit")
    if counts["forgotten"]:
        parts.append(f"{counts['forgotten']:,} open too long to be followed")
    if lives := counts["forgotten lives"]:
        parts.append(f"{lives:,} lives ended too long ago to be checked for later events")
    if counts["passed over"]:
        parts.append(f"{counts['passed over']:,} of unknown type passed over")
    if unread:
        parts.append(f"{counted(unread, 'file')} could not be read to the end")
    summary = ", ".join(parts) + "."
    if _checked_nothing(reader) and not unread:
        cause = "no frame has a type of this spec" if reader.frames else "there are no frames"
        summary += f" Nothing was checked: {cause}."
    if counts["either side"]:
        hint = (
            "Some frames could be from either side, so less was checked. "
            'Begin each command\'s line with "> ", and each event\'s with "< ".'
        )
        return f"{hint}\n{summary}"
    if fitting := counts["other direction"]:
        other, advice = ("command", "with") if direction == "event" else ("event", "without")
        hint = f"{counted(fitting, 'frame')} would pass as {other}s: run {advice} --commands."
        return f"{hint}\n{summary}"
    return summary
