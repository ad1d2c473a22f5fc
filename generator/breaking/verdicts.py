"""Decides who each change breaks. `compare` is the entry point for one pair of specs.

1. Settings, lifecycles, exchanges, topics and the list of messages are compared directly.
2. The walk finds each change to a type. For each party, a witness is sought that shows this change.
3. Frames that are accepted, but misread or taken for another message, are sought.
4. Every message that no finding has blamed is searched as a whole. So a change that the walk missed
   is still reported, as `frame-refused`.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ..errors import Position
from ..model.spec import Direction, Spec, opposite
from ..model.types import Given
from .advice import advised
from .changes import CONNECTION_ROOTS, NEW, OLD, Change, Place, Root, nested_alike, shared_messages
from .diff.alignment import aligned, rename_findings, renamed_messages, with_connection
from .diff.code import with_code_breaks
from .diff.connection import connection_findings, topic_findings
from .diff.exchanges import exchange_findings
from .diff.messages import RESULT_OF, binary_findings, label, message_changes, protocol_findings
from .diff.open_objects import FreeKeys, declared_keys_only
from .diff.order import order_findings
from .diff.walk import Walk
from .findings import CONNECTION, Finding, Party, Undecided, merged
from .misread_findings import misread_findings
from .rules import Rule
from .search.parties import Search
from .spelling import spell_value


def compare(old: Spec, new: Spec, undeclared_keys: bool = False) -> list[Finding]:
    """Every change from `old` to `new`, the breaking ones first.

    With `undeclared_keys`, the other keys of every open object count as being in use.
    """
    renames = renamed_messages(old, new)
    specs = with_connection(old, new), aligned(old, new, renames)
    if undeclared_keys:
        on_the_wire = _Comparison(*specs, None).findings()
    else:
        on_the_wire = _Comparison(*declared_keys_only(*specs), FreeKeys(*specs)).findings()
    found = merged(with_code_breaks(old, new, [*rename_findings(new, renames), *on_the_wire]))
    return [advised(each, old, new) for each in found]


class _Comparison:
    def __init__(self, old: Spec, new: Spec, free_keys: FreeKeys | None) -> None:
        self._specs, search = (old, new), Search(old, new)
        self._walk = Walk(self._specs, search.unchanged, search.may_differ, free_keys)
        # Finish the diff before computing routes.
        self._changes = list(self._walk.changes())
        judged = free_keys.freed(new) if free_keys else new
        self._traffic = (search if judged is new else Search(old, judged)).traffic
        self._blamed: set[tuple[Party, str]] = set()
        """The roots, by path, at which a finding already breaks the party."""

    def findings(self) -> Iterator[Finding]:
        yield from protocol_findings(*self._specs)
        yield from connection_findings(*self._specs)
        yield from topic_findings(*self._specs)
        yield from exchange_findings(*self._specs)
        yield from binary_findings(*self._specs)
        yield from order_findings(*self._specs)
        yield from map(self._of_change, message_changes(*self._specs))
        changed = list(map(self._of_change, self._changes))
        yield from changed
        stated = [f for f in changed if f.rule in (Rule.UNIT_CHANGED, Rule.DEFAULT_CHANGED)]
        for traffic in self._traffic:
            yield from misread_findings(traffic, stated)
        yield from self._shadowed()
        yield from self._unexplained()

    def _of_change(self, change: Change) -> Finding:
        """A break counts as unstable if no route without an `unstable` mark shows it."""
        finding = self._judge(change, stable_only=False)
        if not finding.breaks and change.otherwise:
            other = self._of_change(change.otherwise)
            return other if other.breaks else finding
        if not finding.breaks or not self._walk.routes.may_be_unstable(change.place):
            return finding
        stable = not change.place.unstable and self._judge(change, stable_only=True).breaks
        return replace(finding, unstable=not stable)

    def _judge(self, change: Change, stable_only: bool) -> Finding:
        roots = self._walk.routes.roots(change.place, stable_only)
        labels = {each for root in roots for each in self._labels(root)}
        finding = replace(change.finding, reaches=tuple(sorted(labels)))
        for traffic in self._traffic:
            carried = list(filter(traffic.carries, roots))
            if traffic.party in finding.breaks:
                # It showed on an earlier topic.
                self._blamed.update((traffic.party, root.path) for root in carried if change.probe)
            elif carried and traffic.party in change.breaks:
                finding = replace(finding, breaks=(*finding.breaks, traffic.party))
            elif change.lone and carried and change.lone.type in traffic.written:
                find = partial(traffic.unknown_to_reader, traffic.written[change.lone.type])
                finding = _with_verdict(finding, traffic.party, find)
            elif carried and change.probe:
                routes = self._walk.routes.to(change.place, stable_only)
                finding = _with_verdict(
                    finding, traffic.party, partial(traffic.witness, change.probe, routes)
                )
                if traffic.party in finding.breaks:
                    self._blamed.update((traffic.party, root.path) for root in carried)
        return finding

    def _labels(self, root: Root) -> tuple[str, ...]:
        if root in CONNECTION_ROOTS:
            return (CONNECTION,)
        if root.type is None:
            shared = shared_messages(self._specs, root.direction)
            types = [new.type for old, new in shared if not (old.whole_frame or new.whole_frame)]
        else:
            types = [root.type]
        kind = RESULT_OF[opposite(root.direction)] if root.part == "result" else root.direction
        return tuple(label(kind, each) for each in types)

    def _shadowed(self) -> Iterator[Finding]:
        """Frames that are still read, but as another message."""
        for traffic in self._traffic:
            direction = traffic.direction
            same_tag = len({spec.framings[direction].tag for spec in self._specs}) == 1
            for pair in shared_messages(self._specs, direction):
                if same_tag and not any(each.whole_frame for each in pair):
                    continue
                if pair[NEW].type not in traffic.written:
                    continue
                root = Root(direction, pair[NEW].type, "frame")
                for rival in traffic.rivals(pair[traffic.side]):
                    # Swapping two messages is one change, whichever of them loses frames.
                    first, second = sorted([pair[NEW].type, rival.type])
                    place = Place.named(f"{direction}s.{first}", pair[NEW].position)
                    message = f"and `{second}` overlap, and a frame of one is now read as the other"
                    finding = place.finding(Rule.MESSAGE_SHADOWED, message, after=second)
                    find = partial(traffic.shadowed, pair[traffic.side], rival)
                    if (finding := _with_verdict(finding, traffic.party, find)).breaks:
                        yield replace(
                            finding, reaches=self._labels(root), unstable=pair[OLD].unstable
                        )

    def _roots(self, direction: Direction) -> Iterator[tuple[Root, Position, bool]]:
        """Each with its position, and whether the baseline marks it unstable."""
        nested = nested_alike(self._specs, direction)
        if nested:
            yield Root(direction, None, "envelope"), self._specs[NEW].protocol.position, False
        for old, new in shared_messages(self._specs, direction):
            apart = nested and not old.whole_frame and not new.whole_frame
            root = Root(direction, new.type, "payload" if apart else "frame")
            yield root, new.position, old.unstable
        for old, new in shared_messages(self._specs, opposite(direction)):
            if old.returns is not None:
                yield Root(direction, new.type, "result"), new.position, old.unstable
        if self._specs[OLD].protocol.connection and (now := self._specs[NEW].protocol.connection):
            yield from ((root, now.position, False) for root in CONNECTION_ROOTS)

    def _unexplained(self) -> Iterator[Finding]:
        """Searches whole messages, so that no verdict of safe rests on the walk alone."""
        message = "changed, and a frame that one side writes is refused by the other"
        for traffic in self._traffic:
            for root, position, unstable in self._roots(traffic.direction):
                if (traffic.party, root.path) in self._blamed or not traffic.carries(root):
                    continue
                finding = Place.named(root.path, position).finding(Rule.FRAME_REFUSED, message)
                finding = _with_verdict(finding, traffic.party, partial(traffic.search, root))
                if finding.breaks:
                    # Only the witness identifies this change in an accepted-break file.
                    shown = spell_value(finding.witnesses.get(traffic.party))
                    identity, reaches = finding.identity._replace(after=shown), self._labels(root)
                    yield replace(finding, identity=identity, reaches=reaches, unstable=unstable)


def _with_verdict(
    finding: Finding, party: Party, find_witness: Callable[[], Given | None]
) -> Finding:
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
    witnesses = {**finding.witnesses, party: witness.value}
    return replace(finding, breaks=(*finding.breaks, party), witnesses=witnesses)
