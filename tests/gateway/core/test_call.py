def test_a_calls_entries_reach_only_the_socket_that_serves_it(gateway, app, call):
    other = gateway.connect("clinic")
    assert other.send("agent.say", call, text="Hello") == []
    assert app.received[1:] == call.log
    assert call.log.last("turn.agent").text == "Hello"


def test_a_call_keeps_no_timer_that_has_fired_or_was_cancelled(gateway, app):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="one two three")
    gateway.advance(1)
    call.supervise("takeover")
    kept = gateway.shared.calls[call.id]
    assert kept.timers == {kept.deadline}


def test_the_agent_is_no_longer_speaking_once_a_muted_reply_begins(gateway, app):
    call = gateway.ring("clinic", seconds_per_word=1)
    app.send("agent.say", call, text="one")
    app.send("agent.say", call, text="two")
    app.send("call.mute", call)
    gateway.advance(1)
    assert [each.data.state for each in call.log.of("agent.state")[2:]] == ["speaking", "listening"]
