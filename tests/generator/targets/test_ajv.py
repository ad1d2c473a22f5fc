"""Ajv, in its default strict mode, on the files of schema/."""

import json
import math
import random

from support.mutations import mutated
from support.node import all_specs, ask, example_frames, examples, needs, survives_javascript
from support.specs import load_text
from wiresmith.model.spec import DIRECTIONS
from wiresmith.targets.schema import emit, schema_file
from wiresmith.values.checker import Checker
from wiresmith.values.lowering import frames_schema

pytestmark = needs("ajv")
KEYS = ("x", "__proto__", "toString", "constructor", "$ref", "leaf", "name", "count")


def test_ajv_gives_our_verdicts():
    chance, questions, expected = random.Random(0), [], []
    for name, spec in all_specs().items():
        files = emit(spec)
        for direction in DIRECTIONS:
            valid = example_frames(spec, direction)
            tries = 30 if name == "pinecall" else 60
            edits = [mutated(frame, chance, KEYS) for frame in valid for _ in range(tries)]
            frames = list(filter(survives_javascript, valid + edits))
            questions.append([json.loads(files[f"{direction}.json"]), frames])
            checker = Checker(frames_schema(spec, direction))
            expected += [(name, frame, checker.accepts(frame)) for frame in frames]
    verdicts = [verdict for answer in ask("ajv.js", questions) for verdict in answer]
    assert [case for case, ajv in zip(expected, verdicts, strict=True) if case[2] != ajv] == []
    assert min(verdicts.count(True), verdicts.count(False)) > 500


def test_each_payloads_schema_compiles_and_takes_its_example():
    questions = []
    for spec in map(all_specs().get, ("pinecall", "hostile", "rpc", "flat")):
        files = emit(spec)
        for message, frame in examples(spec):
            framing = spec.framings[message.direction]
            payload = frame if message.whole_frame else framing.payload_of(frame, framing.envelope)
            schema = json.loads(files[schema_file(message.direction, message.type)])
            questions.append([schema, [payload]])
    assert ask("ajv.js", questions) == [[True]] * len(questions)


def test_formats_are_checked_with_no_plugin():
    schema = json.loads(emit(all_specs()["rpc"])["command.json"])
    frames = [
        {"jsonrpc": "2.0", "id": 1, "method": "$/pick", "params": {"day": day}}
        for day in ("2024-02-29", "2023-02-29")
    ]
    assert ask("ajv.js", [[schema, frames]]) == [[True, False]]


def test_the_differences_that_the_manual_lists():
    spec = load_text(f"""
        events:
          a:
            fields:
              n: {{type: integer, maximum: {2**53}, optional: true}}
              a: {{type: any, optional: true}}
              s: {{type: string, optional: true}}
    """)
    schema = frames_schema(spec, "event")
    payloads = [{"n": 2**53 + 1}, {"s": "\ud800"}, {"a": math.inf}]
    frames = [{"type": "a", "data": data} for data in payloads]
    assert [Checker(schema).accepts(frame) for frame in frames] == [False] * 3
    assert ask("ajv.js", [[schema, frames]]) == [[True] * 3]
