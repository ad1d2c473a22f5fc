"""Settings that make a rule pass or fail, or ask for a higher version."""

import pytest

from support.repositories import breaking, painting, write
from support.specs import HEADER

SIZE = "      size: {type: integer, optional: true}\n"


@pytest.fixture
def run(tmp_path):
    def run(old, new, *arguments, settings=""):
        write(tmp_path / "old" / "wire.yaml", old)
        write(tmp_path / "spec" / "wire.yaml", new)
        write(tmp_path / "wiresmith.toml", f"[breaking]\n{settings}\n")
        return breaking(tmp_path, "--against", "old", *arguments)

    return run


@pytest.mark.parametrize("format_", ["text", "markdown", "github", "json"])
def test_an_allowed_rule_is_reported_and_passes(run, format_):
    change, settings = (painting(), painting("red")), 'allow = ["enum-value-removed"]'
    status, out, _ = run(*change, "--format", format_, settings=settings)
    assert status == 0
    assert "commands.paint.color" in out and "1 allowed. Version bump: major" in out
    assert run(*change, "--deny", "enum-value-removed", settings=settings).status == 1
    assert run(*change, "--allow", "field-added").status == 1


def test_a_denied_rule_fails_until_it_is_accepted(run):
    change = (painting(), painting(more=SIZE), "--deny", "field-added")
    status, out, _ = run(*change)
    assert status == 1 and "denies the rule" in out
    assert run(*change, "--accept", "Reviewed").status == 0
    assert run(*change).status == 0


def test_a_misspelled_rule_is_refused(run):
    status, _, err = run(painting(), painting(), settings='deny = ["feild-added"]')
    assert status == 2 and "wiresmith.toml:2" in err and "choose from field-added" in err


def test_a_break_in_code_is_major_and_fails_only_if_denied(run):
    change = [
        f"{HEADER}shapes: {{{name}: {{fields: {{n: integer}}}}}}\n"
        f"commands: {{paint: {{fields: {{can: {name}}}}}}}"
        for name in ("Can", "Tin")
    ]
    status, out, _ = run(*change)
    assert status == 0 and "code: " in out and "Version bump: major" in out
    assert run(*change, settings="deny-code-breaks = true").status == 1
    assert run(*change, "--deny-code-breaks", "--accept", "Why", "--only", "all").status == 0


@pytest.mark.parametrize(
    ("new", "was", "now", "status"),
    [
        (painting(), "1.2.3", "1.2.3", 0),
        (painting(), "1.2.3", "1.2.2", 1),
        (painting(more=SIZE), "1.2.3", "1.2.4", 1),
        (painting(more=SIZE), "1.9.3", "1.10.0", 0),
        (painting("red"), "1.2.3", "1.3.0", 1),
        (painting("red"), "1.2.3", "2.0.0", 0),
        (painting("red"), "0.2.3", "0.2.4", 1),
        (painting("red"), "0.2.3", "0.3.0", 0),
        (painting("red"), "2.0.0-rc.1", "2.0.0", 0),
        (painting("red"), "1.2.3", "spring", 2),
    ],
    ids=lambda each: str(each)[:10],
)
def test_the_version_rises_as_the_bump_says(run, new, was, now, status):
    change = painting().replace("1.0.0", was), new.replace("1.0.0", now)
    done = run(*change, "--allow", "enum-value-removed", settings="check-version = true")
    assert done.status == status
    assert ("must be at least" in done.out) == (status == 1)
