"""The msgspec package as its users meet it: type-checked, linted, built and installed."""

import json
import subprocess
import sys

import pytest

from support.checkers import assert_refuses_marked_lines, mypy
from support.node import HOSTILE, random_files
from support.random_specs import load_data
from support.specs import ROOT, import_package, load_text, pinecall_spec
from support.structs import with_plain_keys
from wiresmith.loader import load_spec
from wiresmith.targets import msgspec

pytestmark = pytest.mark.slow

PROGRAM = """
from mcp_structs import Image, Text, ToolsCall, ToolsCallCommandFrame, ToolsCallResult
from mcp_structs import ResultEventFrame, convert, decode_event, encode

frame = decode_event("")
if frame.method == "notifications/progress":
    print(frame.params.progress + 1)
    print(frame.params.total + 1)  # wrong
elif isinstance(frame, ResultEventFrame):
    for block in convert(frame.result, ToolsCallResult).content:
        if isinstance(block, Text):
            print(block.text.upper())
        elif isinstance(block, Image):
            print(block.text)  # wrong
encode(ToolsCallCommandFrame(id=1, params=ToolsCall(name="clock")))
ToolsCallCommandFrame(id=1.5, params=ToolsCall(name="clock"))  # wrong
ToolsCall()  # wrong
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write(spec, folder, name):
    for path, text in msgspec.emit(spec).items():
        if "/" in path:
            (folder / name).mkdir(exist_ok=True)
            (folder / name / path.split("/")[1]).write_text(text, "utf-8")


def test_it_passes_mypy_and_ruff(tmp_path):
    specs = [pinecall_spec(), load_text(""), load_text(HOSTILE.replace('\\"b":', 'b":'))]
    specs += map(load_spec, sorted(ROOT.glob("examples/*/spec")))
    specs += (load_data(json.loads(with_plain_keys(json.dumps(e)))) for e in random_files()[::2])
    for number, spec in enumerate(specs):
        write(spec, tmp_path, f"package_{number}")
    run(sys.executable, "-m", "mypy", "--strict", ".", cwd=tmp_path)
    rules = "--select", "E,F,W,I,B,UP,SIM,C4", "--ignore", "E501", "--target-version", "py311"
    run(sys.executable, "-m", "ruff", "check", "--isolated", *rules, cwd=tmp_path)


def test_a_type_checker_narrows_by_the_tag(tmp_path):
    write(load_spec(ROOT / "examples/mcp/spec"), tmp_path, "mcp_structs")
    assert_refuses_marked_lines(mypy, PROGRAM, tmp_path)


def test_it_passes_twine_and_runs_with_msgspec_alone(tmp_path):
    settings = '[package]\nlicense = "MIT"\nheader = "Ours"\n[targets.msgspec]\nname = "acme-fast"'
    (tmp_path / "wiresmith.toml").write_text(settings)
    spec = "--spec", ROOT / "examples/mcp/spec"
    run(sys.executable, "-m", "wiresmith", "generate", *spec, "--only", "msgspec", cwd=tmp_path)
    folder = tmp_path / "generated/msgspec"
    run(sys.executable, "-m", "build", cwd=folder)
    run(sys.executable, "-m", "twine", "check", "--strict", *folder.glob("dist/*"), cwd=folder)
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    pip = sys.executable, "-m", "pip", "--python", (python := tmp_path / "env/bin/python")
    pins = "-c", ROOT / "tests/constraints.txt"
    run(*pip, "install", *pins, *folder.glob("dist/*.whl"), cwd=tmp_path)
    installed = json.loads(run(*pip, "list", "--format", "json", cwd=tmp_path))
    assert {each["name"].replace("_", "-") for each in installed} == {"acme-fast", "msgspec"}
    example = (folder / "README.md").read_text("utf-8").split("```python\n")[1].split("```")[0]
    assert json.loads(run(python, "-c", example, cwd=tmp_path).splitlines()[-1])["jsonrpc"] == "2.0"


def package_of(shapes, folder):
    events = {"made": {"fields": {"a": {"type": "S0"}}}}
    document = {"protocol": {"name": "demo", "version": "1"}, "events": events, "shapes": shapes}
    return import_package(load_data({"wire.yaml": document}), folder, "msgspec")


def made(value):
    return json.dumps({"type": "made", "data": {"a": value}}, separators=(",", ":"))


def test_a_chain_of_1200_classes(tmp_path):
    shapes = {
        f"S{n}": {"fields": {"a": {"type": f"S{n + 1}", "optional": True}}} for n in range(1200)
    }
    structs = package_of(shapes | {"S1200": {"fields": {}}}, tmp_path)
    assert structs.encode(structs.decode_event(made({"a": {}}))) == made({"a": {}})


def test_aliases_that_double_at_each_of_40_levels(tmp_path):
    shapes = {f"S{n}": {"type": f"S{n + 1}[] | map<S{n + 1}>"} for n in range(40)}
    structs = package_of(shapes | {"S40": {"type": "integer"}}, tmp_path)
    assert structs.encode(structs.decode_event(made([{"a": []}]))) == made([{"a": []}])


def test_a_deep_frame_of_a_recursive_union_without_a_tag(tmp_path):
    def member(kind):
        return {"fields": {"next": {"type": "S0 | null"}, "kind": {"const": kind}}}

    structs = package_of({"S0": {"type": "A | B"}, "A": member("a"), "B": member("b")}, tmp_path)
    good, bad = None, 5
    for _ in range(190):
        good, bad = ({"next": each, "kind": "b"} for each in (good, bad))
    assert structs.encode(structs.decode_event(made(good))) == made(good)
    with pytest.raises(structs.WireError) as caught:
        structs.decode_event(made(bad))
    assert caught.value.path == ("data", "a", *["next"] * 190)
