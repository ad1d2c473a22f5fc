"""AsyncAPI 2 and 3 to messages.

A document describes one application, which is taken for the server. Version 3 says what that
application does: it sends events and receives commands, and a reply goes the other way. Version 2
says what others may do: they `publish` commands to it, and `subscribe` to its events.
"""

import re
from collections import Counter
from collections.abc import Iterator

from ...errors import quoted
from ...model.connection import PLACEHOLDER
from ...model.spec import Direction, opposite
from .channels import Channel
from .documents import DocumentError, Notices, Place
from .messages import LEFT_OUT, Merged, MessageReader
from .sources import Source, SourceMessage, stem, unaccented

_DIRECTIONS: dict[str, Direction] = {
    "subscribe": "event",
    "publish": "command",
    "send": "event",
    "receive": "command",
}
# An operation with this summary suggests that the document describes the client.
_SUMMARY_IF_SWAPPED = {"command": "server messages", "event": "client messages"}
# FastStream's keys for every message.
_SAYS_NOTHING = re.compile("(.*:)?(Subscribe)?Message")
_ROOT_KEYS = (
    *("asyncapi", "id", "info", "servers", "defaultContentType"),
    *("channels", "operations", "components"),
)
_OPERATION_KEYS = ("action", "channel", "messages", "reply", "operationId", "message", "traits")
_ELSEWHERE = "a spec has one connection, and exact topics; import each connection with --channel"


class AsyncApiReader(MessageReader):
    def __init__(self, root: Place, notices: Notices, swap: bool) -> None:
        super().__init__(root, notices)
        self._swap = swap
        self._used: dict[Channel, list[SourceMessage]] = {}
        self._channels: dict[Place, Channel] = {}
        self._made: dict[tuple[Direction, Place], list[SourceMessage]] = {}
        self._wanted: Channel | None = None

    def read(self, wanted: str | None) -> Source:
        channels = []
        for name, entry in self._typed(self._root["channels"], dict).items():
            if not name.startswith("x-") and (place := self._object(entry)):
                channels.append(self.open(name, place))
                self._channels.setdefault(place, channels[-1])
        if wanted is not None:
            self._wanted = self._choose(channels, wanted)
            channels = [self._wanted]
        if self._is_v2:
            for channel in channels:
                self._read_v2(channel)
        else:
            self._read_v3(channels)
        messages = [each for made in self._made.values() for each in made]
        on_topics = {each for key, held in self._used.items() if key.on_broker for each in held}
        if len({name for each in messages for name in each.channels}) > 1:
            for each in messages:
                # A file for each topic would hold one message.
                each.group = each.group or ("" if each in on_topics else each.channels[0])
        self._report_rest(self._root, _ROOT_KEYS, "the document")
        for channel in channels:
            if channel not in self._used and not channel.messages:
                self._report(channel.place, f"{channel.label} has no messages", channel.place.value)
        connection = self.connection(list(self._used))
        self._route(messages, connection is not None)
        info = self._object(self._root["info"]) or self._root["info"]
        version = info["version"].value
        return Source(
            self._text(info["title"]) or stem(self._root),
            str(version) if type(version) in (int, float) else self._text(info["version"]),
            self._text(info["description"]),
            "openapi-3.0" if self._formats == {"openapi-3.0"} else "draft-07",
            [each for each in messages if each not in self._binary.values()],
            self._root,
            connection,
            list(self._binary.values()),
        )

    def _route(self, messages: list[SourceMessage], has_connection: bool) -> None:
        """Gives a broker's messages their topics, and names them by those where that says more."""
        routes: dict[SourceMessage, list[Channel]] = {}
        for channel, carried in self._used.items():
            for each in carried:
                routes.setdefault(each, []).append(channel)
        uses = Counter((each.direction, each.name) for each in messages)
        for each, channels in routes.items():
            addresses = sorted({channel.address for channel in channels} - {""})
            if all(channel.topic for channel in channels):
                each.topics = tuple(sorted({channel.topic for channel in channels}))
            elif addresses and (not has_connection or any(e.on_broker for e in channels)):
                text = f"that it travels on {', '.join(map(quoted, addresses))} is not carried"
                self._report(each.place["address"], text, addresses, _ELSEWHERE)
            is_vague = uses[each.direction, each.name] > 1 or not each.name
            if channels[0].on_broker and (is_vague or _SAYS_NOTHING.fullmatch(each.name)):
                fixed = unaccented(PLACEHOLDER.sub("", channels[0].address))
                words = re.findall(r"[\w-]+", fixed, re.ASCII)
                others = [e for e in self._used[channels[0]] if e.direction == each.direction]
                words += [each.name] if others[1:] and each.name else []
                each.name = ".".join(words) or each.name
        # No reader tells two messages apart that have one schema and one topic, so they are one.
        firsts: dict[object, SourceMessage] = {}
        for each in messages:
            for topic in each.topics:
                first = firsts.setdefault((each.direction, each.schema.followed(), topic), each)
                first.topics = each.topics = tuple(sorted({*first.topics, *each.topics}))

    def _choose(self, channels: list[Channel], wanted: str) -> Channel:
        found = [each for each in channels if each.name == wanted]
        found = found or [each for each in channels if each.place["address"].value == wanted]
        if len(found) == 1:
            return found[0]
        names = ", ".join(quoted(each.name) for each in found or channels) or "none"
        text = "several channels have the address" if found else "there is no channel"
        raise DocumentError(
            self._root["channels"], f"{text} {quoted(wanted)}; choose from: {names}"
        )

    def _read_v2(self, channel: Channel) -> None:
        for verb in ("publish", "subscribe"):
            if not (place := self._object(channel.place[verb])):
                continue
            operation, direction = self._with_traits(place), self._direction(verb)
            self._report_merged(operation, _OPERATION_KEYS, f"{verb} on {channel.label}")
            if operation["summary"].text.lower() == _SUMMARY_IF_SWAPPED[direction]:
                text = f"{quoted(operation['summary'].text)} are imported as {direction}s"
                advice = "leave out --swap" if self._swap else "use --swap"
                cause = f"the directions seem the wrong way round; if so, {advice}"
                self._notices.mistake(operation["summary"], text, cause)
            for message in self._alternatives(place["message"]):
                key = self._text(operation["operationId"]) if message.parent == place else ""
                self._add(direction, message, key, channel, operation)

    def _alternatives(self, entry: Place) -> Iterator[Place]:
        """A message, or those of a `oneOf`."""
        pending, seen = [entry], set()
        while pending:
            if (place := self._object(pending.pop())) and place not in seen:
                seen.add(place)
                if "oneOf" in place:
                    self._report_rest(place, ["oneOf"], "a list of messages")
                    pending += reversed(list(self._typed(place["oneOf"], list)))
                else:
                    yield place

    def _read_v3(self, channels: list[Channel]) -> None:
        for channel in self._channels.values():
            self._list_messages(channel)
        for _, entry in self._typed(self._root["operations"], dict).items():
            if place := self._object(entry):
                self._read_operation(place)
        if channels and not self._root["operations"].value:
            direction = self._direction("send")
            for channel in channels:
                nothing = self._root["operations"]
                self._add_listed(direction, nothing, channel, Merged(nothing, []))
            text = f"no operation says who sends the messages, so all are {direction}s"
            cause = "the direction is a guess; turn it round with --swap, or add operations"
            self._notices.mistake(self._root["channels"], text, cause)
        used = {place for _, place in self._made}
        for channel in channels:
            for place, key in channel.messages.items():
                if place not in used:
                    text = f"no operation sends or receives {quoted(key)}, so it is left out"
                    entry = channel.place["messages"][key]
                    self._report(entry, text, [channel.address, entry.value], LEFT_OUT)

    def _list_messages(self, channel: Channel) -> None:
        for key, entry in self._typed(channel.place["messages"], dict).items():
            if place := self._object(entry):
                channel.messages.setdefault(place, key)

    def _channel(self, entry: Place) -> Channel | None:
        if not (place := self._object(entry)):
            return None
        if place not in self._channels:
            self._channels[place] = self.open(place.key or stem(place), place)
            self._list_messages(self._channels[place])
        return self._channels[place]

    def _read_operation(self, place: Place) -> None:
        action, channel = place["action"].text, self._channel(place["channel"])
        if action not in ("send", "receive") or not channel:
            text = (
                "an operation needs a channel, and the action 'send' or 'receive'; it is left out"
            )
            self._report(place, text, place.value, LEFT_OUT)
            return
        operation, direction = self._with_traits(place), self._direction(action)
        is_wanted = not self._wanted or channel.place == self._wanted.place
        asked = self._add_listed(direction, place, channel, operation) if is_wanted else []
        owner = f"{action} on {channel.label}"
        if is_wanted:
            self._report_merged(operation, _OPERATION_KEYS, owner)
        if not (reply := self._object(place["reply"])):
            return
        if is_wanted:
            self._report_rest(reply, ("channel", "messages"), f"the reply to {owner}")
        back = self._channel(reply["channel"])
        if not back and "messages" not in reply:
            return
        if is_wanted or (back and self._wanted and back.place == self._wanted.place):
            answers = self._add_listed(opposite(direction), reply, back or channel, operation)
            _link(asked, answers)

    def _add_listed(
        self, direction: Direction, holder: Place, channel: Channel, operation: Merged
    ) -> list[SourceMessage]:
        """The messages of an operation or a reply: without a list, all of its channel's."""
        listed = self._typed(holder["messages"], list)
        places = (
            channel.messages if listed.value is None else filter(None, map(self._object, listed))
        )
        return [
            each
            for place in places
            for each in self._add(
                direction, place, channel.messages.get(place, ""), channel, operation
            )
        ]

    def _direction(self, verb: str) -> Direction:
        return opposite(_DIRECTIONS[verb]) if self._swap else _DIRECTIONS[verb]

    def _add(
        self,
        direction: Direction,
        place: Place,
        key: str,
        channel: Channel,
        operation: Merged,
        is_response: bool = False,
    ) -> list[SourceMessage]:
        if (direction, place) not in self._made:
            self._made[direction, place] = self._messages(direction, place, key, channel, operation)
        made = self._made[direction, place]
        carried = self._used.setdefault(channel, [])
        for each in made:
            if channel.name not in each.channels:
                each.channels.append(channel.name)
                carried.append(each)
        # Version 2 has no replies, and this extension is how its own examples state them.
        if not is_response:
            for response in self._alternatives(place["x-response"]):
                _link(made, self._add(opposite(direction), response, "", channel, operation, True))
        return made


def _link(asked: list[SourceMessage], answers: list[SourceMessage]) -> None:
    for each in asked:
        each.replies = list(dict.fromkeys([*each.replies, *answers]))
