"""Whom each change breaks, with the proof."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from ..model.reading import Reading, declared
from ..model.spec import Message, Spec
from ..model.types import Json
from .changes import NEW, OLD, Change, Place, Probe, Side
from .findings import PARTIES, Finding, Identity, Party, Rule, Undecided
from .inclusion import Inclusion
from .messages import label, message_findings, protocol_findings
from .spelling import spell_value
from .walk import Root, Walk, unchanged_shapes
from .witnesses import Traffic


def compare(old: Spec, new: Spec) -> list[Finding]:
    """Every change from `old` to `new`, the breaking ones first."""
    return merged(_Comparison(old, new).findings())


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for one change, however many ways or baselines led to it."""
    by_identity: dict[Identity, Finding] = {}
    for finding in findings:
        if known := by_identity.get(finding.identity):
            finding = replace(
                known if known.breaks else finding,
                reaches=tuple(dict.fromkeys(known.reaches + finding.reaches)),
                breaks=known.breaks + finding.breaks,
                witnesses={**finding.witnesses, **known.witnesses},
                accepted=min(
                    (each.accepted for each in (known, finding) if each.breaks), default=""
                ),
            )
        breaks = tuple(party for party in PARTIES if party in finding.breaks)
        by_identity[finding.identity] = replace(finding, breaks=breaks)
    return sorted(by_identity.values(), key=lambda f: (not f.breaks, f.position, f.identity))


class _Comparison:
    def __init__(self, old: Spec, new: Spec) -> None:
        self._specs = specs = (old, new)
        unchanged = unchanged_shapes(old, new)

        @cache
        def inclusion(writer: Side, reading: Reading) -> Inclusion:
            return Inclusion(specs[writer], specs[1 - writer], reading, unchanged)

        # The baseline's settings count, since they describe what is deployed.
        commands, events = declared(old.protocol, "command"), declared(old.protocol, "event")
        self._traffic = [
            Traffic("senders", "command", OLD, inclusion(OLD, commands)),
            Traffic("readers", "event", NEW, inclusion(NEW, events)),
        ]
        if old.protocol.stored_events:
            self._traffic.append(Traffic("logs", "event", OLD, inclusion(OLD, events)))
        self._exact = inclusion(OLD, commands), inclusion(NEW, commands)
        self._walk = Walk(specs, unchanged, self._may_differ)
        self._blamed: set[tuple[Party, Root]] = set()

    def findings(self) -> Iterator[Finding]:
        yield from protocol_findings(*self._specs)
        for finding, lone in message_findings(*self._specs):
            yield self._of_lone_message(finding, lone) if lone else finding
        # Finish the diff before computing paths.
        for change in list(self._walk.changes()):
            yield self._of_change(change)
        yield from self._unexplained()

    def _may_differ(self, side: Side, probe: Probe) -> bool:
        ours = probe.writes[side]
        try:
            return bool(ours and self._exact[side].refused(ours, probe.reads[1 - side]))
        except Undecided:
            return True

    def _of_lone_message(self, finding: Finding, message: Message) -> Finding:
        def witness(traffic: Traffic) -> Json:
            frame = traffic.any_frame(message)
            return frame if traffic.confirms(frame) else None

        for traffic in self._traffic:
            passed_over = traffic.inclusion.reading.tolerant
            if traffic.written.get(message.type) is message and not passed_over:
                finding = _judged(finding, traffic.party, partial(witness, traffic))
        return finding

    def _of_change(self, change: Change) -> Finding:
        roots = self._walk.roots(change.place)
        labels = [label(root.direction, each) for root in roots for each in self._types_under(root)]
        finding = replace(change.finding, reaches=tuple(sorted(set(labels))))
        for traffic in self._traffic:
            carried = list(filter(traffic.carries, roots))
            if carried and change.alters_meaning:
                finding = replace(finding, breaks=(*finding.breaks, traffic.party))
            elif carried and change.probe:
                find = partial(traffic.witness, change.probe, self._walk.ways(change.place))
                finding = _judged(finding, traffic.party, find)
                if traffic.party in finding.breaks:
                    self._blamed.update((traffic.party, root) for root in carried)
        return finding

    def _types_under(self, root: Root) -> list[str]:
        if root.type is not None:
            return [root.type]
        old, new = (spec.messages[root.direction] for spec in self._specs)
        return [type_ for type_ in new if type_ in old]

    def _unexplained(self) -> Iterator[Finding]:
        """Searches whole messages, so that no verdict of safe rests on the walk alone."""
        new = self._specs[NEW]
        for traffic in self._traffic:
            direction = traffic.direction
            for type_ in [None, *self._types_under(Root(direction, None))]:
                root = Root(direction, type_)
                if (traffic.party, root) in self._blamed or not traffic.carries(root):
                    continue
                path = f"{direction}s.{type_}" if type_ else f"envelopes.{direction}"
                holder = new.messages[direction][type_] if type_ else new.protocol
                place = Place(root, (path, path), holder.position)
                finding = place.finding(Rule.FRAME_REFUSED, "changed in what it allows")
                finding = _judged(finding, traffic.party, partial(traffic.search, root))
                if finding.breaks:
                    # Nothing else pins down which change this is, should it be accepted.
                    shown = spell_value(finding.witnesses.get(traffic.party))
                    labels = tuple(label(direction, each) for each in self._types_under(root))
                    identity = finding.identity._replace(after=shown)
                    yield replace(finding, reaches=labels, identity=identity)


def _judged(finding: Finding, party: Party, find_witness: Callable[[], Json]) -> Finding:
    try:
        witness = find_witness()
    except Undecided as reason:
        return replace(
            finding,
            rule=finding.rule if finding.witnesses else Rule.UNDECIDED,
            message=f"{finding.message}; undecided for {party}: {reason}",
            breaks=(*finding.breaks, party),
        )
    if witness is None:
        return finding
    witnesses = {**finding.witnesses, party: witness}
    return replace(finding, breaks=(*finding.breaks, party), witnesses=witnesses)
