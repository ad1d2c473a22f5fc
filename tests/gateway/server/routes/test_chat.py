import json

import pytest


@pytest.fixture
def chat(client, app):
    return client.socket("/v1/chat?agent=clinic&contact=ana")


def test_a_chat_is_a_text_call_whose_log_the_caller_reads(client, chat):
    chat.ws.send('{"text": "Hello."}')
    seen = chat.until("turn.agent")
    chat.ws.send('{"hangup": true}')
    seen += chat.until("call.score")
    assert chat.close_code() == 1000
    kept = [each for each in seen if not each["ephemeral"]]
    assert kept == client.log(seen[0]["call"], durable=1)
    last = {each["type"]: each["data"] for each in seen}
    started = last["call.started"]
    assert (started["channel"], started["medium"], started["to"]) == ("web", "text", "clinic")
    assert started["caller"]["id"] == "ana"
    assert (last["turn.user"]["text"], last["call.ended"]["reason"]) == ("Hello.", "caller_hung_up")


def test_the_caller_can_order_a_tool_call_unless_a_step_is_scripted(client, app, chat):
    order = json.dumps({"text": 'TOOL book {"day": "friday"}'})
    chat.ws.send(order)
    asked = app.until("tool.call")[-1]
    assert (asked["data"]["name"], asked["data"]["arguments"]) == ("book", {"day": "friday"})
    app.send("tool.result", asked["call"], call_id=asked["data"]["call_id"], name="book", output=1)
    chat.until("turn.agent")
    client.sim(f"calls/{asked['call']}/script", steps=["No."])
    chat.ws.send(order)
    assert chat.until("turn.agent")[-1]["data"]["text"] == "No."


def test_leaving_hangs_up(app, chat):
    chat.until("call.started")
    chat.ws.close()
    assert app.until("call.ended")[-1]["data"]["reason"] == "caller_hung_up"


@pytest.mark.parametrize(
    "arguments", ['{"a": 1e999}', '{"a": [NaN]}', "{", "[1]", '{"a":' * 70 + "1" + "}" * 70]
)
def test_the_agent_says_why_it_cannot_call_a_tool(chat, arguments):
    chat.ws.send(json.dumps({"text": f"TOOL book {arguments}"}))
    seen = chat.until("turn.agent")
    assert seen[-1]["data"]["text"].startswith("I cannot call a tool with those arguments: ")
    assert "tool.call" not in [each["type"] for each in seen]


@pytest.mark.parametrize("sent", [{"text": ""}, {"text": 5}, {"txet": "Hi"}, {"hangup": "yes"}])
def test_an_object_with_no_words_is_refused(app, chat, sent):
    chat.ws.send(json.dumps(sent))
    assert chat.close_code() == 1003
    assert '{"text": ' in chat.ws.close_reason
    assert "turn.user" not in [each["type"] for each in app.until("call.ended")]


def test_text_that_is_not_utf8_is_refused(chat):
    chat.ws.send(b'{"text": "\xff"}', text=True)
    assert chat.close_code() == 1003


def test_a_chat_goes_to_the_app_that_it_names_or_to_none(client, app, served_gateway):
    named = served_gateway.gateway.link("clinic").id
    newer = client.app()
    refused = client.socket("/v1/chat?agent=clinic&app=nope")
    assert (refused.close_code(), "`app`" in refused.ws.close_reason) == (4404, True)
    client.socket(f"/v1/chat?agent=clinic&app={named}")
    app.until("call.started")
    assert newer.sync() == []


@pytest.mark.parametrize(
    ("sent", "code"),
    [("hello", 1003), (json.dumps({"text": "x" * 20_001}), 1009)],
    ids=["text", "long"],
)
def test_what_cannot_be_read_closes_the_chat_and_ends_the_call(app, chat, sent, code):
    chat.ws.send(sent)
    assert chat.close_code() == code
    assert app.until("call.ended")[-1]["data"]["ended_by"] == "caller"


def test_a_chat_needs_an_app_and_the_key(client, app):
    assert client.socket("/v1/chat?agent=nobody").close_code() == 4404
    assert client.socket("/v1/chat?agent=clinic", additional_headers={}).close_code() == 4401


def test_a_chat_opens_in_the_state_that_its_address_gives(client, app):
    chat = client.socket("/v1/chat?agent=clinic&state=%7B%22step%22:1%7D")
    assert chat.until("call.started")[-1]["data"]["state"] == {"step": 1}
    for wrong in ("nope", "%5B1%5D", "%7B%22a%22:NaN%7D", "%7B%22a%22:1e999%7D"):
        assert client.socket(f"/v1/chat?agent=clinic&state={wrong}").close_code() == 4400
