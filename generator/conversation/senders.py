"""Follows a frame of a capture that does not say who sent it.

The spec decides first: the frame goes to the side for which it is valid, or which it is most like.
Some frames suit both, such as a JSON-RPC result. The open requests decide then: the frame goes to
the only side for which it follows one, or the only side for which it follows one rightly.

Otherwise its sender stays unknown. Whatever it may have begun or ended may go on but is owed
nothing, and the frame is a fault only if it is one from either side.
"""

from typing import TypeAlias

from ..model.spec import DIRECTIONS, Direction, Spec, opposite
from ..model.types import Json
from ..values.dispatch import Dispatcher, Verdict
from ..values.explaining import distance
from ..values.faults import Fault
from .checker import Conversation
from .pairing import Match

Followed: TypeAlias = tuple[Direction | None, Verdict, list[str]]
"""Who sent a frame, or None if either side may have; its verdict; and what it violates."""


def follow_frame(
    spec: Spec,
    talk: Conversation,
    frame: Json,
    faults: list[Fault],
    place: int,
    stated: Direction | None = None,
    topic: str | None = None,
) -> Followed:
    """`faults` are the reasons why the frame is not JSON, and `stated` its direction if known."""
    verdicts = _candidates(spec, talk, frame, faults, (stated,) if stated else DIRECTIONS, topic)
    direction = next(iter(verdicts)) if len(verdicts) == 1 else _awaited(talk, verdicts, frame)
    if not direction:
        return _follow_both(talk, verdicts, frame, place, parses=not faults)
    if faults and not stated:
        # It was put down to one side for want of any sign.
        talk.pairings[opposite(direction)].unplaced += 1
    checked = talk.follow(direction, verdicts[direction], frame, place, not faults)
    return direction, checked.verdict, [each.text for each in checked.violations]


def _candidates(
    spec: Spec,
    talk: Conversation,
    frame: Json,
    faults: list[Fault],
    sides: tuple[Direction, ...],
    topic: str | None,
) -> dict[Direction, Verdict]:
    """The frame's verdict for each side that the spec does not rule out."""
    verdicts = {}
    for side in () if faults else sides:
        if message := talk.dispatchers[side].message_of(frame, topic):
            verdicts[side] = Verdict(message, [])
    if len(verdicts) > 1:
        # A tag says more than the fit of a whole frame does.
        tagged = {d: v for d, v in verdicts.items() if v.message and not v.message.whole_frame}
        return tagged or verdicts
    if verdicts:
        return verdicts
    sides = tuple(each for each in sides if spec.messages[each]) or sides[:1]
    likeness = {side: _likeness(spec, side, talk.dispatchers[side], frame) for side in sides}
    for side in (each for each in sides if likeness[each] == max(likeness.values())):
        verdicts[side] = talk.dispatchers[side].judge(frame, topic, faults)
    if named := {side: each for side, each in verdicts.items() if each.message}:
        return named
    if any(any(each) for each in likeness.values()):
        return verdicts
    # It has no tag. If it is near no whole-frame message either, it is just a bad line of a log.
    near = {side: distance(each.faults) for side, each in verdicts.items() if each.nearest}
    nearest = [side for side in near if near[side] == min(near.values())]
    return {side: verdicts[side] for side in nearest or list(verdicts)[:1]}


def _likeness(spec: Spec, side: Direction, reader: Dispatcher, frame: Json) -> tuple[bool, int]:
    """How much a bad frame looks like one of this side; more is likelier."""
    framing = spec.framings[side]
    if not isinstance(frame, dict) or framing.tag not in frame:
        return False, 0
    return bool(reader.named_by(frame)), 1 + sum(each.name in frame for each in framing.envelope)


def _awaited(
    talk: Conversation, verdicts: dict[Direction, Verdict], frame: Json
) -> Direction | None:
    """The side that the open requests point to, if they point to one."""
    following: dict[Direction, Match | None] = {}
    for side, verdict in verdicts.items():
        if (found := talk.answer_in(side, verdict, frame)) and found.request:
            following[side] = found
        elif (found := talk.cancel_in(side, verdict, frame)) and found.request:
            following[side] = None
    if len(following) < 2:
        return next(iter(following), None)
    sides = [
        side
        for side, answer in following.items()
        if not (answer and talk.problems(talk.pairings[opposite(side)], answer, frame))
    ]
    return sides[0] if len(sides) == 1 else None


def _follow_both(
    talk: Conversation, verdicts: dict[Direction, Verdict], frame: Json, place: int, parses: bool
) -> Followed:
    answers = {side: talk.answer_in(side, verdict, frame) for side, verdict in verdicts.items()}
    # If one frame of unknown sender began both requests, it is answered whoever sent it.
    places = {
        found.request.place if found and found.request else None for found in answers.values()
    }
    is_one_request = len(places) == 1 and None not in places
    problems: dict[Direction, list[str]] = {side: [] for side in verdicts}
    for side, verdict in verdicts.items():
        own, asker = talk.pairings[side], talk.pairings[opposite(side)]
        if found := answers[side]:
            violations = [] if verdict.faults else talk.problems(asker, found, frame)
            problems[side] += (each.text for each in violations)
            if is_one_request:
                asker.advance(found)
            elif found.request:
                asker.doubt(found.request)
        if cancel := talk.cancel_in(side, verdict, frame):
            own.advance(cancel)
        own.doubt(talk.begin(side, verdict, frame, place, parses))
    # Until a command comes, this may be a log of events alone, and the lifecycle takes it for one.
    event, is_log = verdicts["event"].message, not talk.pairings["command"].heard
    misplaced = event and talk.order.move(event, frame, place, sure=is_log)
    either = ["; or ".join(each[0] for each in problems.values())] if all(problems.values()) else []
    verdict = min(verdicts.values(), key=lambda each: bool(each.faults))
    return None, verdict, [misplaced, *either] if misplaced else either
