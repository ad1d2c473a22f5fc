"""`make bench`: every interface beside its peer, in one table. `ONLY=codec` picks some."""

import compileall
import sys
import sysconfig
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from harness import report

HERE = Path(__file__).parent
ORDER = """
    generate codec client typescript strategies validate breaking import gateway server mock fuzz
""".split()


def measure(name):
    print(f"measuring {name}", file=sys.stderr, flush=True)
    return import_module(f"bench_{name}").measure()


def main(names):
    # Neither side is to be timed compiling its source.
    ours = [HERE.parents[1] / folder for folder in ("generator", "gateway", "generated")]
    for folder in [*ours, sysconfig.get_path("purelib")]:
        compileall.compile_dir(folder, quiet=2)
    # A process for each, so that none runs on the heap that another left.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        results = list(pool.map(measure, names))
    report([row for rows, _ in results for row in rows])
    print("", *(f"- {note}" for _, notes in results for note in notes), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:] or ORDER)
