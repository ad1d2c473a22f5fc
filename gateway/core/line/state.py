"""What `line`, `supervision` and `transfers` remember of a call."""

from dataclasses import dataclass

import pinecall_wire as wire

from ..base.clock import Timer


@dataclass(eq=False)
class Line:
    held: bool = False
    muted: bool = False
    tones_sent: str = ""
    attention: Timer | None = None
    """Set while the call waits for a supervisor."""
    supervisor: wire.Supervisor | None = None
    transferee: str | None = None
    """The identity of the person who took a warm transfer."""

    @property
    def handed_to_a_person(self) -> bool:
        return self.supervisor is not None or self.transferee is not None

    @property
    def model_may_answer(self) -> bool:
        return not self.handed_to_a_person and self.attention is None
