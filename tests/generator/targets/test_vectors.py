"""The vectors against readers that share no code with them: our decoders, and jsonschema."""

import functools
import json
import os
import re
import subprocess
import sys

import pytest
from msgspec import StructMeta
from pydantic import TypeAdapter, ValidationError

from support.node import (
    CONNECTIONS,
    FOLDER,
    HOSTILE,
    all_specs,
    compiled,
    needs,
    node,
    random_files,
)
from support.oracle import schema_validator
from support.random_specs import load_data
from support.specs import ROOT, import_package, load_text, pinecall_spec
from support.structs import Twins, with_plain_keys
from wiresmith.loader import load_spec
from wiresmith.model.spec import DIRECTIONS
from wiresmith.targets import msgspec, schema, vectors
from wiresmith.values.lowering import Schemas

EXAMPLES = sorted(each.parent.name for each in ROOT.glob("examples/*/spec"))
OTHERS = ["hostile", "rpc", "flat", "no_messages", *(f"random_{n}" for n in range(12))]
NAMES = ["pinecall", *EXAMPLES, *CONNECTIONS, *OTHERS]

NOTES = """
events:
  noted:
    fields:
      title: {type: string, min_length: 1, max_length: 4}
      stars: {type: integer, minimum: 1, maximum: 5, optional: true}
      mood: {enum: [calm, cross], optional: true}
      place: {type: Place, optional: true}
  moved: {fields: {to: Place}}
commands:
  note: {fields: {mood: {enum: [calm, cross]}, pin: {type: string, optional: true}}}
shapes:
  Place: {fields: {name: string, floor: {type: integer, maximum: 9, optional: true}}}
"""


@functools.cache
def spec_named(name):
    if name in EXAMPLES:
        return load_spec(ROOT / "examples" / name / "spec")
    if name in CONNECTIONS:
        return load_text(CONNECTIONS[name])
    return pinecall_spec() if name == "pinecall" else all_specs()[name]


@functools.cache
def files_of(spec):
    files = vectors.emit(spec)
    return {path: list(map(json.loads, text.splitlines())) for path, text in files.items()}


def frames(spec):
    return [(way, line) for way in DIRECTIONS for line in files_of(spec)[f"{way}s.jsonl"]]


def results(spec):
    """Python and TypeScript read a result from a parsed frame, so only those that parse."""
    files = files_of(spec)
    lines = [(way, line) for way in DIRECTIONS for line in files.get(f"results/{way}s.jsonl", ())]
    return [(way, line) for way, line in lines if not line["why"].startswith("not JSON")]


def expected(line):
    return line["type"] if line["valid"] else None


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_python_agrees(name, tmp_path):
    spec = spec_named(name)
    package = import_package(spec, tmp_path)
    for direction, line in frames(spec):
        decode = getattr(package, f"decode_{direction}")
        for strict in (True, False):
            try:
                frame = decode(line["text"], strict=strict, topic=line.get("topic"))
            except package.WireError:
                assert not line["valid"], line
            else:
                assert line["valid"] and package.message_type(frame) == line["type"], line

    @functools.cache
    def adapter(direction, type_):
        return TypeAdapter(getattr(package, f"{direction.upper()}S")[type_].returns)

    for direction, line in results(spec):
        try:
            adapter(direction, line["type"]).validate_python(json.loads(line["text"]), strict=True)
        except ValidationError:
            assert not line["valid"], line
        else:
            assert line["valid"], line


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_msgspec_agrees(name, tmp_path):
    spec = spec_named(name)
    # These have a key with a double quote, which msgspec cannot hold.
    if name == "hostile":
        spec = load_text(HOSTILE.replace('\\"b":', 'b":'))
    elif name.startswith("random_"):
        files = random_files()[int(name.removeprefix("random_"))]
        spec = load_data(json.loads(with_plain_keys(json.dumps(files))))
    assert [*msgspec.problems(spec)] == []
    twins = Twins(spec, tmp_path)
    for direction, line in frames(spec):
        frame = twins.read_every_way(direction, line["text"], line.get("topic"))
        assert (frame and twins.structs.message_type(frame)) == expected(line), line
    for direction, line in results(spec):
        result = getattr(twins.wire, f"{direction.upper()}S")[line["type"]].returns_name
        if isinstance(model := getattr(twins.structs, result), StructMeta):
            try:
                twins.structs.convert(json.loads(line["text"]), model, strict=True)
            except twins.structs.WireError:
                assert not line["valid"], line
            else:
                assert line["valid"], line


@pytest.mark.slow
@needs("zod")
@pytest.mark.parametrize("name", NAMES)
def test_typescript_agrees(name, tmp_path):
    spec = spec_named(name)
    (folder,) = compiled([spec], tmp_path)
    asked = [(way, e, [e["topic"]] if "topic" in e else []) for way, e in frames(spec)]
    asked += [(way, line, [None, line["type"]]) for way, line in results(spec)]
    for strict in (True, False):
        cases = [[way, strict, line["text"], *more] for way, line, more in asked]
        answers = json.loads(node(FOLDER / "codec.js", input=json.dumps([[str(folder), cases]])))
        for (_, line, _), answer in zip(asked, answers, strict=True):
            assert ("fault" not in answer, answer.get("type")) == (line["valid"], expected(line)), (
                line
            )


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_jsonschema_agrees(name):
    spec = spec_named(name)
    published = schema.emit(spec)
    whole = {way: schema_validator(json.loads(published[f"{way}.json"])) for way in DIRECTIONS}
    for direction, line in frames(spec):
        if line["why"].startswith("not JSON"):
            with pytest.raises(ValueError):
                json.loads(line["text"])
            continue
        fits = whole[direction].is_valid(json.loads(line["text"]))
        # The schema knows no topics, so it also takes a frame that belongs on another.
        if line["valid"] or not spec.messages[direction][line["type"]].topics:
            assert fits == line["valid"], line
    for direction, line in results(spec):
        returns = Schemas(spec).of_type(spec.messages[direction][line["type"]].returns)
        validator = whole[direction].evolve(schema=returns)
        assert validator.is_valid(json.loads(line["text"])) == line["valid"], line


@pytest.mark.parametrize("name", ["pinecall", *EXAMPLES])
def test_each_message_has_valid_and_invalid_frames(name):
    spec = spec_named(name)
    found = {(way, line["type"], line["valid"]) for way, line in frames(spec)}
    every = [(way, type_) for way in DIRECTIONS for type_ in spec.messages[way]]
    assert found == {(*each, valid) for each in every for valid in (True, False)}


def verdicts(spec, type_, key):
    """By the JSON of what stands under this key of the payload."""
    lines = [
        e for _, e in frames(spec) if e["type"] == type_ and e["why"].startswith(f"data.{key}:")
    ]
    return {json.dumps(json.loads(e["text"])["data"].get(key, "absent")): e["valid"] for e in lines}


def test_both_sides_of_each_limit():
    spec = load_text(NOTES)
    stars = {"0": False, "1": True, "5": True, "6": False, "1.5": False, '"1"': False}
    assert verdicts(spec, "noted", "stars").items() >= stars.items()
    titles = {"": False, "x": True, "😀😀😀😀": True, "x0000": False, "absent": False}
    assert verdicts(spec, "noted", "title").items() >= {
        (json.dumps(text), valid) for text, valid in titles.items()
    }


def test_what_only_some_readers_forgive_has_no_vector():
    spec = load_text(NOTES)
    assert "null" not in verdicts(spec, "note", "pin") | verdicts(spec, "noted", "stars")
    assert verdicts(spec, "note", "mood")['"calm_"'] is False
    assert '"calm_"' not in verdicts(spec, "noted", "mood")
    assert {way for way, line in frames(spec) if "not in the spec" in line["text"]} == {"command"}
    tolerant = "protocol: {name: a, version: 1.0.0, readers: {command: tolerant}}" + NOTES
    assert not [e for _, e in frames(load_text(tolerant)) if "not in the spec" in e["text"]]


def test_frames_that_only_a_topic_tells_apart():
    lines = [line for _, line in frames(spec_named("broker")) if line["text"] == '{"id":"text"}']
    assert {(e["type"], e.get("topic"), e["valid"]) for e in lines} == {
        ("placed", "orders.any.placed", True),
        ("placed", "old.v1/any", True),
        ("paid", "orders.any.paid", True),
        ("placed", None, False),
        ("paid", None, False),
        ("place", "orders", True),
        ("place", None, True),
    }


def test_results_are_judged_by_what_their_request_returns():
    found = {(e["type"], e["text"], e["valid"]) for _, e in results(spec_named("both_ways"))}
    assert found >= {("add", "0.5", True), ("add", "true", False), ("ask", "true", True)}


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("maximum: 5", "maximum: 6", "stars"),
        ("maximum: 9", "maximum: 8", "floor"),
        ("max_length: 4", "max_length: 9", "title"),
        ("      stars:", "      extra: {type: boolean, optional: true}\n      stars:", "extra"),
        ("floor:", "storey:", "floor|storey"),
    ],
)
def test_a_change_to_one_field_changes_only_its_lines(old, new, field):
    before, after = (
        {json.dumps(line) for _, line in frames(load_text(text))}
        for text in (NOTES, NOTES.replace(old, new))
    )
    changed = [json.loads(each)["why"] for each in before ^ after]
    others = [why for why in changed if not re.search(rf"\.({field}):", why)]
    assert changed and len(changed) < 30
    assert set(others) <= {"with optional parts", "an example"} and len(others) <= 4


def test_shared_and_recursive_shapes_are_varied_once():
    def count(size):
        links = ", ".join(f"to{n}: {{type: S{n}, optional: true}}" for n in range(6))
        shapes = "".join(f"  S{n}: {{fields: {{{links}}}}}\n" for n in range(6))
        events = "".join(f"  e{n}: {{fields: {{s: S0}}}}\n" for n in range(size))
        return len(frames(load_text(f"events:\n{events}shapes:\n{shapes}")))

    assert 6 * 6 * 4 < count(1) < 400
    assert count(11) - count(1) < 10 * 40


def test_no_line_is_too_long_and_no_integer_too_large():
    spec = load_text("""
    events:
      big:
        fields:
          id: {type: integer, maximum: 9223372036854775807}
          text: {type: string, max_length: 69000}
          many: {type: "string[]", max_items: 10000, optional: true}
          last: {type: boolean, optional: true}
    """)
    text = vectors.emit(spec)["events.jsonl"]
    assert max(map(len, text.split("\n"))) <= 65_000
    assert max(map(int, re.findall(r"\d+", text))) == 2**53 - 1
    assert "data.last: true" in text


def test_a_field_whose_smallest_value_is_huge_is_passed_over():
    def wide(type_):
        return "{fields: {" + ", ".join(f"f{n}: {type_}" for n in range(25)) + "}}"

    tree = ", ".join(f"S{n}: " + wide(f"S{n + 1}") for n in range(6))
    spec = load_text(f"""
    events:
      big:
        fields:
          tree: {{type: S0, optional: true}}
          grids: {{type: "Grid[]", max_items: 10000, optional: true}}
          last: {{type: boolean, optional: true}}
    shapes:
      {{{tree}, S6: {{type: integer}},
       Grid: {{type: "Row[]", min_items: 300}}, Row: {{type: "integer[]", min_items: 300}}}}
    """)
    places = {line["why"].split(":")[0] for _, line in frames(spec)}
    assert "data.last" in places and "data.tree" not in places


@pytest.mark.slow
def test_the_same_under_any_hash_seed(tmp_path):
    def generate(seed, *flags):
        command = [sys.executable, "-m", "wiresmith", "generate", "--spec", ROOT / "spec"]
        env = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run([*command, "--only", "vectors", *flags], cwd=tmp_path, env=env, check=True)

    generate("1")
    generate("2", "--check")
    assert [each.name for each in tmp_path.iterdir()] == ["generated"]
