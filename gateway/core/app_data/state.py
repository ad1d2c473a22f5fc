"""What `app_data` remembers of a call."""

from dataclasses import dataclass, field
from typing import Any

import pinecall_wire as wire


@dataclass(eq=False)
class AppData:
    state: dict[str, Any] = field(default_factory=dict)
    causing_event: wire.StateCauseEvent | None = None
    """The last event received, until a turn, a tool call or a state change follows it."""
    prompt: dict[str, str] = field(default_factory=dict)
