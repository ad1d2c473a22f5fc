"""The quick start of Pinecall's reference, followed as a reader would follow it."""

import json
import shutil
import subprocess

import pytest

from support.manual import blocks, running, serving
from support.node import install, needs
from support.specs import ROOT, pinecall_spec
from wiresmith.targets import typescript

PAGE = ROOT / "generated" / "docs" / "quickstart.md"


def test_its_frame_registers_the_agent(gateway):
    (frame,) = blocks(PAGE, "json")
    app = gateway.connect()
    app.send_frame(frame)
    assert app.received.types == ["agent.registered"]
    assert app.received[0].agent == json.loads(frame)["agent"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("curl"), reason="the quick start needs curl")
@pytest.mark.parametrize("language", ["python", pytest.param("typescript", marks=needs("ws"))])
def test_its_app_prints_what_the_page_shows(language, tmp_path):
    serve, run_python, run_node, play = blocks(PAGE, "sh")
    run = run_python if language == "python" else run_node
    ready, *call = blocks(PAGE, "text")[0].splitlines(keepends=True)
    (tmp_path / run.split()[-1]).write_text(blocks(PAGE, language)[0], "utf-8")
    if language == "typescript":
        install(typescript.emit(pinecall_spec()), tmp_path)

    with serving(serve, tmp_path) as (_, options), running(run, **options) as app:
        assert app.stdout.readline() == ready
        subprocess.run(["sh", "-ec", play], check=True, timeout=60, **options)
        for line in call:
            assert app.stdout.readline() == line
