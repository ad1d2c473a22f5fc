"""Frames written by hand, judged by the emitted schema under an independent validator."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.oracle import ecma_regex, schema_validator
from support.specs import load_text
from wiresmith.model.formats import CHECKED_FORMATS
from wiresmith.values.lowering import frames_schema


def protocol(keys, rest):
    return f"protocol: {{name: p, version: 1, {keys}}}\n{rest}"


def payloads(good, bad):
    return [[{"type": "e", "data": each} for each in group] for group in (good, bad)]


CASES = {
    "flat": (
        protocol("frames: {tag: event, flat: true}", "events: {t: {fields: {type: integer}}, u: }"),
        [{"event": "t", "type": 1}, {"event": "u"}],
        [{"event": "t"}, {"event": "u", "type": 1}, {"event": "t", "data": {"type": 1}}],
    ),
    "a layout for each direction": (
        protocol(
            "frames: {event: {tag: event, payload: body, payload_optional: true}, command: }, "
            "envelopes: {event: {type: {const: event}}}",
            "events: {up: , down: {fields: {code: integer}}}",
        ),
        [{"type": "event", "event": "up"}, {"type": "event", "event": "up", "body": {}}],
        [{"type": "event", "event": "down"}, {"type": "event", "event": "up", "body": None}],
    ),
    "whole frames": (
        "events: {e: , ack: {frame: Ack}, row: {frame: Row}}\n"
        "shapes: {Ack: {fields: {id: string}, open: true}, Row: 'any[]'}",
        [{"id": "e"}, {"id": "e", "type": "other"}, [0, [], "trade"], {"type": "e", "data": {}}],
        [{"id": "e", "type": "e"}, {}, "text"],
    ),
    "null is absent": (
        protocol(
            "null_is_absent: true",
            "events: {e: {exactly_one_of: [a, b], fields: "
            "{a: &o {type: string, optional: true}, b: *o, c: string}}}",
        ),
        *payloads([{"a": "", "b": None, "c": ""}], [{"a": None, "c": ""}, {"a": "", "c": None}]),
    ),
    "extends, and an object in place": (
        "events: {e: {extends: [A, B], fields: {b: {fields: {c: boolean}}}}}\n"
        "shapes: {A: {fields: {a: string}}, B: {fields: {b: string}}}",
        *payloads([{"a": "", "b": {"c": True}}], [{"a": "", "b": ""}, {"b": {"c": True}}]),
    ),
    "an open union with integer tags": (
        "events: {e: {data: U}}\n"
        "shapes: {U: {one_of: [A], tag: op, open: true}, A: {fields: {op: {const: 1}, a: string}}}",
        *payloads([{"op": 1, "a": ""}, {"op": 2, "z": 0}], [{"op": 1}, {"op": "1"}, {}]),
    ),
    "an open object": (
        "events: {e: {open: true, fields: {a: {type: string, formerly: [z]}}}}",
        *payloads([{"a": "", "b": 1}], [{"b": 1}, {"a": "", "z": ""}]),
    ),
    "enums of digits": (
        "events: {e: {fields: {a: {enum: [1]}, b: {enum: {2: Text.}}, "
        "c: {type: integer, enum: {3: A number.}}}}}",
        *payloads(
            [{"a": 1, "b": "2", "c": 3}],
            [{"a": "1", "b": "2", "c": 3}, {"a": 1, "b": 2, "c": 3}, {"a": 1, "b": "2", "c": "3"}],
        ),
    ),
    "x- is passed over, except as a name on the wire": (
        "x-a: 1\nevents: {x-e: {x-b: [], fields: {x-c: {type: string, x-d: {}}}}}\n"
        "shapes: {x-f: 1}",
        [{"type": "x-e", "data": {"x-c": ""}}],
        [{"type": "x-e", "data": {}}],
    ),
}


@pytest.mark.parametrize(("text", "good", "bad"), CASES.values(), ids=CASES)
def test_the_schema_gives_the_verdicts_that_the_manual_promises(text, good, bad):
    validator = schema_validator(frames_schema(load_text(text), "event"))
    assert [each for each in good if not validator.is_valid(each)] == []
    assert [each for each in bad if validator.is_valid(each)] == []


def has_format(name, text):
    return ecma_regex(CHECKED_FORMATS[name].pattern).find(text) is not None


def test_dates_are_those_of_the_calendar():
    days = [(year, 2, 29) for year in range(10_000)] + [(year, 1, 1) for year in range(10_000)]
    days += [(2023, month, day) for month in range(14) for day in range(33)]
    for year, month, day in days:
        try:
            real = bool(datetime.date(year, month, day))
        except ValueError:
            real = False
        assert has_format("date", f"{year:04}-{month:02}-{day:02}") == real


@given(st.datetimes(), st.integers(-1439, 1439), st.uuids())
def test_what_python_writes_has_its_format(naive, minutes, uuid):
    zone = datetime.timezone(datetime.timedelta(minutes=minutes))
    assert has_format("date-time", naive.replace(tzinfo=zone).isoformat())
    assert not has_format("date-time", naive.isoformat())
    assert has_format("uuid", str(uuid))
    assert not has_format("uuid", uuid.hex)
