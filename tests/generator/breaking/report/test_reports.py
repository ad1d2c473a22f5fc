"""The four formats, with plain names and with hostile ones."""

import html
import json
import re

import markdown
import pytest

from support.repositories import breaking, painting, write
from support.specs import HEADER

HOSTILE = "a\n::error::x\u2028\u202e <script>`|*b*  [l](u) %0A ../../é"
# The loader refuses these characters in a spec, but they can be typed.
REASON = f"{HOSTILE}\r\x1b[2J"
SIZE = "      size: {type: integer, optional: true}\n"


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)

    def run(old, new, format_, *arguments, file="wire.yaml"):
        write(tmp_path / "old" / file, old)
        write(tmp_path / "spec" / file, new)
        done = breaking(tmp_path, "--against", "old", "--format", format_, *arguments)
        assert done.status < 2, done.err
        return done.out

    return run


def hostile(*values):
    field = {HOSTILE: {"enum": ["plain", *values]}}
    return f"{HEADER}commands: {json.dumps({'paint': {'fields': field}})}\n"


def test_text(report):
    assert report(painting(), painting("red", SIZE), "text").splitlines() == [
        'spec/wire.yaml:5:7: commands.paint.color lost `"blue"` [enum-value-removed]',
        "    breaks senders, in command paint",
        '    witness for senders: {"type": "paint", "data": {"color": "blue"}}',
        "    instead: Keep the value, even if nothing uses it now. "
        "If it must go, list it in `reserved` and accept the break.",
        "",
        "safe: commands.paint.size is a new optional field, `integer` [field-added]",
        "Against old: 1 breaking, 1 safe. Version bump: major.",
        'If these breaks are meant, run again with --accept "the reason".',
    ]


def test_json(report):
    broken, safe = json.loads(report(painting(), painting("red", SIZE), "json"))["findings"]
    expected = {
        "rule": "enum-value-removed",
        "path": "commands.paint.color",
        "file": "spec/wire.yaml",
        "line": 5,
        "message": 'commands.paint.color lost `"blue"`',
        "breaks": ["senders"],
        "witnesses": {"senders": {"type": "paint", "data": {"color": "blue"}}},
    }
    assert {key: broken[key] for key in expected} == expected
    assert (safe["breaks"], safe["witnesses"]) == ([], {})


@pytest.mark.parametrize(
    ("new", "bump"),
    [
        (painting("blue, red"), "none"),
        (painting(more="    deprecated: Use spray.\n"), "patch"),
        (painting(more=SIZE), "minor"),
        (painting("red"), "major"),
    ],
)
def test_the_version_bump(report, new, bump):
    assert json.loads(report(painting(), new, "json"))["bump"] == bump


def test_markdown_is_a_changelog(report):
    out = report(painting(), painting("red", SIZE).replace("1.0.0", "1.1.0"), "markdown")
    assert re.findall(r"^#+ (.*)", out, re.M) == ["Wire changes", "Breaking", "Safe"]
    assert "Version bump: major" in out and "was `1.0.0`, and is `1.1.0`" in out


def test_annotations_have_a_level_and_a_path_from_the_checkout(report, tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    error, notice, _ = report(painting(), painting("red", SIZE), "github").splitlines()
    where = "file=spec/wire.yaml"
    assert error.startswith(f"::error {where},line=5,col=7,title=enum-value-removed::")
    assert notice.startswith(f"::notice {where},line=6,")
    assert report(painting(), painting("red"), "github", "--accept", "Why").startswith("::warning ")


def test_every_annotation_has_its_location_in_the_message_that_is_logged(report):
    more = "".join(f"      n{number}: integer\n" for number in range(12))
    *errors, _ = report(painting(), painting(more=more), "github").splitlines()
    logged = [each.split("::", 2)[2].split()[0] for each in errors]
    assert logged == [f"spec/wire.yaml:{line}:7:" for line in range(6, 18)]


def test_a_long_witness_is_whole_only_in_json(report):
    old, new = (
        painting(more=f"      note: {{type: string, max_length: {n}}}\n") for n in (5000, 4000)
    )
    assert len(report(old, new, "text")) < 1500
    (finding,) = json.loads(report(old, new, "json"))["findings"]
    assert len(finding["witnesses"]["senders"]["data"]["note"]) == 4001


@pytest.mark.parametrize("accept", [[], ["--accept", REASON]], ids=["breaking", "accepted"])
class TestHostileText:
    @pytest.fixture
    def out(self, report, accept):
        file = "a,b::c%\x1b.yaml"
        return lambda format_: report(hostile(HOSTILE), hostile(), format_, *accept, file=file)

    @pytest.mark.parametrize("format_", ["text", "markdown", "github", "json"])
    def test_it_starts_no_line_and_steers_no_terminal(self, out, format_):
        lines = out(format_).split("\n")
        assert all(line.isprintable() for line in lines)
        assert sum(line.lstrip().startswith("::") for line in lines) == (format_ == "github")

    def test_json_keeps_it_exactly(self, out, accept):
        (finding,) = json.loads(out("json"))["findings"]
        assert finding["witnesses"]["senders"]["data"] == {HOSTILE: HOSTILE}
        assert finding["accepted"] == (REASON if accept else None)

    def test_it_makes_no_markup(self, out, accept):
        page = markdown.markdown(out("markdown"))
        assert set(re.findall(r"<(\w+)", page)) == {"h2", "h3", "p", "ul", "li", "code", "strong"}
        if not accept:
            witness = re.search(r"Witness for senders: <code>(.*?)</code>", page)[1]
            assert json.loads(html.unescape(witness))["data"] == {HOSTILE: HOSTILE}

    def test_it_sets_no_property_of_an_annotation(self, out):
        _, properties, body = out("github").split("\n")[0].split("::", 2)
        assert properties.split()[1].startswith("file=spec/a%2Cb%3A%3Ac%25")
        assert properties.count(",") == 3 and "%250A" in body


@pytest.mark.parametrize("format_", ["text", "markdown", "github", "json"])
def test_a_break_in_an_unstable_part_is_listed_and_passes(tmp_path, format_):
    for folder, type_ in [("old", "string"), ("spec", "integer")]:
        command = f"commands: {{go: {{unstable: true, fields: {{x: {type_}}}}}}}"
        write(tmp_path / folder / "wire.yaml", HEADER + command)
    status, out, _ = breaking(tmp_path, "--against", "old", "--format", format_)
    assert status == 0
    assert "commands.go.x" in out and "1 unstable. Version bump: minor" in out
