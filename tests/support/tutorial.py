"""Follows the tutorial as a reader would: saves each file, makes each edit, runs each command."""

import os
import re
import shlex
import subprocess
import sys

from support.specs import ROOT

PAGE = (ROOT / "docs/tutorial.md").read_text("utf-8")
# Each block with its language, and the text since the block before it.
INSTALL, *STEPS = re.findall(r"(.*?)^```(\w+)\n(.*?)^```", PAGE, re.M | re.S)
AUTHOR = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in {"NAME": "test", "EMAIL": "test@example.invalid"}.items()
}


class Reader:
    """A shell in `home`, with the commands of one Python environment first on its PATH."""

    def __init__(self, home, tools):
        # Inside a git hook, a make run or a pull request, these would name the checkout.
        ours = ("GIT", "CI_", "MAKE", "PYTHONPATH")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", **AUTHOR}
        self.env["GIT_CONFIG_GLOBAL"] = os.devnull
        self.home, self.project = home, home / "library"

    def run(self, script):
        """What it prints. It must succeed, unless a comment says that it fails."""
        done = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=self.project if self.project.exists() else self.home,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert (done.returncode != 0) == ("# fails" in script), done.stdout
        return done.stdout

    def install(self, requirement):
        """Runs the page's first commands, with this in place of the clone."""
        script = INSTALL[2].replace("python3", shlex.quote(sys.executable))
        self.run(script.replace("./wiresmith[site]", requirement))

    def follow(self, *, installs):
        """Without `installs`, it passes over the blocks that use pip, and over their output."""
        if not installs:
            self.env["PYTHONPATH"] = str(self.project / "generated/python")
        output = None
        for prose, language, block in STEPS:
            if language == "sh":
                output = self.run(block) if installs or not block.startswith("pip ") else None
            elif language == "text":
                assert output is None or block in output, output
            elif language == "json":
                self.run(f"wiresmith validate --commands <<'END'\n{block}END")
            else:
                self.save(re.findall(r"`([\w/]+\.\w+)`", prose)[-1], language, block)

    def save(self, name, language, block):
        file = self.project / name
        if language == "diff":
            old, new = (line[1:] for line in block.splitlines(keepends=True))
            text = file.read_text("utf-8")
            assert text.count(old) == 1
            block = text.replace(old, new)
        file.write_text(block, "utf-8")
