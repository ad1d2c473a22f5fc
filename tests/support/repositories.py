"""Throwaway git repositories that hold a spec, and `wiresmith breaking` run inside them."""

import contextlib
import io
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from wiresmith.commands.cli import main

from .specs import HEADER


def painting(colors="red, blue", more="", header=HEADER):
    return f"{header}commands:\n  paint:\n    fields:\n      color: {{enum: [{colors}]}}\n{more}"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def breaking(folder, *arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main(["breaking", *map(str, arguments)])
    return Outcome(status, out.getvalue(), err.getvalue())


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


@dataclass
class Repository:
    path: Path

    @classmethod
    def create(cls, path, text=None, branch="main"):
        path.mkdir()
        repository = cls(path)
        repository.git("init", "--template=", "-b", branch)
        if text:
            repository.commit(text)
        return repository

    def run(self, *command):
        """Apart from the user's git settings, and from any repository whose hook runs the tests."""
        environment = {key: value for key, value in os.environ.items() if key[:4] != "GIT_"}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.com"}
        done = subprocess.run(
            command, cwd=self.path, env=environment, capture_output=True, text=True
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def git(self, *arguments):
        done = self.run("git", *arguments)
        assert done.status == 0, done.err
        return done.out.strip()

    def write(self, text, name="spec/wire.yaml"):
        write(self.path / name, text)

    def commit(self, text=None, name="spec/wire.yaml"):
        if text:
            self.write(text, name)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "Change")

    def clone(self, *options):
        path = self.path.with_name("clone")
        self.git("clone", "--template=", *options, self.path.as_uri(), path)
        return Repository(path)

    def breaking(self, *arguments):
        return breaking(self.path, *arguments)

    def rules(self, *arguments):
        """The exit status, and the rule of each finding."""
        done = self.breaking("--format", "json", *arguments)
        assert done.status < 2, done.err
        return done.status, [each["rule"] for each in json.loads(done.out)["findings"]]
