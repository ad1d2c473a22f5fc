import pytest


def test_the_timeline_has_a_short_line_for_each_durable_frame(gateway, app, call):
    gateway.advance(1.5)
    app.send("agent.say", call, text="x" * 300)
    lines = call.log.of("call.started", "agent.state", "agent.transcript", "turn.agent").timeline()
    *_, speaking, turn, _ = lines.splitlines()
    assert speaking == '  11     1.50s agent.state            {"state":"speaking"}'
    assert turn.endswith("xxx...")


def test_asking_for_a_missing_frame_shows_those_there_are(call):
    with pytest.raises(LookupError, match=r"no turn.user among these frames:\n.*call.ringing"):
        call.log.last("turn.user")
