"""One call, from the side of everybody but the app."""

from typing import Any

import pinecall_wire as wire

from ..core import app_data, codes, commands, ending, room, starting, turns, vendors
from ..core.cast import Step
from ..core.life import OPEN, STARTED, TRANSITIONS, Phase
from ..core.participants import CALLER
from ..core.refusals import Impossible
from ..core.state import Call, Stage
from .frames import Frames


class SimulatedCall:
    def __init__(self, call: Call) -> None:
        self._call = call
        self.id = call.id
        self.agent = call.agent.slug

    @property
    def log(self) -> Frames:
        return Frames.decode(self._call.log.entries)

    @property
    def phase(self) -> Phase:
        return self._call.phase

    @property
    def tones(self) -> str:
        """What the app has played down the line."""
        return "".join(self._call.tones_sent)

    def answer(self) -> None:
        """Starts a call that was left ringing."""
        starting.start(self._in(frozenset({Phase.RINGING})))

    def script(self, *steps: Step) -> None:
        """The model's next steps on this call, ahead of the simulator's `model`."""
        call = self._in(OPEN)
        for step in steps:
            if isinstance(step, str):
                _require_utterance(step)
            else:
                wire.ToolCall(call_id="", name=step.name, arguments={**step.arguments})
        call.script.extend(steps)

    def say(self, text: str, *then: Step) -> None:
        """The caller says or types this. `then` scripts what the model does about it."""
        call = self._in(STARTED)
        _require_utterance(text)
        self.script(*then)
        turns.hear(call, text)

    def interrupt(self, text: str, after_words: int = 1) -> None:
        """The caller will say this over the first reply that goes on past so many words."""
        call = self._in(OPEN)
        _require_utterance(text)
        call.cut_in = (after_words, lambda: turns.hear(call, text))

    def press(self, keys: str) -> None:
        call = self._in(STARTED)
        if not call.spoken:
            raise Impossible("a written conversation has no keypad")
        if not set(keys) <= set(codes.KEYS):
            raise Impossible(f"a keypad has only the keys {codes.KEYS}")
        for key in keys:
            codes.press(call, key)

    def use_tool(self, name: str, /, **arguments: Any) -> str:
        """The model calls a tool. Returns the `call_id` that the app must answer."""
        return turns.use_tool(self._in(STARTED), name, arguments)

    def send_event(self, name: str, /, **data: Any) -> None:
        """The caller's page sends an event that the agent declared."""
        event = wire.EventReceived(name=name, data=data, source="participant", identity=CALLER)
        app_data.receive(self._in(STARTED), event)

    def supervise(self, verb: str, by: str = "supervisor", **fields: Any) -> int:
        """A supervisor sends a verb. Returns its entry's `seq`, or raises a `Refusal`."""
        command: dict[str, Any] = {"by": {"id": by}, "verb": {"verb": verb, **fields}}
        seq = self._call.log.last_seq + 1
        commands.act_on(self._call, wire.SupervisorVerb(**command))
        return seq

    def vendor_fails(self, stage: Stage) -> None:
        vendors.switch(self._in(STARTED), stage, up=False)

    def vendor_returns(self, stage: Stage) -> None:
        vendors.switch(self._in(STARTED), stage, up=True)

    def report(self, payload: wire.WireModel) -> None:
        """Logs an event that is not simulated, such as `AvatarMetrics` or `MemoryOps`."""
        if type(payload) in TRANSITIONS:
            raise Impossible("the gateway alone writes the entries of a call's life")
        self._in(STARTED).write(payload)

    def leave(self, identity: str) -> None:
        """A participant leaves the room of their own accord."""
        room.depart(self._in(STARTED), identity, "client_initiated", "caller")

    def hang_up(self) -> None:
        ending.party_left(self._in(OPEN), "caller")

    def _in(self, phases: frozenset[Phase]) -> Call:
        if self._call.phase not in phases:
            raise Impossible(f"the call {self.id} is {self._call.phase.replace('_', ' ')}")
        return self._call


def _require_utterance(text: str) -> None:
    """Checked up front, so that no exchange is left half logged."""
    wire.UserTranscript(text=text, final=True)
    turns.require_sayable(text)
