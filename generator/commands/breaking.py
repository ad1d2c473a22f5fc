"""`wiresmith breaking`."""

import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..breaking import Finding, accepted, merged
from ..breaking.baselines import Baseline, Specs, find_baselines
from ..breaking.policy import Policy, bump_for, version_needed
from ..breaking.replay import Replay, State, commits_since
from ..breaking.reports import FORMATS, Report
from ..breaking.selection import ALL, choose
from ..errors import Position, WiresmithError
from ..inputs import folder_of, records_of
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
    gate = _Gate(path, specs, compared, policy)
    found = gate.findings()
    versions = [specs.load(each).protocol.version for each in compared]
    shown = _from_checkout if arguments.format == "github" else Path

    def locate(position: Position) -> Position:
        """A document's positions hold whole paths."""
        at = loaded.locate(position)
        return replace(at, file=shown(Path(at.file)).as_posix()) if document else at

    now, top = spec.protocol.version, locate(spec.protocol.position)
    faults = [
        (top, f"The version is {now}, and must be at least {least}: {why}.")
        for baseline, was, findings in zip(compared, versions, found, strict=True)
        if arguments.check_version and (least := version_needed(was, now, bump_for(findings)))
        for why in [f"it is {was} in {baseline.label}"]
    ]
    if arguments.accept:
        found = gate.accept(found, arguments.accept, arguments.only or [])
    report = Report(
        folder=Path() if document else shown(folder),
        versions=(next(iter(versions), now), now),
        compared=[each.label for each in compared],
        without_spec=[each.label for each in baselines if not each.sources],
        findings=[replace(each, position=locate(each.position)) for each in gate.together(found)],
        policy=policy,
        version_faults=faults[:1],
    )
    print(FORMATS[arguments.format](report))
    return 1 if report.breaking or faults else 0


class _Gate:
    """Judges the spec against its baselines, by the records in its folder."""

    def __init__(self, path: Path, specs: Specs, baselines: list[Baseline], policy: Policy):
        folder = records_of(path)
        self._folder, self._specs, self._baselines, self._policy = folder, specs, baselines, policy
        self._files = accepted.read_accepted_files(folder)
        self._states: dict[str, State] = {}
        self._since = commits_since(folder_of(path), specs)
        self._replay = Replay(specs.current, policy)

    def findings(self) -> list[list[Finding]]:
        """Against each baseline."""
        files = accepted.read_accepted_files(self._folder)
        records = accepted.parse(files, self._folder.as_posix())
        return [
            self._replay.findings(records, self._state(each), partial(self._between, each))
            for each in self._baselines
        ]

    def together(self, found: list[list[Finding]]) -> list[Finding]:
        """A change is accepted only if it is against every baseline in which it would fail."""
        nearest: dict[object, tuple[int, Finding]] = {}
        every = []
        for age, findings in enumerate(found):
            for each in findings:
                # Twenty releases may each show one change with another `before`. One is enough.
                verdict = (each.breaks, each.unstable, self._policy.fails(each))
                change = (each.path, each.rule, each.identity.after or each.identity.before)
                first, shown = nearest.setdefault((change, verdict), (age, each))
                if first == age or shown.identity == each.identity or not each.breaks:
                    every.append(each)
        reasons = {each.identity: each.accepted for each in reversed(every) if each.accepted}
        reasons |= {each.identity: "" for each in every if self._policy.fails(each)}
        return [replace(each, accepted=reasons.get(each.identity, "")) for each in merged(every)]

    def accept(
        self, found: list[list[Finding]], reason: str, selectors: list[str]
    ) -> list[list[Finding]]:
        """One record serves every baseline, so it names all whom the change breaks in any."""
        spent = [record for each in self._baselines for record in self._state(each).records]
        chosen, written = choose(self._to_accept(found), selectors), set()
        while chosen:
            for finding in chosen:
                path = accepted.record(self._folder, finding, reason, spent)
                print(f"wrote {path}", file=sys.stderr)
                written.add(finding.identity)
            found = self.findings()
            left = self._to_accept(found) if ALL in selectors else []
            chosen = [each for each in left if each.identity not in written]
        return found

    def _to_accept(self, found: list[list[Finding]]) -> list[Finding]:
        """At each place, the nearest baseline's: its record mostly answers for the older ones."""
        nearest: dict[str, int] = {}
        wanted = {
            each.identity
            for age, findings in enumerate(found)
            for each in filter(self._policy.fails, findings)
            if nearest.setdefault(each.path, age) == age
        }
        return [each for each in self.together(found) if each.identity in wanted]

    def _state(self, baseline: Baseline) -> State:
        key = baseline.commit or baseline.location
        if key not in self._states:
            label = self._folder.as_posix()
            records = accepted.parse_spent(baseline.accepted_files, self._files, label)
            self._states[key] = State(self._specs.load(baseline), records)
        return self._states[key]

    def _between(self, baseline: Baseline) -> list[State]:
        return list(map(self._state, self._since(baseline)))


def _from_checkout(folder: Path) -> Path:
    """GitHub places an annotation by its path in the repository, wherever that is checked out."""
    real = folder.resolve()
    tops = [each for each in (real, *real.parents) if (each / ".git").exists()]
    return real.relative_to(tops[0]) if tops else folder
