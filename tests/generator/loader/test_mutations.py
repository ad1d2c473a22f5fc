"""Whatever is typed, the loader gives a usable model or located problems."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.specs import HEADER, ROOT
from wiresmith.errors import SpecError
from wiresmith.loader import load_sources
from wiresmith.targets.schema import emit

MANUAL = (ROOT / "docs/spec-language.md").read_text(encoding="utf-8")
TEXTS = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
TEXTS += (file.read_text("utf-8") for file in sorted(ROOT.glob("examples/*/spec/*.yaml")))
TEXTS.append((ROOT / "tests/stored/spec-language-2/spec/wire.yaml").read_text("utf-8"))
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


def test_the_manuals_specs_load():
    assert all(load_sources({"a.yaml": text.encode()}, "spec").shapes for text in TEXTS)


@MANY
@given(
    st.lists(st.sampled_from("A string null map < > [ ] [] ( ) | , ... ? é 1".split()), max_size=8)
)
def test_mutated_type_expressions(tokens):
    check(HEADER + f"shapes: {{A: {{type: '{' '.join(tokens)}', examples: [a]}}}}")
