"""What outlasts a connection: its turns, the counts, and what all connections of a run share."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from ...errors import WiresmithError
from ...model.lifecycle import Life
from ...model.spec import Spec
from ...model.types import Json
from ...values.faults import Path
from .answering import FollowUps
from .cases import Referee
from .memory import Provenance
from .target import Target


@dataclass(frozen=True)
class Limits:
    examples: int = 1000
    """Random frames for each command, after the planned ones."""
    max_time: float = 22
    timeout: float = 2
    rate: float | None = None
    max_frame: int = 2**18

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not (0 < value <= 10**8 or (name, value) == ("examples", 0)):
                flag = name.replace("_", "-")
                raise WiresmithError(f"--{flag} must be above 0, and at most 100,000,000")


@dataclass(frozen=True, eq=False)
class Turn:
    """One command of a connection, as it can be played again on another."""

    frame: Json
    links: Mapping[Path, Provenance] = field(default_factory=dict)
    """The values that another connection must find anew."""
    made_from: str = ""
    """The command that an invalid frame is an edit of."""
    origin: object = field(default_factory=object)
    """The same for a turn and its simpler forms."""
    choices: dict[Hashable, int] = field(default_factory=dict)
    """How it answers and cancels. Filled in when it is first played."""


@dataclass
class Tally:
    sent: Counter[tuple[str, bool]] = field(default_factory=Counter)
    """By type, and whether valid."""
    accepted: Counter[str] = field(default_factory=Counter)
    refusals: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Of valid commands, by type and code."""
    invalid_refused: Counter[str] = field(default_factory=Counter)
    """By code."""
    events: Counter[str] = field(default_factory=Counter)
    states: set[str] = field(default_factory=set)
    answers: Counter[str] = field(default_factory=Counter)
    """By the type of the server's request."""
    cancels: Counter[str] = field(default_factory=Counter)
    tolerated: Counter[str] = field(default_factory=Counter)
    """Invalid commands that were carried out, where readers are tolerant."""


@dataclass
class Run:
    """What the connections of a run share."""

    spec: Spec
    target: Target
    referee: Referee
    limits: Limits
    rate: float
    probe: Json = None
    slowest: float = 0
    """The longest that a reply took, in seconds."""
    next_send: float = 0
    numbers: Iterator[int] = field(default_factory=lambda: count(1))
    """For ids. A server may show one connection the refusals of another."""
    lives: set[Life] = field(default_factory=set)
    """Every life that an event has named so far."""
    missed_landings: Counter[str] = field(default_factory=Counter)
    choices: Counter[Hashable] = field(default_factory=Counter)
    """How often each has been made."""

    @property
    def short_timeout(self) -> float:
        """A timeout that is enough for this server, going by its replies so far."""
        return min(self.limits.timeout, round(0.1 + 3 * self.slowest, 2))

    @cached_property
    def follow_ups(self) -> FollowUps:
        return FollowUps(self.spec, self.referee)
