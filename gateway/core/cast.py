"""The parts that a test plays: the model, far ends and judges."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from pinecall_wire import AnyEvent, ScoreVerdict, ToolResult, ToolSpec, WireModel, encode

from .clock import Clock
from .logs import Log
from .refusals import Impossible

Stage: TypeAlias = Literal["llm", "stt", "tts"]
Action: TypeAlias = Callable[[], object]


def require_one_of(value: object, literal: object) -> None:
    """A test's typo would otherwise surface in the middle of a call, or never."""
    if value not in (choices := get_args(literal)):
        raise Impossible(f"{value!r} is not one of {', '.join(choices)}")


def as_logged(payload: WireModel) -> Any:
    """A test's payload, read back. One entry that cannot be read would spoil its whole log."""
    name = type(payload).__name__
    try:
        encode(payload)  # Stricter than a log about lists and dicts that were changed in place.
        return Log(Clock(0), "", None).unlogged(payload).frame.data
    except KeyError:
        raise Impossible(f"{name} is not the payload of an event") from None
    except ValueError as error:
        raise Impossible(f"this {name} cannot be logged: {error}") from None


@dataclass(frozen=True)
class UseTool:
    """The model's decision to call a tool."""

    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Said:
    by: Literal["caller", "agent"]
    text: str


class History(Sequence[Said | ToolResult]):
    """A growing list as it is now. A copy would make each step cost more than the last."""

    def __init__(self, growing: list[Said | ToolResult]) -> None:
        self._growing = growing
        self._indexes = range(len(growing))

    def __len__(self) -> int:
        return len(self._indexes)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self._growing[each] for each in self._indexes[index]]
        return self._growing[self._indexes[index]]

    def __eq__(self, other: object) -> bool:
        return list(self) == other

    def __repr__(self) -> str:
        return repr(self[:])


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


class Cues:
    """What a call asks of whoever plays its caller and its model. These defaults do nothing."""

    seconds_per_word: float = 0

    def next_step(self) -> Step | None:
        """The model's next step, ahead of the world's `model`."""
        return None

    def interruption(self, words_played: int) -> Action | None:
        """What the caller does at this point of a reply."""
        return None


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
