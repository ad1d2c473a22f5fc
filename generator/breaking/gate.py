"""Compares the spec with several baselines at once, and applies and writes accepted breaks."""

import sys
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from ..inputs import folder_of, records_of
from .findings import Finding, merged
from .history import accepted
from .history.commits import Baseline, History, Specs
from .history.replay import Replay, State
from .history.selection import ALL, choose
from .report.policy import Policy


class Gate:
    def __init__(self, path: Path, specs: Specs, baselines: list[Baseline], policy: Policy):
        folder = records_of(path)
        self._folder, self._specs, self._baselines, self._policy = folder, specs, baselines, policy
        self._files = accepted.read_accepted_files(folder)
        self._states: dict[str, State] = {}
        self._path = path
        self._replay = Replay(specs.current, policy)

    def findings(self) -> list[list[Finding]]:
        """One list for each baseline, the nearest first."""
        records = accepted.parse(self._files, self._folder.as_posix())
        return [
            self._replay.findings(records, self._state(each), partial(self._between, each))
            for each in self._baselines
        ]

    def combined(self, found: list[list[Finding]]) -> list[Finding]:
        """One list for the report. A change that fails against any baseline fails in it."""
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
        """Writes a file for each chosen break, and returns the findings with those in force."""
        earlier = [record for each in self._baselines for record in self._state(each).records]
        chosen, written = choose(self._to_accept(found), selectors), set()
        while chosen:
            for finding in chosen:
                path = accepted.record(self._folder, finding, reason, earlier)
                print(f"wrote {path}", file=sys.stderr)
                written.add(finding.identity)
            self._files = accepted.read_accepted_files(self._folder)
            found = self.findings()
            left = self._to_accept(found) if ALL in selectors else []
            chosen = [each for each in left if each.identity not in written]
        return found

    def _to_accept(self, found: list[list[Finding]]) -> list[Finding]:
        """At each place, the nearest baseline's breaks. Accepting them usually covers the rest."""
        nearest: dict[str, int] = {}
        wanted = {
            each.identity
            for age, findings in enumerate(found)
            for each in filter(self._policy.fails, findings)
            if nearest.setdefault(each.path, age) == age
        }
        return [each for each in self.combined(found) if each.identity in wanted]

    def _state(self, baseline: Baseline) -> State:
        key = baseline.commit or baseline.location
        if key not in self._states:
            label = self._folder.as_posix()
            records = accepted.parse_baseline(baseline.accepted_files, self._files, label)
            self._states[key] = State(self._specs.load(baseline), records)
        return self._states[key]

    def _between(self, baseline: Baseline) -> list[State]:
        later = self._history.since(baseline, self._baselines) if baseline.commit else []
        return list(map(self._state, later))

    @cached_property
    def _history(self) -> History:
        return History.of(folder_of(self._path), self._specs)
