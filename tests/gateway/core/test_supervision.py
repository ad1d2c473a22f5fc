import pytest

import pinecall_wire as wire
from pinecall_gateway import Refusal

BY = wire.Supervisor(id="s1", name="Front desk")
FREE = wire.CallLine(held=False, muted=False)
DESK = "+12025550177"


@pytest.fixture
def supervise(app):
    def send(call, verb, **fields):
        by = {"id": BY.id, "name": BY.name}
        frames = app.send("supervisor.verb", call, by=by, verb={"verb": verb, **fields})
        return [each.data for each in frames]

    return send


@pytest.mark.parametrize("channel", ["phone", "whatsapp"])
def test_a_call_waits_on_hold_for_a_person_until_the_time_is_up(gateway, app, channel):
    call = gateway.ring("clinic", channel)
    assert [each.data for each in app.send("call.attention", call, reason="upset", wait_s=20)] == [
        wire.AttentionRequested(reason="upset", wait_s=20),
        wire.CallLine(held=True, muted=False),
    ]
    gateway.advance(19.5)
    assert call.log.types[-2:] == ["attention.requested", "call.line"]
    gateway.advance(0.5)
    assert [each.data for each in call.log[-2:]] == [
        wire.AttentionAnswered(ok=False, by=None, error="nobody took the line within 20 s"),
        FREE,
    ]
    call.say("Hello?", "I am back.")
    assert call.log.last("turn.agent").text == "I am back."


@pytest.mark.parametrize(("wait_s", "taken"), [(0, False), (0.1, True), (900, True), (901, False)])
def test_the_wait_is_above_zero_and_fifteen_minutes_at_most(app, call, wait_s, taken):
    frames = app.send("call.attention", call, reason="upset", wait_s=wait_s)
    assert frames.types == (["attention.requested", "call.line"] if taken else ["error"])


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


def test_the_model_does_not_answer_while_a_person_is_awaited(app, call):
    app.send("call.attention", call, reason="upset", wait_s=20)
    app.send("call.unhold", call)
    call.say("Hello?")
    assert call.log.of("turn.user", "turn.agent").types == ["turn.user"]


def test_the_agent_is_quiet_from_a_takeover_and_resumes_with_the_history(gateway, call, supervise):
    gateway.use_model(lambda request: " ".join(said.text for said in request.history))
    assert supervise(call, "takeover") == [wire.SupervisorTookOver(by=BY)]
    call.say("One.")
    assert supervise(call, "release") == [wire.SupervisorReleased(by=BY)]
    call.say("Two.")
    assert [each.data.text for each in call.log.of("turn.agent")] == ["One. Two."]


def test_a_takeover_cuts_the_reply_being_played(gateway, app, supervise):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="One moment please.")
    took_over, turn, *_ = supervise(call, "takeover")
    assert (took_over.by, turn.text, turn.interrupted) == (BY, "One", True)


def test_a_supervisor_has_the_agent_say_their_words(call, supervise):
    assert supervise(call, "say", text="We open.")[0] == wire.SupervisorSaid(by=BY, text="We open.")
    assert call.log.last("turn.agent").text == "We open."


def test_a_whisper_is_unheard_and_guides_the_next_reply_only(gateway, call, supervise):
    gateway.use_model(lambda request: " ".join(request.whispers) or "Nothing.")
    assert supervise(call, "whisper", text="Hurry.") == [
        wire.SupervisorWhispered(by=BY, text="Hurry.")
    ]
    call.say("One.")
    call.say("Two.")
    assert [each.data.text for each in call.log.of("turn.agent")] == ["Hurry.", "Nothing."]


def test_a_supervisors_transfer_is_logged_before_its_outcome(call, supervise):
    asked, outcome, ended, *_ = supervise(call, "transfer", to=DESK)
    assert asked == wire.SupervisorTransferred(by=BY, to=DESK)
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
    assert (turn.text, turn.interrupted) == ("One", True)
    assert (ended.reason, ended.ended_by) == ("supervisor_ended", "supervisor")
    assert summary.outcome == "abuse"


def test_a_refused_verb_raises_in_the_simulator(call):
    with pytest.raises(Refusal, match=r"^no supervisor has the line$"):
        call.supervise("release")
