import pytest

import pinecall_wire as wire

DESK = "+12025550177"
LEG = f"sip_{DESK}"


@pytest.mark.parametrize("mode", [{}, {"mode": "cold"}])
def test_a_phone_call_is_transferred_cold_and_ends(app, call, mode):
    frames = app.send("call.transfer", call, to=DESK, **mode)
    assert frames.types == ["call.transferred", "call.ended", "call.summary", "call.score"]
    assert frames[0].data == wire.CallTransferred(to=DESK, mode="cold", ok=True)
    assert (frames[1].data.reason, frames[1].data.ended_by) == ("transferred", "agent")


@pytest.mark.parametrize(("channel", "mode"), [("web", {}), ("phone", {"mode": "warm"})])
def test_a_warm_transfer_brings_the_far_end_in_and_quiets_the_agent(gateway, app, channel, mode):
    call = gateway.ring("clinic", channel)
    assert [each.data for each in app.send("call.transfer", call, to=DESK, **mode)] == [
        wire.ParticipantJoined(identity=LEG, kind="sip", attributes={}),
        wire.TrackPublished(identity=LEG, kind="audio", source="microphone"),
        wire.CallTransferred(to=DESK, mode="warm", ok=True),
        wire.AgentStateChanged(state="idle"),
    ]
    call.say("Hello?")
    assert call.log.of("turn.user", "turn.agent").types == ["turn.user"]
    assert app.send("agent.say", call, text="Hi.").last("error").code == "bad_shape"


@pytest.mark.parametrize("who", ["sip_+12025550142", LEG])
def test_a_warm_transfer_outlives_the_agent_and_ends_when_either_party_leaves(app, call, who):
    app.send("call.transfer", call, to=DESK, mode="warm")
    assert app.send("participant.remove", call, identity=call.agent_identity).types == [
        "participant.left"
    ]
    call.leave(who)
    assert call.log.last("call.ended").reason == "transferred"


@pytest.mark.parametrize("mode", ["cold", "warm"])
def test_a_transfer_waits_for_the_sentence(gateway, app, mode):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="One moment please.")
    assert app.send("call.transfer", call, to=DESK, mode=mode) == []
    gateway.advance(3)
    turn, outcome = call.log.of("turn.agent", "call.transferred")
    assert (turn.data.text, outcome.data.ok) == ("One moment please.", True)


@pytest.mark.parametrize("mode", ["cold", "warm"])
def test_a_reply_that_a_taken_transfer_cuts_was_not_interrupted(gateway, app, mode):
    gateway.far_end(DESK, "answers", after_s=0.5)
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("call.transfer", call, to=DESK, mode=mode)
    app.send("agent.say", call, text="One moment please.")
    gateway.advance(3)
    turn = call.log.last("turn.agent")
    assert (turn.text, turn.interrupted) == ("One", False)


@pytest.mark.parametrize("mode", ["cold", "warm"])
@pytest.mark.parametrize("outcome", ["busy", "no_answer", "dial_failed"])
def test_a_transfer_not_taken_leaves_the_call_free_to_try_again(gateway, app, call, mode, outcome):
    gateway.far_end(DESK, outcome, after_s=0)
    [frame] = app.send("call.transfer", call, to=DESK, mode=mode)
    error = f"dialing the destination ended in {outcome}"
    assert frame.data == wire.CallTransferred(to=DESK, mode=mode, ok=False, error=error)
    assert app.send("call.transfer", call, to="sip:desk@host").last("call.transferred").ok


@pytest.mark.parametrize("mode", [{}, {"mode": "cold"}, {"mode": "warm"}])
def test_a_written_conversation_cannot_be_transferred(gateway, app, mode):
    [frame] = app.send("call.transfer", gateway.ring("clinic", "whatsapp"), to=DESK, **mode)
    error = "only voice calls can be transferred"
    assert frame.data == wire.CallTransferred(to=DESK, ok=False, error=error)


def test_a_browser_call_cannot_be_transferred_cold(gateway, app):
    [frame] = app.send("call.transfer", gateway.ring("clinic", "web"), to=DESK, mode="cold")
    error = "mode `cold` works on phone calls only"
    assert frame.data == wire.CallTransferred(to=DESK, mode="cold", ok=False, error=error)


@pytest.mark.parametrize("waited", [4, 5])
def test_a_second_transfer_fails_while_the_first_rings_or_talks(gateway, app, call, waited):
    gateway.far_end(DESK, "answers", after_s=5)
    assert app.send("call.transfer", call, to=DESK, mode="warm") == []
    gateway.advance(waited)
    [frame] = app.send("call.transfer", call, to="+12025550199")
    error = "this call is already being transferred"
    assert frame.data == wire.CallTransferred(to="+12025550199", mode="cold", ok=False, error=error)


def test_a_transfer_that_still_rings_fails_with_the_call(gateway, app, call):
    gateway.far_end(DESK, "answers", after_s=5)
    app.send("call.transfer", call, to=DESK)
    call.hang_up()
    gateway.advance(5)
    [frame] = call.log.of("call.transferred")
    error = "the call ended first"
    assert frame.data == wire.CallTransferred(to=DESK, mode="cold", ok=False, error=error)


def test_a_waiting_transfer_does_not_reach_a_number_that_has_since_opted_out(gateway, app):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="One moment.")
    app.send("call.transfer", call, to=DESK)
    app.send("call.opt_out", gateway.ring("clinic", from_=DESK))
    gateway.advance(2)
    assert not call.log.last("call.transferred").ok
