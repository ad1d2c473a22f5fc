"""Runs a `Gateway` in real time.

The core has only a virtual clock. Entering `with live` advances that clock to the present, which
fires the timers that are due. Leaving sets an asyncio alarm for the next timer. If a test jumps
ahead in time, the jump is added to the offset between the two clocks.
"""

import asyncio
import hmac
import secrets
import time
from collections.abc import Callable
from hashlib import sha256
from typing import TypeVarTuple

from aiohttp import web

from ..simulator.gateway import LOGGER, Gateway
from .default_model import tool_command_model

Arguments = TypeVarTuple("Arguments")


class Live:
    """Touch the gateway only inside `with live as gateway:`, and do not await in there."""

    def __init__(self, key: str, seed: int | None) -> None:
        self.key = key
        self.key_id = f"key_{sha256(key.encode()).hexdigest()[:8]}"
        # By default a restarted server must not reuse the ids that its clients remember.
        self._gateway = Gateway(secrets.randbits(64) if seed is None else seed, now=time.time())
        self._gateway.use_model(tool_command_model)
        self._clock = self._gateway.shared.clock
        self._loop = asyncio.get_running_loop()
        self._offset = self._clock.now - self._loop.time()
        self._entered_at = self._clock.now
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_at = 0.0
        self.failure: BaseException | None = None
        """The first exception from a timer or a socket's message, for the test to re-raise."""

    def __enter__(self) -> Gateway:
        now = self._loop.time() + self._offset
        while True:
            try:
                self._clock.advance_to(now)
                break
            except BaseException as error:
                # A timer that raises must not stop later timers, or fail the current request.
                self._failed(error)
        self._entered_at = self._clock.now
        return self._gateway

    def __exit__(self, *_: object) -> None:
        self._offset += self._clock.now - self._entered_at
        due = self._clock.next_due
        if due is not None and (self._alarm is None or due - self._offset < self._alarm_at):
            self.stop()
            self._alarm_at = due - self._offset
            self._alarm = self._loop.call_at(self._alarm_at, self._on_alarm)

    def attempt(self, step: Callable[[*Arguments], object], *arguments: *Arguments) -> None:
        """Runs a step and records any exception, even `pytest.fail` from a test's model."""
        with self:
            try:
                step(*arguments)
            except BaseException as error:
                self._failed(error)

    def log_token(self, call: str, view: str) -> str:
        subject = f"{view}:{call}".encode(errors="replace")
        return hmac.new(self.key.encode(), subject, sha256).hexdigest()

    def stop(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    def _failed(self, error: BaseException) -> None:
        LOGGER.error("a step of the gateway raised, and serving goes on", exc_info=error)
        self.failure = self.failure or error

    def _on_alarm(self) -> None:
        self._alarm = None
        with self:
            pass


LIVE = web.AppKey("live", Live)
