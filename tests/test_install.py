"""The project as a user gets it: installed far from the checkout, or built in a fresh clone."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from support.manual import serving
from support.specs import ROOT
from support.tutorial import Reader

pytestmark = pytest.mark.slow

PINNED = {"PIP_CONSTRAINT": (ROOT / "tests/constraints.txt").as_uri()}
STRANGERS = """\
import importlib.util, library_wire.strategies
names = "generator templates gateway tests pinecall_gateway pinecall_wire aiohttp".split()
print([*filter(importlib.util.find_spec, names)])
"""
CALL = """\
from pinecall_gateway import ServedGateway, fold

with ServedGateway() as served:
    served.gateway.connect("clinic")
    print(fold(served.gateway.ring("clinic").log).status)
"""


def run(*command, cwd):
    # Inside a git hook or a make run, these would point the command back at the checkout.
    ours = ("GIT_", "MAKE", "PYTHONPATH", "VENV")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    env["PIP_COMPILE"] = "false"  # Compiling every module takes longer than installing it.
    env |= PINNED
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def clone(tmp_path):
    """A repository of the work tree as it is now, so that builds leave the real one clean."""
    folder = tmp_path / "clone"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for path in listed.split("\0"):
        if (ROOT / path).is_file():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / path, folder / path)
    commit_all(folder)
    return folder


def commit_all(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in ("init -b main", "add .", "commit --no-gpg-sign -m Snapshot"):
        run("git", *identity, *arguments.split(), cwd=folder)


def empty_environment(home):
    """Its folder of commands, and a pip that installs there."""
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=home)
    tools = home / "env/bin"
    return tools, (sys.executable, "-m", "pip", "--python", tools / "python")


def requirement(source, clone, folder, home):
    """What to give pip, for the distribution in this folder of the clone."""
    if source == "git":
        # After an extra, older pips take only a URL that has a host. Git passes over it.
        return f"git+file://localhost{clone}" + (f"#subdirectory={folder}" if folder else "")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", clone / folder, cwd=home)
    (wheel,) = home.glob("*.whl")
    return wheel.as_uri()


def files(folder):
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in found if path.is_file()}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_of_wiresmith_follows_the_tutorial(source, clone, tmp_path):
    tools = tmp_path / "env/bin"
    reader = Reader(tmp_path, tools)
    reader.env |= PINNED | {"PIP_COMPILE": "false"}
    sources = files(clone / "generator") | {f"templates/{p}" for p in files(clone / "templates")}
    reader.install(f"wiresmith[site] @ {requirement(source, clone, '', tmp_path)}")
    shutil.rmtree(clone)

    (installed,) = tmp_path.glob("env/lib/*/site-packages/wiresmith")
    assert files(installed) == sources
    # Both installs hold the same files, so one tries the other commands.
    reader.follow(installs=source == "wheel")
    if source == "wheel":
        reader.run("wiresmith fuzz --examples 5 -- wiresmith mock --stdio")
        run(tools / "wiresmith", "import", ROOT / "generated/asyncapi/asyncapi.json", cwd=tmp_path)
        run(tools / "wiresmith", "generate", "--check", cwd=ROOT)
        assert run(tools / "python", "-c", STRANGERS, cwd=tmp_path) == "[]\n"
    assert [*(tmp_path / "env").rglob("*pinecall*")] == []


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_gateway_installs_alone_and_serves_a_call(source, clone, tmp_path):
    tools, pip = empty_environment(tmp_path)
    run(*pip, "install", requirement(source, clone, "gateway", tmp_path), cwd=clone)
    shutil.rmtree(clone)

    installed = run(*pip, "list", "--format=freeze", cwd=tmp_path).split()
    assert len(installed) <= 16
    assert [each for each in installed if each.startswith(("black", "wiresmith"))] == []
    assert run(tools / "python", "-c", CALL, cwd=tmp_path) == "active\n"
    command = tools / "pinecall-gateway"
    with serving(f"'{command}' serve --quiet", tmp_path) as (_, terminal):
        url, key = terminal["env"]["URL"], terminal["env"]["KEY"]
        assert "\nok " in run(command, "conform", url, f"--key={key}", cwd=tmp_path)


@pytest.mark.parametrize("flags", [["--wheel"], []], ids=["direct", "through an sdist"])
def test_the_gateways_wheel_holds_every_module(flags, clone, tmp_path):
    (clone / "gateway/new/deeper").mkdir(parents=True)
    for package in ("new", "new/deeper"):
        (clone / "gateway" / package / "__init__.py").touch()
    folders = {"pinecall_gateway": "gateway", "pinecall_wire": "generated/python/pinecall_wire"}
    expected = {
        f"{package}/{file.relative_to(clone / folder).as_posix()}"
        for package, folder in folders.items()
        for file in (clone / folder).rglob("*.*")
        if file.suffix in (".py", ".typed")
    } - {"pinecall_gateway/setup.py"}

    run(sys.executable, "-m", "build", *flags, "--outdir", tmp_path, "gateway", cwd=clone)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
    assert run("git", "status", "--porcelain", cwd=clone) == "?? gateway/new/\n"


def test_the_generated_package_installs_alone_or_is_vendored(tmp_path):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    tools, project = tmp_path / "env/bin", tmp_path / "library"
    run(sys.executable, "-m", "wiresmith", "init", "library", cwd=tmp_path)
    run(sys.executable, "-m", "wiresmith", "generate", cwd=project)
    commit_all(project)
    manual = (ROOT / "docs/python.md").read_text("utf-8")
    script = "".join(re.findall(r"^```sh\n(.*?)^```", manual, re.M | re.S))
    run("bash", "-ec", f"source '{tools}/activate'\n{script}", cwd=project)
    assert "\nRequires: pydantic\n" in run(tools / "pip", "show", "library-wire", cwd=project)
    use = "from library_wire import *; print(encode(BookReturn(loan='a')))"
    assert run(tools / "python", "-c", use, cwd=tmp_path) == '{"loan":"a"}\n'
    assert run("git", "status", "--porcelain", "generated", cwd=project) == ""


def test_the_pre_commit_hooks_run_once_for_a_commit_and_can_stop_it(clone, tmp_path):
    project = tmp_path / "project"
    run(sys.executable, "-m", "wiresmith", "init", project, cwd=tmp_path)
    run(sys.executable, "-m", "wiresmith", "generate", cwd=project)
    head = run("git", "rev-parse", "HEAD", cwd=clone).strip()
    manual = (ROOT / "docs/generating.md").read_text("utf-8")
    config = re.search(r"^```yaml\n(.*?)^```", manual, re.M | re.S)[1]
    config = config.replace("PATH_OR_GIT_URL_OF_WIRESMITH", str(clone))
    (project / ".pre-commit-config.yaml").write_text(config.replace("A_COMMIT_OF_IT", f"'{head}'"))
    commit_all(project)
    home = f"export PRE_COMMIT_HOME='{tmp_path}/hooks'"
    pre_commit = f"{home}; '{sys.executable}' -m pre_commit"
    stages = "-t pre-commit -t commit-msg -t post-checkout"
    run("bash", "-c", f"{pre_commit} install {stages}", cwd=project)
    git = f"{home}; git -c user.name=test -c user.email=test@example.com"
    committed = run("bash", "-c", f"{git} commit --allow-empty -m Empty 2>&1", cwd=project)
    assert committed.count("Passed") == 2
    assert "Passed" not in run("bash", "-c", f"{git} switch -c topic 2>&1", cwd=project)

    loans = project / "spec/loans.yaml"
    loans.write_text(loans.read_text().replace("maximum: 60", "maximum: 30"))
    output = run("bash", "-c", f"{git} commit -am Shorten 2>&1; [ $? = 1 ]", cwd=project)
    assert "out of date" in output and "limit-tightened" in output


def test_make_rebuilds_a_deleted_output(clone):
    shutil.rmtree(clone / "generated")
    run("make", "generate", f"PYTHON={sys.executable}", cwd=clone)
    assert run("git", "status", "--porcelain", cwd=clone) == ""
    assert run(clone / ".venv/bin/python", "-c", CALL, cwd=clone) == "active\n"
    assert "served_gateway" in run(clone / ".venv/bin/pytest", "--fixtures", "spec", cwd=clone)
