"""What a spec says of each refusal code, gathered from its requests and its refusals."""

from collections import defaultdict
from dataclasses import dataclass, field

from ...model.exchanges import Malformation
from ...model.spec import Message, Spec, opposite
from ...model.types import EnumType

_MALFORMATIONS: dict[Malformation, str] = {
    "json": "text that is not JSON",
    "frame": "JSON that is no frame",
    "type": "a message of an unknown type",
    "payload": "a wrong payload",
}


@dataclass
class Refusal:
    doc: str = ""
    """From the enum that the refusal event's code is, if it is one."""
    malformed: dict[str, None] = field(default_factory=dict)
    """The kinds of bad frame that it answers, in words."""
    always: str | None = None
    """Its doc, if any request may get it."""
    causes: dict[str, list[Message]] = field(default_factory=dict)
    """The requests that may get it, by their words for when."""


def refusals(spec: Spec) -> dict[str, Refusal]:
    """By code, in sorted order."""
    found: dict[str, Refusal] = defaultdict(Refusal)
    for page in spec.reading_order:
        for request in page.messages:
            for code, when in request.refusals.items():
                found[str(code)].causes.setdefault(when, []).append(request)
    for direction, replies in spec.protocol.replies.items():
        if not (reply := replies.refusal):
            continue
        for kind, code in reply.malformed.items():
            found[str(code)].malformed[_MALFORMATIONS[kind]] = None
        for code, doc in reply.always.items():
            found[str(code)].always = doc
        frame = spec.frame_type(spec.messages[opposite(direction)][reply.message])
        for type_ in spec.types_at(frame, reply.code) if reply.code else ():
            for each in spec.alternatives(type_):
                for value in each.values if isinstance(each, EnumType) else ():
                    found[str(value.value)].doc = value.doc
    return dict(sorted(found.items()))
