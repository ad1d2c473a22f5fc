"""`wiresmith breaking`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..breaking.gate import Gate
from ..breaking.history.baselines import find_baselines
from ..breaking.history.commits import Specs
from ..breaking.report.formats import FORMATS, Report
from ..breaking.report.policy import Policy, bump_for, version_needed
from ..errors import Position, WiresmithError
from .loading import import_options, load_with_notices


def run(arguments: Namespace) -> int:
    if arguments.only and not arguments.accept:
        raise WiresmithError("--only chooses a break for --accept; give both")
    loaded = load_with_notices(arguments, split=True)
    spec, specs = loaded.spec, Specs(arguments.spec, loaded, import_options(arguments))
    baselines = find_baselines(specs, arguments.against or [], arguments.tags or [])
    compared = [each for each in baselines if each.sources]
    policy = Policy(
        frozenset(arguments.allow or ()),
        frozenset(arguments.deny or ()),
        arguments.deny_code_breaks,
    )
    gate = Gate(specs, compared, policy)
    versions = [specs.load(each).spec.protocol.version for each in compared]
    shown = _from_checkout if arguments.format == "github" else Path

    def locate(at: Position) -> Position:
        """A document's positions hold whole paths, not ones inside the spec folder."""
        return replace(at, file=shown(Path(at.file)).as_posix()) if specs.document else at

    now, top = spec.protocol.version, locate(loaded.locate(spec.protocol.position))
    faults = []
    for baseline, was, findings in zip(compared, versions, gate.found, strict=True):
        if arguments.check_version and (least := version_needed(was, now, bump_for(findings))):
            why = f"it is {was} in {baseline.label}"
            faults.append((top, f"The version is {now}, and must be at least {least}: {why}."))
    if arguments.accept:
        gate.accept(arguments.accept, arguments.only or [])
    report = Report(
        folder=Path() if specs.document else shown(specs.folder),
        versions=(next(iter(versions), now), now),
        compared=[each.label for each in compared],
        without_spec=[each.label for each in baselines if not each.sources],
        findings=[replace(each, position=locate(each.position)) for each in gate.combined()],
        policy=policy,
        version_faults=faults[:1],
    )
    print(FORMATS[arguments.format](report))
    return 1 if "breaking" in report.groups or faults else 0


def _from_checkout(folder: Path) -> Path:
    """GitHub places an annotation by its path in the repository, wherever that is checked out."""
    real = folder.resolve()
    tops = [each for each in (real, *real.parents) if (each / ".git").exists()]
    return real.relative_to(tops[0]) if tops else folder
