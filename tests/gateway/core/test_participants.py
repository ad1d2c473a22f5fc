import pytest


def arrival(identity, kind):
    return [
        ("participant.joined", {"identity": identity, "kind": kind, "attributes": {}}),
        ("track.published", {"identity": identity, "kind": "audio", "source": "microphone"}),
    ]


@pytest.mark.parametrize("channel", ["phone", "web"])
def test_a_voice_call_opens_its_room_and_fills_it_before_it_starts(gateway, app, payloads, channel):
    call = gateway.ring("clinic", channel)
    sid = call.log.last("room.opened").sid
    assert sid.startswith("room_")
    assert payloads(call.log[1:6]) == [
        ("room.opened", {"name": call.id, "sid": sid, "channel": channel}),
        *arrival("caller", "caller"),
        *arrival("agent", "agent"),
    ]
    assert call.log.types[6] == "call.started"


def test_a_written_conversation_has_no_room(gateway, app):
    assert gateway.ring("clinic", "whatsapp").log.types[:2] == ["call.ringing", "call.started"]


@pytest.mark.parametrize(
    ("kind", "identity", "joins_as"),
    [("sip", "sip_+12025550177", "sip"), ("participant", "+12025550177", "listener")],
)
def test_whoever_is_invited_joins_with_a_microphone(app, call, payloads, kind, identity, joins_as):
    answer = app.send("room.invite", call, to="+12025550177", kind=kind)
    assert payloads(answer) == arrival(identity, joins_as)


def test_a_silenced_leg_speaks_again_only_by_being_invited_again(app, call, payloads):
    app.send("participant.mute", call, identity="caller")
    call.say("Hello?")
    assert "turn.user" not in call.log.types
    assert payloads(app.send("room.invite", call, to="caller", kind="participant")) == [
        ("participant.left", {"identity": "caller", "reason": "duplicate_identity"}),
        *arrival("caller", "caller"),
    ]
    call.say("Hello?")
    assert "turn.user" in call.log.types
