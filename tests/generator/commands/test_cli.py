import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from support.specs import HEADER, ROOT
from wiresmith.commands.cli import main
from wiresmith.targets.table import DEFAULT_TARGETS

PING = "events:\n  ping:\n    doc: Un año.\n    fields: {at: {type: integer}}\n"
PONG = "events:\n  pong:\n    fields: {}\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "spec").mkdir()
    (tmp_path / "spec/wire.yaml").write_text(HEADER + PING, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for file in files
        if "__pycache__" not in file.parts
    }


def python(*arguments, stdout=subprocess.PIPE, **environment):
    command, env = [sys.executable, *arguments], {**os.environ, **environment}
    return subprocess.run(command, env=env, stdout=stdout, stderr=subprocess.PIPE, timeout=300)


ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_generates_every_target_and_then_finds_nothing_to_do(project, capsys):
    assert main(["generate"]) == 0
    assert {folder.name for folder in (project / "generated").iterdir()} == set(DEFAULT_TARGETS)
    assert main(["generate", "--check"]) == 0
    capsys.readouterr()
    assert main(["generate", "--only", "schema"]) == 0
    assert capsys.readouterr().out == "generated/schema: 3 unchanged\n"


def test_check_names_what_differs_and_writes_nothing(project, capsys):
    main(["generate", "--only", "schema"])
    before = contents(project / "generated")
    (project / "spec/wire.yaml").write_text(HEADER + PONG)
    assert main(["generate", "--only", "schema", "--check"]) == 1
    assert set(capsys.readouterr().out.splitlines()) >= {
        "generated/schema/event.json: stale",
        "generated/schema/events/ping.json: left over",
        "generated/schema/events/pong.json: missing",
    }
    assert contents(project / "generated") == before


def test_check_makes_no_folder(project):
    assert main(["generate", "--only", "schema", "--check"]) == 1
    assert not (project / "generated").exists()


def test_only_leaves_other_targets_alone(project):
    main(["generate", "--only", "schema, docs"])
    docs = contents(project / "generated/docs")
    (project / "spec/wire.yaml").write_text(HEADER + PONG)
    assert main(["generate", "--only", "schema"]) == 0
    assert docs and contents(project / "generated/docs") == docs
    assert os.listdir(project / "generated/schema/events") == ["pong.json"]


def test_a_bad_spec_leaves_the_output_as_it_was(project, capsys):
    main(["generate", "--only", "schema"])
    before = contents(project / "generated")
    (project / "spec/more.yaml").write_text("shapes:\n  A:\n    type: strng\n")
    assert main(["generate"]) == 2
    assert capsys.readouterr().err.startswith("spec/more.yaml:3:11: unknown type 'strng'")
    assert contents(project / "generated") == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "COMMAND"),
        (["generate", "--only", "doc"], "unknown target 'doc'; did you mean 'docs'?"),
        (["generate", "--only", ""], "unknown target ''"),
        (["generate", "--out", ""], "it is empty"),
        (["generate", "--spec", "nowhere"], "nowhere"),
        (["generate", "--only", "schema", "--out", "spec/wire.yaml"], "Not a directory"),
    ],
)
def test_bad_usage_is_explained(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err


def test_a_notice_is_shown_and_stops_nothing(project, capsys):
    (project / "spec/more.yaml").write_text("shapes:\n  A:\n    enum: {4001: Bad key.}\n")
    assert main(["generate", "--only", "schema"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("spec/more.yaml:3:12: notice: ") and "type: integer" in line


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"wiresmith {version('wiresmith')}\n"


def test_ctrl_c_is_quiet(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("wiresmith.commands.generate.render", interrupt)
    assert main(["generate"]) == 130
    assert capsys.readouterr().err == ""


def test_a_closed_pipe_is_quiet(project):
    reader, writer = os.pipe()
    os.close(reader)
    result = python("-m", "wiresmith", "generate", "--only", "schema", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
    assert (project / "generated/schema/event.json").exists()


def test_output_that_the_terminal_cannot_spell():
    arguments = ["-m", "wiresmith", "generate", "--only", "schema", "--out", "año"]
    screen, terminal = os.openpty()
    result = python(*arguments, stdout=terminal, PYTHONIOENCODING="ascii", PYTHONUTF8="1")
    assert (result.returncode, os.read(screen, 99)) == (0, b"a\\xf1o/schema: 3 written\r\n")
    os.close(screen)
    os.close(terminal)


def test_redirected_output_is_utf8_in_any_locale():
    arguments = ["-m", "wiresmith", "generate", "--only", "schema"]
    options = {"PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "1"}
    assert python(*arguments, "--out", "ñ日", **options).stdout.decode().startswith("ñ日/schema")
    assert "'ñ日'" in python(*arguments, "--spec", "ñ日", **options).stderr.decode()


@pytest.mark.parametrize("arguments", [["--help"], ["generate", "--only", "docs"]])
def test_slow_libraries_are_loaded_only_for_their_target(arguments):
    script = f"import sys, wiresmith.commands.cli as c; print(c.main({arguments}), *sys.modules)"
    status, *loaded = python("-c", script).stdout.decode().splitlines()[-1].split()
    assert status == "0"
    assert not {"black", "datamodel_code_generator", "jsonschema"} & set(loaded)


def test_the_same_bytes_whatever_the_surroundings(project):
    """Another hash seed, locale, working directory, and order of files on the disk."""
    for file in sorted((ROOT / "spec").rglob("*.yaml"), reverse=True):
        copy = project / "elsewhere" / file.relative_to(ROOT / "spec")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes())
    arguments = ["-m", "wiresmith", "generate", "--spec", project / "elsewhere"]
    result = python(*arguments, PYTHONHASHSEED="4821", **ASCII_LOCALE)
    assert (result.returncode, result.stderr) == (0, b"")
    assert main(["generate", "--spec", str(ROOT / "spec"), "--out", "here"]) == 0
    there, here = contents(project / "generated"), contents(project / "here")
    assert len(here) > 100
    assert [path for path in {*here, *there} if here.get(path) != there.get(path)] == []


ODD = "a\x1b[31m\nb"


@pytest.mark.parametrize(
    ("file", "arguments"),
    [
        (f"spec/{ODD}.yaml", ["generate"]),
        (f"{ODD}/x", ["generate", "--spec", ODD]),
        (f"{ODD}/schema", ["generate", "--only", "schema", "--out", ODD]),
        (f"{ODD}/spec/a.yaml", ["init", ODD]),
        ("x", ["generate", "--spec", ODD]),
        ("x", ["generate", "--only", "schema", "--out", ODD]),
        ("x", ["generate", "--only", "schema", "--out", ODD, "--check"]),
        ("x", ["generate", ODD]),
        ("x", ["init", ODD]),
        ("x", ["site", "--mermaid", ODD]),
    ],
)
def test_names_reach_the_terminal_escaped(project, capsys, file, arguments):
    (project / file).parent.mkdir(parents=True, exist_ok=True)
    (project / file).write_text("shapes: {A: {type: strng}}")
    main(arguments)
    said = "".join(capsys.readouterr())
    assert "\x1b" not in said and r"a\x1b[31m\nb" in said


@pytest.mark.parametrize("pattern", [r"^a\nb$", r"(\n", r"\e", r"(?\n)", r"[z-\n]"])
def test_a_pattern_stays_on_its_line(project, capsys, pattern):
    field = f'{{type: string, pattern: "{pattern}", optional: true, default: x}}'
    (project / "spec/more.yaml").write_text(f"shapes: {{A: {{fields: {{a: {field}}}}}}}")
    assert main(["generate"]) == 2
    lines = capsys.readouterr().err.splitlines()
    assert lines and all(line.startswith("spec/more.yaml:1:") for line in lines)
    assert "".join(lines).isprintable()
