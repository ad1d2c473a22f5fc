"""The frame that a package's README shows."""

import json
from dataclasses import dataclass

from ..markdown import printable
from ..model.connection import PLACEHOLDER
from ..model.spec import Direction, Spec
from ..values.samples import MAX_SHOWN_SIZE, Samples


@dataclass(frozen=True)
class Example:
    direction: Direction
    text: str
    """Indented JSON. No line of it can end a fence around it."""
    topic: str | None


def first_example(spec: Spec) -> Example | None:
    """A message that has examples of its own is preferred."""
    samples = Samples(spec, MAX_SHOWN_SIZE)
    messages = [*spec.messages["event"].values(), *spec.messages["command"].values()]
    messages.sort(key=lambda each: (bool(each.deprecated), each.whole_frame, not each.examples))
    for message in messages:
        for frame in samples.frames(message):
            lines = json.dumps(frame, ensure_ascii=False, indent=2).split("\n")
            topic = PLACEHOLDER.sub("x", message.topics[0]) if message.topics else None
            return Example(message.direction, "\n".join(map(printable, lines)), topic)
    return None
