"""The manual's examples, and the programs that they are run against."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def terminal():
    """The options of a process that finds our commands on its PATH."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {"env": {**os.environ, "PATH": path, "no_proxy": "127.0.0.1"}, "text": True}


@contextmanager
def running(command, **options):
    with subprocess.Popen(
        shlex.split(command), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(command, cwd):
    """Gives a gateway's process, and the options of a terminal that exported its URL and key."""
    options = {"cwd": cwd, **terminal()}
    env = options["env"]
    with running(command, **options) as server:
        env["URL"] = server.stdout.readline().removeprefix("Serving at ").strip()
        env["KEY"] = server.stdout.readline().removeprefix("Key: ").strip()
        assert env["URL"].startswith("http://127.0.0.1:")
        yield server, options
