import pytest


@pytest.mark.parametrize("code", [1000, 1006, 1011, 4999])
def test_a_socket_is_dropped_with_the_chosen_code(client, app, code):
    client.sim("apps/clinic/drop", code=code, reason="é" * 100)
    assert app.close_code() == code


def test_a_restart_closes_sockets_and_streams_and_keeps_calls(client, app):
    call = client.ring()
    stream = client.stream(f"/v1/calls/{call}/events?types=custom")
    next(stream)
    client.sim("restart")
    assert (app.close_code(), list(stream)) == (1012, [])
    back = client.socket()
    back.send("agent.register", routes=[])
    assert back.until("call.attached")[-1]["call"] == call


def test_frames_are_delayed_repeated_and_pushed(client, app):
    client.sim("apps/clinic/delay", type="call.ringing", seconds=600)
    client.sim("apps/clinic/repeat", type="call.ringing")
    client.ring(answer=False)
    client.sim("apps/clinic/push", text="anything")
    with pytest.raises(TimeoutError):
        app.ws.recv(timeout=0.05)
    client.sim("clock", advance_s=600)
    assert [app.next()["type"], app.next()["type"]] == ["call.ringing"] * 2
    assert app.ws.recv(timeout=60) == "anything"


def test_commands_are_listed_even_after_the_socket_has_gone(client, app):
    app.ws.send("oops")
    app.sync()
    id_ = client.sim("apps/clinic/drop")["app"]
    listed = client.get(f"/sim/apps/{id_}/commands").json()
    types = [each["type"] for each in listed["commands"]]
    assert (types, listed["messages"][2]) == (["agent.register", "agent.configure", "ping"], "oops")


def test_mistakes_are_refused(client, app):
    assert client.post("/sim/apps/nobody/drop").status_code == 404
    assert client.post("/sim/apps/clinic/drop", code=7).status_code == 409
    assert client.post("/sim/apps/clinic/repeat", type="pnog").status_code == 400
    assert app.sync() == []
