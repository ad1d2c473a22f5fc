"""The mock follows example conversations, with no socket. The checker hears both sides."""

import json

import pytest

from support.specs import ROOT, load_text, pinecall_spec
from wiresmith.conversation.checker import Conversation
from wiresmith.errors import WiresmithError
from wiresmith.loader import load_spec
from wiresmith.model.exchanges import value_at, with_value
from wiresmith.traffic.mock.answering import Mock

SPECS = {each.parent.name: load_spec(each) for each in sorted(ROOT.glob("examples/*/spec"))}
SPECS["pinecall"] = pinecall_spec()
PARTS = [
    pytest.param(spec, each, client, id=f"{name}:{each.name}:{client}")
    for name, spec in SPECS.items()
    for page in spec.pages
    for each in page.conversations
    for client in dict.fromkeys(step.client for step in each.steps)
]


class Client:
    def __init__(self, spec, name):
        self.connection, self.checker = Mock(spec, play=name).connect(), Conversation(spec, True)
        self.notes, self.checked = [], []
        self.greeting = self.heard(self.connection.greet())

    def heard(self, answer):
        self.notes += answer.notes
        frames = [json.loads(each) for each in answer.frames]
        self.checked += map(self.checker.event, frames)
        return frames

    def say(self, frame):
        self.checked.append(self.checker.command(frame))
        return self.heard(self.connection.receive(json.dumps(frame)))


def with_other_ids(spec, step, frame):
    exchange = spec.exchanges["command"].get(step.type)
    for path in {each.request_id for each in exchange.answers if each.id} if exchange else ():
        id_ = value_at(frame, path)
        frame = with_value(
            frame, path, id_ + 70 if isinstance(id_, int) else f"my{step.position.line}"
        )
    return frame | {"agent": "mine"} if "agent" in frame else frame


@pytest.mark.parametrize(("spec", "conversation", "name"), PARTS)
def test_every_conversation_is_played_with_the_clients_own_ids(spec, conversation, name):
    client = Client(spec, f"{conversation.name}:{name}")
    steps = {at: step for at, step in enumerate(conversation.steps) if step.client == name}
    frames, waiting = {}, client.greeting
    for at, step in steps.items():
        if step.direction == "event":
            frames[at] = waiting.pop(0)
            continue
        assert waiting == []
        frame = with_other_ids(spec, step, step.frame)
        if link := step.follows:
            frame = with_value(frame, link.id, value_at(frames[link.step], link.request_id))
        frames[at], waiting = frame, client.say(frame)
    assert [each.verdict.message.type for each in client.checked] == [
        step.type for step in steps.values()
    ]
    assert [fault for each in client.checked for fault in each.violations] == []
    assert client.checker.pairings["command"].unanswered == []
    assert client.notes == ["the conversation is over; the mock now answers as usual"]


def rpc(method, params, **id_):
    return {"jsonrpc": "2.0", "method": method, "params": params, **id_}


def test_values_that_a_later_step_repeats_are_the_clients():
    client = Client(SPECS["lsp"], "Opening a file")
    client.say(rpc("initialize", {"processId": 1, "rootUri": None, "capabilities": {}}, id="i"))
    client.say(rpc("initialized", {}))
    document = {"uri": "file:///mine.py", "languageId": "python", "version": 9, "text": "y"}
    [asked] = client.say(rpc("textDocument/didOpen", {"textDocument": document}))
    assert client.say({"jsonrpc": "2.0", "id": "other", "result": []}) == []
    assert client.notes[-1] == (
        "step 6 of 'Opening a file' is result for the id 1, but it came for 'other'"
    )
    [told] = client.say({"jsonrpc": "2.0", "id": asked["id"], "result": []})
    assert (told["params"]["uri"], told["params"]["version"]) == ("file:///mine.py", 9)
    assert told["params"]["diagnostics"][0]["range"]["end"]["character"] == 1


def test_a_client_that_strays_is_told_the_step_and_may_go_on():
    client = Client(SPECS["graphql"], "A subscription")
    subscribe = {"type": "subscribe", "id": "q", "payload": {"query": "{ a }"}}
    [error] = client.say(subscribe)
    awaited = "step 1 of 'A subscription' is connection_init"
    assert (error["id"], error["payload"]) == ("q", [{"message": f"{awaited}, but subscribe came"}])
    [error] = client.say({"type": "subscribe", "id": "r"})
    assert error["payload"][0]["message"].startswith(awaited)
    assert client.say({"type": "ping"}) == [{"type": "pong"}]
    assert client.say({"type": "connection_init"}) == [{"type": "connection_ack"}]
    assert [each["id"] for each in client.say(subscribe)] == ["q"] * 3


def test_a_life_that_the_server_began_must_be_kept_to_and_goes_on_after_the_last_step():
    client = Client(pinecall_spec(), "A cold transfer")
    [started] = client.greeting
    data = {"to": "+12025550100", "mode": "cold"}
    transfer = {"type": "call.transfer", "agent": "clinic", "call": "other", "data": data}
    [error] = client.say(transfer)
    assert f"for call '{started['call']}', but it came for 'other'" in error["data"]["message"]
    transferred, _ = client.say(transfer := transfer | {"call": started["call"]})
    assert transferred["data"]["to"] == "+12025550100"
    assert client.say(transfer)[0]["data"]["message"].endswith("the state is ended")


JOBS = """
protocol:
  name: jobs
  version: 1.0.0
  envelopes: {command: {job: {type: string, example: j}}, event: {job: {type: string, example: j}}}
  lifecycle: {per: job, states: {new: Not begun., running: Begun.}}
commands: {run: {during: [new]}}
events: {ran: {during: [new], enters: running}}
conversations:
  Running: {steps: [{command: run}, {event: ran}]}
"""


def test_a_life_that_the_client_names_keeps_that_name():
    [ran] = Client(load_text(JOBS), "Running").say({"type": "run", "job": "mine", "data": {}})
    assert ran["job"] == "mine"


def test_an_unknown_name_lists_the_names():
    with pytest.raises(WiresmithError, match=r"'A cold transfer', .*'A deploy:New app'"):
        Mock(pinecall_spec(), play="A transfer")
    with pytest.raises(WiresmithError, match="the spec has none"):
        Mock(load_text("commands: {go: {}}"), play="Going")
