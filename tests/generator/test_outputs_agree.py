"""The outputs check each other: the JSON Schema, both codecs, the strategies and `validate`."""

import functools
import importlib
import json

import pytest
from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st

import pinecall_wire
from support.mutations import is_json, mutated, with_each
from support.node import FOLDER, compiled, needs, node, survives_javascript
from support.oracle import PASSED_OVER, ReaderOracle, schema_validator
from support.random_specs import TOPICS, load_data, specs
from support.specs import import_package, pinecall_spec
from support.structs import Twins, with_plain_keys
from wiresmith.model.constraints import edges_of
from wiresmith.model.reading import EXACT, declared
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
# As they stand in a spec's JSON. Some random spec must have each.
RARE = [
    *(f'"{key}":' for key in "preset stream answered_by binary topic closed example".split()),
    *['"tag": 1', ", ...", '"readers": {', '"null_is_absent": {'],
]


class Outputs:
    """What was generated for one direction of one spec."""

    def __init__(self, spec, package, direction):
        strategies = importlib.import_module(f"{package.__name__}.strategies")
        schema = frames_schema(spec, direction)
        self.package, self.direction = package, direction
        self.tag, self.messages = spec.framings[direction].tag, spec.messages[direction]
        self.has_topics = any(each.topics for each in self.messages.values())
        self.valid = getattr(strategies, f"{direction}s")
        self.invalid = getattr(strategies, f"invalid_{direction}s")
        self.decode = getattr(package, f"decode_{direction}")
        self.oracle, self.checker = schema_validator(schema), Checker(schema)
        # Each by whether it is strict.
        readings = {True: EXACT, False: declared(spec.protocol, direction)}
        self.judges = {key: ReaderOracle(spec, direction, way) for key, way in readings.items()}
        self.readers = {key: Reader(spec, direction, strict=key) for key in readings}
        self.judged = []
        """Each reading so far: whether it was strict, the frame, its topic, and its message."""
        fields = [*spec.envelopes[direction]]
        for shape in spec.shapes.values():
            fields += shape.type.fields if isinstance(shape.type, ObjectType) else ()
        self.null_is_absent = spec.protocol.null_is_absent or any(f.null_is_absent for f in fields)
        # Chance seldom lands on a bound itself, where inclusive and exclusive differ.
        self.bounds = {}
        for field in fields:
            for type_ in spec.alternatives(field.type):
                if isinstance(type_, NumberType):
                    self.bounds.setdefault(field.name, set()).update(edges_of(type_.constraints))
        self.keys = sorted(
            {"x", *(n for f in fields for n in (f.name, attributes((f,))[f.name], *f.formerly))}
        )

    def verdict(self, frame, topic=None):
        """The message that jsonschema takes the frame for, once every other judge has agreed."""
        valid = is_json(frame) and self.oracle.is_valid(frame)
        assert self.checker.accepts(frame) == valid, frame
        read_as = {
            strict: judge.read_as(frame, topic) if is_json(frame) else None
            for strict, judge in self.judges.items()
        }
        # The schema knows no topics. Otherwise it is the exact reader.
        assert self.has_topics or valid == bool(read_as[True]), frame
        line = json.dumps({"topic": topic, "payload": json.dumps(frame)} if topic else frame)
        for strict, reader in self.readers.items():
            assert bool(read_as[strict]) != bool([*reader.bad_frames([(1, line)])]), line
        # A bare string would be taken for JSON text.
        for raw in [json.dumps(frame), *([frame] if isinstance(frame, dict) else [])]:
            self.check_codec(frame, raw, topic, read_as[True], read_as[False])
        for strict in (True, False):
            decoded = self.decoded(json.dumps(frame), topic, strict)
            self.judged.append((strict, frame, topic, self.type_of(decoded)))
        return read_as[True]

    def check_codec(self, frame, raw, topic, exactly, as_declared):
        strict, lenient = (self.decoded(raw, topic, strict) for strict in (True, False))
        assert exactly == self.type_of(strict), raw
        # A decoder forgives more than the spec declares: null, and new values and keys in events.
        if as_declared is None and self.direction == "command" and "null" not in json.dumps(frame):
            assert lenient is None, f"the reader refuses {raw!r}, and the decoder accepts it"
        if as_declared not in (None, PASSED_OVER) and (topic or not self.has_topics):
            assert lenient is not None, f"the reader accepts {raw!r}, and the decoder refuses it"
        for each in (strict, lenient) if exactly else ():
            again = json.loads(self.package.encode(each))
            if self.null_is_absent:
                assert self.has_topics or self.oracle.is_valid(again)
                again = with_nulls_of(frame, again)
            assert exact(again) == exact(frame)

    def decoded(self, raw, topic, strict):
        try:
            return self.decode(raw, strict=strict, **({"topic": topic} if topic else {}))
        except self.package.WireError:
            return None

    def type_of(self, decoded):
        if decoded is None:
            return None
        is_known = not type(decoded).__name__.startswith("Unrecognized")
        return self.package.message_type(decoded) if is_known else PASSED_OVER

    def check(self, type_, examples):
        message = self.messages[type_]
        own = [TOPICS[each] for each in message.topics] or [None]
        others = [None, "elsewhere", *TOPICS.values()] if self.has_topics else [None]

        @settings(max_examples=examples, suppress_health_check=list(HealthCheck))
        @given(self.valid(type_), self.invalid(type_), st.randoms(use_true_random=True))
        def agree(frame, wrong, random):
            assert self.oracle.is_valid(frame), frame
            assert self.judges[True].fits(message, EXACT, frame), frame
            read_as = self.verdict(frame, topic := random.choice(own))
            # A whole frame may fit another message first, or two of different topics.
            assert read_as == type_ or message.whole_frame, frame
            assert not self.oracle.is_valid(wrong), wrong
            assert not self.verdict(wrong, topic), wrong
            blind = [mutated(frame, random, self.keys) for _ in range(3)]
            for nearly in [*blind, *with_each(frame, self.bounds), *[frame] * self.has_topics]:
                note(f"mutated: {nearly!r}")
                self.verdict(nearly, random.choice([topic, random.choice(others)]))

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

    @settings(max_examples=RANDOM_SPECS * 4 + 400, phases=[Phase.generate])
    @given(specs())
    def collect(files):
        drawn.append(files)

    collect()
    texts = sorted(map(json.dumps, drawn), key=len, reverse=True)
    chosen = []
    for mark in RARE:
        if not any(mark in each for each in chosen):
            chosen += [each for each in texts if mark in each][:1]
    return [json.loads(each) for each in dict.fromkeys([*chosen, *texts[::2]])]


@pytest.fixture(scope="module", params=range(RANDOM_SPECS))
def drawn(request, tmp_path_factory):
    """A random spec, and each direction's outputs once they have agreed."""
    files = drawn_specs()[request.param]
    print(json.dumps(files))
    spec = load_data(files)
    package = import_package(spec, tmp_path_factory.mktemp("python"))
    both = [Outputs(spec, package, direction) for direction in DIRECTIONS]
    for outputs in both:
        for type_ in outputs.messages:
            outputs.check(type_, examples=12)
    return files, spec, both


def test_random_spec(drawn):
    _, spec, both = drawn
    assert len(docs.emit(spec)) > len([page for page in spec.pages if page.messages or page.shapes])
    assert {bool(read_as) for each in both for *_, read_as in each.judged} == {True, False}


@needs("zod")
def test_random_spec_in_typescript(drawn, tmp_path):
    _, spec, both = drawn
    cases = [
        ([outputs.direction, strict, json.dumps(frame), *filter(None, [topic])], read_as)
        for outputs in both
        for strict, frame, topic, read_as in outputs.judged
        if survives_javascript(frame)
    ]
    (folder,) = compiled([spec], tmp_path)
    question = json.dumps([[str(folder), [case for case, _ in cases]]])
    answers = json.loads(node(FOLDER / "codec.js", input=question))
    for (case, read_as), answer in zip(cases, answers, strict=True):
        assert read_as == (None if "fault" in answer else answer["type"] or PASSED_OVER), case


def test_random_spec_in_msgspec(drawn, tmp_path):
    files, spec, both = drawn
    plain = json.loads(with_plain_keys(json.dumps(files)))
    wire = both[0].package if plain == files else None
    twins = Twins(spec if wire else load_data(plain), tmp_path, wire)
    for outputs in both:
        for strict, frame, topic, _ in outputs.judged:
            text = with_plain_keys(json.dumps(frame))
            for raw in [text, *([json.loads(text)] if isinstance(frame, dict) else [])]:
                twins.read(outputs.direction, raw, strict=strict, topic=topic)


def test_the_random_specs_use_the_whole_language():
    text = json.dumps(drawn_specs()[:RANDOM_SPECS])
    assert [each for each in RARE if each not in text] == []
