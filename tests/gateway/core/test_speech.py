import pytest

from pinecall_gateway import Phase
from support.gateway_logs import data, turns


@pytest.fixture
def paced(gateway, app):
    return gateway.ring("clinic", seconds_per_word=0.5)


def states(call):
    """From the first time that the agent did anything."""
    every = [frame.data.state for frame in call.log.of("agent.state")]
    return every[every.index("listening") + 1 :]


def test_agent_say_plays_the_text_verbatim_a_timed_word_at_a_time(gateway, app, call):
    got = app.send("agent.say", call, text=" Good \n morning ")
    id_ = got.last("turn.agent").speech_id
    assert got.types == [
        "agent.state",
        "metrics.tts",
        "agent.transcript",
        "agent.transcript",
        "turn.agent",
        "agent.state",
    ]
    assert data(got, "agent.transcript") == [
        {"speech_id": id_, "text": "Good", "final": False, "start": 0, "end": 0.3},
        {"speech_id": id_, "text": "morning", "final": False, "start": 0.3, "end": 0.6},
    ]
    timing = {
        "started_speaking_at": gateway.now,
        "stopped_speaking_at": gateway.now,
        "tts_node_ttfb": 0.2,
    }
    assert data(got, "turn.agent") == [
        {"speech_id": id_, "text": "Good morning", "interrupted": False, "metrics": timing}
    ]
    assert [frame.type for frame in got if frame.ephemeral] == ["agent.transcript"] * 2
    assert states(call) == ["speaking", "listening"]


def test_written_deltas_bring_their_own_spaces_and_no_timings(gateway, app):
    call = gateway.ring("clinic", "whatsapp")
    got = app.send("agent.say", call, text=" Good\n morning ")
    id_ = got.last("turn.agent").speech_id
    assert data(got, "agent.transcript") == [
        {"speech_id": id_, "text": text, "final": False} for text in (" Good", "\n morning", " ")
    ]
    assert data(got, "turn.agent") == [
        {"speech_id": id_, "text": " Good\n morning ", "interrupted": False, "metrics": {}}
    ]
    assert states(call) == ["speaking", "listening"]
    assert not got.of("metrics.tts")


@pytest.mark.parametrize("command", ["call.mute", "call.hold", "participant.mute"])
def test_a_reply_that_nobody_hears_is_logged_without_audio(app, call, command):
    fields = {"identity": call.agent_identity} if command == "participant.mute" else {}
    app.send(command, call, **fields)
    got = app.send("agent.say", call, text="Hello")
    id_ = got.last("turn.agent").speech_id
    assert got.types == ["agent.transcript", "turn.agent"]
    assert data(got, "agent.transcript", "turn.agent") == [
        {"speech_id": id_, "text": "Hello", "final": False},
        {"speech_id": id_, "text": "Hello", "interrupted": False, "metrics": {}},
    ]


def test_words_lose_their_timings_while_muted_in_mid_reply(gateway, app, paced):
    app.send("agent.say", paced, text="a b c")
    app.send("call.mute", paced)
    gateway.advance(0.5)
    app.send("call.unmute", paced)
    gateway.advance(0.5)
    assert [(f.data.start, f.data.end) for f in paced.log.of("agent.transcript")] == [
        (0, 0.5),
        (None, None),
        (1, 1.5),
    ]


def test_an_agent_whose_microphone_is_muted_stops_speaking_until_it_rejoins(app, paced):
    app.send("agent.say", paced, text="a b c")
    app.send("participant.mute", paced, identity=paced.agent_identity)
    assert paced.log.last("agent.state").state == "listening"
    app.send("room.invite", paced, to=paced.agent_identity, kind="participant")
    assert paced.log.last("agent.state").state == "speaking"


def test_paced_replies_queue_and_play_as_time_advances(gateway, app, paced):
    start = gateway.now
    app.send("agent.say", paced, text="a b")
    assert app.send("agent.say", paced, text="c") == []
    gateway.advance(0.99)
    assert turns(paced) == []
    gateway.advance(5)
    assert [
        (f.ts - start, f.data.text) for f in paced.log.of("agent.transcript", "turn.agent")
    ] == [(0, "a"), (0.5, "b"), (1, "a b"), (1, "c"), (1.5, "c")]
    timing = paced.log.last("turn.agent").metrics
    assert (timing.started_speaking_at, timing.stopped_speaking_at) == (start + 1, start + 1.5)
    assert states(paced) == ["speaking", "listening"]


@pytest.mark.parametrize("pace", [0.1, 0.2, 0.3, 0.7])
def test_a_reply_is_over_after_exactly_its_words_times_the_pace(gateway, app, pace):
    call = gateway.ring("clinic", seconds_per_word=pace)
    app.send("agent.say", call, text="a " * 10)
    gateway.advance(10 * pace)
    assert len(turns(call)) == 1


@pytest.mark.parametrize(("words", "said"), [(0, "-"), (1, "a-"), (2, "a b-")])
def test_an_interrupted_turn_holds_only_what_was_played(app, call, words, said):
    call.script("Yes?")
    call.interrupt("Wait", after_words=words)
    app.send("agent.say", call, text="a b c")
    assert turns(call) == [f"agent: {said}", "user: Wait", "agent: Yes?"]
    assert states(call) == ["speaking", "listening", "thinking", "speaking", "listening"]


def test_an_interruption_waits_for_a_longer_reply_and_happens_once(app, call):
    call.script("Yes?")
    call.interrupt("Wait")
    for text in ("a", "b c", "d e"):
        app.send("agent.say", call, text=text)
    assert turns(call) == ["agent: a", "agent: b-", "user: Wait", "agent: Yes?", "agent: d e"]


def test_the_caller_cuts_only_the_reply_being_played(gateway, app, paced):
    app.send("agent.say", paced, text="a b c")
    app.send("agent.say", paced, text="Legal notice", allow_interruptions=False)
    gateway.advance(0.5)
    paced.say("Wait", "Yes?")
    gateway.advance(9)
    assert turns(paced) == ["agent: a b-", "user: Wait", "agent: Legal notice", "agent: Yes?"]


@pytest.mark.parametrize("command", ["agent.say", "agent.reply"])
def test_the_caller_waits_for_a_reply_that_allows_no_interruptions(gateway, app, call, command):
    gateway.use_model(lambda request: request.instructions or "Yes?")
    call.interrupt("Wait")
    app.send(
        command,
        call,
        allow_interruptions=False,
        **{"text" if command == "agent.say" else "instructions": "a b c"},
    )
    assert turns(call) == ["agent: a b c", "user: Wait", "agent: Yes?"]
    assert not call.log.of("metrics.interruption")


def test_the_callers_waiting_turns_keep_their_order(gateway, app, paced):
    app.send("agent.say", paced, text="a", allow_interruptions=False)
    app.send("agent.say", paced, text="b c d")
    paced.say("First")
    paced.say("Second")
    assert turns(paced) == []
    gateway.advance(0.5)
    paced.say("Third")
    assert turns(paced) == ["agent: a", "user: First", "user: Second", "agent: b-", "user: Third"]


def test_a_takeover_cuts_the_reply_and_drops_those_behind_it(gateway, app, paced):
    app.send("agent.say", paced, text="a b", allow_interruptions=False)
    app.send("agent.say", paced, text="c")
    paced.say("Wait")
    paced.supervise("takeover")
    assert turns(paced) == ["agent: a", "user: Wait"]
    assert states(paced) == ["speaking", "idle"]
    log = paced.log
    gateway.advance(9)
    assert paced.log == log


def test_a_takeover_of_a_quiet_agent_logs_no_turn(call):
    call.supervise("takeover")
    assert call.log.types[-2:] == ["supervisor.took_over", "agent.state"]


def test_a_reply_plays_on_for_the_next_socket_after_a_drain(gateway, app, paced):
    app.send("agent.say", paced, text="a b")
    heir = gateway.connect("clinic")
    app.send("agent.drain")
    gateway.advance(1)
    assert heir.received.types[1:] == [
        "call.attached",
        "agent.transcript",
        "turn.agent",
        "agent.state",
    ]
    assert turns(paced) == ["agent: a b"]


def test_a_model_that_raises_strands_nothing_queued_behind_it(gateway, app, paced):
    gateway.use_model(lambda request: {}[request.history[-1].text])
    app.send("agent.say", paced, text="a", allow_interruptions=False)
    paced.say("First")
    paced.say("Second")
    with pytest.raises(KeyError, match="First"):
        gateway.advance(1)
    assert turns(paced) == ["agent: a", "user: First", "user: Second"]
    app.send("call.hangup", paced)
    assert paced.phase is Phase.SEALED


def test_a_long_queue_does_not_overflow_the_stack(gateway, app):
    call = gateway.ring("clinic", "whatsapp", answer=False)
    for _ in range(400):
        app.send("agent.say", call, text="")
    call.answer()
    assert sum(entry.type == "turn.agent" for entry in app.entries) == 400
