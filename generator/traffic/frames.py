"""Judges frames as a reader of the spec would take them."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from ..jsonschema.compiling import Gate, gate
from ..jsonschema.faults import MAX_DEPTH, MAX_DIGITS, Fault, outside_json, read_float, shown
from ..jsonschema.lowering import Schema
from ..jsonschema.readers import envelope_schema, frame_schema
from ..jsonschema.wording import nearest
from ..model.reading import declared
from ..model.spec import Direction, Spec
from .captures import MAX_FRAME, Piece, syntax_fault

if TYPE_CHECKING:
    from ..jsonschema.explaining import Explainer

MAX_FAULTS = 20

# It refuses all that `outside_json` does but depth, so no good frame is walked in Python.
_decode = msgspec.json.Decoder().decode


class BadFrame(NamedTuple):
    line: int
    faults: list[Fault]
    """One more than `MAX_FAULTS` says that the search was cut short."""
    type: str | None = None
    """Only a type that the spec names."""
    is_object: bool = True


class _Check:
    """One schema, whose references all point into its `$defs`."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._parts: dict[int, Gate] = {}
        self.passes = gate(schema)

    def faults(self, frame: object) -> list[Fault]:
        return [] if self.passes(frame) else self._explainer.faults(frame, MAX_FAULTS + 1)

    @cached_property
    def _explainer(self) -> "Explainer":
        from ..jsonschema.explaining import Explainer

        return Explainer(self._schema, self._schema, self._part_passes)

    def _part_passes(self, part: Schema | bool, value: object) -> bool:
        if id(part) not in self._parts:
            self._parts[id(part)] = gate({"allOf": [part], "$defs": self._schema.get("$defs", {})})
        return self._parts[id(part)](value)


@cache
def _shallow() -> Gate:
    """Whether a value is within `MAX_DEPTH`."""
    levels: Schema = {str(MAX_DEPTH): {"not": {"type": ["array", "object"]}}}
    for level in range(MAX_DEPTH):
        below = {"$ref": f"#/$defs/{level + 1}"}
        levels[str(level)] = {"items": below, "additionalProperties": below}
    return gate({"$ref": "#/$defs/0", "$defs": levels})


class Reader:
    """Reads one direction. A type's check is compiled when its first frame comes."""

    def __init__(self, spec: Spec, direction: Direction) -> None:
        self._spec, self._direction = spec, direction
        self._messages = spec.messages[direction]
        self._reading = declared(spec.protocol, direction)
        self._tag = spec.framings[direction].tag
        self._checks: dict[str, _Check] = {}
        self.frames = 0
        self.counts: Counter[str] = Counter()
        """`bad` frames, `passed over` ones, and those of either that fit the `other direction`."""

    def bad_frames(self, pieces: Iterable[Piece]) -> Iterator[BadFrame]:
        checks, decode, tag = self._checks, _decode, self._tag
        # Each level takes two brackets.
        too_short_to_be_deep = 2 * MAX_DEPTH
        for line, text in pieces:
            self.frames += 1
            try:
                frame = decode(text)
                if (
                    len(text) <= too_short_to_be_deep
                    or (len(text) <= MAX_FRAME and _shallow()(frame))
                ) and checks[frame[tag]].passes(frame):
                    continue
            except (ValueError, LookupError, TypeError, RecursionError, msgspec.DecodeError):
                pass  # `_judge` tells these apart.
            if bad := self._judge(line, text.removesuffix("\n")):
                self.counts["bad"] += 1
                yield bad

    def _judge(self, line: int, text: str) -> BadFrame | None:
        frame, faults = _parsed(text)
        type_ = frame.get(self._tag) if isinstance(frame, dict) else None
        known = type_ if isinstance(type_, str) and type_ in self._messages else None
        if not faults:
            faults = self._check(known).faults(frame) if known else self._unknown(frame, type_)
            if (faults or not known) and self._other._takes(frame, type_):
                self.counts["other direction"] += 1
        return BadFrame(line, faults, known, isinstance(frame, dict)) if faults else None

    def _unknown(self, frame: object, type_: object) -> list[Fault]:
        if isinstance(type_, str) and not self._reading.tolerant:
            message = f"unknown {self._direction} type {shown(type_)}"
            if type_ in self._other._messages:
                message += f"; it is one of the {self._other._direction}s"
            elif meant := nearest(type_, self._messages):
                message += f"; did you mean {shown(meant)}?"
            return [Fault((self._tag,), message)]
        if not (faults := self._envelope.faults(frame)):
            self.counts["passed over"] += 1
        return faults

    def _takes(self, frame: object, type_: object) -> bool:
        return (
            isinstance(type_, str) and type_ in self._messages and self._check(type_).passes(frame)
        )

    def _check(self, type_: str) -> _Check:
        if type_ not in self._checks:
            schema = frame_schema(self._spec, self._messages[type_], self._reading)
            self._checks[type_] = _Check(schema)
        return self._checks[type_]

    @cached_property
    def _envelope(self) -> _Check:
        return _Check(envelope_schema(self._spec, self._direction, self._reading))

    @cached_property
    def _other(self) -> "Reader":
        return Reader(self._spec, "command" if self._direction == "event" else "event")


def _parsed(text: str) -> tuple[Any, list[Fault]]:
    """The value, as far as there is one, and what keeps it from being JSON within the limits."""
    if len(text) > MAX_FRAME:
        return None, [Fault((), f"a frame may have at most {MAX_FRAME:,} characters")]
    try:
        frame = _decode(text)
        return frame, [] if _shallow()(frame) else list(outside_json(frame))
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
