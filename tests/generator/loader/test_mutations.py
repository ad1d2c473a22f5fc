"""Whatever is typed, the loader gives a usable model or located problems."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.specs import HEADER, ROOT
from wiresmith.errors import SpecError
from wiresmith.importer.read.parsing import containers, parse
from wiresmith.loader import load_sources
from wiresmith.targets.schema import emit

MANUAL = (ROOT / "docs/spec-language.md").read_text(encoding="utf-8")
TEXTS = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
TEXTS += (file.read_text("utf-8") for file in sorted(ROOT.glob("examples/*/spec/*.yaml")))
WIRE = (ROOT / "tests/stored/spec-language-2/spec/wire.yaml").read_text("utf-8")
TEXTS.append(WIRE)
ODD = [
    *"[]{}:,#&*!|>'\"%@?-\t\n",
    *("", "null", "1.5", "-1", "1e999", "[]", "{}", "[1]", "<<", "&a ", "*a", "\n---\n", "''"),
    *("data", "name", "default", "open", "exactly_one_of", "example_envelope", "package"),
    *("flat", "frame", "extends", "returns", "reserved", "format", "event", "command", "x-y"),
    *("binary", "tag", "topic", "stream", "answered_by", "cancel", "closed", "request", "preset"),
    *("result", "failure", "JsonRpcId", "request_id", "null_is_absent", "true", "...", "0"),
]
MANY = settings(max_examples=4 * settings().max_examples)


def check(text):
    try:
        spec = load_sources({"a.yaml": text.encode()}, "spec")
    except SpecError as error:
        assert len(str(error).split("\n")) == len(error.problems) > 0
        for problem in error.problems:
            assert 1 <= problem.position.line <= len(text.splitlines()) + 1
            assert problem.position.file == "a.yaml"
            assert problem.position.column >= 1
    else:
        assert "event.json" in emit(spec)
        assert all(spec.alternatives(shape.type) for shape in spec.shapes.values())


@st.composite
def mutated(draw):
    text = draw(st.sampled_from(TEXTS))
    tokens = re.findall(r"\w+|\s+|.", text)
    words = [index for index, token in enumerate(tokens) if token[0].isalnum()]
    places = st.sampled_from(words) | st.integers(0, len(tokens) - 1)
    others = st.sampled_from([tokens[index] for index in words] + ODD * 3) | st.text(max_size=2)
    changed = draw(st.dictionaries(places, others, min_size=1, max_size=3))
    return "".join(changed.get(index, token) for index, token in enumerate(tokens))


@given(mutated())
def test_mutated_yaml(text):
    check(text)


@pytest.mark.slow
@MANY
@given(mutated())
def test_much_mutated_yaml(text):
    check(text)


KEYS = """
    topic tag binary frame data returns refusals answered_by stream item end cancel id request_id
    message result refusal code value malformed always event command request preset transport
    address parameters headers subprotocol type optional default example fields
""".split()
PIECES = """
    { } {room} {rate} / . + # ? @ : % wss:// [ ] , ... | string integer null any JsonRpcId params
    id of range row 0 1 -1 watch stop cancel ping pong audio change over result failure lines Host
""".split()
VALUES = st.recursive(
    st.sampled_from([None, True, False, 0, -1, 1.5, 2**53, " ", "\n", "é", *PIECES])
    | st.lists(st.sampled_from(PIECES), max_size=5).map("".join),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2)
    ),
    max_leaves=3,
)


@given(st.data())
def test_mutated_exchanges_topics_tuples_and_connection(data):
    """Values change and the YAML stays valid, so most cases get past the parser."""
    document = parse("a.yaml", WIRE.encode()).value
    for _ in range(data.draw(st.integers(1, 3))):
        mappings = [each for _, each in containers(document) if each and isinstance(each, dict)]
        part, other = (mappings[data.draw(st.integers(0, len(mappings) - 1))] for _ in range(2))
        key = data.draw(st.sampled_from(list(part)) | st.sampled_from(KEYS + PIECES))
        match data.draw(st.sampled_from(["remove", "copy", "splice", "replace"])), part.get(key):
            case "remove", _:
                part.pop(key, None)
            case "copy", _:
                part |= json.loads(json.dumps(other))
            case "splice", str(text):
                at = data.draw(st.integers(0, len(text)))
                part[key] = text[:at] + data.draw(st.sampled_from(PIECES)) + text[at:]
            case _:
                part[key] = data.draw(VALUES)
    check(json.dumps(document, indent=1))


def test_the_manuals_specs_load():
    assert all(load_sources({"a.yaml": text.encode()}, "spec").shapes for text in TEXTS)


@MANY
@given(
    st.lists(st.sampled_from("A string null map < > [ ] [] ( ) | , ... ? é 1".split()), max_size=8)
)
def test_mutated_type_expressions(tokens):
    check(HEADER + f"shapes: {{A: {{type: '{' '.join(tokens)}', examples: [a]}}}}")
