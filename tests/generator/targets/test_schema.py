import json

import jsonschema_rs
import pytest
from hypothesis import given, settings

from support.oracle import schema_validator
from support.random_specs import load_data, specs
from support.specs import load_text, pinecall_spec
from wiresmith.targets.schema import emit


def schemas(spec):
    return {path: json.loads(text) for path, text in emit(spec).items()}


def assert_complete(spec):
    """Compiling checks a schema against the dialect's own, and resolves every reference."""
    found = schemas(spec)
    assert len(found) == 2 + sum(map(len, spec.messages.values()))
    for schema in found.values():
        jsonschema_rs.validator_for(schema, offline=True)
    return found


def test_each_pinecall_file_stands_alone_and_accepts_its_examples():
    spec = pinecall_spec()
    found = assert_complete(spec)
    for direction, messages in spec.messages.items():
        for type_, message in messages.items():
            payloads = schema_validator(found[f"{direction}s/{type_}.json"])
            assert message.examples and all(map(payloads.is_valid, message.examples))


@settings(max_examples=settings().max_examples // 2)
@given(specs())
def test_each_file_of_a_random_spec_stands_alone(files):
    assert_complete(load_data(files))


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ("{type: string, min_length: 1, max_length: 2}", ["a", "😀😀"], ["", "abc", None, 1]),
        ("{type: string, pattern: '^[0-9]{2}$'}", ["12"], ["12\n", "1"]),
        ("{type: integer, minimum: 1, maximum: 2}", [1, 2.0], [0, 3, 1.5, True, "1"]),
        ("{type: number, exclusive_minimum: 0, exclusive_maximum: 1}", [0.5], [0, 1]),
        ("{type: 'boolean[]', min_items: 1, max_items: 2}", [[True]], [[], [1], [True] * 3]),
        ("{type: map<integer> | null}", [None, {}, {"a": 1}], [{"a": ""}, []]),
        ("{type: integer | number}", [1, 1.5], ["1"]),
        ("{type: object}", [{"a": None}], [[], None]),
        ("{enum: [a, b]}", ["a"], ["c", None]),
        ("{enum: [a, b], open: true}", ["a", "c"], [1]),
        ("{const: 1}", [1], [True, 2]),
    ],
)
def test_a_field_allows_what_the_spec_says(field, good, bad):
    spec = load_text(f"events: {{ping: {{fields: {{x: {field}}}}}}}")
    payloads = schema_validator(schemas(spec)["events/ping.json"])
    assert [value for value in good + bad if payloads.is_valid({"x": value})] == good


def test_frames_are_exact():
    found = schemas(
        load_text("""
        protocol: {name: demo, version: "1", envelopes: {event: {seq: {type: integer}}}}
        events:
          ping: {fields: {at: {type: integer, optional: true, formerly: [when]}}}
          pong: {fields: {}}
        """)
    )
    events, frame = schema_validator(found["event.json"]), {"type": "ping", "seq": 1, "data": {}}
    assert events.is_valid(frame) and events.is_valid({**frame, "data": {"at": 1}})
    wrong = [{key: frame[key] for key in frame if key != absent} for absent in frame]
    wrong += [{**frame, "data": data} for data in ({"when": 1}, {"at": None}, None)]
    wrong += [
        {**frame, "x": 1},
        {**frame, "type": "x"},
        {**frame, "type": "pong", "data": {"at": 1}},
    ]
    assert list(filter(events.is_valid, wrong)) == []
    assert not schema_validator(found["command.json"]).is_valid({"type": "ping", "data": {}})


def test_notes_reach_the_schema():
    spec = load_text("""
        events:
          ping:
            fields:
              wait: {type: number, optional: true, default: 0, unit: s, doc: A., deprecated: B.}
        """)
    assert schemas(spec)["events/ping.json"]["properties"]["wait"] == {
        "$comment": '{"x-wiresmith": {"unit": "s", "deprecated": "B."}}',
        "description": "A.\n\nUnit: s.\n\nDeprecated: B.",
        "deprecated": True,
        "type": "number",
        "default": 0,
    }
