"""What the gateway remembers of one call. The modules beside this one hold the rules."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import pinecall_wire as wire

from .cast import Said, Step
from .clock import Timer
from .life import TRANSITIONS, Phase
from .logs import Entry, Log
from .world import Agent, Holding, Socket, World

Stage: TypeAlias = Literal["llm", "stt", "tts"]
Action: TypeAlias = Callable[[], object]


@dataclass(eq=False)
class RunningTool:
    name: str
    entry: Entry
    timer: Timer
    then: Action
    asked: list[Socket] = field(default_factory=list)


@dataclass(eq=False)
class Speech:
    """One reply of the agent's, waiting its turn or being played."""

    id: str
    text: str
    interruptible: bool = True
    from_model: bool = False
    aloud: bool = False
    deltas: list[str] = field(default_factory=list)
    played: int = 0
    started_at: float | None = None
    timer: Timer | None = None


@dataclass(eq=False)
class Participant:
    kind: wire.ParticipantKind
    has_microphone: bool = True


@dataclass(eq=False)
class Vendor:
    provider: str
    model: str
    up: bool = True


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
    started: wire.CallStarted | None = None
    timers: set[Timer] = field(default_factory=set)

    # What the app has set.
    last_command: tuple[str | None, str | None] = (None, None)
    """Its type and id, which an error must repeat even when it comes later."""
    state: dict[str, Any] = field(default_factory=dict)
    fresh_event: wire.StateCauseEvent | None = None
    prompt: dict[str, str] = field(default_factory=dict)
    offered_tools: list[wire.ToolSpec] | None = None
    running_tools: dict[str, RunningTool] = field(default_factory=dict)

    # The line and the room.
    held: bool = False
    muted: bool = False
    attention: Timer | None = None
    supervisor: wire.Supervisor | None = None
    transferring: bool = False
    transferee: str | None = None
    room: dict[str, Participant] = field(default_factory=dict)
    tones_sent: str = ""

    # The code.
    claimed: str | None = None
    claim_tries: int = 0
    keyed: list[tuple[float, str]] = field(default_factory=list)

    # The conversation.
    history: list[Said | wire.ToolResult] = field(default_factory=list)
    """Only ever added to, since each `History` is a view of it."""
    turns: int = 0
    tokens_so_far: int = 0
    agent_state: wire.AgentState | None = None
    speeches: deque[Speech] = field(default_factory=deque)
    at_start: deque[Action] = field(default_factory=deque)
    unheard: deque[Action] = field(default_factory=deque)
    """The caller's turns, which wait for a reply that cannot be interrupted."""
    when_quiet: deque[Action] = field(default_factory=deque)
    playing: bool = False
    hanging_up: bool = False
    whispers: list[str] = field(default_factory=list)
    usage: dict[tuple[Stage, str, str], Counter[str]] = field(default_factory=dict)
    interruptions: int = 0

    # What the test has arranged.
    script: deque[Step] = field(default_factory=deque)
    seconds_per_word: float = 0
    cut_in: tuple[int, Action] | None = None
    vendors: dict[Stage, list[Vendor]] = field(default_factory=dict)

    def write(self, payload: wire.WireModel, ephemeral: bool | None = None) -> Entry:
        """Logs an entry, sends it to the serving socket, and takes the transition that it marks."""
        if moves := TRANSITIONS.get(type(payload)):
            self.phase = moves[self.phase]
            self.log.sealed = self.phase is Phase.SEALED
        entry = self.log.write(payload, ephemeral)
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

    @property
    def handed_to_a_person(self) -> bool:
        return self.supervisor is not None or self.transferee is not None

    @property
    def model_may_answer(self) -> bool:
        return not self.handed_to_a_person and self.attention is None
