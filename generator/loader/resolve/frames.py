"""Whether each message fits the layout of frames."""

from collections import Counter

from ...errors import quoted
from ...model.connection import topic_pattern
from ...model.framing import Framing
from ...model.spec import Direction, Message, Spec
from ...model.types import ObjectType, Ref, parts
from ..report import Report, place

# Every output writes a flat frame's fields out again for each message that shares its payload.
MAX_FLAT_FIELDS = 200_000


def check_frames(spec: Spec, incomplete: set[str], report: Report) -> None:
    for direction, framing in spec.framings.items():
        _check_tags(spec, direction, report)
        _check_untagged(spec, direction, report)
        tagged, room = spec.tagged(direction), MAX_FLAT_FIELDS
        carriers = Counter(message.payload for message in tagged.values())
        for message in tagged.values() if framing.payload is None else ():
            if message.payload in spec.shapes and message.payload not in incomplete:
                _check_flat(spec, message, framing, report)
                if carriers[message.payload] > 1:
                    room -= len(parts(spec.resolve(Ref(message.payload))))
            if room < 0:
                report.add(
                    message.position,
                    f"flat frames repeat more than the limit of {MAX_FLAT_FIELDS:,} fields; "
                    "put the fields that many messages share under one field",
                )
                break


def _check_tags(spec: Spec, direction: Direction, report: Report) -> None:
    messages = [each for each in spec.messages[direction].values() if not each.whole_frame]
    owners: dict[str | int, Message] = {}
    for message in messages:
        if (first := owners.setdefault(message.tag, message)) is not message:
            report.add(
                message.position,
                f"{quoted(first.type)} at {place(first.position)} has the tag {_shown(first.tag)} "
                "too; give each its own 'tag'",
            )
    numbers = [each for each in messages if isinstance(each.tag, int)]
    texts = [each for each in messages if isinstance(each.tag, str)]
    if not numbers or report.was_dropped("tag"):
        return
    # The rarer kind is the likely mistake.
    if len(numbers) < len(texts):
        odd, usual, advice = numbers, texts[0], "quote this one's 'tag'"
    else:
        odd, usual, advice = (
            texts,
            numbers[0],
            "give this one an integer 'tag', or quote the others",
        )
    for message in odd:
        report.add(
            message.position,
            f"the tags of {direction}s must be all text or all integers, and that of "
            f"{quoted(usual.type)} is {_shown(usual.tag)}; {advice}",
        )


def _check_untagged(spec: Spec, direction: Direction, report: Report) -> None:
    tagged, key = spec.tagged(direction), spec.framings[direction].tag
    owners: dict[tuple[str, str], Message] = {}
    for message in spec.untagged(direction):
        if message.payload not in spec.shapes:
            continue
        for topic in _topics(message) or {""}:
            if (first := owners.setdefault((message.payload, topic), message)) is not message:
                problem = f"every such frame is read as {quoted(first.type)}, which has this shape"
                advice = "give each its own 'topic'" if topic else "make them one message"
                report.add(message.position, f"{problem} too; {advice}")
        for tag in tagged.keys() & spec.claimed_tags(message):
            ours, theirs = _topics(message), _topics(tagged[tag])
            if not (ours and theirs and ours.isdisjoint(theirs)):
                report.add(
                    message.position,
                    f"a frame whose {quoted(key)} is {_shown(tag)} is the {direction} at "
                    f"{place(tagged[tag].position)}, never this one; give both a 'frame'",
                )


def _topics(message: Message) -> set[str]:
    """As patterns, since the names of parameters do not tell topics apart."""
    return set(map(topic_pattern, message.topics))


def _shown(tag: str | int) -> str:
    return quoted(tag) if isinstance(tag, str) else str(tag)


def _check_flat(spec: Spec, message: Message, framing: Framing, report: Report) -> None:
    payload = spec.resolve(Ref(message.payload))
    if not isinstance(payload, ObjectType):
        report.add(
            message.position,
            f"frames are flat, so the payload {quoted(message.payload)} must have 'fields'; "
            "or describe the whole frame, and name that shape under 'frame'",
        )
        return
    envelope = {
        name: each for each in spec.envelope_of(message) for name in (each.name, *each.formerly)
    }
    for field in payload.fields:
        for name in (field.name, *field.formerly):
            subject = f"frames are flat, so the field {quoted(name)} clashes with"
            if name == framing.tag:
                advice = "remove it if it holds the message's type, which every frame has anyway"
                report.add(field.position, f"{subject} the tag; {advice}")
            elif name in envelope:
                advice = "keep only one, or give the message a 'frame'"
                where = place(envelope[name].position)
                report.add(field.position, f"{subject} the envelope's at {where}; {advice}")
