"""What `app_data` remembers of a call."""

from dataclasses import dataclass, field
from typing import Any

import pinecall_wire as wire


@dataclass(eq=False)
class AppData:
    state: dict[str, Any] = field(default_factory=dict)
    fresh_event: wire.StateCauseEvent | None = None
    prompt: dict[str, str] = field(default_factory=dict)
