import json

import pytest
from log_properties import require_none

from pinecall_gateway import Impossible
from pinecall_wire import encode

OURS, THEIRS = "+12025550177", "+12025550188"


def test_an_outbound_call_opens_with_dialing_from_the_agents_number(gateway):
    gateway.connect("clinic", routes=[{"channel": "phone", "number": OURS}])
    for named in ({"agent": "clinic"}, {"from_": OURS}):
        call = gateway.ring(**named, to=THEIRS, direction="outbound", run="run_1")
        call.say("Hello", "Good morning")
        call.hang_up()
        dialing, started = call.log.last("call.dialing"), call.log.last("call.started")
        assert call.log.types[0] == "call.dialing"
        assert (dialing.from_, dialing.to, dialing.run) == (OURS, THEIRS, "run_1")
        assert (started.from_, started.to, started.direction) == (OURS, THEIRS, "outbound")
        require_none([json.loads(encode(frame)) for frame in call.log])


def test_the_clock_moves_on_to_the_start(gateway, call):
    moment = gateway.now + 86_400.25
    later = gateway.ring("clinic", started_at=moment)
    gateway.advance(5)
    later.hang_up()
    assert later.log.last("call.started").started_at == moment
    assert later.log.last("call.ended").duration_s == 5
    assert call.log.last("call.ended").reason == "timeout"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"direction": "out"}, "not one of inbound, outbound"),
        ({"direction": "outbound", "channel": "web"}, "no outbound calls"),
        ({"direction": "outbound", "to": THEIRS}, "opted out"),
        ({"direction": "outbound", "answer": False}, "left ringing"),
        ({"started_at": 2e9, "answer": False}, "left ringing"),
        ({"started_at": 2e9, "env": "moon"}, "cannot open"),
        ({"started_at": 1e9}, "has passed"),
        ({"started_at": float("inf")}, "not a number"),
    ],
)
def test_a_call_that_cannot_open_changes_nothing(gateway, app, arguments, said):
    gateway.record_consent(THEIRS, "opt_out")
    before = gateway.now, gateway.timeline()
    with pytest.raises(Impossible, match=said):
        gateway.ring("clinic", **arguments)
    assert (gateway.now, gateway.timeline()) == before
