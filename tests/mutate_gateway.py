"""Measures the scenario tests by mutating the gateway's core with mutmut: `make mutants`.

mutmut needs a package's folder to carry its import name, so it works on a copy in build/.
"""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
COPY = ROOT / "build" / "mutation"
TARGET = 0.9
CONFIG = f"""
[tool.mutmut]
source_paths = ["pinecall_gateway"]
only_mutate = ["pinecall_gateway/core/*"]
also_copy = ["tests"]
pytest_add_cli_args_test_selection = ["tests/core", "tests/simulator"]
pytest_add_cli_args = ["--import-mode=importlib", "-p", "no:cacheprovider", "-m", "not slow"]

[tool.pytest.ini_options]
markers = ["slow"]
# The scenario tests import tests/support, which is not copied.
pythonpath = [{json.dumps(str(ROOT / "tests"))}]
"""


def mutmut(*arguments, **options):
    command = [Path(sys.executable).with_name("mutmut"), *arguments]
    return subprocess.run(command, cwd=COPY, check=True, text=True, **options).stdout


def main():
    shutil.rmtree(COPY, ignore_errors=True)
    packaging = shutil.ignore_patterns("setup.py", "pyproject.toml", "*.egg-info")
    shutil.copytree(ROOT / "gateway", COPY / "pinecall_gateway", ignore=packaging)
    shutil.copytree(ROOT / "tests" / "gateway", COPY / "tests")
    (COPY / "pyproject.toml").write_text(CONFIG)
    mutmut("run")
    results = mutmut("results", "--all", "true", capture_output=True).splitlines()
    fates = Counter(line.rpartition(": ")[2] for line in results)
    share = (fates["killed"] + fates["timeout"]) / fates.total()
    print(f"{share:.1%} of {fates.total()} mutants died: {dict(fates)}")
    print(f"To read the survivors, run `mutmut browse` in {COPY.relative_to(ROOT)}.")
    return share < TARGET


if __name__ == "__main__":
    sys.exit(main())
