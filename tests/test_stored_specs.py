"""Specs, accepted breaks and settings that were stored with a release still mean the same."""

import json
import shutil
from pathlib import Path

import pytest

from support.repositories import breaking
from support.specs import ROOT
from wiresmith.commands.cli import main, parse

STORED = sorted((ROOT / "tests/stored").glob("spec-*"))
ADDITIONS = ROOT / "tests/stored/spec-language-1-additions"


def without_comment(schema):
    return {key: value for key, value in schema.items() if key != "$comment"}


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_the_wire_is_the_same(folder, tmp_path):
    assert main(["generate", "--spec", str(folder / "spec"), "--out", str(tmp_path)]) == 0
    for name in ("event.json", "command.json"):
        # A shape's name is no part of the wire.
        stored = (folder / name).read_text("utf-8").replace("ORDERPLACED", "OrderPlaced")
        written = (tmp_path / "schema" / name).read_bytes()
        # Where the stored schemas have comments, those hold the order, replies and units.
        hook = None if "$comment" in stored else without_comment
        assert json.loads(written, object_hook=hook) == json.loads(stored)


def test_each_accepted_break_of_format_2_covers_its_change(tmp_path):
    shutil.copytree(ADDITIONS, tmp_path, dirs_exist_ok=True)
    outcome = breaking(tmp_path, "--against", "old", "--format", "json")
    assert outcome.status == 0
    assert [each["accepted"] for each in json.loads(outcome.out)["findings"]] == ["Meant"] * 8


DOCUMENT = {"spec": Path("wire.yaml"), "channel": "room", "swap": True}
SETTINGS = {
    "generate": {**DOCUMENT, "out": Path("sdk"), "only": ["schema", "typescript"]},
    "site": {**DOCUMENT, "out": Path("public"), "mermaid": Path("mermaid.js")},
    "breaking": {
        "spec": [Path("wire.yaml")],
        "channel": ["room"],
        "against": ["origin/main", "v1.0.0"],
        "tags": ["wire-*"],
        "format": [("json", None)],
        "allow": ["field-added", "field-removed"],
        "deny": ["lifecycle-added"],
        "deny_code_breaks": True,
        "check_version": True,
    },
    "validate": {**DOCUMENT, "commands": True, "order": False, "from_start": False, "strict": True},
    "mock": {
        "host": "localhost",
        "port": 8765,
        "replay": Path("capture.jsonl"),
        "seed": 3,
        "allow_origin": ["https://app.example.com"],
        "quiet": True,
    },
    "fuzz ws://127.0.0.1:8765": {
        "header": ["X-App: library"],
        "setup": Path("login.jsonl"),
        "seed": 7,
        "junit": Path("fuzz.xml"),
        "examples": 20,
        "max_time": 8,
        "timeout": 0.5,
        "rate": 500,
        "max_frame": 100_000,
    },
    "import wire.yaml": {"spec": Path("imported"), "channel": "hall", "swap": False},
}


@pytest.mark.parametrize("command", SETTINGS)
def test_each_setting_reaches_its_command(command, monkeypatch):
    monkeypatch.chdir(ROOT / "tests/stored/settings-1")
    arguments = parse(command.split())
    assert {name: getattr(arguments, name) for name in SETTINGS[command]} == SETTINGS[command]
