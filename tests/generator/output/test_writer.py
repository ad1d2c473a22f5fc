import os
import stat
from pathlib import Path

import pytest

from wiresmith.errors import WiresmithError
from wiresmith.output import writer
from wiresmith.output.manifest import MANIFEST


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def write(out, files, target="docs"):
    writer.apply(writer.plan(out, {target: files}))


def findings(out, files):
    (plan,) = writer.plan(out, {"docs": files})
    return {path.relative_to(plan.folder).as_posix(): state for path, state in plan.findings()}


def listing(folder):
    paths = (path for path in folder.rglob("*") if path.name != MANIFEST)
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def put(file, text="mine"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def test_writes_utf8_with_lf_and_ordinary_permissions(out):
    write(out, {"a/b.md": "año\r\n😀\n"})
    assert (out / "docs/a/b.md").read_bytes() == "año\n😀\n".encode()
    modes = {stat.S_IMODE(file.stat().st_mode) for file in (out / "docs/a/b.md", put(out / "x"))}
    assert len(modes) == 1
    assert listing(out / "docs") == ["a", "a/b.md"]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_unchanged_files_are_not_touched(out, newline):
    write(out, {"a": "1\n2\n", "b": "old\n"})
    kept = [out / "docs/a", out / "docs" / MANIFEST]
    for file in kept:
        file.write_bytes(file.read_bytes().replace(b"\n", newline))
        os.utime(file, (0, 0))
    write(out, {"a": "1\n2\n", "b": "old\n"})
    assert [file.stat().st_mtime for file in kept] == [0, 0]
    write(out, {"a": "1\n2\n", "b": "new\n"})
    assert kept[0].stat().st_mtime == 0
    assert (out / "docs/b").read_text() == "new\n"


def test_stale_files_and_their_folders_go_and_users_files_stay(out):
    write(out, {"keep": "", "gone/deep/a.py": "", "shared/b": ""})
    put(out / "docs/gone/deep/__pycache__/a.pyc")
    put(out / "docs/shared/notes")
    (out / "docs/empty").mkdir()
    write(out, {"keep": ""})
    assert listing(out / "docs") == ["empty", "keep", "shared", "shared/notes"]
    assert findings(out, {"keep": ""}) == {}


def test_a_name_that_was_given_up_belongs_to_the_user(out):
    write(out, {"a": "", "b": ""})
    write(out, {"a": ""})
    mine = put(out / "docs/b")
    write(out, {"a": "1"})
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(("old", "new"), [("a", "a/b"), ("a/b", "a"), ("A", "a")])
def test_a_generated_file_makes_way_for_another(out, old, new):
    write(out, {old: "old"})
    write(out, {new: "new"})
    assert (out / "docs" / new).read_text() == "new"
    assert findings(out, {new: "new"}) == {}


@pytest.mark.parametrize("mine", ["docs", "docs/a", "docs/a/b", "docs/a/b/c"])
def test_a_users_file_in_the_way_stops_everything(out, mine):
    put(out / mine)
    before = listing(out)
    with pytest.raises(WiresmithError, match="nothing was written"):
        writer.plan(out, {"schema": {"first": ""}, "docs": {"a/b": "ours"}})
    assert listing(out) == before


def test_an_equal_file_is_adopted(out):
    put(out / "docs/a", "same")
    write(out, {"a": "same"})
    write(out, {"a": "changed"})
    assert (out / "docs/a").read_text() == "changed"


def test_a_plan_names_each_difference_and_writes_nothing(out):
    write(out, {"same": "", "edited": "", "old": ""})
    assert findings(out, {"same": "", "edited": "1", "new": ""}) == {
        MANIFEST: "stale",
        "edited": "stale",
        "new": "missing",
        "old": "left over",
    }
    assert listing(out / "docs") == ["edited", "old", "same"]


def test_a_damaged_manifest_reaches_nothing_outside_its_folder(out, tmp_path):
    write(out, {"a": ""})
    victims = [put(tmp_path / "outside/victim"), put(out / "victim")]
    (out / "docs/link").symlink_to(tmp_path / "outside")
    (out / "docs/alias").symlink_to(victims[0])
    lines = [
        "../victim",
        "./../victim",
        "./a/../../victim",
        "./link/victim",
        "./alias",
        "./",
        "./.",
    ]
    lines += [str(victims[0]), f"./{victims[0]}", "./\0", "./" + "x" * 5000]
    (out / "docs" / MANIFEST).write_bytes("\n".join(lines).encode() + b"\n./\xff\xfe")
    write(out, {"a": ""})
    assert [victim.read_text() for victim in victims] == ["mine", "mine"]
    assert findings(out, {"a": ""}) == {}


def test_a_manifest_in_conflict_lists_both_sides(out):
    write(out, {"a": "", "ours": "", "theirs": ""})
    put(out / "docs" / MANIFEST, "./a\n<<<<<<< HEAD\n./ours\n=======\n./theirs\n>>>>>>> main\n")
    write(out, {"a": "merged"})
    assert listing(out / "docs") == ["a"]
    assert "<<<" not in (out / "docs" / MANIFEST).read_text()


@pytest.mark.parametrize("link", ["docs", "docs/a", "docs/a/b", f"docs/{MANIFEST}"])
def test_nothing_is_written_through_a_link(out, tmp_path, link):
    (tmp_path / "outside").mkdir()
    (out / link).parent.mkdir(parents=True)
    (out / link).symlink_to(tmp_path / "outside")
    with pytest.raises(WiresmithError, match="move it away"):
        write(out, {"a/b": ""})
    assert listing(tmp_path / "outside") == []


def test_the_output_folder_itself_may_be_a_link(out, tmp_path):
    (tmp_path / "real").mkdir()
    out.symlink_to(tmp_path / "real")
    write(out, {"a": ""})
    assert listing(tmp_path / "real") == ["docs", "docs/a"]


@pytest.mark.parametrize("path", ["../a", "/a", "a/../../b", "a\nb", "a\\b", ""])
def test_an_emitter_cannot_leave_its_folder(out, path):
    with pytest.raises(WiresmithError, match="cannot be the name of a file"):
        writer.plan(out, {"docs": {path: ""}})


def test_an_interrupted_run_leaves_whole_files_and_forgets_none(out, monkeypatch):
    write(out, {"z": "old"})
    replace = Path.replace

    def interrupt_at_z(source, target):
        if target.name == "z":
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupt_at_z)
        write(out, {"a": "new", "z": "new"})
    assert listing(out / "docs") == ["a", "z"]
    assert (out / "docs/z").read_text() == "old"
    assert findings(out, {"z": "newer"}) == {MANIFEST: "stale", "a": "left over", "z": "stale"}
    write(out, {"z": "newer"})
    assert listing(out / "docs") == ["z"]


def test_a_read_only_folder_stops_the_run_before_any_target_is_written(out, monkeypatch):
    write(out, {"a.md": "old"})
    # Not chmod, which does not hold back root.
    monkeypatch.setattr(os, "access", lambda path, mode: path != out / "docs")
    write(out, {"a.md": "old"})
    plans = writer.plan(out, {"schema": {"a.json": "new"}, "docs": {"a.md": "new"}})
    with pytest.raises(WiresmithError, match="docs: this folder is read-only\nnothing was written"):
        writer.apply(plans)
    assert listing(out) == ["docs", "docs/a.md"]
