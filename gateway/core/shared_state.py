"""The state that calls share: sockets, agents, consents, and what the test has set up."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias
from weakref import WeakValueDictionary

import pinecall_wire as wire

from .clock import Clock, Timer
from .ids import Ids
from .language_model import Model, fixed_reply_model
from .logs import Entry, Log

if TYPE_CHECKING:
    from .call import Call

ENV: Final = "production"
DialOutcome: TypeAlias = Literal["answers", "busy", "no_answer", "dial_failed"]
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

    def newest(self, accepts: Callable[[wire.AgentRegister], bool]) -> Registration | None:
        """The newest registration that is not draining, and whose options pass the test."""
        newest_first = reversed(self.registrations.values())
        return next((h for h in newest_first if accepts(h.options) and not h.draining), None)

    @property
    def default_registration(self) -> Registration | None:
        """The registration that gets a call which names no socket."""
        return self.newest(lambda options: options.takes_unclaimed)


@dataclass(eq=False)
class Registration:
    """One socket's registration of one agent."""

    socket: Socket
    agent: Agent
    options: wire.AgentRegister
    draining: bool = False
    calls: dict[str, Call] = field(default_factory=dict)

    def answer(self, payload: wire.WireModel) -> None:
        self.socket.deliver(self.agent.log.write(payload))


@dataclass(eq=False)
class DevRequest:
    socket: Socket
    timer: Timer
    settle: Callable[[dict[str, Any] | wire.DevRefusal], object]
