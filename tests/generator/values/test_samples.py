import math

import pytest

from support.oracle import schema_validator
from support.specs import load_text, pinecall_spec
from wiresmith.model.constraints import ExclusiveMinimum, MinItems, MinLength
from wiresmith.model.types import ListType, NumberType, Ref, StringType
from wiresmith.values.lowering import Schemas
from wiresmith.values.samples import NoSample, Samples


def valid_smallest(spec, type_):
    value = Samples(spec).smallest(type_)
    schemas = Schemas(spec)
    schema_validator(schemas.standalone(schemas.of_type(type_), type_)).validate(value)
    return value


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("type: string", "text"),
        ("type: string, max_length: 0", ""),
        ("type: string, min_length: 6", "textxx"),
        ("type: string, pattern: '^a+$', min_length: 3", "aaa"),
        ("type: integer, minimum: -5", 0),
        ("type: integer, exclusive_minimum: 0", 1),
        ("type: integer, exclusive_maximum: -3", -4),
        ("type: integer, exclusive_minimum: 18446744073709551616", 2**64 + 1),
        ("type: number, minimum: -9, maximum: -2.5", -3),
        ("type: number, minimum: 0.25, maximum: 0.5", 0.25),
        ("type: number, exclusive_minimum: 0, exclusive_maximum: 1", 0.5),
        ("type: boolean", False),
        ("type: 'string[]'", []),
        ("type: 'integer[]', min_items: 2", [0, 0]),
        ("type: 'map<integer>'", {}),
        ("type: 'string | null'", "text"),
        ("enum: [b, a]", "b"),
        ("const: true", True),
    ],
)
def test_the_smallest_value_honours_its_limits(field, expected):
    spec = load_text(f"shapes: {{S: {{fields: {{x: {{{field}}}}}}}}}")
    assert repr(valid_smallest(spec, Ref("S"))) == repr({"x": expected})


def test_a_huge_bound_is_cleared_even_for_a_reader_of_doubles():
    value = valid_smallest(load_text(""), NumberType(False, (ExclusiveMinimum(1e300),)))
    assert float(value) == math.nextafter(1e300, math.inf)


def test_recursion_ends_by_the_member_that_ends_soonest():
    spec = load_text("""
        shapes:
          Tree: {one_of: [Branch, Leaf]}
          Branch: {fields: {left: {type: Tree}, right: {type: Tree}}}
          Leaf: {fields: {next: {type: Leaf | null}, note: {type: string, optional: true}}}
          Either:
            exactly_one_of: [again, leaf]
            fields:
              again: {type: Either, optional: true}
              leaf: {type: Leaf, optional: true}
        """)
    leaf = {"next": None}
    assert valid_smallest(spec, Ref("Branch")) == {"left": leaf, "right": leaf}
    assert valid_smallest(spec, Ref("Either")) == {"leaf": leaf}


def test_changing_a_value_changes_no_other():
    samples = Samples(load_text("shapes: {S: {fields: {}}}"))
    pair = samples.smallest(ListType(Ref("S"), (MinItems(2),)))
    pair[0]["x"] = 1
    assert pair[1] == samples.smallest(Ref("S")) == {}


def test_a_value_past_the_limits_is_refused_without_being_built():
    doubling = [
        f"  S{n}: {{fields: {{a: {{type: S{n + 1}}}, b: {{type: S{n + 1}}}}}}}" for n in range(40)
    ]
    samples = Samples(load_text("\n".join(["shapes:", *doubling, "  S40: {fields: {}}"])))
    assert samples.smallest(Ref("S39")) == {"a": {}, "b": {}}
    for huge in (
        Ref("S0"),
        StringType((MinLength(10**12),)),
        ListType(Ref("S40"), (MinItems(10**12),)),
    ):
        with pytest.raises(NoSample):
            samples.smallest(huge)


def test_frames_take_the_nearest_example():
    spec = load_text("""
        protocol:
          name: demo
          version: "1"
          envelopes:
            event:
              seq: {type: integer, minimum: 1}
              agent: {type: string, example: clinic}
              id: {type: string, optional: true, example: unused}
        events:
          own: {data: S, examples: [{n: 1}, {n: 2}], example_envelope: {agent: shop, id: a}}
          shared: {data: S}
          bare: {fields: {n: {type: integer}}}
        shapes:
          S: {fields: {n: {type: integer}}, examples: [{n: 3}]}
        """)
    own, shared, bare = map(Samples(spec).frames, spec.messages["event"].values())
    assert own == [
        {"type": "own", "seq": 1, "agent": "shop", "id": "a", "data": {"n": n}} for n in (1, 2)
    ]
    assert shared == [{"type": "shared", "seq": 1, "agent": "clinic", "data": {"n": 3}}]
    assert bare == [{"type": "bare", "seq": 1, "agent": "clinic", "data": {"n": 0}}]


def test_every_pinecall_shape_has_a_valid_smallest_value():
    spec = pinecall_spec()
    samples, schemas = Samples(spec), Schemas(spec)
    for shape in map(Ref, spec.shapes):
        validator = schema_validator(schemas.standalone(schemas.of_type(shape), shape))
        validator.validate(samples.smallest(shape))


def test_a_fields_example_is_used_at_any_depth():
    spec = load_text("""
        events: {sold: {fields: {lot: "[integer, Price, ...string]"}}}
        shapes: {Price: {fields: {currency: {type: string, example: EUR}, cents: integer}}}
        """)
    (frame,) = Samples(spec).frames(spec.messages["event"]["sold"])
    assert frame["data"] == {"lot": [0, {"currency": "EUR", "cents": 0}]}
