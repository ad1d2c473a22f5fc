"""The AsyncAPI document, judged by the official parser and by a draft-07 validator."""

import json
import random

import pytest
from jsonschema import Draft7Validator, validators

from support.mutations import mutated
from support.node import all_specs, ask, examples, hostile_spec, needs
from support.oracle import EcmaValidator, schema_validator
from support.specs import load_text, pinecall_spec
from wiresmith.targets.asyncapi import emit
from wiresmith.targets.classes import frame_class
from wiresmith.values.lowering import Schemas

Draft7 = validators.extend(Draft7Validator, {"pattern": EcmaValidator.VALIDATORS["pattern"]})


def document(spec, **options):
    return json.loads(emit(spec)["asyncapi.json"], **options)


@needs("@asyncapi/parser")
@pytest.mark.parametrize("only", ["rpc", pytest.param(None, marks=pytest.mark.slow, id="all")])
def test_the_official_parser_finds_every_operation_and_no_problem(only):
    specs = {only: all_specs()[only]} if only else all_specs()
    texts = [emit(spec)["asyncapi.json"] for spec in specs.values()]
    broken = emit(hostile_spec())["asyncapi.json"].replace('"receive"', '"take"')
    *results, refused = ask("asyncapi.js", [*texts, broken])
    assert refused["problems"]
    for (name, spec), result in zip(specs.items(), results, strict=True):
        assert result["problems"] == [], name
        messages = [each for page in spec.pages for each in page.messages]
        for each, (action, names, replies) in zip(messages, result["operations"], strict=True):
            assert action == ("send" if each.direction == "event" else "receive")
            assert names == [each.type]
            lands_as = (
                replies[: len(each.lands_as)] if spec.protocol.replies.get("command") else replies
            )
            assert lands_as == [*each.lands_as], name
        if name == "rpc":
            assert ["receive", ["tools/call"], ["result", "failure"]] in result["operations"]


def test_every_reference_is_ours_and_stands_alone():
    def check(node):
        assert "$id" not in node
        if "$ref" in node:
            assert len(node) == 1
            assert node["$ref"].startswith(("#/components/", "#/channels/frames"))
        return node

    for spec in all_specs().values():
        document(spec, object_hook=check)


def test_payloads_give_the_verdicts_of_the_json_schema():
    chance, seen = random.Random(0), set()
    for spec in all_specs().values():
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
