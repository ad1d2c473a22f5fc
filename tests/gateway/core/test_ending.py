import pytest

from pinecall_gateway import Phase, UseTool
from support.gateway_logs import data, turns

BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}
END = ["call.ended", "call.summary", "call.score"]


@pytest.fixture
def slow_app(gateway):
    return gateway.connect("clinic", says_done=True)


@pytest.mark.parametrize("fields", [{}, {"reason": "booked"}])
def test_call_hangup_ends_sums_up_and_scores_the_call(gateway, app, fields):
    call = gateway.ring("clinic", answer=False)
    gateway.advance(7)
    call.answer()
    gateway.advance(2.123456)
    got = app.send("call.hangup", call, **fields)
    assert got.types == END
    same = {"reason": "agent_hung_up", "duration_s": 2.123456}
    assert data(got, *END[:2]) == [
        dict(same, ended_by="agent", ended_at=gateway.now),
        dict(
            same,
            recording=f"recordings/{got[0].call}/audio.ogg",
            outcome=fields.get("reason", "no reply"),
            turns=0,
            usage=[],
            cost={"usd": 0, "rows": [], "unpriced": []},
        ),
    ]


def test_a_call_that_never_started_lasted_no_time_and_says_nothing(gateway, app):
    call = gateway.ring("clinic", answer=False)
    app.send("agent.say", call, text="Hello")
    gateway.advance(5)
    call.hang_up()
    assert call.log.types == ["call.ringing", "error", *END]
    assert data(call.log, "call.ended") == [
        {"reason": "caller_hung_up", "ended_by": "caller", "ended_at": gateway.now, "duration_s": 0}
    ]


def test_call_hangup_lets_queued_replies_finish(gateway, app):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="a b")
    app.send("agent.say", call, text="c")
    assert app.send("call.hangup", call, reason="first") == app.send("call.hangup", call) == []
    gateway.advance(9)
    assert turns(call) == ["agent: a b", "agent: c"]
    summary = call.log.last("call.summary")
    assert (summary.duration_s, summary.outcome, summary.turns) == (3, "first", 2)


def test_a_caller_who_speaks_over_the_goodbye_does_not_put_off_the_end(gateway, app):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="a b")
    app.send("call.hangup", call)
    call.say("Wait")
    assert turns(call) == ["agent: a-", "user: Wait"]
    assert call.log.last("call.ended").reason == "agent_hung_up"


@pytest.mark.parametrize(
    "end",
    [
        lambda call: call.hang_up(),
        lambda call: call.supervise("end"),
    ],
)
def test_any_other_end_cuts_the_reply_and_nothing_follows(gateway, app, end):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="a b", allow_interruptions=False)
    app.send("agent.say", call, text="c")
    call.say("Wait")
    app.send("call.hangup", call)
    end(call)
    gateway.advance(99)
    assert turns(call) == ["agent: a"]
    assert call.log.types[-3:] == END
    assert call.log.last("call.summary").turns == 1


def test_every_timer_stops_at_the_end_and_a_waiting_tool_gets_no_result(gateway, slow_app):
    slow_app.configure(tools=[{**BOOK, "timeout_s": 1}])
    call = gateway.ring("clinic")
    call.say("Hi", UseTool("book"))
    slow_app.send("call.attention", call, reason="help", wait_s=2)
    call.hang_up()
    gateway.advance(99)
    assert call.log.types[-4:] == ["attention.answered", *END]
    assert not call.log.of("tool.result")


def test_the_end_frees_a_draining_socket_from_its_tools(gateway, app):
    app.configure(tools=[BOOK])
    call = gateway.ring("clinic")
    call.use_tool("book")
    call.use_tool("book")
    app.send("agent.drain")
    assert app.open
    call.hang_up()
    assert not app.open


def test_the_score_waits_three_seconds_for_call_done(gateway, slow_app):
    call = gateway.ring("clinic")
    call.hang_up()
    gateway.advance(2.75)
    assert call.phase is Phase.SUMMED_UP
    gateway.advance(0.25)
    assert call.phase is Phase.SEALED


def test_call_done_seals_at_once_and_only_call_log_lands_before_it(gateway, slow_app):
    call = gateway.ring("clinic")
    assert slow_app.send("call.done", call) == []
    call.hang_up()
    assert slow_app.send("agent.say", call, text="a").last("error").code == "no_session"
    slow_app.send("call.log", call, name="saved", data={})
    assert slow_app.send("call.done", call).types == ["call.score"]
    assert slow_app.send("call.done", call) == []
    gateway.advance(9)
    assert call.log.types[-4:] == [*END[:2], "custom", "call.score"]


def test_a_socket_that_closes_stops_the_wait_for_call_done(gateway, slow_app):
    call = gateway.ring("clinic")
    call.hang_up()
    slow_app.drop()
    assert call.phase is Phase.SEALED


@pytest.mark.parametrize(("warm", "reason"), [(True, "transferred"), (False, "agent_hung_up")])
def test_the_reason_for_a_removal_depends_on_a_warm_transfer(app, call, warm, reason):
    if warm:
        app.send("call.transfer", call, to="+12025550177", mode="warm")
    ended = app.send("participant.remove", call, identity=call.caller_identity).last("call.ended")
    assert (ended.reason, ended.ended_by) == (reason, "agent")


TEN_YEARS = 10 * 365 * 86_400


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({}, "Booked. See you."),
        ({"reason": " "}, "Booked. See you."),
        ({"reason": "no\nslot"}, "no slot"),
    ],
)
def test_the_outcome_is_one_line_of_the_reason_or_the_agents_words(gateway, app, fields, outcome):
    call = gateway.ring("clinic", "whatsapp")
    call.say("Friday", "Booked.\n\nSee you.\n")
    app.send("agent.say", call, text="\n")
    call.supervise("say", text="This is the desk.")
    assert app.send("call.hangup", call, **fields).last("call.summary").outcome == outcome


def test_the_reason_is_kept_if_the_caller_hangs_up_during_the_goodbye(gateway, app):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="Bye now")
    app.send("call.hangup", call)
    app.send("call.hangup", call, reason="booked")
    call.hang_up()
    assert call.log.last("call.summary").outcome == "booked"


def test_a_caller_leaves_the_room_before_the_call_ends(call):
    call.hang_up()
    assert call.log.types[-4:] == ["participant.left", *END]
    assert data(call.log, "participant.left") == [
        {"identity": call.caller_identity, "reason": "client_initiated"}
    ]


@pytest.mark.parametrize("parked", [False, True])
@pytest.mark.parametrize(
    ("channel", "answer", "seconds"),
    [
        ("phone", True, 600),
        ("phone", False, 600),
        ("whatsapp", False, 600),
        ("whatsapp", True, 3600),
    ],
)
def test_a_call_that_nobody_ends_times_out(gateway, app, parked, channel, answer, seconds):
    call, began = gateway.ring("clinic", channel, answer=answer), gateway.now
    if parked:
        app.drop()
    gateway.advance(TEN_YEARS)
    ended = call.log.last("call.ended")
    assert (ended.reason, ended.ended_by, ended.ended_at) == (
        "timeout",
        "platform",
        began + seconds,
    )
    assert call.phase is Phase.SEALED


@pytest.mark.parametrize(("channel", "lasts"), [("phone", 600), ("whatsapp", 4100)])
def test_the_limit_counts_from_the_start_and_only_a_message_renews_it(gateway, app, channel, lasts):
    call = gateway.ring("clinic", channel, answer=False)
    gateway.advance(50)
    call.answer()
    gateway.advance(500)
    call.say("Still here")
    gateway.advance(TEN_YEARS)
    assert call.log.last("call.ended").duration_s == lasts
