"""No accepted command goes without its event or an error."""

import pytest

import pinecall_wire as wire
from pinecall_gateway import UseTool
from support.gateway_logs import turns

DESK = "+12025550177"
BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}
ENDS = {
    "caller": lambda gateway, app, call: call.hang_up(),
    "supervisor": lambda gateway, app, call: call.supervise("end"),
    "removal": lambda gateway, app, call: app.send(
        "participant.remove", call, identity=call.caller_identity
    ),
    "timeout": lambda gateway, app, call: gateway.advance(600),
}


@pytest.fixture
def paced(gateway, app):
    return gateway.ring("clinic", seconds_per_word=1)


def errors(call):
    return [(each.data.command, each.data.code) for each in call.log.of("error")]


@pytest.mark.parametrize("end", ENDS)
def test_whatever_waits_is_answered_before_the_call_ends(gateway, app, end):
    gateway.far_end(DESK, "answers", after_s=700)
    call = gateway.ring("clinic", seconds_per_word=400)
    app.send("agent.say", call, text="a b")
    app.send("agent.say", call, text="c")
    app.send("agent.reply", call, instructions="d")
    app.send("room.invite", call, to=DESK, kind="sip")
    app.send("call.transfer", call, to=DESK)
    app.send("call.attention", call, reason="upset", wait_s=900)
    ENDS[end](gateway, app, call)
    assert call.log.types[-9:-2] == [
        *("turn.agent", "error", "error", "error"),
        *("call.transferred", "attention.answered", "call.ended"),
    ]
    assert errors(call) == [
        (command, "no_session") for command in ("agent.say", "agent.reply", "room.invite")
    ]
    assert not call.log.last("call.transferred").ok
    assert call.log.last("attention.answered") == wire.AttentionAnswered(
        ok=False, by=None, error="the call ended first"
    )


def test_what_was_answered_is_not_answered_again_at_the_end(gateway, app, call):
    gateway.far_end("+12025550199", "busy")
    app.send("agent.say", call, text="a")
    app.send("agent.reply", call, instructions="b")
    app.send("room.invite", call, to=DESK, kind="sip")
    app.send("room.invite", call, to="+12025550199", kind="sip")
    app.send("call.transfer", call, to="+12025550199")
    app.send("call.attention", call, reason="upset", wait_s=1)
    gateway.advance(1)
    assert app.send("call.hangup", call).types[0] == "call.ended"


def test_replies_for_a_call_that_is_never_answered_get_errors(gateway, app):
    gateway.far_end(DESK, "busy", after_s=1)
    call = gateway.call(app.send("call.dial", to=DESK, from_="+12025550100")[0].call)
    app.send("agent.say", call, text="a")
    app.send("agent.reply", call, instructions="b")
    gateway.advance(1)
    assert errors(call) == [("agent.say", "no_session"), ("agent.reply", "no_session")]


@pytest.mark.parametrize(
    ("how", "code"), [("takeover", "bad_shape"), ("warm", "bad_shape"), ("cold", "no_session")]
)
def test_queued_replies_get_errors_when_a_person_takes_the_line(gateway, app, paced, how, code):
    gateway.far_end(DESK, "answers", after_s=0.5)
    if how != "takeover":
        app.send("call.transfer", paced, to=DESK, mode=how)
    app.send("agent.say", paced, text="a b")
    app.send("agent.say", paced, text="c")
    paced.supervise("say", text="d")
    if how == "takeover":
        paced.supervise("takeover")
    gateway.advance(9)
    assert turns(paced) == ["agent: a"]
    assert errors(paced) == [("agent.say", code), ("supervisor.verb", code)]


def test_a_takeover_during_an_announcement_calls_no_tool(gateway, app):
    app.configure(tools=[{**BOOK, "announce": "One moment."}])
    call = gateway.ring("clinic", seconds_per_word=1)
    call.script(UseTool("book"))
    app.send("agent.reply", call, instructions="Book it.")
    call.supervise("takeover")
    gateway.advance(9)
    assert not call.log.of("tool.call")
    assert errors(call) == [("agent.reply", "bad_shape")]


def test_a_reply_whose_tool_answers_during_a_takeover_gets_an_error(gateway, app):
    app.configure(tools=[BOOK])
    call = gateway.ring("clinic")
    call.script(UseTool("book"))
    asked = app.send("agent.reply", call, instructions="Book it.").last("tool.call")
    call.supervise("takeover")
    app.send("tool.result", call, call_id=asked.call_id, name="book")
    assert (turns(call), errors(call)) == ([], [("agent.reply", "bad_shape")])


def test_a_reply_that_the_model_never_gives_gets_an_error(gateway, app, call):
    gateway.use_model(lambda request: UseTool("unknown"))
    error = app.send("agent.reply", call, instructions="Hello").last("error")
    assert (error.command, error.message) == ("agent.reply", "the model gave no reply")
