from concurrent.futures import ThreadPoolExecutor

import pytest

DEV = "/v1/agents/clinic/dev/chat/chat.start"


def test_a_verb_is_accepted_refused_unknown_or_too_late(client):
    client.app()
    call = client.ring()
    path = f"/v1/calls/{call}/verbs"
    accepted = client.post(path, verb="takeover")
    [entry] = client.log(call, types="supervisor.took_over")
    assert accepted.status_code == 202
    assert accepted.json() == {"call": call, "verb": "takeover", "seq": entry["seq"]}
    assert entry["data"]["by"]["id"].startswith("key_") and client.key not in str(entry)
    assert client.post(path, verb="takeover").status_code == 400
    assert client.post(path, verb="dance").status_code == 422
    assert client.post(path, verb="release", by="me").status_code == 422
    text_call = f"/v1/calls/{client.ring(channel='whatsapp')}/verbs"
    assert client.post(text_call, verb="transfer", to="+12025550142").status_code == 403
    assert client.post("/v1/calls/nope/verbs", verb="release").status_code == 404
    client.sim(f"calls/{call}/hangup")
    assert client.post(path, verb="release").status_code == 409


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


def test_a_code_is_claimed_until_it_expires(client):
    app = client.app()
    call, now = client.ring(), client.sim("clock", advance_s=0)["now"]
    lasting, brief = (
        client.post("/v1/codes", agent="clinic", **ttl) for ttl in ({}, {"ttl_s": 60})
    )
    assert lasting.status_code == 201
    assert lasting.json()["expires_at"] == pytest.approx(now + 600, abs=30)
    client.sim("clock", advance_s=61)
    app.sync()
    for issued in (brief, lasting):
        app.send("call.claim", call, code=issued.json()["code"])
    assert [entry["type"] for entry in app.sync()] == ["error", "call.claimed"]
    assert client.post("/v1/codes", agent="clinic", ttl_s=0).status_code == 422


def test_consents_are_listed_newest_first(client):
    number, path = "+12025550177", "/v1/org/consents"
    assert client.get(f"{path}/{number}").json() == {
        "number": number,
        "standing": "unknown",
        "rows": [],
    }
    assert (
        client.post(path, number=number, kind="opt_out", source="web").json()["standing"]
        == "opted_out"
    )
    answer = client.post(path, number=number, kind="written", source="form", text="Yes").json()
    assert answer == client.get(f"{path}/{number}").json()
    assert (answer["standing"], [row["kind"] for row in answer["rows"]]) == (
        "consented",
        ["written", "opt_out"],
    )
    assert list(answer["rows"][0]) == "kind source text evidence given_by call given_at".split()
    assert client.post(path, number=number, kind="maybe", source="web").status_code == 422
