"""Runs one handler, and sends what it gives, or a refusal. The session decides when."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Iterable
from contextlib import aclosing, suppress
from typing import Any, TypeAlias

from ..errors import WireError
from ..transports import Closed, Transport
from ._errors import Refused
from ._frames import Frames, Received
from ._ids import Ids
from ._role import NOTHING_FOLLOWS, Exchange, FollowUp

Envelope: TypeAlias = dict[str, Any]

_FAILED = "The request could not be carried out."


class _PeerGone(Exception):
    """An answer could not be sent. A handler's own `Closed` may be another connection's."""


class Answers:
    def __init__(
        self,
        frames: Frames,
        transport: Transport,
        log: logging.Logger,
        new_id: Callable[[Ids], Any],
        is_closed: Callable[[], bool],
        hang_up: Callable[[Closed], None],
    ) -> None:
        self._frames, self._role, self._transport = frames, frames.role, transport
        self._log, self._new_id, self._is_closed = log, new_id, is_closed
        self._hang_up = hang_up
        self.envelope: Envelope = {}

    # Only with replies.
    def check_gaps(self, handled: Iterable[str | None]) -> None:
        self._frames.check_gaps(handled, self.envelope)

    async def handle(self, handler: Callable[[Any], Any], request: Received) -> None:
        # Only with replies.
        exchange = self._role.theirs.get(request.type or "", NOTHING_FOLLOWS)
        try:
            outcome = handler(request.frame)
            # Only with streams.
            if exchange.item:
                await self._send_items(outcome, exchange, request)
                return
            outcome = await outcome if inspect.isawaitable(outcome) else outcome
            # Only with replies.
            if exchange.result:
                await self._answer(exchange.result, request, outcome)
            return
        except asyncio.CancelledError:
            # It may also come from a task that the handler awaited, and is then a failure.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            self._log.exception("the handler of %s failed", request.type)
        except Exception as error:
            if isinstance(error, _PeerGone) or (
                self._is_closed() and isinstance(error, Closed)
            ):
                return
            # Only with replies.
            if (
                isinstance(error, Refused)
                and error.frame is None  # The peer's refusals have one.
                and exchange.refusal
                and await self.refuse(request, error.code, error.message)
            ):
                return
            self._log.exception("the handler of %s failed", request.type)
        # Only with replies.
        await self.decline(request, self._role.failure_code, _FAILED)

    # Only with replies.
    async def decline(self, request: Received, code: object, text: str) -> None:
        """Refuses a request. Failing that, it ends the connection if silence would mislead."""
        exchange = self._role.theirs.get(request.type or "", NOTHING_FOLLOWS)
        if exchange.refusal and await self.refuse(request, code, text):
            return
        # A stream has no time limit, and the next answer with no id would be taken for this one.
        if exchange.item or (exchange.result and not exchange.result.id):
            self._hang_up(
                Closed(f"{request.type} could be neither answered nor refused")
            )
            # If this is the task that reads, it stops here.
            await asyncio.sleep(0)

    # Only with streams.
    async def _send_items(
        self, items: Any, exchange: Exchange, request: Received
    ) -> None:
        assert exchange.item
        # A handler with no `yield` can still refuse.
        items = await items if inspect.isawaitable(items) else items
        if not hasattr(items, "__aiter__"):
            raise TypeError("a stream's handler must be an `async def` that yields")
        part = exchange.result or exchange.item
        async with aclosing(items):
            async for value in items:
                await self._answer(part, request, value)
                part = exchange.item
                # A generator that never waits would keep its cancel from being read.
                await asyncio.sleep(0)
        if part is exchange.result:
            raise WireError("the handler must first yield the result")
        if exchange.end:
            await self._reply(
                self._frames.follow_up(
                    exchange.end, request.json, self._envelope(exchange.end)
                )
            )

    # Only with replies.
    async def _answer(self, part: FollowUp, request: Received, value: Any) -> None:
        await self._reply(
            self._frames.answer(part, request, value, self._envelope(part))
        )

    # Only with replies.
    async def refuse(self, request: Received, code: object, text: str) -> bool:
        """False if the spec allows no such refusal."""
        try:
            refusal = self._frames.refusal(
                request.json, code, text, self._envelope(self._role.refusal)
            )
        except WireError as error:
            self._log.warning("cannot refuse with %r: %s", code, error)
            return False
        except Exception:
            self._log.exception("cannot refuse with %r: fill_in failed", code)
            return False
        with suppress(_PeerGone):
            await self._reply(refusal)
        return True

    # Only with replies.
    def _envelope(self, part: FollowUp | None) -> Envelope:
        """Where every frame must be numbered, an answer gets an id of its own too."""
        key = self._role.sent.id
        if (
            part
            and key
            and (ids := self._role.ours[part.message].ids)
            and key in part.skeleton
        ):
            return self.envelope | {key: self._new_id(ids)}
        return self.envelope

    # Only with replies.
    async def _reply(self, text: str) -> None:
        try:
            await self._transport.send(text)
        except Closed as error:
            raise _PeerGone from error
