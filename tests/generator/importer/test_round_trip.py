"""A spec that goes out as AsyncAPI or JSON Schema, and is imported again, has the same wire."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings

from support.connection_specs import CONNECTIONS
from support.node import example_frames
from support.oracle import schema_validator
from support.random_specs import load_data, specs
from support.specs import ROOT, load_text, pinecall_spec
from wiresmith.breaking.verdicts import compare
from wiresmith.errors import WiresmithError
from wiresmith.importer import import_document
from wiresmith.importer.read.channels import NOT_CARRIED
from wiresmith.importer.unchecked import with_unchecked
from wiresmith.targets import asyncapi, schema


def through_asyncapi(spec):
    ((name, text),) = asyncapi.emit(spec).items()
    back = import_document(name, lambda _: text.encode())
    assert [each.text for each in back.found if each.cause == NOT_CARRIED] == []
    return back.spec


def through_schema(spec):
    files = schema.emit(spec)
    pointers = {f"{way}s": [f"{way}.json#"] for way, found in spec.messages.items() if found}
    return import_document("event.json", lambda name: files[name].encode(), **pointers).spec


def breaks(old, new):
    return [
        f"{each.rule.id} {each.path}: {each.message}" for each in compare(old, new) if each.breaks
    ]


def order(spec):
    life = spec.protocol.lifecycle
    messages = [each for found in spec.messages.values() for each in found.values()]
    stated = {(m.type, m.during, m.enters) for m in messages if m.during or m.enters}
    return life and (life.per, list(life.states.items()), stated)


def conversation(spec):
    """What `breaking` might let pass as safe both ways."""
    protocol, connection = spec.protocol, spec.protocol.connection
    return (
        {
            way: {k: replace(e, returns=None) for k, e in of.items()}
            for way, of in spec.exchanges.items()
        },
        {(m.direction, m.type): (m.tag, m.topics) for page in spec.pages for m in page.messages},
        {way: (each.type, each.during, each.deprecated) for way, each in spec.binary.items()},
        (protocol.tolerant, protocol.null_is_absent),
        [[f.null_is_absent for f in each.request_envelope] for each in spec.framings.values()],
        connection and (connection.transport, connection.address, connection.subprotocol),
        connection and {(f.name, f.optional) for f in connection.parameters + connection.headers},
    )


def assert_same_wire(spec, back):
    assert breaks(spec, back) == []
    assert breaks(back, spec) == []
    assert order(back) == order(spec)
    assert conversation(back) == conversation(spec)


ways = pytest.mark.parametrize("through", [through_asyncapi, through_schema])


@pytest.mark.slow
@ways
def test_pinecalls_spec_comes_back(through):
    assert_same_wire(pinecall_spec(), through(pinecall_spec()))


@ways
@pytest.mark.parametrize("name", CONNECTIONS)
def test_a_whole_connection_comes_back(through, name):
    spec = load_text(CONNECTIONS[name])
    back = through(spec)
    assert_same_wire(spec, back)
    for shape in spec.shapes.keys() & {"Note", "Span", "Req", "Match", "Answer", "Word"}:
        assert back.types[shape] == spec.types[shape]


@pytest.mark.parametrize("way", ["event", "command"])
@pytest.mark.parametrize("name", CONNECTIONS)
def test_one_direction_alone_takes_its_frames_and_says_what_is_left_out(name, way):
    spec = load_text(CONNECTIONS[name])
    files = schema.emit(spec)
    back = import_document(f"{way}.json", lambda file: files[file].encode(), **{f"{way}s": ["#"]})
    validator = schema_validator(json.loads(schema.emit(back.spec)[f"{way}.json"]))
    assert all(map(validator.is_valid, example_frames(spec, way)))
    assert bool(back.notices) == ((name, way) != ("topics", "event"))


@pytest.mark.slow
@ways
@settings(max_examples=settings.default.max_examples // 2)
@given(specs())
def test_a_random_spec_comes_back(through, files):
    spec = load_data(files)
    assert_same_wire(spec, through(spec))


def test_the_outputs_of_an_earlier_release_come_back():
    folder = ROOT / "tests/stored/outputs-1"
    spec = load_text((folder / "spec/wire.yaml").read_text("utf-8"))
    both = {"events": ["event.json#"], "commands": ["command.json#"]}
    for file, pointers in (("asyncapi.json", {}), ("event.json", both)):
        back = import_document(file, lambda name: (folder / name).read_bytes(), **pointers)
        assert_same_wire(spec, back.spec)


@pytest.mark.parametrize("connection", ["lines", {"headers": {"type": "string"}}])
def test_a_damaged_connection_is_an_error(connection):
    whole = json.loads(asyncapi.emit(load_text(CONNECTIONS["preset"]))["asyncapi.json"])
    whole["x-wiresmith"]["connection"] = connection
    with pytest.raises(WiresmithError, match=r"'(connection|headers)' must be"):
        import_document("asyncapi.json", lambda _: json.dumps(whole).encode())


def edited(change):
    whole = json.loads(asyncapi.emit(load_text(CONNECTIONS["socket"]))["asyncapi.json"])
    change(whole)
    return import_document("asyncapi.json", lambda _: json.dumps(whole).encode())


@pytest.mark.parametrize(
    ("holders", "key"),
    [
        (lambda whole: whole["servers"], "security"),
        (lambda whole: whole["operations"], "security"),
        (lambda whole: whole["components"]["messages"], "headers"),
    ],
)
def test_a_key_that_was_added_by_hand_gets_a_notice_and_is_a_change(holders, key):
    back = edited(lambda whole: next(iter(holders(whole).values())).update({key: {"type": "a"}}))
    assert [each.place.key for each in back.found] == [key]
    found = compare(with_unchecked(edited(lambda _: None)), with_unchecked(back))
    assert [each.rule.id for each in found] == ["undecided"]


def test_without_its_operations_it_is_read_like_any_other_document():
    back = edited(lambda whole: whole.pop("operations"))
    assert back.spec.messages["event"]
    assert any("no operation says who sends" in each.text for each in back.found)


def test_one_channel_of_several_brings_only_its_messages():
    text = asyncapi.emit(load_text(CONNECTIONS["topics"]))["asyncapi.json"]
    back = import_document("asyncapi.json", lambda _: text.encode(), channel="orders.shipped")
    assert [[*each] for each in back.spec.messages.values()] == [["shipped"], []]


def test_commands_alone_come_back_without_what_names_an_event():
    files = schema.emit(pinecall_spec())
    back = import_document("command.json", lambda name: files[name].encode(), commands=["#"])
    assert back.spec.messages["command"].keys() == pinecall_spec().messages["command"].keys()
    assert back.spec.protocol.replies.get("command") is None
    (notice,) = back.notices
    assert "--events event.json" in notice.message
