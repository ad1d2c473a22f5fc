"""One AsyncAPI message object: its traits, content type and payload, as the source's messages."""

import re
from dataclasses import dataclass

from ...errors import quoted
from ...model.spec import Direction
from .channels import Channel, Channels
from .documents import JSON_SCHEMA, DocumentError, Notices, Place
from .sources import Dialect, SourceMessage, members, name_of

LEFT_OUT = "a message is left out; read and write it in your own code"
_BYTES = re.compile("application/octet-stream|audio/|image/|video/")
_PLAIN_CONTENT_TYPES = ("", "application/json", "application/octet-stream")
_MESSAGE_KEYS = (
    *("name", "messageId", "payload", "schemaFormat", "contentType"),
    *("correlationId", "deprecated", "traits"),
)


@dataclass
class Merged:
    """A message or an operation with its traits, the strongest first."""

    place: Place
    layers: list[Place]

    def __getitem__(self, key: str) -> Place:
        return next((each[key] for each in self.layers if key in each), self.place[key])


class MessageReader(Channels):
    def __init__(self, root: Place, notices: Notices) -> None:
        super().__init__(root, notices)
        self._binary: dict[Direction, SourceMessage] = {}
        self._formats: set[Dialect] = set()

    def _messages(
        self, direction: Direction, place: Place, key: str, channel: Channel, operation: Merged
    ) -> list[SourceMessage]:
        message = self._with_traits(place)
        if place.path[-2:-1] == ("messages",):
            key = key or place.key
        name = self._text(message["name"]) or self._text(message["messageId"]) or key
        self._report_merged(message, _MESSAGE_KEYS, "this message", name)
        own_type = message["contentType"]
        content = own_type if own_type.value else self._root["defaultContentType"]
        content_type = self._text(content).lower()

        def leave_out(reason: str) -> None:
            label = f"the message {quoted(name)}" if name else "this message"
            value = [direction, channel.address, content_type, place.value]
            self._report(place, f"{label} {reason}; it is left out", value, LEFT_OUT)

        payload, is_bytes = self._payload(message), bool(_BYTES.match(content_type))
        if isinstance(payload, str) and not is_bytes:
            leave_out(payload)
            return []
        if content_type and "json" not in content_type and not is_bytes:
            leave_out(f"is {quoted(content.text)}, not JSON")
            return []
        if content_type.partition(";")[0] not in _PLAIN_CONTENT_TYPES:
            text = f"the content type {quoted(content.text)} is not carried"
            self._report(place["contentType"], text, content_type)
        examples = [
            example["payload"]
            for each in self._typed(message["examples"], list)
            if "payload" in (example := self._typed(each, dict))
        ]
        opened: list[tuple[Place, Place | None]] = [(place["payload"], None)]
        if isinstance(payload, Place):
            opened = members(payload, self._notices)
        doc = self._prose(message)
        group = self._first_tag(message) or self._first_tag(operation)
        made = []
        for schema, union in opened:
            target = (self._object(schema) if schema.value is not True else None) or schema
            is_text = target["type"].value in ("string", ["string"])
            is_binary = is_bytes or (is_text and target["format"].value == "binary")
            if is_binary and (channel.on_broker or direction in self._binary):
                leave_out("is binary, which only one message each way on a WebSocket can be")
                continue
            if is_text and not (is_binary or content_type):
                cause = "no content type is stated; if the text has no quotes, say 'text/plain'"
                self._notices.mistake(schema, "this is read as a JSON string, in quotes", cause)
            own = schema["description"].text or target["description"].text
            title = self._text(message["title"])
            made.append(
                SourceMessage(
                    direction,
                    (name_of(schema) or name)
                    if len(opened) > 1
                    else (name or name_of(schema) or title),
                    schema,
                    target if len(opened) > 1 else place,
                    doc=(own or doc) if len(opened) > 1 else (doc or own),
                    deprecated=message["deprecated"].value is True,
                    examples=list(examples),
                    group=group,
                    union=union,
                    correlation=self._object(message["correlationId"]),
                )
            )
            if is_binary:
                self._binary[direction] = made[-1]
                self._report_rest(target, ("type", "format"), "a binary message")
        return made

    def _payload(self, message: Merged) -> Place | str:
        """Its JSON Schema, or why it has none."""
        payload, format_ = message["payload"], message["schemaFormat"]
        try:
            wrapper = payload.followed()
        except DocumentError as error:
            return f"has no schema, since {error.text}"
        if wrapper.key == "schema" and wrapper.parent and "schemaFormat" in wrapper.parent:
            format_ = wrapper.parent["schemaFormat"]
        elif (
            not self._is_v2
            and "schema" in wrapper
            and ("schemaFormat" in wrapper or len(wrapper.value) == 1)
        ):
            payload, format_ = wrapper["schema"], wrapper["schemaFormat"]
            self._report_rest(wrapper, ("schema", "schemaFormat"), "this payload")
        if payload.value is None:
            return "has no payload"
        if self._text(format_) and not JSON_SCHEMA.match(format_.text):
            return f"has a schema in {quoted(format_.text)}, not JSON Schema"
        self._formats.add("openapi-3.0" if "openapi" in format_.text else "draft-07")
        return payload

    def _report_merged(
        self, merged: Merged, carried: tuple[str, ...], owner: str, name: str = ""
    ) -> None:
        """Many may share a trait, so its keys are reported under the name of each."""
        for layer in merged.layers:
            is_shared = name and layer != merged.place
            self._report_rest(layer, carried, quoted(name) if is_shared else owner)

    def _prose(self, message: Merged) -> str:
        summary, description = (
            self._text(message[key]).strip() for key in ("summary", "description")
        )
        return description if summary in description else f"{summary}\n\n{description}".strip()

    def _first_tag(self, holder: Merged) -> str:
        tag = self._object(self._typed(holder["tags"], list)[0])
        return self._text(tag["name"]) if tag else ""

    def _with_traits(self, place: Place) -> Merged:
        """Later traits win over earlier ones. Version 2 lets them win over the object, too."""
        traits = list(filter(None, map(self._object, self._typed(place["traits"], list))))[::-1]
        return Merged(place, [*traits, place] if self._is_v2 else [place, *traits])
