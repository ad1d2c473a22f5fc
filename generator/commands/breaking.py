"""`wiresmith breaking`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..breaking.gate import Gate
from ..breaking.history.baselines import Specs, find_baselines
from ..breaking.report.formats import FORMATS, Report
from ..breaking.report.policy import Policy, bump_for, version_needed
from ..errors import Position, WiresmithError
from ..inputs import folder_of
from .loading import import_options, load_with_notices


def run(arguments: Namespace) -> int:
    if arguments.only and not arguments.accept:
        raise WiresmithError("--only chooses a break for --accept; give both")
    path: Path = arguments.spec
    loaded = load_with_notices(arguments)
    folder, spec = folder_of(path), loaded.spec
    document = path.name if path.is_file() else ""
    specs = Specs(spec, loaded.sources, document, import_options(arguments))
    baselines = find_baselines(folder, specs, arguments.against, arguments.tags)
    compared = [each for each in baselines if each.sources]
    policy = Policy(
        frozenset(arguments.allow or ()),
        frozenset(arguments.deny or ()),
        arguments.deny_code_breaks,
    )
    gate = Gate(path, specs, compared, policy)
    found = gate.findings()
    versions = [specs.load(each).protocol.version for each in compared]
    shown = _from_checkout if arguments.format == "github" else Path

    def locate(position: Position) -> Position:
        """An AsyncAPI document's positions hold whole paths, not ones inside the spec folder."""
        at = loaded.locate(position)
        return replace(at, file=shown(Path(at.file)).as_posix()) if document else at

    now, top = spec.protocol.version, locate(spec.protocol.position)
    faults = []
    for baseline, was, findings in zip(compared, versions, found, strict=True):
        if arguments.check_version and (least := version_needed(was, now, bump_for(findings))):
            why = f"it is {was} in {baseline.label}"
            faults.append((top, f"The version is {now}, and must be at least {least}: {why}."))
    if arguments.accept:
        found = gate.accept(found, arguments.accept, arguments.only or [])
    report = Report(
        folder=Path() if document else shown(folder),
        versions=(next(iter(versions), now), now),
        compared=[each.label for each in compared],
        without_spec=[each.label for each in baselines if not each.sources],
        findings=[replace(each, position=locate(each.position)) for each in gate.combined(found)],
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
