"""Which message a frame is, and what is wrong with it, by the rule in `model/reading.py`.

A frame that is no message is explained as the whole-frame message that it comes nearest to, unless
it looks more like a frame with a tag.
"""

from functools import cached_property
from typing import NamedTuple

from ..model.reading import EXACT, Reading
from ..model.spec import Direction, Message, Spec, opposite
from ..model.types import Type, UnionType
from .checker import Checker
from .explaining import Explainer, distance
from .faults import Fault, outside_json, shown
from .readers import type_schema
from .wording import nearest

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
        if len(self.faults) == 1:
            return [head + str(self.faults[0])]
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
        self._frame_types = {key: spec.frame_type(each) for key, each in self._tagged.items()}
        self._explainer = Explainer(spec, reading, MAX_FAULTS + 1)
        self.checkers: dict[str, Checker] = {}
        """The schemas compiled so far, by tag. Public so that a hot loop can skip `judge`."""

    def judge(self, frame: object) -> Verdict:
        if message := self.message_of(frame):
            return Verdict(message, [])
        if message := self.named_by(frame):
            return self.explain(message, frame)
        if self._passes_over(frame):
            return Verdict(None, [])
        return self._explain_unmatched(frame)

    def explain(self, message: Message, frame: object) -> Verdict:
        """The verdict on a frame that the schema of its tag's message has refused."""
        faults = self._explainer.faults(self._frame_types[message.type], frame)
        return Verdict(message, faults or [_unexplained(frame)])

    def message_of(self, frame: object) -> Message | None:
        """The message that the frame is valid as, if any. It is quick: it explains nothing."""
        if message := self.named_by(frame):
            if message.type not in self.checkers:
                self.checkers[message.type] = self._compiled(message, self._reading)
            return message if self.checkers[message.type].accepts_json(frame) else None
        for message, checker in self._untagged_checkers:
            if checker.accepts_json(frame):
                return message
        return None

    def accepts(self, frame: object) -> bool:
        """Whether the reader takes the frame or passes it over. It may be any value."""
        if any(outside_json(frame)):
            return False
        return self.is_message(frame) or (not self.named_by(frame) and self._passes_over(frame))

    def type_of(self, frame: object) -> str | None:
        """The message that the frame is taken for. If its tag names one, it need not be valid."""
        message = self.named_by(frame) or self.message_of(frame)
        return message.type if message else None

    def is_message(self, frame: object) -> bool:
        return self.message_of(frame) is not None

    def named_by(self, frame: object) -> Message | None:
        """The message that the frame's tag names, whatever else it holds."""
        type_ = frame.get(self._tag) if isinstance(frame, dict) else None
        return self._tagged.get(type_) if isinstance(type_, str) else None

    def _passes_over(self, frame: object) -> bool:
        return self._reading.tolerant and self._envelope.accepts_json(frame)

    def _explain_unmatched(self, frame: object) -> Verdict:
        verdicts = [
            Verdict(None, self._explained(self._spec.frame_type(each), frame), each)
            for each in self._untagged
        ]
        if self._tagged or not self._untagged:
            type_ = frame.get(self._tag) if isinstance(frame, dict) else None
            if not isinstance(type_, str):
                verdicts.append(Verdict(None, self._explained(self._unknown_frame, frame)))
            elif not (verdicts := [each for each in verdicts if self._declares_the_tag(each)]):
                return Verdict(None, self._unknown_type(frame, type_))
        if same_kind := [each for each in verdicts if not _has_another_json_type(each)]:
            return min(same_kind, key=lambda each: distance(each.faults))
        return Verdict(None, self._explained(self._any_frame, frame))

    def _declares_the_tag(self, verdict: Verdict) -> bool:
        """Whether the nearest message has a field named like the tag, and the frame fits it."""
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
        return self._explainer.faults(type_, refused) or [_unexplained(refused)]

    def _compiled(self, message: Message, reading: Reading) -> Checker:
        return Checker(type_schema(self._spec, self._spec.frame_type(message), reading))

    @cached_property
    def _untagged_checkers(self) -> list[tuple[Message, Checker]]:
        """In the order in which they are tried: an exact fit wins over a lenient one."""
        readings = dict.fromkeys([EXACT, self._reading])
        return [(each, self._compiled(each, way)) for way in readings for each in self._untagged]

    @cached_property
    def _envelope(self) -> Checker:
        return Checker(type_schema(self._spec, self._unknown_frame, self._reading))

    @cached_property
    def _any_frame(self) -> Type:
        tagged = [self._unknown_frame] if self._tagged or not self._untagged else []
        return UnionType((*tagged, *map(self._spec.frame_type, self._untagged)))


def _unexplained(refused: object) -> Fault:
    """The schema has the last word, so a frame that it refuses always gets at least this fault."""
    return Fault((), f"{shown(refused)} does not match its type")


def _has_another_json_type(verdict: Verdict) -> bool:
    first = verdict.faults[0]
    return not first.path and first.kind in ("type", "constant")
