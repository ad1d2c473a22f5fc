"""An AsyncAPI document's own keys: each is carried, is a note, or is compared as it stands."""

import json

import pytest

from support.documents import reader, tagged
from wiresmith.breaking.verdicts import compare
from wiresmith.importer import import_document
from wiresmith.importer.unchecked import with_unchecked
from wiresmith.traffic.frames import Reader

TEXT = {"type": "string"}
DRAFT_7 = "application/schema+json;version=draft-07"


def having(**fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


def document(server, **channels):
    """Each channel's messages are commands."""
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Shop", "version": "1"},
        "servers": {"main": server},
        "channels": channels,
        "operations": {
            name: {"action": "receive", "channel": {"$ref": f"#/channels/{name}"}}
            for name in channels
        },
    }


def on_topic(address, payload):
    return {"address": address, "messages": {"SubscribeMessage": {"payload": payload}}}


ORDER = {"$ref": "#/components/schemas/Order"}
BROKER = document(
    {"host": "broker:4222", "protocol": "nats"},
    a=on_topic("orders.created", ORDER),
    b=on_topic("orders.*.cancelled", ORDER),
    c=on_topic("users.{id}.seen", having(id=TEXT)),
) | {
    "components": {
        "schemas": {
            "Order": having(id=TEXT, price={"$ref": "#/components/schemas/Price"}),
            "Price": {"schemaFormat": DRAFT_7, "schema": having(cents={"type": "integer"})},
        }
    }
}
SOCKET = document(
    {"host": "example.com", "pathname": "/v1", "protocol": "wss"},
    talk={
        "address": "/talk/{voice}",
        "parameters": {"voice": {"enum": ["low", "high"]}},
        "bindings": {
            "ws": {
                "query": {
                    "type": "object",
                    "properties": {"rate": {"type": "integer"}, "hint": {}},
                },
                "headers": {
                    "type": "object",
                    "properties": {"Key": TEXT, "Sec-WebSocket-Protocol": {"const": "talk.v1"}},
                },
            }
        },
        "messages": {
            "stop": {"payload": tagged("stop")},
            "audio": {"payload": {"type": "string", "format": "binary"}},
            "table": {"payload": TEXT, "contentType": "text/csv"},
        },
    },
)


def imported(content, **options):
    return import_document("api.json", reader({"api.json": content}), **options)


def changed(content, path, value):
    content = holder = json.loads(json.dumps(content))
    *steps, last = path.split("/")
    for key in steps:
        holder = holder.setdefault(key, {})
    holder[last] = value
    return content


def breaks(old, new):
    findings = compare(*(with_unchecked(imported(each)) for each in (old, new)))
    return {each.rule.value[0] for each in findings if each.breaks}


def test_messages_are_named_after_their_topics():
    commands = imported(BROKER).spec.messages["command"]
    assert {name: each.topics for name, each in commands.items()} == {
        "orders.created": ("orders.created",),
        "orders.cancelled": ("orders.{level1}.cancelled",),
        "users.seen": ("users.{id}.seen",),
    }


def test_a_frame_is_judged_by_its_topic():
    topics = ("users.7.seen", "orders.created")
    lines = [json.dumps({"topic": each, "payload": {"id": "7"}}) for each in topics]
    bad = Reader(imported(BROKER).spec, "command").bad_frames(enumerate(lines))
    assert [each.line for each in bad] == [1]


def test_one_message_keeps_both_its_topics():
    shared = {"$ref": "#/channels/a/messages/SubscribeMessage"}
    both = changed(BROKER, "channels/b/messages/SubscribeMessage", shared)
    assert len(imported(both).spec.messages["command"]["orders.created"].topics) == 2
    assert breaks(both, changed(both, "operations/b/messages", [])) >= {"topic-removed"}


def test_the_connection_is_carried():
    spec = imported(SOCKET).spec
    connection = spec.protocol.connection
    assert connection.address == "wss://example.com/v1/talk/{voice}"
    assert [each.name for each in connection.query] == ["rate", "hint"]
    assert ([each.name for each in connection.headers], connection.subprotocol) == (
        ["Key"],
        "talk.v1",
    )
    assert spec.binary["command"].type == "audio"


@pytest.mark.parametrize(
    ("content", "path", "value"),
    [
        (BROKER, "channels/a/address", "orders.made"),
        (BROKER, "components/schemas/Price/schema/properties/cents", TEXT),
        (SOCKET, "servers/main/host", "example.org"),
        (SOCKET, "channels/talk/address", "/say/{voice}"),
        (SOCKET, "channels/talk/parameters/voice/enum", ["low"]),
        (SOCKET, "channels/talk/bindings/ws/query/required", ["rate"]),
        (SOCKET, "channels/talk/bindings/ws/headers/required", ["Key"]),
        (SOCKET, "operations/talk/action", "send"),
    ],
)
def test_a_change_to_what_is_carried_is_a_break(content, path, value):
    assert breaks(content, changed(content, path, value)) - {"undecided"}


@pytest.mark.parametrize(
    ("content", "path", "before", "after"),
    [
        (BROKER, "servers/main/protocol", "nats", "kafka"),
        (BROKER, "channels/c/address", "users.>", "users.old.>"),
        (BROKER, "channels/c/parameters/id/enum", ["a", "b"], ["a"]),
        (BROKER, "channels/a/bindings/nats/queue", "one", "two"),
        (BROKER, "operations/a/bindings/mqtt/qos", 1, 2),
        (BROKER, "operations/a/traits", [], [{"security": [{"type": "plain"}]}]),
        (BROKER, "channels/a/messages/SubscribeMessage/headers", having(), having(key=TEXT)),
        (BROKER, "channels/a/messages/SubscribeMessage/correlationId/location", "a", "b"),
        (BROKER, "defaultContentType", "application/json", "application/cloudevents+json"),
        (SOCKET, "servers/main/security", [], [{"type": "http", "scheme": "bearer"}]),
        (SOCKET, "channels/talk/bindings/ws/method", "GET", "POST"),
        (SOCKET, "channels/talk/messages/table/payload/maxLength", 9, 8),
        (SOCKET, "channels/talk/messages/audio/payload/maxLength", 9, 8),
        (SOCKET, "channels/talk/unheardOf", 1, 2),
    ],
)
def test_a_change_to_what_is_not_carried_is_undecided(content, path, before, after):
    assert "undecided" in breaks(changed(content, path, before), changed(content, path, after))


@pytest.mark.parametrize("key", ["description", "x-team"])
@pytest.mark.parametrize(
    "path", ["info", "servers/main", "channels/a", "channels/a/bindings/nats", "operations/a"]
)
def test_a_note_is_no_change(path, key):
    assert breaks(BROKER, changed(BROKER, f"{path}/{key}", "New.")) == set()


def test_without_operations_the_direction_is_a_guess_that_swap_turns():
    bare = changed(BROKER, "operations", {})
    assert any("--swap" in each.cause for each in imported(bare).found)
    assert len(imported(bare).spec.messages["event"]) == 3
    assert len(imported(bare, swap=True).spec.messages["command"]) == 3


def test_a_plain_string_is_read_as_json_with_a_notice():
    done = imported(document({}, log=on_topic("logs", TEXT)))
    assert list(done.spec.messages["command"]) == ["logs"]
    assert any("JSON string" in each.message for each in done.notices)


def test_a_reply_with_a_correlation_id_is_the_answer():
    def message(tag, key):
        payload = having(type={"const": tag}, **{key: TEXT})
        return {"payload": payload, "correlationId": {"location": f"$message.payload#/{key}"}}

    content = document({}, talk={"messages": {"ping": message("ping", "id")}})
    content["channels"]["back"] = {"messages": {"pong": message("pong", "to")}}
    content["operations"]["talk"]["reply"] = {"channel": {"$ref": "#/channels/back"}}
    answer = imported(content).spec.messages["command"]["ping"].answered_by
    assert (answer.message, answer.id, answer.request_id) == ("pong", ("to",), ("id",))
