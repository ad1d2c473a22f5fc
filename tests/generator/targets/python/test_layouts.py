"""The generated package on other frame layouts, and on whole-frame messages."""

import json
import subprocess
import sys
from typing import get_args

import pytest

from support.specs import import_package, load_text

RPC = """
protocol:
  name: tools
  version: 1.0.0
  frames: {tag: method, payload: params, payload_optional: true}
  envelopes:
    command: {jsonrpc: {const: "2.0"}, id: integer}
    event: {jsonrpc: {const: "2.0"}}
  replies:
    id: id
    result: {event: result, id: id, value: result}
    refusal: {event: failure, id: id, code: error.code, malformed: -32602}
commands:
  tools/call: {fields: {toolName: string}, returns: Output, refusals: {-32001: No such tool.}}
  tools/list: {fields: {}, returns: "Output[]", unstable: true}
events:
  tools/changed: {fields: {}}
  result: {frame: Success}
  partial: {frame: Partial}
  failure: {frame: Failure}
  trade: {frame: Trade}
  beat: {frame: Word}
shapes:
  Output: {fields: {text: string}}
  Success: {fields: {jsonrpc: {const: "2.0"}, id: integer, result: any}}
  Partial: {extends: Success, fields: {more: boolean}}
  Failure:
    fields:
      jsonrpc: {const: "2.0"}
      id: integer | null
      error: {fields: {code: integer, message: string}}
  Trade: {type: "integer[]"}
  Word: {enum: [ping]}
"""
FLAT = """
protocol:
  name: flat
  version: 1.0.0
  frames: {tag: eventType, flat: true}
  envelopes:
    event:
      sentAt: {type: integer | null, optional: true, formerly: [at]}
      runId: {type: string, optional: true}
events:
  TEXT_ADDED:
    fields:
      delta: {type: string, formerly: [text]}
      messageId: {type: string | null, optional: true}
      run_id: {type: integer, optional: true}
commands:
  ask: {fields: {text: string}, open: true}
"""
V2 = {"jsonrpc": "2.0"}


@pytest.fixture(scope="module")
def rpc(tmp_path_factory):
    return import_package(load_text(RPC), tmp_path_factory.mktemp("rpc"))


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    return import_package(load_text(FLAT), tmp_path_factory.mktemp("flat"))


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("sent", "type_"),
    [
        ({**V2, "method": "tools/changed"}, "tools/changed"),
        ({**V2, "method": "tools/changed", "params": {}}, "tools/changed"),
        ({**V2, "id": 1, "result": None}, "result"),
        ({**V2, "id": 1, "result": None, "more": True}, "partial"),
        ({**V2, "id": None, "error": {"code": 1, "message": "No."}}, "failure"),
        ([1, 2], "trade"),
        ("ping", "beat"),
    ],
)
def test_a_frame_says_which_message_it_is(rpc, sent, type_, strict):
    for _ in range(2):
        frame = rpc.decode_event(json.dumps(sent), strict=strict)
        assert rpc.message_type(frame) == type_
        assert type(frame) is rpc.EVENTS[type_].frame
        assert json.loads(rpc.encode(frame)) == sent


def test_a_model_mirrors_its_json(rpc):
    call = rpc.ToolsCallCommandFrame(id=1, params=rpc.ToolsCall(tool_name="clock"))
    sent = {**V2, "id": 1, "method": "tools/call", "params": {"toolName": "clock"}}
    assert json.loads(rpc.encode(call)) == sent
    assert rpc.decode_command(sent) == call
    assert isinstance(rpc.decode_event({**V2, "id": 1, "result": 2, "new": 3}), rpc.Success)
    assert rpc.decode_event([1, 2]).root == [1, 2]
    assert rpc.encode(rpc.TradeEventFrame(root=[3])) == "[3]"


def test_an_unknown_method_is_kept_with_or_without_params(rpc):
    for rest in ({}, {"params": None}, {"params": [1]}):
        sent = {**V2, "method": "new", **rest}
        frame = rpc.decode_event(sent)
        assert (type(frame), rpc.message_type(frame)) == (rpc.UnrecognizedFrame, "new")
        assert json.loads(rpc.encode(frame)) == sent


@pytest.mark.parametrize(
    ("sent", "path", "reason"),
    [
        ({**V2, "method": "new"}, ("method",), "unknown type 'new'"),
        ({**V2, "id": 1, "error": {"code": 1}}, ("error", "message"), "read as 'failure'"),
        ([1, "x"], (1,), "read as 'trade'"),
    ],
)
def test_a_frame_that_fits_nothing_is_told_the_nearest(rpc, sent, path, reason):
    with pytest.raises(rpc.WireError, match=reason) as caught:
        rpc.decode_event(sent, strict=True)
    assert caught.value.path == path


def test_the_registry_has_replies(rpc):
    call, listing = rpc.COMMANDS["tools/call"], rpc.COMMANDS["tools/list"]
    assert (call.returns, call.refusals) == (rpc.Output, {-32001: "No such tool."})
    assert get_args(listing.returns)[0] == list[rpc.Output]
    assert (call.unstable, listing.unstable) == (False, True)
    assert (rpc.REPLIES.id, rpc.REPLIES.result.value) == ("id", ("result",))
    assert (rpc.REPLIES.refusal.code, rpc.REPLIES.refusal.malformed) == (("error", "code"), -32602)


def test_a_flat_frame_follows_the_rules_of_its_envelope_and_its_payload(flat):
    same = {"eventType": "TEXT_ADDED", "messageId": None, "runId": "r", "run_id": 1}
    frame = flat.decode_event(json.dumps({**same, "text": "x", "at": None}))
    assert (frame.event_type, frame.delta, frame.runId, frame.run_id) == ("TEXT_ADDED", "x", "r", 1)
    assert json.loads(flat.encode(frame)) == {**same, "delta": "x", "sentAt": None}


def test_flat_frames_keep_other_keys(flat):
    sent = {"eventType": "NEW", "x": [1]}
    assert json.loads(flat.encode(flat.decode_event(sent))) == sent
    assert flat.decode_event(sent).event_type == "NEW"
    asked = flat.decode_command({"eventType": "ask", "text": "", "x": 1}, strict=True)
    assert asked == flat.AskCommandFrame(text="", x=1)


@pytest.mark.slow
def test_mypy_accepts_these_packages_and_narrows_their_frames(tmp_path):
    for text in (RPC, FLAT):
        import_package(load_text(text), tmp_path)
    (tmp_path / "app.py").write_text("""
from typing import assert_type
import flat_wire, tools_wire

event = flat_wire.decode_event("")
if event.event_type == "TEXT_ADDED":
    assert_type(event.delta, str)
match tools_wire.decode_event(""):
    case tools_wire.TradeEventFrame(root=trade):
        assert_type(trade, list[int])
""")
    command = [sys.executable, "-m", "mypy", "--strict", "app.py"]
    checked = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout
