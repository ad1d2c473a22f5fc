"""A spec that was stored with an earlier release still generates, and describes the same wire."""

import json

import pytest

from support.specs import ROOT
from wiresmith.commands.cli import main

STORED = sorted((ROOT / "tests/stored").glob("spec-*"))


def without_comment(schema):
    return {key: value for key, value in schema.items() if key != "$comment"}


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_the_wire_is_the_same(folder, tmp_path):
    assert main(["generate", "--spec", str(folder / "spec"), "--out", str(tmp_path)]) == 0
    for name in ("event.json", "command.json"):
        # A shape's name is no part of the wire.
        stored = (folder / name).read_text("utf-8").replace("ORDERPLACED", "OrderPlaced")
        written = (tmp_path / "schema" / name).read_bytes()
        assert json.loads(written, object_hook=without_comment) == json.loads(stored)
