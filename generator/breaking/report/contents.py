"""What the check found for one spec, and how that is grouped. A run is a list of such reports."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ...errors import Position
from ..findings import Finding, grouped
from .policy import Bump, Policy, bump_for

# Each finding is in one of these groups: its name in the summary, and its heading in Markdown.
GROUPS = {
    "breaking": ("breaking", "Breaking"),
    "accepted": ("accepted", "Accepted breaks"),
    "unstable": ("unstable", "Breaks in unstable parts"),
    "allowed": ("allowed", "Allowed breaks"),
    "ignored": ("ignored", "Ignored"),
    "code": ("breaking only code", "Breaks only in code"),
    "safe": ("safe", "Safe"),
}


@dataclass(frozen=True)
class Report:
    name: str
    """The spec as the user named it, with its channel if one was chosen."""
    folder: Path
    versions: tuple[str, str]
    """The first baseline's, and the spec's."""
    compared: list[str]
    without_spec: list[str]
    findings: list[Finding]
    policy: Policy
    version_faults: list[tuple[Position, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Plain sentences that follow the summary. They never fail the check."""
    until: str = ""
    """The end of a range. Empty for the work tree."""
    warnings: list[str] = field(default_factory=list)
    """Notes on the whole run, which its first report holds."""

    @cached_property
    def groups(self) -> dict[str, list[Finding]]:
        """Those that are not empty, in the order of `GROUPS`."""
        found = grouped(self.findings, self.group_of)
        return {name: found[name] for name in GROUPS if name in found}

    @property
    def fails(self) -> bool:
        return "breaking" in self.groups or bool(self.version_faults)

    @property
    def bump(self) -> Bump:
        return bump_for(self.findings, self.policy)

    def group_of(self, finding: Finding) -> str:
        if self.policy.fails(finding):
            return "breaking"
        if finding.accepted or finding.unstable:
            return "accepted" if finding.accepted else "unstable"
        only_ignored = finding.breaks and not self.policy.heeded(finding).breaks
        if only_ignored or self.policy.ignores_path(finding):
            return "ignored"
        return "allowed" if finding.breaks else "code" if finding.breaks_code else "safe"

    def shown(self, finding: Finding) -> Finding:
        """It names an ignored party only if that is why it passes."""
        return finding if self.group_of(finding) == "ignored" else self.policy.heeded(finding)

    def sections(self) -> Iterator[tuple[str, dict[str, list[Finding]]]]:
        """The groups of this change, whose label is empty. Then what each older baseline adds."""
        for since in dict.fromkeys(["", *self.compared, *(each.since for each in self.findings)]):
            groups = {
                name: findings
                for name, group in self.groups.items()
                if (findings := [self.shown(each) for each in group if each.since == since])
            }
            if groups:
                yield since, groups

    def summary(self) -> Iterator[str]:
        for label in self.without_spec:
            why = f"There is no spec yet in {label}" if label else "The spec never changed in git"
            yield f"{why}, so there is nothing to compare with."
        if self.compared:
            counts = ", ".join(
                f"{len(each)} {GROUPS[name][0]}" for name, each in self.groups.items()
            )
            outcome = f"{counts}. Version bump: {self.bump}" if counts else "no changes"
            *others, last = self.compared
            named = f"{', '.join(others)} and {last}" if others else last
            end = f" (up to {self.until})" if self.until else ""
            yield f"Against {named}{end}: {outcome}."
        yield from (fault for _, fault in self.version_faults)
