"""Tuples, wire tags, topics, closed objects, nulls and exchanges, in the package and its client."""

import json
import subprocess
import sys
from importlib import import_module

import black
import jsonschema_rs
import pytest

from support.checkers import assert_refuses_marked_lines, mypy
from support.connections import Scripted, in_a_loop
from support.specs import import_package, load_text
from wiresmith.values.lowering import frames_schema

SPECS = {
    "relay": """
protocol: {name: relay, version: "1.0.0"}
commands:
  req: {frame: Req}
  close: {frame: Close}
  draw:
    fields:
      at: "[number, number]"
      row: {type: "[string, ...integer]", optional: true, default: [a, 1]}
      tuple: {type: "[Level, Filter | null][]", optional: true}
      either: {type: "[string] | [string, integer] | string", optional: true}
      mixed: {type: "[null, any, Day, Filter | Draw, ...Verbs]", optional: true}
      tree: {type: Tree, optional: true}
shapes:
  ReqVerb: {const: REQ}
  CloseVerb: {const: CLOSE}
  Req: {type: "[ReqVerb, string, ...Filter]"}
  Close: {type: "[CloseVerb, string]"}
  Filter: {fields: {limit: {type: Level, optional: true}}}
  Day: {type: string, format: date}
  Verbs: {type: "[ReqVerb]"}
  Level: {type: integer, minimum: 0}
  Tree: {type: "[string, ...Tree]"}
""",
    "voice": """
protocol:
  name: voice
  version: "1.0.0"
  frames: {tag: op, payload: d}
  readers: {event: tolerant, command: tolerant}
  null_is_absent: {command: true, event: false}
events:
  hello: {tag: 10, fields: {every: {type: integer, optional: true}}}
  ready: {tag: 1, fields: {}}
  audio: {binary: true}
commands:
  identify:
    tag: 0
    fields:
      key: {type: Key, optional: true}
      loud: {type: boolean, optional: true, default: true}
      safe: {type: boolean, optional: true, default: true, null_is_absent: false}
      room: {type: string, optional: true, null_is_absent: false}
shapes:
  Key: {closed: true, fields: {from: {type: string, optional: true}}}
""",
    "orders": """
protocol: {name: orders, version: "1.0.0", frames: {flat: true}}
events:
  other: {frame: Anything}
  placed: {topic: "orders.{region}.placed", frame: Order}
  paid: {topic: [paid, paid.again], frame: Order}
  joined: {topic: people, tag: user joined, closed: true, fields: {name: string}}
commands:
  place: {topic: place, frame: Order}
shapes:
  Order: {fields: {order: integer}}
  Anything: {fields: {note: string}}
""",
    "tools": """
protocol: {name: tools, version: "1.0.0", preset: json-rpc}
commands:
  add: {fields: {a: integer}, returns: "[integer, string]", refusals: {-32001: Too large.}}
  note: {fields: {text: string}}
events:
  add: {name: Ask, fields: {}, returns: boolean, refusals: {7: Busy.}}
""",
    "feed": """
protocol:
  name: feed
  version: "1.0.0"
  frames: {flat: true}
  envelopes:
    command: {id: integer}
    event: {id: integer}
    request: {traceId: {type: string, optional: true}}
  replies:
    id: id
    result: {event: done, id: id, value: value}
    refusal: {event: failed, id: id, message: why}
commands:
  ping: {fields: {}, answered_by: pong}
  watch: {fields: {}, stream: {item: change, cancel: {message: stop, id: id}}}
  stop: {fields: {}}
  count: {fields: {}, returns: integer}
events:
  pong: {fields: {}}
  change: {fields: {}}
  done: {fields: {value: any}}
  failed: {fields: {why: string}}
""",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("packages")


@pytest.fixture(scope="module")
def wires(folder):
    return {name: import_package(load_text(text), folder) for name, text in SPECS.items()}


def client_of(wire):
    return import_module(f"{wire.__name__}.client")


def fault(wire, frame, direction="command", **options):
    with pytest.raises(wire.WireError) as raised:
        getattr(wire, f"decode_{direction}")(json.dumps(frame), **options)
    return str(raised.value)


def draw(**fields):
    return {"type": "draw", "data": {"at": [1.5, 2.5], **fields}}


def identify(**fields):
    return {"op": 0, "d": fields}


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        *(
            ("relay", ["REQ", "a", *rest])
            for rest in ([], [{}, {"limit": 2}], [{"limit": -1}], [1])
        ),
        *(("relay", each) for each in ([], ["REQ"], ["CLOSE", "a"], ["CLOSE", "a", "b"])),
        *(("relay", draw(at=at)) for at in ([1, 2], [1], [1, 2, 3], [1, True], "ab", {}, None)),
        *(("relay", draw(row=row)) for row in ([], ["a"], ["a", 1, 2.0], ["a", "1"], [1])),
        *(("relay", draw(tuple=[each])) for each in ([0, None], [0, {}], [-1, None], [0])),
        *(("relay", draw(either=each)) for each in ("a", ["a"], ["a", 1], ["a", "b"])),
        *(("relay", draw(tree=each)) for each in (["a", ["b", ["c"]]], ["a", ["b", []]])),
        *(("relay", draw(mixed=[None, [1], "2026-01-31", {}, v])) for v in ([], ["REQ"], [1])),
        ("relay", draw(mixed=[None, 1, "2026-01-31", {"at": [1, 2]}])),
        *(("voice", {"op": tag, "d": {}}) for tag in (0, 0.0, False, "0", "identify", 1, 0.5)),
        *(("voice", identify(**{key: None})) for key in ("key", "loud", "safe", "room")),
        ("tools", {"jsonrpc": "2.0", "method": "add", "id": 1, "params": {"a": 1}}),
        ("tools", {"jsonrpc": "2.0", "method": "add", "params": {"a": 1}}),
        ("tools", {"jsonrpc": "2.0", "method": "note", "params": {"text": ""}}),
        ("tools", {"jsonrpc": "2.0", "method": "note", "id": 1, "params": {"text": ""}}),
    ],
    ids=json.dumps,
)
@pytest.mark.filterwarnings("error")
def test_strict_decoding_gives_the_verdict_of_the_schema(wires, name, frame):
    wire = wires[name]
    if not jsonschema_rs.is_valid(frames_schema(load_text(SPECS[name]), "command"), frame):
        assert fault(wire, frame, strict=True)
        return
    # The nulls of `voice` mean absence, and are not written again.
    expected = {**frame, "d": {}} if name == "voice" else frame
    # The second lenient decoding takes the one-pass path.
    for strict in (True, False, False):
        assert (
            json.loads(wire.encode(wire.decode_command(json.dumps(frame), strict=strict)))
            == expected
        )


def test_a_tuple_is_a_python_tuple_and_is_checked_when_built_or_assigned(wires):
    wire = wires["relay"]
    assert wire.decode_command('["REQ","a",{"limit":1}]').root == ("REQ", "a", wire.Filter(limit=1))
    assert wire.encode(wire.CloseCommandFrame(root=("CLOSE", "a"))) == '["CLOSE","a"]'
    drawn = wire.Draw(at=(1, 2))
    assert drawn.row == ("a", 1)
    for wrong in ((1,), {1, 2}, iter([1, 2])):
        with pytest.raises(wire.WireError):
            drawn.at = wrong
    assert wire.Draw.model_json_schema()["$defs"]["Draw"]["properties"]["at"]["maxItems"] == 2


def test_a_bad_tuple_is_explained_as_the_message_with_its_verb(wires):
    assert fault(wires["relay"], ["CLOSE", 5]).startswith("[1]: input should be a valid string")
    assert "read as 'close'" in fault(wires["relay"], ["CLOSE", "a", "b"])


def test_an_integer_tag_names_a_message_whose_key_is_its_type(wires):
    wire = wires["voice"]
    for _ in range(2):
        assert wire.message_type(wire.decode_event('{"op":1,"d":{}}')) == "ready"
        assert fault(wire, {"op": True, "d": {}}, "event") == "op: must be an integer"
    assert wire.EVENTS["hello"].tag == 10
    assert wire.decode_event('{"op":99,"d":1}').op == 99
    assert fault(wire, {"op": 99, "d": 1}, "event", strict=True) == "op: unknown type 99"
    with pytest.raises(wire.WireError) as raised:
        wire.decode_event({"op": 10, "d": {"every": "x"}})
    assert raised.value.type == "hello"


def test_tolerant_commands_keep_unknown_keys_and_types_but_not_in_a_closed_object(wires):
    wire = wires["voice"]
    assert wire.decode_command(json.dumps(identify(new=1))).d.model_extra == {"new": 1}
    unknown = wire.decode_command('{"op":5,"d":{}}')
    assert isinstance(unknown, wire.UnrecognizedCommand)
    assert wire.message_type(unknown) == "5"
    assert fault(wire, identify(key={"new": 1})) == "d.key.new: unknown key"
    assert fault(wire, identify(key={"from_": "a"})) == "d.key.from_: unknown key"
    joined = {"type": "user joined", "name": "a", "new": 1}
    assert fault(wires["orders"], joined, "event") == "new: unknown key"


def test_a_field_that_takes_no_null_is_still_built_with_none(wires):
    wire = wires["voice"]
    for key in ("safe", "room"):
        assert fault(wire, identify(**{key: None})).startswith(f"d.{key}: ")
        assert wire.encode(wire.Identify(**{key: None})) == "{}"


def test_each_direction_has_its_own_nulls(wires):
    wire, hello = wires["voice"], {"op": 10, "d": {"every": None}}
    assert fault(wire, hello, "event", strict=True).startswith("d.every: ")
    assert wire.decode_event(hello).d.every is None


@pytest.mark.parametrize(
    ("topic", "frame", "expected"),
    [
        ("orders.eu.placed", {"order": 1}, "placed"),
        ("orders.eu.placed", {"order": 1, "new": 1}, "placed"),
        ("paid.again", {"order": 1}, "paid"),
        ("paid", {"note": ""}, "other"),
        ("people", {"type": "user joined", "name": "a"}, "joined"),
        (None, {"type": "user joined", "name": "a"}, "joined"),
        ("orders.eu.west.placed", {"order": 1}, ""),
        ("paid\n", [1], ""),
    ],
)
def test_the_topic_says_which_message_a_frame_is(wires, topic, frame, expected):
    wire = wires["orders"]
    decoded = wire.decode_event(json.dumps(frame), topic=topic)
    assert wire.message_type(decoded) == expected
    assert json.loads(wire.encode(decoded)) == frame


def test_the_tag_of_a_frame_from_an_unknown_topic_can_be_tested(wires):
    assert wires["orders"].decode_event("[1]", topic="new").type == "<unrecognized>"


def test_a_frame_that_its_topic_does_not_explain_is_refused(wires):
    wire = wires["orders"]
    both = fault(wire, {"order": 1}, "event")
    assert "'placed' (on orders.{region}.placed) and 'paid' (on paid)" in both
    assert "read as 'paid'" in fault(wire, {"order": "1"}, "event", topic="paid")
    assert fault(wire, {"type": "user joined", "name": "a"}, "event", topic="paid", strict=True)
    assert fault(wire, {"order": 1}, topic="paid") == "no message has this topic"
    assert wire.message_type(wire.decode_command('{"order":1}')) == "place"


def test_the_registries_show_topics_binary_messages_and_both_sides_replies(wires):
    assert wires["orders"].EVENTS["paid"].topics == ("paid", "paid.again")
    assert {k: v.type for k, v in wires["voice"].BINARY_MESSAGES.items()} == {"event": "audio"}
    tools = wires["tools"]
    refusal = tools.REPLIES.refusal
    assert (refusal.event, refusal.malformed, refusal.text) == (
        "failure",
        -32602,
        ("error", "message"),
    )
    assert refusal.malformed_by_kind["json"] == -32700
    assert -32603 in refusal.always
    assert tools.EVENT_REPLIES.result.message == "result"
    assert tools.EVENTS["add"].refusals == {7: "Busy."}
    assert tools.EVENTS["add"].returns != tools.COMMANDS["add"].returns


@in_a_loop
async def test_the_client_asks_notifies_and_answers_under_the_preset(wires):
    module, peer, rpc = client_of(wires["tools"]), Scripted(), {"jsonrpc": "2.0"}

    class App(module.Client):
        async def on_ask(self, frame):
            return True

    async with App(peer, timeout=60) as client:
        assert await client.note(text="a") is None
        # The server's own request has the id that the client is waiting on.
        peer.say({**rpc, "id": 1, "method": "add"}, {**rpc, "id": 1, "result": [2, "two"]})
        assert await client.add(a=1) == (2, "two")
        peer.say({**rpc, "id": 2, "error": {"code": -32001, "message": "No."}})
        with pytest.raises(module.Refused) as raised:
            await client.add(a=9)
    assert raised.value.code == -32001
    assert peer.sent[:3] == [
        {**rpc, "method": "note", "params": {"text": "a"}},
        {**rpc, "method": "add", "id": 1, "params": {"a": 1}},
        {**rpc, "id": 1, "result": True},
    ]


@in_a_loop
async def test_the_client_waits_for_an_answer_and_stops_a_stream(wires):
    module, peer = client_of(wires["feed"]), Scripted()
    async with module.Client(peer, timeout=60, trace_id="t") as client:
        peer.say({"type": "pong", "id": 1})
        assert await client.ping() == wires["feed"].Pong()
        async with client.watch() as changes:
            peer.say({"type": "change", "id": 2})
            assert (await anext(changes)).type == "change"
        assert peer.sent[-1] == {"type": "stop", "id": 2}
        peer.answer = lambda frame: {"type": "failed", "id": frame["id"], "why": "No."}
        with pytest.raises(module.Refused) as raised:
            await client.count()
    assert (raised.value.code, raised.value.frame.why) == (None, "No.")
    assert ["traceId" in each for each in peer.sent] == [False, False, False, True]


@in_a_loop
async def test_the_client_sends_wire_tags_and_tuples_and_receives_binary_frames(wires):
    relay, peer, reports = Scripted(), Scripted(), []
    async with client_of(wires["relay"]).Client(relay) as client:
        await client.close(("CLOSE", "a"))
    assert relay.sent == [["CLOSE", "a"]]
    async with client_of(wires["voice"]).Client(peer, on_error=reports.append) as client:
        await client.identify()
        peer.say(b'{"op":10,"d":{}}', {"op": 1, "d": {}})
        assert await anext(client) == b'{"op":10,"d":{}}'
        assert (await anext(client)).op == 1
    assert peer.sent == [{"op": 0, "d": {}}]
    assert not reports


def test_the_packages_pass_the_linters(wires, folder):
    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--no-cache",
        "--select=F401,F821",
        ".",
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    for path in folder.glob("*/**/*.py"):
        if path.name in ("frames.py", "registry.py") or path.parent.name == "models":
            assert black.format_str(path.read_text(), mode=black.Mode()) == path.read_text(), path


PROGRAM = """
from typing import assert_type

import feed_wire.client, orders_wire.client, relay_wire.client, tools_wire.client, voice_wire.client
from relay_wire import Draw, Filter, ReqCommandFrame

request = ReqCommandFrame(root=("REQ", "a", Filter(), Filter()))
assert_type(request.root[1], str)
verb, name, *filters = request.root
assert_type(filters, list[Filter])
assert_type(Draw(at=(1, 2)).at, tuple[float, float])
event = voice_wire.decode_event("", topic="a")
if event.op == 10:
    assert_type(event.d, voice_wire.Hello)

ReqCommandFrame(root=("REQ", "a", 1))  # wrong
Draw(at=(1, 2, 3))  # wrong
"""


@pytest.mark.slow
def test_mypy_knows_each_item_of_a_tuple(wires, folder):
    assert_refuses_marked_lines(mypy, PROGRAM, folder)
