"""`wiresmith breaking`."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from ..breaking.gate import Gate
from ..breaking.history.accepted import FOLDER
from ..breaking.history.baselines import end_of_range, find_baselines, start_of_change
from ..breaking.history.commits import Baseline, Specs
from ..breaking.history.git import Git
from ..breaking.history.loosening import dropped, file_at, loosened, renamed_packages
from ..breaking.history.selection import ALL, choose
from ..breaking.report.contents import Report
from ..breaking.report.formats import FORMATS
from ..breaking.report.policy import Policy, bump_for, could_cover, covers, version_needed
from ..errors import WiresmithError, counted, first_few, quoted
from ..inputs import Options
from ..model.spec import Spec
from .loading import import_options, load_with_notices, show_new, traffic
from .settings import find_settings, on_disk


def run(arguments: Namespace) -> int:
    if arguments.only and not arguments.accept:
        raise WiresmithError("--only chooses a break for --accept; give both")
    if arguments.accept and end_of_range(arguments.against or []):
        raise WiresmithError("--accept is for the work tree's breaks; give --against one commit")
    outputs = _outputs(arguments.format or [])
    paths = dict.fromkeys(arguments.spec or [arguments.project / "spec"])
    channels = dict.fromkeys(arguments.channel or [None])
    checks = [
        _Check(Namespace(**vars(arguments) | {"spec": path, "channel": channel}), len(paths) > 1)
        for path, channel in product(paths, channels)
    ]
    if arguments.accept:
        _accept(checks, arguments.accept, arguments.only or [])
    reports = [each.report() for each in checks]
    was, now = _settings(arguments, [each for check in checks for each in check.compared])
    if looser := "; ".join(loosened(was, now)):
        reports[0].warnings.append(f"This change loosens the gate's settings: {looser}.")
    if renamed := "; ".join(renamed_packages(was, now)):
        reports[0].warnings.append(f"This change renames a generated package: {renamed}.")
    specs = [each.spec for each in checks]
    reports[0].warnings.extend(_idle_ignores(arguments.ignore or [], reports, specs))
    for file, name in outputs.items():
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"{FORMATS[name](reports)}\n", "utf-8", "backslashreplace")
    print(FORMATS[outputs.get(None, "text")](reports))
    return 1 if any(each.fails for each in reports) else 0


def _outputs(formats: list[tuple[str, Path | None]]) -> dict[Path | None, str]:
    """The format for each file. None is standard output."""
    outputs: dict[Path | None, str] = {}
    for name, file in formats:
        if outputs.setdefault(file, name) != name:
            where = quoted(str(file)) if file else "standard output"
            raise WiresmithError(f"two formats go to {where}; write --format {name}=ANOTHER_FILE")
    return outputs


def _idle_ignores(globs: list[str], reports: list[Report], specs: list[Spec]) -> Iterator[str]:
    """A standing glob matches no finding in most runs, so that is said only if something fails."""
    findings = (each for report in reports for each in report.findings)
    paths = {part.path for each in findings for part in (each, *each.parts)}
    for glob in dict.fromkeys(globs):
        if any(covers(glob, path) for path in paths):
            continue
        if not any(could_cover(glob, spec) for spec in specs):
            yield f"--ignore {quoted(glob)} matches no message or shape of the spec."
        elif any("breaking" in report.groups for report in reports):
            yield f"--ignore {quoted(glob)} matches the path of no finding."


def _gate_settings(commit: str | None = None) -> dict[str, Any]:
    """As TOML has them, at a commit or else in the work tree."""
    settings = find_settings(Path(), partial(file_at, Git(Path()), commit) if commit else on_disk)
    return settings.written("breaking") if settings else {}


def _dropped_options(commit: str) -> Options:
    with suppress(WiresmithError):
        was, now = _gate_settings(commit), _gate_settings()
        channel, swap, events, commands = (
            dropped(was, now, key) for key in ("channel", "swap", "events", "commands")
        )
        return Options(next(iter(channel), None), bool(swap), events, commands)
    return Options()


def _settings(
    arguments: Namespace, compared: list[Baseline]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Before and after the change. Both are empty if there is nothing to compare."""
    git, now = Git(Path()), _gate_settings()
    nearest = compared[0].commit if compared else None
    # A change must not choose the settings that it is held to, by setting `against`.
    is_named = arguments.against and "against" not in now
    if is_named and (not nearest or end_of_range(arguments.against)):
        return {}, {}
    # With no repository, or settings that did not load then, there is nothing to loosen.
    with suppress(WiresmithError):
        commit = git.commit(nearest if is_named and nearest else start_of_change(git)[0])
        was = _gate_settings(commit)
        # With no edit to the settings or the spec, the change under test is the last commit.
        if was == now and commit == git.commit("HEAD") != nearest and git.commit("HEAD^"):
            was = _gate_settings("HEAD^")
        if was or compared:
            return was, now
    return {}, {}


class _Check:
    """One spec, or one channel of it, against its baselines."""

    def __init__(self, arguments: Namespace, has_others: bool) -> None:
        channel = f", channel {arguments.channel}" if arguments.channel else ""
        self.name, self._arguments = arguments.spec.as_posix() + channel, arguments
        spec = end_of_range(arguments.against or []) or load_with_notices(arguments, gate=True)
        specs = Specs(arguments.spec, spec, import_options(arguments), _dropped_options)
        self._specs = specs
        self.spec = specs.current.spec
        self._baselines = find_baselines(specs, arguments.against or [], arguments.tags or [])
        self.compared = compared = [each for each in self._baselines if each.sources]
        if has_others and (on_disk := [each.label for each in compared if not each.commit]):
            raise WiresmithError(
                f"{quoted(on_disk[0])} is the baseline of one spec, and there are several; "
                "give one --spec, or a git ref for --against"
            )
        if specs.current.notices:
            show_new(specs.current, specs.load(compared[0]) if compared else None, self.name)
        self._policy = Policy(
            frozenset(arguments.allow or ()),
            frozenset(arguments.deny or ()),
            arguments.deny_code_breaks,
            tuple(arguments.ignore or ()),
            frozenset(arguments.ignore_party or ()),
        )
        self.gate = Gate(specs, compared, self._policy)
        self._versions = [specs.load(each).spec.protocol.version for each in compared]
        # Here, so that a version that cannot be read stops the run before --accept writes.
        self._faults = self._version_faults() if arguments.check_version else []

    def _version_faults(self) -> list[str]:
        now = self.spec.protocol.version
        return [
            f"The version is {now}, and must be at least {least}: it is {was} in {baseline.label}."
            for baseline, was, found in zip(
                self.compared, self._versions, self.gate.found, strict=True
            )
            if (least := version_needed(was, now, bump_for(found, self._policy)))
        ]

    def _notes(self) -> Iterator[str]:
        arguments, loaded = self._arguments, self._specs.current
        # One channel cannot tell what the others need.
        if self.compared and not arguments.channel:
            tags = [] if arguments.against else [*filter(None, arguments.tags or ["v*"])]
            if files := self.gate.unneeded(bool(tags and self._specs.history.git.tags(tags))):
                count = counted(len(files), "accepted break")
                # A break that was merged and then undone is none against an older release.
                caveat = " A run without --against still may." if arguments.against else ""
                yield f"No baseline of this run needs {count}: {first_few(files, 5)}.{caveat}"
        left = (each for each in self.compared[:1] if each.moved and each.accepted_files)
        if any(left) and not self._specs.accepted_files():
            folder = (self._specs.records / FOLDER).as_posix()
            yield f"The spec has moved without its accepted breaks. Move them to {folder}/."
        if self._specs.tip and any(arguments.tags or ()):
            yield "A range names both sides, so --tags was not used."
        if self._specs.document:
            parts = loaded.by_channel().values() if loaded.clashes else [loaded]
            yield (
                f"As the document was read, the server {traffic(*(each.spec for each in parts))}. "
                f"If it is the other way round, {'drop' if arguments.swap else 'add'} --swap."
            )

    def report(self) -> Report:
        specs, protocol = self._specs, self.spec.protocol
        top = specs.current.locate(protocol.position)
        return Report(
            name=self.name,
            # A document's positions hold whole paths, not ones inside the spec folder.
            folder=Path() if specs.document else specs.folder,
            versions=(next(iter(self._versions), protocol.version), protocol.version),
            compared=[each.label for each in self.compared],
            without_spec=[each.label for each in self._baselines if not each.sources],
            findings=self.gate.combined(),
            policy=self._policy,
            version_faults=[(top, each) for each in self._faults[:1]],
            notes=[*self._notes()],
            until=specs.tip.label if specs.tip else "",
        )


def _accept(checks: list[_Check], reason: str, selectors: list[str]) -> None:
    """Chooses among the breaks of all the specs, before any is written."""
    offered = [
        (check, replace(each, message=f"{each.message}, in {check.name}") if checks[1:] else each)
        for check in checks
        for each in check.gate.to_accept()
    ]
    chosen = choose([each for _, each in offered], selectors)
    for check in checks:
        if ids := [each.id for owner, each in offered if owner is check and each in chosen]:
            check.gate.accept(reason, [ALL] if ALL in selectors else ids)
