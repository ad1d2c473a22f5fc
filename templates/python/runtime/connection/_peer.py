"""What `Client` and `Server` share, beside the methods that the spec gives them."""

import inspect
from collections.abc import AsyncGenerator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from copy import copy
from difflib import get_close_matches
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from ..transports import Transport
from ._frames import ABSENT, Frames, given
from ._inbox import Inbox
from ._session import Session

_Frame = TypeVar("_Frame", covariant=True)
_Result = TypeVar("_Result", covariant=True)
_End = TypeVar("_End", covariant=True)


class Stream(Generic[_Frame, _Result, _End]):
    """Iterates over a stream's item frames. A refusal raises `Refused`, and a close `Closed`."""

    def __init__(self, result: _Result, items: Inbox) -> None:
        self._items = items
        self.result = result
        self.end: _End | None = None
        """The frame that ended the stream, once iteration has reached it."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> _Frame:
        try:
            return cast(_Frame, await self._items.get())
        except StopAsyncIteration as stop:
            self.end = stop.args[0] if stop.args else None
            raise


class Peer(Generic[_Frame]):
    _frames: ClassVar[Frames]

    def __init_subclass__(cls, **options: Any) -> None:
        """Refuses a handler that would never run."""
        super().__init_subclass__(**options)
        if "_frames" in vars(cls):
            return
        role = cls._frames.role
        generated = next(each for each in cls.__mro__ if "_frames" in vars(each))
        # `on_error` is also a natural name for what is given as that option.
        known = {*role.handlers, *vars(generated), "on_error"}
        for name in dir(cls):
            if (
                name.startswith("on_")
                and name not in known
                and callable(method := getattr(cls, name))
            ):
                near = get_close_matches(name, role.handlers, 1, 0.85)
                near += [
                    each
                    for each in role.handlers
                    if each.endswith(name.removeprefix("on"))
                ]
                # Clients were subclassed before they had handlers, and may have such methods.
                is_async = inspect.iscoroutinefunction(
                    method
                ) or inspect.isasyncgenfunction(method)
                if role.name == "Server" or (near and is_async):
                    hint = f"did you mean {near[0]}?" if near else "rename it"
                    raise TypeError(
                        f"{cls.__name__}.{name} is no message's handler; {hint}"
                    )

    def _open(self, session: Session, envelope: dict[str, Any]) -> None:
        role = self._frames.role
        self._session, self._timeout = session, session.timeout
        self._envelope = session.answers.envelope = {**role.filled, **given(envelope)}
        names = (
            name for name in role.handlers if callable(getattr(type(self), name, None))
        )
        session.handlers = {role.handlers[name]: getattr(self, name) for name in names}
        # Only with replies.
        session.answers.check_gaps(session.handlers)

    @classmethod
    @asynccontextmanager
    async def _owning(
        cls,
        transport: AbstractAsyncContextManager[Transport],
        options: Mapping[str, Any],
    ) -> AsyncGenerator[Self, None]:
        make: Any = cls
        async with transport as socket, make(socket, **options) as peer:
            yield peer

    @classmethod
    async def _serve(
        cls, transport: AbstractAsyncContextManager[Any], options: Mapping[str, Any]
    ) -> None:
        async with cls._owning(transport, options) as server:
            await server._session.run()

    async def __aenter__(self) -> Self:
        self._session.entered += 1
        self._session.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._session.entered -= 1
        if not self._session.entered:
            await self._session.close()

    async def aclose(self) -> None:
        """Stops reading, as leaving `async with` does. A socket that you gave is yours to close."""
        await self._session.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> _Frame:
        return cast(_Frame, await self._session.next_event())

    def _using(self, timeout: float | None, envelope: dict[str, Any]) -> Self:
        other = copy(self)
        other._timeout = self._timeout if timeout is ABSENT else timeout
        other._envelope = self._envelope | given(envelope)
        return other

    def _send(self, type_: str, payload: Any) -> Any:
        return self._session.send(type_, payload, self._envelope, self._timeout)

    async def _send_binary(
        self, type_: str, data: bytes | bytearray | memoryview
    ) -> None:
        await self._session.write(type_, bytes(memoryview(data)), self._timeout)

    # Only with streams.
    @asynccontextmanager
    async def _stream(
        self, type_: str, payload: Any
    ) -> AsyncGenerator[Stream[Any, Any, Any], None]:
        async with self._session.stream(
            type_, payload, self._envelope, self._timeout
        ) as opened:
            yield Stream(*opened)
