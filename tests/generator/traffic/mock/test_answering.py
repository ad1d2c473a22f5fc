"""The mock's answers, with no socket. The checker hears every conversation."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.random_specs import load_data, specs
from support.specs import ROOT, load_text, pinecall_spec
from support.strategies import import_strategies
from wiresmith.conversation.checker import Conversation
from wiresmith.errors import WiresmithError
from wiresmith.loader import load_spec
from wiresmith.traffic.limits import MAX_FRAME
from wiresmith.traffic.mock.answering import Mock
from wiresmith.values.samples import Samples

SHOP = """
protocol:
  name: shop
  version: 1.0.0
  frames: {flat: true}
  envelopes:
    command: {id: any, cart: string | null}
    event: {cart: {type: string | null, example: c1}}
  replies:
    id: id
    result: {event: reply, id: to, value: value}
    refusal: {event: reply, id: to, code: error.code, malformed: bad}
  lifecycle:
    per: cart
    states: {new: Not made., open: Filling., paid: Over.}
commands:
  open: {during: [new], lands_as: [opened]}
  add:
    during: [open]
    fields: {item: string, count: integer}
    returns: {fields: {item: string, total: Total}}
    lands_as: [added]
    refusals: {closed: The cart is not open.}
  pay: {during: [open], lands_as: [paid, added]}
events:
  reply:
    fields:
      to: {type: integer, optional: true}
      value: {type: object, optional: true}
      error: {optional: true, fields: {code: string, message: string}}
    exactly_one_of: [value, error]
  opened: {during: [new], enters: open}
  added:
    during: [open]
    fields: {item: string, count: {type: integer, minimum: 1}, note: string}
    examples: [{item: tea, count: 1, note: a}, {item: jam, count: 1, note: b}]
  paid: {during: [open], enters: paid}
shapes:
  Total: {fields: {cents: integer}, examples: [{cents: 7}]}
"""


def talker(spec, seed=0):
    connection, checker = Mock(spec, seed).connect(), Conversation(spec, from_start=True)
    exact = Conversation(spec, strict=True).dispatchers["event"]

    def heard(answer):
        frames = [json.loads(each) for each in answer.frames]
        for each in frames:
            assert checker.event(each).violations == []
            assert exact.is_message(each)
        return frames

    def say(frame):
        checker.command(frame)
        return heard(connection.receive(json.dumps(frame)))

    say.checker, say.connection, say.greeting = checker, connection, heard(connection.greet())
    say.push = lambda *arguments: heard(connection.push(*arguments))
    return say


def example(name):
    return talker(load_spec(ROOT / "examples" / name / "spec"))


def shop(type_, cart="a", id=1, **fields):
    return {"type": type_, "id": id, "cart": cart, **fields}


def pinecall(type_, call=None, **data):
    return {"type": type_, "agent": "desk", "call": call, "id": "x", "data": data}


def types(frames):
    return [each["type"] for each in frames]


def test_an_answer_repeats_the_id_and_the_same_named_fields_that_fit():
    say = talker(load_text(SHOP))
    say(shop("open"))
    reply, added = say(shop("add", id=5, item="oil", count=3))
    value = {"item": "oil", "total": {"cents": 7}}
    assert reply == {"type": "reply", "cart": "a", "to": 5, "value": value}
    assert (added["cart"], added["item"], added["count"]) == ("a", "oil", 3)
    _, added = say(shop("add", item="oil", count=0))
    assert (added["item"], added["count"]) == ("oil", 1)


def test_a_command_is_refused_until_another_has_begun_its_life_and_after_the_end():
    say, add = talker(load_text(SHOP)), shop("add", item="oil", count=1)
    assert [each["error"]["code"] for each in say(add)] == ["closed"]
    assert types(say(shop("open"))) == ["reply", "opened"]
    assert types(say(add)) == ["reply", "added"]
    assert say(add | {"cart": "b"})[0]["error"]["code"] == "closed"
    assert types(say(shop("pay"))) == ["reply", "paid"]
    assert say(add)[0]["error"]["message"].endswith("the state is paid")


def test_a_command_with_no_life_begins_a_new_one_each_time():
    say = talker(load_text(SHOP))
    carts = [say(shop("open", cart=None))[1]["cart"] for _ in range(20)]
    assert len(set(carts)) == 20
    assert types(say(shop("pay", cart=carts[9]))) == ["reply", "paid"]


def test_no_result_has_another_id_than_its_commands():
    assert types(talker(load_text(SHOP))(shop("open", id="no integer"))) == ["opened"]


def test_a_life_that_no_command_begins_is_begun_by_the_mock():
    say = talker(pinecall_spec())
    frames = say(pinecall("agent.say", "c", text="Hello"))
    assert types(frames)[-2:] == ["call.started", "turn.agent"]
    assert {(each["agent"], each["call"]) for each in frames} == {("desk", "c")}
    assert frames[-1]["data"]["text"] == "Hello"
    assert types(say(pinecall("call.hangup", "c"))) == ["call.ended"]
    for call in ("c", None):
        [error] = say(pinecall("call.hold", call))
        assert error["call"] is None
        assert [error["data"][key] for key in ("code", "id", "command")] == [
            "no_session",
            "x",
            "call.hold",
        ]


@pytest.mark.parametrize("folder", ["spec", "examples/mcp/spec", "examples/devtools/spec"])
def test_the_example_of_each_command_is_accepted(folder):
    spec = load_spec(ROOT / folder)
    for command in spec.messages["command"].values():
        say, frame = talker(spec), Samples(spec).frames(command)[0]
        read = [say.checker.dispatchers["event"].judge(each).message.type for each in say(frame)]
        assert (
            spec.protocol.replies.get("command").refusal.message not in read
            or "error" in command.lands_as
        )
        assert not command.lands_as or set(read) & set(command.lands_as)
        assert say.checker.pairings["command"].unanswered == []


@pytest.mark.parametrize(
    ("text", "refusals"),
    [
        ('{"jsonrpc": "2.0", "method": "notifications/initialized"}', []),
        ('{"jsonrpc": "2.0", "method": "notifications/initialized", "params": 1}', []),
        ('{"jsonrpc": "2.0", "method": "notifications/unheard_of"}', []),
        ('{"jsonrpc": "2.0", "method": "unheard_of", "id": 0}', [(0, -32601)]),
        ('{"jsonrpc": "2.0", "method": "ping"}', [(None, -32600)]),
        ('{"jsonrpc": "2.0", "method": "ping", "id": {}}', [(None, -32600)]),
        ('{"jsonrpc": "2.0", "method": "ping", "id": 3, "params": {"a": NaN}}', [(3, -32700)]),
        ('{"jsonrpc": "2.0", "method": "ping", "id": "\\ud800", "\\udc00": 1}', [(None, -32700)]),
        ("[" * 5000, [(None, -32700)]),
        ("", [(None, -32700)]),
        ("{not json", [(None, -32700)]),
        ('[{"jsonrpc": "2.0", "method": "ping", "id": 1}]', [(None, -32600)]),
        ("null", [(None, -32600)]),
        (b'{"jsonrpc": "2.0", "method": "ping", "id": 1}', [(None, -32700)]),
    ],
    ids=lambda value: repr(value)[:70],
)
def test_what_is_no_command_is_refused_unless_it_is_a_notification(text, refusals):
    sent = Mock(load_spec(ROOT / "examples/mcp/spec")).connect().receive(text).frames
    frames = [json.loads(each) for each in sent]
    assert [(each["id"], each["error"]["code"]) for each in frames] == refusals
    json.dumps(frames, ensure_ascii=False, allow_nan=False).encode()


ECHO = """
protocol: {name: echo, version: 1.0.0, frames: {command: {flat: true}}}
commands: {put: {fields: {value: any}, lands_as: [kept]}}
events: {kept: {fields: {value: any}, examples: [{value: example}]}}
"""


@pytest.mark.parametrize(
    ("value", "is_echoed"),
    [
        ("[" * 198 + "]" * 198, True),
        ("[" * 199 + "]" * 199, False),
        (f'"{"x" * (MAX_FRAME - 40)}"', True),
        (f'"{"x" * (MAX_FRAME - 30)}"', False),
    ],
    ids=["deep", "too deep", "long", "too long"],
)
def test_a_value_that_would_push_the_answer_past_a_limit_is_not_copied(value, is_echoed):
    (frame,), notes = Mock(load_text(ECHO)).connect().receive(f'{{"type":"put","value":{value}}}')
    assert not notes
    assert json.loads(frame)["data"]["value"] == (json.loads(value) if is_echoed else "example")


def test_with_no_refusal_in_the_spec_a_bad_command_gets_only_a_note():
    spec = load_text("commands: {go: {fields: {far: integer}}}")
    frames, notes = Mock(spec).connect().receive('{"type": "go", "data": {"far": "x"}}')
    assert (frames, notes) == ([], ["go: data.far: expected an integer, got 'x'"])


DOOR = """
protocol:
  name: door
  version: 1.0.0
  frames: {flat: true}
  envelopes:
    command: {id: integer}
    event:
      sequence: {type: integer, example: 5}
      version: {type: integer, example: 2}
      sent: {type: integer, unit: unix milliseconds, example: 7000}
      at: {type: string, format: date-time, example: "2026-01-01T23:59:59.5+01:00"}
  lifecycle:
    states: {new: Connected., open: Greeted., closed: Over.}
commands:
  knock: {during: [open], lands_as: [knocked]}
events:
  hello: {during: [new], enters: open}
  knocked: {during: [open], fields: {by: string, times: integer}, examples: [{by: ana, times: 1}]}
  bye: {during: [open], enters: closed}
"""


def test_it_greets_only_where_the_client_cannot_speak_first():
    assert types(talker(load_text(DOOR)).greeting) == ["hello"]
    speaks_first = DOOR.replace("commands:", "commands:\n  sign_in: {during: [new]}")
    assert talker(load_text(speaks_first)).greeting == talker(pinecall_spec()).greeting == []


def test_counters_and_times_advance_and_other_numbers_stay():
    say = talker(load_text(DOOR))
    frames = say.greeting + say({"type": "knock", "id": 1})
    assert [[each[key] for key in ("sequence", "version", "sent", "at")] for each in frames] == [
        [5, 2, 7000, "2026-01-01T23:59:59.5+01:00"],
        [6, 2, 8000, "2026-01-02T00:00:00.5+01:00"],
    ]
    frames = talker(pinecall_spec())(pinecall("agent.say", "c", text="Hello"))
    assert [(each["seq"], each["ts"] - frames[0]["ts"]) for each in frames] == [
        (12, 0),
        (13, 1),
        (14, 2),
    ]


def test_a_number_that_commands_have_too_comes_back():
    say = talker(load_text(DOOR.replace("{id: integer}", "{sequence: integer}")))
    assert say({"type": "knock", "sequence": 40})[0]["sequence"] == 40


def test_a_reply_has_its_own_number_and_names_its_command():
    [reply] = example("dap")({"seq": 40, "type": "request", "command": "disconnect"})
    assert (reply["seq"], reply["request_seq"], reply["command"]) == (1, 40, "disconnect")


def test_a_pushed_event_is_its_example_with_the_payload_laid_over_it():
    say = talker(load_text(DOOR))
    [knocked] = say.push("knocked", {"times": 3}, {"sequence": 99})
    assert (knocked["by"], knocked["times"], knocked["sequence"]) == ("ana", 3, 99)
    with pytest.raises(WiresmithError, match="times: expected an integer"):
        say.push("knocked", {"times": "3"})
    with pytest.raises(WiresmithError, match="no event 'knock'"):
        say.push("knock")
    say.push("bye")
    with pytest.raises(WiresmithError, match="the state is closed"):
        say.push("knocked")


def test_each_pushed_request_has_its_own_id():
    for name, type_, key in [("mcp", "elicitation/create", "id"), ("dap", "runInTerminal", "seq")]:
        say = example(name)
        assert [say.push(type_)[0][key] for _ in range(2)] == [1, 2]


def test_set_answers_come_once_each_in_turn():
    say, add = talker(load_text(SHOP)), shop("add", id=4, item="oil", count=1)
    say(shop("open"))
    say.connection.answer("add", value := {"item": "salt", "total": {"cents": 1}})
    say.connection.refuse("add", "closed")
    assert say(add)[0] == {"type": "reply", "cart": "a", "to": 4, "value": value}
    assert [each["error"] for each in say(add)] == [
        {"code": "closed", "message": "The cart is not open."}
    ]
    assert say(add)[0]["value"]["item"] == "oil"
    with pytest.raises(WiresmithError, match=r"the result of add: .*total"):
        say.connection.answer("add", {"item": "salt"})
    with pytest.raises(WiresmithError, match="'shut'; the spec has 'closed'"):
        say.connection.refuse("add", "shut")


def test_a_stream_gives_an_item_and_its_end_or_stays_open():
    frames = example("graphql")({"type": "subscribe", "id": "q", "payload": {"query": "{ a }"}})
    assert [(each["type"], each["id"]) for each in frames] == [("next", "q"), ("complete", "q")]
    frames = example("nostr")(["REQ", "q", {}])
    assert [each[:2] for each in frames] == [["EVENT", "q"], ["CLOSED", "q"]]
    say = example("home-assistant")
    frames = say({"type": "subscribe_events", "id": 8})
    assert [(each["type"], each["id"]) for each in frames] == [("result", 8), ("event", 8)]
    assert types(say({"type": "unsubscribe_events", "id": 9, "subscription": 8})) == ["result"]


def test_a_result_says_success_and_a_refusal_does_not():
    say = example("home-assistant")
    assert say({"type": "get_states", "id": 1})[0]["success"] is True
    assert say({"type": "get_nothing", "id": 2})[0]["success"] is False


@pytest.mark.parametrize("key", ["answered_by: pong", "lands_as: [pong]"])
@pytest.mark.parametrize("replies", ["", ", replies: {id: id, refusal: {event: nope, id: id}}"])
def test_a_pong_has_the_id_of_its_ping(key, replies):
    head = "name: p, version: 1.0.0, frames: {flat: true}, envelopes: {command: {id: integer}}"
    spec = load_text(
        f"protocol: {{{head}{replies}}}\ncommands: {{ping: {{{key}}}}}\n"
        "events: {pong: {fields: {id: integer}}, nope: {fields: {id: integer}}}"
    )
    assert talker(spec)({"type": "ping", "id": 7}) == [{"type": "pong", "id": 7}]


def test_a_seed_gives_the_same_frames():
    def run(seed):
        say = talker(load_text(SHOP), seed)
        return [say(shop("open")), *(say(shop("add", item="a", count=1)) for _ in range(20))]

    assert run(1) == run(1) != run(2)


@settings(max_examples=12, suppress_health_check=list(HealthCheck), deadline=None)
@given(specs(), st.data())
def test_all_that_it_sends_passes_the_checker(files, data):
    spec = load_data(files)
    if not spec.messages["command"]:
        return
    with tempfile.TemporaryDirectory() as folder:
        drawn = import_strategies(spec, Path(folder))
    commands = st.one_of(drawn.commands(), drawn.commands(), drawn.invalid_commands())
    say, samples = talker(spec), Samples(spec)
    examples = [f for each in spec.messages["command"].values() for f in samples.frames(each)]
    # Drawn frames seldom share a life, and the examples do.
    for frame in [*examples, *data.draw(st.lists(commands, min_size=3, max_size=8)), *examples]:
        say(frame)
    assert say.checker.pairings["command"].unanswered == []
