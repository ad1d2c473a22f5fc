import gc
import time

import pytest

from pinecall_gateway.core.base.logs import Log
from pinecall_gateway.core.state import Call, Socket
from pinecall_gateway.server.outbox import Outbox

QUICK = {
    "name": "quick",
    "description": "Times out.",
    "parameters": {"type": "object"},
    "timeout_s": 0.05,
}


@pytest.fixture
def app(client):
    app = client.app()
    app.send("agent.configure", config={"tools": [QUICK]})
    app.sync()
    return app


def test_timers_follow_the_wall_clock_also_after_a_jump(client, app):
    client.post("/v1/codes", agent="clinic")
    call = client.ring()
    for jump in (0, 100):
        client.sim("clock", advance_s=jump)
        client.sim(f"calls/{call}/tool", name="quick")
        asked, result = app.until("tool.call")[-1], app.until("tool.result")[-1]
        assert result["ts"] - asked["ts"] == pytest.approx(0.05, abs=1e-4)
        assert result["ts"] == pytest.approx(time.time() + jump, abs=30)


@pytest.mark.parametrize("kind", [ZeroDivisionError, ConnectionError, pytest.fail.Exception])
def test_a_model_that_raises_is_reported_and_stops_nothing(
    client, served_gateway, app, complaints, kind
):
    def model(_):
        raise kind("broken model")

    served_gateway.gateway.use_model(model)
    call = client.ring()
    app.send("agent.reply", call, instructions="Greet.")
    app.sync()
    for _ in range(2):
        client.sim(f"calls/{call}/tool", name="quick")
    for _ in range(2):
        app.until("tool.result")
    response = client.post(f"/sim/calls/{call}/say", text="Hello")
    assert response.status_code == 500 and "broken model" in response.json()["detail"]
    assert [record.exc_info[0] for record in complaints] == [kind] * 4
    complaints.clear()
    with pytest.raises(kind, match="broken model"):
        served_gateway.raise_failure()


def test_nothing_is_kept_of_finished_calls_and_sockets_but_the_newest_logs(
    client, served_gateway, eventually
):
    def alive():
        gc.collect()
        kinds = (Call, Log, Socket, Outbox)
        return sum(type(each) in kinds for each in gc.get_objects())

    def live_through(calls):
        for _ in range(calls):
            app = client.app()
            call = client.ring()
            stream = client.stream(f"/v1/calls/{call}/events")
            client.sim(f"calls/{call}/hangup")
            assert list(stream)[-1]["event"] == "call.score"
            app.ws.close()

    served_gateway.gateway.shared.keep_sealed = 2
    live_through(3)
    before = alive()
    live_through(10)
    eventually(lambda: alive() <= before)
