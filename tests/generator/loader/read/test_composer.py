from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.specs import load_text
from wiresmith.errors import SpecError
from wiresmith.loader.read.dialect import SpecComposer
from wiresmith.loader.report import Report

# The C parser refuses this line, so whatever follows it goes to the pure one.
PURE = "first: [a:b]\n"


def parse(text):
    report = Report()
    return SpecComposer(report).parse("a.yaml", text.encode()), report.problems


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[chat:sent]", ["chat:sent"]),
        ("{doc: Is it paid?}", {"doc": "Is it paid?"}),
        ("{doc: Paid? Or not, n: 1}", {"doc": "Paid? Or not", "n": 1}),
        ("{pattern: ^https?$}", {"pattern": "^https?$"}),
        ("{default: https://example.com/a}", {"default": "https://example.com/a"}),
        ("{😀: 12:30, a?b: no, c:d: 007}", {"😀": "12:30", "a?b": "no", "c:d": "007"}),
        (r'["\ud83d\ude00"]', ["😀"]),
        ("[a,\tb]\t# Only the C parser takes tabs.", ["a", "b"]),
    ],
)
def test_unquoted_text_in_brackets(text, value):
    node, problems = parse(f"a: {text}")
    assert (node.plain(), problems) == ({"a": value}, [])


def test_a_spec_loads_as_it_does_with_quotes():
    text = "events: {'chat:sent': {doc: 'Is it paid?', fields: {}}}"
    (page,) = load_text(text.replace("'", "")).pages
    assert [(each.type, each.doc) for each in page.messages] == [("chat:sent", "Is it paid?")]


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("a: {type:string}", "put a space after a key's colon"),
        ("a: {enum:[b]}", "put a space after a key's colon"),
        ("a: {type: string[]}", "quote a list type"),
        ("a: {doc: b, c}", "a comma ends the text"),
        ("a: b: c", "quote text that holds ': '"),
        ("a:\tb", "replace the tab"),
        (r'a: "\ud83d"', "write the character itself"),
        (r'a: "\UFFFFFFFF"', "escape"),
        (r'a: "\U00110000"', "escape"),
        ("a: !b c", "YAML tags"),
        ("a: *b", "no anchor"),
        ("first: 1", "duplicate key"),
        pytest.param("a: " + "[" * 100_000, "nested deeper", id="deep"),
    ],
)
def test_the_pure_parser_names_the_cause_too(text, hint):
    (problem,) = parse(PURE + text)[1]
    assert problem.position.line == 2 and hint in problem.message


PIECES = [*"{}[],:?-#&*!|>'\"%@ \t\n\\\u2028\ufeffa1😀", ": ", "\n  ", "<<", "!%ed%a0%80 ", "|9"]
PIECES += ["\n---\n", "\n...\n", "%YAML 1.3\n", "%TAG ! a\n", r"\UFFFFFFFF", r"\ud800"]


@given(st.sampled_from(["", PURE]), st.lists(st.sampled_from(PIECES), max_size=12))
def test_odd_input_loads_or_gets_a_message(start, pieces):
    with suppress(SpecError):
        assert load_text("", more=start + "".join(pieces)).protocol.name == "demo"
