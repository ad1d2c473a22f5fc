"""Generated clients and servers beside the official MCP SDKs, over stdio, on examples/mcp."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import mcp_bare
from bench_server import resident_mb
from bench_typescript import MODULES, ROOT
from harness import Row, duration

HERE = Path(__file__).parent
# The tool, what the table calls its result, and the calls in flight.
CASES = [
    ("small", "a small result", 1),
    ("small", "a small result", 100),
    ("blocks", "1,000 text blocks", 1),
    ("rows", "1,000 untyped rows", 1),
]
ROUNDS = 7
# In CPU time, so that a busy machine leaves neither side less warm.
ROUND_SECONDS = 0.06
WARM_UP_SECONDS = 0.3


@contextmanager
def running(*argv):
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process


def client_round(process, *case):
    process.stdin.write(json.dumps(case).encode() + b"\n")
    process.stdin.flush()
    return json.loads(process.stdout.readline())


def warmed_up(play, tool, in_flight):
    """Plays ever longer rounds, and gives the number of trips that fills one."""
    trips = in_flight
    while (seconds := play(tool, in_flight, trips)[1]) < WARM_UP_SECONDS / 2:
        trips *= 2
    return in_flight * max(3, round(trips / in_flight * ROUND_SECONDS / seconds))


def compare(language, role, program):
    """The rows for elapsed time, and a note on CPU time."""
    rows, cpu_times = [], []
    with ExitStack() as stack:
        sides = []
        for maker in ("our", "official"):
            if role == "client":
                argv = [*program, f"{maker}_client", sys.executable, mcp_bare.__file__]
                sides.append(partial(client_round, stack.enter_context(running(*argv))))
                sides[-1]("small", 1, 1)  # Waits until it has started.
            else:
                process = stack.enter_context(running(*program, f"{maker}_server"))
                sides.append(mcp_bare.Caller(process).round)
        for tool, label, in_flight in CASES:
            trips = {play: warmed_up(play, tool, in_flight) for play in sides}
            times = {play: [] for play in sides}
            for _ in range(ROUNDS):
                for play, count in trips.items():
                    times[play].append([each / count for each in play(tool, in_flight, count)])
            (ours, our_cpu), (peer, peer_cpu) = (
                map(min, zip(*times[play], strict=True)) for play in sides
            )
            target = 4 if (language, role, in_flight) == ("Python", "client", 100) else 2
            name = f"{language} {role}: {label}, {in_flight} in flight"
            rows.append(Row(name, ours, peer, "trip", target))
            cpu_times.append(f"{duration(our_cpu)} ({peer_cpu / our_cpu:.1f}x)")
    return rows, f"{language} {role}, CPU time for each of its rows: {', '.join(cpu_times)}."


def memory(language, program):
    """Our client on our server. Each trip is three frames: a call, its progress and its result."""
    sizes = []
    with running(*program, "our_client", *program, "our_server") as client:
        for trips in (67_000, 267_000):
            client_round(client, "progress", 100, trips)
            server = int(subprocess.check_output(["pgrep", "-P", str(client.pid)]))
            sizes.append(f"{resident_mb(client.pid):.0f} and {resident_mb(server):.0f} MB")
    return (
        f"{language}'s client and server hold {sizes[0]} after 200,000 frames,"
        f" and {sizes[1]} after a million."
    )


def prepared(out):
    """Each language's command for running an end."""
    from wiresmith.commands.cli import main

    spec = str(ROOT / "examples" / "mcp" / "spec")
    assert main(["generate", "--spec", spec, "--out", out, "--only", "python,typescript"]) == 0
    os.environ["PYTHONPATH"] = f"{out}/python"
    python = {"Python": [sys.executable, str(HERE / "mcp_ends.py")]}
    if not (MODULES / "@modelcontextprotocol").is_dir():
        print("TypeScript is left out: run `npm install` in tests/node", file=sys.stderr)
        return python
    folder = Path(out, "typescript")
    (folder / "node_modules").symlink_to(MODULES)
    data = {name: getattr(mcp_bare, name) for name in ("RESULTS", "HELLO", "GREETING")}
    (folder / "data.json").write_text(json.dumps(data), encoding="utf-8")
    return python | {"TypeScript": ["node", shutil.copy(HERE / "mcp_ends.js", folder)]}


def measure():
    rows, notes = [], []
    with tempfile.TemporaryDirectory() as out:
        for language, program in prepared(out).items():
            for role in ("client", "server"):
                compared, note = compare(language, role, program)
                rows += compared
                notes.append(note)
            notes.append(memory(language, program))
    return rows, notes
