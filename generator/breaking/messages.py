"""Changes to which messages there are, and to what the spec says of them beside their fields."""

from collections.abc import Iterator
from dataclasses import replace

from ..emitters.python.names import package_name
from ..model.spec import DIRECTIONS, Message, Protocol, Spec
from ..model.types import Json
from .changes import Place
from .fields import describe
from .findings import Finding, Party, Rule
from .spelling import spell_value


def label(direction: str, type_: str) -> str:
    return f"{direction} {type_}"


def message_findings(old: Spec, new: Spec) -> Iterator[tuple[Finding, Message | None]]:
    """Each with the message whose mere frame may be a witness, if only one side has it."""
    files = {page.file for page in new.pages}
    for direction in DIRECTIONS:
        olds, news = old.messages[direction], new.messages[direction]
        for type_, message in {**olds, **news}.items():
            position = message.position
            if type_ not in news:
                kept = position.file in files
                position = replace(position, line=1, column=1) if kept else new.protocol.position
            path = f"{direction}s.{type_}"
            place = Place(None, (path, path), position)
            found: list[tuple[Finding, Message | None]]
            if type_ not in olds:
                found = [(place.finding(Rule.MESSAGE_ADDED, f"is a new {direction}"), message)]
            elif type_ not in news:
                # No frame shows it, but old apps wait for an event that no longer comes.
                waiting: tuple[Party, ...] = ("readers",) if direction == "event" else ()
                removed = place.finding(Rule.MESSAGE_REMOVED, "is gone")
                found = [(replace(removed, breaks=waiting), message)]
            else:
                stored = old.protocol.stored_events
                found = [(each, None) for each in _traits(place, olds[type_], message, stored)]
            for finding, lone in found:
                yield replace(finding, reaches=(label(direction, type_),)), lone


def _traits(place: Place, old: Message, new: Message, stored: bool) -> Iterator[Finding]:
    def breaking(finding: Finding, *parties: Party) -> Finding:
        return replace(finding, breaks=parties)

    if old.scope != new.scope:
        before, after = old.scope or "", new.scope or ""
        finding = place.finding(Rule.SCOPE_CHANGED, describe("scope", before, after), before, after)
        yield breaking(finding, "senders") if before else finding
    for event in old.lands_as:
        if event not in new.lands_as:
            message = f"no longer lands as `{event}`"
            yield breaking(place.finding(Rule.LANDS_AS_REMOVED, message, before=event), "senders")
    for event in new.lands_as:
        if event not in old.lands_as:
            yield place.finding(Rule.LANDS_AS_ADDED, f"now also lands as `{event}`", after=event)
    if old.ephemeral != new.ephemeral:
        before, after = ("ephemeral" if each.ephemeral else "durable" for each in (old, new))
        finding = place.finding(Rule.EPHEMERAL_CHANGED, f"is now {after}", before, after)
        yield breaking(finding, "logs" if stored else "readers") if new.ephemeral else finding
    if old.refusals.keys() != new.refusals.keys():
        before, after = (", ".join(sorted(each.refusals)) for each in (old, new))
        message = describe("set of refusals", before, after)
        yield place.finding(Rule.REFUSALS_CHANGED, message, before, after)
    if new.deprecated and not old.deprecated:
        yield place.finding(Rule.DEPRECATED, "is now deprecated")


def protocol_findings(old: Spec, new: Spec) -> Iterator[Finding]:
    def settings(protocol: Protocol) -> dict[str, Json]:
        return {
            "name": protocol.name,
            "package": package_name(protocol),
            "readers": protocol.readers,
            "stored_events": protocol.stored_events,
        }

    for setting in settings(old.protocol):
        before, after = (spell_value(settings(spec.protocol)[setting]) for spec in (old, new))
        if before != after:
            path = f"protocol.{setting}"
            place = Place(None, (path, path), new.protocol.position)
            message = f"was `{before}`, and is now `{after}`"
            yield place.finding(Rule.PROTOCOL_CHANGED, message, before, after)
