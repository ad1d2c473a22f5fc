"""What a run found."""

from collections import Counter
from dataclasses import dataclass, field

from ...model.types import Json
from .judging import Finding
from .run import Tally, Turn


@dataclass
class Failure:
    finding: Finding
    turns: list[Turn]
    effective: list[Turn]
    """The last turn, and those before it that were accepted."""
    frames: list[Json]
    """As they were sent, after the setup."""
    reproduced: bool | None = None
    """None if there was no time to try."""
    commands: list[str] = field(default_factory=list)
    """Each one that showed it."""


@dataclass
class Result:
    seed: int
    commands: list[str]
    ignored: dict[str, int]
    """How many findings each `--ignore` covered."""
    failures: list[Failure] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    notes: list[str] = field(default_factory=list)
    closes: Counter[str] = field(default_factory=Counter)
    """Those that stood for a refusal, by code."""
    muted: int = 0
    connections: int = 0
    seconds: float = 0

    @property
    def accepted_nothing(self) -> bool:
        return not +self.tally.accepted

    @property
    def passed(self) -> bool:
        return not self.failures and not self.accepted_nothing
