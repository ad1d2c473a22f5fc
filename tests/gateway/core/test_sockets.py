import gc
import weakref

import pytest

from pinecall_gateway import Gateway

BOOK = {"name": "book", "description": "Books a slot.", "parameters": {}}


@pytest.fixture
def app(app):
    app.configure(tools=[BOOK])
    return app


def serves(app, call):
    return any(frame.call == call.id for frame in app.received)


def draining(app, handed, parked):
    counts = {"handed": handed, "parked": parked}
    return [("agent.draining", {"app": app.id, "env": "production", **counts})]


def test_a_new_call_goes_only_to_the_newest_socket_that_takes_unclaimed_calls(gateway, app):
    newer, console = gateway.connect("clinic"), gateway.connect("clinic", takes_unclaimed=False)
    call = gateway.ring("clinic")
    assert [serves(each, call) for each in (app, newer, console)] == [False, True, False]
    assert newer.received[1:] == call.log


def test_a_call_goes_to_the_socket_that_it_names(gateway, app):
    console = gateway.connect("clinic", takes_unclaimed=False)
    call = gateway.ring("clinic", "web", app=console.id)
    assert (serves(app, call), serves(console, call)) == (False, True)


def test_a_draining_socket_gets_no_new_call_even_by_name(gateway, app):
    leaving = gateway.connect("garage")
    leaving.register("clinic")
    leaving.send("agent.drain")
    for call in (gateway.ring("clinic"), gateway.ring("clinic", app=leaving.id)):
        assert (serves(app, call), serves(leaving, call)) == (True, False)


def test_a_drain_hands_live_calls_to_the_newest_other_taker(gateway, app, call, payloads):
    second = gateway.ring("clinic")
    older, heir = gateway.connect("clinic"), gateway.connect("clinic")
    gateway.connect("clinic", takes_unclaimed=False)
    last = call.log[-1].seq
    assert payloads(app.send("agent.drain")) == draining(app, handed=2, parked=0)
    ((_, started),) = payloads(call.log.of("call.started"))
    attached = {"app": heir.id, "started": started, "state": {}, "seq": last}
    assert payloads(heir.received)[1] == ("call.attached", attached)
    assert [(each.call, each.seq) for each in heir.received[1:]] == [
        (call.id, last + 1),
        (second.id, last + 1),
    ]
    assert older.received.types == ["agent.registered"]
    assert not app.open


def test_with_no_taker_a_drain_parks_calls_until_one_registers(gateway, app, call, payloads):
    assert payloads(app.send("agent.drain")) == draining(app, handed=0, parked=1)
    assert gateway.connect("clinic", takes_unclaimed=False).received.types == ["agent.registered"]
    assert gateway.connect("clinic").received.types == ["agent.registered", "call.attached"]
    assert gateway.connect("clinic").received.types == ["agent.registered"]


def test_the_new_socket_gets_the_state_the_code_and_each_waiting_tool_call(gateway, app, call):
    code = gateway.issue_code("clinic").code
    app.send("call.claim", call, code=code)
    app.send("state.set", call, state={"step": 2})
    ids = [call.use_tool("book", n=n) for n in range(3)]
    app.send("tool.result", call, call_id=ids[1], name="book")
    app.drop()
    heir = gateway.connect("clinic")
    assert heir.received.types[:2] == ["agent.registered", "call.attached"]
    assert heir.received[2:] == call.log.of("tool.call")[::2]
    attached = heir.received.last("call.attached")
    assert (attached.state, attached.claimed) == ({"step": 2}, code)


def test_a_call_that_has_not_started_changes_hands_without_a_word(gateway, app, payloads):
    call = gateway.ring("clinic", answer=False)
    heir = gateway.connect("clinic")
    assert payloads(app.send("agent.drain")) == draining(app, handed=1, parked=0)
    assert heir.received.types == ["agent.registered"]
    call.answer()
    assert heir.received[1:] == call.log[1:]


def test_a_parked_call_goes_on_with_no_app_until_it_ends(gateway, app, call):
    app.drop()
    heard = len(app.received)
    call.say("Hello?")
    call.use_tool("book")
    call.hang_up()
    assert "turn.agent" in call.log.types
    assert len(app.received) == heard
    assert gateway.connect("clinic").received.types == ["agent.registered"]


def test_a_drop_is_logged_once_and_says_whether_the_agent_is_left_alone(gateway, app, payloads):
    other = gateway.connect("clinic")
    for each in (app, app, other):
        each.drop()
    assert payloads(gateway.agent_log("clinic").of("agent.detached")) == [
        ("agent.detached", {"app": app.id, "env": "production", "left": False}),
        ("agent.detached", {"app": other.id, "env": "production", "left": True}),
    ]
    assert other.received.types == ["agent.registered"]


def test_a_drop_hands_on_the_calls_of_every_agent_that_the_socket_held(gateway, app, call):
    app.register("garage")
    repair = gateway.ring("garage")
    heir = gateway.connect("clinic")
    heir.register("garage")
    app.drop()
    assert [each.call for each in heir.received.of("call.attached")] == [call.id, repair.id]


def test_a_draining_socket_stays_open_until_its_last_tool_is_answered(gateway, app, call):
    first, second = call.use_tool("book"), call.use_tool("book")
    heir = gateway.connect("clinic")
    app.send("agent.drain")
    assert app.send("tool.result", call, call_id=first, name="book") == []
    assert app.open
    assert heir.received.last("tool.result").call_id == first
    assert "agent.detached" not in gateway.agent_log("clinic").types
    heir.send("tool.result", call, call_id=second, name="book")
    assert (app.open, heir.open) == (False, True)
    assert gateway.agent_log("clinic").last("agent.detached").app == app.id


@pytest.mark.parametrize("ending", ["timeout", "hang-up"])
def test_a_tool_that_waits_no_more_lets_every_socket_it_went_to_close(gateway, app, call, ending):
    call.use_tool("book")
    heir = gateway.connect("clinic")
    app.send("agent.drain")
    heir.send("agent.drain")
    assert (app.open, heir.open) == (True, True)
    gateway.advance(30) if ending == "timeout" else call.hang_up()
    assert (app.open, heir.open) == (False, False)


def test_a_socket_closes_only_once_all_its_agents_have_drained(app):
    app.register("garage")
    app.send("agent.drain")
    assert app.open
    app.agent = "clinic"
    app.send("agent.drain")
    assert not app.open
    assert app.send("ping") == []


def test_a_drain_hands_on_no_ended_call_and_stops_the_wait_for_done(gateway, app, payloads):
    careful = gateway.connect("clinic", says_done=True)
    call = gateway.ring("clinic")
    call.hang_up()
    assert payloads(careful.send("agent.drain"))[:1] == draining(careful, handed=0, parked=0)
    assert call.log.types[-3:] == ["call.ended", "call.summary", "call.score"]
    assert careful.received.types[-1] == "call.score"
    assert not serves(app, call)


def test_nothing_is_kept_of_sealed_calls_and_closed_sockets():
    gateway = Gateway(keep_sealed=0)
    world = gateway.world
    route = {"channel": "phone", "number": "+12025550111"}
    app = gateway.connect("clinic", routes=[route], says_done=True, answers_dev=True)
    app.configure(tools=[BOOK])
    gateway.far_end("+12025550177", "no_answer")
    calls = [gateway.ring("clinic", seconds_per_word=1) for _ in range(3)]
    for call in calls:
        call.use_tool("book")
        app.send("call.claim", call, code=gateway.issue_code("clinic").code)
        app.send("agent.say", call, text="One moment.")
        app.send("room.invite", call, to="+12025550177", kind="sip")
        app.send("call.attention", call, reason="Upset.", wait_s=60)
    gateway.ask_dev("clinic", "chat.roster")
    watched = [weakref.ref(each) for each in (*world.calls.values(), app._socket)]
    calls[0].hang_up()
    app.drop()
    calls[1].hang_up()
    calls[2].hang_up()
    del app, call, calls
    gc.collect()
    assert [each() for each in watched] == [None] * 4
    agent = world.agents["clinic"]
    assert not any([world.calls, world.sealed, world.route_holders, world.clock.next_due])
    assert not any([agent.holdings, agent.parked, agent.codes, agent.dev_requests])
