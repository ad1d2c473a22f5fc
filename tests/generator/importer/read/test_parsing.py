import json

import pytest

from wiresmith.errors import Position, SpecError
from wiresmith.importer.read import parsing
from wiresmith.importer.read.parsing import parse


def value(text, file="a.yaml"):
    return parse(file, text.encode()).value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[no, on, 2024-01-31, 12:30, 1_000, .inf]",
            ["no", "on", "2024-01-31", "12:30", "1_000", ".inf"],
        ),
        ("[True, Null, ~, +1, 0x1F, 0o17, .5, 1e3]", [True, None, None, 1, 31, 15, 0.5, 1000.0]),
        ("['1', !!str 2]", ["1", "2"]),
        ("200: a\ntrue: b\nnull: c", {"200": "a", "true": "b", "null": "c"}),
        ("info: {version: 1.10}\nversion: 1.10", {"info": {"version": "1.10"}, "version": 1.1}),
        ("a: see it # a comment", {"a": "see it"}),
        ("a: {pattern: ^https?$, b: http://x}", {"a": {"pattern": "^https?$", "b": "http://x"}}),
        ("a: &a {x: 1, y: 1}\nb: {y: 2, <<: *a}", {"a": {"x": 1, "y": 1}, "b": {"x": 1, "y": 2}}),
        ('a: "\\ud83d\\ude00"', {"a": "\U0001f600"}),
        ("\ufeff---\r\na: |\r\n  x\r\n  y\r\n---\r\n", {"a": "x\ny\n"}),
        ('{\n\t"a":"\\/"\n}', {"a": "/"}),
    ],
)
def test_yaml_is_read_by_the_core_schema(text, expected):
    assert json.dumps(value(text), sort_keys=True) == json.dumps(expected, sort_keys=True)


@pytest.mark.parametrize(
    ("file", "text", "line", "column"),
    [
        ("a.yaml", "é: x\nlist:\n  - 1\n  - {a: 1, key: 2}\n", 4, 12),
        ("a.json", '{"é": "]}\\"",\r\n "list": [[1],\r\n  {"a": {}, "key": 2}]}', 3, 13),
    ],
)
def test_a_position_is_that_of_the_key(file, text, line, column):
    parsed = parse(file, text.encode())
    assert parsed.position(("list", 1, "key")) == Position(file, line, column)
    assert parsed.position(("list", 1, "key", "none")) == Position(file, line, column)


@pytest.mark.parametrize("file", ["a.json", "a.yaml"])
def test_a_key_with_two_values_is_found(file):
    text = b' {"a": [{"b": 1, "b": 2, "c": 1, "c": 1}]}'
    assert parse(file, text if file == "a.json" else b"#\n" + text).repeated_keys == [("a", 0, "b")]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("a.json", '{"a": 1,\n}', "remove the comma"),
        ("a.json", "{\n// why\n}", "a.json:2:1: invalid JSON: JSON has no comments"),
        ("a.json", '["\\ud83d"]', "unpaired surrogate escape"),
        ("a.yaml", 'a: "\\ud83d"', "unpaired surrogate escape"),
        ("a.json", "[" * 129 + "]" * 129, "limit of 128 levels"),
        ("a.json", "[" * 100_000, "limit of 128 levels"),
        ("a.yaml", "[" * 100_000, "limit of 128 levels"),
        ("a.yaml", CHAIN, "limit of 128 levels"),
        ("a.yaml", BOMB, "aliases repeat more"),
        ("a.yaml", "a: &a [*a]", "no anchor 'a'"),
        ("a.yaml", "a:\xa01\nb: 1", "no-break space"),
        ("a.yaml", "a:\n\tb: 1", "indent with spaces"),
        ("a.yaml", "a: 1\n---\nb: 1", "a.yaml:2:1: a file holds one YAML document"),
        ("a.yaml", "a: !include b.yaml", "tags such as '!include'"),
        ("a.yaml", "{{a}}: 1", "a key must be text"),
        ("a.yaml", "a: 1".encode("utf-16"), "save the file as UTF-8"),
    ],
    ids=lambda each: repr(each[:20]),
)
def test_what_cannot_be_read_is_named(file, content, words):
    with pytest.raises(SpecError, match=words):
        parse(file, content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize("file", ["a.json", "a.yaml"])
def test_the_limits_themselves_are_allowed(file, monkeypatch):
    text = "[" * 128 + "]" * 128
    monkeypatch.setattr(parsing, "MAX_BYTES", len(text))
    assert value(text, file) == json.loads(text)
    with pytest.raises(SpecError, match="over the limit"):
        value(text + " ", file)
