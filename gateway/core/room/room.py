"""Commands on a voice call's room."""

from pydantic_core import to_json

import pinecall_wire as wire

from ..base.numbers import E164
from ..base.refusals import BadShape, RoomVerbFailed
from ..calls import consents, dialing, ending
from ..conversation import speech
from ..state import Call, DialOutcome
from . import participants
from .participants import require_voice
from .state import Participant, phone_leg


def find(call: Call, identity: str) -> Participant:
    require_voice(call)
    if identity not in call.room.present:
        raise RoomVerbFailed(f"nobody in the room has the identity {identity!r}")
    return call.room.present[identity]


def invite(call: Call, command: wire.RoomInvite) -> None:
    to = command.to
    require_voice(call)
    if command.kind == "sip" and not E164.fullmatch(to):
        raise BadShape(f"data.to: {to!r} is not an E.164 number, such as +12025550177")
    consents.require_callable(call.shared, to)

    def settle(outcome: DialOutcome) -> None:
        if outcome != "answers":
            call.give_up(settle, RoomVerbFailed(f"{to!r} did not join: {outcome}"))
            return
        del call.owed[settle]
        if command.kind == "sip":
            participants.join(call, phone_leg(to), "sip")
        else:
            participants.join(call, to, "listener")
        speech.show_state(call)  # A muted agent that is invited again can be heard again.

    call.owe(settle)
    dialing.dial_out(call, to, settle)


def send(call: Call, command: wire.RoomSend) -> None:
    require_voice(call)
    if command.to is not None:
        find(call, command.to)
    call.write(wire.RoomSent(topic=command.topic, to=command.to, bytes=len(to_json(command.data))))


def mute(call: Call, command: wire.ParticipantMute) -> None:
    participant = find(call, command.identity)
    if not participant.has_microphone:
        raise RoomVerbFailed(f"{command.identity!r} has no microphone")
    participant.has_microphone = False
    call.write(wire.TrackUnpublished(identity=command.identity, kind="audio", source="microphone"))
    speech.show_state(call)


def remove(call: Call, command: wire.ParticipantRemove) -> None:
    depart(call, command.identity, "participant_removed", "agent")


def depart(call: Call, identity: str, reason: str, by: wire.EndedBy) -> None:
    """Ends the call if the one who leaves is the caller, or whoever is talking to the caller."""
    find(call, identity)
    participants.leave(call, identity, reason)
    if identity in (call.room.caller, call.line.transferee or call.room.agent):
        ending.party_left(call, by)
