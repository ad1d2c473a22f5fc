"""Strategies for specs that are very wide, deep or dense: they draw, or say why they cannot."""

import json

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from support.oracle import schema_validator
from support.specs import load_text
from support.strategies import import_strategies
from wiresmith.values.lowering import frames_schema

GRID = {
    "Row": {"type": "integer[]", "min_items": 1000},
    "Grid": {"type": "Row[]", "min_items": 1000},
}


def optional(type_):
    return {"type": type_, "optional": True}


def record(count, field):
    return {"fields": {f"f{n}": field for n in range(count)}}


def chain(length, link):
    shapes = {f"S{n}": {"fields": {"next": link(f"S{n + 1}")}} for n in range(length)}
    return shapes | {f"S{length}": {"type": "integer"}}


def dense(count):
    def links(n):
        return {f"f{k}": optional(f"S{(n * k + 1) % count}") for k in (1, 7, 31)}

    return {f"S{n}": {"fields": links(n)} for n in range(count)}


def build(shapes, folder):
    commands = {"go": {"fields": {"it": "S0"}}, "stop": {"fields": {}}}
    spec = load_text(f"commands: {json.dumps(commands)}\nshapes: {json.dumps(shapes)}")
    return spec, import_strategies(spec, folder)


def sample(strategy):
    values = []

    @settings(
        max_examples=20, suppress_health_check=[HealthCheck.too_slow], phases=[Phase.generate]
    )
    @given(strategy)
    def collect(value):
        values.append(value)

    collect()
    return values


def slow(shapes):
    return pytest.param(shapes, marks=pytest.mark.slow)


DRAWN = {
    "2000 optional fields": slow({"S0": record(2000, optional("string"))}),
    "1000 required strings": slow({"S0": record(1000, "string")}),
    "40 times 40 strings": slow({"S0": record(40, "S1"), "S1": record(40, "string")}),
    "a chain of 600": slow(chain(600, optional)),
    "a required chain of 190": slow(chain(190, str)),
    "a chain of 600 unions": slow(
        {f"S{n}": {"type": f"S{n + 1}[] | integer"} for n in range(600)}
        | {"S600": {"type": "string"}}
    ),
    "500 linked shapes": slow(dense(500)),
    "long lists of long lists": {"S0": {"type": "Row[]", "max_items": 10_000}, **GRID},
    "ways around what is too large": {
        "S0": {
            "fields": {
                "a": optional("Grid"),
                "b": "Grid | integer",
                "c": {"type": "Grid[]", "max_items": 2},
                "d": "map<Grid>",
                "e": optional("Grid"),
                "f": optional("string"),
            },
            "exactly_one_of": ["e", "f"],
        },
        **GRID,
    },
}


@pytest.mark.parametrize("shapes", DRAWN.values(), ids=DRAWN)
def test_frames_are_drawn_and_the_schema_agrees(shapes, tmp_path):
    spec, strategies = build(shapes, tmp_path)
    valid = schema_validator(frames_schema(spec, "command")).is_valid
    frames = sample(strategies.commands("go"))
    assert all(map(valid, frames))
    assert len(set(map(json.dumps, frames))) > 5
    assert not any(map(valid, sample(strategies.invalid_commands("go"))))


def test_a_crowded_object_varies_throughout_and_keeps_its_pins(tmp_path):
    _, strategies = build({"S0": record(400, optional("integer[]"))}, tmp_path)
    values = sample(strategies.s0(f200=st.just("pinned")))
    assert all(value["f200"] == "pinned" for value in values)
    assert {int(key[1:]) // 100 for value in values for key in value} == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("shapes", "why"),
    [
        ({"S0": {"type": "Grid"}, **GRID}, "holds more than 100,000 values"),
        (chain(600, str), "nests more than 200 levels"),
    ],
    ids=["nested min_items", "a required chain of 600"],
)
def test_what_is_too_large_is_refused_before_any_draw(shapes, why, tmp_path):
    _, strategies = build(shapes, tmp_path)
    with pytest.raises(ValueError, match=f"cannot draw S0: its simplest value {why}"):
        strategies.s0()
    with pytest.raises(ValueError, match=f"cannot draw the command 'go': .* {why}"):
        strategies.invalid_commands("go")
    assert {frame["type"] for frame in sample(strategies.commands())} == {"stop"}


@pytest.mark.parametrize("first", ["Later", "Later | Wider", "Choice"])
def test_an_alias_may_stand_before_its_target(first, tmp_path):
    shapes = {
        "S0": first,
        "Choice": "Later | Wider",
        "Later": record(1, "integer"),
        "Wider": record(2, "integer"),
    }
    _, strategies = build(shapes, tmp_path)
    assert all("f0" in frame["data"]["it"] for frame in sample(strategies.commands("go")))
