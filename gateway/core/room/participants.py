"""Who is in a voice call's room."""

import pinecall_wire as wire

from ..base.refusals import Refused
from ..state import Call
from .state import Participant


def require_voice(call: Call) -> None:
    if not call.spoken:
        raise Refused("this command is for voice calls only")


def open_room(call: Call) -> None:
    sid = call.shared.ids.new("room")
    call.write(wire.RoomOpened(name=call.id, sid=sid, channel=call.opening.channel))
    join(call, call.room.caller, "caller")
    join(call, call.room.agent, "agent")


def join(call: Call, identity: str, kind: wire.ParticipantKind) -> None:
    """A participant who is already present leaves and rejoins, unmuted and of the same kind."""
    if present := call.room.present.get(identity):
        kind = present.kind
        leave(call, identity, "duplicate_identity")
    call.room.present[identity] = Participant(kind)
    call.write(wire.ParticipantJoined(identity=identity, kind=kind, attributes={}))
    call.write(wire.TrackPublished(identity=identity, kind="audio", source="microphone"))


def leave(call: Call, identity: str, reason: str) -> None:
    del call.room.present[identity]
    call.write(wire.ParticipantLeft(identity=identity, reason=reason))
