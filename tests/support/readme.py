"""The README's three paths, followed as a reader would follow them."""

import os
import re
import subprocess

from support.manual import blocks, running
from support.specs import ROOT

README = ROOT / "README.md"
INSTALL, AUTHOR, SERVE, SDK, CI, ACCEPT = blocks(README, "sh")
COMMIT = """
git init -b main && git add .
git -c user.name=test -c user.email=test@example.invalid commit --no-gpg-sign -m Start
"""


class Reader:
    """A shell in `home`, with the commands of one Python environment first on its PATH."""

    def __init__(self, home, tools):
        # Inside a git hook, a make run or a pull request, these would name the checkout.
        ours = ("GIT", "CI_", "MAKE", "PYTHONPATH")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
        self.home, self.project = home, home / "library"

    def run(self, script, status=0, cwd=None):
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        options = {"cwd": cwd or self.project, "env": self.env, "text": True}
        done = subprocess.run(command, capture_output=True, timeout=300, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def write_a_spec(self):
        self.run(AUTHOR, cwd=self.home)
        assert "book.borrow" in (self.project / "build/site/loans/index.html").read_text("utf-8")

    def build_an_sdk(self, install):
        pip, mock = SERVE.splitlines()
        if install:
            self.run(pip)
        else:
            self.env["PYTHONPATH"] = str(self.project / pip.split()[-1])
        # Any free port, in place of the README's.
        with running(
            mock.replace("8765", "0"), cwd=self.project, env=self.env, text=True
        ) as served:
            port = re.fullmatch(r"Serving at ws://127.0.0.1:(\d+)\n", served.stdout.readline())[1]
            (script,) = blocks(README, "python")
            (self.project / "borrow.py").write_text(script.replace("8765", port), "utf-8")
            output = self.run(SDK.replace("8765", port))
        assert "1 event checked, 0 bad" in output
        assert "2 of 2 commands accepted" in output

    def run_ci(self):
        self.run(COMMIT + CI)
        loans = self.project / "spec/loans.yaml"
        loans.write_text(loans.read_text("utf-8").replace("maximum: 60", "maximum: 30"), "utf-8")
        assert "out of date" in self.run(CI, status=1)
        self.run("wiresmith generate")
        assert blocks(README, "text")[0] in self.run(CI, status=1)
        self.run(ACCEPT + CI)
