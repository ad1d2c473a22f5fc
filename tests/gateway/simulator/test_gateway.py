import math

import pytest

from pinecall_gateway import Impossible

NUMBER = "+12025550111"
MISTAKES = {
    "negative time": lambda gateway: gateway.advance(-1),
    "endless time": lambda gateway: gateway.advance(math.inf),
    "no pace": lambda gateway: gateway.ring("clinic", seconds_per_word=math.nan),
    "a bad channel": lambda gateway: gateway.ring("clinic", "fax"),
    "a bad medium": lambda gateway: gateway.ring("clinic", "web", medium="video"),
    "a written phone call": lambda gateway: gateway.ring("clinic", medium="text"),
    "spoken whatsapp": lambda gateway: gateway.ring("clinic", "whatsapp", medium="voice"),
    "nobody's number": lambda gateway: gateway.ring(to=NUMBER),
    "no such call": lambda gateway: gateway.call("call_1"),
    "a bad outcome": lambda gateway: gateway.far_end(NUMBER, "engaged"),
    "a bad delay": lambda gateway: gateway.far_end(NUMBER, "busy", -1),
    "a bad verdict": lambda gateway: gateway.add_judge("kind", "passed"),
    "a bad consent": lambda gateway: gateway.record_consent(NUMBER, "opt-out"),
    "a bad lifetime": lambda gateway: gateway.issue_code("clinic", -1),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_raises_and_writes_nothing(gateway, app, mistake):
    with pytest.raises(Impossible):
        MISTAKES[mistake](gateway)
    assert app.received.types == gateway.agent_log("clinic").types == ["agent.registered"]


def test_a_typo_is_answered_with_the_choices(gateway):
    with pytest.raises(Impossible, match=r"^'fax' is not one of phone, web, whatsapp$"):
        gateway.ring("clinic", "fax")


def test_a_number_rings_the_agent_and_the_route_that_hold_it(gateway):
    routes = [{"channel": "phone", "number": number} for number in ("+12025550110", NUMBER)]
    gateway.connect("shop", routes=routes)
    call = gateway.ring(to=NUMBER)
    assert (call.agent, call.log[0].data.route.number) == ("shop", NUMBER)


def test_a_web_call_is_spoken_and_comes_from_a_visitor(gateway, app):
    started = gateway.ring("clinic", "web").log.last("call.started")
    assert (started.from_[:8], started.to, started.medium) == ("visitor_", "web", "voice")


def test_a_timeline_shows_what_is_kept_and_explains_a_missing_frame(gateway, app):
    call = gateway.ring("clinic", "whatsapp")
    gateway.advance(1.5)
    app.send("agent.say", call, text="a" * 300)
    lines = call.log.timeline().splitlines()
    assert [line.split()[0] for line in lines] == ["1", "2", "3", "4", "6", "7"]
    assert lines[3] == '   4     1.50s agent.state            {"state":"speaking"}'
    assert lines[4].endswith("a...")
    with pytest.raises(LookupError, match=r"no turn.user among these frames:\n.*call.ringing"):
        call.log.last("turn.user")
