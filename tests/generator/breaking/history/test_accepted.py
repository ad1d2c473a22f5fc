"""`--accept` covers one change, once."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.manual import blocks
from support.repositories import Repository, breaking, painting, write
from support.specs import HEADER, ROOT
from wiresmith.commands.cli import main

# Users have committed files like these. They must always open, and cover the same change.
FORMAT_1 = r"""{
  "format": 1,
  "reason": "No app has sent this value since 1.2",
  "rule": "enum-value-removed",
  "place": "commands.paint.color",
  "before": "\"blue\"",
  "after": "",
  "breaks": ["senders"],
  "repeat": 0
}
"""
FORMAT_2 = r"""{
  "format": 2,
  "reason": "No app has sent this value since 1.2",
  "rule": "enum-value-removed",
  "place": "commands.paint.color",
  "before": "\"blue\"",
  "after": "",
  "breaks": ["senders"],
  "reaches": ["command paint"],
  "repeat": 0
}
"""


def records(folder):
    return sorted((folder / "spec" / "accepted-breaks").glob("*"))


@pytest.fixture
def repo(tmp_path):
    """With a break accepted, and not yet committed."""
    repo = Repository.create(tmp_path / "repo", painting("red, green, blue"))
    repo.git("tag", "v1")
    repo.write(painting("red, green"))
    assert repo.breaking().status == 1
    assert repo.breaking("--accept", "Nobody paints in blue").status == 0
    return repo


@pytest.fixture
def folders(tmp_path):
    write(tmp_path / "old" / "wire.yaml", painting())
    write(tmp_path / "spec" / "wire.yaml", painting("red"))
    return tmp_path


def with_record(folder, content, *arguments):
    (folder / "spec" / "accepted-breaks").mkdir()
    (folder / "spec" / "accepted-breaks" / "blue.json").write_bytes(content)
    return breaking(folder, "--against", "old", *arguments)


def test_an_accepted_break_passes_and_is_still_listed(repo):
    status, out, _ = repo.breaking()
    assert status == 0
    assert "Nobody paints in blue" in out and "1 accepted. Version bump: major" in out


def test_accepting_again_keeps_the_first_reason(repo):
    assert repo.breaking("--accept", "Another reason").err == ""
    (record,) = records(repo.path)
    assert json.loads(record.read_bytes())["reason"] == "Nobody paints in blue"


@pytest.mark.parametrize("colors", ["red", "red, blue"])
def test_another_change_at_the_same_place_is_not_covered(repo, colors):
    repo.write(painting(colors))
    assert repo.breaking().status == 1


def test_after_it_lands_later_changes_pass_and_new_breaks_fail(repo):
    repo.commit()
    for against in ([], ["--against", "v1"]):
        repo.write(painting("red, green, pink"))
        assert repo.breaking(*against).status == 0
        repo.write(painting("red"))
        assert repo.breaking(*against).status == 1


@pytest.mark.parametrize("against", [[], ["--against", "v1", "--against", "main"]])
def test_the_same_change_made_again_needs_its_own_reason(repo, against):
    repo.commit()
    repo.commit(painting("red, green, blue"))
    repo.write(painting("red, green"))
    assert repo.breaking(*against).status == 1
    assert repo.breaking(*against, "--accept", "This time for good").status == 0
    assert len(records(repo.path)) == 2
    assert "This time for good" in repo.breaking().out


def test_editing_or_renaming_a_landed_record_does_not_renew_it(repo):
    repo.commit()
    repo.commit(painting("red, green, blue"))
    (record,) = records(repo.path)
    write(record.with_name("other.json"), record.read_text().replace("Nobody", "No one"))
    repo.write(painting("red, green"))
    assert repo.breaking().status == 1


def test_a_break_that_reaches_another_party_is_not_covered(tmp_path):
    def spec(colors, events):
        shapes = f"shapes: {{Can: {{fields: {{color: {{enum: [{colors}]}}}}}}}}\n"
        return f"{HEADER}{shapes}commands: {{paint: {{data: Can}}}}\nevents: {{{events}}}\n"

    every = ["--only", "all"]
    for name, events in {"narrow": "", "wide": "painted: {data: Can}"}.items():
        write(tmp_path / name / "wire.yaml", spec("red, blue", events))
    write(tmp_path / "spec" / "wire.yaml", spec("red", "painted: {data: Can}"))
    assert breaking(tmp_path, "--against", "narrow", "--accept", "Meant", *every).status == 0
    assert breaking(tmp_path, "--against", "wide").status == 1
    both = ["--against", "wide", "--against", "narrow"]
    assert breaking(tmp_path, *both, "--accept", "Meant", *every).status == 0
    assert breaking(tmp_path, *both).status == 0


def test_an_accepted_field_is_not_covered_with_another_type(tmp_path):
    def sized(fields):
        return f"{HEADER}commands: {{paint: {{fields: {{{fields}}}}}}}"

    repo = Repository.create(tmp_path / "repo", sized(""))
    repo.write(sized("size: {type: integer}"))
    assert repo.breaking("--accept", "Every app sends it").status == 0
    repo.write(sized("size: {type: string}"))
    assert repo.breaking().status == 1


@pytest.mark.parametrize("colors", ["red, blue", "red, blue, pink"])
def test_safe_changes_are_not_recorded(folders, colors):
    write(folders / "spec" / "wire.yaml", painting(colors))
    assert breaking(folders, "--against", "old", "--accept", "Why not").status == 0
    assert records(folders) == []


@pytest.mark.parametrize("arguments", [["--accept", " "], ["--against", "bad", "--accept", "Why"]])
def test_a_run_that_fails_records_nothing(folders, arguments):
    write(folders / "bad" / "wire.yaml", "{")
    assert breaking(folders, "--against", "old", *arguments).status == 2
    assert records(folders) == []


def test_format_2_is_what_is_written(folders):
    breaking(folders, "--against", "old", "--accept", json.loads(FORMAT_1)["reason"])
    (record,) = records(folders)
    assert json.loads(record.read_bytes()) == json.loads(FORMAT_2)


def test_the_manuals_example_prints_and_writes_what_it_shows(tmp_path):
    guide, reference = ROOT / "docs/breaking.md", ROOT / "docs/breaking-reference.md"
    assert main(["init", str(tmp_path / "new")]) == 0
    repository = Repository.create(tmp_path / "library")
    loans = shutil.copytree(tmp_path / "new/spec", repository.path / "spec") / "loans.yaml"
    repository.commit(text := loans.read_text("utf-8"), "spec/loans.yaml")
    write(loans, text.replace("maximum: 60", "maximum: 30"))
    failed = breaking(repository.path)
    assert failed.status == 1 and blocks(guide, "text")[0] in failed.out
    assert breaking(repository.path, *shlex.split(blocks(guide, "sh")[0])[2:]).status == 0
    (record,) = records(repository.path)
    assert json.loads(record.read_bytes()) == json.loads(blocks(reference, "json")[0])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("stored", [FORMAT_1, FORMAT_2], ids=["1", "2"])
def test_each_format_opens_however_it_was_saved(folders, stored, encoding, newline):
    status, out, _ = with_record(folders, stored.replace("\n", newline).encode(encoding))
    assert status == 0 and "since 1.2" in out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON"),
        (FORMAT_1[:60].encode(), "not JSON"),
        (f"<<<<<<< HEAD\n{FORMAT_1}".encode(), "not JSON"),
        (FORMAT_1.replace("No", "Nó").encode("latin-1"), "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "accept again"),
        (json.dumps(json.loads(FORMAT_1) | {"reason": " "}).encode(), "with a reason"),
        (json.dumps(json.loads(FORMAT_1) | {"breaks": "senders"}).encode(), "accept again"),
        (FORMAT_2.replace("reaches", "other").encode(), "accept again"),
        (b'{"format": 3}', "newer wiresmith"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_damaged_record_is_named_and_kept(folders, content, cause):
    status, out, err = with_record(folders, content, "--accept", "Why")
    assert (status, out) == (2, "")
    assert err.startswith("spec/accepted-breaks/blue.json: ") and cause in err
    assert [each.read_bytes() for each in records(folders)] == [content]


def test_damage_that_has_landed_can_be_mended(repo):
    (record,) = records(repo.path)
    whole = record.read_text()
    record.write_text(whole[:40])
    repo.commit()
    record.write_text(whole)
    assert repo.breaking().status == 0
    repo.write(painting("red"))
    assert repo.breaking().status == 1


def test_a_damaged_record_in_the_baseline_is_still_spent(repo):
    (record,) = records(repo.path)
    whole = record.read_text()
    record.write_text(whole[:40])
    repo.commit(painting("red, green, blue"))
    record.write_text(whole)
    repo.write(painting("red, green"))
    assert repo.breaking().status == 1


def test_records_that_the_first_release_wrote_cover_the_same_changes(tmp_path):
    shutil.copytree(Path(__file__).with_name("released"), tmp_path, dirs_exist_ok=True)
    stored = (tmp_path / "accepted.jsonl").read_text("utf-8").splitlines()
    for number, record in enumerate(stored):
        write(tmp_path / "spec" / "accepted-breaks" / f"{number}.json", record)
    status, out, _ = breaking(tmp_path, "--against", "old")
    assert status == 0
    assert re.search(rf": {len(stored)} accepted[,.]", out)


def test_a_second_user_of_the_shape_is_not_covered(tmp_path):
    def spec(colors, users):
        shapes = f"shapes: {{Can: {{fields: {{color: {{enum: [{colors}]}}}}}}}}\n"
        return f"{HEADER}{shapes}commands: {json.dumps({each: {'data': 'Can'} for each in users})}"

    for users in (["paint"], ["paint", "spray"]):
        write(tmp_path / "old" / "wire.yaml", spec("red, blue", users))
        write(tmp_path / "spec" / "wire.yaml", spec("red", users))
        assert breaking(tmp_path, "--against", "old").status == 1
        assert breaking(tmp_path, "--against", "old", "--accept", "Meant").status == 0


class TestSeveralBreaks:
    ACCEPT = ("--against", "old", "--accept", "Meant")

    @pytest.fixture(autouse=True)
    def two_breaks(self, folders):
        write(folders / "spec" / "wire.yaml", painting("red", "      size: integer\n"))

    @pytest.mark.parametrize("only", [[], ["--only", "commands.paint.size", "--only", "typo"]])
    def test_they_are_listed_and_none_is_accepted(self, folders, only):
        status, _, err = breaking(folders, *self.ACCEPT, *only)
        assert (status, records(folders)) == (2, [])
        assert "commands.paint.color" in err and "commands.paint.size" in err

    def test_an_id_or_a_path_chooses_one(self, folders):
        id_ = re.search(r"(\w+)  commands.paint.color", breaking(folders, *self.ACCEPT).err)[1]
        assert breaking(folders, *self.ACCEPT, "--only", id_).status == 1
        assert ["color" in each.name for each in records(folders)] == [True]
        assert breaking(folders, *self.ACCEPT, "--only", "commands.paint.size").status == 0

    def test_all_chooses_every_one(self, folders):
        assert breaking(folders, "--against", "old", "--only", "all").status == 2
        assert breaking(folders, *self.ACCEPT, "--only", "all").status == 0

    def test_a_terminal_is_asked(self, folders):
        keyboard, terminal = os.openpty()
        os.write(keyboard, b"commands.paint.size\n")
        command = [Path(sys.executable).with_name("wiresmith"), "breaking", *self.ACCEPT]
        done = subprocess.run(command, cwd=folders, stdin=terminal, stderr=terminal, timeout=60)
        os.close(keyboard)
        os.close(terminal)
        assert done.returncode == 1
        assert ["size" in each.name for each in records(folders)] == [True]
