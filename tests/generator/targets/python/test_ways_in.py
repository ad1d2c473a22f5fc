"""Every way into a model gives one clear error for one fault."""

import json

import pytest
from pydantic import TypeAdapter, ValidationError

import pinecall_wire

FAULTS = [
    ({"size": "5"}, ("size",)),
    ({"size": True}, ("size",)),
    ({"count": "5"}, ("count",)),
    ({"count": 2.5}, ("count",)),
    ({"text": 5}, ("text",)),
    ({"loud": 1}, ("loud",)),
    ({"at": 5}, ("at",)),
    ({"at": "noon"}, ("at",)),
    ({"either": []}, ("either",)),
    ({"counts": [1, "2"]}, ("counts", 1)),
    ({"reason": "new"}, ("reason",)),
    ({"code": True}, ("code",)),
    ({"verb": {"verb": "sing"}}, ("verb",)),
    ({"verb": {"verb": "say"}}, ("verb", "text")),
    ({"more": 1}, ("more",)),
]


def note(**data):
    return {"type": "note", "data": {"text": "hi", **data}}


def only_error(read, value):
    with pytest.raises(ValidationError) as caught:
        read(value)
    (error,) = caught.value.errors()
    return error


def place(error):
    """pydantic names the member of a tagged union among the steps, and FastAPI the body."""
    return tuple(step for step in error["loc"] if step not in ("note", "say", "body"))


def leads_to(found, path):
    """An unknown tag may be reported at its object or at the tag."""
    return found == path or (path[-1] == "verb" and found == (*path, "verb"))


@pytest.mark.parametrize(("data", "path"), FAULTS, ids=str)
def test_one_fault_is_one_error_at_its_field(wire, echo, data, path):
    frame, path = note(**data), ("data", *path)
    for raw in (frame, json.dumps(frame)):
        for strict in (False, True):
            with pytest.raises(wire.WireError) as caught:
                wire.decode_command(raw, strict=strict)
            assert leads_to(caught.value.path, path)
    model, adapter = wire.NoteCommandFrame, TypeAdapter(wire.AnyCommand)
    response = echo(model, frame)
    assert response.status_code == 422
    (over_http,) = response.json()["detail"]
    for error in (
        only_error(model.model_validate, frame),
        only_error(model.model_validate_json, json.dumps(frame)),
        only_error(adapter.validate_python, frame),
        only_error(adapter.validate_json, json.dumps(frame)),
        over_http,
    ):
        assert leads_to(place(error), path), error


@pytest.mark.parametrize(("data", "path"), FAULTS, ids=str)
def test_building_and_assigning_raise_a_wire_error(wire, data, path):
    with pytest.raises(wire.WireError) as caught:
        wire.Note(**{"text": "hi", **data})
    assert leads_to(caught.value.path, path)
    built = wire.Note(text="hi")
    with pytest.raises(wire.WireError):
        setattr(built, *next(iter(data.items())))
    assert built.model_dump() == {"text": "hi"}


def test_a_refused_assignment_leaves_a_valid_model(wire):
    answer = wire.Answer(result="yes")
    with pytest.raises(wire.WireError):
        answer.refused = "no"
    assert answer.model_dump() == {"result": "yes"}


def test_a_known_type_with_a_bad_payload_is_no_unrecognized_frame(wire):
    adapter = TypeAdapter(wire.AnyEvent)
    error = only_error(adapter.validate_python, {"type": "noted", "data": {"text": 5}})
    assert error["loc"][-2:] == ("data", "text")
    assert type(adapter.validate_python({"type": "new", "data": {}})) is wire.UnrecognizedFrame


def test_a_bad_command_is_one_error_among_many_types():
    read = TypeAdapter(pinecall_wire.AnyCommand).validate_python
    frame = {"type": "call.dial", "agent": "clinic", "call": None, "data": {"to": 5}}
    assert only_error(read, frame)["loc"][-2:] == ("data", "to")
    assert "call.dail" in only_error(read, {**frame, "type": "call.dail"})["msg"]


@pytest.mark.parametrize("wrap", [lambda v: v, lambda v: {"a": [v]}], ids=["bare", "nested"])
def test_what_is_not_json_is_called_so(wire, wrap):
    for value in map(wrap, [(1, 2), wire.End(), {1}, b"x"]):
        with pytest.raises(wire.WireError) as caught:
            wire.Note(text="hi", free=value)
        assert caught.value.path[0] == "free"
        assert "JSON" in caught.value.reason
        assert "JSON" in only_error(wire.Note.model_validate, {"text": "", "free": value})["msg"]


@pytest.mark.parametrize("text", ["a\x1b[2Jb", "a\nb", "a\rb", "a\x9bb", "a\u2028b"], ids=ascii)
def test_control_characters_are_escaped_in_the_message(wire, text):
    for frame in (note(**{text: 1}), note(verb={"verb": text}), {"type": text, "data": {}}):
        with pytest.raises(wire.WireError) as caught:
            wire.decode_command(json.dumps(frame))
        assert str(caught.value).isprintable()
        if text in frame["data"]:
            assert caught.value.path == ("data", text)
