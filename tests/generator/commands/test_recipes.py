"""The manual's recipes that start from code, run with the real tools."""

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


def assert_is_the_chat(summary):
    assert "The server receives say, leave; it sends said." in summary
    for length, status in {280: 0, 281: 1}.items():
        write(Path("say.jsonl"), f'{{"type": "say", "text": "{"a" * length}"}}')
        assert main(["validate", "--commands", "say.jsonl"]) == status


def test_pydantic_models(repository):
    code, script = recipe("pydantic models")
    write(Path("models.py"), code)
    assert_is_the_chat(run(script))
    repository.commit(blocks(PAGE, "toml")[0], "wiresmith.toml")
    write(Path("models.py"), code.replace("280", "140"))
    run(script.splitlines()[0])
    assert repository.rules() == (1, ["limit-tightened"])


@pytest.mark.slow
@needs("typescript")
def test_typescript_types():
    code, script = recipe("TypeScript types")
    write(Path("package.json"), "{}")
    write(Path("chat.ts"), code)
    assert_is_the_chat(run(script))


@pytest.mark.slow
def test_a_faststream_app(tmp_path):
    code, script = recipe("A FastStream app")
    venv.create(tmp_path / "theirs", with_pip=True)
    write(Path("orders.py"), code)
    run(script, tmp_path / "theirs" / "bin")
    messages = load(Path("spec"), Options()).spec.messages
    topics = {way: {t for each in messages[way].values() for t in each.topics} for way in messages}
    assert topics == {"command": {"orders.placed", "orders.cancelled"}, "event": {"orders.shipped"}}
