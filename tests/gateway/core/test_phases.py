import json

import pytest

from pinecall_gateway import Gateway, Phase
from pinecall_wire import LIFECYCLE, encode
from support.order import out_of_order


def a_log():
    gateway = Gateway()
    app = gateway.connect("clinic")
    call = gateway.ring("clinic")
    call.say("Hello.", "Good morning.")
    gateway.far_end("+12025550177", "busy")
    app.send("call.transfer", call, to="+12025550177")
    call.supervise("say", text="One moment.")
    app.send("call.attention", call, reason="upset", wait_s=9)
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
    late = [*types[:2], "attention.requested", "call.summary", "call.transferred"]
    assert out_of_order(map(entries.get, late)) == []
    assert out_of_order(map(entries.get, [*types, "call.line"])) == ["call.line"]
    assert out_of_order(map(entries.get, [*types[:2], "turn.agent"])) == ["turn.agent"]


@pytest.mark.parametrize(
    "late",
    ["agent.state", "user.state", "metrics.llm", "supervisor.said", "attention.answered"],
)
def test_nothing_of_the_conversation_follows_the_end(late):
    entries = {frame["type"]: frame for frame in a_log()}
    log = [entries[each] for each in ("call.started", "call.ended", late)]
    assert out_of_order(log) == [late]


def test_a_call_passes_through_its_phases(gateway):
    app = gateway.connect("clinic", says_done=True)
    call = gateway.ring("clinic", answer=False)
    phases = [call.phase]
    for step in (call.answer, call.hang_up, lambda: app.send("call.done", call)):
        step()
        phases.append(call.phase)
    assert phases == ["ringing", "live", "summed_up", "sealed"]


def test_a_dialed_call_is_dialing_until_it_is_answered(gateway, app):
    gateway.far_end("+12025550177", "answers", after_s=1)
    call = gateway.call(app.send("call.dial", to="+12025550177", from_="+12025550111")[0].call)
    assert call.phase is Phase.DIALING
    gateway.advance(1)
    assert call.phase is Phase.LIVE


def test_a_caller_may_give_up_while_it_rings(gateway, app):
    call = gateway.ring("clinic", answer=False)
    gateway.advance(5)
    call.hang_up()
    assert call.log.types == ["call.ringing", "call.ended", "call.summary", "call.score"]
    assert call.log.last("call.ended").duration_s == 0
