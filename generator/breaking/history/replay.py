"""Adds up acceptances, so that what passed step by step passes against an older release too.

A record names one exact change. Say a limit went from 20 to 10 and then to 5, each time accepted.
Against the first release the change is 20 to 5, which no record names. So when no record fits a
finding, the commits in between are replayed, for that place alone. The finding is excused if:

- a chain of steps leads from the release to today's spec, and every step passes at that place;
- the breaks accepted on the way are of the finding's kind, and cover all its parties and messages.

Safe steps that only together make a break excuse nothing, nor does a name that went and came back.

A place is followed through renames by comparing each commit with today's spec: a finding has both
the commit's name for its place (`identity.place`) and today's (`path`).
"""

from dataclasses import replace
from functools import cache
from typing import TypeAlias

from ...model.spec import Direction
from ..diff.messages import RESULT_OF, label
from ..documents import compare_loaded
from ..findings import Finding, Identity
from ..report.policy import Policy
from ..rules import Rule
from . import accepted
from .commits import Baseline, Specs

MAX_COMMITS_IN_A_STEP = 12
"""A pull request is accepted as a whole, and may land as several commits that change the spec."""

_REMOVALS = (Rule.FIELD_REMOVED.id, Rule.MESSAGE_REMOVED.id)
_ADDITIONS = (Rule.FIELD_ADDED.id, Rule.MESSAGE_ADDED.id)
# By the first word of a rule's id. Rules of one kind can add up to each other.
_KINDS = {"enum": "values", "type": "values", "limit": "values", "former": "field"}


_Chain: TypeAlias = list[Finding] | None
"""What the steps found at one place, or None if no chain of steps passes."""


class Replay:
    def __init__(self, specs: Specs, policy: Policy) -> None:
        self._specs, self._policy, self._compare = specs, policy, cache(compare_loaded)
        self.read_records()

    def read_records(self) -> None:
        """Reads the spec's accepted breaks, and forgets what was excused without them."""
        files = self._specs.accepted_files()
        self.records = accepted.parse(files, self._specs.records)
        self.needed: set[accepted.Acceptance] = set()
        """The records that `findings` has had a use for."""
        self._failed: set[Identity] = set()
        self.records_at = cache(lambda at: [*accepted.parse_baseline(at.accepted_files, files)])
        self._step = cache(self._excused)

    def in_force(self, baseline: Baseline) -> list[accepted.Acceptance]:
        return accepted.in_force(self.records, self.records_at(baseline))

    def findings(self, baseline: Baseline) -> list[Finding]:
        """From the baseline to today's spec, with `accepted` filled in."""
        found, in_force = list(self._step(baseline, None)), self.in_force(baseline)
        steps = list(found)
        # What has failed against a nearer baseline fails the run, whatever a replay would say.
        doubtful = {each.identity for each in filter(self._policy.fails, found)} - self._failed
        if doubtful and (in_force or self._policy.allow):
            states = [baseline, *(self._specs.history.since(baseline) if baseline.commit else ())]
            for index, each in enumerate(found):
                if self._policy.fails(each) and (chain := self._chain(states, each)):
                    reasons = _reasons(each, chain, {})
                    reasons = reasons or _reasons(each, chain, self._renames(states))
                    found[index] = replace(each, accepted=reasons)
                    steps += chain
        self.needed.update(used for each in steps for used in accepted.covering(each, in_force))
        self._failed.update(each.identity for each in filter(self._policy.fails, found))
        return found

    def _excused(self, old: Baseline, new: Baseline | None) -> list[Finding]:
        """The findings of one step, with the reasons of those accepted. None is today's spec."""
        in_force = self.in_force(old)
        later = self._specs.load(new) if new else self._specs.current
        return [
            replace(each, accepted=accepted.reason_for(each, in_force))
            if each.breaks or self._policy.objects_to(each)
            else each
            for each in self._compare(self._specs.load(old), later)
        ]

    def _renames(self, states: list[Baseline]) -> dict[str, str]:
        """Today's label for each that a renamed message or its result has had."""
        today = self._specs.current.spec.messages
        labels: dict[str, str] = {}
        for each in (finding for state in states for finding in self._step(state, None)):
            way: Direction = "command" if each.path.startswith("commands.") else "event"
            _, _, was, now = each.identity
            if each.rule is Rule.MESSAGE_RENAMED and now in today[way] and was not in today[way]:
                labels |= {label(kind, was): label(kind, now) for kind in (way, RESULT_OF[way])}
        return labels

    def _chain(self, states: list[Baseline], whole: Finding) -> _Chain:
        on_both_sides = whole.identity.rule not in (*_REMOVALS, *_ADDITIONS)

        def passes(findings: list[Finding]) -> bool:
            came_back = on_both_sides and any(f.identity.rule in _REMOVALS for f in findings)
            return not came_back and not any(map(self._policy.fails, findings))

        def remaining(state: Baseline, names: set[str]) -> list[Finding]:
            """What is still to change at the place, which `state` may know by these names."""
            return [
                each
                for each in self._step(state, None)
                if _bare(each.path) == _bare(whole.path) or _bare(each.identity.place) in names
            ]

        @cache
        def onward(at: int, names: frozenset[str]) -> _Chain:
            """A chain from `states[at]` to today's spec."""
            rest = remaining(states[at], set(names))
            if passes(rest):
                return rest
            names |= {_bare(each.identity.place) for each in rest}
            # Commits that leave the place alone are no steps.
            while at + 1 < len(states) and _alike(rest, remaining(states[at + 1], set())):
                at += 1
            for to in range(at + 1, min(at + 1 + MAX_COMMITS_IN_A_STEP, len(states))):
                later = {_bare(each.identity.place) for each in remaining(states[to], set())}
                taken = [
                    each
                    for each in self._step(states[at], states[to])
                    if _bare(each.identity.place) in names or _bare(each.path) in later
                ]
                if passes(taken):
                    after = onward(to, frozenset(_bare(each.path) for each in taken))
                    if after is not None:
                        return taken + after
            return None

        # A cheap test first: if the break is new, no commit passes against today's spec.
        if not any(passes(remaining(state, set())) for state in reversed(states)):
            return None
        return onward(0, frozenset())


def _alike(ours: list[Finding], theirs: list[Finding]) -> bool:
    return [(f.identity, f.accepted) for f in ours] == [(f.identity, f.accepted) for f in theirs]


def _bare(path: str) -> str:
    """A list and its items are one place, since a step may turn one into the other."""
    return path.replace("[]", "")


def _kind(finding: Finding) -> str:
    word = finding.identity.rule.partition("-")[0]
    return _KINDS.get(word, word)


def _reasons(whole: Finding, chain: list[Finding], renames: dict[str, str]) -> str:
    """The steps' reasons, or empty if they do not cover the whole change."""
    # A new field's finding includes its type, so any later change to the field counts for it.
    excused = [
        each
        for each in chain
        if (each.accepted or each.breaks)
        # A release that had not deprecated it was given no notice.
        and (each.accepted or each.unstable or each.rule is not Rule.DEPRECATED_REMOVED)
        and (_kind(each) == _kind(whole) or whole.rule is Rule.FIELD_ADDED)
    ]
    parties = {party for each in excused for party in each.breaks}
    messages = {renames.get(message, message) for each in excused for message in each.reaches}
    broken = {renames.get(message, message) for message in whole.broken_messages}
    if not (parties.issuperset(whole.breaks) and messages >= broken):
        return ""
    reasons = (
        each.accepted or ("it was unstable by then" if each.unstable else "its rule is allowed")
        for each in excused
    )
    return "; ".join(dict.fromkeys(reasons))
