import pytest

TO = "+12025550177"
LEG = f"sip_{TO}"


def failed(error, **mode):
    return [("call.transferred", {"to": TO, "ok": False, "error": error, **mode})]


def ending(call):
    ended = call.log.last("call.ended")
    return ended.reason, ended.ended_by


@pytest.mark.parametrize("mode", [{}, {"mode": "cold"}])
def test_a_phone_caller_is_sent_away_cold_and_the_call_ends(app, call, payloads, mode):
    answer = app.send("call.transfer", call, to=TO, **mode)
    assert payloads(answer)[0] == ("call.transferred", {"to": TO, "mode": "cold", "ok": True})
    assert answer.types[1:] == ["call.ended", "call.summary", "call.score"]
    assert ending(call) == ("transferred", "agent")


@pytest.mark.parametrize(("channel", "mode"), [("web", {}), ("phone", {"mode": "warm"})])
def test_a_warm_transfer_brings_the_far_end_in_and_quiets_the_agent(
    gateway, app, payloads, channel, mode
):
    call = gateway.ring("clinic", channel)
    assert payloads(app.send("call.transfer", call, to=TO, **mode)) == [
        ("participant.joined", {"identity": LEG, "kind": "sip", "attributes": {}}),
        ("track.published", {"identity": LEG, "kind": "audio", "source": "microphone"}),
        ("call.transferred", {"to": TO, "mode": "warm", "ok": True}),
    ]
    call.say("Hello?")
    assert call.log.of("turn.user", "turn.agent").types == ["turn.user"]


@pytest.mark.parametrize("identity", ["caller", LEG])
def test_after_a_warm_transfer_the_call_ends_when_either_party_leaves(app, call, identity):
    app.send("call.transfer", call, to=TO, mode="warm")
    assert app.send("participant.remove", call, identity="agent").types == ["participant.left"]
    call.leave(identity)
    assert ending(call) == ("transferred", "caller")


@pytest.mark.parametrize(
    ("mode", "order"),
    [("cold", ["turn.agent", "call.transferred"]), ("warm", ["call.transferred", "turn.agent"])],
)
def test_a_transfer_that_is_taken_cuts_the_agent_short(gateway, app, mode, order):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="Putting you through.")
    answer = app.send("call.transfer", call, to=TO, mode=mode)
    assert answer.of(*order).types == order
    assert answer.last("turn.agent").interrupted


@pytest.mark.parametrize("outcome", ["busy", "no_answer", "dial_failed"])
def test_a_transfer_that_is_not_taken_leaves_the_call_going(gateway, app, call, payloads, outcome):
    gateway.far_end(TO, outcome, after_s=5)
    assert app.send("call.transfer", call, to=TO) == []
    gateway.advance(5)
    error = f"the far end did not take the call: {outcome}"
    assert payloads(call.log[-1:]) == failed(error, mode="cold")
    assert app.send("call.transfer", call, to="sip:desk@host").last("call.transferred").ok


@pytest.mark.parametrize("mode", [{}, {"mode": "cold"}, {"mode": "warm"}])
def test_a_written_conversation_takes_neither_mode(gateway, app, payloads, mode):
    answer = app.send("call.transfer", gateway.ring("clinic", "whatsapp"), to=TO, **mode)
    assert payloads(answer) == failed("a written conversation has no line to transfer", **mode)


def test_a_caller_in_a_browser_cannot_be_sent_away_cold(gateway, app, payloads):
    answer = app.send("call.transfer", gateway.ring("clinic", "web"), to=TO, mode="cold")
    assert payloads(answer) == failed(
        "a cold transfer needs the caller on a phone leg", mode="cold"
    )


@pytest.mark.parametrize("waited_s", [0, 5])
def test_there_is_one_transfer_at_a_time(gateway, app, call, payloads, waited_s):
    gateway.far_end(TO, "answers", after_s=5)
    app.send("call.transfer", call, to=TO, mode="warm")
    gateway.advance(waited_s)
    answer = app.send("call.transfer", call, to=TO)
    assert payloads(answer) == failed("another transfer is under way", mode="cold")
