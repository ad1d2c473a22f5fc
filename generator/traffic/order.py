"""Reads a capture as a conversation: events alone, or both directions mixed.

A line may say who sent its frame, as wscat prints it: `>` before a command, and `<` before an
event. For any other line, `conversation/senders.py` works it out.
"""

from collections.abc import Iterable, Iterator

from ..conversation.checker import Conversation
from ..conversation.senders import follow_frame
from ..model.spec import Direction, Spec
from ..values.dispatch import Dispatcher, Verdict
from .captures import Piece
from .frames import BadFrame, Reader, parsed

_MARKS: dict[str, Direction] = {"> ": "command", "< ": "event"}


def unmarked(text: str) -> tuple[Direction | None, str]:
    """The direction that a line states, and its frame, which stays in the same columns."""
    stated = _MARKS.get(text[:2])
    return stated, f" {text[1:]}" if stated else text


class OrderReader(Reader):
    """Adds to `counts`: `commands`, frames from `either side`, `unanswered` and `forgotten`."""

    def __init__(self, spec: Spec, strict: bool = False, from_start: bool = False) -> None:
        super().__init__(spec, "event", strict)
        self._from_start = from_start
        self.takes_arrays |= self._other.takes_arrays

    def bad_frames(self, pieces: Iterable[Piece]) -> Iterator[BadFrame]:
        """Each call is a conversation of its own."""
        spec, counts = self._spec, self.counts
        sides: dict[Direction, Dispatcher] = {
            "event": self._dispatcher,
            "command": self._other._dispatcher,
        }
        talk = Conversation(
            spec, self._strict, self._from_start, "line", sides, not self._from_start
        )
        commands, events = talk.pairings["command"], talk.pairings["event"]
        checkers, tag = self._dispatcher.checkers, spec.framings["event"].tag
        in_exchanges = {*commands.rules.answers, *events.rules.exchanges, *events.rules.cancels}
        shared_tags = spec.tagged("command")
        plain = {
            key: each
            for key, each in spec.tagged("event").items()
            if not (each.type in in_exchanges or key in shared_tags or self._takes_records)
        }
        for line, text in pieces:
            self.frames += 1
            stated = topic = None
            if text[0] in "<>":
                stated, text = unmarked(text)
            if self._takes_records:
                frame, faults, topic = self.read(text)
            else:
                frame, faults = parsed(text.removesuffix("\n"))
            # The usual frame is a valid event in no exchange. This shortcut saves a quarter.
            try:
                event = None if faults or stated == "command" else plain.get(frame.get(tag))
                is_usual = event and checkers[frame[tag]].accepts_json(frame)
            except (AttributeError, LookupError, TypeError):
                event, is_usual = None, False
            if event and is_usual:
                events.heard = True
                if not (problem := talk.order.move(event, frame, line)):
                    continue
                verdict, problems = Verdict(event, []), [problem]
            else:
                side, verdict, problems = follow_frame(
                    spec, talk, frame, faults, line, stated, topic
                )
                is_unknown = not (verdict.message or verdict.faults)
                counts["passed over"] += is_unknown
                # In a log of events alone, one of an unknown type needs no further remark.
                if side == "command" or (not side and (commands.heard or not is_unknown)):
                    counts["commands" if side else "either side"] += 1
            if verdict.faults or problems:
                counts["bad"] += 1
                is_frame_like = isinstance(frame, dict) or bool(verdict.message or verdict.nearest)
                yield BadFrame(line, verdict, is_frame_like, tuple(problems))
        # A log of events alone holds the server's requests, but never their answers.
        for pairing in (commands, events) if commands.heard else ():
            counts["unanswered"] += sum(each.valid for each in pairing.unanswered)
            counts["forgotten"] += pairing.forgotten
