"""The commands of the pages on generating, publishing and other languages, in a new project."""

import shutil
import sys
from pathlib import Path

import pytest

from support.manual import blocks
from support.node import needs
from support.specs import ROOT
from support.tutorial import Reader

pytestmark = pytest.mark.slow


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path, Path(sys.executable).parent)


def test_generating(reader):
    reader.run(blocks(ROOT / "docs/generating.md", "sh")[0])
    targets = {each.name for each in (reader.project / "generated").iterdir()}
    assert targets == {"python", "typescript", "schema", "asyncapi", "docs"}


@needs("typescript")
def test_publishing(reader):
    page = ROOT / "docs/publishing.md"
    reader.run("wiresmith init library")
    reader.save("wiresmith.toml", "toml", "".join(blocks(page, "toml")))
    reader.run("".join(blocks(page, "sh")))
    assert (reader.project / "generated/python/dist/acme_library-0.1.0.tar.gz").exists()
    assert (reader.project / "acme-library-0.1.0.tgz").exists()


def test_the_vectors(reader):
    page = ROOT / "docs/targets.md"
    reader.run("wiresmith init library")
    reader.run(blocks(page, "sh")[0])
    cases = (reader.project / "generated/vectors/commands.jsonl").read_text("utf-8")
    assert blocks(page, "json")[0] in cases
    reader.save("check.py", "python", blocks(page, "python")[0])
    reader.run("PYTHONPATH=generated/python python check.py")


def test_the_examples(reader):
    shutil.copytree(ROOT / "examples", reader.home / "examples")
    assert reader.run(blocks(ROOT / "examples/README.md", "sh")[0]).count(" 0 bad") == 2
    assert (reader.home / "build/mcp/python/pyproject.toml").exists()
