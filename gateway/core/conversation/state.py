"""What `turns` and `speech` remember of a call."""

from collections import deque
from dataclasses import dataclass, field

import pinecall_wire as wire

from ..base.clock import Action, Timer
from ..base.language_model import Said, Step


@dataclass(eq=False)
class Speech:
    """One reply of the agent's, waiting its turn or being played."""

    id: str
    text: str
    interruptible: bool = True
    tokens: tuple[int, int] | None = None
    """The model's input and output tokens. None for text that is said verbatim."""
    aside: bool = False
    """A tool's announcement or read-back, after which the model's turn goes on."""
    dictated: bool = False
    """The words are a supervisor's."""
    aloud: bool = False
    deltas: list[str] = field(default_factory=list)
    played: int = 0
    started_at: float | None = None
    timer: Timer | None = None


@dataclass(eq=False)
class Script:
    """What a test has arranged for the call."""

    seconds_per_word: float = 0
    steps: deque[Step] = field(default_factory=deque)
    """These come before anything that the model would say."""
    interruption: tuple[int, Action] | None = None
    """After how many words the caller interrupts, and the action that does it."""


@dataclass(eq=False)
class Conversation:
    history: list[Said | wire.ToolResult] = field(default_factory=list)
    """Only ever added to, since each `History` is a view of it."""
    turns: int = 0
    tokens_so_far: int = 0
    agent_state: wire.AgentState | None = None
    caller_state: wire.UserState | None = None
    silence: Timer | None = None
    last_words: str = ""
    speeches: deque[Speech] = field(default_factory=deque)
    at_start: deque[Action] = field(default_factory=deque)
    caller_turns: deque[Action] = field(default_factory=deque)
    """The caller's turns, which wait for a reply that cannot be interrupted."""
    when_quiet: deque[Action] = field(default_factory=deque)
    playing: bool = False
    hanging_up: bool = False
    hangup_reason: str = ""
    whispers: list[str] = field(default_factory=list)
