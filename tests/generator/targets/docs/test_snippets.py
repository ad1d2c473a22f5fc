"""The calls that the site shows are tried on the generated clients."""

import json
import re
import shutil
import subprocess
import sys
import textwrap

import pytest

from support.checkers import output
from support.layouts import FLAT, RPC
from support.manual import terminal
from support.node import MODULES, hostile_spec, install, needs, node
from support.specs import ROOT, load_text, pinecall_spec
from wiresmith.loader import load_spec
from wiresmith.targets import docs, python, typescript
from wiresmith.targets.python.names import package_name
from wiresmith.traffic.mock.answering import Mock
from wiresmith.traffic.mock.served import ServedMock

FORMATS = """
    protocol: {name: formats, version: 1.0.0}
    commands:
      book:
        open: true
        fields:
          from: {type: string, format: date-time}
          guestIds: {type: "Id[]"}
          rooms: {type: "map<Single | Suite>"}
        examples:
          - from: "2026-01-02T03:04:05Z"
            guestIds: [123e4567-e89b-12d3-a456-426614174000]
            rooms: {a: {kind: suite, view: "\\n```\\u2028."}, b: {kind: single}}
            note: [true, null]
    shapes:
      Id: {type: string, format: uuid}
      Single: {fields: {kind: {const: single}}}
      Suite: {open: true, fields: {kind: {const: suite}}}
    """
SPECS = {
    "pinecall": pinecall_spec,
    **{
        each.parent.name: lambda folder=each: load_spec(folder)
        for each in sorted(ROOT.glob("examples/*/spec"))
    },
    "library": lambda: load_spec(ROOT / "templates" / "init"),
    "rpc": lambda: load_text(RPC),
    "flat": lambda: load_text(FLAT),
    "formats": lambda: load_text(FORMATS),
    "hostile": hostile_spec,
}
OVER_STDIO = ["dap", "lsp", "mcp"]
TAB = r'===!? "{}"\n\n    ```\w+\n(.*?)\n    ```$.*?'


def tabs(spec):
    """Each example as its frame, its Python and its TypeScript."""
    pattern = "".join(map(TAB.format, ("JSON", "Python", "TypeScript")))
    found = re.findall(pattern, "".join(docs.emit(spec, for_site=True).values()), re.S | re.M)
    assert len(found) >= len(spec.messages["command"]) > 0
    return [(json.loads(frame), *map(textwrap.dedent, calls)) for frame, *calls in found]


def said(spec, frame):
    """Without what a client chooses itself: the id, and whether to send an empty payload."""
    if not isinstance(frame, dict):
        return frame
    replies, payload = spec.protocol.replies.get("command"), spec.framings["command"].payload
    chosen = [replies and replies.id, frame.get(payload) == {} and payload]
    return {key: value for key, value in frame.items() if key not in chosen}


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


def run_every_call(spec, language, folder, url=""):
    """Puts the calls into the program of "Using the clients". Gives what that says on stderr."""
    page = docs.emit(spec, for_site=True)["clients.md"]
    program = textwrap.dedent(re.search(f"(?s)```{language}\n(.*?)```", page)[1])
    if language == "python":
        write(folder, python.emit(spec))
        calls = textwrap.indent("\n".join(call for _, call, _ in tabs(spec)), " " * 8).lstrip()
        program = program.replace("...  # Put a command's call here.", calls)
        command = [sys.executable, "app.py"]
    else:
        install(typescript.emit(spec), folder)
        calls = "\n".join(f"{{\n{call}\n}}" for _, _, call in tabs(spec))
        program = program.replace("// Put a command's call here.", calls)
        command = ["node", "app.mjs"]
    if any(each.stream and not each.stream.end for each in spec.messages["command"].values()):
        # Such a loop runs until its reader leaves it.
        program = re.sub(r"(print|console\.log)\(frame\)", "break", program)
    write(folder, {command[1]: program.replace("ws://127.0.0.1:8765", url)})
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=60, **terminal())
    assert done.returncode == 0, done.stderr
    return done.stderr


def assert_sent(spec, received):
    """Each example came, in order. Between them may stand the cancel of a stream that was left."""
    received = (said(spec, each) for each in received)
    for frame, *_ in tabs(spec):
        assert said(spec, frame) in received


in_each_language = pytest.mark.parametrize(
    "language", ["python", pytest.param("typescript", marks=needs("ws"))]
)


@in_each_language
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name == "formats" else pytest.mark.slow)
        for name in SPECS
        if name not in OVER_STDIO
    ],
)
def test_each_call_sends_its_frame_to_the_mock(name, language, tmp_path):
    spec = SPECS[name]()
    with ServedMock(Mock(spec)) as mock:
        run_every_call(spec, language, tmp_path, mock.url)
    assert_sent(spec, mock.received)


@pytest.mark.slow
@in_each_language
@pytest.mark.parametrize("name", OVER_STDIO)
def test_each_call_is_taken_by_the_mock_that_the_program_starts(name, language, tmp_path):
    spec = SPECS[name]()
    shutil.copytree(ROOT / "examples" / name / "spec", tmp_path / "spec")
    traffic = run_every_call(spec, language, tmp_path)
    assert_sent(spec, map(json.loads, re.findall(r"(?m)^1 > (.*)", traffic)))
    assert "1 ! " not in traffic


@pytest.mark.slow
def test_each_python_call_type_checks(tmp_path):
    apps = []
    for name in list(SPECS)[:-1]:
        spec = SPECS[name]()
        package = package_name(spec.protocol)
        write(tmp_path, python.emit(spec))
        calls = (
            f"async def call{number}(client: Client) -> None:\n{textwrap.indent(source, '    ')}\n"
            for number, (_, source, _) in enumerate(tabs(spec))
        )
        apps.append(f"app_{package}.py")
        write(tmp_path, {apps[-1]: f"from {package}.client import Client\n{''.join(calls)}"})
    told = output(tmp_path, sys.executable, "-m", "mypy", "--follow-imports=silent", *apps)
    assert told.startswith("Success"), told


@pytest.mark.slow
@needs("typescript")
def test_each_typescript_call_type_checks(tmp_path):
    for name, make_spec in SPECS.items():
        spec = make_spec()
        calls = (
            f"export async function call{number}(client: Client) {{\n{source}\n}}\n"
            for number, (_, _, source) in enumerate(tabs(spec))
        )
        app = f'import type {{ Client }} from "./client.js";\n{"".join(calls)}'
        write(tmp_path / name, {**typescript.emit(spec), "app.ts": app})
    (tmp_path / "node_modules").symlink_to(MODULES)
    flags = "--strict --noEmit --module nodenext --target es2022 --lib es2022,dom --skipLibCheck"
    apps = (f"{name}/app.ts" for name in SPECS)
    assert node(MODULES / "typescript" / "bin" / "tsc", *flags.split(), *apps, cwd=tmp_path) == ""
