"""Which message a frame is, and what is wrong with it, by the rule in `model/reading.py`.

A frame that is no message is explained as the whole-frame message that it comes nearest to, unless
it looks more like a frame with a tag.
"""

from functools import cached_property
from typing import NamedTuple

from ..jsonschema.explaining import Explainer, distance
from ..jsonschema.faults import Fault, shown
from ..jsonschema.readers import envelope_schema, frame_schema
from ..jsonschema.validator import Checker
from ..jsonschema.wording import nearest
from ..model.reading import EXACT, Reading
from ..model.spec import Direction, Message, Spec, opposite
from ..model.types import Type, UnionType

MAX_FAULTS = 20


class Verdict(NamedTuple):
    """With no message and no faults, the frame is of a type that a tolerant reader passes over."""

    message: Message | None
    faults: list[Fault]
    """One more than `MAX_FAULTS` says that the search was cut short."""
    nearest: Message | None = None
    """For a frame that is no message: the whole-frame one against which the faults were found."""

    def described(self) -> list[str]:
        """A line for each fault."""
        head = f"{self.message.type}: " if self.message else ""
        if self.nearest:
            head = f"fits no message, nearest is {self.nearest.type}: "
        more = ["and more faults"] if len(self.faults) > MAX_FAULTS else []
        return [f"{head}{fault}" for fault in (*self.faults[:MAX_FAULTS], *more)]


class Dispatcher:
    """Judges one direction's frames, which must be values that `outside_json` passes.

    A tagged message's schema is compiled when its first frame comes.
    """

    def __init__(self, spec: Spec, direction: Direction, reading: Reading) -> None:
        self._spec, self._direction, self._reading = spec, direction, reading
        self._tag = spec.framings[direction].tag
        self._unknown_frame = spec.framings[direction].unknown_frame
        self._tagged, self._untagged = spec.tagged(direction), spec.untagged(direction)
        self._explainer = Explainer(spec, reading, MAX_FAULTS + 1)
        self.checkers: dict[str, Checker] = {}
        """Those compiled so far, by tag: a hot loop may ask them first."""

    def judge(self, frame: object) -> Verdict:
        if message := self.named_by(frame):
            if self.is_message(frame):
                return Verdict(message, [])
            return Verdict(message, self._explained(self._spec.frame_type(message), frame))
        for message, checker in (*self._exact_wholes, *self._wholes):
            if checker.accepts_json(frame):
                return Verdict(message, [])
        if self._reading.tolerant and self._envelope.accepts_json(frame):
            return Verdict(None, [])
        return self._no_message(frame)

    def is_message(self, frame: object) -> bool:
        """Whether `judge` would give a message and no faults. Far quicker."""
        if not (message := self.named_by(frame)):
            return any(each.accepts_json(frame) for _, each in self._wholes)
        if message.type not in self.checkers:
            self.checkers[message.type] = self._compiled(message, self._reading)
        return self.checkers[message.type].accepts_json(frame)

    def named_by(self, frame: object) -> Message | None:
        """The message that the frame's tag names, whatever else it holds."""
        type_ = self._type_of(frame)
        return None if type_ is None else self._tagged.get(type_)

    def _type_of(self, frame: object) -> str | None:
        type_ = frame.get(self._tag) if isinstance(frame, dict) else None
        return type_ if isinstance(type_, str) else None

    def _no_message(self, frame: object) -> Verdict:
        verdicts = [
            Verdict(None, self._explained(self._spec.frame_type(each), frame), each)
            for each in self._untagged
        ]
        if self._tagged or not self._untagged:
            if (type_ := self._type_of(frame)) is None:
                verdicts.append(Verdict(None, self._explained(self._unknown_frame, frame)))
            elif not (verdicts := [each for each in verdicts if self._owns_the_tag(each)]):
                return Verdict(None, self._unknown_type(frame, type_))
        if same_kind := [each for each in verdicts if not _is_of_another_kind(each)]:
            return min(same_kind, key=lambda each: distance(each.faults))
        return Verdict(None, self._explained(self._any_frame, frame))

    def _owns_the_tag(self, verdict: Verdict) -> bool:
        """Whether a whole-frame message has the tag's key as a field, which this frame fits."""
        assert verdict.nearest
        path = (self._tag,)
        declared = self._spec.types_at(self._spec.frame_type(verdict.nearest), path)
        return bool(declared) and all(fault.path != path for fault in verdict.faults)

    def _unknown_type(self, frame: object, type_: str) -> list[Fault]:
        if self._reading.tolerant:
            return self._explained(self._unknown_frame, frame)
        message, other = f"unknown {self._direction} type {shown(type_)}", opposite(self._direction)
        if type_ in self._spec.messages[self._direction]:
            message += "; that message is a whole frame, with no tag"
        elif type_ in self._spec.messages[other]:
            message += f"; it is one of the {other}s"
        elif meant := nearest(type_, self._tagged):
            message += f"; did you mean {shown(meant)}?"
        return [Fault((self._tag,), message)]

    def _explained(self, type_: Type, refused: object) -> list[Fault]:
        """Never empty, because the verdict is the schema's."""
        faults = self._explainer.faults(type_, refused)
        return faults or [Fault((), f"{shown(refused)} does not match its type")]

    def _compiled(self, message: Message, reading: Reading) -> Checker:
        return Checker(frame_schema(self._spec, message, reading))

    @cached_property
    def _wholes(self) -> list[tuple[Message, Checker]]:
        return [(each, self._compiled(each, self._reading)) for each in self._untagged]

    @cached_property
    def _exact_wholes(self) -> list[tuple[Message, Checker]]:
        return [(each, self._compiled(each, EXACT)) for each in self._untagged]

    @cached_property
    def _envelope(self) -> Checker:
        return Checker(envelope_schema(self._spec, self._direction, self._reading))

    @cached_property
    def _any_frame(self) -> Type:
        tagged = [self._unknown_frame] if self._tagged or not self._untagged else []
        return UnionType((*tagged, *map(self._spec.frame_type, self._untagged)))


def _is_of_another_kind(verdict: Verdict) -> bool:
    first = verdict.faults[0]
    return not first.path and first.kind in ("type", "constant")
