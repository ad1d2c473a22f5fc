"""What an AsyncAPI 3 document says around its frames, restated as JSON Schema.

A delivery is one message with its address, parameters and headers. A command's delivery also holds
what the app said as it connected. So the judge of frames can judge these too.
"""

import json
import re

from support.source_changes import Version
from support.source_edits import TEXT, WHOLE, change_keyword, change_note, schemas_in


def _object(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def _message(tag, **fields):
    return {
        "headers": _object(["trace"], trace=dict(TEXT), hops=dict(WHOLE)),
        "payload": _object(["type", *fields], type={"const": tag}, **fields),
    }


def _document(protocol, channels):
    operations = {
        f"{name}_{key}": {
            "action": "receive" if key.startswith("set") else "send",
            "channel": {"$ref": f"#/channels/{name}"},
            "messages": [{"$ref": f"#/channels/{name}/messages/{key}"}],
        }
        for name, channel in channels.items()
        for key in channel["messages"]
    }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Greenhouse", "version": "1.0.0"},
        "servers": {"main": {"host": "example.com", "protocol": protocol}},
        "channels": channels,
        "operations": operations,
    }


def _channel(address, **messages):
    parameters = {"parameters": {"bed": {"enum": ["north", "south"]}}} if "{" in address else {}
    return {"address": address, **parameters, "messages": messages}


_HANDSHAKE = {
    "query": _object(["unit"], unit={"type": "string", "enum": ["c", "f"]}, every=dict(WHOLE)),
    "headers": _object(key={"type": "string", "maxLength": 8}),
}
_SOCKET = _channel(
    "/beds/{bed}",
    setVent=_message("vent", percent=dict(WHOLE)),
    setLamp=_message("lamp"),
    warmed=_message("warmed", degrees=dict(WHOLE)),
)
CONNECTED = {
    "socket": _document("wss", {"bed": {**_SOCKET, "bindings": {"ws": _HANDSHAKE}}}),
    "broker": _document(
        "mqtt",
        {
            "vents": _channel("beds/{bed}/vent", setVent=_message("vent", percent=dict(WHOLE))),
            "roof": _channel("roof/vent", setVent=_message("vent", percent=dict(WHOLE))),
            "heat": _channel("beds/{bed}/heat", warmed=_message("warmed", degrees=dict(WHOLE))),
        },
    ),
}


class Deliveries(Version):
    def roots(self):
        followed, found = self.source.followed, []
        for operation in self.source.document["operations"].values():
            channel = followed(operation["channel"])
            direction = "command" if operation["action"] == "receive" else "event"
            for message in map(followed, operation["messages"]):
                parts = {
                    "payload": message["payload"],
                    "headers": message.get("headers", _object()),
                }
                # Only the app says a socket's address. A topic travels with every message.
                if direction == "command" or "bindings" not in channel:
                    parts["address"] = {"enum": _addresses(channel)}
                parts |= self._handshake(channel) if direction == "command" else {}
                found.append((direction, _object(parts, **parts)))
        return found

    def _handshake(self, channel):
        stated = channel.get("bindings", {}).get("ws", {})
        server = self.source.document["servers"]["main"]
        return {
            "server": {"const": [server["protocol"], server.get("pathname", "")]},
            "query": stated.get("query", _object()),
            "handshake": stated.get("headers", _object()),
        }

    def takes(self, schemas, frame):
        """A handshake is text, so a reader of strings takes a number there."""
        as_text = {
            part: {
                key: each if isinstance(each, str) else json.dumps(each)
                for key, each in values.items()
            }
            for part, values in frame.items()
            if part in ("query", "handshake") and isinstance(values, dict)
        }
        return super().takes(schemas, frame) or super().takes(schemas, frame | as_text)

    def parts(self):
        return [self]

    def is_valid(self, part):
        return all(self.source.is_schema(schema) for _, schema in self.roots())


def _addresses(channel):
    address = channel["address"]
    if not (found := re.search(r"\{(\w+)\}", address)):
        return [address]
    values = channel["parameters"][found[1]].get("enum", ["north", "south", "east", "any"])
    return [address.replace(found[0], each) for each in values]


def change_delivery(version, random):
    """Changes one thing around the frames, and names it."""
    document = version.source.document
    channel = random.choice(list(document["channels"].values()))
    message = random.choice(list(channel["messages"].values()))
    name, operation = random.choice(list(document["operations"].items()))
    parameter = channel.get("parameters", {}).get("bed", {})
    stated = channel.get("bindings", {}).get("ws", {})
    what = random.choice(
        ["address", "parameter", "operation", "action", "channel", "server", "message headers"]
        + [f"handshake {key}" for key in stated] * 3
    )
    match what:
        case "address":
            channel["address"] = random.choice(["/v2{}", "{}/all"]).format(channel["address"])
        case "parameter" if random.random() < 0.3:
            parameter.pop("enum", None)
        case "parameter":
            parameter["enum"] = random.choice([["north"], ["north", "south", "east"]])
        case "operation":
            del document["operations"][name]
        case "action":
            operation["action"] = {"send": "receive", "receive": "send"}[operation["action"]]
        case "channel":
            other = random.choice(list(document["operations"].values()))
            operation.update(channel=other["channel"], messages=other["messages"])
        case "server":
            edit = random.choice([{"pathname": "/v2"}, {"protocol": "amqp"}])
            document["servers"]["main"].update(edit)
        case _:
            schema = stated.get(what.split()[1]) if "handshake" in what else message["headers"]
            keyword = change_keyword(random.choice(schemas_in(version.source, [schema])), random)
            return f"{what}: {keyword}"
    return what


def change_delivery_note(version, random):
    """Changes a note, or a name that never travels."""
    document = version.source.document
    channel = random.choice(list(document["channels"].values()))
    message = random.choice(list(channel["messages"].values()))
    name, operation = random.choice(list(document["operations"].items()))
    if random.random() < 0.15:
        document["operations"]["renamed"] = document["operations"].pop(name)
        return "name of an operation"
    schemas = [message["headers"], *channel.get("bindings", {}).get("ws", {}).values()]
    if random.random() < 0.4:
        return change_note(random.choice(schemas_in(version.source, schemas)), random)
    holders = [document["info"], document["servers"]["main"], channel, message, operation]
    key = random.choice(["description", "x-owner"])
    random.choice([*holders, *channel.get("parameters", {}).values()])[key] = "Said another way."
    return key
