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
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, get_args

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
from .errors import WireError, explain
from .leniency import EXACT, FORMER_NAMES, UNKNOWN_KEYS, UNKNOWN_VALUES, attempts
from .messages import MessageInfo, Reading, exported
from .registry import COMMAND_READING, COMMANDS, EVENT_READING, EVENTS
from .validators import Deferred, build

if TYPE_CHECKING:
    from .frames import AnyCommand, AnyEvent

Raw: TypeAlias = str | bytes | bytearray | dict[str, Any] | list[Any]
Frame = TypeVar("Frame")


def decode_event(raw: Raw, *, strict: bool = False) -> AnyEvent:
    """Reads an event, keeping keys, types, enum values and tags that the spec lacks.

    With `strict`, accepts exactly what the JSON Schema does. Raises `WireError`.
    """
    return _events.decode(raw, strict)


def decode_command(raw: Raw, *, strict: bool = False) -> AnyCommand:
    """Reads a command, refusing unknown keys and types.

    With `strict`, accepts exactly what the JSON Schema does. Raises `WireError`.
    """
    return _commands.decode(raw, strict)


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

    For an `UnrecognizedFrame`, its tag.
    """
    for model in type(frame).__mro__:
        if model.__name__ in _types_by_class():
            return _types_by_class()[model.__name__]
    if not isinstance(frame, exported("UnrecognizedFrame")):
        raise TypeError(f"{type(frame).__name__} is not the frame of a message")
    return str(frame.model_dump()[EVENT_READING.tag])


@cache
def _types_by_class() -> dict[str, str]:
    messages = [*EVENTS.items(), *COMMANDS.items()]
    return {info.frame_name: type_ for type_, info in messages}


class _Reader(Generic[Frame]):
    """Reads the frames of one direction.

    Its union grows on demand: one of every type would take longer to build than most programs
    spend decoding.
    """

    def __init__(self, messages: Mapping[Any, MessageInfo], reading: Reading) -> None:
        self._tagged = {k: v for k, v in messages.items() if not v.whole_frame}
        self._untagged = {k: v for k, v in messages.items() if v.whole_frame}
        self._tag, self._tolerant = reading.tag, reading.tolerant
        self._leniency = UNKNOWN_KEYS if reading.tolerant else FORMER_NAMES
        if reading.unknown_values:
            self._leniency = UNKNOWN_VALUES
        self._met: dict[str, core.CoreSchema] = {}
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
            fault = WireError("is nested too deeply")
        type_ = self._tag_of(value)
        fault.type, fault.raw = type_ if type_ in self._tagged else None, raw
        raise fault

    def read(self, value: Any, context: object) -> Frame:
        """A frame is the message that its tag names. Failing that, it is the first
        whole-frame message that it fits exactly, and then the first that it fits at all.
        """
        type_ = self._tag_of(value)
        if type_ is not None and type_ in self._tagged:
            return self._validate(self._model(type_), value, context)
        misfits: dict[str, ValidationError] = {}
        for attempt in (EXACT,) if context is EXACT else (EXACT, *attempts(context)):
            for name, message in self._untagged.items():
                try:
                    return self._validate(message.frame, value, attempt)
                except ValidationError as error:
                    misfits[name] = error
        if type_ is not None and self._tolerant and context is not EXACT:
            return self._validate(exported("UnrecognizedFrame"), value, context)
        raise self._why_no_message(value, misfits)

    def _tag_of(self, value: object) -> str | None:
        tag = value.get(self._tag) if isinstance(value, dict) else None
        return tag if isinstance(tag, str) else None

    def _validate(self, model: Any, value: Any, context: object) -> Frame:
        strict = context is EXACT or None
        frame: Frame = _validator(model).validate(value, strict=strict, context=context)
        return frame

    def _why_no_message(
        self, value: Any, misfits: Mapping[str, ValidationError]
    ) -> WireError:
        """The fault by the nearest whole-frame message, or else the fault in the tag."""
        has_tag = isinstance(value, dict) and self._tag in value
        near = []
        for name, error in misfits.items():
            rooted = self._untagged[name].frame.__rooted__
            fault = explain(error)
            path = fault.path[rooted:]
            at_tag = any(self._tag in e["loc"][: 1 + rooted] for e in error.errors())
            if not has_tag or (path and not at_tag):
                reason = f"{fault.reason} (read as {name!r}, the nearest message)"
                near.append(((not path, error.error_count()), WireError(reason, path)))
        if near:
            return min(near, key=lambda each: each[0])[1]
        if not isinstance(value, dict):
            return WireError("a frame must be a JSON object")
        if (type_ := self._tag_of(value)) is not None:
            return WireError(f"unknown type {type_[:80]!r}", [self._tag])
        return WireError("must be a string" if has_tag else "is required", [self._tag])

    def _model(self, type_: str) -> Any:
        model = self._tagged[type_].frame
        if type_ not in self._met:
            build(model)
            # Pydantic puts a built model's own validator in place of this empty one,
            # unless a validator in Python stands around it.
            schema: core.CoreSchema = core.model_schema(model, _NOTHING)
            if model.__renames_optional__:
                read = partial(model.model_validate, context=self._leniency)
                schema = core.no_info_plain_validator_function(read)
            self._met = {**self._met, type_: schema}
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
        return " (a frame may nest 200 deep)"
    if text.startswith(BOM_UTF8):
        return " (it starts with a byte order mark)"
    spelled = re.search(rb"[:,\[]\s*(NaN|-?Infinity)", text)
    return f" (JSON has no {spelled[1].decode()})" if spelled else ""
