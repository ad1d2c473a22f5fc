"""`wiresmith validate` on a million entries, as a whole process, beside python-jsonschema."""

import json
import random
import runpy
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from bench_codec import CALL_LOG, frames
from harness import Row
from jsonschema import Draft202012Validator

from wiresmith.loader import load_spec
from wiresmith.model.reading import Reading
from wiresmith.values.lowering import frames_schema
from wiresmith.values.readers import type_schema

SPEC = Path(__file__).parents[2] / "spec"
MUTATIONS = runpy.run_path(str(Path(__file__).parents[1] / "support" / "mutations.py"))
MILLION = 1_000_000
# A child starts with its parent's peak memory, so a small process stands between.
MEASURED = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def ours(lines, count, status=0, rounds=1, array=False, options=()):
    """The best CPU seconds of the process, and its peak megabytes."""
    with tempfile.NamedTemporaryFile("w") as log:
        entries = islice(cycle(lines), count)
        log.writelines(["[", ",\n".join(entries), "]"] if array else (f"{e}\n" for e in entries))
        log.flush()
        command = [
            sys.executable,
            "-m",
            "wiresmith",
            "validate",
            "--spec",
            SPEC,
            *options,
            log.name,
        ]
        runs = [
            subprocess.check_output([sys.executable, "-c", MEASURED, *command]).split()
            for _ in range(rounds)
        ]
    assert all(int(run[0]) == status for run in runs)
    peak = int(runs[0][2]) / (1e6 if sys.platform == "darwin" else 1e3)
    return min(float(run[1]) for run in runs), peak


def peer(judge, lines, valid=True, rounds=5):
    """CPU seconds for a million entries, scaled from a sample. Start-up and reading are free."""
    times = []
    for _ in range(rounds):
        start = time.process_time()
        verdicts = {judge(json.loads(line)) for line in lines}
        times.append(time.process_time() - start)
        assert verdicts == {valid}
    return min(times) / len(lines) * MILLION


def calls(lines, count):
    """The entries in a call's order, over and over, each time with an id of its own."""
    ending = ("call.ended", "call.summary", "call.score")
    log = sorted(lines, key=lambda line: json.loads(line)["type"] in ending)
    sample = json.loads(log[0])["call"]
    return [e.replace(sample, f"call_{n}") for n in range(count // len(log) + 1) for e in log]


def spoiled(lines, is_valid, count):
    """Entries with one random edit each, anywhere: a wrong type, a lost or misspelt key..."""
    chance, found = random.Random(1), []
    while len(found) < count:
        frame = json.loads(chance.choice(lines))
        edited = MUTATIONS["mutated"](frame, chance, ("trace", "requestId", "extra"))
        has_its_type = isinstance(edited, dict) and edited.get("type") == frame["type"]
        if has_its_type and MUTATIONS["is_json"](edited) and not is_valid(edited):
            found.append(json.dumps(edited, separators=(",", ":")))
    return found


def measure():
    spec = load_spec(SPEC)
    good = frames(spec, "event", CALL_LOG)
    whole = Draft202012Validator(frames_schema(spec, "event"))
    by_type = {
        type_: Draft202012Validator(
            type_schema(spec, spec.frame_type(message), Reading(former_names=True))
        )
        for type_, message in spec.messages["event"].items()
    }
    bad = spoiled(good, lambda frame: by_type[frame["type"]].is_valid(frame), 3000)
    seconds, peak = ours(good, MILLION, rounds=2)
    per_type = peer(lambda frame: by_type[frame["type"]].is_valid(frame), good * 3)
    explained = peer(
        lambda f: not list(by_type[f["type"]].iter_errors(f)), bad, valid=False, rounds=3
    )
    unit = "million"
    rows = [
        Row("`validate`, against each type's schema", seconds, per_type, unit, 20),
        Row(
            "`validate`, against `event.json`", seconds, peer(whole.is_valid, good, rounds=1), unit
        ),
        Row("`validate`, every frame bad", ours(bad, MILLION, 1)[0], explained, unit, 10),
    ]
    log = calls(good, MILLION)
    ordered, ordered_peak = ours(log, MILLION, options=["--order"])
    plain = ours(log, MILLION)[0]
    rows.append(Row("`validate --order`, against plain `validate`", ordered, plain, unit, 0.5))
    array_seconds, array_peak = ours(good, MILLION, array=True)
    notes = [
        f"`validate` peaks at {ours(good, 100_000)[1]:.0f} MB on 100,000 lines, "
        f"and {peak:.0f} MB on a million; with `--order`, at {ordered_peak:.0f} MB.",
        f"A million entries as one array take {array_seconds:.1f} s and {array_peak:.0f} MB.",
    ]
    return rows, notes
