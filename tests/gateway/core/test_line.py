import pytest

NO_LINE = "refused: a written conversation has no line and no room"


def test_the_line_states_both_flags_and_only_when_one_changes(app, call, payloads):
    for type_, held, muted in [
        ("call.hold", True, False),
        ("call.mute", True, True),
        ("call.unhold", False, True),
        ("call.hold", True, True),
        ("call.unmute", True, False),
        ("call.unhold", False, False),
    ]:
        assert payloads(app.send(type_, call)) == [("call.line", {"held": held, "muted": muted})]
        assert app.send(type_, call) == []


def test_the_agent_hears_nothing_of_a_caller_on_hold(app, call):
    app.send("call.hold", call)
    call.say("Hello?")
    assert call.log.types[-1] == "call.line"
    app.send("call.unhold", call)
    call.say("Hello?")
    assert call.log.of("turn.user", "turn.agent").types == ["turn.user", "turn.agent"]


def test_a_written_message_on_hold_is_logged_and_not_answered(gateway, app):
    chat = gateway.ring("clinic", "whatsapp")
    assert app.send("call.hold", chat).types == ["call.line"]
    chat.say("Hello?")
    assert chat.log.of("turn.user", "turn.agent").types == ["turn.user"]
    assert app.send("call.unhold", chat).types == ["call.line"]


def test_a_muted_agent_listens_and_thinks_but_makes_no_audio(app, call):
    app.send("call.mute", call)
    call.say("Hello?")
    kinds = ["turn.user", "metrics.llm", "turn.agent"]
    assert call.log.of(*kinds, "metrics.tts").types == kinds


@pytest.mark.parametrize(
    ("type_", "data"), [("call.mute", {}), ("call.unmute", {}), ("call.dtmf", {"digits": "1"})]
)
def test_a_written_conversation_has_no_line(gateway, app, refuse, type_, data):
    assert refuse(app, type_, gateway.ring("clinic", "web", medium="text"), **data) == NO_LINE


def test_tones_go_down_the_line_in_order_and_are_not_logged(app, call):
    assert app.send("call.dtmf", call, digits="0123456789") == []
    assert app.send("call.dtmf", call, digits="*,#") == []
    assert call.tones == "0123456789*,#"


def test_anything_but_tones_and_pauses_is_refused(app, call, refuse):
    refusal = refuse(app, "call.dtmf", call, digits="1xA")
    assert refusal == "bad_shape: 'A' is not a touch tone or a pause"


def test_tones_need_a_phone_leg(gateway, app, refuse):
    call = gateway.ring("clinic", "web")
    refusal = refuse(app, "call.dtmf", call, digits="1")
    assert refusal == "room_verb_failed: the call has no phone leg to play tones on"
    app.send("room.invite", call, to="+12025550177", kind="sip")
    app.send("call.dtmf", call, digits="2")
    assert call.tones == "2"
