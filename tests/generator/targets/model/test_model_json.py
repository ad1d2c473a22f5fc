"""`model.json` fits its schema, holds all of the model, and keeps what was released."""

import dataclasses
import importlib
import json
import os
import pkgutil
import subprocess
import sys
from collections.abc import Mapping
from random import Random

import jsonschema_rs
import pytest
from hypothesis import given, settings

import wiresmith.model
from support.model_json import Misfit, Reader, model_of
from support.mutations import is_json, mutated
from support.node import HOSTILE, examples
from support.oracle import schema_validator
from support.random_specs import load_data, specs
from support.specs import ROOT, load_text
from wiresmith.loader import load_spec
from wiresmith.model.types import AnyType, Type
from wiresmith.targets.model import emit, format_schema
from wiresmith.targets.model.document import document
from wiresmith.values.lowering import frames_schema

STORED = ROOT / "tests/stored/model-1"
FOLDERS = [STORED / "spec", *sorted(ROOT.glob("examples/*/spec")), ROOT / "spec"]
SCHEMA = format_schema()


def objects(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from objects(each)


def assert_sound(spec):
    model = model_of(spec)
    jsonschema_rs.validate(SCHEMA, model)
    shapes = [shape["name"] for shape in model["shapes"]]
    messages = model["events"] + model["commands"]
    names = shapes + [message["name"] for message in messages]
    assert len(set(names)) == len(names)
    whole = {id(each.get("frame", each["type"])) for each in model["shapes"] + messages}
    for each in objects(model):
        if each.get("kind") == "ref":
            assert each["name"] in shapes
        if each.get("kind") in ("object", "enum", "union", "tuple"):
            assert id(each) in whole

    reader, random = Reader(model), Random(0)
    oracles = {way: schema_validator(frames_schema(spec, way)) for way in ("event", "command")}
    for message, frame in examples(spec)[:40]:
        for value in filter(is_json, [frame, *(mutated(frame, random) for _ in range(4))]):
            try:
                fits = bool(reader.frame(message.direction, value))
            except Misfit:
                fits = False
            assert fits == oracles[message.direction].is_valid(value), value


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.parent.name)
def test_it_fits_its_schema_and_is_enough_to_judge_frames(folder):
    assert_sound(load_spec(folder))


def test_so_it_is_with_odd_names():
    assert_sound(load_text(HOSTILE))


@pytest.mark.slow
@settings(max_examples=settings().max_examples * 2)
@given(specs())
def test_so_it_is_for_random_specs(files):
    assert_sound(load_data(files))


def test_the_shipped_schema_is_strict_and_describes_each_part():
    schema = json.loads(emit(load_spec(STORED / "spec"))["model.schema.json"])
    model, validator = model_of(load_spec(STORED / "spec")), schema_validator(schema)
    assert validator.is_valid(model)
    del model["commands"][0]["frame"]["fields"][0]["unit"]
    assert not validator.is_valid(model)
    described_in_place = {"ModelDirections", "RefusalMalformed"}
    bare = {name for name, each in schema["$defs"].items() if "description" not in each}
    assert bare <= described_in_place


def test_no_key_is_hidden_in_jinja_by_a_method_of_dict():
    keys = {key for each in objects(SCHEMA) for key in each.get("properties", ())}
    assert "fields" in keys and keys.isdisjoint(dir(dict))


def test_each_run_gives_the_same_bytes(tmp_path):
    for seed in "12":
        command = [sys.executable, "-m", "wiresmith", "generate", "--only", "model"]
        command += ["--spec", STORED / "spec", "--out", seed]
        environment = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    first, second = ((tmp_path / seed / "model/model.json").read_bytes() for seed in "12")
    assert first == second


def as_in(stored, value):
    """Without the keys that were added since."""
    if isinstance(stored, dict) and isinstance(value, dict):
        return {key: as_in(stored[key], each) for key, each in value.items() if key in stored}
    if isinstance(stored, list) and isinstance(value, list) and len(stored) == len(value):
        return list(map(as_in, stored, value))
    return value


def test_a_released_format_only_gains_keys():
    stored = json.loads((STORED / "model.json").read_bytes())
    assert as_in(stored, model_of(load_spec(STORED / "spec"))) == stored


def test_identifiers_are_distinct_in_any_case_and_a_plain_name_keeps_its_own():
    names = ["userId", "user_id", "userid", "a_1", "a1", "año", "2fa", "名前", "$", "class"]
    fields = dict.fromkeys(names, "string")
    spec = load_text("", more=json.dumps({"shapes": {"A": {"fields": fields}}}))
    assert [each["identifier"] for each in model_of(spec)["shapes"][0]["type"]["fields"]] == [
        *"user_id_3 user_id userid_2 a_1 a1_2 ano field_2fa field field_2 class".split()
    ]


def test_a_type_written_in_place_has_one_name_wherever_its_field_goes():
    text = """
        protocol:
          name: a
          version: "1"
          frames: {flat: true}
          envelopes: {event: {level: {enum: [low, high]}}}
        events:
          one: {data: Alias}
          two: {extends: Base, fields: {pair: "[string, integer | boolean] | null"}}
        shapes:
          Alias: {type: Own}
          Own: {fields: {size: {enum: [1, -1]}}}
          Base: {fields: {mood: {enum: [calm]}}}
          BaseMood: {type: string}
    """
    model = model_of(load_text(text))
    assert {each["name"] for each in model["shapes"] if each["written_in"]} == {
        *"EventEnvelopeLevel OwnSize BaseMood2 TwoPair TwoPairItem1".split()
    }
    assert [each["type"] for each in model["events"][1]["frame"]["fields"][2:]] == [
        {"kind": "ref", "name": "BaseMood2"},
        {"kind": "nullable", "of": {"kind": "ref", "name": "TwoPair"}},
    ]


# By a field's name, or by its class and name.
LEFT_OUT = {
    "position": "moving a line would change the output",
    "unchecked": "a digest that only `breaking` compares",
    "Spec.folder": "the output is the same wherever the spec lies",
    "Spec.notices": "they are printed",
    "Protocol.null_is_absent": "each `Framing` has it too",
    "Protocol.pages": "it is the order of `pages`, tested below",
    "Message.payload_named": "it only decides a frame's `name`",
    "OtherTag.known": "they are the other members' tags",
}
# Not held by a `Spec`: these are worked out from it.
DERIVED = {"Exchange", "Reading"}


def other_than(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, str | int):
        return value + ("x" if isinstance(value, str) else 1)
    if isinstance(value, Type) and value != AnyType():
        return AnyType()
    return type(value)() if isinstance(value, tuple | frozenset | dict) and value else None


def variants(value, wanted):
    """(A wanted field, the value with that field changed in one place)."""
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            held = getattr(value, field.name)
            owner = declaring(type(value), field.name)
            if (name := f"{owner.__name__}.{field.name}") in wanted and other_than(held) != held:
                yield name, dataclasses.replace(value, **{field.name: other_than(held)})
            for name, changed in variants(held, wanted):
                yield name, dataclasses.replace(value, **{field.name: changed})
    elif isinstance(value, Mapping):
        for key, each in value.items():
            yield from ((name, {**value, key: new}) for name, new in variants(each, wanted))
    elif isinstance(value, tuple):
        for at, each in enumerate(value):
            for name, new in variants(each, wanted):
                yield name, (*value[:at], new, *value[at + 1 :])


def model_classes():
    for module in pkgutil.iter_modules(wiresmith.model.__path__, "wiresmith.model."):
        for each in vars(importlib.import_module(module.name)).values():
            if dataclasses.is_dataclass(each) and getattr(each, "__module__", "") == module.name:
                yield each if isinstance(each, type) else type(each)


def declaring(cls, name):
    """The first base that has the field."""
    return next(c for c in reversed(cls.__mro__) if name in getattr(c, "__dataclass_fields__", ()))


def test_changing_any_field_of_the_model_changes_the_file():
    """For a new field, write it in `document.py` and `format.yaml`, or add it to `LEFT_OUT`."""
    unseen = {
        f"{declaring(cls, field.name).__name__}.{field.name}"
        for cls in model_classes()
        for field in dataclasses.fields(cls)
        if cls.__name__ not in DERIVED and field.name not in LEFT_OUT
    } - LEFT_OUT.keys()
    assert {"Field.unit", "Constraint.value", "Refusal.always"} <= unseen
    for spec in map(load_spec, FOLDERS):
        before = document(spec)
        for name, changed in variants(spec, unseen):
            try:
                if document(changed) != before:
                    unseen.remove(name)
            except (LookupError, AttributeError, TypeError, ValueError, AssertionError):
                # Such as a reference that now leads nowhere. The field was read.
                unseen.remove(name)
        if not unseen:
            break
    assert unseen == set()


def test_an_exchange_has_each_of_its_fields():
    spec = load_spec(STORED / "spec")
    fields = {field.name for field in dataclasses.fields(spec.exchanges["command"]["watch"])}
    (watch,) = (each for each in model_of(spec)["commands"] if each["type"] == "watch")
    assert watch["exchange"].keys() == fields - {"direction", "request"}


def test_pages_are_in_the_order_of_the_docs():
    spec = load_text(
        "protocol: {name: a, version: '1', pages: [z.yaml]}",
        b="events: {one: {}}",
        z="events: {two: {}}",
    )
    assert [page["file"] for page in model_of(spec)["pages"]] == ["z.yaml", "b.yaml", "wire.yaml"]
