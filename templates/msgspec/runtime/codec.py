"""Frames to and from JSON.

A decoder first gives the text to msgspec, which parses and checks it in one pass. Whatever that
refuses is parsed again and read by the rules, which take the rare forms and explain faults.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from typing import Any, TypeAlias, TypeVar, cast
from uuid import UUID

import msgspec

from . import models
from .base import WireModel, read, tagged
from .dispatch import Dispatcher, Frame
from .faults import MAX_DEPTH, TOO_DEEP, WireError, not_json
from .frames import (
    COMMAND_READING,
    COMMANDS,
    EVENT_READING,
    EVENTS,
    HAS_FORMATS,
    HAS_OPEN_OBJECTS,
    AnyCommand,
    AnyEvent,
)
from .leniency import EXACT, UNKNOWN_VALUES
from .spelling import to_text

Raw: TypeAlias = str | bytes | bytearray | dict[str, Any] | list[Any]
Model = TypeVar("Model", bound=WireModel)

_SHALLOW = 2 * MAX_DEPTH
"""Text of this length cannot nest too deeply."""
_AS_SQUARE = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_TEXT = (str, bytes, bytearray)
_FORMATS = (date, datetime, UUID)


def convert(value: object, model: type[Model], *, strict: bool = False) -> Model:
    """Reads parsed JSON, such as a reply's result, as `decode_event` would read this class."""
    if fault := not_json(value):
        raise WireError(*fault)
    return cast(Model, _read(model, value, EXACT if strict else UNKNOWN_VALUES))


def encode(frame: WireModel) -> str:
    """The frame as compact JSON text. Raises `WireError` if its decoder would refuse that."""
    model = _generated(type(frame))
    reader = _commands if model in _COMMAND_FRAMES else _events
    # msgspec writes NaN as null, and other keys under `model_extra`: reading back shows both.
    # It also respells dates and UUIDs, which that would not show.
    if not HAS_FORMATS:
        with suppress(TypeError, ValueError, RecursionError):
            text = msgspec.json.encode(frame).decode()
            if reader.decode(text) == frame:
                return text
    try:
        value = msgspec.to_builtins(frame, builtin_types=_FORMATS, enc_hook=_spelled)
        if HAS_OPEN_OBJECTS:
            _lift_other_keys(frame, value)
        text = _to_json(value["root"] if frame.__rooted__ else value)
    except (TypeError, ValueError, RecursionError) as error:
        raise WireError(f"cannot be written: {error}") from None
    _read(model, _parse(text), reader.leniency)
    return text


def message_type(frame: WireModel) -> str:
    """Which message a frame is, whether or not it has a tag.

    For a frame of an unknown type, its tag as text. Empty for an `UnrecognizedPayload`.
    """
    model = _generated(type(frame))
    if model in _TYPES:
        return _TYPES[model]
    for reading in (EVENT_READING, COMMAND_READING):
        if model.__name__ == reading.unknown_type:
            return str(msgspec.to_builtins(frame, enc_hook=_spelled)[reading.tag])
        if model.__name__ == reading.unknown_topic:
            return ""
    raise TypeError(f"{model.__name__} is not the frame of a message")


class _Reader(Dispatcher[Frame]):
    """Reads the frames of one direction."""

    _misfit = WireError

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.leniency = self._leniency
        self._native: Callable[[Any], Frame] = self._build_native

    # Each step before `native` counts: even keyword-only options would cost 8% of a frame.
    def decode(self, raw: Raw, strict: bool = False, topic: str | None = None) -> Frame:
        """Reads a frame. An event may have types, enum values and tags that the spec lacks.

        With `strict`, accepts exactly what the JSON Schema does. `topic` is the one that
        the frame came on. Raises `WireError`.
        """
        if topic is not None:
            return self.on(topic).decode(raw, strict)
        if not strict:
            native = self._native
            try:
                is_utf8 = type(raw) is str or (type(raw) is bytes and raw.isascii())
                if is_utf8 and len(raw) <= _SHALLOW:
                    return native(raw)
                if isinstance(raw, _TEXT):
                    return native(_check_text(raw))
            except (ValueError, RecursionError):
                pass
        value = None
        try:
            if isinstance(raw, _TEXT):
                value = _parse(raw)
            elif reason_and_path := not_json(value := raw):
                raise WireError(*reason_and_path)
            return self.read(value, EXACT if strict else self.leniency)
        except WireError as fault:
            fault.type = self._types.get(self._tag_of(value), fault.type)
            fault.raw = raw
            raise

    def _build_native(self, raw: Any) -> Frame:
        """msgspec reads the tagged messages, or a whole-frame one that has no rival."""
        first = self._untagged[0] or self._untagged[1]
        types = [*self._types.values()] or ([] if first[1:] else first)
        frames = [self._messages[each].frame for each in types]
        self._native = _refuse
        # It follows a chain of classes by recursion, which a very long one exhausts.
        with suppress(RecursionError):
            if frames and not frames[0].__rooted__:
                decoder = msgspec.json.Decoder(tagged(*frames), dec_hook=self._hook)
                self._native = decoder.decode
        return self._native(raw)

    def _hook(self, checked: type, value: Any) -> Any:
        return read(checked.__name__, value, self.leniency)

    def _model(self, tag: str | int) -> Any:
        return self._messages[self._types[tag]].frame

    def _unrecognized(self, name: str) -> Any:
        return getattr(models, name)

    def _validate(self, model: Any, value: Any, context: object) -> Frame:
        return cast(Frame, _read(model, value, context))

    def _nearest(self, value: Any, misfits: Mapping[str, Any]) -> WireError | None:
        tag, near = self._tag_of(value), []
        for name, error in misfits.items():
            claimed = tag in self._messages[name].claimed_tags
            if claimed or not (isinstance(value, dict) and self._tag in value):
                reason = f"{error.reason} (read as {name!r}, the nearest message)"
                near.append(WireError(reason, error.path))
                near[-1].type = name if claimed else None
        return max(near, key=lambda each: len(each.path), default=None)


def _refuse(raw: Any) -> Any:
    raise ValueError


def _read(model: type, value: Any, leniency: Any) -> Any:
    try:
        return read(model.__name__, value, leniency)
    except RecursionError:
        raise WireError(TOO_DEEP) from None


def _parse(raw: str | bytes | bytearray) -> Any:
    text = _check_text(raw)
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError) as error:
        raise WireError(f"not JSON: {error}") from None


def _check_text(raw: str | bytes | bytearray) -> bytes | bytearray:
    """msgspec has no limit on depth, and does not check the UTF-8 of what it passes over."""
    try:
        text = raw.encode() if isinstance(raw, str) else raw
        if text is raw and not text.isascii():
            text.decode()
    except (UnicodeEncodeError, UnicodeDecodeError) as error:
        raise WireError(f"not valid UTF-8 at position {error.start}") from None
    if len(text) <= _SHALLOW or _opens_few(text):
        return text
    unescaped = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(_AS_SQUARE, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])
    # Each round takes away the innermost level.
    for _ in range(MAX_DEPTH):
        if b"[]" not in (brackets := brackets.replace(b"[]", b"")):
            return text
    raise WireError(f"{TOO_DEEP} (a frame may nest {MAX_DEPTH} deep)")


def _opens_few(text: bytes | bytearray) -> bool:
    """`replace` finds a byte several times as fast as `count` does."""
    rest = text.replace(b"[", b"", MAX_DEPTH).replace(b"{", b"", MAX_DEPTH)
    return len(text) - len(rest) < MAX_DEPTH


def _generated(model: type) -> type:
    """The class itself, or the one from which a user derived it."""
    return next((e for e in model.__mro__ if e.__module__ == models.__name__), model)


def _lift_other_keys(value: Any, written: Any) -> None:
    """In what `to_builtins` made of the value, puts each `model_extra` beside the fields."""
    if isinstance(value, WireModel):
        keys = _wire_names(type(value))
        for name, key in keys.items():
            if key in written:
                _lift_other_keys(getattr(value, name), written[key])
        others = written.pop(keys.get("model_extra"), {})
        for key in others:
            if key in written or (key in keys.values() and key != keys["model_extra"]):
                raise ValueError(f"model_extra has {key!r}, which is a field")
        written.update(others)
    elif isinstance(value, dict):
        _lift_other_keys([*value.values()], written.values())
    elif isinstance(value, list | tuple):
        for pair in zip(value, written, strict=True):
            _lift_other_keys(*pair)


@cache
def _wire_names(model: type[WireModel]) -> dict[str, str]:
    return {each.name: each.encode_name for each in msgspec.structs.fields(model)}


def _spelled(value: object) -> str:
    if isinstance(value, _FORMATS):
        return to_text(value)
    raise TypeError(f"{type(value).__name__} is not JSON")


_to_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_spelled
).encode
_TYPES = {info.frame: type_ for type_, info in [*EVENTS.items(), *COMMANDS.items()]}
_COMMAND_FRAMES = {info.frame for info in COMMANDS.values()}
_events: _Reader[AnyEvent] = _Reader(EVENTS, EVENT_READING)
_commands: _Reader[AnyCommand] = _Reader(COMMANDS, COMMAND_READING)
decode_event, decode_command = _events.decode, _commands.decode
