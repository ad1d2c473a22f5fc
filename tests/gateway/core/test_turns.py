import pytest

from pinecall_gateway import Impossible, Said, UseTool
from support.gateway_logs import data, turns

BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}


@pytest.fixture
def requests(gateway):
    seen = []
    gateway.use_model(lambda request: seen.append(request) or "Sure")
    return seen


@pytest.fixture
def booking(gateway, app):
    app.configure(tools=[BOOK])
    return gateway.ring("clinic")


def answer(app, call):
    return app.send(
        "tool.result", call, call_id=call.log.last("tool.call").call_id, name="book", output="ok"
    )


def test_a_spoken_exchange_goes_from_transcript_to_reply_under_one_speech_id(call):
    before = len(call.log)
    call.say("one two three", "Hi")
    log = call.log
    assert (
        log.types[before:]
        == """
        user.state user.transcript user.state user.transcript metrics.vad metrics.stt
        metrics.eot metrics.eou turn.user agent.state agent.state metrics.tts metrics.llm
        agent.transcript turn.agent agent.state
        """.split()
    )
    assert data(log, "user.state", "user.transcript")[1:] == [
        {"state": "speaking"},
        {"text": "one two", "final": False},
        {"state": "listening"},
        {"text": "one two three", "final": True},
    ]
    assert [frame.ephemeral for frame in log.of("user.transcript")] == [True, True]
    assert [each["state"] for each in data(log, "agent.state")[2:]] == [
        "thinking",
        "speaking",
        "listening",
    ]
    id_ = log.last("turn.user").speech_id
    assert id_.startswith("speech_")
    assert (
        [f.type for f in log if getattr(f.data, "speech_id", None) == id_]
        == """
        metrics.eou turn.user metrics.tts metrics.llm agent.transcript turn.agent
        """.split()
    )
    call.say("one two")
    assert call.log.last("turn.user").speech_id != id_
    assert call.log.of("user.transcript")[2].data.text == "one"


def test_a_written_turn_is_the_message_as_typed(gateway, app):
    call = gateway.ring("clinic", "whatsapp")
    call.say(" hi  there", "Hi")
    assert (
        call.log.types[3:]
        == """
        turn.user agent.state agent.state metrics.llm agent.transcript turn.agent agent.state
        """.split()
    )
    id_ = call.log.last("turn.agent").speech_id
    assert data(call.log, "turn.user", "turn.agent") == [
        {"speech_id": id_, "text": " hi  there", "metrics": {}},
        {"speech_id": id_, "text": "Hi", "interrupted": False, "metrics": {"llm_node_ttft": 0.4}},
    ]


def test_the_default_model_needs_no_set_up(call):
    call.say("Hi")
    assert turns(call) == ["user: Hi", "agent: Understood, one moment please."]


def test_the_model_reads_the_instructions_of_agent_reply_and_the_caller_does_not(
    app, call, requests
):
    app.send("agent.reply", call, instructions="a secret")
    assert [request.instructions for request in requests] == ["a secret"]
    assert turns(call) == ["agent: Sure"]
    assert not any("secret" in entry.text for entry in app.entries)


def test_the_model_sees_the_prompt_in_its_declared_order_and_the_visible_tools(
    gateway, app, requests
):
    app.configure(tools=[BOOK, {**BOOK, "name": "cancel"}])
    call = gateway.ring("clinic")
    app.send("prompt.set", call, name="view", text="V")
    app.send("prompt.set", call, name="identity", text="I")
    call.say("Hi")
    app.send("tools.set", call, tools=[BOOK])
    call.say("Hi")
    assert list(requests[0].prompt.items()) == [("identity", "I"), ("view", "V")]
    assert [[tool.name for tool in each.tools] for each in requests] == [
        ["book", "cancel"],
        ["book"],
    ]
    assert requests[0].instructions is None


def test_a_whisper_reaches_the_next_reply_only(app, booking, requests):
    booking.script(UseTool("book"))
    booking.supervise("whisper", text="Be brief")
    app.send("agent.say", booking, text="Hello")
    answer(app, booking)
    booking.say("Hi")
    assert [each.whispers for each in requests] == [("Be brief",), ()]


def test_a_kept_request_keeps_the_history_that_it_had(call, requests):
    call.say("One")
    call.say("Two")
    first, second = (each.history for each in requests)
    one, sure, two = Said("caller", "One"), Said("agent", "Sure"), Said("caller", "Two")
    assert (first, second) == ([one], [one, sure, two])
    assert first != second
    assert (len(first), first[-1], second[1:], list(first)) == (1, one, [sure, two], [one])
    assert repr(first) == repr([one])


def test_the_model_thinks_until_its_tool_answers_and_then_reads_the_result(app, booking, requests):
    booking.say("Friday", UseTool("book", {"day": 5}))
    assert booking.log.types[-3:] == ["agent.state", "tool.call", "metrics.llm"]
    asked = booking.log.last("tool.call")
    assert (asked.arguments, asked.speech_id) == (
        {"day": 5},
        booking.log.last("turn.user").speech_id,
    )
    assert app.send("agent.say", booking, text="Wait").last("agent.state").state == "thinking"
    got = answer(app, booking)
    assert got.last("turn.agent").speech_id == asked.speech_id
    assert requests[0].history[-1] == got.last("tool.result")


def test_the_model_can_call_a_tool_unprompted(app, booking):
    id_ = booking.use_tool("book", name="Ada")
    asked = booking.log.last("tool.call")
    assert (asked.call_id, asked.name, asked.arguments) == (id_, "book", {"name": "Ada"})
    assert answer(app, booking).last("turn.agent").speech_id == asked.speech_id
    with pytest.raises(Impossible, match=r"cannot see a tool 'x'; it sees \['book'\]"):
        booking.use_tool("x")
    booking.supervise("takeover")
    with pytest.raises(Impossible, match="calls no tool"):
        booking.use_tool("book")


def test_a_model_that_asks_for_a_hidden_tool_is_told_so(call, requests):
    call.say("Hi", UseTool("x"), UseTool("y"))
    assert [(each.call_id, each.name, each.error) for each in requests[0].history[1:]] == [
        ("", "x", "no such tool"),
        ("", "y", "no such tool"),
    ]
    assert turns(call) == ["user: Hi", "agent: Sure"]


def test_a_model_is_asked_three_times_at_most(call):
    call.say("Hi", *[UseTool("x")] * 3, "Never")
    assert call.log.types[-4:] == ["metrics.llm"] * 3 + ["agent.state"]
    assert call.log.last("agent.state").state == "listening"


def test_a_result_that_comes_after_a_takeover_gets_no_reply(app, booking):
    booking.say("Friday", UseTool("book"), "Booked")
    booking.supervise("takeover")
    got = answer(app, booking)
    assert got.types == ["tool.result", "agent.state"]
    assert got.last("agent.state").state == "idle"
    booking.supervise("release")
    assert turns(booking)[-1] == "agent: Booked"


def test_the_agent_is_quiet_while_a_person_has_the_line(app, call):
    call.supervise("takeover")
    call.say("Hi")
    assert data(app.send("agent.say", call, text="a"), "error")[0]["code"] == "bad_shape"
    assert data(app.send("agent.reply", call, instructions="a"), "error")[0]["code"] == "bad_shape"
    assert turns(call) == ["user: Hi"]
    assert call.log.last("agent.state").state == "idle"


def test_the_agent_is_quiet_after_a_warm_transfer(app, call):
    app.send("call.transfer", call, to="+12025550177", mode="warm")
    call.say("Hi")
    assert app.send("agent.say", call, text="a").last("error").code == "bad_shape"
    assert turns(call) == ["user: Hi"]


def test_only_the_model_is_quiet_while_a_supervisor_is_awaited(app, call):
    app.send("call.attention", call, reason="help", wait_s=9)
    assert app.send("agent.reply", call, instructions="a").last("error").code == "bad_shape"
    app.send("agent.say", call, text="a")
    assert turns(call) == ["agent: a"]


@pytest.mark.parametrize(("channel", "logged"), [("phone", []), ("whatsapp", ["user: Hi"])])
def test_on_hold_a_voice_is_not_heard_and_a_message_is_not_answered(gateway, app, channel, logged):
    call = gateway.ring("clinic", channel)
    app.send("call.hold", call)
    call.say("Hi")
    assert turns(call) == logged


def test_a_muted_caller_is_not_heard(app, call):
    app.send("participant.mute", call, identity=call.caller_identity)
    call.say("Hi")
    assert call.log.types[-1] == "track.unpublished"


@pytest.mark.parametrize("kind", ["say", "reply"])
@pytest.mark.parametrize(
    ("fields", "first"),
    [
        ({}, "agent: Good day"),
        ({"allow_interruptions": True}, "agent: Good-"),
        ({"allow_interruptions": False}, "agent: Good day"),
    ],
)
def test_a_declared_greeting_is_the_first_turn(gateway, app, kind, fields, first):
    gateway.use_model(lambda request: request.instructions or "Yes?")
    app.configure(greeting={kind: "Good day", **fields})
    call = gateway.ring("clinic", answer=False)
    call.interrupt("Hi")
    call.answer()
    assert turns(call) == [first, "user: Hi", "agent: Yes?"]
    assert len(call.log.of("metrics.llm")) == 1 + (kind == "reply")


@pytest.mark.parametrize("pace", [0, 0.5])
def test_replies_sent_before_the_start_follow_the_greeting_in_order(gateway, app, requests, pace):
    app.configure(greeting={"say": "Hello"})
    call = gateway.ring("clinic", answer=False, seconds_per_word=pace)
    assert (
        app.send("agent.say", call, text="a")
        == app.send("agent.reply", call, instructions="b")
        == []
    )
    call.answer()
    app.send("agent.say", call, text="c")
    gateway.advance(9)
    assert turns(call) == ["agent: Hello", "agent: a", "agent: Sure", "agent: c"]


def test_a_takeover_silences_replies_sent_before_the_start(gateway, app):
    call = gateway.ring("clinic", answer=False, seconds_per_word=0.5)
    app.send("agent.say", call, text="a b")
    app.send("agent.say", call, text="c")
    call.answer()
    call.supervise("takeover")
    gateway.advance(9)
    assert turns(call) == ["agent: a"]


def test_text_to_say_is_limited_to_20000_characters(gateway, app):
    app.configure(greeting={"say": "a" * 20_001})
    call = gateway.ring("clinic")
    app.send("agent.say", call, text="b" * 20_000)
    error = app.send("agent.say", call, text="c" * 20_001).last("error")
    assert (error.code, error.message) == ("bad_shape", "the text is longer than 20,000 characters")
    assert turns(call) == ["agent: " + "a" * 20_000, "agent: " + "b" * 20_000]


@pytest.mark.parametrize(
    "step",
    [None, "a" * 20_001, "\ud800", UseTool("book", {"at": object()}), UseTool("book", None)],
    ids=range(5),
)
def test_a_step_that_no_model_could_take_raises_and_the_call_goes_on(gateway, app, booking, step):
    gateway.use_model(lambda _: step)
    with pytest.raises(Impossible, match=r"can (say|make) that"):
        app.send("agent.reply", booking, instructions="a")
    assert set(booking.log.types[7:]) == {"agent.state", "user.state"}
    assert booking.log.last("agent.state").state == "listening"
    booking.say("Hi", "Hello")
    assert turns(booking) == ["user: Hi", "agent: Hello"]


def test_nothing_follows_the_seal_when_the_caller_leaves_while_the_model_thinks(gateway, call):
    gateway.use_model(lambda _: call.hang_up() or "Too late")
    call.say("Hi")
    assert call.log.types[-4:] == ["participant.left", "call.ended", "call.summary", "call.score"]


def test_a_takeover_while_the_model_thinks_drops_its_reply(gateway, call):
    gateway.use_model(lambda _: call.supervise("takeover") and "Too late")
    call.say("Hi")
    assert turns(call) == ["user: Hi"]


@pytest.mark.parametrize("by_supervisor", [False, True])
def test_a_caller_may_cut_an_asked_for_reply_or_a_supervisors_words(app, call, by_supervisor):
    call.interrupt("Stop")
    if by_supervisor:
        call.supervise("say", text="one two")
    else:
        call.script("one two")
        app.send("agent.reply", call, instructions="Count.")
    cut = call.log.of("turn.agent")[0].data
    assert (cut.text, cut.interrupted) == ("one", True)
