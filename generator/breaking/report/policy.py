"""Which findings fail the check, and which version bump they ask for."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ...errors import WiresmithError, quoted
from ..findings import Finding

Bump: TypeAlias = Literal["major", "minor", "patch", "none"]

_VERSION = re.compile(r"v?(\d{1,18})(?:\.(\d{1,18}))?(?:\.(\d{1,18}))?(-[\w.-]+)?(?:\+[\w.-]+)?")


@dataclass(frozen=True)
class Policy:
    allow: frozenset[str] = frozenset()
    deny: frozenset[str] = frozenset()
    deny_code_breaks: bool = False

    def objects_to(self, finding: Finding) -> bool:
        """Whether it would fail if it were not accepted."""
        if finding.unstable:
            return False
        if finding.rule.id in self.deny:
            return True
        broken = bool(finding.breaks) or (finding.breaks_code and self.deny_code_breaks)
        return broken and finding.rule.id not in self.allow

    def fails(self, finding: Finding) -> bool:
        return self.objects_to(finding) and not finding.accepted


def bump_for(findings: list[Finding]) -> Bump:
    if any((each.breaks or each.breaks_code) and not each.unstable for each in findings):
        return "major"
    if any(each.changes_the_wire for each in findings):
        return "minor"
    return "patch" if findings else "none"


def version_needed(was: str, now: str, bump: Bump) -> str | None:
    """The least version that would do, if `now` is below it."""
    (old, prerelease), (new, _) = _parse(was), _parse(now)
    least = old
    # A prerelease promises nothing about the release that it leads to.
    if bump != "none" and not prerelease:
        # Before 1.0.0, the minor number marks a break, and the patch number all else.
        at = min(("major", "minor", "patch").index(bump) + (old[0] == 0), 2)
        least = (*old[:at], old[at] + 1, 0, 0)[:3]
    return ".".join(map(str, least)) if new < least else None


def _parse(version: str) -> tuple[tuple[int, ...], bool]:
    if not (parts := _VERSION.fullmatch(version)):
        raise WiresmithError(
            f"--check-version needs versions such as 1.2.0, and {quoted(version)} is not one"
        )
    return tuple(int(each or 0) for each in parts.groups()[:3]), bool(parts[4])
