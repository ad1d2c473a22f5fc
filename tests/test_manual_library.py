"""The manual's examples that need a project from `wiresmith init library`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.manual import blocks, running
from support.node import MODULES, TSC, needs, node
from support.specs import ROOT
from wiresmith.commands.cli import main

DOCS = ROOT / "docs"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["init", "library"]) == 0
    monkeypatch.chdir("library")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path / "library"


def shell(script):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(["sh", "-c", script], timeout=120, **options)


def run_python(page, target, command):
    assert main(["generate", "--only", target]) == 0
    Path(f"generated/{target}/page.py").write_text("\n\n".join(blocks(page, "python")), "utf-8")
    done = shell(f"cd generated/{target} && {command} page.py")
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.parametrize("target", ["python", "msgspec"])
def test_a_python_packages_examples_run(project, target):
    assert run_python(DOCS / f"{target}.md", target, "python") == ""


@pytest.mark.slow
def test_the_strategies_tests_pass(project):
    page = DOCS / "strategies.md"
    (diff,) = blocks(page, "diff")
    for file in project.glob("spec/*.yaml"):
        text = file.read_text("utf-8")
        for line, added in re.findall(r"^ (.*\n)((?:\+.*\n)+)", diff, re.M):
            text = text.replace(f"\n{line}", f"\n{line}" + re.sub(r"(?m)^\+", "", added))
        file.write_text(text, "utf-8")
    assert "3 passed" in run_python(page, "python", "python -m pytest --hypothesis-seed 0")


@pytest.mark.slow
@needs("typescript")
@needs("ajv")
@pytest.mark.parametrize("name", ["typescript.md", "schemas.md"])
def test_typescript_examples_print_what_the_page_shows(project, name):
    assert main(["generate", "--only", "typescript,schema"]) == 0
    (modules := project / "node_modules").mkdir()
    for package in ("ajv", "zod"):
        (modules / package).symlink_to(MODULES / package)
    (modules / "library-wire").symlink_to(project / "generated/typescript")
    (project / "package.json").write_text('{"type": "module"}')
    (project / "app.ts").write_text("".join(blocks(DOCS / name, "ts")), "utf-8")
    node(*TSC, "--resolveJsonModule", "--outDir", "out", "app.ts")
    # Some versions of Node call JSON modules experimental.
    assert node("--no-warnings", "out/app.js") == "".join(blocks(DOCS / name, "text")) != ""


def test_validate_prints_what_the_page_shows(project):
    (project / "examples").symlink_to(ROOT / "examples")
    lines = "".join(blocks(DOCS / "validating.md", "console")).splitlines(keepends=True)
    script = "".join(line[2:] for line in lines if line.startswith("$ "))
    shown = "".join(line for line in lines if not line.startswith("$ "))
    assert shell(script).stdout == shown != ""


@pytest.mark.slow
def test_the_fuzzers_commands_pass_the_mock(project):
    (project / "wiresmith.toml").write_text("[fuzz]\nexamples = 5\nseed = 1\n")
    on_a_socket, on_stdio = blocks(DOCS / "fuzzing.md", "sh")[0].splitlines()
    with running("wiresmith mock --quiet", text=True) as mock:
        url = mock.stdout.readline().split()[-1]
        for command in (re.sub(r"ws://\S+", url, on_a_socket), on_stdio):
            done = shell(command)
            assert done.returncode == 0, done.stdout
