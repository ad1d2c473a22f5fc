"""Whether each message fits the layout of frames."""

from collections import Counter

from ...errors import quoted
from ...model.framing import Framing
from ...model.spec import Message, Spec
from ...model.types import ConstType, EnumType, ObjectType, Ref, parts
from ..report import Report, place

# Every output writes a flat frame's fields out again for each message that shares its payload.
MAX_FLAT_FIELDS = 200_000


def check_frames(spec: Spec, incomplete: set[str], report: Report) -> None:
    for direction, framing in spec.framings.items():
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
        shapes: dict[str, Message] = {}
        for message in spec.untagged(direction):
            if message.payload not in spec.shapes:
                continue
            if (first := shapes.setdefault(message.payload, message)) is not message:
                problem = f"every such frame is read as {quoted(first.type)}, which has this shape"
                report.add(message.position, f"{problem} too; make them one message")
            for name in tagged.keys() & _listed_tags(spec, message, framing.tag):
                report.add(
                    message.position,
                    f"a frame whose {quoted(framing.tag)} is {quoted(name)} is the {direction} at "
                    f"{place(tagged[name].position)}, never this one; give both a 'frame'",
                )


def _check_flat(spec: Spec, message: Message, framing: Framing, report: Report) -> None:
    payload = spec.resolve(Ref(message.payload))
    if not isinstance(payload, ObjectType):
        report.add(
            message.position,
            f"frames are flat, so the payload {quoted(message.payload)} must have 'fields'; "
            "or describe the whole frame, and name that shape under 'frame'",
        )
        return
    envelope = {name: each for each in framing.envelope for name in (each.name, *each.formerly)}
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


def _listed_tags(spec: Spec, message: Message, tag: str) -> set[object]:
    values: set[object] = set()
    for type_ in spec.types_at(spec.frame_type(message), (tag,)):
        for each in spec.alternatives(type_):
            if isinstance(each, EnumType):
                values.update(listed.value for listed in each.values)
            elif isinstance(each, ConstType):
                values.add(each.value)
    return values
