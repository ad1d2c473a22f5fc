"""Where an AsyncAPI document's messages travel: one WebSocket connection, or a broker's topics.

Also what is said of any key that the import does not read: it is reported, unless it is a note.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any

from ...errors import quoted
from ...loader.define.topics import parameter_flaw, topic_flaw
from ...loader.resolve.connection import address_flaw
from ...model.connection import PLACEHOLDER
from .documents import DocumentError, Notices, Place
from .sources import SourceConnection

NOT_CARRIED = "a spec cannot say this; see to it in your own code"
_NOTES = ("title", "summary", "description", "tags", "externalDocs", "examples", "bindingVersion")
_LOCATION = ("url", "host", "pathname", "protocol", "variables")
_WEB = ("ws", "wss", "http", "https", "websocket", "websockets")
# The key of a channel's binding that names its topic.
_TOPIC_KEYS = {"kafka": "topic", "mqtt": "topic", "nats": "subject", "redis": "channel"}
_LIKE_A_TOPIC = re.compile(r"[^/:]+[./]")
_KINDS: dict[object, str] = {dict: "a mapping", list: "a list", str: "text"}


class Keys:
    """Reads the document's own objects, with a notice for what is wrong or is not carried."""

    def __init__(self, root: Place, notices: Notices) -> None:
        self._root, self._notices = root, notices
        self._is_v2 = str(root["asyncapi"].value).startswith("2")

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

    def _report_rest(
        self, holder: Place, carried: Collection[str], owner: str, is_binding: bool = False
    ) -> None:
        """`carried` names a binding's key like `ws.query`."""
        for key, place in holder.items():
            if key in carried or key in _NOTES or key.startswith("x-") or place.value in ({}, []):
                continue
            if key == "bindings" and not is_binding:
                for kind, binding in self._bindings(holder):
                    own = [e.partition(".")[2] for e in carried if e.startswith(f"{kind}.")]
                    self._report_rest(binding, own, f"the {quoted(kind)} binding of {owner}", True)
                continue
            value = place.value
            if key == "security" and self._is_v2:
                # Version 2 names its schemes, and has no `$ref` that would lead to them.
                schemes = self._root["components"]["securitySchemes"]
                value = [value, [schemes[name].value for e in place for name, _ in e.items()]]
            self._report(place, f"{quoted(key)} of {owner} is not carried", value)

    def _report(self, place: Place, text: str, value: Any, cause: str = NOT_CARRIED) -> None:
        """`breaking` compares the value together with the text, which says whose it is."""
        digested = (place.parent or place).holding(
            place.path[-1] if place.path else "", [text, value]
        )
        self._notices.widened(digested, text, cause)

    def _bindings(self, holder: Place) -> Iterator[tuple[str, Place]]:
        bindings = self._object(holder["bindings"])
        for kind, entry in bindings.items() if bindings else ():
            if not kind.startswith("x-") and (binding := self._object(entry)):
                yield kind, binding


@dataclass(eq=False)
class Channel:
    name: str
    place: Place
    address: str = ""
    """A topic as the document writes it, or a path."""
    on_broker: bool = False
    servers: list[Place] = field(default_factory=list)
    messages: dict[Place, str] = field(default_factory=dict)
    """Of version 3: each message with its key."""

    @property
    def topic(self) -> str:
        """Nothing, if a spec cannot say it, as for a wildcard of many levels."""
        numbers = count(1)
        topic = re.sub(
            r"(?<![^./])[*+](?![^./])", lambda _: f"{{level{next(numbers)}}}", self.address
        )
        return topic if self.on_broker and not (parameter_flaw(topic) or topic_flaw(topic)) else ""

    @property
    def label(self) -> str:
        return f"the channel {quoted(self.address or self.name)}"


class Channels(Keys):
    def open(self, name: str, place: Place) -> Channel:
        address = name if self._is_v2 else self._text(place["address"])
        bindings, servers = dict(self._bindings(place)), self._servers(place)
        kinds = [*bindings] or [each["protocol"].text.lower() for each in servers]
        if kinds:
            on_broker = "ws" not in bindings and any(each not in _WEB for each in kinds)
        else:
            # With no server to say, only an address like `orders.created` shows a broker.
            has_topics = self._has_topics or bool(_LIKE_A_TOPIC.match(address))
            on_broker = has_topics and bool(address) and not re.match("/|wss?:", address)
        for kind in _TOPIC_KEYS.keys() & bindings.keys() if len(bindings) == 1 else ():
            address = self._text(bindings[kind][_TOPIC_KEYS[kind]]) or address
        return Channel(name, place, address, on_broker, servers)

    @cached_property
    def _has_topics(self) -> bool:
        listed = self._root["channels"].items()
        addresses = (key if self._is_v2 else each["address"].text for key, each in listed)
        return any(map(_LIKE_A_TOPIC.match, addresses))

    def _servers(self, channel: Place) -> list[Place]:
        """Those that it lists, or else all."""
        every = self._typed(self._root["servers"], dict)
        listed = [every[e.text] if e.text else e for e in self._typed(channel["servers"], list)]
        entries = listed or [each for name, each in every.items() if not name.startswith("x-")]
        return list(filter(None, map(self._object, entries)))

    def connection(self, channels: Sequence[Channel]) -> SourceConnection | None:
        """The one that all channels but a broker's share. What it does not hold is reported."""
        sockets = [each for each in channels if not each.on_broker]
        found = self._connection(sockets[0]) if len(sockets) == 1 else None
        has_host = bool(found and found.address.startswith("ws"))
        for channel in channels:
            carried = ["address", "messages", "publish", "subscribe", "parameters"]
            if channel.servers == self._servers(self._root["channels"][-1]):
                carried.append("servers")
            for kind, binding in self._bindings(channel.place):
                if kind in _TOPIC_KEYS and binding[_TOPIC_KEYS[kind]].value == channel.address:
                    carried.append(f"{kind}.{_TOPIC_KEYS[kind]}")
                if kind == "ws" and binding["method"].value == "GET":
                    carried.append("ws.method")
            if channel.place["address"].text not in ("", channel.address):
                carried.remove("address")
            if channel.on_broker and channel.address and not channel.topic:
                text = f"{quoted(channel.address)} is no topic that a spec can have"
                self._report(channel.place["address"], text, channel.address)
            is_connection = bool(found) and not channel.on_broker
            carried += ["ws.query", "ws.headers"] if is_connection else []
            self._report_rest(channel.place, carried, channel.label)
            named = found.parameters if found and is_connection else {}
            for name, entry in self._typed(channel.place["parameters"], dict).items():
                if name not in named and (parameter := self._object(entry)):
                    is_text = parameter["schema"].value == {"type": "string"}
                    owner = f"the parameter {quoted(name)} of {channel.label}"
                    self._report_rest(parameter, ["schema"] * is_text, owner)
            for server in channel.servers:
                self._report_rest(server, _LOCATION, "a server")
                if not (is_connection and has_host and _is_socket(server)):
                    location = [_url(server), server["protocol"].value, server["variables"].value]
                    self._report(server, "this server's address is not carried", location)
        return found

    def _connection(self, channel: Channel) -> SourceConnection:
        """Which of several servers to use is the client's choice, so only the path is kept."""
        servers = [each for each in channel.servers if _is_socket(each)]
        urls = [_url(each) for each in servers]
        bases = set(urls if len(urls) == 1 else (re.sub("^wss?://[^/]*", "", e) for e in urls))
        address = channel.address
        if address and not re.match("wss?:", address):
            address = min(bases, default="").rstrip("/") + "/" + address.removeprefix("/")
        address = address or min(bases, default="")
        carried = "" if len(bases) > 1 or address_flaw(address) else address
        found = SourceConnection(carried, channel.place)
        if found.address != address:
            text = f"the address of {channel.label} is not carried"
            self._report(channel.place["address"], text, channel.address)
        holders = [channel.place["parameters"], *(each["variables"] for each in servers[:1])]
        for name in PLACEHOLDER.findall(found.address):
            entry = next((each[name] for each in holders if name in each), holders[0][name])
            found.parameters[name] = self._schema(self._object(entry) or entry)
        if binding := dict(self._bindings(channel.place)).get("ws"):
            found.query, found.headers = binding.get("query"), binding.get("headers")
        return found

    def _schema(self, parameter: Place) -> Place:
        """Version 3's parameters and all servers' variables are text, with a few keywords."""
        keywords = ("enum", "default", "description", "examples")
        owner = f"the parameter {quoted(parameter.key)}"
        self._report_rest(parameter, ["schema"] if "schema" in parameter else keywords, owner)
        schema = {key: parameter[key].value for key in keywords if key in parameter}
        return parameter.get("schema") or parameter.holding("schema", {"type": "string", **schema})


def _is_socket(server: Place) -> bool:
    return server["protocol"].text.lower() in ("ws", "wss")


def _url(server: Place) -> str:
    url = server["url"].text or server["host"].text + server["pathname"].text
    return url if "://" in url else f"{server['protocol'].text.lower()}://{url}"
