"""The limits on a frame's size and nesting, measured on its text.

Nesting is not left to the parsers, because the depth at which they give up differs between
versions of Python.
"""

from itertools import accumulate

from ..values.faults import MAX_DEPTH

MAX_FRAME = 16 * 2**20
"""In characters."""
MAX_PARSED_DEPTH = 800
"""Every supported Python can parse this much, so a frame's type and id can still be read."""
ALWAYS_WITHIN_LIMITS = 2 * MAX_DEPTH
"""Valid JSON of this length cannot be too deep, because each level takes two brackets."""

# As signed bytes, an opening bracket becomes 1 and a closing one -1.
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_OTHER_BYTES = bytes(set(range(256)) - set(b'[{]}"'))


def is_within_limits(text: str | bytes) -> bool:
    """For text that is valid JSON."""
    size = len(text)
    return size <= ALWAYS_WITHIN_LIMITS or (size <= MAX_FRAME and not nests_past(MAX_DEPTH, text))


def nests_past(depth: int, text: str | bytes) -> bool:
    """Whether more than `depth` brackets are open at some point. Those in strings do not count."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = data.translate(_STEPS, _OTHER_BYTES)
    if marks.count(1) <= depth:
        return False
    if 2 * marks.count(b'""') == marks.count(b'"'):
        # No string holds a bracket, which is the usual case.
        steps = marks.translate(None, b'"')
    else:
        steps = b"".join(marks.split(b'"')[::2])
    # Dropping the innermost pairs twice takes away at most two levels, and most of a wide frame.
    if steps.replace(b"\x01\xff", b"").replace(b"\x01\xff", b"").count(1) + 2 <= depth:
        return False
    return max(accumulate(memoryview(steps).cast("b")), default=0) > depth
