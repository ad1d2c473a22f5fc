"""Generated clients and servers, judged by programs that other makers wrote.

`python/` and `typescript/` hold the same programs, on packages made from `examples/`. Each prints
what it saw. `theirs/` holds the least that puts another maker's library on the other end.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.metadata import files
from pathlib import Path

import pytest

from support.node import ESBUILD, MODULES, needs, write
from support.specs import ROOT, write_files
from wiresmith.loader import load_spec
from wiresmith.targets.python import emit

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
THEIRS = HERE / "theirs"
SPECS = "mcp", "dap", "lsp", "graphql"
PYTHON = sys.executable, "-X", "utf8", "-W", "error"
# The document has other names than our example, and leaves the keys of `launch` to each adapter.
IMPORTED_DAP = {
    "dap_wire": "debug_adapter_protocol_wire",
    r"\bStarted\b": "RunInTerminalResult",
    r"\bLine\b": "SourceBreakpoint",
    r"launch\((.+)\)": r"launch(extra=dict(\1))",
}


def run(*argv, **options):
    with started(argv, stderr=subprocess.PIPE, **options) as process:
        out, err = process.communicate(timeout=180)
    assert process.returncode == 0, out + err
    return out.splitlines(), err


def printed(*argv, **options):
    """The lines of a program that succeeds, and warns of nothing."""
    lines, warnings = run(*argv, **options)
    assert warnings == ""
    return lines


@contextmanager
def started(argv, **options):
    """A process whose children end with it, also when a test fails."""
    options |= {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(argv, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = shutil.copytree(HERE / "python", tmp_path_factory.mktemp("peers") / "python")
    for name in SPECS:
        write_files(emit(load_spec(ROOT / "examples" / name / "spec")), folder)
    return folder


@pytest.fixture(scope="module")
def typescript(tmp_path_factory):
    folder = shutil.copytree(HERE / "typescript", tmp_path_factory.mktemp("peers") / "typescript")
    for name in SPECS:
        write(load_spec(ROOT / "examples" / name / "spec"), folder / name)
    shutil.copy(THEIRS / "mcp_client.js", folder)
    (folder / "package.json").write_text('{"type": "module"}')
    sources = list(folder.glob("*.ts"))
    (folder / "node_modules").symlink_to(MODULES)
    run(ESBUILD, *sources, "--target=node20", f"--outdir={folder}", f"--outbase={folder}")
    return folder


@pytest.fixture(params=["python", pytest.param("typescript", marks=needs("ws"))])
def ours(request):
    """Gives the command that runs one of our programs, in each language."""
    folder = request.getfixturevalue(request.param)
    if request.param == "python":
        return lambda name: [*PYTHON, folder / f"{name}.py"]
    return lambda name: ["node", folder / f"{name}.js"]


def test_our_client_answers_follows_and_cancels_tools_of_the_official_mcp_server(ours):
    assert printed(*ours("tools_client"), sys.executable, THEIRS / "mcp_server.py") == [
        "server: watch",
        "asked: In which zone?",
        "clock: 09:30 UTC",
        "progress of clock: 1 of 2",
        "progress of wait: 0 of 2",
        "outcome: wait was cancelled",
    ]


@pytest.mark.parametrize(
    "sdk", ["py", pytest.param("js", marks=needs("@modelcontextprotocol/client"))]
)
def test_the_official_mcp_client_uses_our_server(sdk, ours, request):
    if sdk == "py":
        client = sys.executable, THEIRS / "mcp_client.py"
    else:
        client = "node", request.getfixturevalue("typescript") / "mcp_client.js"
    lines, log = run(*client, *ours("tools_server"))
    assert lines == [
        "server: watch",
        "tools: clock wait outcome broken",
        "asked: In which zone?",
        "clock: 09:30 UTC",
        "progress: 0 of 2",
        "outcome: wait was cancelled",
        "refused: -32602",
        "refused: -32601",
        "refused: -32603",
    ]
    assert "a secret" in log


def test_our_client_takes_debugpy_through_a_breakpoint(ours, tmp_path):
    check_debugger(ours("debugger"), tmp_path)


@pytest.mark.parametrize("language", ["python", pytest.param("typescript", marks=needs("ws"))])
def test_so_does_a_client_of_the_document_that_debugpy_carries(language, tmp_path):
    [document] = (each for each in files("debugpy") if each.name == "debugProtocol.json")
    wiresmith = sys.executable, "-m", "generator"
    flags = "--commands=Request", "--events=Event", f"--spec={tmp_path / 'spec'}"
    run(*wiresmith, "import", document.locate(), *flags, cwd=ROOT)
    # The one edit: a JSON Schema cannot say how its frames travel.
    protocol = tmp_path / "spec/protocol.yaml"
    edit = "protocol:\n  connection: {transport: content-length}"
    protocol.write_text(protocol.read_text("utf-8").replace("protocol:", edit, 1), "utf-8")
    spec = load_spec(tmp_path / "spec")

    if language == "python":
        write_files(emit(spec), tmp_path)
        program = (HERE / "python/debugger.py").read_text("utf-8")
        for ours, theirs in IMPORTED_DAP.items():
            program = re.sub(ours, theirs, program)
        (tmp_path / "debugger.py").write_text(program, "utf-8")
        check_debugger([*PYTHON, tmp_path / "debugger.py"], tmp_path)
    else:
        write(spec, tmp_path / "dap")
        run(ESBUILD, HERE / "typescript/debugger.ts", f"--outfile={tmp_path / 'debugger.mjs'}")
        check_debugger(["node", tmp_path / "debugger.mjs"], tmp_path)


def check_debugger(program, folder):
    sent = folder / "sent"
    # debugpy writes on after it has answered `disconnect`, and logs an error if its input has ended
    # by then. So its input stays open, and the client's signal ends it.
    script = 'exec "$1" -m debugpy.adapter < <(tee "$0"; exec sleep 600)'
    adapter = "bash", "-c", script, sent, sys.executable
    assert printed(*program, THEIRS / "tea.py", "6", *adapter) == [
        "started in a terminal",
        "breakpoint: brew, line 6",
        "spoons: 3",
        "refused: NameError: name 'forks' is not defined",
        "exited: 3",
    ]
    # The protocol asks for these, though debugpy would let them pass.
    frames = [json.loads(each) for each in re.split(r"Content-Length: \d+", sent.read_text())[1:]]
    assert [each["seq"] for each in frames] == list(range(1, 11))
    assert [each["command"] for each in frames if each["type"] == "response"] == ["runInTerminal"]


@needs("pyright")
def test_pyright_uses_the_settings_that_our_client_answers_with(ours):
    assert printed(*ours("editor"), "node", MODULES / "pyright/langserver.index.js", "--stdio") == [
        'severity 2: "pots" is not defined',
        "hover: (variable) tés: Literal[2]",
        "hover: nothing",
    ]


@pytest.fixture(scope="module")
def strawberry():
    with started([sys.executable, THEIRS / "graphql_server.py"]) as server:
        yield f"ws://127.0.0.1:{int(server.stdout.readline())}/graphql"


def test_our_client_follows_and_stops_a_subscription_on_strawberry(ours, strawberry):
    assert printed(*ours("subscriber"), strawberry) == [
        "count: 1",
        "count: 2",
        "count: 3",
        "stopped: true",
        "refused: Cannot query field 'missing' on type 'Query'.",
    ]


def test_the_python_programs_pass_mypy(python):
    printed(sys.executable, "-m", "mypy", "--strict", *python.glob("*.py"), cwd=python)


@needs("typescript")
def test_the_typescript_programs_pass_tsc(typescript):
    flags = "--strict --noEmit --skipLibCheck --module nodenext --target es2022 --types node"
    tsc = "node", MODULES / "typescript/bin/tsc", *flags.split()
    printed(*tsc, *typescript.glob("*.ts"), cwd=typescript)


def test_the_fuzzer_passes_the_official_mcp_server():
    # Our `wait` tool never answers. Without `tools/list`, the fuzzer cannot learn its name.
    names = "initialize", "notifications/initialized", "ping", "tools/call"
    fuzz = [sys.executable, "-m", "generator", "fuzz", "--spec", ROOT / "examples/mcp/spec"]
    fuzz += ["--seed=0", "--examples=0", "--max-time=150", "--timeout=60"]
    fuzz += [f"--only={each}" for each in names]
    lines, _ = run(*fuzz, "--", sys.executable, THEIRS / "mcp_server.py", cwd=ROOT)
    assert lines[-1].startswith("passed: 0 failures, 4 of 4 commands accepted")
    assert any(re.match(r"refusals of invalid frames: -32600 .* -32602 ", each) for each in lines)
