"""`wiresmith generate`."""

import os
import subprocess
import sys
from argparse import Namespace
from dataclasses import replace
from operator import call
from pathlib import Path

from ..errors import FAILURES, SpecError, WiresmithError, format_error, printable
from ..inputs import Loaded, Observer, folder_of
from ..output import writer
from ..output.manifest import MANIFEST
from ..output.ownership import locked
from ..output.watching import Watch
from ..targets.table import DEFAULT_TARGETS, TARGETS, render
from .loading import load_with_notices
from .writing import write


def run(arguments: Namespace) -> int:
    if arguments.tracked and not arguments.check:
        raise WiresmithError("wiresmith generate: --tracked goes with --check")
    if not arguments.watch:
        return _generate(arguments)
    while True:
        watch = Watch()
        try:
            _generate(arguments, watch.read)
        except FAILURES as error:
            print(format_error(error), file=sys.stderr)
        print(f"Watching {printable(arguments.spec)} for changes. Ctrl-C stops.", flush=True)
        watch.wait_for_change()


def _generate(arguments: Namespace, observe: Observer = call) -> int:
    targets = [name for name in TARGETS if name in (arguments.only or DEFAULT_TARGETS)]
    with locked(arguments.out):
        loaded = load_with_notices(arguments, observe)
        plans = writer.plan(arguments.out, _rendered(loaded, targets), loaded.spec.protocol.name)
        if arguments.check:
            return _check(
                plans, _untracked(plans, arguments.spec, loaded) if arguments.tracked else []
            )
        write(plans, arguments)
    for plan in plans:
        print(f"{printable(plan.folder)}: {_summary(plan)}")
    return 0


def _rendered(loaded: Loaded, targets: list[str]) -> dict[str, dict[str, str]]:
    try:
        return render(loaded.spec, targets)
    except SpecError as error:
        problems = (replace(each, position=loaded.locate(each.position)) for each in error.problems)
        raise SpecError(loaded.spec.folder, problems) from None


def _check(plans: list[writer.Plan], untracked: list[Path]) -> int:
    findings = [finding for plan in plans for finding in plan.findings()]
    for path, state in [*findings, *((path, "not tracked by git") for path in untracked)]:
        print(f"{printable(path)}: {state}")
    if findings:
        print("The output is out of date. Run the same command without --check.")
    if untracked:
        print("The commit would leave files out. Add them with `git add`.")
    if findings or untracked:
        return 1
    print("The output is up to date.")
    return 0


def _untracked(plans: list[writer.Plan], spec: Path, loaded: Loaded) -> list[Path]:
    """The spec's and the output's files that git neither tracks nor ignores."""
    # A hook's environment names the index of the commit under way, and holds for this directory.
    command = ["git", "ls-files", "-z", "--others", "--exclude-standard", "--", ":/"]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        reason = os.fsdecode(done.stderr).strip()
        raise WiresmithError(f"--tracked needs a git repository\n{reason}")
    others = {os.path.abspath(os.fsdecode(name)) for name in done.stdout.split(b"\0") if name}
    folders = {
        folder_of(spec): loaded.sources,
        **{plan.folder: plan.files for plan in plans},
    }
    return [
        folder / path
        for folder, paths in folders.items()
        for path in paths
        if os.path.normpath(folder.resolve() / path) in others
    ]


def _summary(plan: writer.Plan) -> str:
    written = len({*plan.missing, *plan.stale} - {MANIFEST})
    counts = {
        "written": written,
        "removed": len(plan.left_over),
        "unchanged": len(plan.files.keys() - {MANIFEST}) - written,
    }
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count) or "no files"
