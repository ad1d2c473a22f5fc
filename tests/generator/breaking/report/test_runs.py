"""Several specs in one run, several formats of it, what is ignored, and long reports."""

import json

import pytest

from support.repositories import Repository, breaking, painting, write
from support.specs import HEADER
from wiresmith.commands.cli import main

BOTH = ("--spec", "a", "--spec", "b")


@pytest.fixture
def two(tmp_path):
    repository = Repository.create(tmp_path / "repository")
    repository.write(painting(), "a/wire.yaml")
    repository.commit(painting(), "b/wire.yaml")
    repository.git("switch", "-c", "topic")
    repository.commit("Two specs", "README.md")
    repository.write(painting("red"), "a/wire.yaml")
    repository.write(painting("red, blue, green"), "b/wire.yaml")
    return repository


@pytest.fixture
def compare(tmp_path):
    def run(old, new, *arguments):
        write(tmp_path / "old/wire.yaml", old)
        write(tmp_path / "spec/wire.yaml", new)
        return breaking(tmp_path, "--against", "old", *arguments)

    return run


@pytest.mark.parametrize("format_", ["text", "markdown", "github", "json"])
def test_every_spec_is_checked(two, format_):
    status, out, _ = two.breaking(*BOTH, "--format", format_)
    assert status == 1
    assert "a: Against" in out and "b: Against" in out and "blue" in out and "green" in out


def test_specs_from_the_settings_and_formats_to_files(two):
    settings = 'spec = "b"\n[breaking]\nformat = ["json=out/r.json"]\n'
    two.write(settings, "wiresmith.toml")
    assert two.breaking().status == 0
    two.write(settings + 'spec = ["a", "b"]', "wiresmith.toml")
    status, out, _ = breaking(two.path / "a")
    assert status == 1 and "== ../a" in out
    run = json.loads((two.path / "out/r.json").read_text())
    assert (run["fails"], run["bump"]) == (True, "major")
    assert [(each["fails"], each["bump"]) for each in run["specs"]] == [
        (True, "major"),
        (False, "minor"),
    ]


def test_accepting_across_specs(two):
    two.write(painting("blue"), "b/wire.yaml")
    status, _, err = two.breaking(*BOTH, "--accept", "Why")
    assert status == 2 and ", in a [" in err and ", in b [" in err
    assert not [*two.path.glob("*/accepted-breaks")]
    _, second = json.loads(two.breaking(*BOTH, "--format", "json").out)["findings"]
    assert two.breaking(*BOTH, "--accept", "Why", "--only", second["id"]).status == 1
    assert [each.parent.name for each in two.path.glob("*/accepted-breaks")] == ["b"]
    assert two.breaking(*BOTH, "--accept", "Why", "--only", "all").status == 0


def test_one_id_does_not_accept_the_same_break_in_two_specs(two):
    two.write(painting("red"), "b/wire.yaml")
    first, _ = json.loads(two.breaking(*BOTH, "--format", "json").out)["findings"]
    status, _, err = two.breaking(*BOTH, "--accept", "Why", "--only", first["id"])
    assert status == 2 and "give one --spec" in err


def test_a_folder_is_not_the_baseline_of_several_specs(two):
    two.write(painting("red"), "old/wire.yaml")
    status, _, err = two.breaking(*BOTH, "--against", "old")
    assert status == 2 and "'old' is the baseline of one spec" in err


def test_every_channel_is_checked_and_the_direction_is_told(tmp_path):
    for file, type_ in [("old.json", "string"), ("new.json", "integer")]:
        channels = {
            name: {"publish": {"message": {"name": f"to_{name}", "payload": {"type": each}}}}
            for name, each in [("a", type_), ("b", "string")]
        }
        info = {"title": "t", "version": "1.0.0"}
        write(
            tmp_path / file, json.dumps({"asyncapi": "2.6.0", "info": info, "channels": channels})
        )
    flags = ["--spec", "new.json", "--against", "old.json", "--channel", "a", "--channel", "b"]
    status, out, _ = breaking(tmp_path, *flags)
    assert status == 1 and "channel b: Against old.json: no changes" in out
    assert "receives to_a; it sends nothing. If it is the other way round, add --swap" in out
    assert "receives nothing; it sends to_a" in breaking(tmp_path, *flags, "--swap").out


@pytest.mark.parametrize(
    "arguments",
    [
        "generate --spec a --spec b",
        "validate --channel a --chan=b",
        "fuzz ws://127.0.0.1:1 --seed 1 --seed 2",
        "breaking --accept a --accept b",
    ],
)
def test_a_second_value_is_not_dropped(tmp_path, monkeypatch, capsys, arguments):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 2
    assert "was given several" in capsys.readouterr().err


def test_two_formats_cannot_share_standard_output(compare):
    status, _, err = compare(painting(), painting(), "--format", "json", "--format", "text")
    assert status == 2 and "two formats go to standard output" in err


@pytest.mark.parametrize(
    ("glob", "status"),
    [
        *((each, 0) for each in ["commands.paint", "*.cans", "commands.*.cans[]", "*[]"]),
        *((each, 1) for each in ["commands.pain", "events.*", "commands.[p]aint", "cans"]),
    ],
)
def test_a_glob_covers_what_lies_under_it_and_its_brackets_are_literal(compare, glob, status):
    cans = "      cans: '%s[]'\n"
    done = compare(
        painting(more=cans % "string"), painting(more=cans % "integer"), "--ignore", glob
    )
    assert done.status == status, done.err
    assert ("1 breaking." if status else "1 ignored. Version bump: minor") in done.out


def test_an_ignored_party_leaves_the_verdict(compare, tmp_path):
    change = [f"{HEADER}events: {{e: {{fields: {{x: {each}}}}}}}" for each in ("string", "integer")]
    write(tmp_path / "wiresmith.toml", '[breaking]\nignore-party = "logs"')
    status, out, _ = compare(*change, "--format", "json")
    (finding,) = json.loads(out)["findings"]
    assert (status, finding["breaks"], [*finding["witnesses"]]) == (1, ["readers"], ["readers"])
    status, out, _ = compare(*change, "--ignore-party", "logs", "--ignore-party", "readers")
    assert status == 0 and "1 ignored. Version bump: minor" in out


def fields(count, type_):
    return painting(more="".join(f"      field_{n}: {type_}\n" for n in range(count)))


def test_many_like_findings_fit_a_screen(compare):
    change = painting(), fields(40, "integer")
    out = compare(*change).out
    assert len(out.splitlines()) < 20 and out.count("instead:") == 1 and "39 more like it" in out
    page = compare(*change, "--format", "markdown").out
    assert all(f"field_{n}`" in page for n in range(40)) and page.count("<details>") == 1
    out = compare(*change, "--accept", "Meant", "--only", "all").out
    assert out.count("Meant") == 1 and "accepted: 40 changes" in out
    safe = compare(painting(), fields(40, "{type: integer, optional: true}")).out
    assert safe.startswith("safe: 40 field-added\n")


@pytest.mark.slow
def test_markdown_fits_a_comment_and_keeps_the_breaks(compare):
    more = "".join(f"      {'long' * 50}{n}: {{type: any, optional: true}}\n" for n in range(300))
    page = compare(painting(), painting("red", more), "--format", "markdown").out
    assert 40_000 < len(page) < 65_536
    assert "Witness for senders" in page and "more do not fit in a comment" in page
    assert page.count("<details>") == page.count("</details>") == 1


def test_this_change_comes_before_what_only_a_release_shows(tmp_path):
    repository = Repository.create(tmp_path / "repository", painting("red, blue, green"))
    repository.git("tag", "v1.0.0")
    repository.commit(painting("red, blue"))
    repository.write(painting("red, blue", "      size: integer\n"))
    for format_ in ("text", "markdown"):
        ours, older = repository.breaking("--format", format_).out.split("nly against v1.0.0\n")
        assert "size" in ours and "green" not in ours and "green" in older
    findings = json.loads(repository.breaking("--format", "json").out)["findings"]
    assert [each["since"] for each in findings if "green" in each["message"]] == ["v1.0.0"]


def test_a_range_does_not_advise_accepting_and_says_that_tags_go_unused(tmp_path):
    repository = Repository.create(tmp_path / "repository", painting())
    repository.commit(painting("red"))
    status, out, _ = repository.breaking("--against", "HEAD^..HEAD", "--tags", "v*")
    assert status == 1 and "--accept" not in out and "--tags was not used" in out


def test_an_annotation_says_that_its_change_is_ignored(compare):
    out = compare(painting(), painting("red"), "--ignore", "*", "--format", "github").out
    assert out.startswith("::notice ") and "%0Aignored\n" in out


def test_a_break_that_two_channels_share_stays_accepted_for_both(tmp_path):
    for file, type_ in [("old.json", "string"), ("new.json", "integer")]:
        fields = {"s": {"$ref": "#/components/schemas/S"}, "own": {"type": type_}}
        payload = {"type": "object", "properties": fields}
        document = {
            "asyncapi": "2.6.0",
            "info": {"title": "t", "version": "1.0.0"},
            "channels": {
                name: {"publish": {"message": {"name": name, "payload": payload}}} for name in "ab"
            },
            "components": {"schemas": {"S": {"properties": {"v": {"type": type_}}}}},
        }
        write(tmp_path / file, json.dumps(document))
    flags = ["--spec", "new.json", "--against", "old.json", "--channel", "a", "--channel", "b"]
    assert breaking(tmp_path, *flags, "--accept", "Why", "--only", "all").status == 0
    status, out, _ = breaking(tmp_path, *flags)
    assert status == 0 and out.count("2 accepted") == 2 and "No baseline" not in out


def test_a_folded_break_names_the_message_that_only_it_reaches(compare):
    commands = "commands: {a: {fields: {x: TYPE}}, b: {fields: {x: TYPE}}}"
    out = compare(*(HEADER + commands.replace("TYPE", each) for each in ("string", "integer"))).out
    assert "1 more like it" in out and "in command a\n" in out and "in command b\n" in out
