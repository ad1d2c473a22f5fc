import json
import random

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from wiresmith.importer.convert.types.converter import Converter
from wiresmith.importer.draft import Draft, DraftMessage
from wiresmith.importer.read.documents import Notices, open_document
from wiresmith.importer.write.printer import print_spec
from wiresmith.loader import load_sources
from wiresmith.model.types import Ref
from wiresmith.values.lowering import Schemas

STRING, INTEGER, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}
PAIR = {"type": "array", "items": [STRING, INTEGER]}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def record(required=True, **fields):
    return {"type": "object", "properties": fields, "required": list(fields) if required else []}


class Converted:
    """A schema as the field `x` of an event, printed and then loaded."""

    def __init__(self, schema, draft="2020-12", **shapes):
        self.document = {**record(x=schema), "$defs": shapes}
        notices = Notices()
        root = open_document("in.json", lambda _: json.dumps(self.document).encode(), notices)
        made = Draft(root, notices, protocol={"name": "p", "version": "1"})
        payload = Converter(made, draft).convert(root)
        made.messages = [DraftMessage("event", "e", root, payload=payload)]
        files = print_spec(made).files
        self.spec = load_sources({name: text.encode() for name, text in files.items()}, "")
        self.text = files["messages.yaml"]
        written = YAML(typ="safe").load(self.text)
        self.field, self.shapes = written["events"]["e"]["fields"]["x"], written.get("shapes", {})
        self.widened = [each.place.pointer for each in notices if each.kind == "widened"]
        self.mistakes = [each.text for each in notices if each.kind == "mistake"]

    def takes(self, value):
        schemas = Schemas(self.spec)
        ours = schemas.standalone(schemas.of_type(Ref("E")), Ref("E"))
        return Draft202012Validator(ours).is_valid({"x": value})


@pytest.mark.parametrize(
    ("schema", "field"),
    [
        (True, "any"),
        ({"type": ["string", "null"], "maxLength": 3}, {"type": "string | null", "max_length": 3}),
        ({"anyOf": [NULL, {"type": "array", "items": INTEGER}]}, "integer[] | null"),
        ({"type": "array", "items": {"type": ["string", "integer"]}}, "(string | integer)[]"),
        ({"type": "object", "additionalProperties": STRING}, "map<string>"),
        ({"type": "object"}, "object"),
        ({**STRING, "title": "T", "x-any": 1, "readOnly": False}, "string"),
        ({**PAIR, "minItems": 2, "maxItems": 2}, "[string, integer]"),
        ({**PAIR, "minItems": 2, "additionalItems": NULL}, "[string, integer, ...null]"),
        ({**PAIR, "minItems": 1, "additionalItems": False}, "[string] | [string, integer]"),
        ({"type": "array", "prefixItems": [NULL], "minItems": 1}, "[null, ...any]"),
        ({"enum": ["a"]}, {"const": "a"}),
        ({"enum": ["a", "bb", "c"], "maxLength": 1}, {"enum": ["a", "c"]}),
        (
            {"oneOf": [{"const": "a", "description": "A."}, {"const": "b"}]},
            {"enum": {"a": "A.", "b": None}},
        ),
        ({"anyOf": [{"enum": ["a", "b"]}, STRING]}, {"enum": ["a", "b"], "open": True}),
        ({**INTEGER, "minimum": 1, "exclusiveMinimum": True}, {**INTEGER, "exclusive_minimum": 1}),
        (
            {"allOf": [{"type": "number", "maximum": 9}, {**INTEGER, "maximum": 5}]},
            {**INTEGER, "maximum": 5},
        ),
        ({**STRING, "examples": ["a"]}, {**STRING, "example": "a"}),
        (
            {**STRING, "examples": ["a", "b"]},
            {**STRING, "example": "a", "doc": 'More examples: `"b"`.'},
        ),
        ({**record(a=STRING), "additionalProperties": True}, {"fields": {"a": "string"}}),
    ],
)
def test_what_the_language_can_say_needs_no_notice(schema, field):
    converted = Converted(schema)
    assert (converted.field, converted.widened, converted.mistakes) == (field, [], [])


@pytest.mark.parametrize(
    ("schema", "keyword"),
    [
        ({**STRING, "not": {"const": "a"}}, "not"),
        ({**STRING, "pattern": "^(?!a)"}, "pattern"),
        ({**STRING, "pattern": "^2", "format": "date"}, "format"),
        ({**STRING, "nullable": True}, "nullable"),
        ({**STRING, "minLength": 5000}, "minLength"),
        ({**INTEGER, "multipleOf": 2}, "multipleOf"),
        ({**INTEGER, "maximum": 2**70}, "maximum"),
        ({"type": "array", "uniqueItems": True}, "uniqueItems"),
        ({"type": "array", "prefixItems": [STRING], "maxItems": 3}, "maxItems"),
        ({**STRING, "nobodyThoughtOfIt": 1}, "nobodyThoughtOfIt"),
        ({**STRING, "contentEncoding": "base64"}, "contentEncoding"),
        ({**STRING, "maxLength": "3"}, "maxLength"),
        ({**STRING, "required": True}, "required"),
        ({"type": "object", "additionalProperties": {"odd": 1}}, "additionalProperties/odd"),
        ({"oneOf": [INTEGER, {"type": "number"}]}, "oneOf"),
        ({**record(a=STRING), "additionalProperties": INTEGER}, "additionalProperties"),
        ({"type": "object", "patternProperties": {"^a": STRING}}, "patternProperties/^a"),
        (ref("Missing"), "$ref"),
    ],
)
def test_a_widening_is_listed_and_commented(schema, keyword):
    converted = Converted(schema)
    assert converted.widened == [f"/properties/x/{keyword}"]
    assert f"in.json#/properties/x/{keyword}" in converted.text


def test_all_of_extends_and_repeats_only_what_changes():
    heir = {"allOf": [ref("Base"), {"properties": {"c": STRING}, "required": ["b"]}]}
    shapes = Converted(ref("Heir"), Heir=heir, Base=record(False, a=STRING, b=INTEGER)).shapes
    fields = {"b": "integer", "c": {"type": "string", "optional": True}}
    assert shapes["Heir"] == {"extends": "Base", "fields": fields}


def test_joined_schemas_keep_the_tightest_limit_and_the_first_pattern():
    limits = [{**STRING, "maxLength": 9, "pattern": "^a"}, {"maxLength": 5, "pattern": "b$"}]
    converted = Converted({"allOf": limits})
    assert converted.field == {**STRING, "pattern": "^a", "max_length": 5}
    assert converted.widened == ["/properties/x/allOf/1/pattern"]


def test_a_union_finds_its_tag_and_names_its_members():
    members = [record(kind={"const": "cash"}), record(kind={"enum": ["card"]}), NULL]
    converted = Converted({"oneOf": members})
    assert converted.field == "EX | null"
    assert converted.shapes["EX"] == {"one_of": ["EXCash", "EXCard"], "tag": "kind"}
    assert not converted.widened


def test_members_may_extend_the_union_that_lists_them():
    pet = {**record(kind=STRING), "oneOf": [ref("Cat"), ref("Dog")]}
    pets = {name: {"allOf": [ref("Pet"), record(kind={"const": name})]} for name in ("Cat", "Dog")}
    shapes = Converted(ref("Pet"), Pet=pet, **pets).shapes
    assert shapes["Pet"] == {"one_of": ["Cat", "Dog"], "tag": "kind"}


def test_one_of_several_required_fields():
    schema = {**record(False, a=STRING, b=STRING), "oneOf": [{"required": [k]} for k in "ab"]}
    assert Converted(schema).field["exactly_one_of"] == ["a", "b"]


def test_a_field_declared_under_a_condition_stays_allowed():
    schema = {**record(a=STRING), "if": record(a={"const": "b"}), "then": record(b=STRING)}
    assert Converted(schema).field["fields"]["b"] == {"type": "any", "optional": True}


def test_the_draft_decides_what_stands_beside_a_reference():
    schema = {**ref("Name"), "maxLength": 2}
    assert Converted(schema, Name=STRING).field == {**STRING, "max_length": 2}
    assert Converted(schema, "draft-07", Name=STRING).field == "Name"


def test_nullable_is_no_widening_in_openapi_3_0():
    converted = Converted({**STRING, "nullable": True}, "openapi-3.0")
    assert (converted.field, converted.widened) == ("string | null", [])


def test_a_default_that_does_not_fit_is_left_out():
    converted = Converted(record(False, a={**STRING, "default": None}, b={**INTEGER, "default": 1}))
    assert [each.get("default") for each in converted.field["fields"].values()] == [None, 1]
    assert converted.mistakes == ["the default null does not fit its type, and is left out"]


def test_long_chains_are_no_trouble():
    nested = {f"N{n}": record(False, next=ref(f"N{n + 1}")) for n in range(1200)}
    assert len(Converted(ref("N0"), N1200=STRING, **nested).shapes) == 1201
    aliases = {f"N{n}": ref(f"N{n + 1}") for n in range(1200)}
    assert Converted(ref("N0"), N1200=STRING, **aliases).shapes == {"N1200": "string"}


def test_recursive_schemas_can_be_joined():
    shapes = {name: record(False, next=ref(name), **{name: STRING}) for name in "AB"}
    converted = Converted({"allOf": [ref("A"), ref("B")]}, **shapes)
    assert converted.field["extends"] == ["A", "B"]


SCALARS = [None, True, False, 0, 1, 2, 1.5, "", "a", "ab"]
KINDS = ["object", "array", "string", "integer", "number", "boolean", "null"]


def random_schema(rng, depth, names):
    def inner():
        return random_schema(rng, depth - 1, names)

    def some(most=3):
        return [inner() for _ in range(rng.randint(1, most))]

    def typed():
        return rng.sample(KINDS, rng.randint(1, 3))

    def object_():
        schema = {"type": "object", "properties": {"a": inner(), "b": inner()}}
        schema["required"] = rng.sample("ab", rng.randint(0, 2))
        return schema | rng.choice([{}, {}, {"additionalProperties": rng.choice([True, False])}])

    makers = [
        lambda: {"type": typed()},
        lambda: {"type": typed(), rng.choice(["minimum", "exclusiveMaximum", "maxLength"]): 1},
        lambda: {"enum": rng.sample(SCALARS, rng.randint(1, 4))},
        lambda: ref(rng.choice(names)) if names else {},
    ]
    if depth:
        makers += [
            object_,
            object_,
            lambda: {"type": "array", "items": inner(), "minItems": rng.randint(0, 1)},
            lambda: {
                "type": "array",
                "prefixItems": some(2),
                "items": rng.choice([False, inner()]),
            },
            lambda: {"type": "object", "additionalProperties": inner()},
            lambda: {rng.choice(["anyOf", "oneOf", "allOf"]): some()},
            lambda: inner() | {rng.choice(["anyOf", "oneOf", "allOf"]): some(2)},
        ]
    return rng.choice(makers)()


def random_value(rng, depth):
    kind = rng.randrange(4) if depth else 0
    if kind == 2:
        return [random_value(rng, depth - 1) for _ in range(rng.randint(0, 2))]
    if kind == 3:
        return {key: random_value(rng, depth - 1) for key in rng.sample("ab", rng.randint(0, 2))}
    return rng.choice(SCALARS)


def disagreement(seed):
    rng, shapes = random.Random(seed), {}
    for name in "AB":
        shapes[name] = random_schema(rng, 2, list(shapes))
    converted = Converted(random_schema(rng, 3, list(shapes)), **shapes)
    schemas = Schemas(converted.spec)
    ours = Draft202012Validator(schemas.standalone(schemas.of_type(Ref("E")), Ref("E")))
    theirs = Draft202012Validator(converted.document)
    for value in ({"x": random_value(rng, 2)} for _ in range(40)):
        taken, valid = ours.is_valid(value), theirs.is_valid(value)
        if taken != valid and (valid or not converted.widened):
            return value, converted.document, converted.text
    return None


def test_the_verdicts_are_the_sources_unless_a_widening_is_listed():
    assert not list(filter(None, map(disagreement, range(60))))


def test_a_discriminator_is_required_as_pydantic_requires_it():
    shapes = {name: record(False, kind={"const": name, "default": name}) for name in "AB"}
    union = {"oneOf": [ref("A"), ref("B")], "discriminator": {"propertyName": "kind"}}
    converted = Converted(union, **shapes)
    assert converted.shapes["EX"] == {"one_of": ["A", "B"], "tag": "kind"}
    assert (
        converted.mistakes == ["the tag 'kind' is not required here, and the spec requires it"] * 2
    )


def test_a_tag_may_be_a_reference_to_a_constant():
    members = [record(kind=ref(name)) for name in "AB"]
    shapes = Converted({"oneOf": members}, A={"enum": ["a"]}, B={"const": "b"}).shapes
    assert shapes["EX"] == {"one_of": ["EXA", "EXB"], "tag": "kind"}


def test_a_tuple_keeps_its_order_and_may_stop_short():
    takes = Converted(PAIR, "draft-07").takes
    assert all(map(takes, [[], ["a"], ["a", 1], ["a", 1, None]]))
    assert not any(map(takes, [[1], [1, "a"], ["a", "b"]]))


@pytest.mark.parametrize(
    ("draft", "keyword"), [("draft-07", "maxLength"), ("draft-07", "odd"), ("2020-12", "odd")]
)
def test_a_keyword_beside_a_reference_is_reported_if_it_is_not_carried(draft, keyword):
    converted = Converted({**ref("Name"), keyword: 2, "title": "T"}, draft, Name=STRING)
    assert converted.widened == [f"/properties/x/{keyword}"]


def test_a_schema_that_cannot_be_read_may_declare_any_key():
    schema = {"allOf": [ref("Base"), {"$ref": "https://example.com/more.json"}]}
    converted = Converted(schema, Base=record(a=STRING))
    assert converted.widened == ["/properties/x/allOf/1/$ref"]
    assert converted.takes({"a": "", "more": 1})
    assert not converted.takes({"a": 1})


@pytest.mark.parametrize("keyword", ["readOnly", "writeOnly"])
def test_a_field_of_one_direction_may_be_left_out(keyword):
    converted = Converted(record(id=ref("Id"), a=STRING), Id={**STRING, keyword: True})
    assert converted.widened == [f"/$defs/Id/{keyword}"]
    assert converted.takes({"a": ""})
    assert not converted.takes({"id": ""})


def test_unions_that_multiply_are_widened_at_once():
    unions = [{"oneOf": [record(**{f"{k}{n}": STRING}) for k in "ab"]} for n in range(14)]
    converted = Converted({"allOf": [record(id=STRING), *unions]})
    assert converted.widened == [f"/properties/x/allOf/{n}/oneOf" for n in range(1, 15)]
    assert converted.takes({"id": "", **{f"a{n}": "" for n in range(14)}})


def test_a_long_chain_of_bases_is_written_flat():
    chain = {f"N{n}": {"allOf": [ref(f"N{n + 1}"), record(**{f"f{n}": NULL})]} for n in range(300)}
    shapes = Converted(ref("N0"), N300=record(last=NULL), **chain).shapes
    assert {name: len(each["fields"]) for name, each in shapes.items()} == {"N0": 301}


@pytest.mark.parametrize(("kind", "value"), [(STRING, "1"), (INTEGER, 1)])
def test_a_base_may_have_one_subtype_whose_tag_only_the_mapping_gives(kind, value):
    stated = {"propertyName": "kind", "mapping": {"1": "Cat"}}
    pet = {**record(kind=kind), "discriminator": stated}
    takes = Converted(ref("Pet"), Pet=pet, Cat={"allOf": [ref("Pet"), record(a=NULL)]}).takes
    assert takes({"kind": value, "a": None})
    assert not takes({"kind": value * 2, "a": None})
    assert not takes({"kind": value})
