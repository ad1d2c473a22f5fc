"""Measures the gateway's tests by mutating its core with mutmut: `make mutants`.

mutmut needs a package's folder to carry its import name, so it works on a copy in build/.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
COPY = ROOT / "build" / "mutation"
TARGET = 0.9
CONVERSATION = [
    "conversation/turns",
    "conversation/speech",
    "tools/tools",
    "line/line",
    "line/supervision",
]
# The modules to mutate, and the tests that must notice.
RUNS = {
    "properties": (CONVERSATION, ["tests/test_conversations.py"]),
    "scenarios": (["*"], ["tests/core", "tests/simulator"]),
}


def config(modules, tests):
    return f"""
[tool.mutmut]
source_paths = ["pinecall_gateway"]
only_mutate = {json.dumps([f"pinecall_gateway/core/{module}.py" for module in modules])}
also_copy = ["tests"]
timeout_multiplier = 5.0
pytest_add_cli_args_test_selection = {json.dumps(tests)}
pytest_add_cli_args = [
    "--import-mode=importlib", "--tb=no", "-p", "no:cacheprovider", "-m", "not slow"
]

[tool.pytest.ini_options]
markers = ["slow"]
# The tests import tests/support and tests/log_properties, which are not copied.
pythonpath = [{json.dumps(str(ROOT / "tests"))}]
"""


def mutmut(*arguments, **options):
    command = [Path(sys.executable).with_name("mutmut"), *arguments]
    return subprocess.run(command, cwd=COPY, check=True, text=True, **options).stdout


def main(run):
    if run == "properties":
        # These tests need no plugin, and pytest would load them again for each mutant.
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    shutil.rmtree(COPY, ignore_errors=True)
    packaging = shutil.ignore_patterns("setup.py", "pyproject.toml", "*.egg-info")
    shutil.copytree(ROOT / "gateway", COPY / "pinecall_gateway", ignore=packaging)
    shutil.copytree(ROOT / "tests" / "gateway", COPY / "tests")
    (COPY / "pyproject.toml").write_text(config(*RUNS[run]))
    mutmut("run")
    results = mutmut("results", "--all", "true", capture_output=True).splitlines()
    fates = Counter(line.rpartition(": ")[2] for line in results)
    share = (fates["killed"] + fates["timeout"]) / fates.total()
    print(f"{share:.1%} of {fates.total()} mutants died: {dict(fates)}")
    print(f"To read the survivors, run `mutmut browse` in {COPY.relative_to(ROOT)}.")
    return share < TARGET


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", choices=RUNS, default="properties")
    sys.exit(main(parser.parse_args().run))
