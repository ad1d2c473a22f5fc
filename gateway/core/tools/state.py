"""What `tools` remembers of a call."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pinecall_wire as wire

from ..base.clock import Action, Timer
from ..base.logs import Entry


@dataclass(eq=False)
class RunningTool:
    name: str
    entry: Entry
    timer: Timer
    then: Callable[[wire.ToolResult], object]
    on_end: list[Action] = field(default_factory=list)


@dataclass(eq=False)
class Tools:
    offered: list[wire.ToolSpec] | None = None
    running: dict[str, RunningTool] = field(default_factory=dict)
    """By `call_id`, oldest first."""
