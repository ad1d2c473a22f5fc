"""What one run says when there are several baselines, releases and accepted breaks."""

import json
import shlex

import pytest

from support.manual import blocks
from support.repositories import Repository, painting, write
from support.specs import ROOT

LOST = (1, ["enum-value-removed"])
NOTHING = (0, [])
SIZE = "      size: {type: integer, optional: true}\n"


@pytest.fixture
def repo(tmp_path):
    return Repository.create(tmp_path / "repo", painting())


def report(repo, *arguments):
    done = repo.breaking("--format", "json", *arguments)
    assert done.status < 2, done.err
    return json.loads(done.out)


def commit_accepted(repo, text):
    repo.write(text)
    assert repo.breaking("--accept", "Nobody sends it").status == 0
    repo.commit()


def check_out_again(repo):
    file = repo.path / "spec" / "wire.yaml"
    before = file.read_bytes()
    file.unlink()
    repo.git("checkout", "--", "spec")
    assert file.read_bytes() != before


@pytest.mark.parametrize(
    ("attribute", "settings"),
    [
        ("", {"core.autocrlf": "true"}),
        ("eol=crlf", {}),
        ("ident", {}),
        (
            "filter=stamp",
            {"filter.stamp.smudge": "sed s/Id/It/", "filter.stamp.clean": "sed s/It/Id/"},
        ),
    ],
)
def test_a_checkout_that_differs_from_its_blob_is_no_edit(repo, attribute, settings):
    repo.git("tag", "v1")
    repo.commit(painting("red") + "# $Id$\n")
    repo.git("tag", "v2")
    repo.write(f"*.yaml {attribute}\n", ".gitattributes")
    for setting in settings.items():
        repo.git("config", *setting)
    check_out_again(repo)
    assert repo.rules("--tags", "") == LOST
    assert "v2" not in repo.breaking().out


def test_a_byte_order_mark_is_no_edit(repo):
    repo.commit(painting("red"))
    repo.write("\ufeff" + painting("red"))
    assert repo.rules() == LOST


def test_a_filter_that_hides_the_spec_does_not_pass(tmp_path):
    repo = Repository.create(tmp_path / "repo")
    repo.git("config", "filter.hide.clean", "tr a-z n-za-m")
    repo.write("*.yaml filter=hide\n", ".gitattributes")
    repo.commit(painting())
    repo.commit(painting("red"))
    done = repo.breaking()
    assert done.status == 2 and "a git filter" in done.err


@pytest.mark.parametrize("runner", ["GITHUB", "GITLAB"])
def test_a_topic_branch_may_correct_what_it_pushed(repo, runner, monkeypatch, tmp_path):
    repo.git("switch", "-c", "topic")
    repo.commit(painting(more=SIZE.replace("size", "szie")))
    repo.commit(painting(more=SIZE))
    before, commit = repo.git("rev-parse", "HEAD~1", "HEAD").split()
    event = {"repository": {"default_branch": "main"}, "before": before}
    write(tmp_path / "event.json", json.dumps(event))
    variables = {
        "GITHUB_ACTIONS" if runner == "GITHUB" else "GITLAB_CI": "true",
        "GITHUB_SHA": commit,
        "GITHUB_REF": "refs/heads/topic",
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        "CI_COMMIT_SHA": commit,
        "CI_COMMIT_BRANCH": "topic",
        "CI_DEFAULT_BRANCH": "main",
        "CI_COMMIT_BEFORE_SHA": before,
    }
    for variable in variables.items():
        monkeypatch.setenv(*variable)
    assert repo.rules() == (0, ["field-added"])


@pytest.fixture
def released(repo):
    """A break was accepted between v1 and v2."""
    repo.git("tag", "v1")
    commit_accepted(repo, painting("red"))
    repo.git("tag", "v2")
    return repo


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_what_was_released_is_not_reported_again(released, branch):
    released.git("switch", "-C", branch)
    released.commit("Hello\n", "README.md")
    found = report(released)
    assert (found["findings"], found["bump"]) == ([], "none")
    released.commit(painting("red", SIZE))
    assert report(released)["bump"] == "minor"


def test_a_release_reports_what_was_accepted_since_the_one_before(released):
    assert released.rules() == (0, ["enum-value-removed"])


def test_undoing_what_was_merged_after_the_release_is_a_break(released):
    released.commit(painting("red", SIZE))
    released.commit(painting("red"))
    assert released.rules() == (1, ["field-removed"])


def test_an_old_release_shows_what_only_it_can(repo):
    repo.commit(painting(more=SIZE))
    repo.git("tag", "v1")
    commit_accepted(repo, painting())
    repo.git("tag", "v2")
    repo.write(painting(more=SIZE.replace("integer", "string")))
    assert repo.rules() == (1, ["type-changed", "field-added"])
    assert repo.breaking("--accept", "v1 never sent it").status == 0
    assert repo.rules() == (0, ["type-changed", "field-added"])


def test_this_change_comes_before_what_an_older_release_adds(repo):
    repo.commit(painting(more=SIZE))
    repo.git("tag", "v1")
    commit_accepted(repo, painting())
    repo.git("tag", "v2")
    repo.write(painting(more=SIZE.replace("integer", "string")))
    since = {each["rule"]: each["since"] for each in report(repo)["findings"]}
    assert since == {"field-added": None, "type-changed": "v1"}
    first, _, older = repo.breaking().out.partition("Only against v1")
    assert "field-added" in first and "type-changed" in older


def test_an_accepted_break_that_no_baseline_needs_is_named(repo):
    repo.git("switch", "-c", "topic")
    commit_accepted(repo, painting("red"))
    assert report(repo)["notes"] == []
    repo.commit(painting())
    (file,) = (repo.path / "spec").rglob("*.json")
    (note,) = report(repo)["notes"]
    assert note.startswith("No baseline of this run needs 1 accepted break") and file.name in note


def test_a_break_that_was_undone_is_needed_only_by_the_usual_baseline(repo):
    repo.git("tag", "v1")
    repo.commit(painting("red, blue, green"))
    commit_accepted(repo, painting())
    assert report(repo)["notes"] == []
    (note,) = report(repo, "--against", "v1")["notes"]
    assert note.endswith("A run without --against still may.")


def test_a_field_that_was_renamed_and_then_removed_is_one_break(repo):
    repo.commit(painting(more=SIZE))
    repo.git("tag", "v1")
    repo.commit(painting(more="      width: {type: integer, optional: true, formerly: [size]}\n"))
    repo.write(painting())
    assert [each["path"] for each in report(repo)["findings"]] == ["commands.paint.width"]
    assert repo.breaking("--accept", "Nobody sends it").status == 0
    assert repo.rules() == (0, ["field-removed"])


def test_a_branch_that_leaves_the_spec_alone_has_the_bump_since_the_release(released):
    released.commit(painting("red", SIZE))
    released.git("switch", "-c", "topic")
    released.commit("Hello\n", "README.md")
    found = report(released)
    assert ([each["since"] for each in found["findings"]], found["bump"]) == (["v2"], "minor")


def test_an_ignore_that_matches_nothing_is_named_when_the_check_fails(repo):
    repo.write(painting("red", SIZE))
    globs = "--ignore", "commands.paint.colour", "--ignore", "*.size"
    assert report(repo, *globs)["notes"] == [
        "--ignore 'commands.paint.colour' matches the path of no finding."
    ]
    assert report(repo, *globs, "--ignore", "*.color")["notes"] == []


def test_an_ignore_that_fits_no_part_of_the_spec_is_named_when_the_check_passes(repo):
    wrong = "paint.*", "commands.painter.*", "events.*"
    right = "commands.pa*", "commands.paint", "commands.paint.size[]", "protocol.name", "*.size"
    assert report(repo, *(f"--ignore={each}" for each in wrong + right))["notes"] == [
        f"--ignore '{each}' matches no message or shape of the spec." for each in wrong
    ]


@pytest.mark.parametrize(("kept", "nearest"), [("ac", "c"), ("ab", "b")])
def test_a_removed_message_is_reported_at_its_neighbour_in_its_file(repo, kept, nearest):
    def page(types):
        return "events:\n" + "".join(f"  {each}: {{fields: {{n: string}}}}\n" for each in types)

    repo.commit(page("abc"), "spec/first.yaml")
    repo.commit(page("d"), "spec/second.yaml")
    repo.write(page(kept), "spec/first.yaml")
    (gone,) = report(repo)["findings"]
    assert (gone["file"], gone["line"]) == ("spec/first.yaml", kept.index(nearest) + 2)


def test_a_first_spec_that_was_released_is_compared_with_that_release(repo):
    repo.git("tag", "v1")
    repo.commit("Hello\n", "README.md")
    assert report(repo)["summary"] == "Against v1: no changes."


@pytest.mark.parametrize(
    ("was", "shown"), [('[targets.python]\nname = "paint"', '"paint"'), ("targets = 1", "not set")]
)
def test_a_package_that_the_settings_rename_is_reported(repo, was, shown):
    repo.commit(was, "wiresmith.toml")
    repo.write('[targets.python]\nname = "draw"', "wiresmith.toml")
    assert report(repo)["notes"] == [
        f'This change renames a generated package: targets.python.name was {shown}, and is "draw".'
    ]


def test_an_accepted_break_that_an_old_release_needs_is_not_named(released):
    released.write(painting("red", SIZE))
    assert report(released)["notes"] == []


def test_an_accepted_break_that_landed_is_named_only_if_the_releases_are_known(repo):
    commit_accepted(repo, painting("red"))
    repo.write(painting("red", SIZE))
    assert report(repo)["notes"] == []
    repo.git("tag", "v1")
    assert report(repo, "--against", "v1")["notes"] == []
    assert "needs 1 accepted break" in repo.breaking().out


def test_the_manual_s_commands_choose_their_baselines(repo):
    repo.git("tag", "v1.0.0")
    commit_accepted(repo, painting("red"))
    repo.git("tag", "v2.0.0")
    repo.write(painting("red", SIZE))
    lines = blocks(ROOT / "docs/breaking.md", "sh")[1].splitlines()
    runs = [repo.breaking(*shlex.split(each, comments=True)[2:]) for each in lines]
    assert [(each.status, "v1.0.0" in each.out) for each in runs] == [(0, True)] * 2 + [(0, False)]


def test_a_range_reads_neither_side_from_the_work_tree(released):
    released.commit(painting("red", SIZE))
    released.git("rm", "-r", "spec")
    (finding,) = report(released, "--against", "v1..v2")["findings"]
    assert (finding["rule"], finding["accepted"]) == ("enum-value-removed", "Nobody sends it")
    assert "Against v1 (up to v2)" in released.breaking("--against", "v1..v2").out
    assert released.rules("--against", "v2..") == (0, ["field-added"])
    assert released.rules("--against", "v2..v2") == NOTHING


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["v1..v9"], "'v9' is neither"),
        (["v0..v2"], "'v0' is neither"),
        (["v1..v2", "--against", "v1"], "names both sides"),
        (["v1..v2", "--accept", "Why"], "--accept is for the work tree"),
        (["v1..v2", "--spec", "other"], "v2 has no spec at 'other'"),
    ],
)
def test_a_range_that_cannot_be_used_is_an_error(released, arguments, error):
    done = released.breaking("--against", *arguments)
    assert done.status == 2 and error in done.err


@pytest.mark.parametrize(
    ("was", "now", "key"),
    [
        ("", 'allow = "enum-value-removed"', "allow"),
        ('deny = "field-added"', "", "deny"),
        ("", 'ignore = ["commands.paint"]', "ignore"),
        ("", 'ignore-party = "logs"', "ignore-party"),
        ("", 'tags = "v2*"', "tags"),
        ("", 'spec = "other"', "spec"),
        ("", 'against = "HEAD..HEAD"', "against"),
        ("check-version = true", "check-version = false", "check-version"),
        ('allow = "enum-value-removed"', "", None),
        ('tags = "v2*"', 'tags = "v*"', None),
        ("", 'deny = "field-added"', None),
    ],
)
def test_a_change_that_loosens_the_settings_is_reported(repo, was, now, key):
    repo.write(painting(), "other/wire.yaml")
    repo.commit(f"[breaking]\n{was}\n", "wiresmith.toml")
    repo.git("switch", "-c", "topic")
    repo.commit(f"[breaking]\n{now}\n", "wiresmith.toml")
    said = [note.partition(" was ")[0] for note in report(repo)["notes"]]
    assert said == ([f"This change loosens the gate's settings: {key}"] if key else [])


def test_on_the_default_branch_only_the_last_commit_loosens(repo):
    repo.commit(painting(more=SIZE))
    repo.commit('[tool.wiresmith.breaking]\nallow = "field-removed"\n', "pyproject.toml")
    assert 'allow was not set, and is "field-removed"' in repo.breaking().out
    repo.commit("Hello\n", "README.md")
    assert report(repo)["notes"] == []


def test_deleting_the_settings_loosens_them(repo):
    repo.commit("[breaking]\ndeny-code-breaks = true\n", "wiresmith.toml")
    repo.git("rm", "wiresmith.toml")
    assert "deny-code-breaks was true, and is not set" in repo.breaking().out


def test_loosened_settings_are_a_warning_of_the_whole_run(repo):
    repo.commit(painting(), "other/wire.yaml")
    repo.write(painting(more=SIZE))
    repo.write('[breaking]\nignore = "events.100%"\n', "wiresmith.toml")
    specs = "--spec", "spec", "--spec", "other"
    note = 'This change loosens the gate\'s settings: ignore was not set, and is "events.100%".'
    status, out, err = repo.breaking(*specs, "--format", "github")
    assert status == 0, err
    lines = out.splitlines()
    warning = f"::warning title=settings::{note.replace('%', '%25')}"
    assert [each for each in lines if "loosens" in each] == [warning]
    assert note in repo.breaking(*specs).out.splitlines()
    assert note in report(repo, *specs)["notes"]


def test_a_spec_unchanged_since_the_first_commit_says_so(repo):
    status, out, _ = repo.breaking()
    assert status == 0
    assert out.startswith("The spec never changed in git, so there is nothing to compare")


def documents(repo, old, new, names=("first.json", "second.json")):
    for name, (keys, top) in zip(names, (old, new), strict=True):
        fields = {key: {"type": "string", f"odd-{key}": 1} for key in keys}
        ping = {"type": "object", "properties": {"type": {"const": "ping"}, **fields}}
        repo.write(json.dumps({**top, "$defs": {"Ping": ping | {"required": ["type"]}}}), name)
    return "--against", names[0], "--spec", names[1], "--events", "#/$defs/Ping"


@pytest.mark.parametrize(("kept", "nearest"), [("ac", "c"), ("ab", "b")])
def test_a_message_that_left_a_document_is_reported_at_its_neighbour(repo, kept, nearest):
    for file, tags in (("old.yaml", "abc"), ("new.yaml", kept)):
        members = (
            f"- {{type: object, properties: {{type: {{const: {tag}}}}}, required: [type]}}\n"
            for tag in tags
        )
        repo.write(f"title: Paint\noneOf:\n{''.join(members)}", file)
    (gone,) = report(repo, "--against", "old.yaml", "--spec", "new.yaml", "--events", "#")[
        "findings"
    ]
    lines = (repo.path / "new.yaml").read_text().splitlines()
    assert gone["rule"] == "message-removed" and f"const: {nearest}" in lines[gone["line"] - 1]


def point_at(repo, pointed, schemas):
    """`schemas` gives each name in the document its tag."""
    definitions = {
        name: {"type": "object", "properties": {"type": {"const": tag}}, "required": ["type"]}
        for name, tag in schemas.items()
    }
    repo.write(json.dumps({"title": "Paint", "$defs": definitions}), "models.json")
    pointers = json.dumps([f"#/$defs/{name}" for name in pointed])
    repo.write(f'spec = "models.json"\ncommands = {pointers}\n', "wiresmith.toml")


def test_a_message_that_goes_with_its_pointer_is_removed(tmp_path):
    repo = Repository.create(tmp_path / "repo")
    point_at(repo, "ABC", {"A": "a", "B": "b", "C": "c"})
    repo.commit()
    point_at(repo, "AB", {"A": "a", "B": "b"})
    assert repo.rules() == (1, ["message-removed"])
    repo.commit()
    assert repo.rules() == (1, ["message-removed"])
    assert repo.breaking("--accept", "Nobody sends it").status == 0
    assert repo.breaking().status == 0


@pytest.mark.parametrize(
    ("pointed", "schemas"),
    [("XYZ", {"X": "a", "Y": "b", "Z": "c"}), ("AB", {"A": "a", "B": "b", "C": "c", "D": "d"})],
    ids=["renamed", "no longer checked"],
)
def test_a_pointer_may_go_while_its_message_stays(tmp_path, pointed, schemas):
    repo = Repository.create(tmp_path / "repo")
    point_at(repo, "ABC", {"A": "a", "B": "b", "C": "c"})
    repo.commit()
    point_at(repo, pointed, schemas)
    assert repo.breaking().status == 0


def test_a_document_s_notices_are_counted_and_only_new_ones_are_listed(repo):
    done = repo.breaking(*documents(repo, ("abcdefgh", {}), ("abcdefghz", {})))
    count, new, hint = done.err.splitlines()
    assert count == "second.json: 9 import notices of parts not compared as written, 1 new"
    assert "odd-z" in new and "wiresmith import" in hint
    done = repo.breaking(*documents(repo, ("", {}), ("abcdefgh", {})))
    assert "8 new" in done.err and done.err.count("odd-") == 5


@pytest.mark.parametrize(
    "names", [("first.json", "second.json"), ("2024-11-05.json", "2025-03-26.schema.json")]
)
def test_a_file_s_name_is_no_change_but_a_title_is(repo, names):
    assert repo.rules(*documents(repo, ("", {}), ("", {}), names)) == NOTHING
    titled = documents(repo, ("", {"title": "Paint"}), ("", {"title": "Draw"}), names)
    assert "protocol.package" in [each["path"] for each in report(repo, *titled)["findings"]]


@pytest.mark.parametrize("names", [("old/paint.json", "paint.json"), ("one.json", "two.json")])
def test_a_new_title_is_a_change_even_if_both_hold_the_file_s_name(repo, names):
    titles = ("", {"title": "Paint One"}), ("", {"title": "Paint Two"})
    arguments = documents(repo, *titles, names)
    assert "protocol.package" in [each["path"] for each in report(repo, *arguments)["findings"]]
