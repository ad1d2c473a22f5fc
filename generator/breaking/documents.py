"""Compares two inputs, either of which may be a document. Channels that clash go one by one."""

from collections.abc import Iterator
from dataclasses import replace

from ..errors import WiresmithError
from ..inputs import Loaded
from .changes import Place
from .diff.messages import label, parties_of
from .findings import Finding, merged
from .rules import Rule
from .verdicts import compare

_OTHER_KEYS = ("additionalProperties", "patternProperties", "unevaluatedProperties")


def compare_loaded(old: Loaded, new: Loaded) -> list[Finding]:
    """Each finding has the position that a user should see."""
    if old.clashes or new.clashes:
        return list(_by_channel(old, new))
    found = compare(old.spec, new.spec)
    # Where a document gives other keys a type, senders are meant to use them.
    if any(each.place.key in _OTHER_KEYS and each.place.value for each in old.notices):
        found = merged([*found, *compare(old.spec, new.spec, undeclared_keys=True)])
    return [replace(each, position=new.locate(each.position)) for each in found]


def _by_channel(old: Loaded, new: Loaded) -> Iterator[Finding]:
    was, now = old.by_channel(), new.by_channel()
    if not (was and now):
        raise WiresmithError(
            "one side has channels that clash, and the other has no channels; "
            "choose the one to compare with --channel"
        )
    # AsyncAPI 3 names a channel by a key that is not on the wire, and so may change freely.
    added = {_address(part): name for name, part in now.items() if name not in was}
    now = dict(now)
    for name, part in was.items():
        if name not in now and (address := _address(part)) and address in added:
            now[name] = now.pop(added.pop(address))
    top = new.locate(new.spec.protocol.position)
    for name in {**was, **now}:
        path = f"channels.{name}"
        if name not in was:
            yield Place.named(path, top).finding(Rule.MESSAGE_ADDED, "is a new channel")
        elif name not in now:
            spec = was[name].spec
            messages = [each for page in spec.pages for each in page.messages]
            yield replace(
                Place.named(path, top).finding(Rule.MESSAGE_REMOVED, "is gone"),
                breaks=parties_of(messages, spec),
                reaches=tuple(label(each.direction, each.type) for each in messages),
            )
        else:
            for each in compare_loaded(was[name], now[name]):
                identity = each.identity._replace(place=f"{path}.{each.identity.place}")
                yield replace(each, identity=identity, path=f"{path}.{each.path}")


def _address(channel: Loaded) -> tuple[str, ...]:
    """That of its connection, and its topics. Nothing if it states neither."""
    connection, pages = channel.spec.protocol.connection, channel.spec.pages
    topics = {topic for page in pages for each in page.messages for topic in each.topics}
    return tuple(filter(None, (connection.address if connection else "", *sorted(topics))))
