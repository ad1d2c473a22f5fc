"""`wiresmith breaking`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..breaking import Finding, accepted, compare, merged
from ..breaking.baselines import Baseline, Specs, find_baselines
from ..breaking.reports import FORMATS, Report
from ..loader import load_sources, read_sources
from .loading import print_notices


class _Compared(NamedTuple):
    label: str
    version: str
    findings: list[Finding]
    spent: list[accepted.Acceptance]


def run(arguments: Namespace) -> int:
    folder: Path = arguments.spec
    sources = read_sources(folder)
    spec = load_sources(sources, folder.as_posix())
    print_notices(spec)
    specs = Specs(spec, sources)
    baselines = find_baselines(folder, specs, arguments.against, arguments.tags)
    compared = [_compare(each, folder, specs) for each in baselines if each.sources]
    if arguments.accept:
        _accept(folder, compared, arguments.accept)
    report = Report(
        # GitHub places an annotation by its path from the top of the repository.
        folder=_from_workspace(folder) if arguments.format == "github" else folder,
        versions=(
            compared[0].version if compared else spec.protocol.version,
            spec.protocol.version,
        ),
        compared=[each.label for each in compared],
        without_spec=[each.label for each in baselines if not each.sources],
        findings=merged(_with_reasons(folder, compared)),
    )
    print(FORMATS[arguments.format](report))
    return 1 if report.breaking else 0


def _compare(baseline: Baseline, folder: Path, specs: Specs) -> _Compared:
    old, spec = specs.load(baseline), specs.current
    ours = accepted.read_accepted_files(folder)
    spent = accepted.parse_spent(baseline.accepted_files, ours, folder.as_posix())
    return _Compared(baseline.label, old.protocol.version, compare(old, spec), spent)


def _from_workspace(folder: Path) -> Path:
    top = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    return folder.resolve().relative_to(top) if folder.resolve().is_relative_to(top) else folder


def _with_reasons(folder: Path, compared: list[_Compared]) -> Iterator[Finding]:
    ours = accepted.parse(accepted.read_accepted_files(folder), folder.as_posix())
    for baseline in compared:
        in_force = accepted.in_force(ours, baseline.spent)
        for finding in baseline.findings:
            reasons = (each.reason for each in in_force if finding.breaks and each.covers(finding))
            yield replace(finding, accepted=next(reasons, ""))


def _accept(folder: Path, compared: list[_Compared], reason: str) -> None:
    """One record serves every baseline, so it names all whom the change breaks in any of them."""
    spent = [each for baseline in compared for each in baseline.spent]
    for finding in merged(_with_reasons(folder, compared)):
        if finding.fails:
            print(f"wrote {accepted.record(folder, finding, reason, spent)}", file=sys.stderr)
