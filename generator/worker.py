"""Runs datamodel-code-generator on a second core.

Importing that library takes longer than loading a spec. So the installed command starts a worker
process first, and the two load side by side. Later, `submit` sends the worker the modules that
are not cached, and the command writes the other targets while it waits for them.

The worker only saves time. With one core, or once it has failed, the same jobs run in this
process, which also shows any error in them. It ends with its input, so it is never left behind.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

from . import codegen
from .codegen import Job

# With more jobs than this the worker is the busier process, so this one runs black.
_MAX_JOBS_TO_FORMAT = 2
# With this many, it pays to import the library here too, and take every fourth job.
_MIN_JOBS_TO_SHARE = 40


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            # -P keeps the user's folder off the import path.
            [sys.executable, "-P", "-m", codegen.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        # One thread, so that answers are read in the order of the jobs.
        self._thread = ThreadPoolExecutor(1)

    def submit(self, jobs: list[Job]) -> list[Callable[[], str]]:
        formatted = len(jobs) <= _MAX_JOBS_TO_FORMAT
        self._thread.submit(self._send, json.dumps([jobs, formatted]))
        answers = [self._thread.submit(self._output.readline) for _ in jobs]
        return [partial(_receive, *each, formatted) for each in zip(jobs, answers, strict=True)]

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
    results: list[Callable[[], str]] = [partial(_run_here, job) for job in jobs]
    if _worker:
        sent = [at for at in range(len(jobs)) if at % 4 or len(jobs) < _MIN_JOBS_TO_SHARE]
        for at, result in zip(sent, _worker.submit([jobs[at] for at in sent]), strict=True):
            results[at] = result
    return results


def _receive(job: Job, answer: Future[bytes], formatted: bool) -> str:
    line = answer.result()
    if not line.endswith(b"\n"):
        return _run_here(job)
    source: str = json.loads(line)
    return source if formatted else codegen.format_models(source)


def _run_here(job: Job) -> str:
    return codegen.format_models(codegen.write_models(job))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
