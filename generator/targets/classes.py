"""The class names that every language shares, and the clashes between a spec's names."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache

from ..casing import pascal_case, readable_case
from ..errors import Problem, quoted
from ..model.spec import Direction, Message, Shape, Spec

# What a package defines beside the spec's classes, in any language. Each language adds its own.
PACKAGE_NAMES = frozenset(
    """
    AnyCommand AnyEvent COMMANDS CommandEnvelope CommandInfo CommandType EVENTS EventEnvelope
    EventInfo EventType LIFECYCLE REPLIES UnrecognizedFrame WireError
    """.split()
)


def envelope_class(direction: Direction) -> str:
    return f"{direction.title()}Envelope"


def frame_class(spec: Spec, message: Message) -> str:
    return _frame_classes(spec)[message.direction, message.type]


@lru_cache(maxsize=4)
def _frame_classes(spec: Spec) -> dict[tuple[Direction, str], str]:
    """A frame's class is named after its message type.

    If that name clashes, it is named after the payload's `name`, or else after the type with its
    capitals kept.
    """

    def named(message: Message, stem: str) -> str:
        return f"{stem}{message.direction.title()}Frame"

    def fallback(message: Message) -> str:
        stem = message.payload if message.payload_named else pascal_case(message.type)
        return named(message, stem)

    messages = [message for page in spec.pages for message in page.messages]
    usual = [named(message, readable_case(message.type)) for message in messages]
    uses = Counter([*usual, *spec.shapes])
    return {
        (message.direction, message.type): name if uses[name] == 1 else fallback(message)
        for message, name in zip(messages, usual, strict=True)
    }


def class_clashes(spec: Spec, class_name: Callable[[str], str] = str) -> Iterator[Problem]:
    """`class_name` gives a language's name for a shape."""
    names: list[tuple[Shape | Message, str]] = []
    for page in spec.pages:
        names += ((shape, class_name(shape.name)) for shape in page.shapes)
        names += ((message, frame_class(spec, message)) for message in page.messages)
    return clashes("class", names)


def clashes(what: str, names: list[tuple[Shape | Message, str]]) -> Iterator[Problem]:
    """A problem for each part of the spec that needs a name which an earlier one has."""
    owners: dict[str, Shape | Message] = {}
    for part, name in sorted(names, key=lambda each: each[0].position):
        first = owners.setdefault(name, part)
        if first is not part:
            both = f"{_label(part)} and {_label(first)} at {first.position.under('')}"
            advice = "give a message its own 'name:', or a shape as its 'data:'"
            if what == "file" or all(_label(each).startswith("shape") for each in (part, first)):
                advice = "rename one"
            yield Problem(
                part.position, f"{both} both need the {what} name {quoted(name)}; {advice}"
            )


def _label(part: Shape | Message) -> str:
    if isinstance(part, Message):
        return f"{part.direction} {quoted(part.type)}"
    kind, key = part.declared_by or ("shape", part.name)
    return f"{kind} {quoted(key)}"
