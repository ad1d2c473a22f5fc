"""`wiresmith breaking`."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..breaking import Finding, accepted, compare, merged
from ..breaking.baselines import Baseline, read_baseline
from ..breaking.reports import FORMATS, Report
from ..loader import load_sources, read_sources


def run(arguments: Namespace) -> int:
    folder: Path = arguments.spec
    sources = read_sources(folder)
    spec = load_sources(sources, folder.as_posix())
    baselines = [read_baseline(folder, against) for against in arguments.against or [None]]
    olds = [
        (each, spec if each.sources == sources else load_sources(each.sources, _label(each)))
        for each in baselines
        if each.sources
    ]
    findings = []
    for baseline, old in olds:
        findings += _with_acceptances(compare(old, spec), folder, baseline, arguments.accept)
    report = Report(
        # GitHub places an annotation by its path from the top of the repository.
        folder=_from_workspace(folder) if arguments.format == "github" else folder,
        versions=((olds[0][1] if olds else spec).protocol.version, spec.protocol.version),
        compared=[baseline.label for baseline, _ in olds],
        without_spec=[each.label for each in baselines if not each.sources],
        findings=merged(findings),
    )
    print(FORMATS[arguments.format](report))
    return 1 if report.breaking else 0


def _label(baseline: Baseline) -> str:
    return baseline.label if os.path.isdir(baseline.label) else f"(in {baseline.label}) ."


def _from_workspace(folder: Path) -> Path:
    top = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    return folder.resolve().relative_to(top) if folder.resolve().is_relative_to(top) else folder


def _with_acceptances(
    findings: list[Finding], folder: Path, baseline: Baseline, new_reason: str | None
) -> list[Finding]:
    spent = accepted.parse(baseline.accepted_files, _label(baseline))
    ours = accepted.parse(accepted.read_accepted_files(folder), folder.as_posix())
    in_force = accepted.in_force(ours, spent)

    def reason_for(finding: Finding) -> str:
        reason = next((each.reason for each in in_force if each.covers(finding)), "")
        if not reason and new_reason:
            print(f"wrote {accepted.record(folder, finding, new_reason, spent)}", file=sys.stderr)
            return new_reason
        return reason

    return [replace(each, accepted=reason_for(each)) if each.breaks else each for each in findings]
