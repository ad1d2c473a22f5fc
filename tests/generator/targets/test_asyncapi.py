"""The AsyncAPI document, judged by the official parser and by a draft-07 validator."""

import json
import random

import pytest
from jsonschema import Draft7Validator, validators

from support.connection_specs import CONNECTIONS, PRESET, SOCKET, TOPICS
from support.mutations import mutated
from support.node import all_specs, ask, examples, hostile_spec, needs
from support.oracle import EcmaValidator, schema_validator
from support.specs import load_text, pinecall_spec
from wiresmith.targets.asyncapi import emit
from wiresmith.targets.classes import frame_class
from wiresmith.values.lowering import Schemas

Draft7 = validators.extend(Draft7Validator, {"pattern": EcmaValidator.VALIDATORS["pattern"]})


ACTIONS = {"event": "send", "command": "receive"}
REPLIES = {
    "rpc": {("receive", "tools/call"): ["result", "failure"]},
    "preset": {
        ("send", "elicitation/create"): ["result", "failure"],
        ("send", "notifications/progress"): [],
        ("receive", "result"): [],
    },
    "socket": {
        ("receive", "watch"): ["done", "word", "over", "failed"],
        ("receive", "ping"): ["pong", "failed"],
        ("send", "question"): ["answer"],
    },
    "topics": {("receive", "place"): ["placed"], ("receive", "req"): ["match"]},
}


def every_spec():
    return all_specs() | {name: load_text(text) for name, text in CONNECTIONS.items()}


def document(spec, **options):
    return json.loads(emit(spec)["asyncapi.json"], **options)


@needs("@asyncapi/parser")
@pytest.mark.parametrize("few", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_the_official_parser_finds_every_operation_and_no_problem(few):
    specs = {k: v for k, v in every_spec().items() if not few or k in ("rpc", *CONNECTIONS)}
    texts = [emit(spec)["asyncapi.json"] for spec in specs.values()]
    broken = emit(hostile_spec())["asyncapi.json"].replace('"receive"', '"take"')
    *results, refused = ask("asyncapi.js", [*texts, broken])
    assert refused["problems"]
    for (name, spec), result in zip(specs.items(), results, strict=True):
        assert result["problems"] == [], name
        found = {(action, *names): replies for action, names, replies in result["operations"]}
        messages = [each for page in spec.pages for each in (*page.messages, *page.binary)]
        assert found.keys() == {(ACTIONS[each.direction], each.type) for each in messages}, name
        for each in spec.messages["command"].values():
            assert found["receive", each.type][: len(each.lands_as)] == [*each.lands_as], name
        for request, replies in REPLIES.get(name, {}).items():
            assert found[request] == replies, name


def test_every_reference_is_ours_and_stands_alone():
    def check(node):
        assert "$id" not in node
        if "$ref" in node:
            assert len(node) == 1
            assert node["$ref"].startswith(("#/components/", "#/channels/"))
        return node

    for spec in every_spec().values():
        document(spec, object_hook=check)


def test_payloads_give_the_verdicts_of_the_json_schema():
    chance, seen = random.Random(0), set()
    for spec in every_spec().values():
        whole = document(spec)
        schemas = Schemas(spec)
        for message, frame in examples(spec):
            type_ = spec.frame_type(message)
            oracle = schema_validator(schemas.standalone(schemas.of_frame(message), type_))
            key = frame_class(spec, message)
            ours = Draft7({**whole, "$ref": f"#/components/messages/{key}/payload"})
            for value in [frame, *(mutated(frame, chance, ("$ref", "$id", "x")) for _ in range(4))]:
                if "\\ud800" not in json.dumps(value):
                    verdict = oracle.is_valid(value)
                    assert ours.is_valid(value) == verdict, value
                    seen.add(verdict)
    assert seen == {True, False}


def test_messages_carry_examples_and_what_the_registry_knows():
    messages = document(pinecall_spec())["components"]["messages"]
    claim = messages["CallClaimCommandFrame"]
    assert claim["examples"][0]["payload"]["data"] == {"code": "4821"}
    assert claim["x-scope"] == "call"
    assert "no_code" in [each["code"] for each in claim["x-refusals"]]
    for event in pinecall_spec().messages["event"].values():
        assert messages[frame_class(pinecall_spec(), event)]["x-ephemeral"] is event.ephemeral
        assert messages[frame_class(pinecall_spec(), event)]["examples"]


def test_replies_say_where_their_parts_stand():
    messages = document(all_specs()["rpc"])["components"]["messages"]
    call, result = messages["ToolsCallCommandFrame"], messages["ResultEventFrame"]
    failure = messages["FailureEventFrame"]
    for message in (call, result, failure):
        assert message["correlationId"] == {"location": "$message.payload#/id"}
    assert "correlationId" not in messages["ProgressEventFrame"]
    assert call["x-returns"] == {"$ref": "#/components/schemas/Output"}
    assert call["x-refusals"] == [{"code": -32001, "when": "No such tool."}]
    assert result["x-result-value"] == "$message.payload#/result"
    assert failure["x-refusal-code"] == "$message.payload#/error/code"
    assert failure["x-malformed"] == -32602
    assert messages["ToolsListCommandFrame"]["x-unstable"] is True


def test_an_address_is_split_between_the_server_the_channel_and_its_binding():
    whole = document(load_text(SOCKET))
    assert whole["servers"]["server"] == {
        "host": "{region}.example.com:8443",
        "protocol": "wss",
        "variables": {"region": {"description": "Where it runs.", "examples": ["eu"]}},
    }
    (channel,) = whole["channels"].values()
    assert channel["address"] == "/v1/listen/{model}"
    assert channel["parameters"] == {"model": {"enum": ["fast", "pro"]}}
    query, headers = (Draft7(channel["bindings"]["ws"][key]) for key in ("query", "headers"))
    assert [query.is_valid(each) for each in ({}, {"rate": 8000}, {"rate": 1})] == [1, 1, 0]
    sent = {"Host": "a", "Authorization": "Token a", "Sec-WebSocket-Protocol": "listen.v1"}
    assert headers.is_valid(sent)
    assert not headers.is_valid(sent | {"Authorization": "a"})
    assert not headers.is_valid(sent | {"Sec-WebSocket-Protocol": "listen.v2"})
    audio = whole["components"]["messages"]["BinaryCommand"]
    assert (audio["name"], audio["contentType"]) == ("audio", "application/octet-stream")
    assert "servers" not in document(load_text(PRESET))


def test_each_topic_is_a_channel_and_a_reply_names_the_one_that_it_comes_on():
    whole = document(load_text(TOPICS))
    channels, operations = whole["channels"], whole["operations"]

    def address(holder):
        return channels[holder["channel"]["$ref"].rpartition("/")[2]]["address"]

    assert [(each["title"], address(each)) for each in operations.values()] == [
        ("place", "orders.{region}.place"),
        ("check", "orders/check"),
        ("req", None),
        ("placed", "orders.{region}.placed"),
        ("shipped", "orders.shipped"),
        ("shipped", "orders_shipped"),
        ("match", None),
    ]
    assert channels["topicOrdersRegionPlace"]["parameters"] == {"region": {}}
    assert address(operations["receivePlaceCommandFrame"]["reply"]) == "orders.{region}.placed"
    assert address(operations["receiveCheckCommandFrame"]["reply"]) is None


@pytest.mark.parametrize(
    ("text", "name", "pointer"),
    [
        (SOCKET, "QuestionEventFrame", "/d/key"),
        (SOCKET, "AnswerCommandFrame", "/d/to"),
        (SOCKET, "WatchCommandFrame", "/id"),
        (PRESET, "ElicitationCreateEventFrame", "/id"),
        (PRESET, "ResultCommandFrame", "/id"),
        (PRESET, "NotificationsCancelledCommandFrame", "/params/requestId"),
        (TOPICS, "MatchEventFrame", "/1"),
    ],
    ids=lambda each: each[:40].strip(),
)
def test_each_part_of_an_exchange_says_where_its_id_is(text, name, pointer):
    message = document(load_text(text))["components"]["messages"][name]
    assert message["correlationId"] == {"location": f"$message.payload#{pointer}"}


def test_what_tools_would_act_on_stays_text():
    whole = document(hostile_spec())
    schemas = whole["components"]["schemas"]
    assert "<script>" not in whole["info"]["description"]
    assert "missing.json" in schemas["ABCD"]["properties"]["properties"]["description"]
    assert schemas["Tree"]["examples"] == [{"a": {}}]


def test_a_message_too_large_to_show_has_no_example():
    spec = load_text("""
        events: {big: {fields: {rows: {type: "Row[]", min_items: 1000}}}}
        shapes: {Row: {type: "integer[]", min_items: 1000}}
    """)
    assert "examples" not in document(spec)["components"]["messages"]["BigEventFrame"]


def test_whatever_becomes_a_model_has_a_title_and_a_wrapper_has_that_of_its_shape():
    def check(schema):
        if "allOf" in schema:
            assert schema["allOf"] == [{"$ref": f"#/components/schemas/{schema['title']}"}]
        elif {"properties", "enum", "anyOf", "oneOf"} & schema.keys():
            titles.append(schema["title"])
        inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
        for each in (*inner, schema.get("items"), schema.get("additionalProperties")):
            if isinstance(each, dict):
                check(each)

    titles, components = [], document(pinecall_spec())["components"]
    for message in components["messages"].values():
        check(message["payload"])
    for schema in components["schemas"].values():
        for each in schema.get("properties", {}).values():
            check(each)
    assert len(titles) == len(set(titles)) > 100


def test_what_json_schema_cannot_say_stands_beside_it():
    whole = document(all_specs()["rpc"])
    assert whole["x-wiresmith"]["frames"]["command"]["tag"] == "method"
    assert whole["x-wiresmith"]["replies"]["refusal"]["code"] == "error.code"
    spec = load_text("""
        events:
          tick: {fields: {wait: {enum: [1, 2], open: true, unit: ms, formerly: [delay]}}}
    """)
    components = document(spec)["components"]
    assert components["messages"]["TickEventFrame"]["x-wiresmith"] == {
        "type": "tick",
        "name": "Tick",
    }
    facts = components["schemas"]["Tick"]["properties"]["wait"]["x-wiresmith"]
    assert facts == {"enum": [1, 2], "open": True, "unit": "ms", "formerly": ["delay"]}
