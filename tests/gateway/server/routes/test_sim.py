import json

import pytest

from pinecall_gateway import Gateway, Impossible, UseTool
from pinecall_wire import CallStarted, encode

CONFIG = {
    "tools": [{"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}],
    "events": [{"name": "clicked", "from": ["participant"]}],
}
# A route of the call's, its body, and the same step in process.
STEPS = [
    ("answer", {}, lambda call: call.answer()),
    ("script", {"steps": ["One two three."]}, lambda call: call.script("One two three.")),
    ("interrupt", {"text": "Wait"}, lambda call: call.interrupt("Wait")),
    ("say", {"text": "Hello"}, lambda call: call.say("Hello")),
    ("keys", {"digits": "12#"}, lambda call: call.press("12#")),
    (
        "event",
        {"name": "clicked", "data": {"name": 1}},
        lambda call: call.send_event("clicked", name=1),
    ),
    ("vendor", {"stage": "llm", "available": False}, lambda call: call.vendor_fails("llm")),
    ("vendor", {"stage": "llm", "available": True}, lambda call: call.vendor_returns("llm")),
    (
        "say",
        {"text": "Book", "then": [{"name": "book"}]},
        lambda call: call.say("Book", UseTool("book", {})),
    ),
    (
        "tool",
        {"name": "book", "arguments": {"name": "A"}},
        lambda call: call.use_tool("book", name="A"),
    ),
]


def timeless(value):
    if isinstance(value, list):
        return [timeless(each) for each in value]
    if isinstance(value, dict):
        times = ("ts", "timestamp", "duration_s")
        return {
            k: timeless(v) for k, v in value.items() if k not in times and not k.endswith("_at")
        }
    return value


@pytest.mark.parametrize("last", ["hangup", "leave"])
def test_a_scenario_gives_the_same_logs_in_process_and_over_the_socket(client, last):
    gateway = Gateway()
    twin_app, app = gateway.connect("clinic"), client.socket()
    twin_app.configure(**CONFIG)
    app.send("agent.register", routes=[])
    app.send("agent.configure", config=CONFIG)
    received = app.until("agent.configured")
    gateway.add_judge("polite", "held")
    client.sim("judges", name="polite", verdict="held")
    gateway.far_end("+12025550177", "busy")
    client.sim("far-ends", destination="+12025550177", outcome="busy")
    twin = gateway.ring("clinic", from_="+12025550111", answer=False)
    call = client.ring(answer=False, **{"from": "+12025550111"})

    for route, body, step in STEPS:
        step(twin)
        client.sim(f"calls/{call}/{route}", **body)
        assert [entry["type"] for entry in client.log(call)] == twin.stored_log.types, route
    twin_app.send("call.transfer", twin, to="+12025550177")
    app.send("call.transfer", call, to="+12025550177")
    twin_app.send("ping")
    app.send("ping")
    received += app.until("pong")
    gateway.advance(31)
    client.sim("clock", advance_s=31)
    if last == "hangup":
        twin.hang_up()
        client.sim(f"calls/{call}/hangup")
    else:
        twin.leave(twin.caller_identity)
        client.sim(f"calls/{call}/leave", identity=twin.caller_identity)

    received += app.until("call.score")
    assert timeless(received) == timeless([json.loads(entry.text) for entry in twin_app.entries])
    assert client.log(call) == [
        entry for entry in received if entry["call"] and not entry["ephemeral"]
    ]
    assert client.log(call, types="call.transferred")


def test_an_answer_comes_after_its_entries_are_queued(client):
    app = client.app()
    rung = client.post("/sim/calls", agent="clinic", channel="web", medium="text")
    assert rung.status_code == 201
    call = rung.json()["call"]
    for _ in range(10):
        asked = client.sim(f"calls/{call}/tool", name="book", arguments={})
        tools = [entry["data"]["call_id"] for entry in app.sync() if entry["type"] == "tool.call"]
        assert tools == [asked["call_id"]]


def test_what_cannot_happen_is_refused_and_logs_nothing(client):
    client.app()
    call = client.ring()
    before = client.log(call)
    for path, body, status, cause in [
        ("calls", {}, 409, "name an agent"),
        ("calls", {"agent": "clinic", "channel": "fax"}, 400, "channel"),
        ("calls", {"agent": "clinic", "medium": "text"}, 409, "no text calls"),
        ("clock", {"advance_s": -1}, 400, "advance_s"),
        ("calls/nope/say", {"text": "Hi"}, 404, "nope"),
        (f"calls/{call}/say", {}, 400, "text"),
        (f"calls/{call}/say", {"text": "a" * 20_001}, 409, "longer"),
        (f"calls/{call}/keys", {"digits": "1x"}, 409, "keypad"),
        (f"calls/{call}/tool", {"name": "fly"}, 409, "fly"),
        (f"calls/{call}/event", {"name": "odd", "data": {}}, 409, "odd"),
        (f"calls/{call}/leave", {"identity": "ghost"}, 409, "ghost"),
        (f"calls/{call}/answer", {}, 409, "live"),
    ]:
        response = client.post(f"/sim/{path}", **body)
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), path
    assert client.log(call) == before
    client.sim(f"calls/{call}/hangup")
    assert client.post(f"/sim/calls/{call}/hangup").status_code == 409


def test_ring_sets_all_that_call_started_carries(client, app, served_gateway, gateway):
    fields = {
        "channel": "web",
        "from": "visitor_1",
        "to": "desk",
        "caller": {"id": "ana"},
        "medium": "text",
        "run": "run_1",
        "persona": "hurried",
        "expects": ["a booking"],
        "accepts_when": "it is Friday",
        "declines_when": "it is not",
        "env": "sandbox",
        "worker": "worker_1",
        "state": {"step": 1},
        "today": "2026-03-02",
        "metadata": {"lead": 7},
    }
    started = client.sim(f"calls/{client.ring(**fields)}/until", type="call.started")["data"]
    assert started == {**fields, "direction": "inbound", "started_at": started["started_at"]}
    assert len(started) == len(CallStarted.model_fields)

    gateway.connect("clinic")
    keywords = {"from_" if name == "from" else name: value for name, value in fields.items()}
    for each in (gateway, served_gateway.gateway):
        payload = each.ring("clinic", **keywords).log.last("call.started")
        assert json.loads(encode(payload)).items() >= fields.items()
        with pytest.raises(Impossible, match=r"no 'metdata'.*metadata"):
            each.ring("clinic", metdata={})
    for wrong in ({"metdata": {}}, {"env": "moon"}, {"expects": "one"}):
        assert client.post("/sim/calls", agent="clinic", **wrong).status_code == 400


def test_ring_sets_the_direction_and_the_start(client, app, served_gateway):
    fields = {"direction": "outbound", "started_at": int(served_gateway.gateway.now) + 3600.5}
    started = client.sim(f"calls/{client.ring(**fields)}/until", type="call.started")["data"]
    assert started.items() >= fields.items()
    assert client.post("/sim/calls", agent="clinic", started_at=1e300).status_code == 400


def test_until_answers_with_the_entry_or_says_why_not(client, app):
    call = client.ring()
    until = f"/sim/calls/{call}/until"
    client.sim(f"calls/{call}/say", text="Hello.", then=["Good day."])
    assert client.post(until, type="turn.agent").json()["data"]["text"] == "Good day."
    late = client.post(until, type="turn.agent", timeout=0.01)
    assert (late.status_code, "Good day." in late.json()["detail"]) == (504, True)
    assert client.post(until, type="turn.agnet").status_code == 400
    client.sim(f"calls/{call}/hangup")
    assert client.post(until, type="call.score").json()["type"] == "call.score"
    assert client.post(until, type="tool.call").status_code == 409
