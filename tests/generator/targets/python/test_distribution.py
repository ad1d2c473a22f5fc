"""The Python package as it is published: its names, its metadata, its README and its archives."""

import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile

import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt
from packaging.metadata import Metadata

from support.random_specs import load_data, specs
from support.specs import ROOT, import_package, load_text
from wiresmith.errors import WiresmithError
from wiresmith.loader import load_spec
from wiresmith.targets.python import emit
from wiresmith.targets.target import Package

NOTES = """
protocol: {name: notes, version: 1.0.0-rc.1}
events: {noted: {fields: {text: string}}}
"""
AWKWARD = 'A "b" \\ """ */ {{ x }} <script>\x7f é\n\nRequires-Dist: evil\n[x]'
SETTINGS = f"""
[package]
license = "mit or Apache-2.0 with LLVM-exception"
repository = "https://example.com/acme/notes"
authors = ["Acme, Inc.", {json.dumps(AWKWARD)}]
header = {json.dumps(AWKWARD)}

[targets.python]
name = "Acme.Notes"
"""


def project(files):
    return tomllib.loads(files["pyproject.toml"])["project"]


def blocks(readme):
    return [each.content for each in MarkdownIt().parse(readme) if each.type == "fence"]


@pytest.mark.parametrize(
    ("protocol", "name", "distribution", "module"),
    [
        ("name: My.App", None, "my-app-wire", "My_App_wire"),
        ("name: notes, package: jot", None, "jot", "jot"),
        ("name: notes", "acme-notes", "acme-notes", "acme_notes"),
        ("name: notes", "Acme.Notes", "Acme.Notes", "acme_notes"),
        ("name: notes, package: jot", "3m-notes", "3m-notes", "jot"),
    ],
)
def test_the_import_name_follows_the_name_unless_the_spec_has_one(
    protocol, name, distribution, module
):
    files = emit(load_text(f"protocol: {{{protocol}, version: 1}}"), Package(name=name))
    assert project(files)["name"] == distribution
    assert {path.split("/")[0] for path in files} == {module, "pyproject.toml", "README.md"}
    assert blocks(files["README.md"]) == [f"pip install {name or '.'}\n", f"import {module}\n"]


@pytest.mark.parametrize(
    ("version", "installed_as"),
    [("1.0.0-rc.1", "1.0.0rc1"), ("1.2", "1.2"), ('spring "27"', "0+spring.27")],
)
def test_the_distribution_has_a_version_that_pip_reads(version, installed_as):
    spec = load_text(f"protocol: {{name: notes, version: {json.dumps(version)}}}")
    assert project(emit(spec))["version"] == installed_as


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        *(({"name": each}, "only ASCII") for each in ("@a/b", "a b", "a-", "é", "a\n", "a;b")),
        ({"name": "3m-notes"}, "'3m_notes', which must be a Python identifier"),
        ({"name": "class"}, "not a keyword"),
        ({"name": "JSON"}, "would hide"),
        ({"name": "aux"}, "on Windows"),
        ({"name": "a" * 129}, "limit of 128"),
        *(({"license": each}, "SPDX") for each in ("Apache 2", "UNLICENSED", "MIT OR", AWKWARD)),
    ],
)
def test_what_cannot_be_published_is_refused(setting, reason):
    with pytest.raises(WiresmithError, match=f"the setting {next(iter(setting))} = .*{reason}"):
        emit(load_text(NOTES), Package(**setting))


def test_a_package_cannot_depend_on_itself():
    with pytest.raises(WiresmithError, match="a dependency"):
        emit(load_text("protocol: {name: a, version: 1, package: a}"), Package(name="pydantic"))


def assert_the_example_runs(spec, folder):
    wire, printed = import_package(spec, folder), []
    _, example = blocks((folder / "README.md").read_text("utf-8"))
    names = {"print": printed.append}
    exec(re.sub(r"\A(from|import) \w+", rf"\1 {wire.__name__}", example), names)
    if spec.messages["event"] or spec.messages["command"]:
        assert isinstance(printed[0], wire.WireModel)
        return json.loads(names["text"]), json.loads(printed[1])


@pytest.mark.parametrize(
    "folder", sorted(ROOT.glob("examples/*/spec")), ids=lambda each: each.parent.name
)
def test_the_readme_of_each_example_reads_a_frame_and_writes_it_back(folder, tmp_path):
    read, written = assert_the_example_runs(load_spec(folder), tmp_path)
    assert read == written


@pytest.mark.slow
@settings(max_examples=40)
@given(specs())
def test_the_readme_of_any_spec_runs(tmp_path_factory, files):
    assert_the_example_runs(load_data(files), tmp_path_factory.mktemp("wire"))


def test_a_specs_text_stays_text_in_the_readme(tmp_path):
    text = AWKWARD.replace("\x7f", "") + '\n```\n\u2028""'
    noted = {"fields": {"text": "string"}, "examples": [{"text": text}]}
    protocol = {"name": "notes", "version": "<b>*1*</b>"}
    spec = load_text(f"protocol: {json.dumps(protocol)}\nevents: {json.dumps({'noted': noted})}")
    assert assert_the_example_runs(spec, tmp_path)[1]["data"] == {"text": text}
    page = MarkdownIt().render((tmp_path / "README.md").read_text("utf-8"))
    assert "version &lt;b&gt;*1*&lt;/b&gt;." in page


def run(*command, cwd, **variables):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    """Variables that keep pip and uv to a folder, so that neither looks up a made-up name."""
    folder = tmp_path_factory.mktemp("wheels")
    pins = ROOT / "tests/constraints.txt"
    run(sys.executable, "-m", "pip", "download", "-c", pins, "pydantic", "flit_core", cwd=folder)
    pip = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder), "PIP_COMPILE": "false"}
    return pip | {"UV_NO_CACHE": "1", "UV_NO_CONFIG": "1", "UV_OFFLINE": "1"}


def uv(command, offline):
    links = ("--no-index", "--find-links", offline["PIP_FIND_LINKS"])
    return sys.executable, "-m", "uv", *command.split(), *links


@pytest.fixture(scope="module", params=["", SETTINGS], ids=["no settings", "settings"])
def built(request, offline, tmp_path_factory):
    """The package's folder, after a build in place."""
    home = tmp_path_factory.mktemp("project")
    (home / "spec").mkdir()
    (home / "spec/notes.yaml").write_text(NOTES)
    (home / "wiresmith.toml").write_text(request.param, "utf-8")
    run(sys.executable, "-m", "wiresmith", "generate", cwd=home)
    (home / "generated/python/LICENSE").write_text("Ours.\n")
    run(sys.executable, "-m", "build", "generated/python", cwd=home, **offline)
    return home / "generated/python"


@pytest.mark.slow
def test_the_archives_pass_twine_and_leave_the_output_up_to_date(built, offline):
    run(*uv("build --out-dir dist/uv", offline), "--python", sys.executable, cwd=built, **offline)
    archives = [*built.rglob("*.whl"), *built.rglob("*.tar.gz")]
    report = run(sys.executable, "-m", "twine", "check", "--strict", *archives, cwd=built)
    assert report.count("PASSED") == 4
    run(sys.executable, "-m", "wiresmith", "generate", "--check", cwd=built.parents[1])


@pytest.mark.slow
def test_the_wheel_has_the_settings_as_text(built):
    with zipfile.ZipFile(next(built.glob("dist/*.whl"))) as wheel:
        (path,) = (each for each in wheel.namelist() if each.endswith("/METADATA"))
        metadata = Metadata.from_email(wheel.read(path))
        assert any(each.endswith("/py.typed") for each in wheel.namelist())
    assert {each.name for each in metadata.requires_dist} == {
        "pydantic",
        "hypothesis",
        "websockets",
    }
    assert metadata.license_files == ["LICENSE"]
    if (built / "acme_notes").exists():
        assert metadata.license_expression == "MIT OR Apache-2.0 WITH LLVM-exception"
        assert metadata.project_urls == {"Repository": "https://example.com/acme/notes"}
        assert metadata.author == "Acme, Inc., " + " ".join(AWKWARD.split()).replace(
            "\x7f", r"\u007f"
        )
    else:
        assert (metadata.name, metadata.license_expression) == ("notes-wire", None)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["readme", ".", "dist/*.tar.gz", "dist/*.whl"])
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_it_installs_and_the_readmes_example_runs(installer, source, built, offline, tmp_path):
    line, example = blocks((built / "README.md").read_text("utf-8"))
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    python = tmp_path / "env/bin/python"
    if source == "readme":
        wanted = [*line.removeprefix("pip install ").split(), "--find-links", "dist"]
    else:
        wanted = ["."] if source == "." else [*built.glob(source)]
    commands = {
        "pip": (sys.executable, "-m", "pip", "--python", python, "install"),
        "uv": (*uv("pip install", offline), "--python", python),
    }
    run(*commands[installer], *wanted, cwd=built, **offline)
    printed = run(python, "-c", example, cwd=tmp_path)
    assert printed.endswith('\n{"type":"noted","data":{"text":"text"}}\n')


@pytest.mark.slow
def test_the_sites_python_imports_the_package_by_its_name(tmp_path):
    (tmp_path / "spec").mkdir()
    commands = "commands: {note: {fields: {by: Author}}}\nshapes: {Author: {fields: {}}}"
    (tmp_path / "spec/notes.yaml").write_text(NOTES + commands)
    (tmp_path / "wiresmith.toml").write_text(SETTINGS, "utf-8")
    run(sys.executable, "-m", "wiresmith", "site", cwd=tmp_path)
    pages = "".join(each.read_text("utf-8") for each in tmp_path.glob("build/site/**/*.html"))
    assert "from acme_notes import Author" in re.sub("<[^>]*>", "", pages)
