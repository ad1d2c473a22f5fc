from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed

from pinecall_gateway.server import outbox

NOTE = '{"type": "call.log", "agent": "clinic", "call": "c", "data": {"name": "n", "data": %s}}'
LARGE = {"name": "n", "data": {"text": "x" * 2**20}}


@pytest.mark.parametrize(
    ("message", "text", "cause"),
    [
        (b"{}", False, "binary"),
        (b'{"type": "\xff"}', True, "UTF-8"),
        (NOTE % '{"n": NaN}', True, "NaN|finite|JSON"),
        ("[]", True, "object"),
        ("", True, "JSON"),
        (NOTE % ('{"n":' + "[" * 70 + "]" * 70 + "}"), True, "nested"),
        ("[" * 100_000, True, "recursion|nested"),
        (" " * (2**22 + 1), True, "larger"),
    ],
    ids=range(8),
)
def test_a_bad_frame_is_refused_by_its_cause_and_the_socket_lives(client, message, text, cause):
    app = client.app()
    app.ws.send(message, text=text)
    [refusal] = app.sync()
    assert refusal["data"]["code"] == "bad_shape"
    assert any(word in refusal["data"]["message"] for word in cause.split("|")), refusal


def test_a_frame_of_twice_the_limit_closes_the_socket_as_too_big(client):
    app = client.app()
    app.ws.socket.sendall(b"\x81\xff" + (2**23 + 1).to_bytes(8) + bytes(4))
    with pytest.raises(ConnectionClosed) as closed:
        app.next()
    assert closed.value.rcvd.code == 1009


def test_a_drained_socket_closes_after_its_last_entries_even_while_it_sends(client):
    app = client.app({"max_queue": 1})
    call = client.ring()
    asked = client.sim(f"calls/{call}/tool", name="book")
    for _ in range(3):
        app.send("call.log", call, **LARGE)
    app.send("agent.drain")
    app.send("tool.result", call, name="book", **asked)
    types = []
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            types.append(app.next()["type"])
            with suppress(ConnectionClosed):
                app.send("ping")
    assert closed.value.rcvd.code == 1000
    assert types.count("custom") == 3 and "agent.draining" in types


@pytest.mark.parametrize("politely", [True, False])
def test_a_call_is_handed_on_when_its_socket_goes(client, politely):
    heir, app = client.app(), client.app()
    call = client.ring()
    asked = client.sim(f"calls/{call}/tool", name="book")
    app.ws.close() if politely else app.ws.close_socket()
    attached, tool = heir.until("tool.call")
    assert (attached["type"], tool["data"]["call_id"]) == ("call.attached", asked["call_id"])


@pytest.mark.parametrize("limit", ["BEHIND_CHARS", "MAX_QUEUED_CHARS"])
def test_a_stalled_socket_is_cut_off_and_nobody_else_loses(client, monkeypatch, limit):
    sender = client.app()
    client.app({"max_queue": 1})
    call = client.ring()
    monkeypatch.setattr(outbox, limit, 2**21)
    monkeypatch.setattr(outbox, "STALL_S", 0.1)
    seen = []
    for _ in range(12):
        sender.send("call.log", call, **LARGE)
        # The lowered limits hold for the sender too, so it must never fall behind.
        seen += sender.sync()
    seen = (seen or sender.until("call.attached")) + sender.sync()
    assert seen[0]["type"] == "call.attached"
    log = client.log(call)
    assert [entry["type"] for entry in log].count("custom") == 12
    assert seen == log[seen[0]["seq"] - 1 :]


def test_a_reader_that_keeps_reading_survives_a_burst_far_past_the_backlog(client, monkeypatch):
    monkeypatch.setattr(outbox, "BEHIND_CHARS", 2**16)
    monkeypatch.setattr(outbox, "STALL_S", 60)
    app = client.app({"max_queue": 1})
    call = client.ring()
    for _ in range(12):
        app.send("call.log", call, **LARGE)
    seqs = [entry["seq"] for entry in app.sync()]
    assert seqs == [entry["seq"] for entry in client.log(call)]


def test_commands_sent_just_before_leaving_all_land(client, eventually):
    app = client.app()
    call = client.ring()
    app.sync()
    for _ in range(300):
        app.send("call.log", call, name="n", data={})
    app.ws.close()
    eventually(lambda: len(client.log(call, types="custom")) == 300)


def test_a_frame_of_a_million_mistakes_is_refused_for_the_first_and_no_call_is_lost(client):
    app = client.app()
    call = client.ring()
    routes = ",".join(["{}"] * 1_390_000)
    app.ws.send(
        f'{{"type":"agent.register","agent":"clinic","call":null,"data":{{"routes":[{routes}]}}}}'
    )
    error = app.until("error")[-1]["data"]
    assert error["code"] == "bad_shape" and error["message"].startswith("data.routes[0]")
    assert client.get(f"/v1/calls/{call}/events").json()["live"]
