"""What a client does for any command: build its frame, and read its reply."""

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from pydantic_core import ValidationError

from ..base import WireModel
from ..codec import encode
from ..errors import WireError, explain
from ..exactness import JsonValue
from ..leniency import UNKNOWN_VALUES
from ..registry import COMMAND_READING, COMMANDS, REPLIES
from ..scalars import KNOWN_JSON
from ..validators import Deferred
from ._errors import BaseRefused
from ._ids import Ids
from ._session import Reply, Session, value_at

if TYPE_CHECKING:
    from ..frames import AnyEvent


class _Absent:
    def __repr__(self) -> str:
        return "ABSENT"


ABSENT: Any = _Absent()
"""The default of a keyword whose None is a value: the key is left out, or left as it was."""

_COMMANDS: Any = COMMANDS


@dataclass(frozen=True)
class Layout:
    """What stands around the payload of a command that has a tag."""

    payload: str | None
    """The payload's key. None if frames are flat."""
    filled: Mapping[str, Any]
    """The required envelope values that need not be given: constants, and nulls."""
    required: Mapping[str, str]
    """The envelope values that the program must give: their keywords, by wire name."""
    request_only: Collection[str] = ()
    """The envelope's keys that only a command with `returns` has."""


class BaseClient:
    _layout: ClassVar[Layout]
    _refused: ClassVar[type[BaseRefused]]

    def __init__(
        self, session: Session, timeout: float | None, envelope: dict[str, Any]
    ) -> None:
        self._session, self._timeout = session, timeout
        self._envelope = {**self._layout.filled, **_given(envelope)}

    async def __aenter__(self) -> Self:
        self._session.entered += 1
        self._session.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._session.entered -= 1
        if not self._session.entered:
            await self._session.close()

    async def aclose(self) -> None:
        """Stops reading, as leaving `async with` does. The connection is yours to close."""
        await self._session.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> "AnyEvent":
        self._session.start()
        return cast("AnyEvent", await self._session.events.get())

    def _using(self, timeout: float | None, envelope: dict[str, Any]) -> Self:
        other = copy(self)
        other._timeout = self._timeout if timeout is ABSENT else timeout
        other._envelope = self._envelope | _given(envelope)
        return other

    async def _send(self, command: str, payload: Any, ids: Ids | None = None) -> Any:
        id_ = None if ids is None else self._session.new_id(ids)
        text = self._write(command, payload, id_)
        await self._session.exchange(command, text, self._timeout)
        return id_

    async def _call(self, command: str, payload: Any, ids: Ids) -> Any:
        id_ = self._session.new_id(ids)
        text = self._write(command, payload, id_)
        reply = await self._session.exchange(command, text, self._timeout, id_)
        return self._result(command, reply)

    def _write(self, command: str, payload: Any, id_: object) -> str:
        info, layout = _COMMANDS[command], self._layout
        if isinstance(payload, dict):
            payload = _given(payload)
        if info.whole_frame:
            frame = payload
            if id_ is not None and isinstance(frame, WireModel):
                frame = frame.model_dump(mode="json")
        else:
            left_out = () if info.returns_name else layout.request_only
            for key, keyword in layout.required.items():
                if key not in self._envelope and key not in left_out:
                    advice = f"is required: give {keyword}= to Client() or using()"
                    raise WireError(advice, [key])
            tag = command if info.tag is None else info.tag
            frame = {COMMAND_READING.tag: tag, **self._envelope}
            for key in left_out:
                frame.pop(key, None)
            if layout.payload is None:
                frame = payload | frame
            elif payload is not ABSENT:
                frame[layout.payload] = payload
        if id_ is not None and isinstance(frame, dict):
            frame[REPLIES.id] = id_
        try:
            return encode(_frame(command).validate(frame))
        except ValidationError as error:
            raise explain(error) from None

    def _result(self, command: str, reply: Reply) -> Any:
        result, refusal = REPLIES.result, REPLIES.refusal
        assert result is not None
        if refusal and reply.type == refusal.message:
            mark = value_at(reply.json, refusal.code or refusal.text or ())
            if mark is not None or refusal.message != result.message:
                code = mark if refusal.code else None
                raise self._refused(command, code, reply.frame)
        value = value_at(reply.json, result.value)
        # Decoding the reply has shown that all of it is JSON.
        token = KNOWN_JSON.set(True)
        try:
            return _returns(command).validate(value, context=UNKNOWN_VALUES)
        except ValidationError as error:
            inner = explain(error)
        finally:
            KNOWN_JSON.reset(token)
        fault = WireError(inner.reason, (*result.value, *inner.path))
        fault.type, fault.raw = reply.type, reply.raw
        raise fault


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not ABSENT}


@cache
def _frame(command: str) -> Deferred:
    return Deferred(_COMMANDS[command].frame)


@cache
def _returns(command: str) -> Deferred:
    info = _COMMANDS[command]
    return Deferred(info.returns if info.returns_name else JsonValue)
