import pytest

from pinecall_gateway import Impossible
from pinecall_gateway.simulator import link


def test_a_delayed_frame_holds_up_those_behind_it_and_the_close(gateway, app):
    app.delay("pong", 2)
    assert app.send("ping") == app.send("agent.drain") == []
    gateway.advance(1.9)
    assert app.received.types == ["agent.registered"]
    gateway.advance(0.1)
    assert app.received.types[1:] == ["pong", "agent.draining"]
    assert app.close_code == 1000


def test_a_drop_loses_what_was_delayed(gateway, app):
    app.delay("pong", 2)
    app.send("ping")
    app.drop(4000)
    gateway.advance(2)
    assert (app.received.types, app.close_code) == (["agent.registered"], 4000)


def test_only_the_next_frame_is_repeated_and_the_log_has_it_once(gateway, app):
    app.repeat("pong", 2)
    assert [frame.seq for frame in app.send("ping") + app.send("ping")] == [2, 2, 2, 3]
    assert gateway.agent_log("clinic").types.count("pong") == 2


def test_pushed_text_arrives_as_it_is(app):
    app.push("{not json")
    assert app.entries[-1].text == "{not json"
    assert app.received.types == ["agent.registered"]


def test_the_newest_messages_are_kept_and_the_well_formed_ones_are_commands(app, monkeypatch):
    monkeypatch.setattr(link, "MESSAGES_KEPT", 2)
    app.send("ping")
    app.send_text("oops")
    assert [command.type for command in app.commands] == ["ping"]
    assert (app.messages[-1], app.forgotten) == ("oops", 1)


def test_after_a_restart_a_call_is_attached_once_to_the_app_that_comes_back(gateway, app):
    newer = gateway.connect("clinic")
    call = gateway.ring("clinic", app=app.id)
    gateway.restart()
    assert (app.close_code, newer.close_code) == (1012, 1012)
    back = gateway.connect("clinic")
    assert [frame.data.app for frame in call.log.of("call.attached")] == [back.id]
    assert gateway.link("clinic") is back and gateway.link(app.id) is app


def test_a_killed_agents_socket_stays_open_when_its_tool_times_out(gateway, app):
    app.configure(tools=[{"name": "book", "description": "B.", "parameters": {"type": "object"}}])
    call = gateway.ring("clinic")
    call.use_tool("book")
    assert gateway.kill("clinic") == [app.id]
    gateway.advance(301)
    assert app.open


def test_closed_links_do_not_pile_up(gateway, app):
    for _ in range(500):
        gateway.connect().drop()
    assert len(gateway.links) < 100 and gateway.link(app.id) is app


@pytest.mark.parametrize(
    "mistake",
    [
        lambda app: app.drop(1005),
        lambda app: app.delay("pnog", 1),
        lambda app: app.delay("pong", -1),
        lambda app: app.repeat("pong", 0),
        lambda app: app.push("\ud800"),
        lambda app: (app.drop(), app.push("x")),
    ],
)
def test_an_impossible_fault_is_refused(app, mistake):
    with pytest.raises(Impossible):
        mistake(app)
