"""Compares the spec with several baselines at once, and applies and writes accepted breaks."""

import sys
from collections.abc import Iterator
from dataclasses import replace

from .findings import Finding, merged, with_short_notice
from .history import accepted
from .history.commits import Baseline, Specs
from .history.replay import Replay
from .history.selection import ALL, choose
from .report.policy import Policy
from .rules import Rule


class Gate:
    def __init__(self, specs: Specs, baselines: list[Baseline], policy: Policy) -> None:
        self._folder, self._baselines, self._policy = specs.records, baselines, policy
        self._replay = Replay(specs, policy)
        self.found = list(map(self._replay.findings, baselines))
        """The findings against each baseline, the nearest first."""
        self._renamed = {
            former: each.path
            for findings in reversed(self.found)
            for each in findings
            for former in each.former_paths
        }

    def _place(self, finding: Finding) -> str:
        """A field that was renamed and then removed is one removal, under its last name."""
        is_gone = finding.identity.rule == Rule.FIELD_REMOVED.id
        return self._renamed.get(finding.path, finding.path) if is_gone else finding.path

    def combined(self) -> list[Finding]:
        """One list for the report. A change that fails against any baseline fails in it."""
        every = with_short_notice(list(self._without_repeats()), self._policy.fails)
        reasons = {each.identity: each.accepted for each in reversed(every) if each.accepted}
        reasons |= {each.identity: "" for each in every if self._policy.fails(each)}
        since = {each.identity: each.since for each in reversed(every)}
        return [
            replace(each, accepted=reasons.get(each.identity, ""), since=since[each.identity])
            for each in merged(every)
        ]

    def _without_repeats(self) -> Iterator[Finding]:
        """Twenty releases may each show one change with another `before`. The nearest is enough."""
        nearest: dict[object, tuple[int, Finding]] = {}
        for age, findings in enumerate(self._worth_showing()):
            for each in findings:
                verdict = (each.breaks, each.unstable, self._policy.fails(each))
                change = (self._place(each), each.rule, each.identity.after or each.identity.before)
                first, shown = nearest.setdefault((change, verdict), (age, each))
                if first == age or shown.identity == each.identity or not each.breaks:
                    yield each

    def _worth_showing(self) -> Iterator[list[Finding]]:
        """For each baseline. What passed before the latest release is in that release's notes."""
        latest = [each for each in self._baselines if not each.superseded]
        recent = [record for each in latest for record in self._replay.in_force(each)]
        for baseline, findings in zip(self._baselines, self.found, strict=True):
            label = "" if baseline is self._baselines[0] else baseline.label
            yield [
                replace(each, since=label)
                for each in findings
                if baseline in latest or self._policy.fails(each) or accepted.covering(each, recent)
            ]

    def unneeded(self, knows_releases: bool) -> list[str]:
        """The files of the accepted breaks that no baseline needs."""
        replay, nearest = self._replay, self.found[0]
        # Those that landed earlier wait for a change to the spec, so that other runs stay quiet.
        # They also wait until it passes, since they may add up with a break not yet accepted.
        # And a run that does not know the releases cannot tell that none of them needs one.
        passes = not any(self._policy.fails(each) for found in self.found for each in found)
        landed_too = knows_releases and nearest and passes
        records = replay.records if landed_too else replay.in_force(self._baselines[0])
        return [each.file for each in records if each not in replay.needed]

    def accept(self, reason: str, selectors: list[str]) -> None:
        """Writes a file for each chosen break, and judges the findings again."""
        earlier = [record for each in self._baselines for record in self._replay.records_at(each)]
        chosen, written = choose(self.to_accept(), selectors), set()
        while chosen:
            for finding in chosen:
                path = accepted.record(self._folder, finding, reason, earlier)
                print(f"wrote {path}", file=sys.stderr)
                written.add(finding.identity)
            self._replay.read_records()
            self.found = list(map(self._replay.findings, self._baselines))
            left = self.to_accept() if ALL in selectors else []
            chosen = [each for each in left if each.identity not in written]

    def to_accept(self) -> list[Finding]:
        """At each place, the nearest baseline's breaks. Accepting them usually covers the rest."""
        nearest: dict[str, int] = {}
        wanted = {
            each.identity
            for age, findings in enumerate(self.found)
            for each in filter(self._policy.fails, findings)
            if nearest.setdefault(self._place(each), age) == age
        }
        return [each for each in self.combined() if each.identity in wanted]
