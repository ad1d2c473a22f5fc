"""The outputs check each other: the JSON Schema, the codec, the strategies and our own checker."""

import functools
import importlib
import json

import pytest
from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st

import pinecall_wire
from support.mutations import is_json, mutated, with_each
from support.oracle import schema_validator
from support.random_specs import load_data, specs
from support.specs import import_package, pinecall_spec
from wiresmith.model.constraints import edges_of
from wiresmith.model.spec import DIRECTIONS
from wiresmith.model.types import NumberType, ObjectType
from wiresmith.targets import docs
from wiresmith.targets.python.names import attributes
from wiresmith.traffic.frames import Reader
from wiresmith.values.checker import Checker
from wiresmith.values.lowering import frames_schema
from wiresmith.values.samples import Samples

EFFORT = settings().max_examples
RANDOM_SPECS = EFFORT // 5


class Outputs:
    """What was generated for one direction of one spec."""

    def __init__(self, spec, package, direction):
        strategies = importlib.import_module(f"{package.__name__}.strategies")
        schema = frames_schema(spec, direction)
        self.package, self.null_is_absent = package, spec.protocol.null_is_absent
        self.tag, self.tagged = spec.framings[direction].tag, spec.tagged(direction)
        self.valid = getattr(strategies, f"{direction}s")
        self.invalid = getattr(strategies, f"invalid_{direction}s")
        self.decode = getattr(package, f"decode_{direction}")
        self.oracle, self.checker = schema_validator(schema), Checker(schema)
        self.reader = Reader(spec, direction, strict=True)
        fields = [*spec.envelopes[direction]]
        for shape in spec.shapes.values():
            fields += shape.type.fields if isinstance(shape.type, ObjectType) else ()
        # Chance seldom lands on a bound itself, where inclusive and exclusive differ.
        self.bounds = {}
        for field in fields:
            for type_ in spec.alternatives(field.type):
                if isinstance(type_, NumberType):
                    self.bounds.setdefault(field.name, set()).update(edges_of(type_.constraints))
        self.keys = sorted(
            {"x", *(n for f in fields for n in (f.name, attributes((f,))[f.name], *f.formerly))}
        )

    def verdict(self, frame):
        """The schema's verdict, once every other judge has given the same."""
        valid = is_json(frame) and self.oracle.is_valid(frame)
        assert self.checker.accepts(frame) == valid, frame
        # A bare string would be taken for JSON text.
        for raw in [json.dumps(frame), *([frame] if isinstance(frame, dict) else [])]:
            try:
                decoded = self.decode(raw, strict=True)
            except self.package.WireError as error:
                assert not valid, f"the schema accepts {raw!r}, and strict=True says: {error}"
            else:
                assert valid, f"the schema refuses {raw!r}, and strict=True accepts it"
                for each in (decoded, self.decode(raw)):
                    again = json.loads(self.package.encode(each))
                    if self.null_is_absent:
                        assert self.oracle.is_valid(again)
                        again = with_nulls_of(frame, again)
                    assert exact(again) == exact(frame)
        return valid

    def check(self, type_, examples):
        @settings(max_examples=examples, suppress_health_check=list(HealthCheck))
        @given(self.valid(type_), self.invalid(type_), st.randoms(use_true_random=True))
        def agree(frame, wrong, random):
            assert type_ not in self.tagged or frame[self.tag] == type_
            assert self.verdict(frame), frame
            assert not self.verdict(wrong), wrong
            assert list(self.reader.bad_frames([(1, json.dumps(wrong))]))
            blind = [mutated(frame, random, self.keys) for _ in range(3)]
            for nearly in [*blind, *with_each(frame, self.bounds)]:
                note(f"mutated: {nearly!r}")
                self.verdict(nearly)

        agree()


def with_nulls_of(original, value):
    """Puts back the nulls that a writer may leave out."""
    if isinstance(original, dict) and isinstance(value, dict):
        nulls = {key: None for key, each in original.items() if each is None}
        return nulls | {key: with_nulls_of(original.get(key), each) for key, each in value.items()}
    if isinstance(original, list) and isinstance(value, list):
        return [with_nulls_of(*pair) for pair in zip(original, value, strict=True)]
    return value


def exact(value):
    """Compares as JSON does: 2.0 is 2, but true is not 1."""
    if isinstance(value, dict):
        return {key: exact(each) for key, each in value.items()}
    if isinstance(value, list):
        return [exact(each) for each in value]
    return ("boolean", value) if isinstance(value, bool) else value


@functools.cache
def pinecall_outputs(direction):
    return Outputs(pinecall_spec(), pinecall_wire, direction)


@pytest.mark.parametrize(
    "message",
    [message for page in pinecall_spec().pages for message in page.messages],
    ids=lambda message: f"{message.direction}-{message.type}",
)
def test_pinecall(message):
    outputs = pinecall_outputs(message.direction)
    for frame in Samples(pinecall_spec()).frames(message):
        assert outputs.verdict(frame)
    outputs.check(message.type, examples=EFFORT // 6)


@functools.cache
def drawn_specs():
    """Generating a package is slow, so only the fuller ones of many draws get one."""
    drawn = []

    @settings(max_examples=RANDOM_SPECS * 4, phases=[Phase.generate])
    @given(specs())
    def collect(files):
        drawn.append(files)

    collect()
    return sorted(drawn, key=lambda files: -len(str(files)))[::2]


@pytest.mark.parametrize("number", range(RANDOM_SPECS))
def test_random_spec(number, tmp_path):
    files = drawn_specs()[number]
    print(json.dumps(files))
    spec = load_data(files)
    assert len(docs.emit(spec)) >= len(files)
    package = import_package(spec, tmp_path)
    for direction in DIRECTIONS:
        outputs = Outputs(spec, package, direction)
        for type_ in spec.messages[direction]:
            outputs.check(type_, examples=20)
