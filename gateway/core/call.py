"""The state of one call, and the two ways to act on it: writing an entry and setting a timer."""

from dataclasses import dataclass, field
from typing import Any

import pinecall_wire as wire

from .app_data_state import AppData
from .clock import Action, Timer
from .codes_state import Claim
from .language_model import Step
from .line_state import Line
from .logs import Entry, Log
from .masking import Mask
from .metrics_state import Meter
from .phases import TRANSITIONS, Phase
from .room_state import Room, phone_leg
from .shared_state import Agent, Registration, SharedState
from .tools_state import Tools
from .turns_state import Conversation


class CallHooks:
    """Lets a test script a call's model and interruptions. These defaults do nothing."""

    seconds_per_word: float = 0

    def next_step(self) -> Step | None:
        """A scripted step, to use instead of asking the model."""
        return None

    def interruption(self, words_played: int) -> Action | None:
        """What the caller does at this point of a reply."""
        return None


@dataclass(eq=False)
class Call:
    shared: SharedState
    id: str
    agent: Agent
    log: Log
    config: wire.AgentConfig
    channel: wire.Channel
    direction: wire.Direction
    spoken: bool
    from_: str
    to: str
    caller: wire.Contact | None
    metadata: dict[str, Any] | None

    phase: Phase = Phase.NEW
    served_by: Registration | None = None
    start_fields: dict[str, Any] = field(default_factory=dict)
    """The fields of `call.started` that whoever opened the call chose."""
    started: wire.CallStarted | None = None
    deadline: Timer | None = None
    timers: set[Timer] = field(default_factory=set)
    last_command: tuple[str | None, str | None] = (None, None)
    """Its type and id, which an error must repeat even when it comes later."""

    line: Line = field(default_factory=Line)
    conversation: Conversation = field(default_factory=Conversation)
    tools: Tools = field(default_factory=Tools)
    room: Room = field(init=False)
    app_data: AppData = field(default_factory=AppData)
    claim: Claim = field(default_factory=Claim)
    mask: Mask = field(default_factory=Mask)
    meter: Meter = field(default_factory=Meter)
    hooks: CallHooks = field(default_factory=CallHooks)

    def __post_init__(self) -> None:
        caller = phone_leg(self.remote_party) if self.channel == "phone" else self.remote_party
        self.room = Room(caller, agent=f"agent-{self.id.removeprefix('call_')}")

    def write(self, payload: wire.WireModel, ephemeral: bool | None = None) -> Entry:
        """Logs an entry, sends it to the serving socket, and moves to the next phase, if any."""
        if moves := TRANSITIONS.get(type(payload)):
            self.phase = moves[self.phase]
            self.log.sealed = self.phase is Phase.SEALED
        entry = self.log.write(payload, ephemeral, self.mask.redact(payload, self.config))
        if self.served_by:
            self.served_by.socket.deliver(entry)
        return entry

    def after(self, seconds: float, action: Action) -> Timer:
        """A timer that stops when the call ends."""

        def fire() -> None:
            self.timers.remove(timer)
            action()

        timer = self.shared.clock.after(seconds, fire)
        self.timers.add(timer)
        return timer

    def cancel(self, timer: Timer) -> None:
        self.timers.discard(timer)
        self.shared.clock.cancel(timer)

    def cancel_timers(self) -> None:
        while self.timers:
            self.shared.clock.cancel(self.timers.pop())

    @property
    def now(self) -> float:
        return self.shared.clock.now

    @property
    def owner_calls(self) -> dict[str, "Call"]:
        """The dict that holds this call: its registration's calls, or its agent's parked ones."""
        return self.served_by.calls if self.served_by else self.agent.parked

    @property
    def remote_party(self) -> str:
        return self.from_ if self.direction == "inbound" else self.to
