"""Turns misreads into findings, or into witnesses for a changed unit or default."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..errors import Position
from ..model.spec import Spec
from ..model.types import Field, ObjectType, Ref, references
from .changes import NEW, OLD, Place, shape_path
from .diff.messages import RESULT_OF, label
from .findings import Finding, Readings, Undecided
from .rules import Rule
from .search.meanings import field_differences, old_first
from .search.misreads import Misreads, Proof
from .search.suspects import Source, Suspect, Suspects
from .search.witnesses import Traffic


def misread_findings(traffic: Traffic, stated: Iterable[Finding]) -> Iterator[Finding]:
    """`stated` are the changes of a unit or default that the walk found. A misread that one of them
    explains is yielded as that finding, with its proof."""
    reporter = _Reporter(traffic, stated)
    yield from reporter.of_values()
    yield from reporter.of_messages()


class _Reporter:
    def __init__(self, traffic: Traffic, stated: Iterable[Finding]) -> None:
        self._traffic, self._party, self._suspects = traffic, traffic.party, Suspects(traffic)
        self._search = Misreads(traffic, self._suspects)
        self._specs = old_first(traffic.side, *traffic.specs)
        self._stated = {
            (each.position, each.identity.before, each.identity.after): each
            for each in stated
            if traffic.party in each.breaks
        }

    def of_values(self) -> Iterator[Finding]:
        for suspect in self._suspects.found:
            sources, difference = self._suspects.reaching(suspect), suspect.difference
            stated = self._explanation(suspect)
            message = (
                f"is misread: for the writer it {difference.written}, "
                f"but for the reader it {difference.read}"
            )
            finding = self._place(suspect, sources[0]).finding(
                Rule.MISREAD, message, difference.before, difference.after
            )
            finding = replace(finding, reaches=tuple(sorted({*map(_label, sources)})))
            if difference.fields[OLD] and not difference.fields[NEW]:
                finding = replace(finding, own_advice="Keep the field, or accept the break.")
            marked = self._suspects.is_unstable(suspect.pair, difference.fields[OLD])
            try:
                stable = None if marked else self._search.proof(suspect, stable_only=True)
                proof = stable or self._search.proof(suspect, stable_only=False)
            except Undecided as reason:
                yield from () if stated else [self._undecided(finding, reason, marked)]
                continue
            if proof:
                finding = stated or replace(finding, unstable=not stable)
                yield self._proved(finding, proof, difference.written, difference.read)

    def of_messages(self) -> Iterator[Finding]:
        for source in self._suspects.unknown_messages():
            old, new = old_first(self._traffic.side, source.written, source.read)
            path, taker = f"{new.direction}s.{source.written.type}", source.read.type
            finding = Place.named(path, new.position).finding(
                Rule.MISREAD, f"is misread: a reader takes it for `{taker}`", after=taker
            )
            finding = replace(finding, reaches=(_label(source),), unstable=old.unstable)
            try:
                if proof := self._search.message_proof(source):
                    written, read = (
                        f"is the message `{each.type}`" for each in (source.written, source.read)
                    )
                    yield self._proved(finding, proof, written, read)
            except Undecided as reason:
                yield self._undecided(finding, reason, old.unstable)

    def _explanation(self, suspect: Suspect) -> Finding | None:
        """The walk's finding for the same cause, if any. The walk sees two shapes that trade places
        as fields that trade their units or defaults."""
        differences = [suspect.difference]
        if not any(suspect.difference.fields):
            ours, theirs = self._suspects.bodies(suspect.pair)
            if isinstance(ours, ObjectType) and isinstance(theirs, ObjectType):
                differences = [*field_differences(self._traffic.side, ours, theirs)]
        keys = ((new.position, d.before, d.after) for d in differences if (new := d.fields[NEW]))
        return next((self._stated[key] for key in keys if key in self._stated), None)

    def _place(self, suspect: Suspect, source: Source) -> Place:
        old, new = suspect.difference.fields
        holders = old_first(self._traffic.side, *suspect.pair.members)
        if not (field := old or new):
            names = sorted(name for each in holders for name in references(each))
            known = [name for name in names if name in self._specs[OLD].shapes]
            return Place.named(f"shapes.{(known or names)[0]}", self._position(names))
        messages = old_first(self._traffic.side, source.written, source.read)
        was, now = (
            _owner(spec, holder.name if isinstance(holder, Ref) else message.payload, each, source)
            for spec, holder, message, each in zip(
                self._specs, holders, messages, (field, new or field), strict=True
            )
        )
        position = new.position if new else self._position(references(holders[NEW]))
        return Place(None, (was, now), position).at(field.name, (new or field).name, position)

    def _position(self, names: Iterable[str]) -> Position:
        new = self._specs[NEW]
        found = (new.shapes[name].position for name in names if name in new.shapes)
        return next(found, new.protocol.position)

    def _proved(self, finding: Finding, proof: Proof, written: str, read: str) -> Finding:
        readings = Readings(f"{proof.path} {written}", f"{proof.path} {read}")
        return replace(
            finding,
            breaks=(self._party,),
            witnesses={self._party: proof.frame},
            readings={self._party: readings},
        )

    def _undecided(self, finding: Finding, reason: Undecided, unstable: bool) -> Finding:
        message = f"may be misread; undecided for {self._party}: {reason}"
        return replace(
            finding, rule=Rule.UNDECIDED, message=message, breaks=(self._party,), unstable=unstable
        )


def _label(source: Source) -> str:
    direction = source.written.direction
    return label(RESULT_OF[direction] if source.is_result else direction, source.written.type)


def _owner(spec: Spec, holder: str, field: Field, source: Source) -> str:
    """The path of what the field is written in."""
    direction = source.written.direction
    if any(each.position == field.position for each in spec.envelopes[direction]):
        return f"envelopes.{direction}"
    return shape_path(spec.shapes.get(field.inherited_from) or spec.shapes[holder])
