"""Parses the text of each frame, judges it as a reader would, and keeps count.

msgspec does the parsing. It refuses everything that `outside_json` does except deep nesting, so a
good frame is never walked in Python. Its errors give no path, so text that it refuses is parsed
again by the standard library, which takes NaN, 1e999 and lone surrogates and so lets us find them.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

import msgspec

from ..model.reading import EXACT, declared
from ..model.spec import Direction, Spec, opposite
from ..model.types import AnyType, ListType, TupleType
from ..values.dispatch import MAX_FAULTS, Dispatcher, Verdict
from ..values.faults import MAX_DEPTH, MAX_DIGITS, Fault, outside_json, read_float
from .captures import Piece, syntax_fault
from .limits import ALWAYS_WITHIN_LIMITS, MAX_FRAME, MAX_PARSED_DEPTH, is_within_limits, nests_past

_decode = msgspec.json.Decoder().decode
_DECODE_ERRORS = (ValueError, RecursionError, msgspec.DecodeError)
_ARRAYS = ListType | TupleType | AnyType
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"
_Suspect: TypeAlias = tuple[int, Any, list[Fault], str | None]
"""A frame that is not plainly valid: its line, and what `Reader.read` gives."""


@dataclass(slots=True)
class BadFrame:
    line: int
    verdict: Verdict
    is_frame_like: bool
    """True for an object, a broker's record, and any JSON if the spec has whole-frame messages."""
    violations: tuple[str, ...] = ()
    """What is wrong with it in its conversation."""


class Reader:
    """Reads one direction as the spec says that readers do. `strict` takes only exact frames."""

    def __init__(self, spec: Spec, direction: Direction, strict: bool = False) -> None:
        self._spec, self._direction, self._strict = spec, direction, strict
        reading = EXACT if strict else declared(spec.protocol, direction)
        self._dispatcher = Dispatcher(spec, direction, reading)
        types = map(spec.frame_type, spec.untagged(direction))
        self._untagged = [each for type_ in types for each in spec.alternatives(type_)]
        self.takes_arrays = any(isinstance(each, _ARRAYS) for each in self._untagged)
        messages = [each for page in spec.pages for each in page.messages]
        self._takes_records = any(each.topics for each in messages)
        self._like_records = {
            (each.direction, each.type)
            for each in (messages if self._takes_records else ())
            if all(spec.types_at(spec.frame_type(each), (key,)) for key in ("topic", "payload"))
        }
        """The messages whose own frames have the keys of a broker's record."""
        self.frames = 0
        self.counts: defaultdict[str, int] = defaultdict(int)
        """The keys are `bad`, `passed over`, and `other direction` for those that would fit it."""

    def read(self, text: str) -> tuple[Any, list[Fault], str | None]:
        """As `parsed`, and the frame's topic if the text is a broker's record of it."""
        value, faults = parsed(text.removesuffix("\n"))
        if faults or not self._is_record(value):
            return value, faults, None
        if isinstance(payload := value["payload"], str):
            # Only its length tells a JSON string from mosquitto_sub's %J from the text of JSON.
            size = len(payload.encode())
            if value.get("payloadlen", size) == size:
                return *parsed(payload), value["topic"]
        return payload, [], value["topic"]

    def _is_record(self, value: Any) -> bool:
        """Whether it is `{"topic": …, "payload": …}`, as kcat and mosquitto_sub print."""
        if not (self._takes_records and isinstance(value, dict) and "payload" in value):
            return False
        if not isinstance(value.get("topic"), str):
            return False
        return not self._like_records or self._like_records.isdisjoint(
            (each._direction, each._dispatcher.type_of(value)) for each in (self, self._other)
        )

    def bad_frames(self, pieces: Iterable[Piece]) -> Iterator[BadFrame]:
        counts, own_types = self.counts, self._own_types()
        find_suspects = self._suspect_records if self._takes_records else self._suspect_frames
        for line, frame, faults, topic in find_suspects(pieces):
            verdict = self._dispatcher.judge(frame, topic, faults)
            if verdict.message and not verdict.faults:
                continue
            may_fit_other = not (faults or (verdict.message and verdict.message.type in own_types))
            if may_fit_other and self._other._dispatcher.is_message(frame, topic):
                counts["other direction"] += 1
            counts["bad" if verdict.faults else "passed over"] += 1
            if verdict.faults:
                may_be_anything = topic is not None or (bool(self._untagged) and not faults)
                yield BadFrame(line, verdict, may_be_anything or isinstance(frame, dict))

    def _suspect_records(self, pieces: Iterable[Piece]) -> Iterator[_Suspect]:
        for line, text in pieces:
            self.frames += 1
            frame, faults, topic = self.read(text)
            if faults or not self._dispatcher.message_of(frame, topic):
                yield line, frame, faults, topic

    def _suspect_frames(self, pieces: Iterable[Piece]) -> Iterator[_Suspect]:
        dispatcher = self._dispatcher
        checkers, tag = dispatcher.checkers, self._spec.framings[self._direction].tag
        for line, text in pieces:
            self.frames += 1
            # This is the hot loop, so the usual case of `read` and `judge` is spelled out.
            # Calling them makes `validate` a fifth slower.
            try:
                frame = _decode(text)
                is_json = len(text) <= ALWAYS_WITHIN_LIMITS or is_within_limits(text)
                if is_json and checkers[frame[tag]].accepts_json(frame):
                    continue
            except _DECODE_ERRORS:
                is_json = False
            except (LookupError, TypeError):
                if dispatcher.message_of(frame):
                    continue
            yield (line, frame, [], None) if is_json else (line, *self.read(text))

    def _own_types(self) -> set[str]:
        """The messages whose tag shows that a frame cannot be of the other direction."""
        spec, ours, theirs = self._spec, self._direction, opposite(self._direction)
        if spec.framings[ours].tag != spec.framings[theirs].tag or spec.untagged(theirs):
            return set()
        return {
            each.type for tag, each in spec.tagged(ours).items() if tag not in spec.tagged(theirs)
        }

    def key_of_frames(self, text: str) -> str | None:
        """If the text is an object that holds a list of frames, the key of that list."""
        page, faults = parsed(text)
        sides = self._dispatcher, self._other._dispatcher
        for key, items in page.items() if isinstance(page, dict) and not faults else ():
            first = items[0] if isinstance(items, list) and items else None
            if isinstance(first, dict) and any(
                e.named_by(first) or e.is_message(first) for e in sides
            ):
                return str(key)
        return None

    @cached_property
    def _other(self) -> "Reader":
        return Reader(self._spec, opposite(self._direction), self._strict)


def parsed(text: str) -> tuple[Any, list[Fault]]:
    """The value, or None if there is none, and any reasons why it is not JSON within the limits."""
    if len(text) > MAX_FRAME:
        return None, [Fault((), f"a frame may have at most {MAX_FRAME:,} characters")]
    try:
        frame = _decode(text)
        if is_within_limits(text):
            return frame, []
        refusal = _TOO_DEEP
    except UnicodeEncodeError as error:
        # The file was read with surrogateescape, which kept the byte.
        return None, [Fault((), f"not UTF-8: byte 0x{ord(text[error.start]) & 0xFF:02x}")]
    except _DECODE_ERRORS as error:
        refusal = str(error)
    if nests_past(MAX_PARSED_DEPTH, text):
        return None, [Fault((), _TOO_DEEP)]
    try:
        frame = json.loads(text, parse_float=read_float)
        return frame, list(islice(outside_json(frame), MAX_FAULTS + 1)) or [Fault((), refusal)]
    except json.JSONDecodeError as error:
        refusal = syntax_fault(error)
    except ValueError:
        refusal = f"an integer may have at most {MAX_DIGITS} digits"
    except RecursionError:
        refusal = _TOO_DEEP
    return None, [Fault((), refusal)]
