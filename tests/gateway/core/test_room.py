import pytest

import pinecall_wire as wire

NUMBER = "+12025550177"


@pytest.mark.parametrize(
    ("to", "kind", "identity", "joins_as"),
    [(NUMBER, "sip", f"sip_{NUMBER}", "sip"), ("nurse", "participant", "nurse", "listener")],
)
def test_an_invited_party_joins_when_they_arrive(gateway, app, call, to, kind, identity, joins_as):
    gateway.far_end(to, "answers", after_s=5)
    assert app.send("room.invite", call, to=to, kind=kind) == []
    call.say("Still there?", "Yes.")
    assert call.log.last("turn.agent").text == "Yes."
    gateway.advance(5)
    assert [each.data for each in call.log[-2:]] == [
        wire.ParticipantJoined(identity=identity, kind=joins_as, attributes={}),
        wire.TrackPublished(identity=identity, kind="audio", source="microphone"),
    ]


@pytest.mark.parametrize("outcome", ["busy", "no_answer", "dial_failed"])
def test_a_party_that_does_not_arrive_is_an_error_on_the_calls_log(gateway, app, call, outcome):
    gateway.far_end(NUMBER, outcome, after_s=5)
    envelope = {"type": "room.invite", "agent": "clinic", "call": call.id, "id": "c1"}
    app.send_frame({**envelope, "data": {"to": NUMBER, "kind": "sip"}})
    gateway.advance(5)
    assert call.log[-1].data == wire.ErrorEvent(
        code="room_verb_failed",
        message=f"'{NUMBER}' did not join: {outcome}",
        command="room.invite",
        id="c1",
        recoverable=True,
    )


@pytest.mark.parametrize("to", [{}, {"to": "sip_+12025550142"}])
def test_a_payload_is_logged_by_its_size_in_compact_utf8(app, call, to):
    [frame] = app.send("room.send", call, topic="ui", data={"a": ["é", 1]}, **to)
    assert frame.data == wire.RoomSent(topic="ui", bytes=14, **to)


def test_a_participant_is_silenced_once(app, call):
    agent = call.agent_identity
    [frame] = app.send("participant.mute", call, identity=agent)
    assert frame.data == wire.TrackUnpublished(identity=agent, kind="audio", source="microphone")
    error = app.send("participant.mute", call, identity=agent).last("error")
    assert (error.code, error.message) == ("room_verb_failed", f"{agent!r} has no microphone")


def test_removing_a_guest_leaves_the_call_running(app, call):
    app.send("room.invite", call, to="nurse", kind="participant")
    [frame] = app.send("participant.remove", call, identity="nurse")
    assert frame.data == wire.ParticipantLeft(identity="nurse", reason="participant_removed")
    assert app.send("participant.remove", call, identity="nurse").types == ["error"]
    assert call.phase == "live"


@pytest.mark.parametrize("identity", ["caller_identity", "agent_identity"])
def test_removing_the_caller_or_the_agent_ends_the_call(app, call, identity):
    frames = app.send("participant.remove", call, identity=getattr(call, identity))
    assert frames.types == ["participant.left", "call.ended", "call.summary", "call.score"]
    assert (frames[1].data.reason, frames[1].data.ended_by) == ("agent_hung_up", "agent")


def test_a_late_failure_names_its_own_invitation_whatever_was_sent_since(gateway, app, call):
    gateway.far_end("guest", "no_answer")
    frame = {"agent": "clinic", "call": call.id}
    invitation = {"to": "guest", "kind": "participant"}
    app.send_frame({**frame, "type": "room.invite", "id": "first", "data": invitation})
    app.send_frame({**frame, "type": "call.hold", "id": "second", "data": {}})
    gateway.advance(30)
    assert (call.log.last("error").command, call.log.last("error").id) == ("room.invite", "first")


def test_a_number_has_one_identity_however_it_is_reached(app, call):
    invited = app.send("room.invite", call, to="+12025550173", kind="sip")
    brought = app.send("call.transfer", call, to="sip:+1-202-555-0173@example.com", mode="warm")
    for frames in (invited, brought):
        assert frames.last("participant.joined").identity == "sip_+12025550173"
