"""The generated package on the oldest pydantic and Hypothesis that it declares."""

import os
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from support.specs import ROOT

TESTS = ["targets/python/test_codec", "targets/python/test_types", "strategies/test_strategies"]


def floors(path):
    project = tomllib.loads((ROOT / path).read_text("utf-8"))["project"]
    lines = project["dependencies"] + project["optional-dependencies"].get("strategies", [])
    return {
        each.name: limit.version
        for each in map(Requirement, lines)
        for limit in each.specifier
        if limit.operator == ">="
    }


def python(*arguments, **variables):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=ROOT,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_project_and_the_generated_package_declare_one_floor():
    for project in ("pyproject.toml", "gateway/pyproject.toml"):
        assert floors("generated/python/pyproject.toml").items() <= floors(project).items()


@pytest.mark.slow
def test_the_codec_and_the_strategies_pass_on_the_floor(tmp_path):
    oldest = floors("generated/python/pyproject.toml")
    # A folder ahead of this environment on the path saves installing everything else again.
    pins = [f"{name}=={version}" for name, version in oldest.items()]
    python("-m", "pip", "install", "--no-compile", "--target", tmp_path, *pins)
    for name in oldest:
        where = python("-c", f"import {name}; print({name}.__file__)", PYTHONPATH=str(tmp_path))
        assert where.startswith(str(tmp_path))
    tests = [f"tests/generator/{name}.py" for name in TESTS]
    python("-m", "pytest", "-q", "--tb=short", "-m", "", *tests, PYTHONPATH=str(tmp_path))
