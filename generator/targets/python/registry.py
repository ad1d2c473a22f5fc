"""What the generated registries say of each message."""

from collections.abc import Iterator, Mapping

from ...model.spec import Message, Spec
from ...model.types import ObjectType, Ref, Type
from ..classes import frame_class
from .layout import returned_names
from .names import class_name
from .source import bracketed, literal

_INDENT = 8


def entry(spec: Spec, message: Message) -> str:
    """The message's item in `EVENTS` or `COMMANDS`."""
    result = _result_name(spec, message)
    opening = f"{literal(message.type)}: {message.direction.title()}Info("
    return bracketed(_info_arguments(spec, message, result), opening, "),", 4)


def overload_ending(spec: Spec, homes: Mapping[str, str], message: Message) -> str:
    """The return type of the message's overload of `__getitem__`, from the closing bracket on."""

    def class_of(name: str, type_: Type) -> str:
        # A type alias is not a class, and type checkers do not agree on what it is.
        is_class = isinstance(spec.resolve(type_), ObjectType)
        return f"type[{homes[name]}_models.{name}]" if is_class else "Any"

    classes = [
        class_of(class_name(message.payload), Ref(message.payload)),
        class_of(frame_class(spec, message), spec.frame_type(message)),
    ]
    if message.direction == "command":
        name, returns = _result_name(spec, message), message.returns
        result = class_of(name, returns) if name and returns else "None"
        classes += [result, "EventType", "RefusalCode"]
    return bracketed(classes, f") -> {message.direction.title()}Info[", "]: ...", 4)


def _result_name(spec: Spec, message: Message) -> str | None:
    return returned_names(spec).get(message.type) if message.direction == "command" else None


def _info_arguments(spec: Spec, message: Message, result: str | None) -> Iterator[str]:
    """The source of each argument to `EventInfo` or `CommandInfo`. Defaults are left out."""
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
    if result:
        yield f"returns_name={literal(result)}"
