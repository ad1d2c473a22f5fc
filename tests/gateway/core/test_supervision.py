import pytest

BY = {"id": "s1", "name": "Front desk"}
TO = "+12025550177"
HELD = ("call.line", {"held": True, "muted": False})
FREE = ("call.line", {"held": False, "muted": False})
TAKEN = "bad_shape: a supervisor already has the line"


@pytest.fixture
def call(gateway, app, request):
    return gateway.ring("clinic", **getattr(request, "param", {}))


@pytest.fixture
def verb(app, call, payloads):
    return lambda name, **fields: payloads(
        app.send("supervisor.verb", call, by=BY, verb={"verb": name, **fields})
    )


slowly = pytest.mark.parametrize("call", [{"seconds_per_word": 1}], indirect=True)
spoken_or_written = pytest.mark.parametrize("call", [{}, {"channel": "whatsapp"}], indirect=True)


@spoken_or_written
def test_a_caller_waits_on_hold_until_a_supervisor_takes_the_line(
    gateway, app, call, verb, payloads
):
    asked = {"reason": "Upset.", "wait_s": 60}
    answer = app.send("call.attention", call, **asked)
    assert payloads(answer) == [("attention.requested", asked), HELD]
    assert verb("takeover") == [
        ("supervisor.took_over", {"by": BY}),
        ("attention.answered", {"ok": True, "by": BY}),
        FREE,
    ]
    assert gateway.world.clock.next_due is None


def test_the_agent_has_the_caller_back_when_nobody_comes(gateway, app, call, payloads):
    app.send("call.attention", call, reason="Upset.", wait_s=60)
    gateway.advance(59.5)
    assert payloads(call.log)[-1] == HELD
    gateway.advance(0.5)
    lapse = {"ok": False, "by": None, "error": "nobody took the line within 60 s"}
    assert payloads(call.log)[-2:] == [("attention.answered", lapse), FREE]
    call.say("Hello?")
    assert "turn.agent" in call.log.types
    assert app.send("call.attention", call, reason="", wait_s=900).types[0] == "attention.requested"


@pytest.mark.parametrize("wait", [{}, {"wait_s": 0}, {"wait_s": 900.5}, {"wait_s": 10**400}])
def test_the_wait_is_the_apps_to_choose_above_0_and_900_at_most(app, call, refuse, wait):
    refusal = refuse(app, "call.attention", call, reason="", **wait)
    assert refusal.startswith("bad_shape: data.wait_s: ")


def test_attention_cannot_be_asked_while_it_is_awaited_or_given(app, call, verb, refuse):
    asked = {"reason": "Upset.", "wait_s": 60}
    app.send("call.attention", call, **asked)
    refusal = refuse(app, "call.attention", call, **asked)
    assert refusal == "bad_shape: the call is already waiting for a supervisor"
    verb("takeover")
    assert refuse(app, "call.attention", call, **asked) == TAKEN


def test_the_model_does_not_answer_while_a_supervisor_is_awaited(app, call):
    app.send("call.attention", call, reason="Upset.", wait_s=60)
    app.send("call.unhold", call)
    call.say("Hello?")
    assert call.log.of("turn.user", "turn.agent").types == ["turn.user"]


def test_the_wait_stops_when_the_call_ends(gateway, app, call):
    app.send("call.attention", call, reason="Upset.", wait_s=60)
    call.hang_up()
    gateway.advance(60)
    assert "attention.answered" not in call.log.types


@spoken_or_written
def test_say_is_logged_and_then_said_verbatim(call, verb):
    assert verb("say", text="One moment.")[0] == (
        "supervisor.said",
        {"by": BY, "text": "One moment."},
    )
    assert call.log.last("turn.agent").text == "One moment."


def test_say_is_held_to_the_limit_on_text(app, call, refuse):
    say = {"verb": "say", "text": "a" * 20_001}
    refusal = refuse(app, "supervisor.verb", call, by=BY, verb=say)
    assert refusal == "bad_shape: the text is longer than 20,000 characters"


def test_a_whisper_reaches_the_models_next_reply_and_not_the_caller(gateway, call, verb):
    heard = []
    gateway.use_model(lambda request: heard.append([*request.whispers]) or "Yes.")
    assert verb("whisper", text="Be brief.") == [
        ("supervisor.whispered", {"by": BY, "text": "Be brief."})
    ]
    call.say("One.")
    call.say("Two.")
    assert heard == [["Be brief."], []]


def test_the_agent_is_quiet_from_a_takeover_to_the_release_and_keeps_the_history(
    gateway, call, verb
):
    gateway.use_model(lambda request: " ".join(said.text for said in request.history))
    assert verb("takeover") == [("supervisor.took_over", {"by": BY})]
    call.say("One.")
    assert verb("release") == [("supervisor.released", {"by": BY})]
    call.say("Two.")
    assert [each.data.text for each in call.log.of("turn.agent")] == ["One. Two."]


def test_the_line_is_taken_once_and_released_once(app, call, verb, refuse):
    verb("takeover")
    assert refuse(app, "supervisor.verb", call, by=BY, verb={"verb": "takeover"}) == TAKEN
    verb("release")
    refusal = refuse(app, "supervisor.verb", call, by=BY, verb={"verb": "release"})
    assert refusal == "bad_shape: no supervisor has the line"


@slowly
@pytest.mark.parametrize(("name", "entry"), [("takeover", "took_over"), ("end", "ended")])
def test_a_takeover_or_an_end_cuts_what_is_playing_and_drops_the_rest(
    gateway, app, call, verb, name, entry
):
    app.send("agent.say", call, text="One two three.")
    app.send("agent.say", call, text="Four.")
    assert [type_ for type_, _ in verb(name)[:2]] == [f"supervisor.{entry}", "turn.agent"]
    gateway.advance(10)
    (turn,) = call.log.of("turn.agent")
    assert (turn.data.text, turn.data.interrupted) == ("One", True)


def test_a_transfer_is_logged_and_then_goes_as_the_apps_would(call, verb):
    assert verb("transfer", to=TO)[:2] == [
        ("supervisor.transferred", {"by": BY, "to": TO}),
        ("call.transferred", {"to": TO, "mode": "cold", "ok": True}),
    ]
    ended = call.log.last("call.ended")
    assert (ended.reason, ended.ended_by) == ("transferred", "supervisor")


def test_a_supervisor_can_choose_the_mode(verb):
    answer = verb("transfer", to=TO, mode="warm")
    assert answer[0] == ("supervisor.transferred", {"by": BY, "to": TO, "mode": "warm"})
    assert answer[-1] == ("call.transferred", {"to": TO, "mode": "warm", "ok": True})


@pytest.mark.parametrize("why", [{}, {"reason": "Abuse."}])
def test_end_hangs_up_at_once(gateway, call, verb, why):
    ended = {"reason": "supervisor_ended", "ended_by": "supervisor", "ended_at": gateway.now}
    assert verb("end", **why)[:2] == [
        ("supervisor.ended", {"by": BY, **why}),
        ("call.ended", {**ended, "duration_s": 0}),
    ]
    assert call.log.last("call.summary").outcome == why.get("reason", "supervisor ended")
