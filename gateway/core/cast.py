"""The parts that a test plays: the model, far ends and judges."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from pinecall_wire import AnyEvent, ScoreVerdict, ToolResult, ToolSpec


@dataclass(frozen=True)
class UseTool:
    """The model's decision to call a tool."""

    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Said:
    by: Literal["caller", "agent"]
    text: str


@dataclass(frozen=True)
class ModelRequest:
    """All that the model sees when it is asked for its next step."""

    prompt: Mapping[str, str]
    """The blocks that the app has set, by name, in the declared order."""
    tools: Sequence[ToolSpec]
    history: Sequence[Said | ToolResult]
    instructions: str | None
    whispers: Sequence[str]


Step: TypeAlias = str | UseTool
Model: TypeAlias = Callable[[ModelRequest], Step]


def agreeable_model(request: ModelRequest) -> Step:
    return "Understood, one moment please."


FarEndOutcome: TypeAlias = Literal["answers", "busy", "no_answer", "dial_failed"]


@dataclass(frozen=True)
class FarEnd:
    """What happens to a dial, a transfer or an invitation, and after how long."""

    outcome: FarEndOutcome = "answers"
    after_s: float = 0


@dataclass(frozen=True)
class Judge:
    """Scores a call from its log. One that raises stays on the panel, and gives no verdict."""

    name: str
    decide: Callable[[list[AnyEvent]], ScoreVerdict]
    criteria: str = ""
