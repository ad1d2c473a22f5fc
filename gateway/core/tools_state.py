"""What `tools` remembers of a call."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pinecall_wire as wire

from .clock import Timer
from .logs import Entry
from .shared_state import Socket


@dataclass(eq=False)
class RunningTool:
    name: str
    entry: Entry
    timer: Timer
    then: Callable[[wire.ToolResult], object]
    asked: list[Socket] = field(default_factory=list)


@dataclass(eq=False)
class Tools:
    offered: list[wire.ToolSpec] | None = None
    running: dict[str, RunningTool] = field(default_factory=dict)
    """By `call_id`, oldest first."""
