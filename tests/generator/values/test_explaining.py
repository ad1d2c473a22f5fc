import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.specs import load_text
from wiresmith.model.constraints import MinLength
from wiresmith.model.types import ListType, Ref, StringType
from wiresmith.values.checker import Checker
from wiresmith.values.explaining import Explainer
from wiresmith.values.faults import Fault, outside_json
from wiresmith.values.lowering import Schemas

SPEC = load_text(r"""
    shapes:
      Say: {fields: {verb: {const: say}, text: {type: string}}}
      End: {fields: {verb: {const: end}}}
      Verb: {one_of: [Say, End], tag: verb}
      Point: {fields: {x: {type: integer}, y: {type: integer}}}
      Channel: {enum: [phone, web]}
      Pair:
        fields: {a: {type: string, optional: true}, b: {type: string, optional: true}}
        exactly_one_of: [a, b]
      All:
        fields:
          code: {type: string, pattern: '^\d{2}$', optional: true}
          pattern: {type: string, max_length: 1, optional: true}
          const: {type: string, pattern: '^\w$', optional: true}
          count: {type: integer, minimum: 1, maximum: 9223372036854775809, optional: true}
          one: {const: 1, optional: true}
          channel: {type: Channel | null, optional: true}
          verb: {type: Verb | null, optional: true}
          either: {type: Say | Point | string, optional: true}
          pair: {type: Pair, optional: true}
          points: {type: "map<Point[]>", optional: true}
          free: {type: any, optional: true}
          next: {type: All | null, optional: true}
    """)
TYPES = Explainer(SPEC)
WHOLE = Checker(Schemas(SPEC).standalone({"$ref": "#/$defs/All"}, Ref("All")))


def faults(value):
    found = list(outside_json(value)) or TYPES.faults(Ref("All"), value)
    assert WHOLE.accepts(value) == (not found)
    return [str(fault) for fault in found]


@pytest.mark.parametrize(
    "value",
    [{"count": 2.0}, {"count": 2**63 + 1}, {"one": 1.0}, {"code": "12"}, {"free": [10**400, "😀"]}],
)
def test_accepted(value):
    assert faults(value) == []


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([], "expected an object, got a list"),
        ({"count": True}, "count: expected an integer, got true"),
        ({"count": "5"}, "count: expected an integer, got '5'"),
        ({"count": 0.5}, "count: expected an integer, got 0.5"),
        ({"count": 0}, "count: must be at least 1, got 0"),
        ({"count": 2**63 + 2}, f"count: must be at most {2**63 + 1}, got {2**63 + 2}"),
        ({"one": True}, "one: expected 1, got true"),
        ({"code": "12\n"}, r"code: '12\n' does not match the pattern ^\d{2}$"),
        ({"code": "١٢"}, r"code: '١٢' does not match the pattern ^\d{2}$"),
        ({"const": "é"}, r"const: 'é' does not match the pattern ^\w$"),
        ({"pattern": "ab"}, "pattern: must have at most 1 character, has 2"),
        ({"count": "x" * 999}, f"count: expected an integer, got '{'x' * 60}...'"),
        ({"cuont": 1}, "cuont: unknown key 'cuont'; did you mean 'count'?"),
        ({"channel": "fone"}, "channel: expected 'phone', 'web' or null, got 'fone'"),
        ({"channel": "Phone"}, "channel: unknown value 'Phone'; did you mean 'phone'?"),
        ({"verb": {"verb": "say"}}, "verb: missing required key 'text'"),
        (
            {"verb": {"verb": "say", "txt": ""}},
            "verb.txt: unknown key 'txt'; did you mean 'text'?",
        ),
        ({"verb": {"verb": "sayy"}}, "verb.verb: unknown value 'sayy'; did you mean 'say'?"),
        ({"verb": {"verb": []}}, "verb.verb: expected 'say' or 'end', got a list"),
        ({"verb": {}}, "verb: missing required key 'verb' ('say' or 'end')"),
        ({"verb": 1}, "verb: expected an object or null, got 1"),
        ({"either": {"x": 1, "y": None}}, "either.y: expected an integer, got null"),
        ({"pair": {}}, "pair: needs exactly one of 'a' or 'b', has none"),
        ({"pair": {"a": "", "b": ""}}, "pair: needs exactly one of 'a' or 'b', has 'a' and 'b'"),
        ({"points": {"a b": [{"x": 1}]}}, "points['a b'][0]: missing required key 'y'"),
        ({"next": {"next": {"count": 0}}}, "next.next.count: must be at least 1, got 0"),
        ({"free": [math.nan]}, "free[0]: NaN is not a JSON number"),
        ({"free": -math.inf}, "free: -Infinity is not a JSON number"),
        ({"free": {"\ud800": 1}}, r"free: '\ud800' holds a lone surrogate, which is not text"),
        ({"free": {1: 1}}, "free: the key 1 is not a string"),
        ({"free": b""}, "free: a bytes is not a JSON value"),
        ({"free": 10**4300}, "free: an integer may have at most 4300 digits"),
    ],
    ids=lambda each: ascii(each[:40]) if isinstance(each, str) else "",
)
def test_one_mistake_gets_one_plain_message(value, message):
    assert faults(value) == [message]


def test_every_fault_is_reported_with_its_path():
    found = TYPES.faults(Ref("All"), {"count": 0, "points": {"p": [{"x": 1, "y": "2"}]}})
    assert {fault.path for fault in found} == {("count",), ("points", "p", 0, "y")}


@pytest.mark.parametrize(
    ("depth", "count", "valid"), [(190, 1, True), (190, 0, False), (5000, 1, False)]
)
def test_deep_values_get_a_verdict(depth, count, valid):
    value = {"count": count}
    for _ in range(depth):
        value = {"next": value}
    assert (not faults(value)) == valid


def test_overlapping_unions_are_not_tried_again_at_every_level():
    spec = load_text("""
        shapes:
          A: {fields: {x: {type: A | B | null}, a: {type: integer, optional: true}}}
          B: {fields: {x: {type: A | B | null}, b: {type: integer, optional: true}}}
        """)
    value = 1
    for _ in range(60):
        value = {"x": value}
    whole = Checker(Schemas(spec).standalone({"$ref": "#/$defs/A"}, Ref("A")))
    expected = [Fault(("x",) * 60, "expected an object or null, got 1")]
    assert not whole.accepts(value)
    assert Explainer(spec).faults(Ref("A"), value) == expected


def test_a_type_that_the_spec_does_not_name():
    type_ = ListType(StringType((MinLength(2),)))
    assert TYPES.faults(type_, ["ab", "c"]) == [
        Fault((1,), "must have at least 2 characters, has 1")
    ]


def test_a_reference_to_another_file_is_not_followed(tmp_path):
    (tmp_path / "other.json").write_text("{}")
    with pytest.raises(ValueError, match=r"other\.json"):
        Checker({"$ref": (tmp_path / "other.json").as_uri()})


KEYS = st.sampled_from("verb text x y a either pair points next channel".split())
SCALARS = st.sampled_from([None, True, 0, 1.5, "say", "end", "web"])


@given(
    st.dictionaries(
        KEYS, st.recursive(SCALARS, lambda v: st.lists(v) | st.dictionaries(KEYS, v), max_leaves=12)
    )
)
def test_every_refusal_is_explained(value):
    assert bool(TYPES.faults(Ref("All"), value)) != WHOLE.accepts(value)
