import json
import re
import subprocess
import sys

import jsonschema_rs
import pytest
from hypothesis import Phase, find, given, seed, settings
from hypothesis import strategies as st

from support.layouts import FLAT, RPC
from support.oracle import schema_validator
from support.specs import ROOT, load_text, pinecall_spec
from support.strategies import emit, import_strategies
from wiresmith.strategies.building import draw, frame_rules
from wiresmith.values.lowering import frames_schema
from wiresmith.worker import format_python

SPEC = r"""
protocol:
  name: demo
  version: "1.0.0"
  envelopes:
    command:
      agent: {type: string}
      id: {type: string, optional: true}
commands:
  claim:
    fields:
      code: {type: string, pattern: '^\d{4}$'}
      from: {type: string | null, optional: true}
      via: {enum: [keypad, agent, Agent], optional: true}
  limits:
    fields:
      name: {type: string, min_length: 2, max_length: 300}
      pairs: {type: string, pattern: '^(ab|\d{3})+$', min_length: 5, max_length: 41}
      count: {type: integer, exclusive_minimum: 2.5, maximum: 100000}
      ratio: {type: number, exclusive_minimum: 0, maximum: 0.75}
      list: {type: "boolean[]", min_items: 1, max_items: 40}
  loose:
    fields:
      mood: {enum: [calm], open: true}
      any: {type: any}
      big: {type: integer}
      huge: {type: number, minimum: 1.0e+300}
      overlap: {type: Wide | Narrow | map<integer> | integer | number}
      flag: {const: true}
      '"it''s" {{ x }}\': {const: 1}
      deep: {type: string, pattern: '(((((((a|b)c|d)e|f)g|h)i|j)k|l)m|^n)+'}
  tree: {data: Tree}
  verb: {data: Verb}
  pick:
    fields:
      again: {type: Pick, optional: true}
      text: {type: string, optional: true}
      number: {type: integer, optional: true}
    exactly_one_of: [again, text, number]
shapes:
  Wide: {fields: {a: {type: integer, optional: true}, b: {type: string, optional: true}}}
  Narrow: {fields: {a: {type: integer, minimum: 1}}}
  Tree: {type: Fork | integer}
  Fork: {fields: {a: {type: Tree}, b: {type: Tree}, c: {type: Tree}, rest: {type: "Tree[]"}}}
  Verb: {one_of: [Say, End], tag: verb}
  Say: {fields: {verb: {const: say}, text: {type: string}}}
  End: {fields: {verb: {const: end}}}
  Events: {type: boolean}
  Import: {const: import}
"""


def sample(strategy, count):
    values = []

    @settings(max_examples=count, suppress_health_check=[], phases=[Phase.generate])
    @given(strategy)
    def collect(value):
        values.append(value)

    collect()
    return values


def smallest(strategy, condition=lambda value: True):
    return find(strategy, condition, settings=settings(max_examples=2000))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return import_strategies(load_text(SPEC), tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="module")
def validator():
    return schema_validator(frames_schema(load_text(SPEC), "command"))


@pytest.fixture(scope="module")
def pinecall(tmp_path_factory):
    return import_strategies(pinecall_spec(), tmp_path_factory.mktemp("pinecall"))


@pytest.mark.parametrize(
    "type_",
    ["claim", "limits", "loose", pytest.param("tree", marks=pytest.mark.slow), "verb", "pick"],
)
def test_the_schema_takes_valid_frames_and_refuses_invalid_ones(demo, validator, type_):
    for frame in sample(demo.commands(type_), 60):
        validator.validate(frame)
        assert json.loads(json.dumps(frame, allow_nan=False, ensure_ascii=False).encode()) == frame
    for frame in sample(demo.invalid_commands(type_), 100):
        assert not validator.is_valid(frame), frame


@pytest.mark.parametrize("type_", ["claim", "limits", "loose", "verb", "pick"])
def test_the_fuzzers_rules_draw_what_the_generated_ones_do(demo, type_):
    generated = []

    @seed(7)
    @settings(max_examples=15, phases=[Phase.generate])
    @given(demo.commands(type_))
    def collect(frame):
        generated.append(frame)

    collect()
    assert draw(frame_rules(load_text(SPEC), "command")[type_], 15, 7) == generated


def test_two_specs_with_the_same_names_keep_their_own_rules():
    text = "commands: {say: {fields: {word: {const: %s}}}}"
    rules = [frame_rules(load_text(text % word), "command")["say"] for word in ("hi", "bye")]
    assert [draw(each, 1, 0)[0]["data"]["word"] for each in rules] == ["hi", "bye"]


@pytest.mark.parametrize("direction", ["event", "command"])
def test_pinecall_frames(pinecall, direction):
    validator = jsonschema_rs.validator_for(frames_schema(pinecall_spec(), direction))
    for type_ in pinecall_spec().messages[direction]:
        for frame in sample(getattr(pinecall, f"{direction}s")(type_), 10):
            assert frame["type"] == type_
            validator.validate(frame)
    for frame in sample(getattr(pinecall, f"invalid_{direction}s")(), 200):
        assert not validator.is_valid(frame), frame


def test_every_boundary_is_reached(demo):
    drawn = sample(demo.limits(), 400)
    assert {2, 300} <= {len(each["name"]) for each in drawn}
    assert {5, 41} <= {len(each["pairs"]) for each in drawn}
    assert {3, 100_000} <= {each["count"] for each in drawn}
    assert {5e-324, 0.75} <= {each["ratio"] for each in drawn}
    assert {1, 40} <= {len(each["list"]) for each in drawn}


def test_every_alternative_is_reached(demo):
    claims = sample(demo.claim(), 100)
    assert {each.get("via") for each in claims} == {None, "keypad", "agent", "Agent"}
    assert {type(each.get("from", 0)) for each in claims} == {int, str, type(None)}
    assert {each["verb"] for each in sample(demo.verb(), 20)} == {"say", "end"}
    assert {key for each in sample(demo.pick(), 30) for key in each} == {"again", "text", "number"}
    loose = sample(demo.loose(), 200)
    assert {type(each["any"]) for each in loose} == {type(None), bool, int, float, str, list, dict}
    assert {each["mood"] for each in loose} > {"calm"}
    assert any(abs(each["big"]) > 2**63 for each in loose)


@pytest.mark.slow
def test_invalid_frames_fail_in_one_place_and_reach_every_keyword(demo, validator):
    keywords = set()
    frames = sample(demo.invalid_commands("limits"), 1500)
    for frame in frames + sample(demo.invalid_commands("claim", "pick"), 500):
        errors = list(validator.iter_errors(frame))
        assert len({tuple(error.path) for error in errors}) == 1, frame
        keywords |= {error.validator for error in errors}
    expected = """
        required additionalProperties type enum pattern anyOf oneOf minLength maxLength
        exclusiveMinimum maximum minItems maxItems
    """
    assert keywords == set(expected.split())


@pytest.mark.slow
def test_frames_shrink_to_the_minimum(demo):
    assert smallest(demo.commands()) == {"type": "verb", "agent": "", "data": {"verb": "end"}}
    assert smallest(demo.commands("limits", "claim")) == {
        "type": "claim",
        "agent": "",
        "data": {"code": "0000"},
    }
    assert smallest(demo.claim(), lambda data: "via" in data) == {"code": "0000", "via": "keypad"}
    assert smallest(demo.claim(), lambda data: data["code"][2] > "6") == {"code": "0070"}
    high = smallest(demo.limits(), lambda data: data["count"] > 50)
    assert (high["name"], high["pairs"], high["count"], high["list"]) == (
        "00",
        "ab000",
        51,
        [False],
    )
    fork = smallest(demo.tree(), lambda tree: isinstance(tree, dict) and tree["rest"])
    assert fork == {"a": 0, "b": 0, "c": 0, "rest": [0]}


def test_pins(demo):
    data = demo.claim(code="4821", from_=st.sampled_from("xy"), via=demo.ABSENT)
    frames = sample(demo.commands("claim", agent="clinic", id=demo.ABSENT, data=data), 20)
    assert frames == [
        {"type": "claim", "agent": "clinic", "data": {"code": "4821", "from": each}}
        for each in "xy"
    ]
    assert sample(demo.pick(text="x"), 20) == [{"text": "x"}]
    rest = sample(demo.pick(again=demo.ABSENT), 20)
    assert {tuple(each) for each in rest} == {("text",), ("number",)}
    spoiled = sample(demo.invalid_commands("claim", agent="clinic"), 50)
    assert {frame["agent"] for frame in spoiled} == {"clinic"}


def test_examples_share_nothing_with_a_pin(demo):
    pinned = {"code": "4821"}
    sample(demo.commands("claim", data=pinned), 1)[0]["data"].clear()
    assert pinned == {"code": "4821"}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s.commands("clam"), "unknown command type 'clam'; did you mean 'claim'?"),
        (lambda s: s.commands(["claim"]), "unknown command type ['claim']"),
        (lambda s: s.events(), "the protocol has no events"),
        (lambda s: s.commands(agnt="x"), "the command frame has no field 'agnt'; did you mean"),
        (lambda s: s.claim(**{"from": "x"}), "Claim has no field 'from'; did you mean 'from_'?"),
        (lambda s: s.claim(code=s.ABSENT), "Claim requires 'code'"),
        (lambda s: s.pick(text="", number=1), "Pick needs exactly one of"),
        (lambda s: s.verb(text="x"), "Verb has no fields of its own"),
    ],
)
def test_mistakes_are_named_at_once(demo, mistake, message):
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        mistake(demo)


def test_awkward_names_all_get_a_strategy(demo):
    shapes = demo.events_, demo.import_
    assert [smallest(shape()) for shape in shapes] == [False, "import"]


def test_a_long_chain_of_shapes_imports_and_ends(tmp_path):
    links = (f"  S{n}: {{fields: {{next: {{type: S{n + 1} | null}}}}}}\n" for n in range(400))
    spec = load_text(f"shapes:\n{''.join(links)}  S400: {{type: string}}\n")
    drawn = sample(import_strategies(spec, tmp_path).s0(), 30)
    assert {"next": {"next": {"next": None}}} in drawn


def test_the_output_is_clean_python(demo):
    (folder,) = demo.__path__
    for path, text in emit(load_text(SPEC)).items():
        assert text.startswith("# Generated by wiresmith. Do not edit"), path
        assert format_python(text) == text, path
    ruff = ["ruff", "check", "--no-cache", "--ignore=E501", folder]
    done = subprocess.run([sys.executable, "-m", *ruff], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.fixture(scope="module")
def rpc(tmp_path_factory):
    return import_strategies(load_text(RPC), tmp_path_factory.mktemp("rpc"))


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    return import_strategies(load_text(FLAT), tmp_path_factory.mktemp("flat"))


@pytest.mark.parametrize("direction", ["event", "command"])
@pytest.mark.parametrize(("name", "text"), [("rpc", RPC), ("flat", FLAT)], ids=["rpc", "flat"])
def test_the_schema_agrees_in_every_layout(request, name, text, direction):
    strategies = request.getfixturevalue(name)
    schema = frames_schema(load_text(text), direction)
    validator = jsonschema_rs.validator_for(schema, validate_formats=True)
    for frame in sample(getattr(strategies, f"{direction}s")(), 120):
        validator.validate(frame)
    for frame in sample(getattr(strategies, f"invalid_{direction}s")(), 200):
        assert not validator.is_valid(frame), frame


def test_what_the_spec_leaves_open_is_reached(rpc):
    lists = sample(rpc.commands("tools/list", id=1), 20)
    assert {repr(each.get("params", "absent")) for each in lists} == {"{}", "None", "'absent'"}
    picks = sample(rpc.commands("$/pick"), 40)
    assert any(None in each["params"].values() for each in picks)
    assert any(each.keys() - {"size", "text", "link"} for each in sample(rpc.output(), 30))
    assert {each["kind"] for each in sample(rpc.part(), 30)} > {"words", "picture"}
    assert {each["op"] for each in sample(rpc.op(), 30)} > {0, 1}


def test_pins_in_flat_and_whole_frames(rpc, flat):
    pinned = flat.events("delta", seq=1, text="x", from_=flat.ABSENT)
    assert sample(pinned, 5) == [{"event": "delta", "seq": 1, "text": "x"}]
    assert {each.get("event") for each in sample(flat.events(text="x"), 30)} == {
        "delta",
        "delta_",
        None,
    }
    answer = rpc.events("result", id=7, result=[])
    assert sample(answer, 5) == [{"jsonrpc": "2.0", "id": 7, "result": []}]
    with pytest.raises(TypeError, match="has no field 'text'"):
        flat.events("done", text="x")
    with pytest.raises(TypeError, match="has no field 'event'"):
        flat.events(event="done")


def test_a_frames_pins_are_the_attributes_of_its_class(tmp_path):
    spec = load_text("""
        protocol:
          name: demo
          version: "1.0.0"
          frames: {flat: true}
          envelopes: {event: {runId: string, threadId: string}}
        events: {step: {fields: {run_id: string}}}
    """)
    pinned = import_strategies(spec, tmp_path).events(runId="a", thread_id="b", run_id="c")
    assert sample(pinned, 2) == [{"type": "step", "runId": "a", "threadId": "b", "run_id": "c"}]
