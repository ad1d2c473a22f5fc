"""What the check reports."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from ..errors import Position
from ..model.types import Json
from .rules import SHORT_NOTICE, Rule

Party: TypeAlias = Literal["senders", "readers", "logs"]
PARTIES: tuple[Party, ...] = ("senders", "readers", "logs")
CONNECTION = "connection"
"""What a change reaches that stops an app before its first message."""

_Item = TypeVar("_Item")
_Key = TypeVar("_Key")


class Identity(NamedTuple):
    """Exactly which change this is. Accepted breaks store it, so its spelling is a file format.

    `place` uses the baseline's names, which later edits cannot alter.
    """

    rule: str
    place: str
    before: str
    after: str


class Readings(NamedTuple):
    """What each side takes one value of a witness for."""

    writer: str
    reader: str


@dataclass(frozen=True)
class Finding:
    rule: Rule
    identity: Identity
    path: str
    position: Position
    """In the new spec. For something removed, that of its parent or its neighbour."""
    message: str
    reaches: tuple[str, ...] = ()
    """Messages, as `event call.ended`, `command ping` or `result ping`.

    The result of an event is `answer tool.call`."""
    breaks: tuple[Party, ...] = ()
    witnesses: Mapping[str, Json] = field(default_factory=dict)
    readings: Mapping[str, Readings] = field(default_factory=dict)
    """For each party whose witness is accepted, but misread."""
    accepted: str = ""
    """The reason, if the break is meant."""
    own_advice: str = ""
    """What to do, where the rule's advice does not fit this case."""
    may_reserve: bool = True
    """For a removal: its name is not in `reserved` yet, and could be put there."""
    former_paths: tuple[str, ...] = ()
    """For a removed field: where older releases have it, under its former names."""
    member: str | None = None
    """The field that changed, or empty for its object. None for any other change."""
    parts: tuple["Finding", ...] = ()
    """The findings that this one stands for, where one edit to the spec caused several."""
    unstable: bool = False
    """Everything that it breaks is marked `unstable` in the baseline."""
    since: str = ""
    """The label of the nearest baseline that shows it. Empty if that is the nearest of all."""
    breaks_code: bool = False
    """A name in the generated package is renamed or gone. That alone does not fail."""

    @property
    def id(self) -> str:
        return sha256(json.dumps(self.identity).encode()).hexdigest()[:8]

    @property
    def rule_ids(self) -> set[str]:
        """What a policy may call it. A special case of a rule also answers to that rule."""
        is_special = self.rule in (Rule.FIELD_DECLARED, Rule.DEPRECATED_REMOVED)
        return {self.rule.id, self.identity.rule} if is_special else {self.rule.id}

    def of_deprecated(self, deprecated: object) -> "Finding":
        """A removal, under its own rule if the baseline had deprecated what is gone."""
        if not deprecated:
            return self
        message = f"{self.message} (deprecated in the baseline)"
        return replace(self, rule=Rule.DEPRECATED_REMOVED, message=message)

    @property
    def advice(self) -> str:
        return self.own_advice or self.rule.advice

    @property
    def broken_messages(self) -> list[str]:
        """The messages on which it breaks somebody."""
        broken = {"command" if party == "senders" else "event" for party in self.breaks}
        broken |= {"result"} if "readers" in self.breaks else set()
        broken |= {"answer", CONNECTION} if "senders" in self.breaks else set()
        return [each for each in self.reaches if each.partition(" ")[0] in broken]

    @property
    def changes_the_wire(self) -> bool:
        return self.rule not in (
            *(Rule.SHAPE_RENAMED, Rule.DEPRECATED, Rule.PROTOCOL_CHANGED),
            *(Rule.FORMAT_CHANGED, Rule.RESERVATION_DROPPED, Rule.CODE_NAME_GONE),
            *(Rule.LIFECYCLE_ADDED, Rule.MESSAGE_RENAMED, Rule.CONNECTION_STATED),
        )


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups: dict[_Key, list[_Item]] = {}
    for each in items:
        groups.setdefault(key(each), []).append(each)
    return groups


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for one change, however many routes or baselines led to it. Breaks come first."""
    every = map(_as_one, grouped(findings, lambda each: each.identity).values())
    return sorted(every, key=lambda each: (not each.breaks, each.position, each.identity))


def by_cause(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for a line that several objects inherit. Each may have had its own identity."""
    causes: dict[object, list[Finding]] = {}
    for each in _without_effects(list(findings)):
        line = each.position, each.member, each.rule, each.identity.before, each.identity.after
        causes.setdefault(each.identity if each.member is None else line, []).append(each)
    return merged(alike[0] if len(alike) == 1 else _inherited(alike) for alike in causes.values())


def _without_effects(findings: list[Finding]) -> Iterator[Finding]:
    """Readers that fall back on the default of a field that is gone are part of its removal."""
    gone = {f.path: f for f in findings if f.identity.rule == Rule.FIELD_REMOVED.id and f.breaks}
    misread = {f.path: f for f in findings if f.rule is Rule.MISREAD and f.path in gone}
    for each in findings:
        if each is gone.get(each.path) and (effect := misread.get(each.path)):
            both = replace(each, breaks=effect.breaks, unstable=effect.unstable)
            both = replace(both, witnesses=effect.witnesses, readings=effect.readings)
            yield replace(_as_one([each, both]), parts=(each, effect))
        elif each is not misread.get(each.path):
            yield each


def _inherited(parts: list[Finding]) -> Finding:
    one = _as_one(parts)
    message = f"{one.message}; the same in all {len(parts)} objects that share the line"
    return replace(one, message=message, parts=tuple(h for f in parts for h in f.parts or [f]))


def by_edit(findings: list[Finding], new_shapes: set[str]) -> list[Finding]:
    """One finding for the breaks that one edit makes on several lines, or under several rules."""
    edits: dict[object, list[Finding]] = {}
    for each in findings:
        edit = _edit(each, new_shapes) if each.breaks else None
        edits.setdefault((edit, each.unstable) if edit else each.identity, []).append(each)
    return merged(alike[0] if len(alike) == 1 else _listing(alike) for alike in edits.values())


def _edit(finding: Finding, new_shapes: set[str]) -> object:
    rule, (_, _, before, after) = finding.rule, finding.identity
    gains = rule is Rule.TYPE_WIDENED and not before
    if gains and new_shapes.issuperset(after.split(" | ")):
        return "new members", after, finding.breaks
    to_null = after == "null" and (gains or rule is Rule.DEFAULT_CHANGED)
    if to_null or rule is Rule.FIELD_MADE_OPTIONAL:
        return "may have no value", finding.path
    if rule is Rule.MISREAD and finding.readings:
        return "read as", finding.path, finding.breaks, _first_readings(finding).reader
    return None


def _first_readings(finding: Finding) -> Readings:
    """One party's are enough: for stored events, writer and reader only trade places."""
    return next(iter(finding.readings.values()))


def _listing(alike: list[Finding]) -> Finding:
    first, *others = alike = sorted(alike, key=lambda each: each.rule is Rule.TYPE_WIDENED)
    if paths := [each.path for each in others if each.path != first.path]:
        more = f"so may {', '.join(paths)}"
    elif first.rule is Rule.MISREAD:
        more = "; ".join(f"also when {_first_readings(each).writer}" for each in others)
    else:
        more = "; ".join(f"it {each.message}" for each in others)
    parts = tuple(part for each in alike for part in each.parts or [each])
    return replace(_as_one(alike), message=f"{first.message}; {more}", parts=parts)


def with_short_notice(findings: list[Finding], fails: Callable[[Finding], bool]) -> list[Finding]:
    """Gives one identity to a removal that the nearest baseline, which comes first, had announced
    and an older one had not. They can differ, as a field is often made optional on the way."""
    places = grouped(findings, lambda each: (each.path, each.identity.rule))

    def joined(finding: Finding) -> Finding:
        alike = places[finding.path, finding.identity.rule]
        is_gone = finding.identity.rule in (Rule.FIELD_REMOVED.id, Rule.MESSAGE_REMOVED.id)
        if not is_gone or alike[0].rule is not Rule.DEPRECATED_REMOVED:
            return finding
        if finding.rule is not Rule.DEPRECATED_REMOVED:
            finding = replace(finding, own_advice=SHORT_NOTICE)
        return replace(finding, identity=next(filter(fails, alike), alike[0]).identity)

    return list(map(joined, findings))


def _as_one(alike: list[Finding]) -> Finding:
    breaking = [each for each in alike if each.breaks]
    # A removal counts as announced only if every baseline that promised it had deprecated it.
    breaking.sort(key=lambda each: (each.unstable, each.rule is Rule.DEPRECATED_REMOVED))
    # For each party, the first finding that has a witness. The readings must be of that witness.
    proofs = {party: each for each in reversed(alike) for party in each.witnesses}
    return replace(
        breaking[0] if breaking else alike[-1],
        reaches=tuple(dict.fromkeys(message for each in alike for message in each.reaches)),
        breaks=tuple(party for party in PARTIES if any(party in each.breaks for each in alike)),
        parts=tuple(part for each in alike for part in each.parts),
        breaks_code=any(each.breaks_code for each in alike),
        witnesses={party: each.witnesses[party] for party, each in proofs.items()},
        readings={
            p: proofs[p].readings[p] for p in PARTIES if p in proofs and p in proofs[p].readings
        },
        unstable=bool(breaking) and all(each.unstable for each in breaking),
    )


class Undecided(Exception):
    """The comparison is too costly, or its result cannot be confirmed. Its text says why."""
