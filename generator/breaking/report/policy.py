"""Which findings fail the check, and which version bump they ask for."""

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Literal, TypeAlias

from ...errors import WiresmithError, quoted
from ...model.spec import Spec
from ..changes import shape_path
from ..findings import Finding
from ..rules import Rule

Bump: TypeAlias = Literal["major", "minor", "patch", "none"]

_VERSION = re.compile(r"v?(\d{1,18})(?:\.(\d{1,18}))?(?:\.(\d{1,18}))?(-[\w.-]+)?(?:\+[\w.-]+)?")


@dataclass(frozen=True)
class Policy:
    allow: frozenset[str] = frozenset()
    deny: frozenset[str] = frozenset()
    deny_code_breaks: bool = False
    ignore: tuple[str, ...] = ()
    ignore_parties: frozenset[str] = frozenset()

    def ignores_path(self, finding: Finding) -> bool:
        if finding.parts:
            return all(map(self.ignores_path, finding.parts))
        return any(covers(glob, finding.path) for glob in self.ignore)

    def heeded(self, finding: Finding) -> Finding:
        """Without what is ignored of its verdict."""
        if self.ignores_path(finding):
            return replace(finding, breaks=(), witnesses={}, readings={}, breaks_code=False)
        ignored = self.ignore_parties
        return replace(
            finding,
            breaks=tuple(party for party in finding.breaks if party not in ignored),
            witnesses={p: each for p, each in finding.witnesses.items() if p not in ignored},
            readings={p: each for p, each in finding.readings.items() if p not in ignored},
        )

    def objects_to(self, finding: Finding) -> bool:
        """Whether it would fail if it were not accepted."""
        if finding.unstable or self.ignores_path(finding):
            return False
        # Allowing one rule must not let another pass that the same edit breaks.
        if any(each.rule is Rule.TYPE_WIDENED for each in finding.parts):
            return any(map(self.objects_to, finding.parts))
        if finding.rule_ids & self.deny:
            return True
        on_the_wire = not self.ignore_parties.issuperset(finding.breaks)
        broken = on_the_wire or (finding.breaks_code and self.deny_code_breaks)
        return broken and not finding.rule_ids & self.allow

    def fails(self, finding: Finding) -> bool:
        return self.objects_to(finding) and not finding.accepted


def covers(glob: str, path: str) -> bool:
    """A glob covers all that lies under what it matches. Its brackets are a list's, as in a path,
    and never a set of characters."""
    patterns = (glob + below for below in ("", ".*", "[*"))
    return any(fnmatchcase(path, each.replace("[", "[[]")) for each in patterns)


def could_cover(glob: str, spec: Spec) -> bool:
    """Whether a change to the spec might match. Only the text before a wildcard is judged."""
    owners = ["protocol", "envelopes", "channels", *map(shape_path, spec.shapes.values())]
    owners += [f"{way}s.{type_}" for way, types in spec.messages.items() for type_ in types]
    owners += [f"{way}s.{each.type}" for way, each in spec.binary.items()]
    start = re.split(r"[*?]", glob)[0]
    return any(each.startswith(start) or covers(each, start) for each in owners)


def bump_for(findings: list[Finding], policy: Policy) -> Bump:
    heeded = map(policy.heeded, findings)
    if any((each.breaks or each.breaks_code) and not each.unstable for each in heeded):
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
