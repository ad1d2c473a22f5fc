import pytest

import pinecall_wire as wire


def test_a_voice_call_opens_its_room_before_it_starts(call):
    opened, *others, started = (each.data for each in call.log[1:7])
    caller, agent = "sip_+12025550142", call.agent_identity
    assert agent.startswith("agent-")
    assert opened == wire.RoomOpened(name=call.id, sid=opened.sid, channel="phone")
    assert opened.sid.startswith("room_")
    assert others == [
        wire.ParticipantJoined(identity=caller, kind="caller", attributes={}),
        wire.TrackPublished(identity=caller, kind="audio", source="microphone"),
        wire.ParticipantJoined(identity=agent, kind="agent", attributes={}),
        wire.TrackPublished(identity=agent, kind="audio", source="microphone"),
    ]
    assert isinstance(started, wire.CallStarted)


@pytest.mark.parametrize("channel", ["whatsapp", "web"])
@pytest.mark.parametrize(
    ("type_", "data"),
    [
        ("call.mute", {}),
        ("call.unmute", {}),
        ("call.dtmf", {"digits": "1"}),
        ("room.invite", {"to": "nurse", "kind": "participant"}),
        ("room.send", {"topic": "ui", "data": {}}),
        ("participant.mute", {"identity": "caller"}),
        ("participant.remove", {"identity": "caller"}),
    ],
)
def test_a_written_conversation_has_no_line_and_no_room(gateway, app, channel, type_, data):
    chat = gateway.ring("clinic", channel, medium="text")
    error = app.send(type_, chat, **data).last("error")
    assert error.code == "refused"
    assert error.message == "this command is for voice calls only"
    assert chat.log.types == ["call.ringing", "call.started", "agent.state"]


def test_a_silenced_caller_is_heard_again_once_invited_again(app, call):
    caller = call.caller_identity
    app.send("participant.mute", call, identity=caller)
    call.say("Hello?")
    assert call.log.types[-1] == "track.unpublished"
    frames = app.send("room.invite", call, to=caller, kind="participant")
    assert [each.data for each in frames] == [
        wire.ParticipantLeft(identity=caller, reason="duplicate_identity"),
        wire.ParticipantJoined(identity=caller, kind="caller", attributes={}),
        wire.TrackPublished(identity=caller, kind="audio", source="microphone"),
    ]
    call.say("Hello!")
    assert call.log.last("turn.user").text == "Hello!"


def test_a_browsers_caller_is_known_by_their_visitor_id(gateway, app):
    log = gateway.ring("clinic", "web").log
    assert log.of("participant.joined")[0].data.identity == log.last("call.started").from_
