import json
import re

import pytest
from ruamel.yaml import YAML

from support.oracle import schema_validator
from support.specs import ROOT
from wiresmith.commands.cli import main
from wiresmith.loader import load_spec


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_starter_generates_at_once_and_knows_nothing_of_pinecall(tmp_path, monkeypatch):
    assert main(["init", str(tmp_path / "new" / "one")]) == 0
    monkeypatch.chdir(tmp_path / "new" / "one")
    assert main(["generate"]) == 0
    assert load_spec(tmp_path / "new" / "one" / "spec").protocol.tolerant == {"event"}
    assert [path for path, data in contents(tmp_path).items() if b"pinecall" in data.lower()] == []


@pytest.mark.parametrize("name", ["loans.yaml", "spec.schema.json", "deep/mine.yml"])
def test_nothing_is_written_beside_or_over_a_users_spec(tmp_path, capsys, name):
    (tmp_path / "spec" / name).parent.mkdir(parents=True)
    (tmp_path / "spec" / name).write_text("mine")
    assert main(["init", str(tmp_path)]) == 2
    assert contents(tmp_path) == {tmp_path / "spec" / name: b"mine"}
    assert name in capsys.readouterr().err


def test_a_file_in_place_of_the_folder_is_named(tmp_path, capsys):
    (tmp_path / "taken").write_text("mine")
    assert main(["init", str(tmp_path / "taken")]) == 2
    assert "taken" in capsys.readouterr().err


def test_an_editor_finds_the_loaders_schema_from_each_file_and_it_passes(tmp_path):
    main(["init", str(tmp_path)])
    ours = (ROOT / "generator" / "spec.schema.json").read_bytes()
    validator = schema_validator(json.loads(ours))
    for file in [*(tmp_path / "spec").glob("*.yaml"), *(ROOT / "spec").glob("*.yaml")]:
        text = file.read_text("utf-8")
        named = re.match(r"# yaml-language-server: \$schema=(\S+)\n", text)[1]
        assert (file.parent / named).read_bytes() == ours
        validator.validate(YAML(typ="safe").load(text))
