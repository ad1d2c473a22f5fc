"""Parses the text of each frame, judges it as a reader would, and keeps count."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

import msgspec

from ..jsonschema.faults import MAX_DEPTH, MAX_DIGITS, Fault, outside_json, read_float
from ..jsonschema.lowering import Schema
from ..jsonschema.validator import Checker
from ..model.reading import EXACT, declared
from ..model.spec import Direction, Spec, opposite
from ..model.types import AnyType, ListType
from .captures import MAX_FRAME, Piece, syntax_fault
from .dispatch import Dispatcher, Verdict

# It refuses all that `outside_json` does but depth, so no good frame is walked in Python.
decode = msgspec.json.Decoder().decode
NOT_QUICK = (ValueError, LookupError, TypeError, RecursionError, msgspec.DecodeError)
"""What the quick way through a frame may raise. The slow way tells these apart."""
# Each level takes two brackets.
_TOO_SHORT_TO_BE_DEEP = 2 * MAX_DEPTH


class BadFrame(NamedTuple):
    line: int
    verdict: Verdict
    is_frame_like: bool
    """An object, or any JSON at all where messages may be whole frames."""
    violations: tuple[str, ...] = ()
    """What is wrong with it in its conversation."""


@cache
def _shallow() -> Checker:
    """Whether a value is within `MAX_DEPTH`."""
    levels: Schema = {str(MAX_DEPTH): {"not": {"type": ["array", "object"]}}}
    for level in range(MAX_DEPTH):
        below = {"$ref": f"#/$defs/{level + 1}"}
        levels[str(level)] = {"items": below, "additionalProperties": below}
    return Checker({"$ref": "#/$defs/0", "$defs": levels})


def is_within_limits(text: str, frame: object) -> bool:
    size = len(text)
    return size <= _TOO_SHORT_TO_BE_DEEP or (size <= MAX_FRAME and _shallow().accepts_json(frame))


class Reader:
    """Reads one direction, as the spec declares that its readers do, or `strict`: exactly."""

    def __init__(self, spec: Spec, direction: Direction, strict: bool = False) -> None:
        self._spec, self._direction, self._strict = spec, direction, strict
        reading = EXACT if strict else declared(spec.protocol, direction)
        self._dispatcher = Dispatcher(spec, direction, reading)
        wholes = map(spec.frame_type, spec.untagged(direction))
        self._wholes = [each for type_ in wholes for each in spec.alternatives(type_)]
        self.takes_arrays = any(isinstance(each, ListType | AnyType) for each in self._wholes)
        self.frames = 0
        self.counts: Counter[str] = Counter()
        """`bad` frames, `passed over` ones, and those of either that fit the `other direction`."""

    def bad_frames(self, pieces: Iterable[Piece]) -> Iterator[BadFrame]:
        is_message, checkers = self._dispatcher.is_message, self._dispatcher.checkers
        wholes, tag = self._wholes, self._spec.framings[self._direction].tag
        for line, text in pieces:
            self.frames += 1
            try:
                frame = decode(text)
                if is_within_limits(text, frame) and (
                    is_message(frame) if wholes else checkers[frame[tag]].accepts_json(frame)
                ):
                    continue
            except NOT_QUICK:
                pass
            if bad := self._judge(line, text.removesuffix("\n")):
                self.counts["bad"] += 1
                yield bad

    def key_of_frames(self, text: str) -> str | None:
        """Where the text is an object that holds a list of frames: that list's key."""
        page, faults = parsed(text)
        sides = self._dispatcher, self._other._dispatcher
        for key, items in page.items() if isinstance(page, dict) and not faults else ():
            first = items[0] if isinstance(items, list) and items else None
            if isinstance(first, dict) and any(
                e.named_by(first) or e.is_message(first) for e in sides
            ):
                return str(key)
        return None

    def _judge(self, line: int, text: str) -> BadFrame | None:
        frame, faults = parsed(text)
        if faults:
            verdict = Verdict(self._dispatcher.named_by(frame), faults)
            return BadFrame(line, verdict, isinstance(frame, dict))
        verdict = self._dispatcher.judge(frame)
        if verdict.message and not verdict.faults:
            return None
        if self._other._dispatcher.is_message(frame):
            self.counts["other direction"] += 1
        if not verdict.faults:
            self.counts["passed over"] += 1
            return None
        return BadFrame(line, verdict, isinstance(frame, dict) or bool(self._wholes))

    @cached_property
    def _other(self) -> "Reader":
        return Reader(self._spec, opposite(self._direction), self._strict)


def parsed(text: str) -> tuple[Any, list[Fault]]:
    """The value, as far as there is one, and what keeps it from being JSON within the limits."""
    if len(text) > MAX_FRAME:
        return None, [Fault((), f"a frame may have at most {MAX_FRAME:,} characters")]
    try:
        frame = decode(text)
        return frame, [] if _shallow().accepts_json(frame) else list(outside_json(frame))
    except UnicodeEncodeError as error:
        # surrogateescape kept the byte.
        return None, [Fault((), f"not UTF-8: byte 0x{ord(text[error.start]) & 0xFF:02x}")]
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        refusal = str(error)
    # The standard parser takes NaN, 1e999 and lone surrogates, so their paths can be found.
    try:
        frame = json.loads(text, parse_float=read_float)
        return frame, list(outside_json(frame)) or [Fault((), refusal)]
    except json.JSONDecodeError as error:
        refusal = syntax_fault(error)
    except ValueError:
        refusal = f"an integer may have at most {MAX_DIGITS} digits"
    except RecursionError:
        refusal = f"nested more than {MAX_DEPTH} levels deep"
    return None, [Fault((), refusal)]
