"""Reads a capture as a conversation: events alone, or both directions mixed.

A line may say who sent its frame, as wscat prints it: `>` before a command, and `<` before an
event. For any other line, `conversation/senders.py` works it out.
"""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from ..conversation.checker import Conversation
from ..conversation.senders import follow_frame
from ..model.spec import DIRECTIONS, Direction, Message, Spec, opposite
from ..values.checker import Checker
from ..values.dispatch import Dispatcher, Verdict
from .captures import Piece
from .frames import BadFrame, Reader, parsed

_MARKS: dict[str, Direction] = {"> ": "command", "< ": "event"}
_Usual: TypeAlias = tuple[Direction, dict[str | int, Checker], Verdict, Message | None]
"""A message's side, the side's schemas, its verdict, and the event if it is in no exchange."""


def unmarked(text: str) -> tuple[Direction | None, str]:
    """The direction that a line states, and its frame, which stays in the same columns."""
    stated = _MARKS.get(text[:2])
    return stated, f" {text[1:]}" if stated else text


class OrderReader(Reader):
    """Adds to `counts`.

    Its keys are `commands`, `either side`, `unanswered`, `unchecked`, `forgotten` and
    `forgotten lives`.
    """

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
        tag, usual, move = spec.framings["event"].tag, self._usual_frames(talk), talk.order.move
        for line, text in pieces:
            self.frames += 1
            stated = topic = side = None
            if text[0] in "<>":
                stated, text = unmarked(text)
            if self._takes_records:
                frame, faults, topic = self.read(text)
            else:
                frame, faults = parsed(text.removesuffix("\n"))
            # The usual frame is valid, and its tag says who sent it. This shortcut saves a third.
            if not faults and type(frame) is dict and tag in frame:
                try:
                    side, checkers, verdict, lone_event = usual[key := frame[tag]]
                    if (stated and stated != side) or not checkers[key].accepts_json(frame):
                        side = None
                except (LookupError, TypeError):
                    side = None
            if not side:
                side, verdict, problems = follow_frame(
                    spec, talk, frame, faults, line, stated, topic
                )
                is_unknown = not (verdict.message or verdict.faults)
                counts["passed over"] += is_unknown
                # In a log of events alone, one of an unknown type needs no further remark.
                counts["either side"] += not side and (commands.heard or not is_unknown)
            elif lone_event:
                events.heard = True
                if not (problem := move(lone_event, frame, line)):
                    continue
                problems = [problem]
            else:
                problems = [
                    each.text for each in talk.follow(side, verdict, frame, line).violations
                ]
            counts["commands"] += side == "command"
            if verdict.faults or problems:
                counts["bad"] += 1
                is_frame_like = isinstance(frame, dict) or bool(verdict.message or verdict.nearest)
                yield BadFrame(line, verdict, is_frame_like, tuple(problems))
        counts["forgotten lives"] += talk.order.forgotten
        # A log of events alone holds the server's requests, but never their answers.
        for pairing in (commands, events) if commands.heard else ():
            counts["unanswered"] += sum(each.valid for each in pairing.unanswered)
            counts["forgotten"] += pairing.forgotten
        counts["unchecked"] += commands.unchecked + events.unchecked

    def _usual_frames(self, talk: Conversation) -> dict[str | int, _Usual]:
        """By each tag that only one side has, under the key at which events have theirs."""
        spec, found = self._spec, {}
        asked, asking = talk.pairings["command"].rules, talk.pairings["event"].rules
        in_exchanges = {*asked.answers, *asking.exchanges, *asking.cancels}
        for side in () if self._takes_records else DIRECTIONS:
            if spec.framings[side].tag != spec.framings["event"].tag:
                continue
            tagged, checkers = spec.tagged(side), talk.dispatchers[side].checkers
            for tag in tagged.keys() - spec.tagged(opposite(side)).keys():
                is_lone = side == "event" and tagged[tag].type not in in_exchanges
                verdict = Verdict(tagged[tag], [])
                found[tag] = side, checkers, verdict, tagged[tag] if is_lone else None
        return found
