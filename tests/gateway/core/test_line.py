import pytest

import pinecall_wire as wire
from support.gateway_logs import turns


def test_the_line_states_both_flags_and_only_when_one_changes(app, call):
    for type_, held, muted in [
        ("call.hold", True, False),
        ("call.mute", True, True),
        ("call.unhold", False, True),
        ("call.hold", True, True),
        ("call.unmute", True, False),
        ("call.unhold", False, False),
    ]:
        [frame] = app.send(type_, call).of("call.line")
        assert frame.data == wire.CallLine(held=held, muted=muted)
        [again] = app.send(type_, call)
        assert (again.call, again.data.code) == (None, "bad_shape")


def test_the_agent_hears_nothing_of_a_held_caller(app, call):
    app.send("call.hold", call)
    call.say("Hello?")
    assert not call.log.of("user.transcript", "turn.user")
    app.send("call.unhold", call)
    call.say("Hello!")
    assert call.log.last("turn.user").text == "Hello!"


def test_a_held_written_message_is_logged_and_not_answered(gateway, app):
    chat = gateway.ring("clinic", "whatsapp")
    app.send("call.hold", chat)
    chat.say("Hello?")
    assert chat.log.types[-2:] == ["call.line", "turn.user"]
    assert app.send("call.unhold", chat).types == ["call.line"]
    gateway.use_model(lambda request: " ".join(said.text for said in request.history))
    chat.say("Again")
    assert chat.log.last("turn.agent").text == "Again"


def test_a_muted_agent_listens_and_thinks_and_makes_no_sound(app, call):
    app.send("call.mute", call)
    call.say("Hello?", "Yes.")
    assert call.log.of("turn.user", "metrics.tts", "turn.agent").types == [
        "turn.user",
        "turn.agent",
    ]


def test_tones_are_played_in_order_and_log_nothing(app, call):
    assert app.send("call.dtmf", call, digits="0123456789") == []
    assert app.send("call.dtmf", call, digits="*,#") == []
    assert call.tones == "0123456789*,#"


@pytest.mark.parametrize("digits", ["1A", "1 2", "X", "٣"])
def test_nothing_is_played_of_digits_with_a_stranger_among_them(app, call, digits):
    assert app.send("call.dtmf", call, digits=digits).last("error").code == "room_verb_failed"
    assert call.tones == ""


def test_a_browser_call_plays_tones_once_it_has_a_phone_leg(gateway, app):
    call = gateway.ring("clinic", "web")
    error = app.send("call.dtmf", call, digits="1").last("error")
    assert error.code == "room_verb_failed"
    assert error.message == "the call has no phone leg to play tones on"
    app.send("room.invite", call, to="+12025550177", kind="sip")
    assert app.send("call.dtmf", call, digits="2") == []
    assert call.tones == "2"


def test_only_the_newest_tones_are_kept(app, call):
    for digits in ("1" * 10_000, "23"):
        app.send("call.dtmf", call, digits=digits)
    assert call.tones == "1" * 9_998 + "23"


@pytest.mark.parametrize("channel", ["phone", "whatsapp"])
@pytest.mark.parametrize(
    ("command", "fields"), [("call.hold", {}), ("call.attention", {"reason": "", "wait_s": 9})]
)
def test_replies_land_whole_across_a_hold(gateway, app, channel, command, fields):
    call = gateway.ring("clinic", channel, seconds_per_word=1)
    app.send("agent.say", call, text="One two", allow_interruptions=False)
    app.send("agent.say", call, text="More")
    assert app.send(command, call, **fields).last("call.line").held
    gateway.advance(5)
    assert turns(call) == ["agent: One two", "agent: More"]
    assert [each.data.start for each in call.log.of("agent.transcript")][1:] == [None, None]


@pytest.mark.parametrize(("what", "state"), [("hold", "idle"), ("mute", "listening")])
def test_the_agent_is_speaking_only_while_it_can_be_heard(gateway, app, what, state):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="One two")
    assert app.send(f"call.{what}", call).last("agent.state").state == state
    assert app.send(f"call.un{what}", call).last("agent.state").state == "speaking"
