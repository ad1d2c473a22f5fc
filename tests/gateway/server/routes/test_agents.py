from concurrent.futures import ThreadPoolExecutor

import pytest

DEV = "/v1/agents/clinic/dev/chat/chat.start"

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


@pytest.mark.parametrize(
    ("outcome", "status", "body"),
    [
        ({"result": {"chat": 1}}, 200, {"chat": 1}),
        ({"refused": {"status": 422, "detail": "no"}}, 422, {"detail": "no"}),
        ({"refused": {"status": 101, "detail": "no"}}, 502, {"detail": "no"}),
        ("late", 504, {"detail": "the app did not answer in 120 s"}),
        ("gone", 409, {"detail": "the socket closed before it answered"}),
    ],
)
def test_a_dev_request_gets_its_outcome(client, outcome, status, body):
    app = client.app(answers_dev=True)
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(client.post, DEV, agent="x", verb="y")
        request = app.next()["data"]
        assert (request["verb"], request["data"]) == ("chat.start", {"agent": "x", "verb": "y"})
        if outcome == "late":
            client.sim("clock", advance_s=120)
        elif outcome == "gone":
            app.ws.close()
        else:
            app.send("dev.answer", id=request["id"], **outcome)
    assert (asked.result().status_code, asked.result().json()) == (status, body)


def test_a_dev_request_needs_an_answerer_and_the_right_family(client):
    client.app()
    assert client.post(DEV).status_code == 409
    assert client.post("/v1/agents/clinic/dev/evals/chat.start").status_code == 404


def test_an_answer_to_a_console_that_left_is_no_error(client):
    app = client.app(answers_dev=True)
    with client.raw(f"POST {DEV}"):
        request = app.next()["data"]
    app.sync()
    app.send("dev.answer", id=request["id"], result={})
    assert app.sync() == []
