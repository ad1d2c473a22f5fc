"""Changes to the order in which messages may come.

States never travel on the wire, so their names prove nothing. Both lifecycles are instead run side
by side, on every sequence of events that the writer may send. That reaches pairs of states: where
the writer is, and where the other side believes it to be. A message that one state of a pair allows
and the other does not is a change, and the shortest sequence to that pair is its witness.

The other side passes over an event that it does not know. It follows one that it did not expect,
so that accepting one break does not hide those that lie behind it.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...model.spec import DIRECTIONS, BinaryMessage, Message, Spec
from ..changes import NEW, OLD, Place, Side, shared_messages
from ..findings import Finding, Party
from ..rules import Rule
from .messages import across, label, parties_of
from .metadata import restated

_Ordered = Message | BinaryMessage
_Pair = tuple[str, str]
"""A state of the old spec, and one of the new."""


class _Difference(NamedTuple):
    """A message that only one spec allows, at some points of a life."""

    rule: Rule
    messages: tuple[_Ordered, _Ordered]
    sequences: dict[_Pair, tuple[str, ...]]
    party: Party | None


def order_findings(old: Spec, new: Spec) -> Iterator[Finding]:
    was, now = old.protocol.lifecycle, new.protocol.lifecycle
    place = Place.named("protocol.lifecycle", (now or new.protocol).position)
    if was is None:
        if now is not None:
            yield place.finding(Rule.LIFECYCLE_ADDED, "is now stated")
        return
    differences = list(_differences((old, new)))
    if now is None:
        gone = place.finding(Rule.LIFECYCLE_REMOVED, "is gone", before=", ".join(was.states))
        yield _with_breaks(gone, differences)
        return
    if not _renames_key(new, was.per, now.per):
        ordered = [
            m for each in old.messages.values() for m in each.values() if m.during is not None
        ]
        at, breaks = place.at("per", "per", now.position), parties_of(ordered, old)
        changes = restated(at, Rule.LIFE_KEY_CHANGED, "value", was.per or "", now.per or "", breaks)
        yield from across(ordered, changes)
    indirect = []
    for each in differences:
        before, after = (message.during and set(message.during) for message in each.messages)
        if before == after:
            indirect.append(each)
        else:
            yield _message_finding(each)
    olds, news = _transitions(old), _transitions(new)
    if olds != news:
        lost, gained = ("; ".join(sorted(facts)) for facts in (olds - news, news - olds))
        parts = [f"{word} {facts}" for word, facts in (("loses", lost), ("gains", gained)) if facts]
        finding = place.finding(Rule.STATES_CHANGED, ", and ".join(parts), lost, gained)
        yield _with_breaks(finding, indirect)


def _allows(message: _Ordered, state: str) -> bool:
    return message.during is None or state in message.during


def _reachable(specs: tuple[Spec, Spec], writer: Side) -> dict[_Pair, tuple[str, ...]]:
    """Each pair of states that the writer's events reach, with the fewest events that do."""
    lifecycles = [spec.protocol.lifecycle for spec in specs]
    old, new = (each.start if each else "" for each in lifecycles)
    entered = [
        {type_: event.enters for type_, event in spec.messages["event"].items() if event.enters}
        for spec in specs
    ]
    moving = [
        event
        for type_, event in specs[writer].messages["event"].items()
        if type_ in entered[OLD] or type_ in entered[NEW]
    ]
    sequences: dict[_Pair, tuple[str, ...]] = {(old, new): ()}
    waiting = deque(sequences)
    while waiting:
        pair = waiting.popleft()
        for event in moving:
            old, new = (entered[side].get(event.type, pair[side]) for side in (OLD, NEW))
            if (old, new) not in sequences and _allows(event, pair[writer]):
                sequences[old, new] = (*sequences[pair], event.type)
                waiting.append((old, new))
    return sequences


def _differences(specs: tuple[Spec, Spec]) -> Iterator[_Difference]:
    reachable = _reachable(specs, OLD), _reachable(specs, NEW)
    pairs: list[tuple[_Ordered, _Ordered]] = [
        each for way in DIRECTIONS for each in shared_messages(specs, way)
    ]
    olds, news = (spec.binary for spec in specs)
    pairs += [(olds[way], news[way]) for way in olds if way in news]
    for messages in pairs:
        old = messages[OLD]
        is_event = messages[NEW].direction == "event"
        is_stored = (
            specs[OLD].protocol.stored_events and isinstance(old, Message) and not old.ephemeral
        )
        # The spec that alone allows the message, the rule, and whom that breaks.
        outcomes: list[tuple[Side, Rule, Party | None]] = [
            (NEW, Rule.ORDER_LOOSENED, "readers" if is_event else None),
            (
                OLD,
                Rule.ORDER_TIGHTENED,
                "senders" if not is_event else "logs" if is_stored else None,
            ),
        ]
        for side, rule, party in outcomes:
            # An app sends its commands among the events of the new server.
            only = {
                pair: events
                for pair, events in reachable[side if is_event else NEW].items()
                if _allows(messages[side], pair[side])
                and not _allows(messages[1 - side], pair[1 - side])
            }
            if only:
                yield _Difference(rule, messages, only, party)


def _with_breaks(finding: Finding, differences: list[_Difference]) -> Finding:
    """Adds the parties that these differences break, and the shortest witness for each."""
    harmful = [each for each in differences if each.party]
    sequences: dict[Party, list[tuple[str, ...]]] = {}
    for each in differences:
        if each.party:
            events = next(iter(each.sequences.values()))
            sequences.setdefault(each.party, []).append((*events, each.messages[NEW].type))
    reached = (each.messages[NEW] for each in harmful or differences)
    return replace(
        finding,
        reaches=tuple(dict.fromkeys(label(each.direction, each.type) for each in reached)),
        breaks=tuple(sequences),
        witnesses={party: [*min(found, key=len)] for party, found in sequences.items()},
        unstable=all(each.messages[OLD].unstable for each in harmful),
    )


def _message_finding(difference: _Difference) -> Finding:
    message = difference.messages[NEW]
    before, after = (sorted({pair[side] for pair in difference.sequences}) for side in (OLD, NEW))
    verb = "may now" if difference.rule is Rule.ORDER_LOOSENED else "may no longer"
    text = f"{verb} come during {', '.join(f'`{state}`' for state in after)}"
    place = Place.named(f"{message.direction}s.{message.type}", message.position)
    finding = place.finding(difference.rule, text, ", ".join(before), ", ".join(after))
    return _with_breaks(finding, [difference])


def _transitions(spec: Spec) -> set[str]:
    lifecycle = spec.protocol.lifecycle
    assert lifecycle is not None
    events = spec.messages["event"].values()
    return {
        f"the start `{lifecycle.start}`",
        *(f"the state `{state}`" for state in lifecycle.states),
        *(f"`{each.type}` entering `{each.enters}`" for each in events if each.enters),
    }


def _renames_key(new: Spec, before: str | None, after: str | None) -> bool:
    """Whether `per` only follows a renamed field, which `field-renamed` already reports."""
    fields = (field for envelope in new.envelopes.values() for field in envelope)
    return any(field.name == after and before in field.formerly for field in fields)
