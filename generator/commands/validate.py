"""`wiresmith validate`."""

import json
import re
import shlex
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from ..errors import WiresmithError
from ..jsonschema.faults import shown
from ..model.spec import Direction, Spec
from ..traffic.captures import Piece, Unreadable, read_capture
from ..traffic.frames import Reader
from ..traffic.order import OrderReader
from .loading import load_with_notices

# A file in another format is wrong on every line, for one reason.
_MAX_LEADING_NON_FRAMES = 10
_LIKE_A_LIST_OF_FRAMES = re.compile(r"\s*\[\s*[{\[]")
_LIKE_AN_EVENT_STREAM = re.compile(r"(data|event|id|retry)?:")


def run(arguments: Namespace) -> int:
    if not arguments.files and (sys.stdin is None or sys.stdin.isatty()):
        raise WiresmithError("wiresmith validate: name a file, or pipe frames in")
    direction: Direction = "command" if arguments.commands else "event"
    spec = load_with_notices(arguments).spec
    if arguments.order:
        reader: Reader = _order_reader(spec, arguments)
    else:
        reader = Reader(spec, direction, arguments.strict)
    unread = 0
    for file in dict.fromkeys(arguments.files or ["-"]):
        name = "<stdin>" if file == "-" else file if file.isprintable() else repr(file)
        try:
            with _progress(read_capture(file, reader.takes_arrays), name) as (frames, clear):
                for finding in _findings(name, reader, frames):
                    clear()
                    print(finding, flush=True)
        except Unreadable as error:
            print(f"{name}{f':{error.line}' if error.line else ''}: {error}", file=sys.stderr)
            unread += 1
    print(_summary(reader, direction, unread))
    return 2 if unread else 1 if reader.counts["bad"] or _checked_nothing(reader) else 0


def _order_reader(spec: Spec, arguments: Namespace) -> OrderReader:
    if arguments.commands:
        raise WiresmithError(
            "wiresmith validate: --order tells commands from events itself; leave out --commands"
        )
    if not (spec.protocol.lifecycle or spec.protocol.replies):
        raise WiresmithError(
            "wiresmith validate: --order has nothing to check, "
            "because the spec's protocol has neither `lifecycle` nor `replies`"
        )
    return OrderReader(spec, arguments.strict)


def _checked_nothing(reader: Reader) -> bool:
    return reader.frames == reader.counts["passed over"]


@contextmanager
def _progress(
    frames: Iterator[Piece], name: str
) -> Iterator[tuple[Iterable[Piece], Callable[[], object]]]:
    """The frames, counted on a terminal, and a way to take the count out of a finding's way."""
    if not sys.stderr.isatty():
        yield frames, lambda: None
        return
    from tqdm import tqdm

    with tqdm(frames, name, unit=" frames", unit_scale=True, delay=1, leave=False) as bar:
        yield bar, bar.clear if sys.stdout.isatty() else lambda: None


def _findings(name: str, reader: Reader, frames: Iterable[Piece]) -> Iterator[str]:
    before, leading = reader.frames, 0
    rest = iter(frames)
    first = list(islice(rest, 1))
    for bad in reader.bad_frames(chain(first, rest)):
        if reader.frames == before + 1 and not bad.verdict.message:
            _refuse_other_forms(reader, first[0][1])
        if not bad.is_frame_like and reader.frames - before == leading + 1:
            leading += 1
            if leading == _MAX_LEADING_NON_FRAMES + 1:
                yield (
                    f"{name}:{bad.line}: still no JSON object; lines are counted as bad, and not "
                    "listed, until one comes. Expected a frame on each line, or one JSON array"
                )
            if leading > _MAX_LEADING_NON_FRAMES:
                continue
        lines = (*bad.verdict.described(), *bad.violations)
        yield "\n".join(f"{name}:{bad.line}: {each}" for each in lines)
    is_alone = reader.takes_arrays and reader.frames - before == 1
    if is_alone and _LIKE_A_LIST_OF_FRAMES.match(first[0][1]):
        yield (
            f"{name}: read as one frame, because a frame of this spec may be an array. "
            "If it is a list of frames, put each on a line of its own: jq -c '.[]'"
        )


def _refuse_other_forms(reader: Reader, first: str) -> None:
    """One message with the fix, where every line would be bad for the same reason."""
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
    checked = _counted(reader.frames - counts["commands"], direction)
    if counts["commands"]:
        checked += f" and {_counted(counts['commands'], 'command')}"
    parts = [f"{checked} checked", f"{counts['bad']:,} bad"]
    if counts["unanswered"]:
        parts.append(f"{counts['unanswered']:,} not answered by the end")
    if counts["passed over"]:
        parts.append(f"{counts['passed over']:,} of unknown type passed over")
    if unread:
        parts.append(f"{_counted(unread, 'file')} could not be read to the end")
    summary = ", ".join(parts) + "."
    if _checked_nothing(reader) and not unread:
        cause = "no frame has a type of this spec" if reader.frames else "there are no frames"
        summary += f" Nothing was checked: {cause}."
    if fitting := counts["other direction"]:
        other, advice = ("command", "with") if direction == "event" else ("event", "without")
        hint = f"{_counted(fitting, 'frame')} would pass as {other}s: run {advice} --commands."
        return f"{hint}\n{summary}"
    return summary


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
