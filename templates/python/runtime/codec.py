"""Frames to and from JSON.

A decoder first tries one compiled union of the message types that it has met so far, which
parses and checks in a single pass. Whatever that refuses is read again step by step: parse, find
the message, validate. That path adds new types to the union, and explains faults.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias, get_args

from pydantic import GetCoreSchemaHandler
from pydantic_core import (
    PydanticCustomError,
    PydanticSerializationError,
    SchemaValidator,
    ValidationError,
    from_json,
)
from pydantic_core import core_schema as core

from .base import WireModel
from .dispatch import Dispatcher, Frame
from .errors import WireError, explain, is_wrong_kind
from .faults import MAX_DEPTH, TOO_DEEP
from .leniency import EXACT
from .registry import COMMAND_READING, COMMANDS, EVENT_READING, EVENTS
from .validators import Deferred, build

if TYPE_CHECKING:
    from .frames import AnyCommand, AnyEvent

Raw: TypeAlias = str | bytes | bytearray | dict[str, Any] | list[Any]


def decode_event(
    raw: Raw, *, strict: bool = False, topic: str | None = None
) -> AnyEvent:
    """Reads an event, keeping keys, types, enum values and tags that the spec lacks.

    With `strict`, accepts exactly what the JSON Schema does. `topic` is the one that
    the frame came on. Raises `WireError`.
    """
    return (_events if topic is None else _events.on(topic)).decode(raw, strict)


def decode_command(
    raw: Raw, *, strict: bool = False, topic: str | None = None
) -> AnyCommand:
    """Reads a command. Unknown keys and types are kept only if the spec says so.

    With `strict`, accepts exactly what the JSON Schema does. `topic` is the one that
    the frame came on. Raises `WireError`.
    """
    return (_commands if topic is None else _commands.on(topic)).decode(raw, strict)


def encode(frame: WireModel) -> str:
    """The frame as compact JSON text. What is absent stays absent."""
    try:
        written = frame.model_dump_json(warnings="error")
    except PydanticSerializationError as error:
        raise WireError(f"cannot be written: {error}") from None
    # A list or dict that was changed in place has not been checked since.
    if "NaN" in written or "Inf" in written:
        _parse(written)
    return written


def message_type(frame: WireModel) -> str:
    """Which message a frame is, whether or not it has a tag: its key in a registry.

    For a frame of an unknown type, its tag as text. Empty for an `UnrecognizedPayload`.
    """
    for model in type(frame).__mro__:
        if model.__name__ in _types_by_class():
            return _types_by_class()[model.__name__]
    for reading in (EVENT_READING, COMMAND_READING):
        if isinstance(frame, _unrecognized(reading.unknown_type)):
            return str(frame.model_dump()[reading.tag])
        if isinstance(frame, _unrecognized(reading.unknown_topic)):
            return ""
    raise TypeError(f"{type(frame).__name__} is not the frame of a message")


@cache
def _unrecognized(name: str | None) -> Any:
    """The class of this name. With no name, the empty tuple of classes."""
    return getattr(import_module(".frames", __package__), name) if name else ()


@cache
def _types_by_class() -> dict[str, str]:
    messages = [*EVENTS.items(), *COMMANDS.items()]
    return {info.frame_name: type_ for type_, info in messages}


class _Reader(Dispatcher[Frame]):
    """Reads the frames of one direction.

    Its union grows on demand: one of every type would take longer to build than most programs
    spend decoding.
    """

    _misfit = ValidationError

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._met: dict[str | int, core.CoreSchema] = {}
        self.in_one_pass = self._union_of_types_met()

    def decode(self, raw: Raw, strict: bool) -> Frame:
        if not strict and type(raw) is not dict:
            try:
                return self.in_one_pass(raw, context=self._leniency)
            except (ValidationError, RecursionError):
                pass
        value = None
        try:
            value = _parse(raw) if isinstance(raw, str | bytes | bytearray) else raw
            return self.read(value, EXACT if strict else self._leniency)
        except ValidationError as error:
            fault = explain(error)
        except WireError as error:
            fault = error
        except RecursionError:
            fault = WireError(TOO_DEEP)
        fault.type, fault.raw = self._types.get(self._tag_of(value), fault.type), raw
        raise fault

    def _validate(self, model: Any, value: Any, context: object) -> Frame:
        strict = context is EXACT or None
        frame: Frame = _validator(model).validate(value, strict=strict, context=context)
        return frame

    def _unrecognized(self, name: str) -> Any:
        return _unrecognized(name)

    def _nearest(self, value: Any, misfits: Mapping[str, Any]) -> WireError | None:
        has_tag = isinstance(value, dict) and self._tag in value
        near = []
        for name, error in misfits.items():
            rooted = self._messages[name].frame.__rooted__
            fault = explain(error)
            path = fault.path[rooted:]
            at_tag = any(self._tag in e["loc"][: 1 + rooted] for e in error.errors())
            claimed = self._tag_of(value) in self._messages[name].claimed_tags
            if claimed or not has_tag or (path and not at_tag):
                reason = f"{fault.reason} (read as {name!r}, the nearest message)"
                first = error.errors()[0]
                other_kind = not path and is_wrong_kind(first)
                # A tuple's constant, such as a verb, does the job of a tag.
                other_tag = first["type"] == "literal_error" and path == (0,)
                rank = other_kind, other_tag, not path, error.error_count()
                fault = WireError(reason, path)
                fault.type = name if claimed else None
                near.append((rank, fault))
        return min(near, key=lambda each: each[0])[1] if near else None

    def _model(self, tag: str | int) -> Any:
        model = self._messages[self._types[tag]].frame
        if tag not in self._met:
            build(model)
            # Pydantic puts a built model's own validator in place of this empty one,
            # unless a validator in Python stands around it.
            schema: core.CoreSchema = core.model_schema(model, _NOTHING)
            if model.__renames_optional__:
                read = partial(model.model_validate, context=self._leniency)
                schema = core.no_info_plain_validator_function(read)
            self._met = {**self._met, tag: schema}
            self.in_one_pass = self._union_of_types_met()
        return model

    def _union_of_types_met(self) -> Callable[..., Frame]:
        union = core.tagged_union_schema(self._met, discriminator=self._tag)
        return SchemaValidator(union if self._met else _NOTHING).validate_json


class Frames:
    """Annotates the union of one direction's frames, to pick a member as a decoder does."""

    def __init__(self, direction: str) -> None:
        self._reader = _events if direction == "event" else _commands

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> core.CoreSchema:
        classes = get_args(source) or (source,)

        def read(value: Any, _: Any, info: core.ValidationInfo) -> Any:
            if isinstance(value, classes):
                return value
            try:
                return self._reader.read(value, info.context)
            except WireError as error:
                kind = PydanticCustomError("frame", "{why}", {"why": error.reason})
                line: Any = {"type": kind, "loc": error.path, "input": value}
                raise ValidationError.from_exception_data("frame", [line]) from None

        return core.with_info_wrap_validator_function(read, handler(source))


_validator = cache(Deferred)
_NOTHING = core.literal_schema([...])
_events: _Reader[AnyEvent] = _Reader(EVENTS, EVENT_READING)
_commands: _Reader[AnyCommand] = _Reader(COMMANDS, COMMAND_READING)


def _parse(raw: str | bytes | bytearray) -> Any:
    try:
        text = raw.encode() if isinstance(raw, str) else raw
        return from_json(text, allow_inf_nan=False)
    except UnicodeEncodeError as error:
        raise WireError(f"not valid UTF-8 at character {error.start}") from None
    except ValueError as error:
        raise WireError(f"not JSON: {error}{_hint(text, str(error))}") from None


def _hint(text: bytes | bytearray, message: str) -> str:
    """Names the cause where the parser's message does not."""
    if message.startswith("recursion limit"):
        return f" (a frame may nest {MAX_DEPTH} deep)"
    if text.startswith(BOM_UTF8):
        return " (it starts with a byte order mark)"
    spelled = re.search(rb"[:,\[]\s*(NaN|-?Infinity)", text)
    return f" (JSON has no {spelled[1].decode()})" if spelled else ""
