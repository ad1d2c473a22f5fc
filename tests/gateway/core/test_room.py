import pytest

NUMBER = "+12025550177"


@pytest.mark.parametrize(
    ("type_", "data"),
    [
        ("room.invite", {"to": NUMBER, "kind": "sip"}),
        ("room.send", {"topic": "pinecall.ui", "data": {}}),
        ("participant.mute", {"identity": "caller"}),
        ("participant.remove", {"identity": "caller"}),
    ],
)
def test_room_commands_are_refused_on_a_written_conversation(gateway, app, refuse, type_, data):
    refusal = refuse(app, type_, gateway.ring("clinic", "whatsapp"), **data)
    assert refusal == "refused: a written conversation has no line and no room"


@pytest.mark.parametrize(
    ("type_", "data"),
    [
        ("room.send", {"topic": "pinecall.ui", "data": {}, "to": ""}),
        ("participant.mute", {"identity": ""}),
        ("participant.remove", {"identity": ""}),
    ],
)
def test_a_command_on_nobody_fails(app, call, refuse, type_, data):
    refusal = refuse(app, type_, call, **data)
    assert refusal == "room_verb_failed: nobody in the room has the identity ''"


def test_the_agent_stays_on_with_the_caller_while_an_invited_party_answers(gateway, app, call):
    gateway.far_end(NUMBER, "answers", after_s=4)
    assert app.send("room.invite", call, to=NUMBER, kind="sip") == []
    call.say("Still there?")
    gateway.advance(4)
    call.say("And now?")
    kinds = call.log.of("participant.joined", "turn.agent").types
    assert kinds[2:] == ["turn.agent", "participant.joined", "turn.agent"]


@pytest.mark.parametrize("outcome", ["busy", "no_answer", "dial_failed"])
def test_a_party_that_does_not_arrive_is_an_error_on_the_calls_log(
    gateway, app, call, payloads, outcome
):
    gateway.far_end(NUMBER, outcome, after_s=4)
    frame = {"type": "room.invite", "agent": "clinic", "call": call.id, "id": "mine"}
    assert app.send_frame({**frame, "data": {"to": NUMBER, "kind": "sip"}}) == []
    gateway.advance(4)
    error = {"code": "room_verb_failed", "message": f"'{NUMBER}' did not join: {outcome}"}
    labels = {"command": "room.invite", "id": "mine", "recoverable": True}
    assert payloads(call.log)[-1] == ("error", error | labels)
    assert call.phase == "live"


def test_nobody_joins_a_call_that_has_ended(gateway, app, call):
    gateway.far_end(NUMBER, "answers", after_s=4)
    app.send("room.invite", call, to=NUMBER, kind="sip")
    call.hang_up()
    gateway.advance(4)
    assert call.log.types[-1] == "call.score"


@pytest.mark.parametrize("to", [{}, {"to": "caller"}])
def test_a_payload_is_logged_by_its_size_as_compact_utf_8(app, call, payloads, to):
    answer = app.send("room.send", call, topic="cards", data={"a": ["ñ", 1]}, **to)
    size = len('{"a":["ñ",1]}'.encode())
    assert payloads(answer) == [("room.sent", {"topic": "cards", "bytes": size, **to})]
    assert answer[0].ephemeral


def test_silencing_takes_a_microphone_away_once(app, call, payloads, refuse):
    assert payloads(app.send("participant.mute", call, identity="caller")) == [
        ("track.unpublished", {"identity": "caller", "kind": "audio", "source": "microphone"})
    ]
    refusal = refuse(app, "participant.mute", call, identity="caller")
    assert refusal == "room_verb_failed: 'caller' has no microphone"


def test_a_guest_is_removed_and_the_call_goes_on(app, call, payloads):
    app.send("room.invite", call, to="guest", kind="participant")
    assert payloads(app.send("participant.remove", call, identity="guest")) == [
        ("participant.left", {"identity": "guest", "reason": "participant_removed"})
    ]
    assert app.send("participant.remove", call, identity="guest").types == ["error"]


@pytest.mark.parametrize("identity", ["caller", "agent"])
def test_removing_the_caller_or_the_agent_ends_the_call(app, call, identity):
    answer = app.send("participant.remove", call, identity=identity)
    assert answer.types == ["participant.left", "call.ended", "call.summary", "call.score"]
    ended = answer.last("call.ended")
    assert (ended.reason, ended.ended_by) == ("agent_hung_up", "agent")
