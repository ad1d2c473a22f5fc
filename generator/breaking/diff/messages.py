"""Changes to the protocol's settings, the list of messages, and a message's own settings."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.spec import DIRECTIONS, Direction, Message, Protocol, Spec
from ...targets.python.names import package_name
from ..changes import Place
from ..findings import Finding, Party
from ..rules import Rule
from ..spelling import spell, spell_value
from .fields import describe_change, reservation_changes, stability_changes

# Switching to one of these relaxes the check for a party, so the switch itself is a break.
_RELAXING_SETTINGS: dict[tuple[str, str | bool], Party] = {
    ("readers", "tolerant"): "readers",
    ("stored_events", False): "logs",
}


def label(direction: str, type_: str) -> str:
    return f"{direction} {type_}"


def message_findings(old: Spec, new: Spec) -> Iterator[tuple[Finding, Message | None]]:
    """Each finding. One for an added or removed message comes with that message."""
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
                found = [
                    (each, None) for each in _setting_findings(place, olds[type_], message, stored)
                ]
            marked = type_ in olds and olds[type_].unstable
            for finding, one_sided in found:
                yield (
                    replace(finding, reaches=(label(direction, type_),), unstable=marked),
                    one_sided,
                )


def _setting_findings(place: Place, old: Message, new: Message, stored: bool) -> Iterator[Finding]:
    def breaking(finding: Finding, *parties: Party) -> Finding:
        return replace(finding, breaks=parties)

    for finding in place.unchecked(old.unchecked, new.unchecked):
        yield breaking(finding, "senders" if new.direction == "command" else "readers")
    if old.scope != new.scope:
        before, after = old.scope or "", new.scope or ""
        finding = place.finding(
            Rule.SCOPE_CHANGED, describe_change("scope", before, after), before, after
        )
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
    for code in old.refusals:
        if code not in new.refusals:
            message = f"is no longer refused with `{code}`"
            lost = place.finding(Rule.REFUSAL_REMOVED, message, before=spell_value(code))
            yield breaking(lost, "senders")
    if new.refusals.keys() - old.refusals.keys():
        before, after = (", ".join(sorted(map(str, each.refusals))) for each in (old, new))
        message = describe_change("set of refusals", before, after)
        yield place.finding(Rule.REFUSALS_CHANGED, message, before, after)
    if old.returns is None and new.returns is not None:
        after = spell(new.returns)
        yield place.finding(Rule.RETURNS_STATED, f"now returns `{after}`", after=after)
    for change in stability_changes(place, old.unstable, new.unstable):
        parties = _parties(old.direction, stored) if change.alters_meaning else ()
        yield breaking(change.finding, *parties)
    if new.deprecated and not old.deprecated:
        yield place.finding(Rule.DEPRECATED, "is now deprecated")


def _parties(direction: Direction, stored: bool) -> tuple[Party, ...]:
    if direction == "command":
        return ("senders",)
    return ("readers", "logs") if stored else ("readers",)


def _reply_settings(protocol: Protocol) -> dict[str, str]:
    """What `replies` states, by its keys in the spec."""
    found: dict[str, str | None] = {}
    if replies := protocol.replies:
        found["id"] = replies.id
        if result := replies.result:
            found["result.event"] = result.event
            found["result.id"] = ".".join(result.id or ())
            found["result.value"] = ".".join(result.value) or "the whole frame"
        if refusal := replies.refusal:
            found["refusal.event"] = refusal.event
            found["refusal.id"] = ".".join(refusal.id or ())
            found["refusal.code"] = ".".join(refusal.code)
            if refusal.malformed is not None:
                found["refusal.malformed"] = spell_value(refusal.malformed)
    return {key: text for key, text in found.items() if text}


def _reply_findings(old: Spec, new: Spec) -> Iterator[Finding]:
    olds, news = _reply_settings(old.protocol), _reply_settings(new.protocol)
    position = (new.protocol.replies or new.protocol).position
    commands = tuple(label("command", each) for each in old.messages["command"])
    for key in olds | news:
        before, after = olds.get(key, ""), news.get(key, "")
        if before != after:
            path = f"protocol.replies.{key}"
            message = describe_change("value", before, after)
            finding = Place(None, (path, path), position).finding(
                Rule.REPLIES_CHANGED, message, before, after
            )
            yield replace(finding, breaks=("senders",), reaches=commands) if before else finding


def _reservation_findings(old: Spec, new: Spec) -> Iterator[Finding]:
    place = Place(None, ("protocol.reserved", "protocol.reserved"), new.protocol.position)
    for name in old.protocol.reserved:
        users = [each for each in DIRECTIONS if name in new.messages[each]]
        breaks = tuple(p for each in users for p in _parties(each, old.protocol.stored_events))
        reaches = tuple(label(each, name) for each in users)
        for change in reservation_changes(
            place, [name], new.protocol.reserved, [name] if users else []
        ):
            yield replace(change.finding, breaks=breaks, reaches=reaches)


def protocol_findings(old: Spec, new: Spec) -> Iterator[Finding]:
    yield from _reply_findings(old, new)
    yield from _reservation_findings(old, new)
    whole = Place(None, ("protocol", "protocol"), new.protocol.position)
    for finding in whole.unchecked(old.protocol.unchecked, new.protocol.unchecked):
        every = tuple(label(each, type_) for each in DIRECTIONS for type_ in old.messages[each])
        yield replace(finding, breaks=("senders", "readers"), reaches=every)

    def settings(protocol: Protocol) -> dict[str, str | bool]:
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
            finding = place.finding(Rule.PROTOCOL_CHANGED, message, before, after)
            if party := _RELAXING_SETTINGS.get((setting, settings(new.protocol)[setting])):
                events = tuple(label("event", each) for each in old.messages["event"])
                finding = replace(finding, breaks=(party,), reaches=events)
            yield replace(finding, breaks_code=setting == "package")
