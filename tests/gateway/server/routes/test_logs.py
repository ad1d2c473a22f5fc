import gc
import tracemalloc
from itertools import islice

import pytest

from pinecall_gateway.core.agents import agents
from pinecall_gateway.server import outbox
from pinecall_gateway.server.routes import logs


@pytest.fixture
def call(client, app):
    call = client.ring()
    client.sim(f"calls/{call}/say", text="Friday, please.")
    return call


@pytest.fixture
def path(call):
    return f"/v1/calls/{call}/events"


def durable(entries):
    return [each for each in entries if not each["ephemeral"]]


def test_pages_follow_the_cursor_and_hold_what_the_socket_got(client, app, call, path):
    entries, after = [], 0
    while (page := client.get(path, params={"after": after, "limit": 7}).json())["next"]:
        assert page["live"] and len(page["entries"]) <= 7
        entries += page["entries"]
        after = page["next"]
    assert page == {"entries": [], "live": True, "next": None}
    got = app.sync()
    assert entries == durable(got) != got


def test_a_page_holds_500_at_most(client, app, call):
    for _ in range(500):
        app.send("call.log", call, name="n", data={})
    app.sync()
    assert len(client.log(call)) == len(client.log(call, limit=9999)) == 500


def test_filters_move_the_cursor_past_what_they_leave_out(client, call, path):
    whole = client.log(call)
    assert client.log(call, durable=1) == whole
    for query in ("types=turn.user,call.started", "types=turn.user&types=call.started"):
        page = client.get(f"{path}?{query}").json()
        assert [each["type"] for each in page["entries"]] == ["call.started", "turn.user"]
        assert page["next"] == whole[-1]["seq"]


@pytest.mark.parametrize("query", ["after=-1", "after=x", "limit=0", "durable=perhaps"])
def test_a_bad_query_is_named(client, path, query):
    response = client.get(f"{path}?{query}")
    assert response.status_code == 400
    assert response.json()["detail"].startswith(query.partition("=")[0])


def test_a_sealed_log_is_replayed_and_its_end_gets_204(client, call, path):
    client.sim(f"calls/{call}/hangup")
    page = client.get(path).json()
    assert not page["live"]
    assert [event["data"] for event in client.stream(path)] == page["entries"]
    assert client.get(path, params={"after": page["next"]}).status_code == 204
    resumed = {"Accept": "text/event-stream", "Last-Event-ID": str(page["next"])}
    assert client.get(path, headers=resumed).status_code == 204


def test_a_stream_resumes_catches_up_follows_and_closes(client, call, path):
    whole = client.log(call)
    stored = whole[-1]["seq"]
    stream = client.stream(f"{path}?after=1", **{"Last-Event-ID": "3"})
    *replay, caught_up = islice(stream, len(whole) - 2)
    assert (caught_up["event"], caught_up["data"]["data"]) == ("log.caught_up", {"seq": stored})
    assert caught_up["id"] == str(caught_up["data"]["seq"]) == str(stored)
    client.sim(f"calls/{call}/hangup")
    assert [*replay, *stream] == [
        {"id": str(each["seq"]), "event": each["type"], "data": each}
        for each in client.log(call, after=3)
    ]


def test_a_filtered_stream_closes_too(client, call, path):
    stream = client.stream(f"{path}?types=custom")
    assert next(stream)["event"] == "log.caught_up"
    client.sim(f"calls/{call}/hangup")
    assert [event["event"] for event in stream] == ["call.ended", "call.score"]


def test_a_filtered_stream_of_a_sealed_log_leaves_an_event_source_at_the_end(client, call, path):
    client.sim(f"calls/{call}/hangup")
    events = list(client.stream(f"{path}?types=turn.user"))
    assert [event["event"] for event in events] == ["turn.user", "call.ended", "call.score"]
    assert client.log(call, types="turn.user") == [event["data"] for event in events]
    again = {"Accept": "text/event-stream", "Last-Event-ID": events[-1]["id"]}
    assert client.get(f"{path}?types=turn.user", headers=again).status_code == 204


@pytest.mark.parametrize("accept", ["application/json, */*", "Application/JSON; q=0.9"])
def test_json_asked_for_among_other_types_gets_an_empty_page(client, call, path, accept):
    client.sim(f"calls/{call}/hangup")
    page = client.get(f"{path}?after=9999", headers={"Accept": accept}).json()
    assert page == {"entries": [], "live": False, "next": None}


@pytest.mark.parametrize("null", ["null", "None", ""])
def test_following_the_null_cursor_of_an_empty_page_says_what_to_do(client, path, null):
    assert "keep the cursor" in client.get(f"{path}?after={null}").json()["detail"]


def test_an_idle_stream_gets_comments(client, path, monkeypatch):
    monkeypatch.setattr(logs, "KEEP_ALIVE_S", 0.01)
    _, *idle = islice(client.stream(f"{path}?types=custom"), 3)
    assert idle == [{"": "keep-alive"}] * 2


def test_streams_that_read_nothing_of_a_long_log_hold_no_copy_and_are_cut_off(
    client, served_gateway, app, call, path, monkeypatch, eventually
):
    for _ in range(120):
        app.send("call.log", call, name="n", data={"text": "x" * 2**18})
        app.sync()
    watchers = served_gateway.gateway.shared.call_log(call).watchers
    monkeypatch.setattr(outbox, "STALL_S", 0.5)
    tracemalloc.start()
    try:
        streams = [client.raw(f"GET {path}", "Accept: text/event-stream") for _ in range(10)]
        # Polling for the watchers could miss them. These answers show that they have been added.
        assert [each.recv(12) for each in streams] == [b"HTTP/1.1 200"] * 10
        app.sync()
        eventually(lambda: not watchers)
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20
    finally:
        tracemalloc.stop()


def test_an_agent_can_be_followed_before_it_registers(client):
    stream = client.stream("/v1/agents/clinic/calls")
    assert next(stream)["event"] == "log.caught_up"
    client.app()
    assert next(stream)["event"] == "agent.registered"


def test_forgotten_entries_are_a_gap(client, monkeypatch):
    monkeypatch.setattr(agents, "AGENT_ENTRIES_KEPT", 3)
    app, path = client.app(), "/v1/agents/clinic/calls?after=1"
    for _ in range(5):
        app.send("agent.configure", config={})
        app.until("agent.configured")
    gap, *rest = client.get(path).json()["entries"]
    assert (gap["type"], gap["data"]["from_seq"], gap["data"]["to_seq"]) == ("log.gap", 2, 3)
    assert [each["seq"] for each in (gap, *rest)] == [3, 4, 5, 6, 7]
    events = [event["event"] for event in islice(client.stream(path), 6)]
    assert events == ["log.gap", *["agent.configured"] * 4, "log.caught_up"]


def test_old_sealed_logs_are_gone_and_say_so_but_a_live_one_stays(client, served_gateway, path):
    served_gateway.gateway.shared.keep_sealed = 2
    calls = [client.ring(agent="nobody") for _ in range(4)]
    answers = [client.get(f"/v1/calls/{call}/events") for call in [*calls, "call_unknown"]]
    assert [each.status_code for each in answers] == [410, 410, 200, 200, 404]
    assert "gone" in answers[0].json()["detail"]
    assert client.get(path).json()["live"]


def test_a_stalled_stream_is_cut_off_and_resumes_while_another_loses_nothing(
    client, served_gateway, app, call, path, monkeypatch, eventually
):
    watchers = served_gateway.gateway.shared.call_log(call).watchers
    stalled = client.raw(f"GET {path}", "Accept: text/event-stream")
    eventually(lambda: watchers)
    monkeypatch.setattr(outbox, "BEHIND_CHARS", 2**21)
    monkeypatch.setattr(outbox, "STALL_S", 0.1)
    seen = app.sync()
    for _ in range(40):
        app.send("call.log", call, name="n", data={"text": "x" * 2**18})
        seen += app.sync()
    eventually(lambda: not watchers)
    assert durable(seen) == client.log(call)

    with stalled.makefile("rb") as file:
        complete = file.read().rpartition(b"\n\n")[0]
    cursor = int(complete.rpartition(b"\nid: ")[2].split()[0])
    resumed = client.stream(path, **{"Last-Event-ID": str(cursor)})
    assert cursor < len(seen)
    assert [event["data"] for event in islice(resumed, len(seen) - cursor)] == seen[cursor:]


def test_a_reader_that_leaves_is_forgotten(client, served_gateway, call, path, eventually):
    watchers = served_gateway.gateway.shared.call_log(call).watchers
    with client.raw(f"GET {path}", "Accept: text/event-stream"):
        eventually(lambda: watchers)
    eventually(lambda: not watchers)


def test_an_unknown_agent_that_is_read_or_rung_leaves_nothing(client, served_gateway, eventually):
    page = client.get("/v1/agents/nobody/calls").json()
    assert page == {"entries": [], "live": True, "next": None}
    assert client.log(client.ring(agent="stranger"))[-1]["type"] == "call.score"
    shared = served_gateway.gateway.shared
    assert shared.agents == {}
    eventually(lambda: gc.collect() >= 0 and not shared.agent_logs)
