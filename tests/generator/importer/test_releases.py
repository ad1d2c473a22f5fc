"""Steps from the releases of real protocols, each cut down to one change and judged by `breaking`.

Most are pydantic's exports, as those of AG-UI and of OpenAI's realtime events are.
"""

import json
from typing import Annotated, Literal

import pytest
from pydantic import Field, create_model

from wiresmith.commands.cli import main

TEXT = {"type": "string"}
POINTERS = "--events #/properties/event"


@pytest.fixture
def findings(tmp_path, monkeypatch, capsys):
    def findings(old, new, pointers=POINTERS):
        monkeypatch.chdir(tmp_path)
        for folder, document in (("old", old), ("new", new)):
            (tmp_path / folder).mkdir(exist_ok=True)
            (tmp_path / folder / "wire.json").write_text(json.dumps(document))
        command = f"breaking --spec new/wire.json --against old/wire.json --format json {pointers}"
        status = main(command.split())
        found = json.loads(capsys.readouterr().out)["findings"]
        assert status == any(each["fails"] for each in found)
        return found

    return findings


def failing(found):
    return [(each["rule"], each["path"]) for each in found if each["fails"]]


def export(tag_has_default=False, discriminator="type", **fields):
    def event(tag, **fields):
        return create_model(tag, type=(Literal[tag], tag if tag_has_default else ...), **fields)

    events = event("Started", **fields) | event("Ended")
    union = Annotated[events, Field(discriminator=discriminator)]
    return create_model("Wire", event=(union, ...)).model_json_schema()


def test_an_event_may_lose_a_field_whose_default_is_none(findings):
    found = findings(export(voice=(str | None, None)), export())
    assert ([each["rule"] for each in found], failing(found)) == (["field-removed"], [])


def test_an_event_may_not_rename_a_field_whose_default_is_none(findings):
    found = findings(export(voice=(str | None, None)), export(speaker=(str | None, None)))
    assert failing(found) == [("likely-renamed", "events.Started.voice")]


def test_an_event_may_not_lose_a_field_whose_default_is_a_value(findings):
    found = findings(export(voice=(str, "alto")), export())
    assert failing(found) == [("misread", "events.Started.voice")]


def test_a_tag_that_a_discriminator_needs_may_gain_a_default(findings):
    assert failing(findings(export(), export(tag_has_default=True))) == []


def test_without_a_discriminator_such_a_tag_may_be_left_out(findings):
    found = findings(export(discriminator=None), export(True, discriminator=None))
    assert {rule for rule, _ in failing(found)} == {"field-made-optional"}


def untagged(*frames):
    return {"properties": {"event": {"anyOf": list(frames)}}}


def frame(key, value=TEXT, **keywords):
    return {"type": "object", "properties": {key: value}, "required": [key], **keywords}


def test_a_title_renames_an_untagged_message_only_in_code(findings):
    old = untagged(frame("a"), frame("b"), frame("c"))
    found = findings(old, untagged(frame("a", title="Greeting"), frame("b"), frame("c")))
    assert failing(found) == []
    assert ("message-renamed", "events.Greeting") in [(f["rule"], f["path"]) for f in found]


def test_a_break_in_a_retitled_message_is_found(findings):
    new = untagged(frame("a", {"type": "integer"}, title="Greeting"), frame("b"))
    found = findings(untagged(frame("a"), frame("b")), new)
    assert [rule for rule, _ in failing(found)] == ["type-changed"]


def test_untagged_messages_may_not_trade_titles(findings):
    old, new = (untagged(frame("a", title=a), frame("b", title=b)) for a, b in ("XY", "YX"))
    assert failing(findings(old, new))


@pytest.mark.parametrize("said", [{"additionalProperties": True}, {"additionalProperties": {}}])
@pytest.mark.parametrize("flag", ["--events", "--commands"])
def test_saying_that_other_keys_are_allowed_is_no_change(findings, said, flag):
    old, new = (untagged(frame("a", frame("b", **each), **each)) for each in (said, {}))
    for pair in ((old, new), (new, old)):
        assert findings(*pair, f"{flag} #/properties/event") == []


def test_a_change_to_what_the_preset_stands_for_is_named(findings):
    def document(**more):
        request = frame("method", {"const": "ping"})
        request["properties"] |= {"jsonrpc": {"const": "2.0"}, "id": TEXT}
        request["required"] += ["jsonrpc", "id"]
        return {"$defs": {"PingRequest": request, **more}}

    batch = {"type": "array", "items": {"$ref": "#/$defs/PingRequest"}}
    found = findings(document(JSONRPCBatchRequest=batch), document(), "--commands PingRequest")
    assert failing(found) == [("undecided", "protocol")]
    assert "no longer has `JSONRPCBatchRequest`" in found[0]["message"]
    assert found[0]["advice"].startswith("Compare that part")


def test_such_a_tag_may_gain_a_default_within_a_field(findings):
    def document(has_default):
        cat, dog = (
            create_model(tag, role=(Literal[tag], tag if has_default else ...))
            for tag in ("Cat", "Dog")
        )
        return export(pet=(Annotated[cat | dog, Field(discriminator="role")], ...))

    assert failing(findings(document(False), document(True))) == []


def tagged(**fields):
    """An event for each keyword, which gives its other fields."""
    return untagged(
        *(
            {**frame("type"), "properties": {"type": {"const": tag}, **more}}
            for tag, more in fields.items()
        )
    )


def test_a_field_that_every_event_repeats_changes_once(findings):
    before, after = {"at": {"type": "integer"}}, {"at": {"type": "number"}}
    old = tagged(a=before, b=before, c=before)
    found = findings(old, tagged(a=after, b=after, c=after))
    assert failing(found) == [("type-widened", "events.a.at")]
    assert found[0]["reaches"] == ["event a", "event b", "event c"]
    assert len(failing(findings(old, tagged(a=after, b=after, c=before)))) == 2


def test_two_unions_that_become_one_gain_a_member_once(findings):
    def document(first, second, **more):
        kinds = {name: frame("kind", {"const": name}) for name in ("Text", "Image", "Link")}
        return tagged(a={"body": first}, b={"body": second}) | {"$defs": kinds | more}

    def union(*names):
        return {"anyOf": [{"$ref": f"#/$defs/{name}"} for name in names]}

    inline, block = union("Text", "Image"), {"$ref": "#/$defs/Block"}
    new = document(block, block, Block=union("Text", "Image", "Link"))
    found = findings(document(inline, inline), new)
    assert failing(found) == [("type-widened", "shapes.Block")]
    assert sorted(found[0]["reaches"]) == ["event a", "event b"]


def test_a_document_that_opens_every_object_fails_once(findings):
    def document(is_open):
        note = frame("text", additionalProperties=is_open)
        said = frame("type", {"const": "said"}, additionalProperties=is_open)
        said["properties"]["note"] = {"$ref": "#/$defs/Note"}
        return {"properties": {"event": said, "command": said}, "$defs": {"Note": note}}

    found = findings(document(False), document(True), f"{POINTERS} --commands #/properties/command")
    assert failing(found) == [("protocol-changed", "protocol.readers")]


def notification(needs_params=True, needs_id=True, **keywords):
    def call(method, params, required):
        keys = {"jsonrpc": {"const": "2.0"}, "method": {"const": method}, "params": params}
        return {"type": "object", "properties": keys, "required": ["jsonrpc", "method", *required]}

    params = frame("job") | {"required": ["job"] * needs_id}
    ping = call("ping", frame("text"), ["id", "params"])
    ping["properties"]["id"] = TEXT
    stop = call("stop", params, ["params"] * needs_params) | keywords
    return {"$defs": {"PingRequest": ping, "Stop": stop}}


RPC = "--commands PingRequest --events Stop"


def test_required_params_that_may_now_be_empty_fail_only_for_their_field(findings):
    old, new = notification(), notification(needs_id=False)
    for pair, rule in (((old, new), "field-made-optional"), ((new, old), "field-made-required")):
        found = [each for each in findings(*pair, RPC) if each["fails"]]
        assert [(each["rule"], each["path"][-4:]) for each in found] == [(rule, ".job")]
        assert all("params" in witness for witness in found[0]["witnesses"].values())


def test_other_changes_to_such_params_still_fail(findings):
    optional, required = notification(False, needs_id=False), notification(needs_id=False)
    assert failing(findings(required, optional, RPC)) == [("undecided", "events.stop")]
    assert failing(findings(notification(), optional, RPC))[0][1] == "protocol.frames.params"
    limited = notification(needs_id=False, **{"not": {"required": ["x"]}})
    assert ("undecided", "events.stop") in failing(findings(notification(), limited, RPC))


def test_a_shape_beside_any_may_gain_an_optional_field_but_not_change_one(findings):
    def document(**fields):
        known = frame("a") | {"properties": {"a": TEXT} | fields}
        either = {"anyOf": [{"$ref": "#/$defs/Known"}, {"$ref": "#/$defs/Other"}]}
        return tagged(said={"params": either}) | {"$defs": {"Known": known, "Other": {}}}

    assert failing(findings(document(), document(b=TEXT))) == []
    assert failing(findings(document(), document(a={"type": "integer"})))
