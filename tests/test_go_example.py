"""The Go example compiles, and reads and writes back each valid vector."""

import json
import os
import shutil
import subprocess

import pytest

from support.layouts import FLAT, RPC
from support.model_json import Reader, model_of
from support.node import HOSTILE
from support.specs import ROOT, load_text
from wiresmith.errors import WiresmithError
from wiresmith.loader import load_spec
from wiresmith.targets.table import render
from wiresmith.targets.target import Package

PACKAGE = Package(name="example.com/wire", header="Acme", templates=ROOT / "examples/go")
FOLDERS = {each.parent.name: each for each in sorted(ROOT.glob("examples/*/spec"))}
FOLDERS |= {"pinecall": ROOT / "spec", "stored": ROOT / "tests/stored/model-1/spec"}
TEXTS = {"odd": HOSTILE, "flat": FLAT, "rpc": RPC}
BY_TOPIC = "kafka"

needs_go = pytest.mark.skipif(
    not shutil.which("go") and not os.environ.get("WIRESMITH_REQUIRE_GO"), reason="it needs Go"
)


def run(*command, **options):
    offline = os.environ | {"GOPROXY": "off", "GOFLAGS": "-buildvcs=false", "CGO_ENABLED": "0"}
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=300, env=offline, **options
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr[:4000]
    return done.stdout


def build(spec, folder):
    for path, text in render(spec, ["go"], {"go": PACKAGE})["go"].items():
        (folder / path).write_text(text, "utf-8")
    shutil.copytree(ROOT / "tests/go", folder / "echo")
    run("go", "build", "-o", "program", "./echo", cwd=folder)
    return folder / "program"


def echoes(program, direction, texts):
    printed = run(program, direction, input="\n".join(map(json.dumps, texts)))
    return list(map(json.loads, printed.split("\n")[:-1]))


def exact(text):
    """Python holds that True == 1, so booleans are marked."""

    def marked(value):
        if isinstance(value, dict):
            return {key: marked(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(marked, value))
        return (value,) if isinstance(value, bool) else value

    return marked(json.loads(text))


def assert_passes_the_vectors(spec, program):
    """Gives the numbers of valid vectors, of invalid ones, and of those that were refused."""
    model, vectors = model_of(spec), render(spec, ["vectors"])["vectors"]
    reader, valid, invalid, refused = Reader(model), 0, 0, 0
    for direction in ("event", "command"):
        names = {m["type"]: m["identifier"].replace("_", "") for m in model[f"{direction}s"]}
        lines = list(map(json.loads, vectors[f"{direction}s.jsonl"].splitlines()))
        results = echoes(program, direction, [line["text"] for line in lines])
        for line, result in zip(lines, results, strict=True):
            if line["valid"]:
                valid += 1
                assert result.get("member", "").lower() == names[line["type"]], (line, result)
                _, frame = reader.frame(direction, json.loads(line["text"]))
                assert exact(result["text"]) == exact(json.dumps(frame)), line
            else:
                invalid, refused = invalid + 1, refused + ("error" in result)
    return valid, invalid, refused


@needs_go
@pytest.mark.slow
@pytest.mark.parametrize("name", [each for each in [*FOLDERS, *TEXTS] if each != BY_TOPIC])
def test_it_is_clean_go_and_passes_the_vectors(name, tmp_path):
    spec = load_text(TEXTS[name]) if name in TEXTS else load_spec(FOLDERS[name])
    program = build(spec, tmp_path)
    assert run("gofmt", "-d", ".", cwd=tmp_path) == ""
    run("go", "vet", ".", cwd=tmp_path)
    valid, invalid, refused = assert_passes_the_vectors(spec, program)
    # It checks no limits, but types alone catch most faults.
    assert valid > 10 and refused > 0.8 * invalid


@needs_go
@pytest.mark.slow
def test_it_reads_what_an_older_or_a_newer_peer_sends(tmp_path):
    program = build(load_spec(FOLDERS["stored"]), tmp_path)

    def frame(method, **params):
        return json.dumps({"jsonrpc": "2.0", "method": method, "params": params})

    def echo(direction, text):
        (result,) = echoes(program, direction, [text])
        return result.get("error") or json.loads(result["text"])["params"]

    newer = {"mood": "new", "of": "t", "parts": [{"kind": "video"}], "more": [2**70, None]}
    assert echo("event", frame("value changed", **newer)) == newer
    assert echo("event", frame("unheard of", a=1)) == {"a": 1}
    older = {"mood": "calm", "for": "t", "parts": [], "waitMs": None}
    assert echo("event", frame("value changed", **older)) == {
        "mood": "calm",
        "of": "t",
        "parts": [],
    }
    assert echo("event", frame("over", Of="t")) == "params: of: it is missing"
    assert echo("command", frame("stop", of="t", more=1)) == "params: a key is unknown"


def test_it_says_that_it_cannot_tell_messages_by_topic():
    with pytest.raises(WiresmithError, match=r"types.go.jinja:\d+: .* topics, as order.placed"):
        render(load_spec(FOLDERS[BY_TOPIC]), ["go"], {"go": PACKAGE})
