"""What the gateway holds: sockets, agents and calls, which refer to each other."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any, Final, Literal, TypeAlias
from weakref import WeakValueDictionary

import pinecall_wire as wire

from .app_data.masking import Mask
from .app_data.state import AppData
from .base.clock import Action, Clock, Timer
from .base.ids import Ids
from .base.language_model import Model, fixed_reply_model
from .base.logs import Entry, Log
from .base.phases import TRANSITIONS, Phase
from .base.refusals import Refusal
from .codes.state import Claim
from .conversation.state import Conversation, Script
from .line.state import Line
from .metrics.state import Meter
from .room.state import Room, phone_leg
from .tools.state import Tools

ENV: Final = "production"
DialOutcome: TypeAlias = Literal["answers", "busy", "no_answer", "dial_failed"]
Opening: TypeAlias = wire.CallRinging | wire.CallDialing
ConsentKind: TypeAlias = Literal["express", "written", "opt_out"]


@dataclass(frozen=True)
class DialResult:
    """What happens to a dial, a transfer or an invitation, and after how long."""

    outcome: DialOutcome = "answers"
    after_s: float = 0


@dataclass(frozen=True)
class Judge:
    """Scores a call from its log. One that raises stays on the panel, and gives no verdict."""

    name: str
    decide: Callable[[list[wire.AnyEvent]], wire.ScoreVerdict]
    criteria: str = ""


@dataclass(eq=False)
class SharedState:
    clock: Clock
    ids: Ids
    random: Random
    keep_sealed: int
    agents: dict[str, Agent] = field(default_factory=dict)
    agent_logs: WeakValueDictionary[str, Log] = field(default_factory=WeakValueDictionary)
    """Includes the empty log of an unknown agent, for as long as a reader holds it."""
    number_owners: dict[str, set[Registration]] = field(default_factory=dict)
    calls: dict[str, Call] = field(default_factory=dict)
    """The calls that are not sealed yet."""
    sealed: OrderedDict[str, Log] = field(default_factory=OrderedDict)
    consents: dict[str, list[Consent]] = field(default_factory=dict)
    dial_results: dict[str, DialResult] = field(default_factory=dict)
    model: Model = fixed_reply_model
    judges: list[Judge] = field(default_factory=list)
    on_new_call: list[Callable[[Call], object]] = field(default_factory=list)

    def call_log(self, id_: str) -> Log | None:
        return self.calls[id_].log if id_ in self.calls else self.sealed.get(id_)


@dataclass(frozen=True)
class Consent:
    kind: ConsentKind
    source: str
    text: str | None
    evidence: str | None
    given_by: str | None
    call: str | None
    given_at: float


@dataclass(eq=False)
class Socket:
    shared: SharedState
    id: str
    deliver: Callable[[Entry], object]
    on_close: Callable[[], object]
    open: bool = True
    registrations: dict[str, Registration] = field(default_factory=dict)
    pending_tools: int = 0
    """How many tool calls it was sent that still have no result."""

    def send_unlogged(self, slug: str, payload: wire.WireModel) -> None:
        self.deliver(Log(self.shared.clock, slug, None).make_entry(payload))


@dataclass(eq=False)
class Agent:
    shared: SharedState
    slug: str
    log: Log
    config: wire.AgentConfig = field(default_factory=wire.AgentConfig)
    registrations: dict[Socket, Registration] = field(default_factory=dict)
    """Oldest registration first."""
    parked: dict[str, Call] = field(default_factory=dict)
    """Open calls that no socket serves."""
    codes: dict[str, Timer] = field(default_factory=dict)
    dev_requests: dict[str, DevRequest] = field(default_factory=dict)

    def newest(self, accepts: Callable[[Registration], bool]) -> Registration | None:
        """The newest registration that passes the test, and is not draining."""
        newest_first = reversed(self.registrations.values())
        return next((each for each in newest_first if accepts(each) and not each.draining), None)

    def registration_of(self, app: str | None) -> Registration | None:
        return self.newest(lambda each: each.socket.id == app)

    @property
    def default_registration(self) -> Registration | None:
        """The registration that gets a call which names no socket."""
        return self.newest(lambda each: each.options.takes_unclaimed)


@dataclass(eq=False)
class Registration:
    """One socket's registration of one agent."""

    socket: Socket
    agent: Agent
    options: wire.AgentRegister
    routes: list[wire.Route]
    draining: bool = False
    calls: dict[str, Call] = field(default_factory=dict)

    def answer(self, payload: wire.WireModel) -> None:
        self.socket.deliver(self.agent.log.write(payload))


@dataclass(eq=False)
class DevRequest:
    socket: Socket
    timer: Timer
    settle: Callable[[dict[str, Any] | wire.DevRefusal], object]


@dataclass(eq=False)
class Call:
    shared: SharedState
    id: str
    agent: Agent
    log: Log
    config: wire.AgentConfig
    opening: Opening
    """The first entry, which says who calls whom, and on which channel."""
    spoken: bool

    phase: Phase = Phase.NEW
    served_by: Registration | None = None
    start_fields: dict[str, Any] = field(default_factory=dict)
    """The fields of `call.started` that whoever opened the call chose."""
    started: wire.CallStarted | None = None
    deadline: Timer | None = None
    timers: set[Timer] = field(default_factory=set)
    last_command: tuple[str | None, str | None] = (None, None)
    """Its type and id, which an error must repeat even when it comes later."""
    owed: dict[object, Callable[[Refusal], wire.WireModel]] = field(default_factory=dict)
    """For each accepted command whose event is still to come, what to log if it cannot."""

    line: Line = field(default_factory=Line)
    conversation: Conversation = field(default_factory=Conversation)
    tools: Tools = field(default_factory=Tools)
    room: Room = field(init=False)
    app_data: AppData = field(default_factory=AppData)
    claim: Claim = field(default_factory=Claim)
    mask: Mask = field(default_factory=Mask)
    meter: Meter = field(default_factory=Meter)
    script: Script = field(default_factory=Script)

    def __post_init__(self) -> None:
        party = self.remote_party
        caller = phone_leg(party) if self.opening.channel == "phone" else party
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

    def owe(self, key: object) -> None:
        """The command being handled gets an error, unless `key` is taken out of `owed` first."""
        command = self.last_command
        self.owed[key] = lambda why: why.as_event(*command)

    def give_up(self, key: object, why: Refusal) -> None:
        if failure := self.owed.pop(key, None):
            self.write(failure(why))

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
    def owner_calls(self) -> dict[str, Call]:
        """The dict that holds this call: its registration's calls, or its agent's parked ones."""
        return self.served_by.calls if self.served_by else self.agent.parked

    @property
    def remote_party(self) -> str:
        return self.opening.from_ if type(self.opening) is wire.CallRinging else self.opening.to
