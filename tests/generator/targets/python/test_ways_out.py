"""Every way out of a model writes the same JSON, and the schema accepts it."""

import contextlib
import json

import pytest
from pydantic import BaseModel, TypeAdapter

import pinecall_wire
from support.oracle import schema_validator
from support.specs import pinecall_spec
from wiresmith.values.lowering import frames_schema

NOTES = [
    {},
    {"from": "a", "parent": None, "free": None},
    {"loud": True},
    {"count": 2**70 + 1, "size": 2**53 + 1, "free": {"a": [None, 2**70 + 1]}},
    {"at": "2024-02-29t23:59:59.123456789+05:30"},
    {"verb": {"verb": "end"}, "verbs": {"a": {"verb": "say", "text": "é"}, "b": None}},
]


def ways_out(package, frame, union):
    class Holder(BaseModel):
        held: type(frame)

    return {
        "encode": json.loads(package.encode(frame)),
        "model_dump": frame.model_dump(),
        "model_dump, json": frame.model_dump(mode="json"),
        "model_dump, by alias": frame.model_dump(mode="json", by_alias=True),
        "model_dump_json": json.loads(frame.model_dump_json()),
        "TypeAdapter": json.loads(TypeAdapter(union).dump_json(frame)),
        "in a plain model": json.loads(Holder(held=frame).model_dump_json())["held"],
    }


@pytest.mark.parametrize("data", NOTES)
def test_every_way_out_writes_the_same_valid_frame(spec, wire, echo, data):
    sent = {"type": "note", "data": {"text": "hi", **data}}
    assert schema_validator(frames_schema(spec, "command")).is_valid(sent)
    for frame in (wire.decode_command(sent), wire.NoteCommandFrame(data=wire.Note(**sent["data"]))):
        written = ways_out(wire, frame, wire.AnyCommand)
        if "at" in data:  # In Python mode pydantic leaves a datetime as it is.
            del written["model_dump"]
        assert written == dict.fromkeys(written, sent)
    assert echo(wire.NoteCommandFrame, sent).json() == sent


def test_none_is_null_only_where_the_type_has_null(wire):
    frame = wire.NoteCommandFrame(data=wire.Note(text="hi", from_=None, parent=None, count=None))
    written = ways_out(wire, frame, wire.AnyCommand)
    assert written == {
        key: {"type": "note", "data": {"text": "hi", "parent": None}} for key in written
    }


def test_what_a_reader_forgave_is_written_by_every_way_out(wire):
    data = {"reason": "new", "verb": {"verb": "sing", "key": None}, "more": None}
    sent = {"type": "ended", "data": data}
    written = ways_out(wire, wire.decode_event(sent), wire.AnyEvent)
    assert written == dict.fromkeys(written, sent)


def test_a_partial_configuration_leaves_the_other_settings_alone(echo):
    data = {"config": {"language": "es"}}
    sent = {"type": "agent.configure", "agent": "clinic", "call": None, "data": data}
    assert schema_validator(frames_schema(pinecall_spec(), "command")).is_valid(sent)
    payload = pinecall_wire.AgentConfigure(config=pinecall_wire.AgentConfig(language="es"))
    frame = pinecall_wire.AgentConfigureCommandFrame(agent="clinic", call=None, data=payload)
    written = ways_out(pinecall_wire, frame, type(frame))
    assert written == dict.fromkeys(written, sent)
    assert json.loads(payload.model_dump_json()) == data
    assert echo(pinecall_wire.AgentConfigure, data).json() == data


@pytest.mark.parametrize("data", [{"from_": "+2"}, {"from_": "+2", "from": "+3"}])
def test_an_attribute_name_never_reaches_the_wire(data):
    """Refusing it and reading it as the wire's name are both right."""
    written = {"to": "+1", "from": "+2"}
    with contextlib.suppress(ValueError):
        dial = pinecall_wire.CallDial.model_validate({"to": "+1", **data})
        written = json.loads(dial.model_dump_json())
    assert written.keys() == {"to", "from"}


def test_include_and_exclude_work_as_in_any_model(wire):
    note = wire.Note(text="hi", from_="a", count=1)
    assert note.model_dump(exclude={"count"}) == {"text": "hi", "from": "a"}
    assert note.model_dump(include={"from_"}) == {"from": "a"}


@pytest.mark.parametrize("mode", ["validation", "serialization"])
def test_the_json_schema_shows_plain_numbers(wire, mode):
    schema = wire.Item.model_json_schema(mode=mode)
    kinds = {name: schema["properties"][name].get("type") for name in ("count", "size")}
    assert kinds == {"count": "integer", "size": "number"}
    assert set(schema["required"]) == {"name", "count", "size", "tags"}


def test_openapi_describes_the_body_and_the_response(wire, echo):
    document = echo(wire.NoteCommandFrame, method="GET", path="/openapi.json").json()
    operation = document["paths"]["/"]["post"]
    for part in (operation["requestBody"], operation["responses"]["200"]):
        schema = part["content"]["application/json"]["schema"]
        oracle = schema_validator({**schema, "components": document["components"]})
        for data in NOTES:
            oracle.validate({"type": "note", "data": {"text": "hi", **data}})
        for data in ({"size": "5"}, {"count": 2.5}, {"from": 5}, {"reason": "new"}):
            assert not oracle.is_valid({"type": "note", "data": {"text": "hi", **data}}), data
        assert not oracle.is_valid({"type": "note", "data": {}})
