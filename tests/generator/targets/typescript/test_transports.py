"""runtime/transports.ts, judged by the scenes of tests/node/transports.js."""

import re

import pytest

from support.node import FOLDER, compiled, needs, node
from support.specs import load_text

pytestmark = [needs("esbuild"), needs("ws")]

SCRIPT = FOLDER / "transports.js"
SCENES = re.findall(r"^  (?:async )?(\w+)\(\) \{$", SCRIPT.read_text("utf-8"), re.MULTILINE)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return compiled([load_text("")], tmp_path_factory.mktemp("transports"))[0]


@pytest.mark.parametrize(
    "scene",
    [
        pytest.param(name, marks=[pytest.mark.slow] if name.startswith("slow_") else [])
        for name in SCENES
    ],
)
def test_scene(package, scene):
    assert node(SCRIPT, scene, cwd=package) == "passed\n"
