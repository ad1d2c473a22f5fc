"""What `decode_event` takes from a newer writer, and what it says of a frame that it refuses."""

import copy
import json
import pickle

import pytest
from pydantic import ValidationError

import pinecall_wire
from support.specs import pinecall_spec
from wiresmith.values.samples import Samples

NEWS = [
    {"reason": "new"},
    {"reasons": ["done", "new"]},
    {"code": 3},
    {"verb": {"verb": "sing", "key": None, "notes": [1]}},
    {"verbs": {"a": {"verb": "sing"}, "b": {"verb": "end"}, "c": None}},
    {"from_": "a"},
]


def forms(frame):
    text = json.dumps(frame)
    return [text, text, text.encode(), frame]


def noted(data):
    return {"type": "noted", "data": {"text": "hi", **data}}


@pytest.mark.parametrize("data", NEWS, ids=str)
def test_an_event_keeps_its_class_and_its_json(wire, data):
    for raw in forms(noted(data)):
        frame = wire.decode_event(raw)
        assert (type(frame), type(frame.data)) == (wire.NotedEventFrame, wire.Note)
        for each in (frame, copy.deepcopy(frame), pickle.loads(pickle.dumps(frame))):
            assert json.loads(wire.encode(each)) == noted(data)


@pytest.mark.parametrize("data", NEWS[:-1], ids=str)
def test_nothing_else_forgives_it(wire, data):
    wire.decode_event(noted(data))
    for raw in forms(noted(data)):
        with pytest.raises(wire.WireError):
            wire.decode_event(raw, strict=True)
    for raw in forms({**noted(data), "type": "note"}):
        with pytest.raises(wire.WireError):
            wire.decode_command(raw)
    with pytest.raises(ValidationError):
        wire.NotedEventFrame.model_validate(noted(data))
    with pytest.raises(wire.WireError):
        wire.Note(text="hi", **data)


def test_an_unknown_value_stays_and_an_unknown_tag_is_unrecognized(wire):
    data = wire.decode_event(noted({"reason": "new", "code": 3, "verb": {"verb": "sing"}})).data
    assert (data.reason, data.code, type(data.verb)) == ("new", 3, wire.Unrecognized)


@pytest.mark.parametrize(
    "data",
    [{"reason": 5}, {"code": "3"}, {"code": True}, {"verb": {"verb": "say"}}, {"verb": {}}],
    ids=str,
)
def test_a_fault_is_no_news(wire, data):
    for raw in forms(noted(data)):
        with pytest.raises(wire.WireError) as caught:
            wire.decode_event(raw)
        assert caught.value.path[:2] == ("data", *data)


def test_a_call_still_ends_for_a_new_reason():
    spec = pinecall_spec()
    sent = Samples(spec).frames(spec.messages["event"]["call.ended"])[0]
    sent["data"]["reason"] = "solar_flare"
    frame = pinecall_wire.decode_event(json.dumps(sent))
    assert (type(frame), frame.data.reason) == (pinecall_wire.CallEndedEventFrame, "solar_flare")
    assert json.loads(pinecall_wire.encode(frame)) == sent


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(("direction", "type_"), [("event", "noted"), ("command", "note")])
def test_an_error_has_the_type_and_the_raw_frame(wire, direction, type_, strict):
    for raw in forms({"type": type_, "data": {"text": 5}}):
        with pytest.raises(wire.WireError) as caught:
            getattr(wire, f"decode_{direction}")(raw, strict=strict)
        for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
            assert (error.type, error.raw, error.path) == (type_, raw, ("data", "text"))
            assert str(error) == f"data.text: {error.reason}"


@pytest.mark.parametrize("raw", ["{", b"\xff", "[]", '{"type": "new", "data": {}}', {"type": []}])
def test_an_error_has_no_type_unless_it_is_known(wire, raw):
    with pytest.raises(wire.WireError) as caught:
        wire.decode_command(raw)
    assert (caught.value.type, caught.value.raw) == (None, raw)
