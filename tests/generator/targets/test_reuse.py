"""What `--watch` keeps from one save to the next never shows in its output."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.random_edits import edited_specs
from wiresmith.errors import WiresmithError
from wiresmith.loader import load_sources
from wiresmith.targets import asyncapi
from wiresmith.targets.reuse import Memory
from wiresmith.targets.table import render

TARGETS = ["schema", "docs", "typescript", "asyncapi"]

# Each file depends on the others in another way.
FILES = {
    "protocol": """
protocol:
  name: demo
  version: 1.0.0
  envelopes: {event: {at: Stamp}, command: {id: integer}}
  replies:
    id: id
    result: {event: done, id: data.id, value: data.value}
    refusal: {event: failed, id: data.id, code: data.code}
""",
    "stamp": "shapes: {Stamp: {type: integer, minimum: 1}}",
    "replies": """
events:
  done: {fields: {id: integer, value: any}}
  failed: {fields: {id: integer, code: {enum: {busy: Later.}}}}
""",
    "base": "shapes: {Base: {unstable: false, fields: {size: {type: integer, minimum: 2}}}}",
    "middle": "shapes: {Middle: {extends: Base, fields: {color: Color}}}",
    "color": "shapes: {Color: {enum: [red, blue], doc: Not `Spare`.}}",
    "moved": "events: {moved: {extends: Middle, fields: {far: string | integer}}}",
    "move": "commands: {move: {lands_as: [moved], returns: Color, refusals: {busy: Now.}}}",
    "paint": "events: {PAINTED: {data: Middle}, RAN_OFF: {fields: {a: boolean | string}}}",
    "user": "shapes: {User: {fields: {last: RANOFF}, examples: [{last: {a: true}}]}}",
    "talk": "conversations: {Hello: {steps: [{event: PAINTED}]}}",
    "sample": "shapes: {Box: {fields: {in: Middle}, examples: [{in: {size: 3, color: blue}}]}}",
    "spare": "shapes: {Other: string}",
}
EDITS = [
    ("stamp", "1", "5"),
    ("protocol", "demo", "other"),
    ("protocol", "at: Stamp", "at: Other"),
    ("replies", "Later", "Soon"),
    ("replies", "failed: {", "failed: {name: Broke, "),
    ("base", "2", "7"),
    ("base", "false", "true"),
    ("middle", "color: Color", "color: Other"),
    ("color", "red", "green"),
    ("paint", "boolean | string", "string"),
    ("sample", "size: 3", "size: 1"),
    ("color", "Color", "Colour"),
    ("color", "blue", "black"),
    ("moved", "string | integer", "string"),
    ("move", "[moved]", "[PAINTED]"),
    ("move", "returns: Color", "returns: Other"),
    ("move", "returns", "data: Middle, returns"),
    ("paint", "boolean | string", "integer"),
    ("talk", "PAINTED", "moved"),
    ("spare", "Other: string", "Other: string, Spare: string"),
    ("spare", "Other: string", "Other: Color"),
    ("spare", "Other: string", "Other: string, RanOff: string"),
    ("spare", "Other: string", "Other: string, RanOffEventFrame: string"),
    ("spare", "shapes", "shapes: ["),
]


def outcome(run):
    try:
        return run()
    except WiresmithError as error:
        return str(error)


def assert_watched_equals_fresh(versions, targets=TARGETS):
    memory = Memory()

    def watched(sources):
        spec = load_sources(sources, "spec")
        with memory.active(spec, sources):
            return spec.notices, render(spec, targets)

    def fresh(sources):
        spec = load_sources(sources, "spec")
        return spec.notices, render(spec, targets)

    for each in versions:
        assert outcome(lambda: watched(each)) == outcome(lambda: fresh(each))  # noqa: B023


def edited(edits):
    files = dict(FILES)
    for name, old, new in edits:
        files[name] = files[name].replace(old, new)
    return {f"{name}.yaml": text.encode() for name, text in files.items()}


def test_each_way_that_one_file_reaches_another():
    load_sources(edited([]), "spec")
    versions = [v for edit in EDITS for v in (edited([]), edited([edit]))]
    assert_watched_equals_fresh(versions, [*TARGETS, "python"])


@pytest.mark.slow
@settings(max_examples=settings().max_examples // 4)
@given(st.lists(st.sampled_from(EDITS), min_size=2, max_size=4))
def test_edits_in_a_row(edits):
    assert_watched_equals_fresh([edited(edits[:count]) for count in range(len(edits) + 1)])


@settings(max_examples=settings().max_examples // 10)
@given(edited_specs())
def test_random_edits_of_random_specs(pair):
    old, new = (
        {name: json.dumps(data, ensure_ascii=False).encode() for name, data in files.items()}
        for files in pair
    )
    assert_watched_equals_fresh([old, new, old])


def test_an_edit_redoes_only_the_pages_that_it_reaches(monkeypatch):
    memory, redone = Memory(), []
    page_parts = asyncapi._page_parts
    monkeypatch.setattr(
        asyncapi,
        "_page_parts",
        lambda page, *rest: redone.append(page.file) or page_parts(page, *rest),
    )
    for sources in (edited([]), edited([("moved", "far", "near")])):
        redone.clear()
        spec = load_sources(sources, "spec")
        with memory.active(spec, sources):
            render(spec, ["asyncapi"])
    assert redone == ["move.yaml", "moved.yaml"]
