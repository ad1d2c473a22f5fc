import copy

import pytest

from support.documents import listed, source_of, tagged
from wiresmith.errors import SpecError
from wiresmith.importer.read.parsing import containers


def message(name):
    return {"$ref": f"#/components/messages/{name}"}


def on_chat(name):
    return {"$ref": f"#/channels/chat/messages/{name}"}


MESSAGES = {
    "ping": {
        "summary": "Asks.",
        "payload": tagged("ping"),
        "traits": [{"summary": "Of a trait.", "tags": [{"name": "health"}]}],
        "correlationId": {"location": "$message.payload#/meta/id"},
        "examples": [{"payload": {"type": "ping"}}],
    },
    "pong": {"payload": tagged("pong")},
    "news": {
        "payload": {"oneOf": [{"title": "Up", **tagged("up")}, {"title": "Down", **tagged("down")}]}
    },
}
V2 = {
    "asyncapi": "2.6.0",
    "info": {"title": "Chat", "version": "1"},
    "channels": {
        "/chat": {"publish": {"message": message("ping")}},
        "/news": {"subscribe": {"message": {"oneOf": [message("news")]}}},
    },
    "components": {
        "messages": {**MESSAGES, "ping": {**MESSAGES["ping"], "x-response": message("pong")}}
    },
}
V3 = {
    "asyncapi": "3.0.0",
    "info": {"title": "Chat", "version": "1"},
    "channels": {
        "chat": {
            "address": "/chat",
            "messages": {"ping": message("ping"), "pong": message("pong")},
        },
        "news": {"address": "/news", "messages": {"news": message("news")}},
    },
    "operations": {
        "ask": {
            "action": "receive",
            "channel": {"$ref": "#/channels/chat"},
            "messages": [on_chat("ping")],
            "reply": {"channel": {"$ref": "#/channels/chat"}, "messages": [on_chat("pong")]},
        },
        "tell": {"action": "send", "channel": {"$ref": "#/channels/news"}},
    },
    "components": {"messages": MESSAGES},
}
both = pytest.mark.parametrize("document", [V2, V3], ids=["2", "3"])


def changed(document, path, value):
    document = holder = copy.deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return document


@both
def test_what_the_server_receives_is_a_command(document):
    source, notices = source_of(document)
    assert listed(source) == [
        ("command", "ping"),
        ("event", "pong"),
        ("event", "Up"),
        ("event", "Down"),
    ]
    ping, pong, up, _ = source.messages
    assert (ping.replies, ping.group) == ([pong], "health")
    assert [each.value for each in ping.examples] == [{"type": "ping"}]
    assert up.group.endswith("news")
    # Two paths are two connections, and a spec has one.
    assert notices == [
        f"that it travels on '/{each}' is not carried" for each in ("chat", "chat", "news", "news")
    ]


@both
def test_swap_reads_a_client(document):
    source, _ = source_of(document, swap=True, channel="/chat")
    assert listed(source) == [("event", "ping"), ("command", "pong")]


@both
def test_an_unknown_channel_lists_the_others(document):
    with pytest.raises(SpecError, match=r"no channel 'x'; choose from: '/?chat', '/?news'"):
        source_of(document, channel="x")


@pytest.mark.parametrize(("document", "doc"), [(V2, "Of a trait."), (V3, "Asks.")])
def test_a_trait_overrides_its_message_only_in_version_2(document, doc):
    assert source_of(document)[0].messages[0].doc == doc


def test_an_empty_list_of_messages_is_not_all_of_them():
    source, notices = source_of(changed(V3, ("operations", "tell", "messages"), []))
    assert listed(source) == [("command", "ping"), ("event", "pong")]
    assert notices == ["no operation sends or receives 'news', so it is left out"]


def test_a_schema_may_come_with_its_format():
    payload = {"schemaFormat": "application/schema+json;version=draft-07", "schema": tagged("pong")}
    source, _ = source_of(changed(V3, ("components", "messages", "pong", "payload"), payload))
    assert source.messages[1].schema.value == tagged("pong")


@pytest.mark.parametrize(
    ("pong", "words"),
    [
        ({}, "has no payload"),
        ({"payload": {"type": "string"}, "contentType": "text/plain"}, "not JSON"),
        ({"payload": {}, "contentType": "application/xml"}, "not JSON"),
        (
            {"payload": {"schemaFormat": "application/vnd.apache.avro", "schema": {}}},
            "not JSON Schema",
        ),
        ({"payload": {"$ref": "#/none"}}, "points at nothing"),
    ],
)
def test_a_message_that_is_not_json_is_left_out(pong, words):
    document = changed(V3, ("components", "messages", "pong"), pong)
    source, [notice] = source_of(document, channel="chat")
    assert words in notice
    assert [each.name for each in source.messages] == ["ping"]


def test_a_string_that_is_said_to_be_json_is_a_frame():
    pong = {"payload": {"type": "string"}, "contentType": "application/json"}
    source, _ = source_of(changed(V3, ("components", "messages", "pong"), pong))
    assert ("event", "pong") in listed(source)


@both
def test_no_value_of_the_wrong_type_loses_a_message_in_silence(document):
    for path, holder in containers(document):
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            for wrong in (7, [7], {"$ref": 7}):
                try:
                    source, notices = source_of(changed(document, (*path, key), wrong))
                except SpecError:
                    continue
                notices = [each for each in notices if "travels on" not in each]
                # A schema's own mistakes are for its conversion to report.
                assert notices or len(source.messages) == 4 or "payload" in (*path, key), (
                    path,
                    key,
                )
