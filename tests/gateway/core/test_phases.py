import json

from pinecall_gateway import Gateway, Phase
from pinecall_wire import LIFECYCLE, encode
from support.order import out_of_order


def a_log():
    gateway = Gateway()
    app = gateway.connect("clinic")
    call = gateway.ring("clinic")
    call.say("Hello.", "Good morning.")
    app.send("call.hold", call)
    call.hang_up()
    return [json.loads(encode(frame)) for frame in call.log]


def test_the_phases_are_the_states_of_the_spec():
    assert tuple(Phase) == LIFECYCLE.states


def test_a_log_is_in_order_and_its_reverse_is_not():
    log = a_log()
    assert out_of_order(log) == []
    assert {"call.summary", "call.ended", "call.ringing"} <= set(out_of_order(log[::-1]))


def test_the_order_allows_what_pinecalls_runtime_does():
    """A chat does not ring, and a late command is logged until the seal. A late turn is not."""
    entries = {frame["type"]: frame for frame in a_log()}
    types = "call.started call.ended call.line call.summary call.line call.score".split()
    assert out_of_order(map(entries.get, types)) == []
    assert out_of_order(map(entries.get, [*types, "call.line"])) == ["call.line"]
    assert out_of_order(map(entries.get, [*types[:2], "turn.agent"])) == ["turn.agent"]
