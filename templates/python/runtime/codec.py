"""Frames to and from JSON."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from pydantic_core import (
    PydanticSerializationError,
    SchemaValidator,
    ValidationError,
    from_json,
)
from pydantic_core import core_schema as core

from .base import STRICT, WireModel
from .errors import WireError, explain
from .registry import COMMANDS, EVENTS, MessageInfo, exported

if TYPE_CHECKING:
    from .frames import AnyCommand, AnyEvent

Raw: TypeAlias = str | bytes | bytearray | dict[str, Any]
Frame = TypeVar("Frame")


def decode_event(raw: Raw, *, strict: bool = False) -> AnyEvent:
    """Reads an event, keeping keys and types that this version of the spec lacks.

    With `strict`, accepts exactly what the JSON Schema does. Raises `WireError`.
    """
    if not strict and type(raw) is not dict:
        try:
            return _events.in_one_pass(raw)
        except ValidationError:
            pass
    return _events.step_by_step(raw, strict, keep_unknown=not strict)


def decode_command(raw: Raw, *, strict: bool = False) -> AnyCommand:
    """Reads a command, refusing unknown keys and types.

    With `strict`, accepts exactly what the JSON Schema does. Raises `WireError`.
    """
    if not strict and type(raw) is not dict:
        try:
            return _commands.in_one_pass(raw, extra="forbid")
        except ValidationError:
            pass
    return _commands.step_by_step(raw, strict, keep_unknown=False)


def encode(frame: WireModel) -> str:
    """The frame as compact JSON text. What is absent stays absent."""
    try:
        written = frame.__pydantic_serializer__.to_json(
            frame, exclude_unset=True, warnings="error"
        ).decode()
    except PydanticSerializationError as error:
        raise WireError(f"cannot be written: {error}") from None
    # A list or dict that was changed in place has not been checked since. Looking for
    # one letter is ten times faster than looking for a word.
    if ("N" in written and "NaN" in written) or ("I" in written and "Inf" in written):
        _parse(written)
    return written


class _Reader(Generic[Frame]):
    """Reads good frames of the types met so far in one pass, and the rest slowly.

    A union of every type would take longer to build than most programs spend decoding.
    """

    def __init__(self, messages: Mapping[str, MessageInfo]) -> None:
        self._messages = messages
        self._met: dict[str, core.CoreSchema] = {}
        self.in_one_pass = self._union_of_types_met()

    def step_by_step(self, raw: Raw, strict: bool, keep_unknown: bool) -> Frame:
        value = _parse(raw) if isinstance(raw, str | bytes | bytearray) else raw
        if not isinstance(value, dict):
            raise WireError("a frame must be a JSON object")
        type_ = value.get("type")
        if not isinstance(type_, str):
            reason = "must be a string" if "type" in value else "is required"
            raise WireError(reason, ["type"])
        try:
            frame: Frame = self._model(type_, keep_unknown).model_validate(
                value,
                extra=None if keep_unknown else "forbid",
                strict=strict or None,
                context=strict and STRICT,
            )
        except ValidationError as error:
            raise explain(error, value) from None
        return frame

    def _model(self, type_: str, keep_unknown: bool) -> Any:
        if type_ not in self._messages:
            if keep_unknown:
                return exported("UnrecognizedFrame")
            raise WireError(f"unknown type {type_[:80]!r}", ["type"])
        model = self._messages[type_].frame
        if type_ not in self._met:
            model.model_rebuild()
            # Pydantic puts a built model's own validator in place of this empty one.
            self._met = {**self._met, type_: core.model_schema(model, _NOTHING)}
            self.in_one_pass = self._union_of_types_met()
        return model

    def _union_of_types_met(self) -> Callable[..., Frame]:
        union = core.tagged_union_schema(self._met, discriminator="type")
        return SchemaValidator(union if self._met else _NOTHING).validate_json


_NOTHING = core.literal_schema([...])
_events: _Reader[AnyEvent] = _Reader(EVENTS)
_commands: _Reader[AnyCommand] = _Reader(COMMANDS)


def _parse(raw: str | bytes | bytearray) -> Any:
    try:
        text = raw.encode() if isinstance(raw, str) else raw
        return from_json(text, allow_inf_nan=False)
    except UnicodeEncodeError as error:
        raise WireError(f"not valid UTF-8 at character {error.start}") from None
    except ValueError as error:
        raise WireError(f"not JSON: {error}{_hint(text, str(error))}") from None


def _hint(text: bytes | bytearray, complaint: str) -> str:
    """The causes that the parser's own words do not name."""
    if complaint.startswith("recursion limit"):
        return " (a frame may nest 200 deep)"
    if text.startswith(BOM_UTF8):
        return " (it starts with a byte order mark)"
    spelled = re.search(rb"[:,\[]\s*(NaN|-?Infinity)", text)
    return f" (JSON has no {spelled[1].decode()})" if spelled else ""
