import html
import re
from dataclasses import replace
from pathlib import Path

import pytest

from support.repositories import painting, write
from support.specs import ROOT
from wiresmith.commands.cli import main
from wiresmith.commands.packages import read_packages
from wiresmith.commands.settings import find_settings
from wiresmith.targets.table import DEFAULT_TARGETS
from wiresmith.targets.target import Package

STORED = (Path(__file__).parent / "released/wiresmith.toml").read_text("utf-8")
FORMS = {
    "wiresmith.toml": STORED,
    "pyproject.toml": "[tool.wiresmith]\n" + re.sub(r"(?m)^\[", "[tool.wiresmith.", STORED),
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for folder in ("wire", "spec"):
        write(tmp_path / folder / "a.yaml", painting())
    write(tmp_path / "art/logo.svg", "<svg/>")
    write(tmp_path / "targets/go/wire.go.jinja", "package wire\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", FORMS)
def test_stored_settings_are_read_the_same_from_a_folder_below(project, monkeypatch, name):
    (project / name).write_text(FORMS[name], encoding="utf-8-sig", newline="\r\n")
    monkeypatch.chdir("art")
    packages = read_packages(find_settings(Path()))
    shared = Package(
        license="MIT",
        repository="https://example.com/acme/notes",
        authors=("Acme", "Acme Labs"),
        header="Copyright Acme\n\nAll rights reserved.\n",
        logo=Path("../art/logo.svg"),
    )
    assert packages["docs"] == shared
    assert packages["python"] == replace(shared, name="acme-notes", license="Apache-2.0")
    assert packages["typescript"] == replace(shared, name="@acme/notes", header=None)
    assert packages["go"] == replace(shared, templates=Path("../targets/go"))


def test_a_changed_header_makes_the_output_stale(project):
    command = ["generate", "--only", "typescript"]
    for owner in ("Acme", "Other"):
        write(project / "wiresmith.toml", f'package.header = "Copyright {owner}"')
        assert [main(command + flag) for flag in (["--check"], [], ["--check"])] == [1, 0, 0]
        text = (project / "generated/typescript/codec.js").read_text("utf-8")
        assert text.startswith(f"// Copyright {owner}\n\n// Generated")


def test_a_table_switches_a_target_on_and_only_chooses_among_all(project):
    def written(folder, *flags):
        assert main(["generate", "--out", folder, *flags]) == 0
        return {each.name for each in (project / folder).iterdir()}

    settings = 'package.header = "Acme"\n[targets.vectors]\n[targets.go]\ntemplates = "targets/go"'
    write(project / "wiresmith.toml", settings)
    assert written("all") == {*DEFAULT_TARGETS, "vectors", "go"}
    assert written("some", "--only", "go,model") == {"go", "model"}
    assert (project / "some/go/wire.go").read_text("utf-8") == "// Acme\n\npackage wire\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[packages]", "1:2: unknown key 'packages'; did you mean 'package'?"),
        ('[package]\nlicence = "MIT"', "2:1: unknown key 'licence'; did you mean 'license'?"),
        ('[package]\nname = "a"', "2:1: 'name' belongs under [targets.NAME]"),
        ('package = "a"', "1:1: package: write a table, [package]"),
        ('targets = ["python"]', "1:1: targets: write a table, [targets]"),
        ("[targets]\npython = true", "2:1: python: write a table, [targets.python]"),
        ("[targets.pyton]", "1:10: unknown target 'pyton'; did you mean 'python'?"),
        ("[targets.python]\nname = 1", "2:1: name: write text in quotes"),
        ('[package]\nauthors = [{name = "a"}]', "2:1: authors: write text in quotes"),
        ('[package]\nheader = "\\u0000"', "2:1: header: it holds a null character"),
        ('[package]\nrepository = "javascript:a()"', "2:1: repository: write the address"),
        ('[package]\nrepository = "https://"', "2:1: repository: write the address"),
        ('[package]\nrepository = "https://a:b@example.com/c"', "2:1: repository: write the"),
        ('[package]\nlogo = "art"', "2:1: logo: there is no file 'art'"),
        ('[targets.go]\ntemplates = "go"', "2:1: templates: there is no folder 'go'"),
        ('[targets.go]\ntemplates = ""', "2:1: templates: it is empty"),
        ('[targets.docs]\ntemplates = "art"', "2:1: docs is built in"),
        *(
            (f'[targets."{name}"]\ntemplates = "art"', f"1:11: '{name}' cannot name a target's")
            for name in ("../up", "a/b", "..", "Python", "aux", "a,b", "x" * 65)
        ),
    ],
)
@pytest.mark.parametrize("command", ["generate", "site"])
def test_mistakes_are_located(project, capsys, command, text, message):
    write(project / "wiresmith.toml", text)
    assert main([command]) == 2
    assert capsys.readouterr().err.startswith(f"wiresmith.toml:{message}")
    assert not (project / "generated").exists()


@pytest.mark.slow
def test_the_site_installs_the_clients_from_where_they_are_generated(project, monkeypatch):
    write(project / "wiresmith.toml", '[generate]\nout = "sdk/my wire"')
    monkeypatch.chdir(project / "spec")
    assert main(["site"]) == 0
    [page] = (project / "build/site").glob("clients/index.html")
    text = html.unescape(re.sub("<[^>]*>", "", page.read_text("utf-8")))
    assert "pip install './sdk/my wire/python[websockets]'" in text
    assert "--install-links './sdk/my wire/typescript' ws" in text
    assert "generated/" not in text


def test_the_manuals_example(project):
    manual = (ROOT / "docs/generating.md").read_text("utf-8")
    write(
        project / "wiresmith.toml",
        re.search(r"^```toml\n(\[package.*?)^```", manual, re.M | re.S)[1],
    )
    assert main(["generate", "--only", "python"]) == 0
    sources = [*(project / "generated/python").rglob("*.py")]
    assert {file.read_text("utf-8").split("\n")[0] for file in sources} == {"# Copyright Acme"}
