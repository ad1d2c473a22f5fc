"""Runs datamodel-code-generator and black, on a second core where there is one.

Importing that library takes longer than loading a spec. So the installed command starts a worker
process first, and the two load side by side. Later, `submit` sends the worker the modules that
are not cached, and the command writes the other targets while it waits for them.

The worker only saves time. With one core, or once it has failed, the same jobs run in this
process, which also shows any error in them. It ends with its input, so it is never left behind.

Run as a program, this module is the worker. It reads a line of JSON that holds a list of jobs, and
prints a line for each. So that it starts quickly, it imports nothing else of wiresmith's.
"""

import ast
import gc
import json
import os
import re
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, TypedDict

# With this many jobs, it pays to import the library in both processes, and keep every fourth.
_MIN_JOBS_TO_SHARE = 40
TEMPLATES = Path(str(files("wiresmith.templates"))) / "python" / "datamodel"
# In code, black may respell quotes, escapes and exponents.
_RESPELLED = re.compile(r"'|\\|\de\+")
# Anywhere, it may change wide characters' lines, long lines, blank lines and docstrings' ends.
_ODD_LAYOUT = re.compile(r'[^\n -~]|.{89}|\n\n\n|""""|""" ')


class Job(TypedDict):
    """One module of models. It is plain JSON, so that another process can write it."""

    schema: dict[str, Any]
    options: dict[str, Any]


def write_models(job: Job) -> str:
    """The module's source, not yet formatted."""
    from datamodel_code_generator import generate

    with warnings.catch_warnings():
        # It warns of changes in its later releases, and we pin this one.
        warnings.simplefilter("ignore", FutureWarning)
        # By default it would respell the names of classes.
        options = {**job["options"], "custom_class_name_generator": str}
        return str(generate(job["schema"], custom_template_dir=TEMPLATES, **options))


def format_python(source: str) -> str:
    from black import format_str
    from black.mode import Mode, TargetVersion

    return format_str(source, mode=Mode({TargetVersion.PY311}))


def format_models(source: str) -> str:
    """The same as `format_python`, in a fraction of the time.

    Our template writes most classes in black's layout already, so black gets only the rest.
    """
    lines = source.split("\n")
    parts, done = [], 0
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef) and _is_formatted(node, lines):
            if (before := "\n".join(lines[done : node.lineno - 1])).strip():
                parts.append(format_python(before))
            parts.append("\n".join(lines[node.lineno - 1 : node.end_lineno]) + "\n")
            done = node.end_lineno or 0
    if (rest := "\n".join(lines[done:])).strip():
        parts.append(format_python(rest))
    return "\n\n".join(parts)


def _is_formatted(node: ast.ClassDef, lines: list[str]) -> bool:
    text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    code = (lines[each.lineno - 1] for each in node.body if not isinstance(each, ast.Expr))
    return not (
        node.decorator_list or _ODD_LAYOUT.search(text) or any(map(_RESPELLED.search, code))
    )


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            # -P keeps the user's folder off the import path.
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        # One thread, so that answers are read in the order of the jobs.
        self._thread = ThreadPoolExecutor(1)

    def submit(self, jobs: list[Job]) -> list[Callable[[], str]]:
        self._thread.submit(self._send, json.dumps(jobs))
        answers = [self._thread.submit(self._output.readline) for _ in jobs]
        return [partial(_receive, *each) for each in zip(jobs, answers, strict=True)]

    def _send(self, line: str) -> None:
        self._input.write(f"{line}\n".encode())
        self._input.flush()

    def stop(self) -> None:
        self._process.kill()
        self._thread.shutdown(cancel_futures=True)
        self._output.close()
        with suppress(OSError):
            self._input.close()
        self._process.wait()


_worker: _Worker | None = None


@contextmanager
def running() -> Iterator[None]:
    """Keeps a worker for `submit` to use, if there is a core for it."""
    global _worker
    if _cores() > 1:
        with suppress(OSError):
            _worker = _Worker()
    try:
        yield
    finally:
        if _worker:
            _worker.stop()
        _worker = None


def submit(jobs: list[Job]) -> list[Callable[[], str]]:
    """For each job, a function that waits for the module's formatted source."""
    results: list[Callable[[], str]] = [partial(write_models, job) for job in jobs]
    if _worker:
        sent = [at for at in range(len(jobs)) if at % 4 or len(jobs) < _MIN_JOBS_TO_SHARE]
        for at, result in zip(sent, _worker.submit([jobs[at] for at in sent]), strict=True):
            results[at] = result
    return [partial(_formatted, each) for each in results]


def _receive(job: Job, answer: Future[bytes]) -> str:
    line = answer.result()
    return str(json.loads(line)) if line.endswith(b"\n") else write_models(job)


def _formatted(source: Callable[[], str]) -> str:
    # Black loads while the worker is still busy.
    import black  # noqa: F401

    return format_models(source())


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _serve() -> None:
    gc.set_threshold(200_000, 50, 50)
    # The library imports most of itself on its first job, so give it one while the spec loads.
    options = {"input_file_type": "jsonschema", "output_model_type": "pydantic_v2.BaseModel"}
    write_models(Job(schema={"type": "object"}, options={**options, "formatters": []}))
    for line in sys.stdin:
        for job in json.loads(line):
            print(json.dumps(write_models(job)), flush=True)


if __name__ == "__main__":
    _serve()
