"""The `conform` command: prints each scene's verdict, and never the key."""

import asyncio
import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from .expectations import Mismatch
from .running import SCENES, Outcome, Unreachable, play
from .scene import Scene

_SHOWN_FRAMES = 30
_SHOWN_CHARACTERS = 600


def _redact(key: str, text: str) -> str:
    # A gateway may echo the key in a frame, which is shown as JSON or as a Python string.
    quoted = json.dumps(key)[1:-1]
    for form in (ascii(quoted)[1:-1], ascii(key)[1:-1], quoted, key):
        text = text.replace(form, "[key]")
    return text


def _details(problem: Mismatch, key: str) -> Iterator[str]:
    for title, lines in (("expected", problem.expected), ("got", problem.got or ["nothing"])):
        yield f"  {title}:"
        for line in lines[:_SHOWN_FRAMES]:
            # Hidden first, or the cut could leave a part of the key.
            whole = _redact(key, line)
            yield f"    {whole[:_SHOWN_CHARACTERS]}{'...' * (len(whole) > _SHOWN_CHARACTERS)}"
        if len(lines) > _SHOWN_FRAMES:
            yield f"    and {len(lines) - _SHOWN_FRAMES} more"


def _show(outcome: Outcome, key: str) -> str:
    if isinstance(outcome.problem, Mismatch):
        print(f"FAIL {outcome.scene}", *_details(outcome.problem, key), sep="\n", flush=True)
        return "failed"
    if outcome.problem:
        print(f"skip {outcome.scene}: {outcome.problem}", flush=True)
        return "skipped"
    print(f"ok   {outcome.scene}", flush=True)
    return "passed"


async def _count(url: str, key: str, timeout_s: float, scenes: Sequence[Scene]) -> Counter[str]:
    return Counter([_show(each, key) async for each in play(url, key, timeout_s, scenes)])


def conform(url: str, key: str, timeout_s: float, only: str) -> int:
    scenes = [scene for scene in SCENES if only in scene.name]
    if not scenes:
        print("no scene's name has the text given to --only", file=sys.stderr)
        return 2
    try:
        counts = asyncio.run(_count(url, key, timeout_s, scenes))
    except Unreachable as error:
        print(_redact(key, f"cannot play against {url}: {error}"), file=sys.stderr)
        return 2
    print(", ".join(f"{counts[word]} {word}" for word in ("passed", "failed", "skipped")))
    return 1 if counts["failed"] else 0
