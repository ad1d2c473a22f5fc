"""The simulated language model: what it is shown, and what it may answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from pinecall_wire import ToolResult, ToolSpec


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
    """A view of the items that an append-only list has now. It saves a copy at each step."""

    def __init__(self, items: list[Said | ToolResult]) -> None:
        self._items = items
        self._indexes = range(len(items))

    def __len__(self) -> int:
        return len(self._indexes)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self._items[each] for each in self._indexes[index]]
        return self._items[self._indexes[index]]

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


def fixed_reply_model(request: ModelRequest) -> Step:
    return "Understood, one moment please."
