"""The `conform` command: prints each scene's verdict, and never the key."""

import asyncio
import html
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from .expectations import Mismatch
from .running import SCENES, Outcome, Unreachable, play
from .scene import Scene

_SHOWN_FRAMES = 30
_SHOWN_CHARACTERS = 600


def _spellings(char: str) -> str:
    """A pattern for a character as JSON, Python, a URL or HTML writes it, quoted again or not."""
    code, in_url = ord(char), "".join(f"%{byte:02x}" for byte in char.encode(errors="replace"))
    forms = {char, json.dumps(char)[1:-1], ascii(char)[1:-1], html.escape(char), in_url}
    forms |= {f"\\{char}", f"\\u{code:04x}", f"\\x{code:02x}", f"&#{code};", f"&#x{code:x};"}
    patterns = (re.escape(form) for form in sorted(forms, key=len, reverse=True))
    # Each quoting doubles the backslashes.
    return "(?:" + "|".join(patterns).replace(r"\\", r"\\{1,16}") + ")"


def _redact(key: str, text: str) -> str:
    return re.sub("".join(map(_spellings, key)), "[key]", text, flags=re.IGNORECASE)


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
