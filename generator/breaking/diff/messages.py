"""Changes to the protocol's settings, the list of messages, and a message's own settings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...errors import Position
from ...model.spec import DIRECTIONS, BinaryMessage, Direction, Message, Protocol, Spec
from ...model.types import ObjectType, Ref
from ...targets.python.names import package_name
from ..changes import NEW, OLD, Change, Place, Root, is_document
from ..findings import Finding, Party
from ..rules import Rule
from ..spelling import spell_value
from .metadata import reservation_changes, restated, stability_changes, unchecked_changes

# Switching to one of these relaxes the check for a party, so the switch itself is a break.
_RELAXING_SETTINGS: dict[tuple[str, str | bool], tuple[Party, ...]] = {
    ("readers", "tolerant"): ("readers",),
    ("stored_events", False): ("logs",),
}

RESULT_OF: dict[Direction, str] = {"command": "result", "event": "answer"}
"""What a label calls the result of a request that goes this way."""


def label(direction: str, type_: str) -> str:
    return f"{direction} {type_}"


def message_changes(old: Spec, new: Spec) -> Iterator[Change]:
    for direction in DIRECTIONS:
        olds, news = old.messages[direction], new.messages[direction]
        for type_, message in {**olds, **news}.items():
            root, was = Root(direction, type_, "frame"), olds.get(type_)
            place = Place.named(root.path, message.position, root, bool(was and was.unstable))
            if not was:
                added = place.change(Rule.MESSAGE_ADDED, f"is a new {direction}")
                yield added._replace(lone=message)
            elif type_ in news:
                yield from _setting_changes(place, was, message, (old, new))
            else:
                place = replace(place, position=_where_it_stood(was, old, new))
                # No frame shows it, but old apps wait for an event that no longer comes.
                breaks: tuple[Party, ...] = ("readers",)
                # Another command may seem to take its frames only because an import widened it.
                if direction == "command" and any(
                    _is_widened(new, each) for each in new.untagged(direction)
                ):
                    breaks = ("senders",)
                removed = place.change(Rule.MESSAGE_REMOVED, "is gone", breaks=breaks)
                removed = removed.reservable(type_ not in new.protocol.reserved)
                yield removed._replace(lone=message).of_deprecated(was.deprecated)


def _where_it_stood(gone: Message | BinaryMessage, old: Spec, new: Spec) -> Position:
    """At the message that took its place, or else the one before. With neither, its file's top."""
    olds, news = old.messages[gone.direction].values(), new.messages[gone.direction]
    after = [each.type for each in olds if each.position > gone.position]
    before = [each.type for each in olds if each.position < gone.position]
    for type_ in (*after, *reversed(before), *news):
        # A document is one file, however the import divides it.
        if type_ in news and (is_document(new) or news[type_].position.file == gone.position.file):
            return news[type_].position
    top = replace(gone.position, line=1, column=1)
    return top if any(page.file == top.file for page in new.pages) else new.protocol.position


def _is_widened(spec: Spec, message: Message) -> bool:
    shapes = [spec.shapes[name] for name in spec.reached_from(Ref(message.payload))]
    fields = [f for each in shapes if isinstance(each.type, ObjectType) for f in each.type.fields]
    return any([message.unchecked, *(e.unchecked for e in shapes), *(e.unchecked for e in fields)])


def _setting_changes(
    place: Place, old: Message, new: Message, specs: tuple[Spec, Spec]
) -> Iterator[Change]:
    stored = specs[OLD].protocol.stored_events
    exchange = specs[NEW].exchanges[new.direction].get(new.type)
    answers = {a.message for a in exchange.answers if a is not exchange.refusal} if exchange else ()
    yield from unchecked_changes(place, old.unchecked, new.unchecked, ("senders", "readers"))
    yield from stability_changes(place, old.unstable, new.unstable)
    before, after = old.scope or "", new.scope or ""
    yield from restated(place, Rule.SCOPE_CHANGED, "scope", before, after, ("senders",))
    for event in set(old.lands_as).difference(new.lands_as, answers):
        message = f"no longer lands as `{event}`"
        yield place.change(Rule.LANDS_AS_REMOVED, message, event, breaks=("senders",))
    for event in set(new.lands_as) - set(old.lands_as):
        yield place.change(Rule.LANDS_AS_ADDED, f"now also lands as `{event}`", after=event)
    if old.ephemeral != new.ephemeral:
        before, after = ("ephemeral" if each.ephemeral else "durable" for each in (old, new))
        change = place.change(Rule.EPHEMERAL_CHANGED, f"is now {after}", before, after)
        yield change._replace(breaks=("logs" if stored else "readers",) if new.ephemeral else ())
    if new.deprecated and not old.deprecated:
        yield place.change(Rule.DEPRECATED, "is now deprecated")


def binary_findings(old: Spec, new: Spec) -> Iterator[Finding]:
    for direction in DIRECTIONS:
        was, now = old.binary.get(direction), new.binary.get(direction)
        if not (either := now or was):
            continue
        position = now.position if now else _where_it_stood(either, old, new)
        path = f"{direction}s.{either.type}"
        place = Place.named(path, position, unstable=bool(was and was.unstable))
        breaks: tuple[Party, ...] = ("readers",) if direction == "event" else ("senders",)
        if was and now:
            changes = [*stability_changes(place, was.unstable, now.unstable, breaks)]
            if now.deprecated and not was.deprecated:
                changes.append(place.change(Rule.DEPRECATED, "is now deprecated"))
        elif was:
            removed = place.change(Rule.MESSAGE_REMOVED, "is gone", "binary", breaks=breaks)
            removed = removed.reservable(was.type not in new.protocol.reserved)
            changes = [removed.of_deprecated(was.deprecated)]
        else:
            # Even a tolerant reader passes over only JSON.
            message, breaks = f"is a new binary {direction}", breaks if direction == "event" else ()
            changes = [place.change(Rule.MESSAGE_ADDED, message, after="binary", breaks=breaks)]
        yield from (each.unproved([label(direction, either.type)]) for each in changes)


def parties_of(messages: Iterable[Message], baseline: Spec) -> tuple[Party, ...]:
    """Everybody who depends on one of the messages."""
    logs: tuple[Party, ...] = ("logs",) if baseline.protocol.stored_events else ()
    parties: dict[Direction, tuple[Party, ...]] = {
        "command": ("senders",),
        "event": ("readers", *logs),
    }
    return tuple({party: None for each in messages for party in parties[each.direction]})


def across(messages: Iterable[Message], changes: Iterable[Change]) -> Iterator[Finding]:
    """Changes to the whole protocol. No route leads to them, so a break reaches these messages."""
    reaches = tuple(label(each.direction, each.type) for each in messages)
    return (each.unproved(reaches if each.breaks else ()) for each in changes)


def _settings(protocol: Protocol) -> dict[str, str | bool]:
    return {
        "name": protocol.name,
        "package": package_name(protocol),
        "readers": "tolerant" if "event" in protocol.tolerant else "strict",
        "readers.command": "tolerant" if "command" in protocol.tolerant else "strict",
        "stored_events": protocol.stored_events,
    }


def _protocol_changes(old: Protocol, new: Protocol) -> Iterator[Change]:
    for (key, was), now in zip(_settings(old).items(), _settings(new).values(), strict=True):
        if was != now:
            before, after = spell_value(was), spell_value(now)
            place = Place.named(f"protocol.{key}", new.position)
            message = f"was `{before}`, and is now `{after}`"
            finding = place.finding(Rule.PROTOCOL_CHANGED, message, before, after)
            finding = replace(finding, breaks_code=key == "package")
            yield Change(finding, place, breaks=_RELAXING_SETTINGS.get((key, now), ()))


def protocol_findings(old: Spec, new: Spec) -> Iterator[Finding]:
    was, now = old.protocol, new.protocol
    events, commands = old.messages["event"].values(), old.messages["command"].values()
    yield from across(events, _protocol_changes(was, now))
    place = Place.named("protocol", now.position)
    changes = unchecked_changes(place, was.unchecked, now.unchecked, ("senders", "readers"))
    yield from across([*events, *commands], changes)
    place = Place.named("protocol.reserved", now.position)
    for name in was.reserved:
        users = [each[name] for each in new.messages.values() if name in each]
        used, breaks = [each.type for each in users], parties_of(users, old)
        yield from across(users, reservation_changes(place, [name], now.reserved, used, breaks))
