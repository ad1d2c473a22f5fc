"""AsyncAPI 2 and 3 to messages.

A document describes one application, which is taken for the server. Version 3 says what that
application does: it sends events and receives commands, and a reply goes the other way. Version 2
says what others may do: they `publish` commands to it, and `subscribe` to its events.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...errors import quoted
from ...model.spec import Direction, opposite
from .documents import DocumentError, Notices, Place
from .sources import Dialect, Source, SourceMessage, members, name_of, stem

_DIRECTIONS: dict[str, Direction] = {
    "subscribe": "event",
    "publish": "command",
    "send": "event",
    "receive": "command",
}
_JSON_SCHEMA = re.compile(r"application/(vnd\.aai\.asyncapi|vnd\.oai\.openapi|schema\+)")
# An operation with this summary suggests that the document describes the client.
_SUMMARY_IF_SWAPPED = {"command": "server messages", "event": "client messages"}
_KINDS: dict[object, str] = {dict: "a mapping", list: "a list", str: "text"}


@dataclass
class _Channel:
    name: str
    place: Place
    messages: dict[Place, str] = field(default_factory=dict)
    """Of version 3: each message with its key."""


class _Reader:
    def __init__(self, root: Place, notices: Notices, swap: bool) -> None:
        self._root, self._notices, self._swap = root, notices, swap
        self._is_v2 = str(root["asyncapi"].value).startswith("2")
        self._channels: dict[Place, _Channel] = {}
        self._made: dict[tuple[Direction, Place], list[SourceMessage]] = {}
        self._formats: set[Dialect] = set()
        self._wanted: _Channel | None = None

    def read(self, wanted: str | None) -> Source:
        channels = []
        for name, entry in self._typed(self._root["channels"], dict).items():
            if not name.startswith("x-") and (place := self._object(entry)):
                channels.append(_Channel(name, place))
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
        if len({name for each in messages for name in each.channels}) > 1:
            for each in messages:
                each.group = each.group or each.channels[0]
        info = self._object(self._root["info"]) or self._root["info"]
        version = info["version"].value
        return Source(
            self._text(info["title"]) or stem(self._root),
            str(version) if type(version) in (int, float) else self._text(info["version"]),
            self._text(info["description"]),
            "openapi-3.0" if self._formats == {"openapi-3.0"} else "draft-07",
            messages,
            self._root,
        )

    def _choose(self, channels: list[_Channel], wanted: str) -> _Channel:
        found = [each for each in channels if each.name == wanted]
        found = found or [each for each in channels if each.place["address"].value == wanted]
        if len(found) == 1:
            return found[0]
        names = ", ".join(quoted(each.name) for each in found or channels) or "none"
        text = "several channels have the address" if found else "there is no channel"
        raise DocumentError(
            self._root["channels"], f"{text} {quoted(wanted)}; choose from: {names}"
        )

    def _read_v2(self, channel: _Channel) -> None:
        for verb in ("publish", "subscribe"):
            if not (place := self._object(channel.place[verb])):
                continue
            operation, direction = self._with_traits(place), self._direction(verb)
            if operation["summary"].text.lower() == _SUMMARY_IF_SWAPPED[direction]:
                text = f"{quoted(operation['summary'].text)} are imported as {direction}s"
                advice = "leave out --swap" if self._swap else "use --swap"
                self._notices.mistake(operation["summary"], f"{text}; if that is wrong, {advice}")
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
                    pending += reversed(list(self._typed(place["oneOf"], list)))
                else:
                    yield place

    def _read_v3(self, channels: list[_Channel]) -> None:
        for channel in self._channels.values():
            self._list_messages(channel)
        for _, entry in self._typed(self._root["operations"], dict).items():
            if place := self._object(entry):
                self._read_operation(place)
        used = {place for _, place in self._made}
        for channel in channels:
            for place, key in channel.messages.items():
                if place not in used:
                    text = f"no operation sends or receives {quoted(key)}, so it is left out"
                    self._notices.mistake(channel.place["messages"][key], text)

    def _list_messages(self, channel: _Channel) -> None:
        for key, entry in self._typed(channel.place["messages"], dict).items():
            if place := self._object(entry):
                channel.messages.setdefault(place, key)

    def _channel(self, entry: Place) -> _Channel | None:
        if not (place := self._object(entry)):
            return None
        if place not in self._channels:
            self._channels[place] = _Channel(place.key or stem(place), place)
            self._list_messages(self._channels[place])
        return self._channels[place]

    def _read_operation(self, place: Place) -> None:
        action, channel = place["action"].text, self._channel(place["channel"])
        if action not in ("send", "receive") or not channel:
            text = (
                "an operation needs a channel, and the action 'send' or 'receive'; it is left out"
            )
            self._notices.mistake(place, text)
            return
        operation, direction = self._with_traits(place), self._direction(action)
        is_wanted = not self._wanted or channel.place == self._wanted.place
        asked = self._add_listed(direction, place, channel, operation) if is_wanted else []
        if not (reply := self._object(place["reply"])):
            return
        back = self._channel(reply["channel"])
        if not back and "messages" not in reply:
            return
        if is_wanted or (back and self._wanted and back.place == self._wanted.place):
            answers = self._add_listed(opposite(direction), reply, back or channel, operation)
            _link(asked, answers)

    def _add_listed(
        self, direction: Direction, holder: Place, channel: _Channel, operation: "_Merged"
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
        channel: _Channel,
        operation: "_Merged",
        is_response: bool = False,
    ) -> list[SourceMessage]:
        if (direction, place) not in self._made:
            self._made[direction, place] = self._messages(direction, place, key, operation)
        made = self._made[direction, place]
        for each in made:
            if channel.name not in each.channels:
                each.channels.append(channel.name)
        # Version 2 has no replies, and this extension is how its own examples state them.
        if not is_response:
            for response in self._alternatives(place["x-response"]):
                _link(made, self._add(opposite(direction), response, "", channel, operation, True))
        return made

    def _messages(
        self, direction: Direction, place: Place, key: str, operation: "_Merged"
    ) -> list[SourceMessage]:
        message = self._with_traits(place)
        if place.path[-2:-1] == ("messages",):
            key = key or place.key
        name = self._text(message["name"]) or self._text(message["messageId"]) or key
        if not (payload := self._payload(message, name)):
            return []
        if message["headers"].value:
            text = "a frame has no headers, so these are left out"
            self._notices.mistake(message["headers"], text)
        examples = [
            example["payload"]
            for each in self._typed(message["examples"], list)
            if "payload" in (example := self._typed(each, dict))
        ]
        opened = members(payload, self._notices)
        doc = self._prose(message)
        group = self._first_tag(message) or self._first_tag(operation)
        made = []
        for schema, union in opened:
            if _is_not_json(schema, self._content_type(message).text):
                label = quoted(name_of(schema) if union else name or name_of(schema))
                text = f"the message {label} is plain text or binary, not JSON; it is left out"
                self._notices.mistake(schema, text)
                continue
            own = schema["description"].text or schema.followed()["description"].text
            title = self._text(message["title"])
            made.append(
                SourceMessage(
                    direction,
                    (name_of(schema) or name)
                    if len(opened) > 1
                    else (name or name_of(schema) or title),
                    schema,
                    schema.followed() if len(opened) > 1 else place,
                    doc=(own or doc) if len(opened) > 1 else (doc or own),
                    deprecated=message["deprecated"].value is True,
                    examples=list(examples),
                    group=group,
                    union=union,
                )
            )
        return made

    def _payload(self, message: "_Merged", name: str) -> Place | None:
        """Its schema, if it has one of JSON frames."""
        payload, format_ = message["payload"], message["schemaFormat"]
        label = f"the message {quoted(name)}" if name else "this message"
        content = self._content_type(message)
        content_type = self._text(content)
        try:
            wrapper = payload.followed()
        except DocumentError as error:
            self._notices.mistake(error.place, f"{error.text}; {label} is left out")
            return None
        if (
            not self._is_v2
            and "schema" in wrapper
            and ("schemaFormat" in wrapper or len(wrapper.value) == 1)
        ):
            payload, format_ = wrapper["schema"], wrapper["schemaFormat"]
        if payload.value is None:
            at, reason = message.place, "has no payload"
        elif self._text(format_) and not _JSON_SCHEMA.match(format_.text.lower()):
            at, reason = format_, f"has a schema in {quoted(format_.text)}, not JSON Schema"
        elif content_type and "json" not in content_type.lower():
            at, reason = content, f"is {quoted(content_type)}, not JSON"
        else:
            self._formats.add("openapi-3.0" if "openapi" in format_.text else "draft-07")
            return payload
        self._notices.mistake(at, f"{label} {reason}; it is left out")
        return None

    def _content_type(self, message: "_Merged") -> Place:
        own = message["contentType"]
        return own if own.value else self._root["defaultContentType"]

    def _prose(self, message: "_Merged") -> str:
        summary, description = (
            self._text(message[key]).strip() for key in ("summary", "description")
        )
        return description if summary in description else f"{summary}\n\n{description}".strip()

    def _first_tag(self, holder: "_Merged") -> str:
        tag = self._object(self._typed(holder["tags"], list)[0])
        return self._text(tag["name"]) if tag else ""

    def _with_traits(self, place: Place) -> "_Merged":
        """Later traits win over earlier ones. Version 2 lets them win over the object, too."""
        traits = list(filter(None, map(self._object, self._typed(place["traits"], list))))[::-1]
        return _Merged(place, [*traits, place] if self._is_v2 else [place, *traits])

    def _object(self, entry: Place) -> Place | None:
        """The mapping that stands here or is referred to. Anything else gets a notice."""
        try:
            place = self._typed(entry.followed(), dict)
        except DocumentError as error:
            self._notices.mistake(error.place, f"{error.text}; it is left out")
            return None
        return place if isinstance(place.value, dict) else None

    def _text(self, place: Place) -> str:
        return self._typed(place, str).text

    def _typed(self, place: Place, kind: type[Any]) -> Place:
        if place.value is not None and not isinstance(place.value, kind):
            what = quoted(place.key) if place.path and isinstance(place.path[-1], str) else "this"
            self._notices.mistake(place, f"{what} must be {_KINDS[kind]}; it is left out")
            return place[-1]  # no such member: an empty value at the same position
        return place


@dataclass
class _Merged:
    """A message or an operation with its traits, the strongest first."""

    place: Place
    layers: list[Place]

    def __getitem__(self, key: str) -> Place:
        return next((each[key] for each in self.layers if key in each), self.place[key])


def _link(asked: list[SourceMessage], answers: list[SourceMessage]) -> None:
    for each in asked:
        each.replies = list(dict.fromkeys([*each.replies, *answers]))


def _is_not_json(schema: Place, content_type: str) -> bool:
    """Unless the content is said to be JSON, a string describes the frame's own text or bytes."""
    schema = schema.followed()
    is_string = schema["type"].value in ("string", ["string"])
    return is_string and (not content_type or schema["format"].value == "binary")


def read_asyncapi(root: Place, notices: Notices, channel: str | None, swap: bool) -> Source:
    return _Reader(root, notices, swap).read(channel)
