"""What the keys for exchanges, connections and readers put into the model."""

import pytest

from support.specs import ROOT, load_text
from wiresmith.loader import load_spec
from wiresmith.model.exchanges import FollowUp, Result
from wiresmith.model.types import NumberType, StringType, TupleType

RPC = "protocol: {name: p, version: 1, preset: json-rpc}\n"


@pytest.fixture(scope="module")
def spec():
    return load_spec(ROOT / "tests/stored/spec-language-2/spec")


def test_a_stream_and_its_cancel_repeat_the_streams_id(spec):
    watch, ids = spec.exchanges["command"]["watch"], (("params", "of"), ("params", "token"))
    assert watch.result == Result("result", ("id",), ("id",), ("result",))
    assert [watch.item, watch.end, watch.cancel] == [
        FollowUp(name, *ids) for name in ("change", "over", "stop")
    ]


def test_frames_with_no_id_are_answered_in_order(spec):
    assert spec.exchanges["command"]["ping"].result == Result("pong")


def test_the_specs_keys_are_laid_over_the_presets_for_one_direction(spec):
    ours, theirs = (spec.protocol.replies[each] for each in ("command", "event"))
    assert ours.refusal.malformed == {
        "json": -32700,
        "frame": -32600,
        "type": -32601,
        "payload": -1,
    }
    assert list(ours.refusal.always) == [-32603, -2]
    assert ours.cancel == FollowUp("cancel", ("params", "id"), ("id",))
    assert theirs.refusal.malformed["payload"] == -32602 and theirs.cancel is None
    assert list(spec.exchanges["event"]["confirm"].codes) == [-32603, 7]


def test_only_a_request_has_the_presets_id(spec):
    frames = {name: spec.frame_type(each) for name, each in spec.messages["event"].items()}
    assert frames["confirm"].by_name["id"].type == NumberType(integer=True)
    assert list(frames["pong"].by_name) == ["method", "jsonrpc", "params"]


def test_the_preset_stands_on_the_page_that_names_it():
    spec = load_text(RPC, other="events: {a: }")
    assert [page.file for page in spec.pages] == ["other.yaml", "wire.yaml"]
    assert spec.shapes["JsonRpcError"].position.under("") == "wire.yaml:1:41"


def test_null_follows_the_direction_unless_the_field_says(spec):
    fields = spec.shapes["Change"].type.by_name
    assert fields["note"].null_is_absent and not fields["by"].null_is_absent
    assert spec.framings["event"].null_is_absent and not spec.framings["command"].null_is_absent


def test_a_result_travels_against_its_request():
    spec = load_text(
        RPC.replace("}", ", null_is_absent: {event: true}}")
        + "commands: {a: {returns: {fields: &f {x: {type: string, optional: true}}}}}\n"
        + "events: {b: {returns: {fields: *f}}}"
    )
    marks = [spec.shapes[name].type.fields[0].null_is_absent for name in ("AResult", "BResult")]
    assert marks == [True, False]


def test_the_connection_and_each_messages_place_on_it(spec):
    connection, change = spec.protocol.connection, spec.messages["event"]["change"]
    assert [each.name for each in connection.query] == ["rate"]
    assert (connection.transport, connection.subprotocol) == ("websocket", "stored.v2")
    assert spec.binary["command"].type == "audio" and "audio" not in spec.messages["command"]
    assert (change.tag, change.topics) == ("value changed", ("rooms/{room}/changes", "all"))
    assert spec.protocol.tolerant == {"event", "command"}


def test_a_path_leads_through_a_tuple():
    spec = load_text("""
        commands:
          req: {frame: Req, stream: {item: hit, id: 1, cancel: close}}
          close: {frame: End}
        events: {hit: {frame: Hit}}
        shapes: {Req: "[string, string, ...integer]", Hit: "[any, string]", End: "[null, string]"}
    """)
    assert spec.types["Req"] == TupleType((StringType(),) * 2, NumberType(integer=True))
    assert spec.exchanges["command"]["req"].cancel == FollowUp("close", ("1",), ("1",))


def test_tags_are_integers_in_one_direction_only():
    spec = load_text("events: {a: {tag: 0}}\ncommands: {b: {tag: '0'}}")
    assert [list(spec.tagged(each)) for each in ("event", "command")] == [[0], ["0"]]
    assert [spec.framings[each].integer_tags for each in ("event", "command")] == [True, False]


def test_closed_is_inherited_unless_the_heir_says_otherwise():
    spec = load_text(
        "shapes: {A: {fields: , closed: true}, B: {extends: A}, C: {extends: A, open: true}}"
    )
    assert [(each.open, each.closed) for each in spec.types.values()] == [
        (False, True),
        (False, True),
        (True, False),
    ]


def test_a_result_that_cannot_hold_the_id_still_loads_with_a_notice():
    spec = load_text(
        RPC.replace("}", ", replies: {result: {id: jsonrpc}}, envelopes: {request: {id: integer}}}")
    )
    assert ["cannot hold the request's id" in each.message for each in spec.notices] == [True]


def test_a_request_that_lacks_the_id_gets_a_notice():
    spec = load_text(RPC + "events: {a: {frame: A, returns: any}}\nshapes: {A: {fields: }}")
    assert ["which this frame lacks" in each.message for each in spec.notices] == [True]


def test_a_stream_whose_items_lack_the_requests_id_gets_a_notice_with_the_fix():
    text = (
        RPC
        + """
commands: {watch: {returns: "null", stream: {item: change%s}}}
events: {change: {fields: {of: string | integer}}}
"""
    )
    [notice] = load_text(text % "").notices
    assert "'id: PATH' and 'request_id: id'" in notice.message
    assert load_text(text % ", id: params.of, request_id: id").notices == ()
