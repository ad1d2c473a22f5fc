import pytest


def states(call, of):
    return [frame.data.state for frame in call.log.of(f"{of}.state")]


@pytest.mark.parametrize(
    ("channel", "agent", "user"),
    [("phone", ["initializing", "listening"], ["listening"]), ("whatsapp", ["listening"], [])],
)
def test_a_session_opens_with_its_states(gateway, app, channel, agent, user):
    call = gateway.ring("clinic", channel)
    assert (states(call, "agent"), states(call, "user")) == (agent, user)


def test_a_greeting_follows_initializing_directly(gateway, app):
    app.configure(greeting={"say": "Hello"})
    assert states(gateway.ring("clinic"), "agent") == ["initializing", "speaking", "listening"]


def test_the_agent_is_idle_while_it_cannot_hear_the_caller(gateway, app, call):
    app.send("call.hold", call)
    gateway.advance(60)
    app.send("call.unhold", call)
    assert states(call, "agent")[2:] == ["idle", "listening"]
    assert states(call, "user") == ["listening"]


def test_a_caller_is_away_after_fifteen_seconds_in_which_nobody_speaks(gateway, app, call):
    gateway.advance(10)
    app.send("agent.say", call, text="Hello?")
    gateway.advance(14.9)
    assert states(call, "user") == ["listening"]
    gateway.advance(0.1)
    assert states(call, "user") == ["listening", "away"]
    call.say("Sorry")
    assert states(call, "user")[2:] == ["speaking", "listening"]


def test_a_written_caller_is_never_away(gateway, app):
    chat = gateway.ring("clinic", "whatsapp")
    gateway.advance(60)
    assert states(chat, "user") == []
