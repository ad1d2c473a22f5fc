"""What `metrics` and `vendors` remember of a call."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Stage: TypeAlias = Literal["llm", "stt", "tts"]
"""A step of the voice pipeline: language model, speech to text, or text to speech."""


@dataclass(eq=False)
class Vendor:
    provider: str
    model: str
    up: bool = True


@dataclass(eq=False)
class Meter:
    vendors: dict[Stage, Vendor] = field(default_factory=dict)
    usage: dict[tuple[Stage, str, str], Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    """By stage, provider and model."""
    interruptions: int = 0
