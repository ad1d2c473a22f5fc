"""What the type checkers say of `app.py` in a folder."""

import json
import re
import subprocess
import sys

from .node import MODULES
from .specs import ROOT


def output(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600).stdout


def mypy(folder):
    (folder / "mypy.ini").write_text(f"[mypy]\nmypy_path = {ROOT / 'generated/python'}\n")
    return output(folder, sys.executable, "-m", "mypy", "--strict", "app.py")


def pyright(folder):
    config = {"extraPaths": [str(ROOT / "generated/python")], "reportUnnecessaryComparison": True}
    config["reportUnusedExpression"] = False
    (folder / "pyrightconfig.json").write_text(json.dumps(config))
    script = MODULES / "pyright/index.js"
    return output(folder, "node", script, "--pythonpath", sys.executable, "app.py")


def assert_refuses_marked_lines(check, program, folder):
    (folder / "app.py").write_text(program)
    report = check(folder)
    refused = re.findall(r"(\w+\.py):(\d+)(?::\d+ -|:) error", report)
    lines = enumerate(program.splitlines(), 1)
    assert set(refused) == {("app.py", str(n)) for n, line in lines if "# wrong" in line}, report
