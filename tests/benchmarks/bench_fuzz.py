"""`wiresmith fuzz` with its defaults, against the mock. It has no peer, so it gives only notes."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_mock import SPEC, started
from large_spec import write_spec


def note(name, spec):
    with started("-m", "wiresmith", "mock", "--spec", spec, "--port", "0") as url:
        command = [sys.executable, "-m", "wiresmith", "fuzz", url, "--spec", spec, "--seed", "0"]
        start = time.perf_counter()
        run = subprocess.run(command, capture_output=True, encoding="utf-8")
        seconds = time.perf_counter() - start
    assert run.returncode == 0, run.stdout + run.stderr
    accepted, count = re.search(r"(\d+ of \d+ commands accepted), ([\d,]+)", run.stdout).groups()
    rate = int(count.replace(",", "")) / seconds
    return (
        f"`fuzz` against the mock, {name}: {count} frames in {seconds:.1f} s "
        f"({rate:,.0f} a second, start-up included), {accepted}"
    )


def measure():
    with tempfile.TemporaryDirectory() as folder:
        return [], [note("examples/mcp", SPEC), note("the large spec", write_spec(Path(folder)))]
