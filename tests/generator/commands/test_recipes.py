"""The manual's recipes for importing, run with the real tools."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from support.manual import blocks
from support.node import needs
from support.repositories import Repository, write
from support.specs import ROOT
from wiresmith.commands.cli import main
from wiresmith.inputs import Options, load

PAGE = ROOT / "docs" / "importing.md"


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    repository = Repository.create(tmp_path / "project")
    monkeypatch.chdir(repository.path)
    return repository


def recipe(heading):
    """Its code, and its commands."""
    section = PAGE.read_text("utf-8").partition(f"### {heading}\n")[2]
    return re.findall(r"^```\w+\n(.*?)^```", section, re.M | re.S)[:2]


def run(script, *programs):
    folders = [*programs, Path(sys.executable).parent, os.environ["PATH"]]
    path = os.pathsep.join(map(str, folders))
    env = {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(["sh", "-ec", script], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_is_the_library(summary):
    assert "The server receives book.borrow, book.return; it sends book.borrowed." in summary
    for days, status in {60: 0, 61: 1}.items():
        write(Path("borrow.jsonl"), f'{{"type": "book.borrow", "days": {days}}}')
        assert main(["validate", "--commands", "borrow.jsonl"]) == status


def test_the_opening_example():
    (document,) = blocks(PAGE, "yaml")
    write(Path("library.yaml"), document)
    line = document[: document.index("multipleOf")].count("\n") + 1
    output = run("exec 2>&1\n" + "".join(blocks(PAGE, "sh")[:2]))
    assert "1 notice: " in output
    assert f"\n  library.yaml:{line}:" in output
    assert "The server receives book.borrow; it sends book.borrowed." in output
    assert "import again with --swap" in output
    assert "Imported 1 event and 1 command, with 1 notice." in output
    assert "1 event checked, 0 bad." in output
    assert Path("generated/schema/events/book.borrowed.json").exists()


def test_pydantic_models(repository):
    code, script = recipe("pydantic models")
    write(Path("models.py"), code)
    assert_is_the_library(run(script))
    repository.commit(blocks(PAGE, "toml")[0], "wiresmith.toml")
    write(Path("models.py"), code.replace("60", "30"))
    run(script.splitlines()[0])
    assert repository.rules() == (1, ["limit-tightened"])


@pytest.mark.slow
@needs("typescript")
def test_typescript_types():
    code, script = recipe("TypeScript types")
    write(Path("package.json"), "{}")
    write(Path("library.ts"), code)
    assert_is_the_library(run(script))


@pytest.mark.slow
def test_a_faststream_app(tmp_path):
    code, script = recipe("A FastStream app")
    venv.create(tmp_path / "theirs", with_pip=True)
    write(Path("loans.py"), code)
    run(script, tmp_path / "theirs" / "bin")
    messages = load(Path("spec"), Options()).spec.messages
    topics = {way: {t for each in messages[way].values() for t in each.topics} for way in messages}
    assert topics == {"command": {"loans.asked", "loans.ended"}, "event": {"loans.lent"}}
