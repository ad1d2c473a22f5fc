import re
from pathlib import Path

import pytest

from support.repositories import Repository, painting, write
from support.specs import HEADER, ROOT
from wiresmith.commands.cli import main
from wiresmith.commands.settings import Parser, find_settings

FORMS = {
    "wiresmith.toml": 'spec = "wire"\n[generate]\nonly = ["schema"]\n',
    "pyproject.toml": '[tool.wiresmith]\nspec = "wire"\ngenerate.only = "schema"\n',
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    write(tmp_path / "wire/a.yaml", painting())
    (tmp_path / "deep/down").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def targets(folder):
    return sorted(each.name for each in folder.iterdir())


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("start", [".", "deep/down"])
def test_the_same_run_from_any_folder(project, monkeypatch, name, start):
    (project / name).write_text(FORMS[name], encoding="utf-8-sig", newline="\r\n")
    write(project / "deep/pyproject.toml", "[another tool's, and broken")
    monkeypatch.chdir(start)
    assert main(["generate"]) == 0
    assert targets(project / "generated") == ["schema"]


def test_a_flag_replaces_its_setting_and_is_relative_to_the_working_folder(project, monkeypatch):
    write(project / "wiresmith.toml", FORMS["wiresmith.toml"] + 'out = "elsewhere"\n')
    monkeypatch.chdir("deep")
    assert main(["generate", "--only", "docs", "--out", "generated"]) == 0
    assert targets(project / "deep/generated") == ["docs"]


def test_a_switch_can_be_turned_off(project):
    write(project / "wiresmith.toml", 'spec = "wire"\n[validate]\ncommands = true\n')
    write(project / "frames", '{"type": "paint", "data": {"color": "red"}}')
    assert main(["validate", "frames"]) == 0
    assert main(["validate", "--no-commands", "frames"]) == 1


def test_a_baseline_is_a_ref_or_a_folder_beside_the_file(project, monkeypatch, capsys):
    repository = Repository.create(project / "repository", painting("red, blue"))
    repository.git("tag", "v1")
    repository.write(painting("red"))
    repository.write(painting("red, green"), "old/wire.yaml")
    repository.write('[breaking]\nagainst = ["v1", "old"]\n', "wiresmith.toml")
    monkeypatch.chdir(repository.path / "spec")
    assert main(["breaking"]) == 1
    assert {"blue", "green"} <= set(re.findall(r"\w+", capsys.readouterr().out))
    repository.write(painting("red"), "same/wire.yaml")
    assert main(["breaking", "--against", "../same"]) == 0


def test_the_search_ends_at_the_top_of_a_repository(project):
    write(project / "wiresmith.toml", "")
    assert find_settings(project / "deep/down")
    (project / "deep/.git").touch()
    assert not find_settings(project / "deep/down")


def test_a_project_started_inside_another_is_its_own(project, monkeypatch):
    write(project / "wiresmith.toml", FORMS["wiresmith.toml"])
    assert main(["init", "inner"]) == 0
    monkeypatch.chdir("inner")
    assert main(["generate", "--only", "schema"]) == 0
    assert Path("generated/schema/events/book.borrowed.json").exists()


def test_a_new_flag_is_a_setting(project):
    command = Parser()
    command.add_argument("--max-port", type=int, default=1)
    command.add_argument("--log", type=Path)
    write(project / "deep/wiresmith.toml", '[new]\nmax-port = 80\nlog = "a"')
    defaults = find_settings(project / "deep").defaults({"new": command}, "new")
    assert defaults == {"max_port": 80, "log": Path("deep/a")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('# spek\nspek = "a"', "2:1: unknown key 'spek'; did you mean 'spec'?"),
        ("[generat]", "1:2: unknown key 'generat'; did you mean 'generate'?"),
        (
            "[site]\nzzz = 1",
            "2:1: unknown key 'zzz'; the keys here are: spec, channel, swap, events",
        ),
        ('out = "a"', "1:1: 'out' belongs under [generate] or [site]"),
        ('[breaking]\naccept = "all"', "2:1: --accept is for a single run"),
        ("[generate]\nreplace = true", "2:1: --replace is for a single run"),
        ("generate = {watch = true}", "1:13: --watch is for a single run"),
        ('[site]\nout = "a"\n[generate]\n  out = 1', "4:3: out: write text in quotes"),
        ('[generate]\nonly = [\n"doc",\n]', "2:1: only: unknown target 'doc'; did you mean"),
        ("[generate]\nonly = []", "2:1: only: the list is empty"),
        ('[validate]\ncommands = "no"', "2:1: commands: write true or false"),
        ('[breaking]\nformat = "xml"', "2:1: format: 'xml' is not one of text"),
        ('spec = ""', "1:1: spec: it is empty"),
        ('spec = "\\u0000"', "1:1: spec: it holds a null character"),
        ("generate = 1", "1:1: generate: write a table, [generate]"),
        ("[tool.wiresmith]", "1:2: only pyproject.toml has [tool.wiresmith]"),
        ("\nspec = wire", "2:8: invalid TOML"),
        ('spec = "wire', "1:13: invalid TOML"),
        pytest.param("a = " + "[" * 5000, "1:5005: invalid TOML", id="deep"),
        ('spec = "año"', "1:10: save the file as UTF-8"),
    ],
)
def test_mistakes_are_located(project, capsys, text, message):
    (project / "wiresmith.toml").write_text(text, encoding="cp1252")
    assert main(["generate"]) == 2
    assert capsys.readouterr().err.startswith(f"wiresmith.toml:{message}")


def test_a_mistake_in_pyproject_and_settings_in_both_files(project, capsys):
    write(project / "pyproject.toml", '[tool.other]\nhost = 1\n[tool.wiresmith]\nhost = "a.b"')
    assert main(["generate"]) == 2
    hint = "pyproject.toml:4:1: 'host' belongs under [tool.wiresmith.mock]\n"
    assert capsys.readouterr().err == hint
    write(project / "wiresmith.toml", "")
    assert main(["generate"]) == 2
    assert "keep them in one" in capsys.readouterr().err


def test_the_manuals_example(project):
    manual = (ROOT / "docs/generating.md").read_text("utf-8")
    write(project / "wiresmith.toml", re.search(r"^```toml\n(.*?)^```", manual, re.M | re.S)[1])
    write(project / "protocol/a.yaml", HEADER)
    assert main(["generate"]) == 0
    assert targets(project / "sdk/wire") == ["schema", "typescript"]
