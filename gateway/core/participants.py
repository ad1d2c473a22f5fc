"""Who is in a voice call's room."""

import pinecall_wire as wire

from .call import Call, Participant
from .numbers import dialed_digits
from .refusals import Refused

CALLER = "caller"
AGENT = "agent"


def require_voice(call: Call) -> None:
    if not call.spoken:
        raise Refused("a written conversation has no line and no room")


def open_room(call: Call) -> None:
    call.write(wire.RoomOpened(name=call.id, sid=call.world.ids.new("room"), channel=call.channel))
    join(call, CALLER, "caller")
    join(call, AGENT, "agent")


def phone_leg(destination: str) -> str:
    """One identity for a number, however it is spelled."""
    digits = dialed_digits(destination)
    return f"sip_+{digits}" if digits else f"sip_{destination}"


def join(call: Call, identity: str, kind: wire.ParticipantKind) -> None:
    """Somebody who is already in comes back as they were, with a live microphone."""
    if present := call.room.get(identity):
        kind = present.kind
        leave(call, identity, "duplicate_identity")
    call.room[identity] = Participant(kind)
    call.write(wire.ParticipantJoined(identity=identity, kind=kind, attributes={}))
    call.write(wire.TrackPublished(identity=identity, kind="audio", source="microphone"))


def leave(call: Call, identity: str, reason: str) -> None:
    del call.room[identity]
    call.write(wire.ParticipantLeft(identity=identity, reason=reason))


def can_be_heard(call: Call, identity: str) -> bool:
    return identity in call.room and call.room[identity].has_microphone
