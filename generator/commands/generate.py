"""`wiresmith generate`."""

import sys
from argparse import Namespace

from .. import writer
from ..errors import FAILURES, format_error
from ..loader import load_spec
from ..targets import TARGETS, render
from ..watching import saves


def run(arguments: Namespace) -> int:
    if not arguments.watch:
        return _generate(arguments)
    for _ in saves(arguments.spec):
        try:
            _generate(arguments)
        except FAILURES as error:
            print(format_error(error), file=sys.stderr)
        print(f"Watching {arguments.spec} for changes. Ctrl-C stops.", flush=True)
    return 0


def _generate(arguments: Namespace) -> int:
    targets = [name for name in TARGETS if name in (arguments.only or TARGETS)]
    plans = writer.plan(arguments.out, render(load_spec(arguments.spec), targets))
    if arguments.check:
        return _check(plans)
    writer.apply(plans)
    for plan in plans:
        print(f"{plan.folder}: {_summary(plan)}")
    return 0


def _check(plans: list[writer.Plan]) -> int:
    findings = [finding for plan in plans for finding in plan.findings()]
    for path, state in findings:
        print(f"{path}: {state}")
    if findings:
        print("The output is out of date. Run the same command without --check.")
        return 1
    print("The output is up to date.")
    return 0


def _summary(plan: writer.Plan) -> str:
    written = len({*plan.missing, *plan.stale} - {writer.MANIFEST})
    counts = {
        "written": written,
        "removed": len(plan.left_over),
        "unchanged": len(plan.files.keys() - {writer.MANIFEST}) - written,
    }
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count) or "no files"
