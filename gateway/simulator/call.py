"""`SimulatedCall`: a test acts as the caller, the model or a supervisor of one call."""

from collections.abc import Coroutine
from typing import Any

import pinecall_wire as wire

from ..core.app_data import app_data
from ..core.base.input_checks import checked_step, checked_text, validated_copy
from ..core.base.language_model import Step
from ..core.base.phases import OPEN, STARTED, TRANSITIONS, Phase
from ..core.base.refusals import BadShape, Impossible
from ..core.calls import ending, starting
from ..core.codes import codes
from ..core.conversation import turns
from ..core.dispatch import commands
from ..core.metrics import vendors
from ..core.metrics.state import Stage
from ..core.room import room
from ..core.state import Call
from . import waiting
from .frames import Frames


class SimulatedCall:
    def __init__(self, call: Call) -> None:
        self._call = call
        self.id = call.id
        self.agent = call.agent.slug
        self.caller_identity = call.room.caller
        self.agent_identity = call.room.agent

    @property
    def log(self) -> Frames:
        return Frames.decode(self._call.log.entries)

    @property
    def stored_log(self) -> Frames:
        """What a reader gets over HTTP."""
        return Frames.decode(list(self._call.log.after(0)))

    @property
    def phase(self) -> Phase:
        return self._call.phase

    @property
    def tones(self) -> str:
        """What the app has played down the line."""
        return self._call.line.tones_sent

    def until(
        self, type_: wire.EventType, timeout: float = waiting.TIMEOUT_S
    ) -> Coroutine[Any, Any, Any]:
        """Await the payload of the next entry of this type since the latest `say`."""
        return waiting.until(self._call.log, type_, timeout, lambda entry: entry.frame.data)

    def answer(self) -> None:
        """Starts a call that was left ringing."""
        starting.start(self._require_phase(frozenset({Phase.RINGING})))

    def script(self, *steps: Step) -> None:
        """The model's next steps on this call, ahead of the function given to `use_model`."""
        self._require_phase(OPEN).script.steps.extend([checked_step(step) for step in steps])

    def say(self, text: str, *then: Step) -> None:
        """The caller says or types this. `then` scripts what the model does about it."""
        call = self._require_phase(STARTED)
        checked_text(text)
        self.script(*then)
        waiting.skip_to_end(call.log)
        turns.hear(call, text)

    def interrupt(self, text: str, after_words: int = 1) -> None:
        """The caller will say this over the first reply that goes on past so many words."""
        call = self._require_phase(OPEN)
        checked_text(text)
        if not isinstance(after_words, int) or after_words < 0:
            raise Impossible(f"{after_words!r} is not a number of words")
        call.script.interruption = (after_words, lambda: turns.hear(call, text))

    def press(self, keys: str) -> None:
        call = self._require_phase(STARTED)
        if not call.spoken:
            raise Impossible("a written conversation has no keypad")
        if not set(keys) <= set(codes.KEYS):
            raise Impossible(f"a keypad has only the keys {codes.KEYS}")
        for key in keys:
            codes.press(call, key)

    def use_tool(self, name: str, /, **arguments: Any) -> str:
        """The model calls a tool. Returns the `call_id` that the app must answer."""
        return turns.use_tool(self._require_phase(STARTED), name, arguments)

    def send_event(self, name: str, /, **data: Any) -> None:
        """The caller's page sends an event that the agent declared."""
        event = wire.EventReceived(
            name=name, data=data, source="participant", identity=self._call.room.caller
        )
        app_data.receive(self._require_phase(STARTED), validated_copy(event))

    def supervise(self, verb: str, by: str = "supervisor", **fields: Any) -> int:
        """A supervisor sends a verb. Returns its entry's `seq`, or raises a `Refusal`."""
        command: dict[str, Any] = {"by": {"id": by}, "verb": {"verb": verb, **fields}}
        try:
            checked = wire.SupervisorVerb(**command)
        except ValueError as error:
            raise BadShape(str(error)) from None
        return self.send_verb(checked)

    def send_verb(self, command: wire.SupervisorVerb) -> int:
        """Like `supervise`, for a verb that is already a model."""
        seq = self._call.log.last_seq + 1
        self._call.last_command = "supervisor.verb", None
        commands.act_on(self._call, command)
        return seq

    def vendor_fails(self, stage: Stage) -> None:
        vendors.switch(self._require_phase(STARTED), stage, up=False)

    def vendor_returns(self, stage: Stage) -> None:
        vendors.switch(self._require_phase(STARTED), stage, up=True)

    def report(self, payload: wire.WireModel) -> None:
        """Logs an event that is not simulated, such as `AvatarMetrics` or `MemoryOps`."""
        if type(payload) in TRANSITIONS:
            raise Impossible(
                "this event changes the call's phase, so only the gateway may write it"
            )
        self._require_phase(STARTED).write(validated_copy(payload))

    def leave(self, identity: str) -> None:
        """A participant leaves the room of their own accord."""
        room.depart(self._require_phase(STARTED), identity, "client_initiated", "caller")

    def hang_up(self) -> None:
        ending.caller_hangs_up(self._require_phase(OPEN))

    def _require_phase(self, phases: frozenset[Phase]) -> Call:
        if self._call.phase not in phases:
            raise Impossible(f"the call {self.id} is {self._call.phase.replace('_', ' ')}")
        return self._call
