"""Changes to where frames travel: the connection, and the topics of a broker.

Parameters and headers are objects like any other, so the walk compares them.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...model.connection import PLACEHOLDER
from ...model.spec import DIRECTIONS, Message, Spec
from ...model.types import Json
from ...values.samples import NoSample, Samples
from ..changes import NEW, OLD, Place, shared_messages
from ..findings import CONNECTION, Finding, Party
from ..rules import Rule
from ..search.topics import name_outside
from .messages import label, parties_of
from .metadata import restated

_ORIGIN = re.compile(r"wss?://[^/]*")


def connection_findings(old: Spec, new: Spec) -> Iterator[Finding]:
    was, now = old.protocol.connection, new.protocol.connection
    place = Place.named("protocol.connection", (now or new.protocol).position)
    rule, changes = Rule.CONNECTION_CHANGED, []
    if now and not was:
        yield place.finding(Rule.CONNECTION_STATED, "is now stated")
    elif was and not now:
        changes.append(place.change(rule, "is gone", was.transport, breaks=("senders",)))
    elif was and now:
        # Only the address can be unstated. With no subprotocol, old apps offer none.
        for key, before, after in (
            ("transport", was.transport, now.transport),
            ("address", was.address, now.address),
            ("subprotocol", was.subprotocol or "(none)", now.subprotocol or "(none)"),
        ):
            if key == "address" and _is_same_address(before, after):
                continue
            at = place.at(key, key, now.position)
            changes += restated(at, rule, "value", before, after, ("senders",))
    yield from (each.unproved([CONNECTION]) for each in changes)


def _is_same_address(before: str, after: str) -> bool:
    """Whether it is only respelled, or a bare path now states its host too."""

    def parts(address: str) -> tuple[str, str]:
        found = _ORIGIN.match(address)
        origin = found[0].lower() if found else ""
        usual_port = ":443" if origin.startswith("wss:") else ":80"
        return origin.removesuffix(usual_port), address[len(origin) :] or "/"

    (old_origin, old_path), (new_origin, new_path) = parts(before), parts(after)
    return bool(before and after) and old_path == new_path and old_origin in ("", new_origin)


def topic_findings(old: Spec, new: Spec) -> Iterator[Finding]:
    for direction in DIRECTIONS:
        for pair in shared_messages((old, new), direction):
            reaches = (label(direction, pair[NEW].type),)
            for each in _topic_findings((old, new), pair):
                yield replace(
                    each, reaches=reaches, unstable=pair[OLD].unstable and bool(each.breaks)
                )


def _topic_findings(specs: tuple[Spec, Spec], pair: tuple[Message, Message]) -> Iterator[Finding]:
    old, new = pair
    place = Place.named(f"{new.direction}s.{new.type}", new.position)
    readers: tuple[Party, ...] = ("readers",) if new.direction == "event" else ()
    if new.topics and not old.topics:
        after = ", ".join(new.topics)
        yield place.finding(Rule.TOPIC_STATED, f"now has the topic `{after}`", after=after)
    elif old.topics and not new.topics:
        yield replace(
            place.finding(Rule.TOPIC_ADDED, "may now travel on any topic"), breaks=readers
        )
    else:
        # Old readers also wait in vain on a topic that is gone, but no frame shows that.
        parties = parties_of([old], specs[OLD])
        for topic in old.topics:
            if name := name_outside(topic, new.topics):
                message = f"no longer travels on all of `{topic}`"
                finding = place.finding(Rule.TOPIC_REMOVED, message, PLACEHOLDER.sub("{}", topic))
                shown = tuple(each for each in parties if each != "readers")
                yield _shown(replace(finding, breaks=parties), shown, specs[OLD], old, name)
        for topic in new.topics:
            if name := name_outside(topic, old.topics):
                message, after = f"may now travel on `{topic}`", PLACEHOLDER.sub("{}", topic)
                finding = place.finding(Rule.TOPIC_ADDED, message, after=after)
                yield _shown(replace(finding, breaks=readers), readers, specs[NEW], new, name)


def _shown(
    finding: Finding, parties: tuple[Party, ...], writer: Spec, message: Message, topic: str
) -> Finding:
    with suppress(NoSample):
        frame = Samples(writer).smallest(writer.frame_type(message))
        line: Json = {"topic": topic, "payload": frame}
        return replace(finding, witnesses=dict.fromkeys(parties, line))
    return finding
