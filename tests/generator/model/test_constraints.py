"""Every constraint in the table, through every part that must know it.

A failure names the file that has yet to learn of a new constraint. python-jsonschema is the judge.
"""

import functools
import importlib
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings

from support import node
from support.oracle import schema_validator
from support.specs import ROOT, import_package, load_text
from wiresmith.breaking import compare
from wiresmith.importer import import_document
from wiresmith.model.constraints import BY_KEY, CONSTRAINTS, Format, Pattern, edges_of, intersect
from wiresmith.model.reading import EXACT
from wiresmith.model.types import NumberType, constraints_of
from wiresmith.targets import docs
from wiresmith.values.dispatch import Dispatcher
from wiresmith.values.lowering import frames_schema
from wiresmith.values.samples import Samples
from wiresmith.values.scalars import fits, has_values, integers_in

# For each key: a value, and one that allows less.
EXAMPLES = {
    "pattern": ("^a*$", "^a?$"),
    "min_length": (2, 3),
    "max_length": (3, 2),
    "minimum": (2, 3),
    "maximum": (3, 2),
    "exclusive_minimum": (2, 3),
    "exclusive_maximum": (3, 2),
    "min_items": (2, 3),
    "max_items": (3, 2),
    "format": ("email", "date"),
}
NUMBERS = [*range(-7, 14), 1.5, 2.0, 2.5, 3.5, 4.0]
VALUES = {
    "string": [*("a" * length for length in range(5)), "b", "😀😀", "2026-01-15"],
    "integer": NUMBERS,
    "number": NUMBERS,
    "boolean[]": [[True] * length for length in range(5)],
}
TYPES = {"string": ["string"], "number": ["integer", "number"], "array": ["boolean[]"]}
CASES = [(kind.key, type_) for kind in CONSTRAINTS for type_ in TYPES[kind.applies_to[0]]]
each_case = pytest.mark.parametrize(("key", "type_"), CASES)


def tag(key, type_):
    return f"{key}_{type_.removesuffix('[]')}"


@functools.cache
def spec_of(cases=tuple(CASES), tight=True):
    """An event for each case, whose one field is `value`."""
    events = {
        tag(key, type_): {"fields": {"value": {"type": type_, key: EXAMPLES[key][tight]}}}
        for key, type_ in cases
    }
    return load_text(f"events: {json.dumps(events)}")


@functools.cache
def oracle(spec):
    return schema_validator(frames_schema(spec, "event"))


def frames(key, type_):
    return [{"type": tag(key, type_), "data": {"value": each}} for each in VALUES[type_]]


def verdicts(key, type_):
    found = list(map(oracle(spec_of()).is_valid, frames(key, type_)))
    assert set(found) == {True, False}
    return found


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return import_package(spec_of(), tmp_path_factory.mktemp("constraints"))


@pytest.mark.parametrize("key", BY_KEY)
def test_the_language_takes_it_wherever_it_takes_the_others(key):
    parts = json.loads((ROOT / "generator/spec.schema.json").read_bytes())["$defs"].values()
    holders = [each["properties"] for each in parts if "max_items" in each.get("properties", {})]
    assert holders and all(key in each for each in holders), "see generator/spec.schema.json"
    assert f"`{key}`" in (ROOT / "docs/spec-language.md").read_text("utf-8")
    assert key in EXAMPLES


@each_case
def test_validate_judges_and_explains_it(key, type_):
    dispatcher, constraint = Dispatcher(spec_of(), "event", EXACT), BY_KEY[key](EXAMPLES[key][1])
    for frame, valid in zip(frames(key, type_), verdicts(key, type_), strict=True):
        faults, value = dispatcher.judge(frame).faults, frame["data"]["value"]
        assert [each.path for each in faults] == ([] if valid else [("data", "value")])
        if type_ != "integer" or value % 1 == 0:
            assert constraint.allows(value) == valid


@each_case
def test_the_sample_meets_it(key, type_):
    [frame] = Samples(spec_of()).frames(spec_of().messages["event"][tag(key, type_)])
    assert oracle(spec_of()).is_valid(frame)


@each_case
def test_the_docs_state_it(key, type_):
    pages = "".join(docs.emit(spec_of(((key, type_),))).values())
    assert f"Limits: {BY_KEY[key](EXAMPLES[key][1]).phrase('`{}`'.format)}." in pages


@each_case
def test_python_checks_it(package, key, type_):
    def takes(frame):
        try:
            return bool(package.decode_event(json.dumps(frame), strict=True))
        except package.WireError:
            return False

    found = list(map(takes, frames(key, type_)))
    assert found == verdicts(key, type_), "see templates/python/runtime/scalars.py"


@node.needs("zod")
def test_typescript_checks_them_all(tmp_path):
    [folder] = node.compiled([spec_of()], tmp_path)
    every = [frame for case in CASES for frame in frames(*case)]
    answers = node.ask("codec.js", [[str(folder), [["event", True, json.dumps(e)] for e in every]]])
    pairs = zip(every, answers, strict=True)
    wrong = [each for each, got in pairs if ("fault" in got) == oracle(spec_of()).is_valid(each)]
    assert not wrong, "see templates/typescript/runtime/checks.ts"


def test_the_strategies_keep_and_break_them_all(package):
    try:
        strategies = importlib.import_module(f"{package.__name__}.strategies")
        drawn = [(strategies.events(tag(*e)), strategies.invalid_events(tag(*e))) for e in CASES]
    except TypeError as error:
        pytest.fail(f"{error}; see generator/strategies/rules/")
    for valid, invalid in drawn:

        @settings(max_examples=8)
        @given(valid, invalid)
        def check(good, bad):
            is_valid = oracle(spec_of()).is_valid
            assert is_valid(good) and not is_valid(bad), "see generator/strategies/rules/"

        check()


@each_case
def test_breaking_proves_that_loosening_it_breaks_readers(key, type_):
    tight, loose = (spec_of(((key, type_),), each) for each in (True, False))
    [witness] = (e.witnesses["readers"] for e in compare(tight, loose) if "readers" in e.breaks)
    assert oracle(loose).is_valid(witness) and not oracle(tight).is_valid(witness)
    assert not any("readers" in each.breaks for each in compare(loose, tight))


@each_case
def test_import_keeps_the_tighter_of_two(key, type_):
    kind, (loose, tight) = BY_KEY[key], EXAMPLES[key]
    schema = {"type": "array", "items": {"type": "boolean"}} if "[" in type_ else {"type": type_}
    schema[kind.keyword] = tight
    if kind(loose).intersection(kind(tight)):
        schema = {"allOf": [{kind.keyword: loose}, schema]}
    text = json.dumps({"$defs": {"A": {"type": "object", "properties": {"value": schema}}}})
    imported = import_document("a.json", lambda _: text.encode(), events=["#/$defs/A"])
    [message] = imported.spec.messages["event"].values()
    [found] = imported.spec.types_at(imported.spec.types[message.payload], ("value",))
    assert (constraints_of(found), imported.widened) == ((kind(tight),), []), "see importer/"


def test_a_second_pattern_is_left_out_of_an_intersection():
    rivals = [Pattern("b"), Format("date")]
    assert intersect([Pattern("a"), Pattern("a"), *rivals]) == ((Pattern("a"),), rivals)


@pytest.mark.parametrize("first", [key for key, type_ in CASES if type_ == "number"])
@pytest.mark.parametrize("second", [key for key, type_ in CASES if type_ == "number"])
def test_edges_show_which_numbers_two_of_them_leave(first, second):
    both = [BY_KEY[first](EXAMPLES[first][0]), BY_KEY[second](EXAMPLES[second][1])]
    number = NumberType(False, intersect(both)[0])
    integer = replace(number, integer=True)
    allowed = [each for each in NUMBERS if all(c.allows(each) for c in both)]
    assert [each for each in NUMBERS if fits(number, each)] == allowed
    assert has_values(number) == bool(allowed) and edges_of(both)
    assert list(integers_in(integer, 7)) == [n for n in range(-7, 8) if n in allowed]
