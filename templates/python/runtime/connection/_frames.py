"""Writing and reading one side's frames. Nothing here has state."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy, deepcopy
from functools import cache
from typing import Any, NamedTuple, Self, TypeAlias

from pydantic_core import PydanticSerializationError, ValidationError, from_json

from ..base import WireModel
from ..codec import decode_command, decode_event, encode
from ..errors import WireError, explain
from ..exactness import JsonValue
from ..leniency import UNKNOWN_VALUES
from ..registry import (
    BINARY_MESSAGES,
    COMMAND_READING,
    COMMANDS,
    EVENT_READING,
    EVENT_REPLIES,
    EVENTS,
    REPLIES,
)
from ..scalars import KNOWN_JSON
from ..validators import Deferred
from ._errors import Refused
from ._role import NOTHING_FOLLOWS, Exchange, FollowUp, Path, Role


class _Absent:
    def __repr__(self) -> str:
        return "ABSENT"


ABSENT: Any = _Absent()
"""The default of a keyword whose None is a value: the key is left out, or left as it was."""

FillIn: TypeAlias = Callable[[str, Any], object]

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789+E", b"0000000000e")


class Received(NamedTuple):
    type: str | None
    """None if the spec has no such message."""
    frame: Any
    """A model, bytes, or the `WireError` of a bad frame."""
    json: Any
    """ABSENT if the text was not parsed, or does not parse."""
    raw: str | bytes


class _Message:
    """One message's validators."""

    def __init__(self, info: Any) -> None:
        self.info = info
        self.frame, self.payload = Deferred(info.frame), Deferred(info.model)
        self.returns = Deferred(info.returns if info.returns_name else JsonValue)


class Frames:
    def __init__(self, role: Role) -> None:
        self.role, client = role, role.name == "Client"
        sent: Mapping[Any, Any] = COMMANDS if client else EVENTS
        received: Mapping[Any, Any] = EVENTS if client else COMMANDS
        self._sent = cache(lambda type_: _Message(sent[type_]))
        self._received = cache(lambda type_: _Message(received[type_]))
        self._types = {info.frame_name: type_ for type_, info in received.items()}
        self._decode = decode_event if client else decode_command
        self.binary = BINARY_MESSAGES.get("event" if client else "command")
        self._replies = REPLIES if client else EVENT_REPLIES
        self._reading = EVENT_READING if client else COMMAND_READING
        self._fill_in: FillIn | None = None

    def filled_by(self, fill_in: FillIn | None) -> Self:
        other = copy(self)
        other._fill_in = fill_in
        return other

    # Only with replies.
    def check_gaps(
        self, handled: Iterable[str | None], envelope: dict[str, Any]
    ) -> None:
        """Raises if a handler could never answer or refuse, since the peer would wait in vain."""
        for type_ in () if self._fill_in else handled:
            each = self.role.theirs.get(type_ or "", NOTHING_FOLLOWS)
            for part in filter(None, (each.result, each.item, each.end, each.refusal)):
                if gaps := [
                    ".".join(path) for path in part.gaps if path[0] not in envelope
                ]:
                    raise TypeError(
                        f'cannot answer "{type_}": nothing gives {", ".join(gaps)} '
                        f'in "{part.message}"; use the option fill_in'
                    )

    def message(
        self, type_: str, payload: Any, envelope: dict[str, Any], id_: object
    ) -> str:
        """What a method sends."""
        message, role = self._sent(type_), self.role
        if isinstance(payload, dict):
            payload = given(payload)
        if message.info.whole_frame:
            frame = payload
            if id_ is not None and isinstance(frame, WireModel):
                frame = frame.model_dump(mode="json")
        else:
            tag = type_ if message.info.tag is None else message.info.tag
            frame = {role.sent.tag: tag, **self._envelope(message, envelope)}
            for key, keyword in role.required.items():
                if key not in frame and (
                    key in role.sent.envelope or message.info.returns_name
                ):
                    advice = f"is required: give {keyword}= to {role.name}() or using()"
                    raise WireError(advice, [key])
            if role.sent.payload is None:
                frame = payload | frame
            elif payload is not ABSENT:
                frame[role.sent.payload] = payload
        if id_ is not None and isinstance(frame, dict):
            frame[role.sent.id] = id_
        return encode(_check(message.frame, frame))

    # Only with replies.
    def answer(
        self, part: FollowUp, request: Received, value: Any, envelope: dict[str, Any]
    ) -> str:
        """A result or an item, from what a handler gave."""
        message = self._sent(part.message)
        frame = self._skeleton(part, request.json, envelope)
        if part.value is not None:
            path, returns = part.value, self._received(request.type).returns
            # A model needs no copy as plain data, which is slow, where any value may stand.
            as_it_is = part.takes_any and isinstance(value, WireModel)
            as_it_is = as_it_is and not self._fill_in
            value = _check(returns, value) if as_it_is else _dump(returns, value)
        else:
            key, whole = self.role.sent.payload, message.info.whole_frame
            path = (key,) if key and not whole else ()
            value = _dump(message.payload, value)
            frame = value if whole else frame
        if path or part.value is None or value is not None:
            flat = not path and isinstance(value, dict) and isinstance(frame, dict)
            frame = frame | value if flat else _with_value(frame, path, value)
        if part.id:
            frame = _with_value(frame, part.id, value_at(request.json, part.request_id))
        if self._fill_in:
            return self._finish(part, frame)
        # The value has been checked. It may hold what a decoder kept of a newer spec.
        try:
            return encode(_check_json(message.frame, frame))
        except WireError as error:
            raise _gap_in(part, frame) or error from None

    # Only with replies.
    def follow_up(
        self,
        part: FollowUp,
        request: Any,
        envelope: dict[str, Any],
        values: Mapping[Path, Any] = {},
    ) -> str:
        """An end, a refusal or a cancel, with `values` at their paths."""
        frame = self._skeleton(part, request, envelope)
        for path, value in {
            part.id: value_at(request, part.request_id),
            **values,
        }.items():
            frame = _with_value(frame, path, value) if path else frame
        return self._finish(part, frame)

    # Only with replies.
    def _finish(self, part: FollowUp, frame: Any) -> str:
        if self._fill_in:
            self._fill_in(part.message, frame := deepcopy(frame))
        try:
            return encode(_check(self._sent(part.message).frame, frame))
        except WireError as error:
            raise _gap_in(part, frame) or error from None

    # Only with replies.
    def refusal(
        self, request: Any, code: object, text: str, envelope: dict[str, Any]
    ) -> str:
        """A bad request may have an id or an envelope that cannot be repeated."""
        part = self.role.refusal
        assert part is not None
        values = {part.code: code, part.text: text}
        ids = (value_at(request, part.request_id), None)
        forms = [(request, values), *((None, values | {part.id: id_}) for id_ in ids)]
        if self._fill_in:
            # It may number the frames, so it is spared those that would not be sent.
            unfilled = self.filled_by(None)
            for source, each in forms:
                with suppress(WireError):
                    unfilled.follow_up(part, source, envelope, each)
                    forms.insert(0, (source, each))
                    break
        faults: list[WireError] = []
        for source, each in forms:
            try:
                return self.follow_up(part, source, envelope, each)
            except WireError as error:
                faults.append(error)
        raise faults[0]

    # Only with replies.
    def _skeleton(self, part: FollowUp, request: Any, envelope: dict[str, Any]) -> Any:
        message = self._sent(part.message)
        frame, id_key = part.skeleton, self.role.sent.id
        if not message.info.whole_frame:
            frame = frame | self._envelope(message, envelope)
        if id_key in envelope and id_key in frame:
            frame = frame | {id_key: envelope[id_key]}
        if part.copied and isinstance(request, dict):
            frame = frame | {key: request[key] for key in part.copied if key in request}
        return frame

    def _envelope(self, message: _Message, values: dict[str, Any]) -> dict[str, Any]:
        if message.info.returns_name:
            return values
        return {
            key: value
            for key, value in values.items()
            if key in self.role.sent.envelope
        }

    def read(self, raw: str | bytes, with_json: bool) -> Received:
        """Decoding is quicker without the frame's JSON, but ids and results are read from that."""
        if self.binary and not isinstance(raw, str):
            return Received(self.binary.type, bytes(raw), ABSENT, raw)
        json, is_json = parse(raw) if with_json else (ABSENT, False)
        token = KNOWN_JSON.set(is_json)
        try:
            frame = self._decode(json if type(json) is dict else raw)
        except WireError as error:
            error.raw = raw
            return Received(error.type, error, json, raw)
        finally:
            KNOWN_JSON.reset(token)
        return Received(self._types.get(type(frame).__name__), frame, json, raw)

    # Only with replies.
    def result(self, request: str, part: FollowUp, reply: Received) -> Any:
        """The shared result's value, or the payload of any other answer."""
        if part.value is not None:
            path, validator = part.value, self._sent(request).returns
            value = value_at(reply.json, path)
        else:
            message, layout = self._received(part.message), self.role.received
            path, validator, value = (), message.payload, reply.json
            if not message.info.whole_frame and layout.payload:
                value = value.get(layout.payload)
                # A payload that is left out is empty.
                empty = layout.payload not in reply.json or isinstance(
                    validator.type, type
                )
                value = {} if value is None and empty else value
            elif not message.info.whole_frame:
                head = (layout.tag, *layout.envelope)
                value = {key: each for key, each in value.items() if key not in head}
        try:
            return _check_json(validator, value)
        except WireError as inner:
            fault = WireError(inner.reason, (*path, *inner.path))
        fault.type, fault.raw = reply.type, reply.raw
        raise fault

    # Only with replies.
    def malformation(self, bad: Received) -> str | None:
        """Why a frame is no message. None for a notification or a reply, which get no answer."""
        layout, json = self.role.received, bad.json
        if json is ABSENT:
            return "json"
        if not self.has_tag(json):
            return None if self._looks_like_reply(json) else "frame"
        if layout.id in layout.request_only and layout.id not in json:
            return None
        if bad.type is None:
            # A reader that keeps unknown types has found the fault in the envelope.
            faulty = self._reading.unknown_type and isinstance(bad.frame, WireError)
            return "frame" if faulty else "type"
        exchange = self.role.theirs.get(bad.type)
        if not (exchange and exchange.refusal):
            return None
        head = (*layout.envelope, *layout.request_only)
        key = bad.frame.path[0] if bad.frame.path else layout.payload
        whole = self._received(bad.type).info.whole_frame
        inside = whole or layout.payload in (key, None)
        return "payload" if inside and key not in head else "frame"

    # Only with replies.
    def has_tag(self, json: Any) -> bool:
        tag = value_at(json, (self.role.received.tag,))
        return type(tag) is (int if self._reading.integer_tags else str)

    # Only with replies.
    def _looks_like_reply(self, json: Any) -> bool:
        result, refusal = self._replies.result, self._replies.refusal
        paths = (result and result.value, refusal and (refusal.code or refusal.text))
        return isinstance(json, dict) and any(
            path and path[0] in json for path in paths
        )


def _gap_in(part: FollowUp, frame: Any) -> WireError | None:
    advice = f'is required in "{part.message}"; set it with the option fill_in'
    gaps = (path for path in part.gaps if value_at(frame, path) is None)
    return next((WireError(advice, path) for path in gaps), None)


def refuses(exchange: Exchange, frame: Received) -> bool:
    """One message may be both the answer and the refusal. It refuses if it has a code or a text."""
    part = exchange.refusal
    if not part or frame.type != part.message:
        return False
    answers = (exchange.result, exchange.item, exchange.end)
    if not any(each and each.message == part.message for each in answers):
        return True
    return (
        bool(mark := part.code or part.text) and value_at(frame.json, mark) is not None
    )


def refused(request: str, exchange: Exchange, reply: Received) -> Refused:
    part = exchange.refusal
    assert part is not None
    code, text = (
        value_at(reply.json, path) if path else None for path in (part.code, part.text)
    )
    error = Refused(code, text or "")
    error.command, error.frame = request, reply.frame
    return error


def given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not ABSENT}


def with_extra(
    values: dict[str, Any], extra: Mapping[str, Any] | None
) -> dict[str, Any]:
    """A key of `extra` that the spec has come to name counts, unless its keyword is given too."""
    for key, value in (extra or {}).items():
        if values.get(key) is None or values[key] is ABSENT:
            values[key] = value
    return values


def value_at(value: Any, path: Path) -> Any:
    for key in path:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value


def _with_value(frame: Any, path: Path, value: Any) -> Any:
    """A copy, since the skeletons are used again."""
    if not path:
        return value
    key = path[0]
    if path[1:]:
        value = _with_value(value_at(frame, (key,)), path[1:], value)
    if isinstance(frame, list):
        return [*frame[: int(key)], value, *frame[int(key) + 1 :]]
    return {**(frame or {}), key: value}


def _check(validator: Deferred, value: Any, context: object = None) -> Any:
    try:
        return validator.validate(value, context=context)
    except ValidationError as error:
        raise explain(error) from None


def _check_json(validator: Deferred, value: Any) -> Any:
    token = KNOWN_JSON.set(True)
    try:
        return _check(validator, value, UNKNOWN_VALUES)
    finally:
        KNOWN_JSON.reset(token)


def _dump(validator: Deferred, value: Any) -> Any:
    """Checks a program's value, and gives its JSON."""
    value = _check(validator, value)
    try:
        return validator.adapter.serializer.to_python(
            value, mode="json", warnings="error"
        )
    except PydanticSerializationError as error:
        raise WireError(f"cannot be written: {error}") from None


def parse(raw: str | bytes) -> tuple[Any, bool]:
    """The frame's value, and whether all of it is certainly JSON.

    A frame with NaN is bad, but is parsed all the same, so that the call with its id can fail.
    """
    for allow_inf_nan in (False, True):
        try:
            value = from_json(raw, allow_inf_nan=allow_inf_nan)
        except (ValueError, TypeError):
            continue
        return value, not (allow_inf_nan or _may_overflow(raw))
    return ABSENT, False


def _may_overflow(raw: str | bytes) -> bool:
    """The parser reads 1e999 as infinity. That takes a 3-digit exponent, or over 200 digits."""
    text = (raw.encode() if isinstance(raw, str) else raw).translate(_DIGITS_AS_ZEROS)
    return b"0e000" in text or b"0" * 200 in text
