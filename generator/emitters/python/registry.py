"""What the generated registries say of each message."""

from collections.abc import Iterator, Mapping

from ...model.spec import Message, Spec
from ..classes import class_name, frame_class
from .source import bracketed, literal

_INDENT = 8


def declared_codes(spec: Spec) -> list[str | int]:
    """The refusal codes of all commands, and the code for a malformed command."""
    codes = [code for each in spec.messages["command"].values() for code in each.refusals]
    refusal = spec.protocol.replies.refusal if spec.protocol.replies else None
    return [*codes, refusal.malformed] if refusal and refusal.malformed is not None else codes


def info_arguments(spec: Spec, returned: Mapping[str, str], message: Message) -> Iterator[str]:
    """The source of each argument to its `EventInfo` or `CommandInfo`. Defaults are left out."""
    yield literal(class_name(message.payload))
    yield literal(frame_class(spec, message))
    if message.ephemeral:
        yield "ephemeral=True"
    if message.whole_frame:
        yield "whole_frame=True"
    if message.unstable:
        yield "unstable=True"
    if message.during:
        yield bracketed(map(literal, message.during), "during=(", ")", _INDENT)
    if message.enters:
        yield f"enters={literal(message.enters)}"
    if message.scope is not None:
        yield f"scope={literal(message.scope)}"
    if message.lands_as:
        yield bracketed(map(literal, message.lands_as), "lands_as=(", ")", _INDENT)
    if message.refusals:
        pairs = (f"{literal(code)}: {literal(why)}" for code, why in message.refusals.items())
        yield bracketed(pairs, "refusals={", "}", _INDENT)
    if message.direction == "command" and message.type in returned:
        yield f"returns_name={literal(returned[message.type])}"
