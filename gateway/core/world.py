"""What the gateway remembers beyond one call: sockets, agents, and what the org shares."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias
from weakref import WeakValueDictionary

import pinecall_wire as wire

from .cast import FarEnd, Judge, Model, agreeable_model
from .clock import Clock, Timer
from .ids import Ids
from .logs import Entry, Log

if TYPE_CHECKING:
    from .call import Call

ENV: Final = "production"
ConsentKind: TypeAlias = Literal["express", "written", "opt_out"]


@dataclass(eq=False)
class World:
    clock: Clock
    ids: Ids
    random: Random
    keep_sealed: int
    agents: dict[str, Agent] = field(default_factory=dict)
    agent_logs: WeakValueDictionary[str, Log] = field(default_factory=WeakValueDictionary)
    """Also of unknown agents, for as long as somebody reads them."""
    route_holders: dict[str, set[Holding]] = field(default_factory=dict)
    calls: dict[str, Call] = field(default_factory=dict)
    """Those not yet sealed."""
    sealed: OrderedDict[str, Log] = field(default_factory=OrderedDict)
    consents: dict[str, list[Consent]] = field(default_factory=dict)
    far_ends: dict[str, FarEnd] = field(default_factory=dict)
    model: Model = agreeable_model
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
    world: World
    id: str
    deliver: Callable[[Entry], object]
    on_close: Callable[[], object]
    open: bool = True
    holdings: dict[str, Holding] = field(default_factory=dict)
    tools_owed: int = 0


@dataclass(eq=False)
class Agent:
    world: World
    slug: str
    log: Log
    config: wire.AgentConfig = field(default_factory=wire.AgentConfig)
    holdings: dict[Socket, Holding] = field(default_factory=dict)
    """Oldest registration first."""
    parked: dict[str, Call] = field(default_factory=dict)
    codes: dict[str, Timer] = field(default_factory=dict)
    dev_requests: dict[str, DevRequest] = field(default_factory=dict)

    def newest(self, willing: Callable[[wire.AgentRegister], bool]) -> Holding | None:
        """Of the sockets that are not draining."""
        newest_first = reversed(self.holdings.values())
        return next((h for h in newest_first if willing(h.terms) and not h.draining), None)

    @property
    def taker(self) -> Holding | None:
        """Who gets a call that names no socket."""
        return self.newest(lambda terms: terms.takes_unclaimed)


@dataclass(eq=False)
class Holding:
    """One socket's hold on one agent."""

    socket: Socket
    agent: Agent
    terms: wire.AgentRegister
    draining: bool = False
    calls: dict[str, Call] = field(default_factory=dict)

    def answer(self, payload: wire.WireModel) -> None:
        self.socket.deliver(self.agent.log.write(payload))


@dataclass(eq=False)
class DevRequest:
    socket: Socket
    timer: Timer
    settle: Callable[[dict[str, Any] | wire.DevRefusal], object]
