"""Frames to and from JSON.

A decoder first tries one compiled union of the message types that it has met so far, which
parses and checks in a single pass. Whatever that refuses is read again step by step: parse, find
the message, validate. That path adds new types to the union, and explains faults.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import cache, lru_cache, partial
from importlib import import_module
from itertools import product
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
from .errors import WireError, explain, is_wrong_kind
from .leniency import EXACT, FORMER_NAMES, UNKNOWN_KEYS, UNKNOWN_VALUES, attempts
from .messages import MessageInfo, Reading
from .registry import COMMAND_READING, COMMANDS, EVENT_READING, EVENTS
from .validators import Deferred, build

if TYPE_CHECKING:
    from .frames import AnyCommand, AnyEvent

Raw: TypeAlias = str | bytes | bytearray | dict[str, Any] | list[Any]
Frame = TypeVar("Frame")

_MAX_KEPT_TOPICS = 1024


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


class _Reader(Generic[Frame]):
    """Reads the frames of one direction.

    Its union grows on demand: one of every type would take longer to build than most programs
    spend decoding.
    """

    def __init__(
        self,
        messages: Mapping[Any, MessageInfo],
        reading: Reading,
        on_topic: frozenset[str] | None = None,
    ) -> None:
        """`on_topic` makes it the reader for a topic, which just these types have."""
        self._messages, self._reading, self._on_topic = messages, reading, on_topic
        self._tag = reading.tag
        self._types = {
            type_ if info.tag is None else info.tag: type_
            for type_, info in messages.items()
            if not info.whole_frame
        }
        untagged = [type_ for type_, info in messages.items() if info.whole_frame]
        own = [type_ for type_ in untagged if type_ in (on_topic or ())]
        self._untagged = own, [type_ for type_ in untagged if type_ not in own]
        self._leniency = UNKNOWN_KEYS if reading.unknown_type else FORMER_NAMES
        if reading.unknown_values:
            self._leniency = UNKNOWN_VALUES
        self._met: dict[str | int, core.CoreSchema] = {}
        self.in_one_pass = self._union_of_types_met()
        self.on = lru_cache(_MAX_KEPT_TOPICS)(self._for_topic)
        self._narrowed: dict[frozenset[str], _Reader[Frame]] = {}

    def _for_topic(self, topic: str) -> _Reader[Frame]:
        """The reader of the messages that have this topic, or have none."""
        patterns, messages = self._reading.topics, self._messages.items()
        if not patterns:
            return self
        fitting = {k for k, pattern in patterns.items() if re.fullmatch(pattern, topic)}
        types = frozenset(
            k for k, info in messages if fitting.intersection(info.topics)
        )
        if types not in self._narrowed:
            kept = {k: info for k, info in messages if k in types or not info.topics}
            self._narrowed[types] = _Reader(kept, self._reading, types)
        return self._narrowed[types]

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
        fault.type, fault.raw = self._types.get(self._tag_of(value), fault.type), raw
        raise fault

    def read(self, value: Any, context: object) -> Frame:
        """A frame is the message that its tag names. Failing that, it is the first
        whole-frame message that it fits exactly, and then the first that it fits at all.
        Those of its topic are tried before those that have none.
        """
        tag = self._tag_of(value)
        if tag in self._types:
            return self._validate(self._model(tag), value, context)
        misfits: dict[str, ValidationError] = {}
        for types, attempt in product(self._untagged, attempts(context)):
            fits = self._fits(types, value, attempt, misfits)
            for type_, frame in fits:
                if self._on_topic is None and self._messages[type_].topics:
                    self._refuse_rival(type_, (other for other, _ in fits))
                return frame
        if claimants := {
            k: e for k, e in misfits.items() if tag in self._messages[k].claimed_tags
        }:
            raise self._why_no_message(value, claimants)
        reading, unknown_topic = self._reading, self._on_topic == frozenset()
        kept_as = reading.unknown_topic if unknown_topic else None
        # A topic that only whole frames have does a tag's job.
        named_by_topic = 0 < len(self._untagged[0]) == len(self._on_topic or ())
        if not kept_as and tag is not None and not named_by_topic:
            kept_as = reading.unknown_type
        if kept_as and context is not EXACT:
            return self._validate(_unrecognized(kept_as), value, context)
        if unknown_topic:
            raise WireError("no message has this topic")
        own = {type_: misfits[type_] for type_ in self._untagged[0]}
        raise self._why_no_message(value, own or misfits)

    def _fits(
        self,
        types: list[str],
        value: Any,
        context: object,
        misfits: dict[str, ValidationError],
    ) -> Iterator[tuple[str, Frame]]:
        for type_ in types:
            try:
                yield type_, self._validate(self._messages[type_].frame, value, context)
            except ValidationError as error:
                misfits[type_] = error

    def _refuse_rival(self, first: str, others: Iterator[str]) -> None:
        """Raises if only a topic could tell the first message from one of the others."""
        ours = self._messages[first].topics
        for other in others:
            theirs = self._messages[other].topics
            if theirs and set(theirs) != set(ours):
                both = f"{first!r} (on {ours[0]}) and {other!r} (on {theirs[0]})"
                raise WireError(f"fits {both}; give topic= to say which it is")

    def _tag_of(self, value: object) -> Any:
        """None unless the frame has a tag of the right kind."""
        tag = value.get(self._tag) if isinstance(value, dict) else None
        if not self._reading.integer_tags:
            return tag if isinstance(tag, str) else None
        if isinstance(tag, float) and tag.is_integer():
            return int(tag)
        return tag if isinstance(tag, int) and not isinstance(tag, bool) else None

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
        if near:
            return min(near, key=lambda each: each[0])[1]
        if not isinstance(value, dict):
            return WireError("a frame must be a JSON object")
        if (tag := self._tag_of(value)) is not None:
            # Unlike `repr`, a Decimal can show an integer of any length.
            shown = repr(tag[:80]) if isinstance(tag, str) else f"{Decimal(tag):.80}"
            where = " on this topic" if self._on_topic else ""
            return WireError(f"unknown type {shown}{where}", [self._tag])
        kind = "an integer" if self._reading.integer_tags else "a string"
        return WireError(f"must be {kind}" if has_tag else "is required", [self._tag])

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
        return " (a frame may nest 200 deep)"
    if text.startswith(BOM_UTF8):
        return " (it starts with a byte order mark)"
    spelled = re.search(rb"[:,\[]\s*(NaN|-?Infinity)", text)
    return f" (JSON has no {spelled[1].decode()})" if spelled else ""
