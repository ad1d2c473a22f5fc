"""`wiresmith fuzz`, judged from outside: it finds planted faults, and passes correct servers."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import product, zip_longest
from pathlib import Path

import pytest

from .faults import FAULTS
from .printer import is_valid
from .server import SPEC, Session, serving

PINECALL = Path(__file__).parents[4] / "spec"
WIRESMITH = [sys.executable, "-m", "generator"]
ALL = [(kind, name) for kind, faults in FAULTS.items() for name in faults]
# The result must not depend on the machine's speed. Only a server that always answers can have a
# long time-out, since a planted silence is waited out.
UNHURRIED = ("--max-time", "400")
PATIENT = ("--timeout", "60")


def fuzz(url, *options, spec=SPEC):
    command = [*WIRESMITH, "fuzz", url, "--spec", spec, "--seed", "0", *options]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)


def failures(report):
    """Each failure's kind, and the frames that the report says to send."""
    for kind, body in re.findall(r"^FAIL ([^:]+):.*\n((?:  .*\n)*)", report, re.M):
        to_send = body.split("\n  the server sent")[0]
        yield kind, [json.loads(line) for line in re.findall(r"^    (.*)", to_send, re.M)]


def reproduces(fault, frames):
    session = Session(fault)
    for frame in frames:
        session.answer(frame)
    return session.struck > 0


def found(planted, *options):
    """Plants these faults in one server. Gives those that a failure both names and reproduces."""
    faults = {(kind, name): FAULTS[kind][name] for kind, name in planted}
    with serving(*faults.values()) as url:
        run = fuzz(url, *options)
    reported = list(failures(run.stdout))
    assert run.returncode == bool(reported), run.stdout + run.stderr
    for _, frames in reported:
        assert any(reproduces(fault, frames) for fault in faults.values()), run.stdout
    return {
        (kind, name)
        for (kind, name), fault in faults.items()
        if any(said == kind and reproduces(fault, frames) for said, frames in reported)
    }


def accepted(report):
    """How often each command was accepted, by the summary."""
    return {name: int(n) for name, n in re.findall(r"^(\S+) +[\d,]+ +(\d+) +\d", report, re.M)}


@contextmanager
def started(*command):
    """Runs a server, and yields its output as it comes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process.stdout
        finally:
            process.kill()


def wait_for(pattern, lines):
    return next(match[0] for line in lines if (match := re.search(pattern, line)))


@pytest.mark.slow
@pytest.mark.timed
def test_it_finds_a_fault_at_a_boundary_and_those_in_rare_and_final_states():
    planted = {
        ("wrong result", "lowest shift wraps"),
        ("broken order", "page is taken in a pause"),
        ("connection died", "resume after the stop"),
    }
    assert found(planted, "--examples", "0", *UNHURRIED) == planted


@pytest.mark.slow
@pytest.mark.timed
def test_each_command_is_tried_in_each_state_with_no_random_frames():
    tried = set()

    def record(printer, frame):
        if is_valid(frame):
            tried.add((printer.state, frame["method"]))

    with serving(record) as url:
        run = fuzz(url, "--examples", "0", *UNHURRIED, *PATIENT)
    assert run.returncode == 0, run.stdout + run.stderr
    states = ("idle", "open", "paused", "stopped")
    assert tried == set(product(states, accepted(run.stdout))) and len(tried) == 36


@pytest.mark.slow
@pytest.mark.timed
def test_its_default_plan_finds_95_percent_of_the_faults_and_passes_the_correct_server():
    # To save time a server has several faults, but never two of a kind.
    by_kind = [[(kind, name) for name in faults] for kind, faults in FAULTS.items()]
    servers = [list(filter(None, planted)) for planted in zip_longest(*by_kind)]
    with serving() as url, ThreadPoolExecutor(4) as pool:
        correct = pool.submit(fuzz, url, *UNHURRIED, *PATIENT)
        missed = set(ALL).difference(*pool.map(lambda each: found(each, *UNHURRIED), servers))
    assert correct.result().returncode == 0, correct.result().stdout
    assert "9 of 9 commands accepted" in correct.result().stdout
    assert len(missed) <= 0.05 * len(ALL), missed


@pytest.mark.slow
@pytest.mark.timed
@pytest.mark.parametrize("spec", [SPEC, PINECALL], ids=["printer", "pinecall"])
def test_it_passes_the_mock(spec):
    with started(*WIRESMITH, "mock", "--spec", spec, "--port", "0", "--quiet") as output:
        run = fuzz(wait_for(r"ws://[\d.:]+", output), "--max-time", "5", *PATIENT, spec=spec)
    assert run.returncode == 0, run.stdout + run.stderr
    assert sum(map(bool, accepted(run.stdout).values())) >= 9, run.stdout


@pytest.mark.slow
@pytest.mark.timed
def test_it_passes_the_gateway_and_reaches_its_calls():
    serve = [sys.executable, "-m", "pinecall_gateway", "serve", "--port", "0", "--quiet"]
    with started(*serve, "--key", "fuzzing-key") as output:
        run = fuzz(
            f"ws{wait_for(r'://[0-9.:]+', output)}/v1/apps",
            *("--header", "Authorization:Bearer fuzzing-key"),
            *("--setup", Path(__file__).with_name("pinecall_setup.jsonl")),
            *("--max-time", "10", *PATIENT),
            spec=PINECALL,
        )
    assert run.returncode == 0, run.stdout + run.stderr
    counts = accepted(run.stdout)
    assert all(counts[name] for name in ("agent.say", "call.log", "state.set")), run.stdout
