"""What `wiresmith breaking` compares with, in repositories as people and CI have them."""

import re
import shutil
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from support.repositories import Repository, breaking, painting, write
from support.specs import HEADER
from wiresmith import loader

LOST = (1, ["enum-value-removed"])
NOTHING = (0, [])
SIZE = "      size: {type: integer, optional: true}\n"
WIRESMITH = Path(sys.executable).with_name("wiresmith")
OTHER = "protocol: {name: other, version: '1'}\ncommands: {ping: {}}\n"


@pytest.fixture
def repo(tmp_path):
    return Repository.create(tmp_path / "repo", painting())


@pytest.fixture
def broken(repo):
    """On a branch, with a break committed."""
    repo.git("switch", "-c", "topic")
    repo.commit(painting("red"))
    return repo


def test_a_committed_break_is_rejected(broken):
    status, out, _ = broken.breaking()
    assert status == 1
    assert out.startswith("spec/wire.yaml:5:")
    assert 'witness for senders: {"type": "paint", "data": {"color": "blue"}}' in out
    assert "Against the merge base with main" in out


def test_an_uncommitted_break_on_main_is_rejected(repo):
    assert repo.rules() == NOTHING
    repo.write(painting("red"))
    assert repo.rules() == LOST


def test_a_break_on_main_that_is_not_yet_pushed_is_rejected(repo):
    clone = repo.clone()
    clone.commit(painting("red"))
    assert clone.rules() == LOST


def test_what_main_has_since_gained_is_no_loss(repo):
    repo.git("branch", "topic")
    repo.commit(painting(more=SIZE))
    repo.git("branch", "release")
    repo.git("switch", "topic")
    assert repo.rules() == NOTHING
    for merge_base in ("main", "main...", "release..."):
        assert repo.rules("--against", merge_base) == NOTHING
    for tip in ("main~0", "release"):
        assert repo.rules("--against", tip) == (1, ["field-removed"])


def test_a_reused_name_is_found_when_the_older_release_is_a_baseline(repo):
    repo.commit(painting(more=SIZE))
    repo.git("tag", "-a", "v1", "-m", "First")
    repo.commit(painting())
    repo.git("tag", "v2")
    repo.commit(painting(more=SIZE.replace("integer", "string")))
    assert repo.rules("--against", "v2") == (0, ["field-added"])
    assert repo.rules("--against", "v2", "--against", "v1") == (1, ["type-changed", "field-added"])


def test_a_break_against_two_baselines_is_one_finding(broken):
    broken.git("tag", "v1", "main")
    assert broken.rules("--against", "v1", "--against", "main") == LOST


def test_folders_need_no_git(tmp_path, monkeypatch):
    write(tmp_path / "old" / "wire.yaml", painting())
    write(tmp_path / "spec" / "wire.yaml", painting("red"))
    status, _, err = breaking(tmp_path)
    assert status == 2 and "name a folder with --against" in err
    monkeypatch.setenv("PATH", "")
    assert breaking(tmp_path, "--against", "old").status == 1
    assert "git is not installed" in breaking(tmp_path, "--against", "v1").err


def test_a_name_of_both_a_folder_and_a_ref_is_refused(broken):
    broken.write(painting("red"), "main/wire.yaml")
    status, _, err = broken.breaking("--against", "main")
    assert status == 2 and "'./main'" in err
    assert broken.rules("--against", "./main") == NOTHING


def test_from_a_subfolder(broken):
    (broken.path / "src").mkdir()
    assert Repository(broken.path / "src").rules("--spec", "../spec") == LOST
    assert Repository(broken.path / "spec").rules("--spec", ".") == LOST
    assert Repository(broken.path.parent).rules("--spec", broken.path / "spec") == LOST


@pytest.mark.parametrize("folder", [".", "my wire/é [1]", " -x"])
def test_the_spec_may_be_in_any_folder(tmp_path, folder):
    repo = Repository.create(tmp_path / "repo", branch="master")
    repo.commit(painting(), f"{folder}/ü b.yml")
    repo.write(painting("red"), f"{folder}/ü b.yml")
    assert repo.rules(f"--spec={folder}") == LOST


def test_a_hook_in_a_linked_worktree_stops_the_commit(repo, tmp_path):
    linked = Repository(tmp_path / "linked")
    repo.git("worktree", "add", "-b", "topic", linked.path)
    hook = repo.path / ".git" / "hooks" / "pre-commit"
    write(hook, f'#!/bin/sh\nexec "{sys.executable}" -m wiresmith breaking\n')
    hook.chmod(0o755)
    linked.write(painting("red"))
    assert linked.rules() == LOST
    status, _, err = linked.run("git", "commit", "-am", "Break")
    assert status == 1 and "[enum-value-removed]" in err


@pytest.mark.parametrize("arguments", [(), ("--against", "main"), ("--against", "origin/main")])
def test_a_detached_checkout_with_no_local_main(broken, arguments):
    clone = broken.clone()
    assert clone.rules(*arguments) == LOST
    clone.git("switch", "--detach")
    assert clone.rules(*arguments) == LOST


def test_the_remote_says_which_branch_is_the_default(tmp_path):
    clone = Repository.create(tmp_path / "repo", painting(), "trunk").clone()
    clone.git("switch", "-c", "topic")
    clone.commit(painting("red"))
    assert clone.rules() == LOST


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
@pytest.mark.parametrize("arguments", [(), ("--against", "main"), ("--against", "HEAD~1")])
def test_a_shallow_clone_gets_the_remedy(broken, branches, arguments):
    status, out, err = broken.clone("--depth=1", branches).breaking(*arguments)
    assert (status, out) == (2, "")
    assert "git fetch --unshallow" in err


def test_a_clone_of_one_branch_is_no_baseline_for_itself(broken):
    status, _, err = broken.clone("--single-branch").breaking()
    assert status == 2 and "--against" in err


@pytest.mark.parametrize("ref", ["v9", "v9...", "--output=x", "main:spec", "..."])
def test_a_missing_ref_gets_the_remedy(repo, ref):
    status, out, err = repo.breaking(f"--against={ref}")
    assert (status, out) == (2, "")
    assert "git fetch --tags" in err


def test_a_baseline_with_no_spec_yet_passes_and_says_so(tmp_path):
    repo = Repository.create(tmp_path / "repo")
    repo.write(painting())
    outcomes = [repo.breaking()]
    repo.write(OTHER, "another/wire.yaml")
    repo.write("port: 80\n", "gone.yaml")
    repo.git("add", "another", "gone.yaml")
    repo.git("commit", "-m", "Start")
    repo.git("rm", "gone.yaml")
    for status, out, _ in [*outcomes, repo.breaking()]:
        assert status == 0 and out.startswith("There is no spec yet")


def test_a_baseline_that_does_not_load_is_named(repo):
    repo.commit(painting(more="      size: {type: Nope}\n"))
    repo.git("tag", "v1")
    commit = repo.git("rev-parse", "--short=7", "HEAD")
    repo.commit(painting())
    status, _, err = repo.breaking("--against", "v1")
    assert status == 2
    assert err.startswith("the baseline, v1, does not load")
    assert f"\n{commit}:spec/wire.yaml:6:" in err


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("name", ["wire.yaml", "renamed.yaml"])
def test_a_moved_spec_is_followed(repo, name, committed):
    repo.git("switch", "-c", "topic")
    shutil.rmtree(repo.path / "spec")
    repo.write(painting("red"), f"api/wire/{name}")
    if committed:
        repo.commit()
    status, out, _ = repo.breaking("--spec", "api/wire")
    assert status == 1 and "where the spec was in spec/" in out


def test_a_move_that_cannot_be_traced_is_refused(repo):
    repo.commit(painting(), "another/wire.yaml")
    repo.git("mv", "spec", "one")
    repo.git("mv", "another", "two")
    status, _, err = repo.breaking("--spec", "one")
    assert status == 2 and "another/, spec/" in err


def test_links_to_files_and_folders_are_followed(repo):
    repo.write(HEADER, "head.yaml")
    repo.write(painting(header=""), "common/paint.yaml")
    (repo.path / "spec/wire.yaml").unlink()
    for link, target in {"wire.yaml": "../head.yaml", "common": "../common", "loop": "."}.items():
        (repo.path / "spec" / link).symlink_to(target)
    repo.commit()
    repo.write(painting("red", header=""), "common/paint.yaml")
    assert repo.rules() == LOST


def test_a_link_out_of_the_repository_is_refused(repo, tmp_path):
    write(tmp_path / "outside" / "more.yaml", "commands: {ping: {}}\n")
    (repo.path / "spec/more").symlink_to(tmp_path / "outside")
    repo.commit()
    status, _, err = repo.breaking()
    assert status == 2 and "spec/more" in err


def test_nothing_in_the_repository_is_touched(broken):
    def snapshot():
        files = filter(Path.is_file, broken.path.rglob("*"))
        return {file: (file.stat().st_mtime_ns, file.read_bytes()) for file in files}

    broken.write(painting("red, green"))
    broken.write(painting("red"), "untracked/wire.yaml")
    before = snapshot()
    assert broken.breaking().status == 1
    assert broken.breaking("--spec", "untracked").status == 1
    assert snapshot() == before


@pytest.mark.parametrize("arguments", [(), ("--against", "main"), ("--against", "HEAD")])
def test_a_clean_default_branch_is_compared_with_the_spec_before(repo, arguments):
    repo.commit(painting("red"))
    repo.commit("Hello", "README.md")
    assert repo.rules(*arguments) == LOST


def test_a_released_name_cannot_come_back(repo):
    repo.commit(painting(more=SIZE))
    repo.git("tag", "-a", "v1", "-m", "First")
    repo.git("tag", "wire-1")
    repo.commit(painting())
    repo.write(painting(more=SIZE.replace("integer", "string")))
    reused, added = (1, ["type-changed", "field-added"]), (0, ["field-added"])
    assert repo.rules() == reused
    assert repo.rules("--tags", "") == repo.rules("--tags", "v2*") == added
    assert repo.rules("--against", "HEAD", "--tags", "wire-*") == reused
    repo.write('[breaking]\ntags = "v2*"\n', "wiresmith.toml")
    assert repo.rules() == added


def test_releases_come_nearest_first_and_each_spec_loads_once(repo, monkeypatch):
    for tag, colors in {"v9": "a", "v10": "a", "v2": "a, b", "v3": "a, b, c"}.items():
        repo.commit(painting(colors))
        repo.git("tag", tag)
    repo.write(painting("a, b, c, d"))
    load = Mock(wraps=loader.load_sources)
    monkeypatch.setattr("wiresmith.inputs.load_sources", load)
    monkeypatch.setattr("wiresmith.breaking.history.commits.load_sources", load)
    status, out, _ = repo.breaking()
    assert status == 0 and re.findall(r"\bv\d+", out) == ["v2", "v10"]
    loaded = [call.args[0]["wire.yaml"] for call in load.call_args_list]
    assert len(loaded) == len(set(loaded)) == 4  # The edited spec, and three baselines.


@pytest.mark.parametrize("hook", ["pre-commit", "pre-merge-commit"])
def test_the_hook_passes_during_a_merge_of_main(repo, hook):
    repo.git("switch", "-c", "topic")
    repo.commit("commands: {ping: {}}\n", "spec/more.yaml")
    repo.git("switch", "main")
    repo.commit(painting("red"))
    repo.git("switch", "topic")
    write(file := repo.path / ".git/hooks" / hook, f'#!/bin/sh\n"{WIRESMITH}" breaking\n')
    file.chmod(0o755)
    if hook == "pre-commit":
        repo.git("merge", "--no-commit", "main")
    command = ["commit"] if hook == "pre-commit" else ["merge", "main"]
    status, _, err = repo.run("git", *command, "-m", "Merge")
    assert status == 0 and "[message-added]" in err


def test_a_repair_is_compared_with_the_last_commit_that_loads(repo):
    repo.commit(painting(more="      size: {type: Nope}\n"))
    repo.git("tag", "v1")
    repo.commit("commands: [")
    repo.git("switch", "-c", "topic")
    repo.commit(painting())
    assert repo.rules() == NOTHING
    repo.commit(painting("red"))
    assert repo.rules() == LOST


def test_a_folder_that_is_empty_or_the_spec_itself_is_no_baseline(repo):
    (repo.path / "empty").mkdir()
    for folder, cause in {"empty": "holds no .yaml", "spec": "the spec itself"}.items():
        status, _, err = repo.breaking("--against", folder)
        assert status == 2 and cause in err


def test_a_copied_spec_is_compared_with_its_original(repo):
    repo.write(painting("red"), "copy/wire.yaml")
    assert repo.rules("--spec", "copy") == LOST


def test_a_protocol_begun_as_another_is_retired_is_new(repo):
    shutil.rmtree(repo.path / "spec")
    repo.write(OTHER, "next/wire.yaml")
    assert repo.rules("--spec", "next") == NOTHING
    repo.write(painting("red").replace("demo", "renamed"), "next/wire.yaml")
    assert "enum-value-removed" in repo.rules("--spec", "next")[1]
