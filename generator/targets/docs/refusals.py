"""What a spec says of each refusal code, gathered from its commands and its refusal event."""

from dataclasses import dataclass, field

from ...model.spec import Message, Spec
from ...model.types import EnumType


@dataclass
class Refusal:
    doc: str = ""
    """From the enum that the refusal event's code is, if it is one."""
    malformed: bool = False
    """It answers a frame that is no valid command."""
    causes: dict[str, list[Message]] = field(default_factory=dict)
    """The commands that give it, by their words for when."""


def refusals(spec: Spec) -> dict[str, Refusal]:
    """By code, in sorted order."""
    found: dict[str, Refusal] = {}
    for page in spec.reading_order:
        for command in page.messages:
            for code, when in command.refusals.items():
                found.setdefault(str(code), Refusal()).causes.setdefault(when, []).append(command)
    if spec.protocol.replies.get("command") and (
        reply := spec.protocol.replies.get("command").refusal
    ):
        if reply.malformed.get("payload") is not None:
            found.setdefault(str(reply.malformed.get("payload")), Refusal()).malformed = True
        frame = spec.frame_type(spec.messages["event"][reply.message])
        for type_ in spec.types_at(frame, reply.code):
            for each in spec.alternatives(type_):
                for value in each.values if isinstance(each, EnumType) else ():
                    found.setdefault(str(value.value), Refusal()).doc = value.doc
    return dict(sorted(found.items()))
