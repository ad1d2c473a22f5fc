"""What `room` and `participants` remember of a call."""

from dataclasses import dataclass, field

import pinecall_wire as wire

from ..base.numbers import dialed_digits


def phone_leg(destination: str) -> str:
    """One identity for a number, however it is spelled."""
    digits = dialed_digits(destination)
    return f"sip_+{digits}" if digits else f"sip_{destination}"


@dataclass(eq=False)
class Participant:
    kind: wire.ParticipantKind
    has_microphone: bool = True


@dataclass(eq=False)
class Room:
    caller: str
    agent: str
    present: dict[str, Participant] = field(default_factory=dict)
    """By identity."""

    def can_hear(self, identity: str) -> bool:
        return identity in self.present and self.present[identity].has_microphone
