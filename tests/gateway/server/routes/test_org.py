import pytest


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
