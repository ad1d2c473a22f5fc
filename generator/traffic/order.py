"""Reads a capture as a conversation: events alone, or both directions mixed.

A capture does not say who sent a frame. It is an event if it is a valid one, and otherwise a
command if it is a valid one. A frame that is neither goes to the side that its tag names, and
failing that, to the side whose envelope shares more keys with it.
"""

from collections.abc import Iterable, Iterator

from ..conversation.checker import Conversation
from ..model.spec import Direction, Spec
from ..model.types import Json
from ..values.dispatch import Dispatcher, Verdict
from ..values.faults import Fault
from .captures import Piece
from .frames import BadFrame, Reader, parsed


class OrderReader(Reader):
    """Adds two keys to `counts`: `commands`, and those of them left `unanswered`."""

    def __init__(self, spec: Spec, strict: bool = False, from_start: bool = False) -> None:
        super().__init__(spec, "event", strict)
        self._from_start = from_start
        self.takes_arrays |= self._other.takes_arrays

    def bad_frames(self, pieces: Iterable[Piece]) -> Iterator[BadFrame]:
        """Each call is a conversation of its own."""
        conversation = Conversation(
            self._spec, self._strict, self._from_start, "line", mid_flight=not self._from_start
        )
        checkers, tag = self._dispatcher.checkers, self._spec.framings["event"].tag
        events, replies = self._spec.messages["event"], conversation.rules.events
        for line, text in pieces:
            self.frames += 1
            frame, faults = parsed(text.removesuffix("\n"))
            # The usual frame is a valid event that is no reply. This shortcut saves a quarter.
            try:
                is_usual = not faults and checkers[frame[tag]].accepts_json(frame)
            except (LookupError, TypeError):
                is_usual = False
            if is_usual and frame[tag] not in replies:
                if not (problem := conversation.order.move(events[frame[tag]], frame, line)):
                    continue
                verdict, problems = Verdict(events[frame[tag]], []), [problem]
            else:
                verdict, problems = self._follow(conversation, frame, faults, line)
            if verdict.faults or problems:
                self.counts["bad"] += 1
                is_frame_like = isinstance(frame, dict) or bool(verdict.message)
                yield BadFrame(line, verdict, is_frame_like, tuple(problems))
        self.counts["unanswered"] += sum(each.valid for each in conversation.pairing.unanswered)

    def _follow(
        self, conversation: Conversation, frame: Json, faults: list[Fault], line: int
    ) -> tuple[Verdict, list[str]]:
        is_command, verdict = self._judge_either_way(frame, faults)
        if is_command:
            self.counts["commands"] += 1
            conversation.follow_command(verdict.message, frame, line, not verdict.faults)
        elif event := verdict.message or verdict.nearest:
            checked = conversation.follow_event(event, frame, line, not verdict.faults)
            return verdict, [each.text for each in checked.violations]
        elif not verdict.faults:
            self.counts["passed over"] += 1
        return verdict, []

    def _judge_either_way(self, frame: Json, faults: list[Fault]) -> tuple[bool, Verdict]:
        """Whether the frame is a command, and its verdict as what it is."""
        events, commands = self._dispatcher, self._other._dispatcher
        if not faults:
            for side in (events, commands):
                if message := side.message_of(frame):
                    return side is commands, Verdict(message, [])
        is_command = self._likeness(commands, "command", frame) > self._likeness(
            events, "event", frame
        )
        side = commands if is_command else events
        return is_command, Verdict(side.named_by(frame), faults) if faults else side.judge(frame)

    def _likeness(self, side: Dispatcher, direction: Direction, frame: Json) -> tuple[bool, int]:
        """How much a bad frame looks like one of this direction; more is likelier."""
        framing = self._spec.framings[direction]
        if not isinstance(frame, dict) or framing.tag not in frame:
            return False, 0
        return bool(side.named_by(frame)), 1 + sum(each.name in frame for each in framing.envelope)
