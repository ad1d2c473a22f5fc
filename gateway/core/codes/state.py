"""What `codes` remembers of a call."""

from dataclasses import dataclass, field


@dataclass(eq=False)
class Claim:
    code: str | None = None
    tries: int = 0
    keyed: list[tuple[float, str]] = field(default_factory=list)
    """The caller's latest digits, each with its time."""
