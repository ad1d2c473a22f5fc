import pytest

import pinecall_wire as wire
from pinecall_gateway import Refusal

BY = wire.Supervisor(id="s1", name="Front desk")
FREE = wire.CallLine(held=False, muted=False)
DESK = "+12025550177"


def payloads(frames):
    return [each.data for each in frames if each.type != "agent.state"]


@pytest.fixture
def supervise(app):
    def send(call, verb, **fields):
        by = {"id": BY.id, "name": BY.name}
        frames = app.send("supervisor.verb", call, by=by, verb={"verb": verb, **fields})
        return payloads(frames)

    return send


@pytest.mark.parametrize("channel", ["phone", "whatsapp"])
def test_a_call_waits_on_hold_for_a_person_until_the_time_is_up(gateway, app, channel):
    call = gateway.ring("clinic", channel)
    assert payloads(app.send("call.attention", call, reason="upset", wait_s=20)) == [
        wire.AttentionRequested(reason="upset", wait_s=20),
        wire.CallLine(held=True, muted=False),
    ]
    gateway.advance(19.5)
    assert not call.log.of("attention.answered")
    gateway.advance(0.5)
    assert payloads(call.log)[-2:] == [
        wire.AttentionAnswered(ok=False, by=None, error="nobody took the line within 20 s"),
        FREE,
    ]
    call.say("Hello?", "I am back.")
    assert call.log.last("turn.agent").text == "I am back."


@pytest.mark.parametrize(("wait_s", "taken"), [(0, False), (0.1, True), (900, True), (901, False)])
def test_the_wait_is_above_zero_and_fifteen_minutes_at_most(app, call, wait_s, taken):
    frames = app.send("call.attention", call, reason="upset", wait_s=wait_s)
    assert frames.types[:2] == (["attention.requested", "call.line"] if taken else ["error"])


def test_a_takeover_answers_the_wait_and_frees_the_line(gateway, app, call, supervise):
    app.send("call.attention", call, reason="upset", wait_s=20)
    assert supervise(call, "takeover") == [
        wire.SupervisorTookOver(by=BY),
        wire.AttentionAnswered(ok=True, by=BY),
        FREE,
    ]
    supervise(call, "release")
    app.send("call.attention", call, reason="again", wait_s=30)
    gateway.advance(20)
    assert len(call.log.of("attention.answered")) == 1


def test_a_call_that_waits_for_a_person_stays_on_hold_and_the_model_quiet(app, call, supervise):
    app.send("call.attention", call, reason="upset", wait_s=20)
    assert app.send("call.unhold", call).last("error").code == "bad_shape"
    assert supervise(call, "whisper", text="Hm.") == [wire.SupervisorWhispered(by=BY, text="Hm.")]
    assert call.log.last("call.line").held


def test_a_takeover_lifts_a_hold(app, call, supervise):
    app.send("call.hold", call)
    assert supervise(call, "takeover") == [wire.SupervisorTookOver(by=BY), FREE]


def test_a_supervisor_cannot_transfer_a_written_call(gateway, supervise):
    chat = gateway.ring("clinic", "whatsapp")
    [error] = supervise(chat, "transfer", to=DESK)
    assert error.code == "refused"
    assert not chat.log.of("supervisor.transferred", "call.transferred")


def test_the_agent_is_quiet_from_a_takeover_and_resumes_with_the_history(gateway, call, supervise):
    gateway.use_model(lambda request: " ".join(said.text for said in request.history))
    assert supervise(call, "takeover") == [wire.SupervisorTookOver(by=BY)]
    call.say("One.")
    assert supervise(call, "release")[0] == wire.SupervisorReleased(by=BY)
    assert [each.data.text for each in call.log.of("turn.agent")] == ["One."]


def test_a_takeover_cuts_the_reply_being_played(gateway, app, supervise):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="One moment please.")
    took_over, turn, *_ = supervise(call, "takeover")
    assert (took_over.by, turn.text, turn.interrupted) == (BY, "One", False)


def test_a_supervisor_has_the_agent_say_their_words(call, supervise):
    assert supervise(call, "say", text="We open.")[0] == wire.SupervisorSaid(by=BY, text="We open.")
    assert call.log.last("turn.agent").text == "We open."


def test_a_whisper_brings_a_reply_at_once_and_guides_that_one_only(gateway, call, supervise):
    gateway.use_model(lambda request: " ".join(request.whispers) or "Nothing.")
    assert supervise(call, "whisper", text="Hurry.")[0] == wire.SupervisorWhispered(
        by=BY, text="Hurry."
    )
    call.say("One.")
    assert [each.data.text for each in call.log.of("turn.agent")] == ["Hurry.", "Nothing."]


def test_a_supervisors_transfer_is_logged_before_its_outcome(call, supervise):
    asked, outcome, ended, *_ = supervise(call, "transfer", to=DESK)
    assert asked == wire.SupervisorTransferred(by=BY, to=DESK, mode="cold")
    assert outcome == wire.CallTransferred(to=DESK, mode="cold", ok=True)
    assert (ended.reason, ended.ended_by) == ("transferred", "supervisor")


def test_a_supervisor_may_choose_the_mode_of_a_transfer(call, supervise):
    asked, *_, outcome = supervise(call, "transfer", to=DESK, mode="warm")
    assert asked == wire.SupervisorTransferred(by=BY, to=DESK, mode="warm")
    assert outcome == wire.CallTransferred(to=DESK, mode="warm", ok=True)


def test_a_supervisor_ends_the_call_in_mid_sentence(gateway, app, supervise):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="One moment please.", allow_interruptions=False)
    asked, turn, ended, summary, _ = supervise(call, "end", reason="abuse")
    assert asked == wire.SupervisorEnded(by=BY, reason="abuse")
    assert (turn.text, turn.interrupted) == ("One", False)
    assert (ended.reason, ended.ended_by) == ("supervisor_ended", "supervisor")
    assert summary.outcome == "One"


def test_a_refused_verb_raises_in_the_simulator(call):
    with pytest.raises(Refusal, match=r"^no supervisor has the line$"):
        call.supervise("release")
