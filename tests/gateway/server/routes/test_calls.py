import pytest


@pytest.fixture
def call(client):
    client.app()
    return client.ring()


def test_the_state_follows_the_call(client, call):
    client.sim(f"calls/{call}/say", text="Hello.", then=["Hi."])
    answer = client.get(f"/v1/calls/{call}/state").json()
    assert [turn["text"] for turn in answer["state"]["turns"]] == ["Hello.", "Hi."]
    assert (answer["live"], answer["state"]["from"]) == (True, "+12025550142")
    client.sim(f"calls/{call}/hangup")
    answer = client.get(f"/v1/calls/{call}/state").json()
    assert (answer["live"], answer["state"]["status"]) == (False, "ended")
    assert answer["last_seq"] == client.log(call)[-1]["seq"]
    assert client.get("/v1/calls/unknown/state").status_code == 404


def test_a_lookup_finds_what_was_scripted_until_the_call_is_over(client, call):
    def look_up(tool="search", **input_):
        return client.post(f"/v1/calls/{call}/lookup", tool=tool, input=input_)

    assert look_up(query="hours").json()["output"] == {"chunks": []}
    assert look_up("recall").json()["output"] == {"facts": []}
    hours, other = ({"path": path, "heading": None, "text": "…"} for path in ("hours", "other"))
    client.sim("search", query="hours", chunks=[hours, other])
    client.sim("search", chunks=[other])
    assert look_up(query="hours", k=1).json()["output"] == {"chunks": [hours]}
    assert look_up(query="fees").json()["output"] == {"chunks": [other]}
    logged = [each["data"] for each in client.log(call, types="docs.sources")]
    assert [each["sources"][0]["path"] for each in logged] == ["hours", "other"]
    assert look_up("guess").status_code == look_up(k=-1).status_code == 422
    client.sim(f"calls/{call}/hangup")
    assert look_up(query="hours").status_code == 409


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
