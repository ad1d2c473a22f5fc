"""The npm package, judged by package managers, linters of packages, Node and the compiler."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from support.node import (
    CONNECTIONS,
    ESBUILD,
    MODULES,
    all_specs,
    ask,
    compiled,
    needs,
    node,
    write,
)
from support.specs import ROOT, load_text, pinecall_spec
from wiresmith.commands.cli import main
from wiresmith.errors import WiresmithError
from wiresmith.targets.target import Package
from wiresmith.targets.typescript import emit

BIN = MODULES / ".bin"
ODD = 'a "b"\n*/ """ <script> {{ x }} ${y} `z` \\ \u2028'
SETTINGS = """
[package]
license = "MIT"
repository = "https://github.com/acme/notes"
authors = ["Acme", "Acme Labs"]
header = "Copyright Acme"

[targets.typescript]
name = "@acme/notes"
"""
APP = """
import { COMMANDS, type AnyCommand } from "@acme/notes";
import { Client } from "@acme/notes/client";
import { decodeCommand, schemas } from "@acme/notes/codec";
import { Server } from "@acme/notes/server";

const ping: AnyCommand = decodeCommand('{"type":"ping","agent":"a","call":null,"data":{}}');
const { success } = schemas.Channel.safeParse("pigeon");
console.log(COMMANDS[ping.type].lands_as.join(), success, typeof Client, typeof Server);
// @ts-expect-error
ping.nothing;
"""


def manifest(version="1.0.0", **settings):
    spec = load_text(f"protocol: {{name: My.Notes, version: {json.dumps(version)}}}")
    return json.loads(emit(spec, Package(**settings))["package.json"])


def block(readme, language):
    return re.search(rf"^```{language}\n(.*?)^```$", readme, re.M | re.S)[1]


def run(*command, cwd):
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "npm_config_ignore_scripts": "true"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("stated", "written"),
    [
        *((each, each) for each in ("1.2.3", "1.0.0-rc.1", "1.0.0-0a.0", "1.0.0-a+b.01")),
        ("1.2", "1.2.0"),
        ("v3", "3.0.0"),
        ("1.2-beta", "1.2.0-beta"),
        ("2025-11-25", "0.0.0-v2025-11-25"),
        ("1.0.0-01", "0.0.0-v1-0-0-01"),
        ("1.02", "0.0.0-v1-02"),
        ("1.2.3.4", "0.0.0-v1-2-3-4"),
        ("spring", "0.0.0-vspring"),
    ],
)
def test_the_version_is_semantic(stated, written):
    assert manifest(stated)["version"] == written


def test_by_default_it_has_the_protocols_name_no_metadata_and_no_scripts():
    found = manifest()
    assert found["name"] == "my-notes-wire"
    assert not found.keys() & {"scripts", "license", "author", "contributors", "repository"}


@pytest.mark.parametrize(("transport", "has_pipes"), [("websocket", False), ("lines", True)])
def test_it_holds_just_the_modules_that_it_imports(transport, has_pipes):
    protocol = f"protocol: {{name: a, version: 1.0.0, connection: {{transport: {transport}}}}}"
    files = emit(load_text(protocol))
    code = "".join(text for path, text in files.items() if path.endswith(".js"))
    imported = set(re.findall(r'from "\./(?:runtime/)?(\w+)\.js"', code)) - {"codec"}
    assert imported == set(re.findall(r"runtime/(\w+)\.js", " ".join(files)))
    assert ("pipes" in imported, "spawn" in files["client.d.ts"]) == (has_pipes, has_pipes)


def test_settings_stay_text():
    found = manifest(license=ODD, authors=(ODD, "b"), repository=f"https://a/{ODD}")
    assert (found["license"], found["author"], found["contributors"]) == (ODD, ODD, ["b"])
    assert found["homepage"] == f"https://a/{ODD}"


@pytest.mark.parametrize(
    "name", ["Notes", "a b", "a\n", "@acme", "a/b", "@a/b/c", "@/b", ".a", "é", "zod", "a" * 215]
)
def test_a_bad_name_is_refused(name):
    with pytest.raises(WiresmithError, match=r"the setting name = .* of an npm package"):
        manifest(name=name)


def test_the_readme_names_the_registry_only_for_a_chosen_name():
    readme = emit(pinecall_spec(), Package(name="@acme/notes"))["README.md"]
    assert block(readme, "sh") == "npm install @acme/notes\n"
    assert "pinecall-wire" not in block(emit(pinecall_spec())["README.md"], "sh")


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    odd = f"events: {{say: {{fields: {{text: string}}, examples: [{{text: {json.dumps(ODD)}}}]}}}}"
    specs = [*all_specs().values(), *map(load_text, (*CONNECTIONS.values(), odd))]
    return compiled(specs, tmp_path_factory.mktemp("varied"))


@needs("zod")
@pytest.mark.slow
def test_each_readmes_example_runs(varied):
    printed = []
    for folder in varied:
        if "```js" in (readme := (folder / "README.md").read_text("utf-8")):
            (folder / "example.js").write_text(block(readme, "js"), "utf-8")
            printed.append(json.loads(node(folder / "example.js").split("\n")[-2]))
    assert len(printed) > len(varied) / 2
    assert printed[-1]["data"] == {"text": ODD}


@needs("typescript")
@pytest.mark.slow
def test_the_declarations_name_what_the_javascript_has(varied):
    names = ("index", "codec", "client", "server", "zod")
    found = ask("exports.js", [str(folder / name) for folder in varied for name in names])
    assert "Client.prototype.callClaim" in found[2]["declared"]
    for each in found:
        assert each["declared"] == each["defined"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Pinecall's spec under other settings, generated and packed as the manual says."""
    root = tmp_path_factory.mktemp("project")
    (root / "wiresmith.toml").write_text(SETTINGS)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        assert main(["generate", "--spec", str(ROOT / "spec"), "--only", "typescript"]) == 0
    run("npm", "pack", "./generated/typescript", cwd=root)
    (archive,) = root.glob("acme-notes-*.tgz")
    archive.rename(root / "notes.tgz")
    return root


@needs("publint")
@pytest.mark.slow
def test_publint_and_arethetypeswrong_find_nothing(project):
    assert "All good" in run("publint", "--strict", "notes.tgz", cwd=project)
    assert "@acme/notes/server" in run("attw", "--pack", ".", cwd=project / "generated/typescript")


@needs("pnpm")
@needs("yarn")
@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "npm install ./generated/typescript",
        "npm install {project}/generated/typescript",
        "pnpm add ./generated/typescript",
        "pnpm add {project}/generated/typescript",
        "yarn add ./generated/typescript",
        *(f"{add} {{project}}/notes.tgz" for add in ("npm install", "pnpm add", "yarn add")),
    ],
)
def test_it_installs_with_scripts_off_for_node_the_compiler_and_a_bundler(
    project, tmp_path, command
):
    shutil.copytree(project / "generated", tmp_path / "generated")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "app.ts").write_text(APP)
    readme = (project / "generated/typescript/README.md").read_text("utf-8")
    (tmp_path / "example.js").write_text(block(readme, "js"), "utf-8")
    arguments = [each.format(project=project) for each in command.split()]
    if command.startswith("yarn"):
        # It has a registry of its own, and knows an archive in its cache by the version alone.
        registry = run("npm", "config", "get", "registry", cwd=tmp_path).strip()
        arguments += ["--registry", registry, "--cache-folder", tmp_path / ".cache"]
    run(*arguments, "--ignore-scripts", cwd=tmp_path)
    run("tsc", "--strict", "--module", "nodenext", "--skipDefaultLibCheck", "app.ts", cwd=tmp_path)
    run(ESBUILD, "app.ts", "--bundle", "--outfile=bundle.js", cwd=tmp_path)
    for each in ("app.js", "bundle.js"):
        printed = node("--disallow-code-generation-from-strings", tmp_path / each)
        assert printed == "pong false function function\n"
    assert "agent.registered" in node(tmp_path / "example.js")


@needs("pnpm")
@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "pnpm add ./generated/typescript",
        "pnpm add file:{project}/generated/typescript",
        "npm install --install-links {project}/generated/typescript",
    ],
)
def test_its_zod_schemas_use_the_programs_own_zod(project, tmp_path, command):
    shutil.copytree(project / "generated", tmp_path / "generated")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "app.ts").write_text("""
        import { schemas } from "@acme/notes/zod";
        import { z } from "zod";
        const { error } = z.object({ by: z.array(schemas.Channel) }).safeParse({ by: ["pigeon"] });
        console.log(error?.issues[0].path.join());
    """)
    zod = json.loads((MODULES / "zod/package.json").read_text("utf-8"))["version"]
    run(*(each.format(project=project) for each in command.split()), f"zod@{zod}", cwd=tmp_path)
    run("tsc", "--strict", "--module", "nodenext", "--skipDefaultLibCheck", "app.ts", cwd=tmp_path)
    assert node(tmp_path / "app.js") == "by,0\n"


@needs("ws")
def test_a_linked_folder_connects_with_the_programs_own_ws(tmp_path):
    (modules := tmp_path / "app/node_modules").mkdir(parents=True)
    (modules / "wire").symlink_to(write(load_text(""), tmp_path / "package"))
    (modules / "ws").symlink_to(MODULES / "ws")
    (tmp_path / "app/app.mjs").write_text("""
        import { Client } from "wire/client";
        import { WebSocketServer } from "ws";
        const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }, async () => {
          await (await Client.connect(`ws://127.0.0.1:${server.address().port}`)).close();
          server.close();
        }).on("connection", () => console.log("connected"));
    """)
    assert node(tmp_path / "app/app.mjs") == "connected\n"


@needs("zod")
@pytest.mark.slow
def test_the_readmes_install_line_and_example_run(tmp_path):
    folder, app = write(pinecall_spec(), tmp_path / "package"), tmp_path / "app"
    readme = (folder / "README.md").read_text("utf-8")
    app.mkdir()
    (app / "package.json").write_text("{}")
    (app / "example.mjs").write_text(block(readme, "js"), "utf-8")
    run(*shlex.split(block(readme, "sh").replace("FOLDER", "../package")), cwd=app)
    assert "agent.registered" in node(app / "example.mjs")
