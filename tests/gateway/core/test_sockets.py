import gc
import weakref

import pytest

import pinecall_wire as wire

BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}


@pytest.fixture
def call(gateway, app):
    app.configure(tools=[BOOK])
    return gateway.ring("clinic")


def test_a_new_call_goes_to_the_newest_socket_that_takes_unclaimed_calls(gateway, app):
    newer = gateway.connect("clinic")
    console = gateway.connect("clinic", takes_unclaimed=False)
    call = gateway.ring("clinic")
    assert newer.received[1:] == call.log
    assert app.received.types == console.received.types == ["agent.registered"]


def test_a_call_that_names_a_socket_goes_to_it(gateway, app):
    console = gateway.connect("clinic", takes_unclaimed=False)
    call = gateway.ring("clinic", "web", app=console.id)
    assert console.received[1:] == call.log


def test_a_drain_hands_each_call_to_the_newest_other_socket(gateway, app, call):
    second = gateway.ring("clinic")
    older, newest = gateway.connect("clinic"), gateway.connect("clinic")
    console = gateway.connect("clinic", takes_unclaimed=False)
    [frame] = app.send("agent.drain")
    assert frame.data == wire.AgentDraining(app=app.id, env="production", handed=2, parked=0)
    assert [(each.type, each.call) for each in newest.received[1:]] == [
        ("call.attached", call.id),
        ("call.attached", second.id),
    ]
    assert older.received.types == console.received.types == ["agent.registered"]
    assert not app.open
    assert gateway.agent_log("clinic").types[-2:] == ["agent.draining", "agent.detached"]


def test_a_drain_parks_its_calls_until_a_taker_registers(gateway, app, call):
    [frame] = app.send("agent.drain")
    assert frame.data == wire.AgentDraining(app=app.id, env="production", handed=0, parked=1)
    console = gateway.connect("clinic", takes_unclaimed=False)
    assert gateway.connect("clinic").received.types == ["agent.registered", "call.attached"]
    assert console.received.types == ["agent.registered"]
    assert gateway.connect("clinic").received.types == ["agent.registered"]


def test_the_new_socket_can_rebuild_the_call_from_its_attachment(gateway, app, call):
    code = gateway.issue_code("clinic").code
    app.send("state.set", call, state={"step": 2})
    [last] = app.send("call.claim", call, code=code)
    app.drop()
    heir = gateway.connect("clinic")
    assert heir.received[-1] == call.log[-1]
    assert call.log[-1].data == wire.CallAttached(
        app=heir.id,
        started=call.log.last("call.started"),
        state={"step": 2},
        seq=last.seq,
        claimed=code,
    )


def test_waiting_tool_calls_are_sent_again_with_their_own_seq(gateway, app, call):
    ids = [call.use_tool("book") for _ in range(3)]
    first, _, third = call.log.of("tool.call")
    app.send("tool.result", call, call_id=ids[1], name="book")
    heir = gateway.connect("clinic")
    app.drop()
    assert heir.received[1:] == [call.log[-1], first, third]
    assert call.log[-1].type == "call.attached"


def test_a_call_that_has_not_started_is_handed_on_with_no_attachment(gateway, app):
    call = gateway.ring("clinic", answer=False)
    heir = gateway.connect("clinic")
    assert app.send("agent.drain").last("agent.draining").handed == 1
    call.answer()
    assert heir.received[1:] == call.log[1:]
    assert "call.attached" not in call.log.types


def test_a_parked_call_goes_on_with_no_app_until_it_ends(gateway, app, call):
    app.drop()
    heard = len(app.entries)
    call.say("Hello?", "Yes.")
    call.hang_up()
    assert call.log.last("turn.agent").text == "Yes."
    assert len(app.entries) == heard
    assert gateway.connect("clinic").received.types == ["agent.registered"]


def test_a_draining_socket_gets_no_new_call_and_closes_on_its_last_result(gateway, app, call):
    ids = [call.use_tool("book") for _ in range(2)]
    app.send("agent.drain")
    assert gateway.ring("clinic", app=app.id).log.last("call.ended").reason == "app_detached"
    for call_id in ids:
        assert app.open
        app.send("tool.result", call, call_id=call_id, name="book")
    assert not app.open
    assert [each.data.call_id for each in call.log.of("tool.result")] == ids


@pytest.mark.parametrize("how", ["timeout", "end", "answered by the heir"])
def test_a_draining_socket_closes_however_its_tool_stops_waiting(gateway, app, call, how):
    call_id = call.use_tool("book")
    heir = gateway.connect("clinic")
    app.send("agent.drain")
    heir.send("agent.drain")
    assert app.open and heir.open
    if how == "timeout":
        gateway.advance(30)
    elif how == "end":
        call.hang_up()
    else:
        heir.send("tool.result", call, call_id=call_id, name="book")
    assert not app.open and not heir.open


def test_a_socket_stays_open_until_all_its_agents_have_drained(app):
    app.register("garage")
    app.send("agent.drain")
    assert app.open
    app.agent = "clinic"
    app.send("agent.drain")
    assert not app.open


def test_a_closed_socket_is_logged_once_and_says_whether_it_was_the_last(gateway, app):
    other = gateway.connect("clinic")
    for each in (app, app, other):
        each.drop()
    assert [each.data for each in gateway.agent_log("clinic")[2:]] == [
        wire.AgentDetached(app=app.id, env="production", left=False),
        wire.AgentDetached(app=other.id, env="production", left=True),
    ]
    assert other.received.types == ["agent.registered"]
    assert app.send("ping") == []
    assert app.open is False


def test_an_ended_call_is_not_handed_on_and_its_socket_closing_seals_it(gateway):
    app = gateway.connect("clinic", says_done=True)
    call = gateway.ring("clinic")
    heir = gateway.connect("clinic")
    call.hang_up()
    assert call.phase == "summed_up"
    assert app.send("agent.drain").last("agent.draining").handed == 0
    assert call.phase == "sealed"
    assert heir.received.types == ["agent.registered"]


def test_nothing_is_left_once_calls_are_sealed_and_sockets_closed(gateway, app):
    line = {"channel": "phone", "number": "+12025550177"}
    app.register("clinic", routes=[line], answers_dev=True, says_done=True)
    app.configure(tools=[BOOK])
    gateway.far_end("+12025550188", "no_answer")
    call = gateway.ring("clinic", seconds_per_word=1)
    call.use_tool("book")
    app.send("agent.say", call, text="One moment.")
    app.send("call.transfer", call, to="+12025550188")
    app.send("call.attention", call, reason="help", wait_s=900)
    app.send("call.claim", call, code=gateway.issue_code("clinic").code)
    gateway.ask_dev("clinic", "chat.roster")
    shared, agent = gateway.shared, gateway.shared.agents["clinic"]
    watched = [weakref.ref(each) for each in (shared.calls[call.id], *agent.registrations.values())]
    call.hang_up()
    app.drop()
    del call
    gc.collect()
    assert [each() for each in watched] == [None, None]
    assert shared.calls == shared.number_owners == {}
    assert agent.registrations == agent.parked == agent.codes == agent.dev_requests == {}
    assert shared.clock.next_due is None


def test_a_lost_socket_does_not_hear_the_score_that_waited_for_it(gateway):
    careful = gateway.connect("clinic", says_done=True)
    call = gateway.ring("clinic")
    call.hang_up()
    careful.drop()
    assert (call.log.types[-1], careful.received.types[-1]) == ("call.score", "call.summary")
