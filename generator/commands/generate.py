"""`wiresmith generate`."""

import os
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path

from ..errors import FAILURES, Problem, SpecError, WiresmithError, format_error, printable
from ..inputs import Loaded, Observer, folder_of
from ..output import writer
from ..output.manifest import MANIFEST
from ..output.ownership import locked
from ..output.watching import Watch
from ..targets.table import render
from ..targets.target import Package
from ..targets.template_folder import read_folder
from .loading import load_with_notices
from .packages import read_packages, switched_on
from .settings import on_disk, unknown
from .writing import write


def run(arguments: Namespace) -> int:
    if arguments.tracked and not arguments.check:
        raise WiresmithError("wiresmith generate: --tracked goes with --check")
    if not arguments.watch:
        return _generate(arguments)
    while True:
        watch = Watch()
        try:
            arguments = arguments.parse_again(partial(_read_through, watch.read))
            _generate(arguments, watch.read)
        except FAILURES as error:
            print(format_error(error), file=sys.stderr)
        print(f"Watching {printable(arguments.spec)} for changes. Ctrl-C stops.", flush=True)
        watch.wait_for_change()


def _read_through(observe: Observer, file: Path) -> object:
    return observe(partial(on_disk, file))


def _generate(arguments: Namespace, observe: Observer = call) -> int:
    packages = _chosen(arguments, read_packages(arguments.settings, observe))
    with locked(arguments.out):
        loaded = load_with_notices(arguments, observe)
        templates = {
            folder: observe(partial(read_folder, folder))
            for each in packages.values()
            if (folder := each.templates)
        }
        plans = writer.plan(arguments.out, _rendered(loaded, packages), loaded.spec.protocol.name)
        if arguments.check:
            inputs = {**templates, folder_of(arguments.spec): loaded.sources}
            return _check(plans, _untracked(plans, inputs) if arguments.tracked else [])
        write(plans, arguments)
    for plan in plans:
        print(f"{printable(plan.folder)}: {_summary(plan)}")
    return 0


def _chosen(arguments: Namespace, packages: dict[str, Package]) -> dict[str, Package]:
    settings, names = arguments.settings, arguments.only or switched_on(arguments.settings)
    for name in names:
        if name not in packages:
            message = f"only: {unknown('target', name, packages)}"
            if settings and name and name in str(settings.written("generate").get("only", "")):
                raise SpecError("", [Problem(settings.locate(("generate", "only")), message)])
            raise WiresmithError(f"wiresmith generate: --{message}")
    return {name: package for name, package in packages.items() if name in names}


def _rendered(loaded: Loaded, packages: dict[str, Package]) -> dict[str, dict[str, str]]:
    try:
        return render(loaded.spec, list(packages), packages)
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


def _untracked(plans: list[writer.Plan], inputs: Mapping[Path, Iterable[str]]) -> list[Path]:
    """The spec's, the templates' and the output's files that git neither tracks nor ignores."""
    # A hook's environment names the index of the commit under way, and holds for this directory.
    command = ["git", "ls-files", "-z", "--others", "--exclude-standard", "--", ":/"]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        reason = os.fsdecode(done.stderr).strip()
        raise WiresmithError(f"--tracked needs a git repository\n{reason}")
    others = {os.path.abspath(os.fsdecode(name)) for name in done.stdout.split(b"\0") if name}
    folders = {**inputs, **{plan.folder: plan.files for plan in plans}}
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
