"""Where frames travel: the server, the connection's channel, and a channel for each topic."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from ...casing import pascal_case
from ...model.connection import PLACEHOLDER, Connection
from ...model.types import ConstType, EnumType, Field, Json
from ...values.lowering import prose
from ..extensions import filled
from .dialect import Draft7Schemas, described

_FRAMES = "frames"
_CONNECTION = "The connection between a client and the server. Each message is one frame."
_ADDRESS = re.compile(r"(?:(wss?)://([^/]*))?(.*)")


class Channels:
    """A channel gains its messages as operations refer to them."""

    def __init__(self, schemas: Draft7Schemas) -> None:
        self._schemas, spec = schemas, schemas.spec
        self._connection = spec.protocol.connection or Connection(spec.protocol.position)
        self._keys: dict[str | None, str] = {None: _FRAMES}
        self._fields = {_inert(each.name): each for each in self._connection.parameters}
        scheme, host, path = _ADDRESS.findall(_inert(self._connection.address))[0]
        topics = dict.fromkeys(t for page in spec.pages for m in page.messages for t in m.topics)
        # A channel's address is relative to the server, so beside topics the path is the server's.
        base, path = (path, "") if topics and host else ("", path)
        server = filled(host=host, protocol=scheme, pathname=base)
        server |= filled(variables=self._parameters(host + base))
        self.servers = {"server": server} if host else {}
        self._channels: dict[str, dict[str, Any]] = {
            _FRAMES: {
                "address": path or ("/" if host and not topics else None),
                "description": "Frames on any topic." if topics else _CONNECTION,
                **filled(parameters=self._parameters(path), bindings=self._bindings()),
                "messages": {},
            }
        }
        for topic in topics:
            key = "topic" + pascal_case(re.sub("[^A-Za-z0-9]", "_", topic))
            while key in self._channels:
                key += "_"
            address = _inert(topic)
            parameters: dict[str, Any] = {name: {} for name in PLACEHOLDER.findall(address)}
            self._keys[topic] = key
            self._channels[key] = filled(address=address, parameters=parameters) | {"messages": {}}

    def listed(self, names: Iterable[str]) -> dict[str, dict[str, Any]]:
        """The channels that have something to say, each with its messages in this order."""
        ranks = {name: rank for rank, name in enumerate(names)}
        for channel in self._channels.values():
            held = sorted(channel["messages"], key=ranks.__getitem__)
            channel["messages"] = {name: {"$ref": f"#/components/messages/{name}"} for name in held}
        return {k: v for k, v in self._channels.items() if v["messages"] or "bindings" in v}

    def carry(self, topic: str | None, names: Sequence[str]) -> dict[str, Any]:
        """Puts these messages on the channel, and gives an operation's references to both."""
        key = self._keys[topic]
        self._channels[key]["messages"] |= dict.fromkeys(names)
        return {
            "channel": {"$ref": f"#/channels/{key}"},
            "messages": [{"$ref": f"#/channels/{key}/messages/{name}"} for name in names],
        }

    def _parameters(self, text: str) -> dict[str, Any]:
        return {name: self._parameter(self._fields[name]) for name in PLACEHOLDER.findall(text)}

    def _parameter(self, field: Field) -> dict[str, Any]:
        """AsyncAPI gives these no schema, and takes their values only as text."""
        found: dict[str, Any] = described(prose(field))
        if isinstance(type_ := self._schemas.spec.resolve(field.type), EnumType):
            found["examples" if type_.open else "enum"] = [str(e.value) for e in type_.values]
        if field.example:
            found["examples"] = [_text(field.example.value)]
        return found | ({"default": _text(field.default.value)} if field.default else {})

    def _bindings(self) -> dict[str, Any]:
        connection, headers = self._connection, self._connection.headers
        if name := connection.subprotocol:
            headers += (Field("Sec-WebSocket-Protocol", ConstType(name), connection.position),)
        of_fields = self._schemas.of_fields
        ws = filled(query=of_fields(connection.query), headers=of_fields(headers))
        return {"ws": {"method": "GET", **ws, "bindingVersion": "0.1.0"}} if ws else {}


def _inert(text: str) -> str:
    """A name, or an address. AsyncAPI's tools lose a parameter `__proto__`, so it gains a `_`."""
    return re.sub(r"(?<![^{])__proto__+(?![^}])", r"\g<0>_", text)


def _text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value)
