"""Outputs grow in step with the spec, even where every message reaches every shape."""

import json

import jsonschema_rs
import pytest

from support.specs import load_text
from wiresmith.errors import SpecError
from wiresmith.targets import schema
from wiresmith.targets.table import render


def dense(count):
    hub = {f"f{n}": f"S{n}" for n in range(count)}
    shapes = {f"S{n}": {"fields": {"a": "string"}} for n in range(count)}
    events = {f"e{n}": {"fields": {"hub": "Hub"}} for n in range(count)}
    return load_text(
        "", more=json.dumps({"events": events, "shapes": {"Hub": {"fields": hub}, **shapes}})
    )


def test_twice_the_spec_gives_twice_the_output():
    targets = ["schema", "docs", "typescript", "asyncapi"]
    small, large = (render(dense(count), targets) for count in (400, 800))
    for target in targets:
        once, twice = (sum(map(len, each[target].values())) for each in (small, large))
        assert twice < 2.1 * once < 10e6, target


def test_flat_frames_that_would_repeat_a_huge_payload_are_refused():
    spec = {
        "events": {f"e{n}": {"data": "Wide"} for n in range(500)},
        "shapes": {"Wide": {"fields": {f"f{n}": "string" for n in range(500)}}},
    }
    with pytest.raises(SpecError, match="flat frames repeat more than the limit of 200,000"):
        load_text("protocol: {name: a, version: '1', frames: {flat: true}}", more=json.dumps(spec))


@pytest.mark.parametrize("room", [0, schema.MAX_COPIED_BYTES])
def test_a_payload_file_gives_the_same_verdicts_with_copies_or_without(room, monkeypatch):
    monkeypatch.setattr(schema, "MAX_COPIED_BYTES", room)
    files = schema.emit(dense(30))
    payload = json.loads(files["events/e1.json"])
    assert ("$defs" in payload) == bool(room)
    validator = jsonschema_rs.validator_for(
        payload,
        base_uri="file:///schema/events/e1.json",
        retriever=lambda uri: json.loads(files[uri.removeprefix("file:///schema/")]),
    )
    hub = {f"f{n}": {"a": ""} for n in range(30)}
    assert validator.is_valid({"hub": hub})
    assert not validator.is_valid({"hub": hub | {"f7": {"a": 1}}})
