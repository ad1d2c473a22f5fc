"""The calls that the site shows are tried on the generated clients."""

import ast
import asyncio
import importlib
import json
import re
import sys
import textwrap

import pytest

from support.checkers import output
from support.layouts import FLAT, RPC
from support.node import MODULES, hostile_spec, needs, node
from support.specs import ROOT, import_package, load_text, pinecall_spec
from wiresmith.loader import load_spec
from wiresmith.targets import docs, python, typescript
from wiresmith.targets.python.names import package_name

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
            rooms: {a: {kind: suite, view: "\\n```"}, b: {kind: single}}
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
    "rpc": lambda: load_text(RPC),
    "flat": lambda: load_text(FLAT),
    "formats": lambda: load_text(FORMATS),
    "hostile": hostile_spec,
}
TAB = r'=== "{}"\n\n    ```\w+\n(.*?)\n    ```$\n*'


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


class Recorder:
    def __init__(self):
        self.sent = asyncio.Queue()

    async def send(self, text):
        self.sent.put_nowait(json.loads(text))

    async def __aiter__(self):
        yield await asyncio.Future()


@pytest.mark.parametrize("name", ["pinecall", pytest.param("others", marks=pytest.mark.slow)])
def test_each_python_call_sends_its_frame(name, tmp_path, monkeypatch):
    async def sent(client_class, source):
        socket = Recorder()
        async with client_class(socket) as client:
            code = compile(source, "snippet", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            call = asyncio.create_task(eval(code, {"client": client}))
            frame = asyncio.create_task(socket.sent.get())
            await asyncio.wait([call, frame], return_when=asyncio.FIRST_COMPLETED)
            if not call.cancel():
                call.result()
            return await frame

    for each in [name] if name in SPECS else list(SPECS)[1:]:
        spec = SPECS[each]()
        package = package_name(spec.protocol)
        if each != "pinecall":
            wire = import_package(spec, tmp_path / each)
            monkeypatch.setitem(sys.modules, package, wire)
            package = wire.__name__
        client_class = importlib.import_module(f"{package}.client").Client
        for frame, source, _ in tabs(spec):
            assert said(spec, asyncio.run(sent(client_class, source))) == said(spec, frame), source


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
