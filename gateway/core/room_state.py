"""What `room` and `participants` remember of a call."""

from dataclasses import dataclass, field

import pinecall_wire as wire


@dataclass(eq=False)
class Participant:
    kind: wire.ParticipantKind
    has_microphone: bool = True


@dataclass(eq=False)
class Room:
    caller: str = "caller"
    agent: str = "agent"
    present: dict[str, Participant] = field(default_factory=dict)
    """By identity."""

    def can_hear(self, identity: str) -> bool:
        return identity in self.present and self.present[identity].has_microphone
