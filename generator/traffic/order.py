"""Reads a capture as a conversation: events alone, or both directions mixed.

A capture does not say who sent a frame. It is an event if it is a valid one, and otherwise a
command if it is a valid one. A frame that is neither goes to the side that its tag names, and
failing that, to the one of whose envelope it has more.
"""

from collections.abc import Iterable, Iterator

from ..jsonschema.faults import Fault
from ..model.spec import Direction, Spec
from ..model.types import Json
from .captures import Piece
from .conversation import Conversation
from .dispatch import Dispatcher, Verdict
from .frames import NOT_QUICK, BadFrame, Reader, decode, is_within_limits, parsed


class OrderReader(Reader):
    """Its counts also have the `commands`, and those of them that stayed `unanswered`."""

    def __init__(self, spec: Spec, strict: bool = False) -> None:
        super().__init__(spec, "event", strict)
        self.takes_arrays |= self._other.takes_arrays

    def bad_frames(self, pieces: Iterable[Piece]) -> Iterator[BadFrame]:
        """Each call is a conversation of its own."""
        talk = Conversation(self._spec, self._strict, unit="line")
        checkers, tag = self._dispatcher.checkers, self._spec.framings["event"].tag
        events, follow = self._spec.messages["event"], talk.follow_event
        for line, text in pieces:
            self.frames += 1
            try:
                frame = decode(text)
                is_json = is_within_limits(text, frame)
            except NOT_QUICK:
                is_json = False
            try:
                is_event = is_json and checkers[frame[tag]].accepts_json(frame)
            except NOT_QUICK:
                is_event = False
            if is_event:
                event = events[frame[tag]]
                if not (violations := follow(event, frame, line)):
                    continue
                verdict = Verdict(event, [])
            else:
                frame, faults = (frame, []) if is_json else parsed(text.removesuffix("\n"))
                is_command, verdict = self._either(frame, faults)
                message, valid, violations = verdict.message, not verdict.faults, []
                if is_command:
                    self.counts["commands"] += 1
                    talk.follow_command(message, frame, line, valid)
                elif message := message or verdict.nearest:
                    violations = follow(message, frame, line, valid)
                elif valid:
                    self.counts["passed over"] += 1
                if valid and not violations:
                    continue
            self.counts["bad"] += 1
            texts = tuple(each.text for each in violations)
            yield BadFrame(line, verdict, isinstance(frame, dict) or bool(verdict.message), texts)
        self.counts["unanswered"] += sum(each.valid for each in talk.unanswered)

    def _either(self, frame: Json, faults: list[Fault]) -> tuple[bool, Verdict]:
        """Whether the frame is a command, and its verdict as what it is."""
        events, commands = self._dispatcher, self._other._dispatcher
        if not faults:
            for side in (events, commands):
                if side.is_message(frame):
                    return side is commands, side.judge(frame)
        is_command = self._likeness(commands, "command", frame) > self._likeness(
            events, "event", frame
        )
        side = commands if is_command else events
        return is_command, Verdict(side.named_by(frame), faults) if faults else side.judge(frame)

    def _likeness(self, side: Dispatcher, direction: Direction, frame: Json) -> tuple[bool, int]:
        framing = self._spec.framings[direction]
        if not isinstance(frame, dict) or framing.tag not in frame:
            return False, 0
        return bool(side.named_by(frame)), 1 + sum(each.name in frame for each in framing.envelope)
