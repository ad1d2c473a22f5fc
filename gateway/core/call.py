"""What the gateway remembers of one call. The modules beside this one hold the rules."""

from dataclasses import dataclass, field
from typing import Any

import pinecall_wire as wire

from .app_data_state import AppData
from .cast import Action, Cues
from .clock import Timer
from .codes_state import Claim
from .line_state import Line
from .logs import Entry, Log
from .masking import Mask
from .metrics_state import Meter
from .phases import TRANSITIONS, Phase
from .room_state import Room, phone_leg
from .tools_state import Tools
from .turns_state import Conversation
from .world import Agent, Holding, World


@dataclass(eq=False)
class Call:
    world: World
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
    served_by: Holding | None = None
    opening: dict[str, Any] = field(default_factory=dict)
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
    cues: Cues = field(default_factory=Cues)

    def __post_init__(self) -> None:
        caller = phone_leg(self.far_end) if self.channel == "phone" else self.far_end
        self.room = Room(caller, agent=f"agent-{self.id.removeprefix('call_')}")

    def write(self, payload: wire.WireModel, ephemeral: bool | None = None) -> Entry:
        """Logs an entry, sends it to the serving socket, and takes the transition that it marks."""
        if moves := TRANSITIONS.get(type(payload)):
            self.phase = moves[self.phase]
            self.log.sealed = self.phase is Phase.SEALED
        entry = self.log.write(payload, ephemeral, self.mask.over(payload, self.config))
        if self.served_by:
            self.served_by.socket.deliver(entry)
        return entry

    def after(self, seconds: float, action: Action) -> Timer:
        """A timer that stops when the call ends."""

        def fire() -> None:
            self.timers.remove(timer)
            action()

        timer = self.world.clock.after(seconds, fire)
        self.timers.add(timer)
        return timer

    def cancel(self, timer: Timer) -> None:
        self.timers.discard(timer)
        self.world.clock.cancel(timer)

    def cancel_timers(self) -> None:
        while self.timers:
            self.world.clock.cancel(self.timers.pop())

    @property
    def now(self) -> float:
        return self.world.clock.now

    @property
    def listed_in(self) -> dict[str, "Call"]:
        """The calls of its socket or, with none, its agent's parked ones."""
        return self.served_by.calls if self.served_by else self.agent.parked

    @property
    def far_end(self) -> str:
        return self.from_ if self.direction == "inbound" else self.to
