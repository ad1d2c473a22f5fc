"""What the generated registries say of each message."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...model.connection import topic_pattern
from ...model.reading import forgiving
from ...model.spec import Direction, Message, Spec
from ...model.types import ObjectType, Ref, Type
from ..classes import frame_class
from .layout import returned_names
from .names import class_name
from .source import bracketed, imports, literal

_INDENT = 8


def entry(spec: Spec, message: Message) -> str:
    """The message's item in `EVENTS` or `COMMANDS`."""
    result = returned_names(spec).get((message.direction, message.type))
    opening = f"{literal(message.type)}: {message.direction.title()}Info("
    return bracketed(_info_arguments(spec, message, result), opening, "),", 4)


def overload_ending(spec: Spec, homes: Mapping[str, str], message: Message) -> str:
    """The return type of the message's overload of `__getitem__`, from the closing bracket on."""
    classes = _type_arguments(spec, homes, message)
    return bracketed(classes, f") -> {message.direction.title()}Info[", "]: ...", 4)


def overload_imports(spec: Spec, homes: Mapping[str, str]) -> str:
    messages = [message for each in spec.messages.values() for message in each.values()]
    used = {each for message in messages for each in _type_arguments(spec, homes, message)}
    modules = (each.removeprefix("type[").split(".")[0] for each in used if "." in each)
    return imports(
        {
            "collections.abc": ["ItemsView", "Iterator", "KeysView", "Mapping"],
            "typing": [*used & {"Any"}, *(["Literal", "overload"] if messages else [])],
            ".messages": ["CommandInfo", "EventInfo"],
            ".models": [f"{each.removesuffix('_models')} as {each}" for each in modules],
            ".registry": ["CommandType", "EventType", *used & {"RefusalCode"}],
        }
    )


def _type_arguments(spec: Spec, homes: Mapping[str, str], message: Message) -> list[str]:
    def class_of(name: str, type_: Type) -> str:
        # A type alias is not a class, and type checkers do not agree on what it is.
        is_class = isinstance(spec.resolve(type_), ObjectType)
        return f"type[{homes[name]}_models.{name}]" if is_class else "Any"

    classes = [
        class_of(class_name(message.payload), Ref(message.payload)),
        class_of(frame_class(spec, message), spec.frame_type(message)),
    ]
    if message.returns:
        name = returned_names(spec)[message.direction, message.type]
        classes.append(class_of(name, message.returns))
    if message.direction == "command":
        classes += [] if message.returns else ["None"]
        classes += ["EventType", "RefusalCode"]
    return classes


def mapping(keyword: str, items: Mapping[Any, str | int], indent: int = _INDENT) -> str:
    """A keyword argument whose value is a dict."""
    pairs = (f"{literal(key)}: {literal(value)}" for key, value in items.items())
    return bracketed(pairs, keyword + "={", "}", indent)


def topic_patterns(spec: Spec, direction: Direction) -> dict[str, str]:
    messages = spec.messages[direction].values()
    return {topic: topic_pattern(topic) for message in messages for topic in message.topics}


def unrecognized_classes(spec: Spec, direction: Direction) -> dict[str, str]:
    """What a tolerant decoder gives for an unknown `type`, and for an unknown `topic`."""
    if not forgiving(spec.protocol, direction).tolerant:
        return {}
    classes = {"type": "UnrecognizedFrame" if direction == "event" else "UnrecognizedCommand"}
    if any(message.topics for message in spec.messages[direction].values()):
        classes["topic"] = "UnrecognizedPayload"
    return classes


def _info_arguments(spec: Spec, message: Message, result: str | None) -> Iterator[str]:
    """The source of each argument to `EventInfo` or `CommandInfo`. Defaults are left out."""
    yield literal(class_name(message.payload))
    yield literal(frame_class(spec, message))
    flags = ("ephemeral", "whole_frame", "unstable")
    yield from (f"{flag}=True" for flag in flags if getattr(message, flag))
    if message.tag != message.type:
        yield f"tag={literal(message.tag)}"
    if tags := spec.claimed_tags(message):
        yield bracketed(map(literal, tags), "claimed_tags=(", ")", _INDENT)
    if message.topics:
        yield bracketed(map(literal, message.topics), "topics=(", ")", _INDENT)
    if message.during:
        yield bracketed(map(literal, message.during), "during=(", ")", _INDENT)
    if message.enters:
        yield f"enters={literal(message.enters)}"
    if message.scope is not None:
        yield f"scope={literal(message.scope)}"
    if message.lands_as:
        yield bracketed(map(literal, message.lands_as), "lands_as=(", ")", _INDENT)
    if message.refusals:
        yield mapping("refusals", message.refusals)
    if result:
        yield f"returns_name={literal(result)}"
