import re
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest

from pinecall_gateway.cli import main

ROOT = Path(__file__).parents[2]


def test_the_command_prints_the_installed_version(capsys):
    with pytest.raises(SystemExit) as stopped:
        main(["--version"])
    assert stopped.value.code == 0
    assert capsys.readouterr().out == f"pinecall-gateway {version('pinecall-gateway')}\n"


@pytest.mark.parametrize("project", [ROOT, ROOT / "gateway"], ids=["wiresmith", "gateway"])
def test_each_distribution_has_its_changelogs_newest_version(project):
    newest = re.search(r"^## (\d\S*)", (project / "CHANGELOG.md").read_text("utf-8"), re.M)[1]
    settings = tomllib.loads((project / "pyproject.toml").read_text("utf-8"))
    assert settings["project"]["version"] == newest
