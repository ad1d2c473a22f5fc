"""`wiresmith breaking` as a whole process: on Pinecall, at scale, and on its worst cases."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

from harness import Row, duration, side_by_side
from large_spec import write_spec

from wiresmith.commands.cli import main

PINECALL = Path(__file__).parents[2] / "spec"
HEADER = "protocol: {name: demo, version: 1.0.0}\n"


def check(folder, against, rule, status=1):
    """A job that runs the command, and makes sure that it found the break."""

    def job():
        command = [sys.executable, "-m", "wiresmith", "breaking", "--format", "json"]
        done = subprocess.run([*command, *against], cwd=folder, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert {each["rule"] for each in json.loads(done.stdout)["findings"]} == {rule}

    return job


def edit(file, before, after):
    text = file.read_text("utf-8")
    assert before in text
    file.write_text(text.replace(before, after, 1), "utf-8")


def git(folder, *commands):
    program = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for each in commands:
        subprocess.run([*program, *each.split()], cwd=folder, check=True, capture_output=True)


def releases(folder, count):
    """Each release loosens one limit further and accepts that, so the history is replayed."""
    shutil.copytree(PINECALL, folder / "spec")
    git(folder, "init -b main")
    for n in range(count):
        git(folder, "add .", f"commit -m {n}", f"tag v{n}")
        edit(folder / "spec" / "protocol.yaml", f"minimum: {-n}", f"minimum: {-n - 1}")
        with chdir(folder), redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            assert main(["breaking", "--tags", "", "--accept", "Meant"]) == 0
    return check(folder, [], "limit-loosened", status=0)


def pinecall(folder):
    """Against the merge base, so the time includes git's."""
    shutil.copytree(PINECALL, folder / "spec")
    git(folder, "init -b main", "add .", "commit -m Start")
    edit(folder / "spec" / "protocol.yaml", "minimum: 0", "minimum: -1")
    return check(folder, [], "limit-loosened")


def freight(folder, scale):
    """A change in a shape that every page uses."""
    shutil.copytree(write_spec(folder / "old", scale), folder / "spec")
    edit(folder / "spec" / "protocol.yaml", "- USD", "- USD\n        - CHF")
    return check(folder, ["--against", "old"], "enum-value-added")


def pair(folder, old, new, rule):
    for name, text in {"old": old, "spec": new}.items():
        (folder / name).mkdir(parents=True)
        (folder / name / "wire.yaml").write_text(HEADER + text, "utf-8")
    return check(folder, ["--against", "old"], rule)


def diamond(folder, levels):
    """Each level names the next one twice, so 2^levels ways lead to the change."""

    def spec(bottom):
        shapes = {f"L{levels}": {"fields": {"value": {"type": bottom}}}}
        for n in range(levels):
            below = {"type": f"L{n + 1}", "optional": True}
            shapes[f"L{n}"] = {"fields": {"left": below, "right": below}}
        return f"events: {{top: {{data: L0}}}}\nshapes: {json.dumps(shapes)}\n"

    return pair(folder, spec("string"), spec("integer"), "type-changed")


def costly_pattern(folder):
    """Both patterns match the same strings, with an automaton of 2^41 states."""
    old, new = (
        f"events: {{seen: {{fields: {{x: {{type: string, pattern: '^[ab]*{a}[ab]{{40}}$'}}}}}}}}\n"
        for a in ("a", "(a|aa)")
    )
    return pair(folder, old, new, "undecided")


def best(job, rounds):
    def timed():
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return duration(min(timed() for _ in range(rounds)))


def measure():
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        large, small = side_by_side(freight(top / "10x", 10), freight(top / "1x", 1), rounds=3)
        deep, flat = side_by_side(diamond(top / "40", 40), diamond(top / "4", 4), rounds=3)
        usual, costly = best(pinecall(top / "pinecall"), 5), best(costly_pattern(top / "costly"), 1)
        tagged = best(releases(top / "releases", 20), 2)
    rows = [
        Row("breaking: a spec ten times as large, against ten runs", large, small * 10, "run", 1),
        Row("breaking: a diamond of 40 levels, against one of 4", deep, flat, "run"),
    ]
    notes = [
        f"Finding a break in the Pinecall spec takes {usual}, git included (target 1 s).",
        f"With 20 release tags and an accepted break at each, it takes {tagged} (target 3 s).",
        f"A pattern too costly to compare is undecided after {costly}.",
    ]
    return rows, notes
