"""What the README shows is what the tools print."""

import re
import shutil

from support.specs import ROOT
from wiresmith.cli import main

README = (ROOT / "README.md").read_text("utf-8")
BECOMES, BREAK = re.findall(r"^```text\n(.*?)^```", README, re.M | re.S)


def test_the_break(tmp_path, monkeypatch, capsys):
    codes = shutil.copytree(ROOT / "spec", tmp_path / "spec") / "codes.yaml"
    codes.write_text(codes.read_text("utf-8").replace("^[0-9]{4}$", "^[1-9][0-9]{3}$"), "utf-8")
    monkeypatch.chdir(tmp_path)
    assert main(["breaking", "--against", str(ROOT / "spec")]) == 1
    # Past the line number, which any edit above the field would move.
    assert capsys.readouterr().out.partition(" ")[2].startswith(BREAK.partition(" ")[2])


def test_the_generated_python():
    models = (ROOT / "generated/python/pinecall_wire/models/codes.py").read_text("utf-8")
    for line in BECOMES.removeprefix("Python").splitlines()[:2]:
        assert line.strip() in models
