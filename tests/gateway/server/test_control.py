import pytest

OURS, THEIRS = "+12025550100", "+12025550142"


@pytest.fixture
def app(client):
    app = client.socket()
    app.send("agent.register", routes=[{"channel": "phone", "number": OURS}])
    app.id = app.next()["data"]["app"]
    return app


def test_a_dial_reaches_the_app_records_consent_and_gives_a_token_for_that_call_alone(client, app):
    consent = {"kind": "written", "source": "form"}
    response = client.post("/v1/agents/clinic/dial", to=THEIRS, consent=consent, log="tenant")
    placed = response.json()
    assert (response.status_code, placed["from"], placed["to"]) == (202, OURS, THEIRS)
    assert app.until("call.started")[-1]["call"] == placed["call"]
    assert client.get(f"/v1/org/consents/{THEIRS}").json()["standing"] == "consented"

    def status(method, call, route):
        path = f"/v1/calls/{call}/{route}?token={placed['log_token']}"
        return client.http.request(method, path, headers={"Authorization": ""}).status_code

    assert status("GET", placed["call"], "events") == status("GET", placed["call"], "state") == 200
    assert status("GET", client.ring(), "events") == status("POST", placed["call"], "verbs") == 401


def test_a_public_token_does_not_read_the_tenants_log(client, app):
    placed = client.post("/v1/agents/clinic/dial", to=THEIRS).json()
    path = f"/v1/calls/{placed['call']}/events?token={placed['log_token']}"
    assert client.http.get(path, headers={"Authorization": ""}).status_code == 403


def test_a_dial_needs_a_phone_route_and_a_number_that_may_be_called(client, app):
    assert client.post("/v1/agents/nobody/dial", to=THEIRS).status_code == 404
    assert client.post("/v1/agents/clinic/dial").status_code == 422
    client.post("/v1/org/consents", number=THEIRS, kind="opt_out", source="test")
    assert client.post("/v1/agents/clinic/dial", to=THEIRS).status_code == 403


def test_a_kill_takes_the_agent_and_leaves_the_socket_and_the_call(client, app):
    call = client.ring()
    killed = client.post("/v1/agents/clinic/kill").json()
    assert killed == {"agent": "clinic", "envs": ["production"], "apps": [app.id]}
    error = app.until("error")[-1]
    assert (error["seq"], error["data"]["code"], error["data"]["recoverable"]) == (
        0,
        "killed",
        False,
    )
    assert client.post("/v1/agents/clinic/kill").status_code == 404
    app.send("agent.register", routes=[])
    assert app.until("call.attached")[-1]["call"] == call


def test_a_stop_tells_the_app_and_closes_its_socket(client, app):
    assert client.post(f"/v1/apps/{app.id}/stop").json() == {"app": app.id, "stopped": True}
    assert (app.next()["data"]["code"], app.close_code()) == ("stopped", 1000)
    assert client.post(f"/v1/apps/{app.id}/stop").status_code == 404
