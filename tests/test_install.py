"""The project as a user gets it: installed far from the checkout, or built in a fresh clone."""

import os
import shutil
import subprocess
import sys

import pytest

from support.specs import ROOT

pytestmark = pytest.mark.slow

SPEC = """\
protocol: {name: lamp, version: "1.0.0"}
events:
  lamp.lit:
    fields: {level: {type: integer, minimum: 0}}
"""
USE = """\
import importlib.util, sys
sys.path.insert(0, "out/python")
import lamp_wire.strategies, pinecall_wire.strategies
print(lamp_wire.decode_event('{"type": "lamp.lit", "data": {"level": 3}}').data.level)
print([*filter(importlib.util.find_spec, ["generator", "templates", "gateway", "tests"])])
"""


def run(*command, cwd):
    # Inside a git hook or a make run, these would point the command back at the checkout.
    ours = ("GIT_", "MAKE", "PYTHONPATH", "VENV")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def clone(tmp_path):
    """A repository of the work tree as it is now, so that builds leave the real one clean."""
    folder = tmp_path / "clone"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for path in listed.split("\0"):
        if (ROOT / path).is_file():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / path, folder / path)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run("git", *identity, *arguments, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_generates_from_any_spec(source, clone, tmp_path):
    home = tmp_path / "home"
    (home / "wire").mkdir(parents=True)
    (home / "wire/lamp.yaml").write_text(SPEC)
    run(sys.executable, "-m", "venv", "env", cwd=home)
    tools = home / "env/bin"
    if source == "wheel":
        run(tools / "pip", "wheel", "--no-deps", clone, cwd=home)
        (requirement,) = home.glob("wiresmith-*.whl")
    else:
        requirement = f"git+{clone.as_uri()}"
    run(tools / "pip", "install", "--no-compile", requirement, cwd=home)
    shutil.rmtree(clone)

    run(tools / "wiresmith", "generate", "--spec", "wire", "--out", "out", cwd=home)
    assert run(tools / "python", "-c", USE, cwd=home) == "3\n[]\n"
    run(tools / "wiresmith", "generate", "--check", cwd=ROOT)


def test_make_rebuilds_a_deleted_output(clone):
    shutil.rmtree(clone / "generated")
    run("make", "generate", f"PYTHON={sys.executable}", cwd=clone)
    assert run("git", "status", "--porcelain", cwd=clone) == ""
    run(clone / ".venv/bin/python", "-c", "from pinecall_wire import decode_event", cwd=clone)
