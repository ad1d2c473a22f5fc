"""What `generate` does to an output that is not simply its own last run."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from support.repositories import Repository, write
from support.specs import HEADER, ROOT
from wiresmith.commands.cli import main
from wiresmith.output import writer
from wiresmith.output.manifest import MANIFEST
from wiresmith.output.ownership import locked

GENERATE = ["generate", "--only", "schema"]
SCHEMA = Path("generated/schema")


def save(event, folder="spec", name="demo"):
    text = HEADER.replace("demo", name) + f"events: {{{event}: {{fields: {{}}}}}}\n"
    write(Path(folder, "wire.yaml"), text)


def events():
    return sorted(file.name for file in (SCHEMA / "events").iterdir())


def contents():
    return {file: file.read_bytes() for file in Path("generated").rglob("*") if file.is_file()}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, capsys):
    repository = Repository.create(tmp_path / "project")
    monkeypatch.chdir(repository.path)
    monkeypatch.setenv("WIRESMITH_CACHE_DIR", str(tmp_path / "cache"))
    save("ping")
    assert main(GENERATE) == 0
    capsys.readouterr()
    return repository


@pytest.mark.parametrize(("name", "fresh_clone"), [("demo", False), ("b", False), ("b", True)])
def test_a_second_spec_is_refused_unless_it_is_meant(name, fresh_clone, tmp_path, capsys):
    if fresh_clone:
        shutil.rmtree(tmp_path / "cache")
    before = contents()
    save("pong", "other", name)
    assert main(["generate", "--only", "docs,schema", "--spec", "other"]) == 2
    assert "--replace" in capsys.readouterr().err
    assert contents() == before
    assert main([*GENERATE, "--spec", "other", "--replace"]) == 0
    assert events() == ["pong.json"]


def test_a_renamed_protocol_and_a_moved_spec_keep_their_output():
    save("pong", name="renamed")
    assert main(GENERATE) == 0
    shutil.rmtree("spec")
    save("pang", "moved", "renamed")
    assert main([*GENERATE, "--spec", "moved"]) == 0
    assert events() == ["pang.json"]


def test_a_site_is_not_generated_over(capsys):
    writer.apply(writer.plan(Path("generated"), {"docs": {"index.html": ""}}, "demo"))
    before = contents()
    assert main(["generate", "--only", "docs"]) == 2
    assert "generated/docs: holds the files of a site" in capsys.readouterr().err
    assert contents() == before


def test_edited_files_are_named_and_no_others(capsys):
    for file in ("event.json", "events/ping.json"):
        (SCHEMA / file).write_text("mine")
    save("pong")
    assert main([*GENERATE, "--check"]) == 1
    assert "event.json: stale, and edited since" in capsys.readouterr().out
    assert main(GENERATE) == 0
    assert capsys.readouterr().out.splitlines()[:-1] == [
        f"{SCHEMA}/event.json: edited since it was generated; overwriting it",
        f"{SCHEMA}/events/ping.json: edited since it was generated; deleting it",
    ]
    for file, content in contents().items():
        file.write_bytes(content.replace(b"\n", b"\r\n"))
    save("ping")
    assert main(GENERATE) == 0
    assert "edited" not in capsys.readouterr().out


def test_a_manifest_that_lists_only_paths(capsys):
    (SCHEMA / MANIFEST).write_text("# Files.\n./command.json\n./event.json\n./events/ping.json\n")
    save("pong")
    assert main(GENERATE) == 0
    assert events() == ["pong.json"]
    assert "edited" not in capsys.readouterr().out


def test_the_run_after_a_killed_one_cleans_up(capsys):
    before = contents()
    save("pong")
    script = f"""
import os, signal, sys, wiresmith.commands.cli
def stop(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("pong.json"):
        os.kill(os.getpid(), signal.SIGTERM)
sys.addaudithook(stop)
wiresmith.commands.cli.main({GENERATE})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGTERM
    assert [file for file in contents() if file.suffix == ".tmp"]
    save("ping")
    assert main(GENERATE) == 0
    assert contents() == before
    assert "edited" not in capsys.readouterr().out


def test_a_run_waits_its_turn_and_then_reads_the_spec():
    script = "import wiresmith.commands.cli as c, wiresmith.output.ownership as o; "
    script += "o._QUIET_WAIT_S = 0; "
    command = [sys.executable, "-c", f"{script}exit(c.main({GENERATE}))"]
    with locked(Path("generated").absolute()):
        waiting = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        said = waiting.stderr.readline()
        save("pong")
    waiting.communicate(timeout=60)
    assert (said, waiting.returncode) == ("generated: waiting for another run\n", 0)
    assert events() == ["pong.json"]


def test_a_cache_that_cannot_be_written_stops_nothing(monkeypatch):
    monkeypatch.setenv("WIRESMITH_CACHE_DIR", "spec/wire.yaml")
    save("pong")
    assert main(GENERATE) == 0
    assert events() == ["pong.json"]


def test_the_hook_fails_a_commit_that_leaves_new_files_out(project):
    entry = YAML(typ="safe").load(ROOT / ".pre-commit-hooks.yaml")[0]["entry"]
    write(Path("wiresmith.toml"), '[generate]\nonly = ["schema"]\n')
    write(Path(".gitignore"), "ignored.json\n")
    project.commit()
    write(Path(".git/hooks/pre-commit"), f"#!/bin/sh\nexec '{sys.executable}' -m {entry}\n")
    Path(".git/hooks/pre-commit").chmod(0o755)
    write(Path("spec/more.yaml"), "commands: {go: {fields: {}}, ignored: {fields: {}}}")
    assert main(["generate"]) == 0
    assert main(["generate", "--check"]) == 0
    write(SCHEMA / "notes.txt", "mine")
    refused = project.run("git", "commit", "-am", "Add a command")
    assert refused.status == 1
    assert refused.err.splitlines()[:-1] == [
        "spec/more.yaml: not tracked by git",
        f"{SCHEMA}/commands/go.json: not tracked by git",
    ]
    project.commit()
