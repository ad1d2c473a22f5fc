"""Where msgspec by itself would take, refuse or change a frame otherwise than pydantic's models."""

import copy
import json
import math
import pickle
from datetime import UTC, datetime

import pytest

from support.specs import ROOT, import_package, load_text, pinecall_spec
from support.structs import Twins
from wiresmith.commands.cli import main
from wiresmith.loader import load_spec
from wiresmith.model.constraints import CONSTRAINTS, Format
from wiresmith.values.samples import Samples

SPEC = r"""
protocol:
  name: demo
  version: "1.0.0"
  envelopes: {event: {v: {const: 1}}, command: {v: {const: 1}}}
events:
  noted: {data: Note}
  moved: {fields: {to: {type: string, formerly: [place]}, box: {type: Box, optional: true}}}
commands:
  note: {data: Note}
shapes:
  Note:
    fields:
      from: {type: string, optional: true}
      parent: {type: string | null, optional: true}
      never: {type: string, optional: true, null_is_absent: false}
      loud: {type: boolean, optional: true, default: true}
      tags: {type: "string[]", optional: true, default: [a]}
      count: {type: integer, optional: true, exclusive_minimum: 0, minimum: -4}
      huge: {type: integer, optional: true, maximum: 18446744073709551615}
      size: {type: number, optional: true}
      most: {type: number, optional: true, maximum: 9007199254740992}
      sure: {const: true, optional: true}
      code: {type: integer, enum: [1, 2], optional: true}
      mood: {enum: [calm, cross], optional: true}
      word: {type: string, pattern: '^\d[$||]?.$', optional: true}
      at: {type: string, format: date-time, optional: true}
      id: {type: string, format: uuid, optional: true}
      free: {type: any, optional: true}
      verb: {type: Verb, optional: true}
      only: {type: Only, optional: true}
      other: {type: ByKind, optional: true}
      say: {type: Say, optional: true}
      either: {type: Small | Large, optional: true}
      pair: {type: "Short | [integer]", optional: true}
      rest: {type: "[string, ...integer]", optional: true}
      answer: {type: Answer, optional: true}
      tree: {type: Tree, optional: true}
      meta: {type: Meta, optional: true}
      loans: {type: "map<Loan[]>", optional: true}
      odd: {type: Odd, optional: true}
  Loan: {open: true, fields: {loan: string, next: {type: Loan, optional: true}}}
  Odd: {open: true, fields: {model_extra: {type: integer, optional: true}}}
  Box: {closed: true, fields: {}}
  Verb: {one_of: [Say, End], tag: verb}
  Only: {one_of: [End], tag: verb, open: true}
  ByKind: {one_of: [Say, Hum], tag: kind}
  Say: {fields: {verb: {const: say}, kind: {const: 1}}}
  End: {open: true, fields: {verb: {const: end}}}
  Hum: {fields: {kind: {const: 2}}}
  Small: {fields: {a: {type: integer, formerly: [c]}}}
  Large: {fields: {a: {type: integer, optional: true}, c: integer}}
  Short: {type: string, min_length: 1, max_length: 2}
  Answer:
    fields: {result: {type: any, optional: true}, error: {type: string, optional: true}}
    exactly_one_of: [result, error]
  Tree: {type: "Tree[] | integer"}
  Meta: {type: "Short[] | null"}
"""

# For each field of a note: texts that an event may hold there, and texts that it may not.
VALUES = {
    "from": (["null"], ["1", r'"\ud800"']),
    "parent": (["null"], []),
    "never": (['""'], ["null"]),
    "loud": (["null", "false"], ["1"]),
    "tags": (["[]", "null"], ["[1]"]),
    "count": (["1.0", "1e2", str(10**30)], ["0", "true", "1.5", "1e23", "9007199254740993.0"]),
    "huge": ([str(2**64 - 1)], [str(2**64)]),
    "size": (["1", "9007199254740993", "1e308", "9" * 400], ["true", "NaN", "1e999"]),
    "most": ([str(2**53)], [str(2**53 + 1)]),
    "sure": (["true"], ["false", "1"]),
    "code": (["2.0", "3"], ["true", '"1"']),
    "mood": (['"new"'], ["1"]),
    "word": (['"1$x"', '"1|😀"'], [r'"1x\n"', '"١x"', r'"1\r"', r'"1\u2028"']),
    "at": (
        ['"2016-12-31t23:59:60z"', '"2026-01-15T09:30:00.9999999+01:00"'],
        ['"2026-01-15 09:30:00Z"', '"2026-01-15T09:30:00"', '"2026-01-15T09:30:00+0100"'],
    ),
    "id": (['"3F2B8C1E-7a4d-4e9b-b6c5-0d1e2f3a4b5c"'], [f'"{"a" * 32}"']),
    "free": (
        ["null", "[" * 198 + "]" * 198, json.dumps(["[{" * 300, '\\"[', *[[]] * 300])],
        ["[" * 200 + "]" * 200, '["]\\\\",' * 200 + "1" + ',"\\"["]' * 200, "[" * 9999, "9" * 5000],
    ),
    "verb": (['{"verb": "sing", "key": [1]}'], ["{}", '{"verb": 1}', '{"verb": "say"}']),
    "only": (['{"verb": "end"}', '{"verb": "end?"}'], ["{}"]),
    "other": (['{"verb": "say", "kind": 1}', '{"kind": 2.0}'], ['{"kind": 1}', '{"kind": true}']),
    "say": (['{"verb": "say", "kind": 1}'], ['{"kind": 1}', '{"verb": "say?", "kind": 1}']),
    "either": (['{"c": 1}', '{"a": 1}', '{"a": 1, "c": 1}', '{"c": 1, "x": 1}'], ["{}"]),
    "pair": (['"a"', "[1]"], ['""', '"abc"', "[]", "[1, 2]"]),
    "rest": (['["a"]', '["a", 1, 2]'], ["[]", '["a", [1]]']),
    "answer": (
        ['{"result": null}', '{"result": 1, "error": null}'],
        ["{}", '{"error": null}', '{"result": null, "error": ""}'],
    ),
    "tree": (["[[1], 2]"], ['[["1"]]']),
    "meta": (["null", '["a"]'], ['[""]']),
}


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    return Twins(load_text(SPEC), tmp_path_factory.mktemp("twins"))


@pytest.fixture(scope="module")
def structs(twins):
    return twins.structs


def frame(data, type_="noted", more=""):
    return f'{{"type": "{type_}", "v": 1, "data": {{{data}}}{more}}}'


@pytest.mark.parametrize("key", VALUES)
def test_a_value_is_read_as_pydantic_reads_it(twins, key):
    for texts, taken in zip(VALUES[key], (True, False), strict=True):
        for text in texts:
            data = f'"{key}": {text}'
            assert (twins.read("event", frame(data)) is not None) == taken, text
            twins.read_every_way("event", frame(data))
            twins.read_every_way("command", frame(data, "note"))


@pytest.mark.parametrize(
    ("direction", "text", "taken"),
    [
        ("event", frame('"count": "x", "count": 1'), True),
        ("event", frame('"count": 1, "count": "x"'), False),
        ("event", frame('"from": "a", "from": null'), True),
        ("event", frame("", more=', "type": "newer"'), True),
        ("event", frame("", more=', "type": "moved"'), False),
        ("event", frame("", "newer"), True),
        ("event", '{"type": "newer", "data": {}}', False),
        ("event", '{"v": 1, "data": {}}', False),
        ("event", frame('"place": "a"', "moved"), True),
        ("event", frame('"to": "a", "place": 1', "moved"), True),
        ("event", frame('"to": "a", "box": {"x": 1}', "moved"), False),
        ("event", frame('"x": 1', more=', "y": 1'), True),
        ("event", frame("", more=f', "y": {"[" * 300}{"]" * 300}'), False),
        ("event", frame("", more=', "y": "\ud800"'), False),
        ("event", "\ufeff" + frame(""), False),
        ("command", frame("", "note"), True),
        ("command", '{"v": 1, "data": {}}', False),
        ("command", '{"type": "note", "data": {}}', False),
        ("command", frame("", "note?"), False),
        ("command", frame('"x": 1', "note"), False),
        ("command", frame("", "note", ', "y": 1'), False),
    ],
    ids=lambda each: ascii(each)[:70],
)
def test_a_frame_is_read_as_pydantic_reads_it(twins, direction, text, taken):
    assert (twins.read(direction, text) is not None) == taken
    twins.read_every_way(direction, text)


@pytest.mark.parametrize("raw", [None, 5, {"type": "newer", "v": 1, "data": {1}}, {1: 2}])
def test_what_is_not_json_is_refused(structs, raw):
    with pytest.raises(structs.WireError):
        structs.decode_event(raw)


def test_an_error_says_what_and_where(structs):
    raw = frame('"rest": ["a", 1, "b"]')
    with pytest.raises(structs.WireError) as caught:
        structs.decode_event(raw)
    assert str(caught.value) == "data.rest[2]: must be an integer"
    assert (caught.value.type, caught.value.raw) == ("noted", raw)


def test_a_frame_is_written_as_it_came(structs):
    data = {"parent": None, "loud": False, "tags": [], "free": None, "verb": {"verb": "sing"}}
    data |= {"at": "2016-12-31t23:59:60z", "id": "3F2B8C1E-7a4d-4e9b-b6c5-0d1e2f3a4b5c"}
    sent = {"type": "noted", "v": 1, "data": data}
    read = structs.decode_event(json.dumps(sent))
    assert read.data.verb.verb == "sing"
    for each in (read, copy.deepcopy(read), pickle.loads(pickle.dumps(read))):
        assert json.loads(structs.encode(each)) == sent


LOAN = {"loan": "a", "note": "x", "next": {"loan": "b", "gone": None, "model_extra": {"a": 1}}}


@pytest.mark.parametrize(
    "data",
    [
        {"loans": {"due": [LOAN, {"loan": "c"}]}},
        {"loans": {"due": [{"loan": "a", "model_extra": {}}]}},
        {"verb": {"verb": "end", "why": ["done"]}},
        {"odd": {"model_extra": 1, "model_extra_": {"a": 1}}},
    ],
)
@pytest.mark.parametrize("package", ["structs", "without_formats"])
def test_an_open_object_keeps_its_other_keys(request, twins, package, data):
    structs = request.getfixturevalue(package)
    for direction, type_ in {"event": "noted", "command": "note"}.items():
        sent = {"type": type_, "v": 1, "data": {"tags": [], **data}}
        twins.read_every_way(direction, json.dumps(sent))
        read = getattr(structs, f"decode_{direction}")(json.dumps(sent))
        assert json.loads(structs.encode(copy.deepcopy(read))) == sent


@pytest.mark.parametrize("package", ["structs", "without_formats"])
def test_a_program_sets_other_keys(request, package):
    structs = request.getfixturevalue(package)

    def written(loan):
        sent = structs.NoteCommandFrame(data=structs.Note(loans={"due": [loan]}))
        return json.loads(structs.encode(sent))["data"]["loans"]["due"][0]

    loan = structs.Loan(loan="a", model_extra={"note": "x"})
    loan.model_extra["days"] = 3
    assert written(loan) == {"loan": "a", "note": "x", "days": 3}
    assert written(structs.Loan(loan="a")) == {"loan": "a"}
    for bad in ({"loan": "b"}, {"next": {"loan": "b"}}, {"days": math.nan}, None):
        with pytest.raises(structs.WireError):
            written(structs.Loan(loan="a", model_extra=bad))


def test_a_flat_frame_keeps_its_other_keys_even_if_its_type_is_unknown(tmp_path):
    spec = load_text(
        'protocol: {name: demo, version: "1", frames: {flat: true}}\n'
        "events: {lent: {open: true, fields: {loan: string}}}"
    )
    structs = import_package(spec, tmp_path, "msgspec")
    for type_ in ("lent", "newer"):
        sent = {"type": type_, "loan": "a", "note": "x"}
        assert json.loads(structs.encode(structs.decode_event(json.dumps(sent)))) == sent


def test_a_constructor_fills_in_constants_and_fresh_defaults(structs):
    structs.Note().tags.append("b")
    note = structs.Note(from_="me", at=datetime(2026, 1, 15, tzinfo=UTC))
    assert (note.parent, note.never, note.loud) == (structs.UNSET, None, True)
    assert json.loads(structs.encode(structs.NoteCommandFrame(data=note))) == {
        "type": "note",
        "v": 1,
        "data": {"from": "me", "tags": ["a"], "at": "2026-01-15T00:00:00Z"},
    }


@pytest.fixture(scope="module")
def without_formats(tmp_path_factory):
    text = SPEC.replace("format: date-time, ", "").replace("format: uuid, ", "")
    return import_package(load_text(text), tmp_path_factory.mktemp("plain"), "msgspec")


@pytest.mark.parametrize(
    "values",
    [
        *({"size": math.nan}, {"free": [math.inf]}, {"free": object()}, {"from_": "\ud800"}),
        *({"count": 0}, {"count": True}, {"mood": "new"}, {"at": datetime(2026, 1, 15)}),
    ],
    ids=lambda each: next(iter(each)),
)
@pytest.mark.parametrize("package", ["structs", "without_formats"])
def test_encode_writes_no_bad_frame(request, package, values):
    structs = request.getfixturevalue(package)
    with pytest.raises(structs.WireError):
        structs.encode(structs.NoteCommandFrame(data=structs.Note(**values)))


def test_the_rules_know_every_constraint(structs):
    structs.decode_event(frame(""), strict=True)
    assert {*structs.checks.LIMITS} == {each.key for each in CONSTRAINTS if each is not Format}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pinecall", "mcp", "kafka"])
def test_msgspec_alone_reads_the_usual_frames(name, tmp_path, monkeypatch):
    spec = pinecall_spec() if name == "pinecall" else load_spec(ROOT / "examples" / name / "spec")
    structs, count = import_package(spec, tmp_path, "msgspec"), 0
    parsed, parse = [], structs.codec._parse
    monkeypatch.setattr(structs.codec, "_parse", lambda raw: parsed.append(raw) or parse(raw))
    for message in (each for page in spec.pages for each in page.messages):
        if message.topics or not message.whole_frame:
            decode = getattr(structs, f"decode_{message.direction}")
            for sample in Samples(spec).frames(message):
                read = decode(json.dumps(sample), topic=next(iter(message.topics), None))
                assert structs.message_type(read) == message.type
                has_other_keys = "model_extra={'" in repr(read)
                assert len(parsed) == has_other_keys, sample
                parsed.clear()
                count += 1
    assert count


def test_generate_names_what_msgspec_cannot_hold(tmp_path, capsys):
    (tmp_path / "wire.yaml").write_text(
        'protocol: {name: demo, version: "1"}\nevents:\n  said:\n    fields:\n      a"b: string\n'
    )
    out = tmp_path / "out"
    assert main(["generate", "--spec", str(tmp_path), "--out", str(out), "--only", "msgspec"])
    assert "wire.yaml:5:7: msgspec cannot hold the key" in capsys.readouterr().err
    assert not out.exists()
