"""What the importer makes of whole documents: layouts, messages that do not fit, and replies."""

import json

import pytest

from wiresmith.errors import WiresmithError
from wiresmith.importer import import_document
from wiresmith.model.types import AnyType, Ref
from wiresmith.targets.table import render

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def obj(optional=(), **fields):
    properties = {k: v if isinstance(v, dict) else {"const": v} for k, v in fields.items()}
    required = [key for key in fields if key not in optional]
    return {"type": "object", "properties": properties, "required": required}


def imported(document, **options):
    return import_document("wire.json", lambda _: json.dumps(document).encode(), **options)


def of_events(**schemas):
    return imported({"$defs": schemas}, events=list(schemas))


def asyncapi(**channels):
    return {
        "asyncapi": "2.6.0",
        "info": {"title": "Chat API", "version": "2"},
        "channels": {
            name: {"subscribe": {"message": {"oneOf": messages}}}
            for name, messages in channels.items()
        },
    }


def layout(result, direction="event"):
    framing = result.spec.framings[direction]
    return framing.tag, framing.payload, [each.name for each in framing.envelope]


def whole_frames(result, direction="event"):
    return [each.type for each in result.spec.untagged(direction)]


def notices(result):
    return "\n".join(each.message for each in result.notices)


def test_flat_frames_share_constants_and_keep_fields_that_only_look_alike():
    result = of_events(
        Joined=obj(v="1", kind="joined", seq=NUMBER, at=TEXT),
        Left=obj(v="1", kind="left", seq=NUMBER, at=NUMBER),
    )
    assert layout(result) == ("kind", None, ["v"])
    assert [each.name for each in result.spec.shapes["Left"].type.fields] == ["seq", "at"]
    assert result.spec.protocol.tolerant == {"event"}
    assert notices(result) == ""


def test_a_payload_under_a_key_is_found_and_a_message_beside_it_gets_a_frame():
    result = of_events(
        **{name: obj(op=name, seq=NUMBER, d=obj(text=TEXT)) for name in "abc"},
        Odd=obj(op="odd", extra=TEXT, d=obj(text=TEXT)),
        Row={"type": "array", "items": NUMBER},
    )
    assert layout(result) == ("op", "d", ["seq"])
    assert whole_frames(result) == ["odd", "Row"]


def test_a_payload_that_must_be_there_is_never_made_optional():
    empty = obj(["text"], text=TEXT)
    result = of_events(
        **{name: obj(["data"], type=name, data=empty) for name in "abc"},
        Needed=obj(type="needed", data=empty),
    )
    assert result.spec.framings["event"].payload_optional
    assert whole_frames(result) == ["needed"]


def test_a_base_keeps_its_name_and_loses_the_envelope():
    def heir(tag):
        return {"allOf": [{"$ref": "#/$defs/Base"}, obj(type=tag)]}

    root = {"$ref": "#/$defs/Root"}
    schemas = {
        "Root": obj(seq=NUMBER),
        "Base": {"allOf": [root, obj(type=TEXT, room=TEXT)]},
        "A": heir("a"),
        "B": heir("b"),
        "C": {"allOf": [root, obj(type="c")]},
    }
    result = imported({"$defs": schemas}, events=["A", "B", "C"])
    assert layout(result) == ("type", None, ["seq"])
    assert list(result.spec.messages["event"]) == ["a", "b", "c"]
    assert result.spec.shapes["A"].extends == ("Base",)
    assert [each.name for each in result.spec.shapes["Base"].type.fields] == ["room"]


def test_mistakes_in_tags_get_a_notice_and_the_rest_is_imported():
    result = of_events(
        Added=obj(type="emoji", name=TEXT),
        Removed=obj(type="emoji", names=TEXT),
        Hello=obj(["type"], type="hello"),
        Spaced=obj(type="not a name"),
    )
    assert whole_frames(result) == ["Added", "Removed"]
    assert list(result.spec.tagged("event")) == ["hello", "not a name"]
    assert "'type' is 'emoji' in 'Added' too" in notices(result)
    assert "the tag 'type' is not required" in notices(result)


def test_tags_that_list_their_siblings_give_each_message_once():
    tag = {"enum": ["Flush", "Close"]}
    messages = [
        {"name": f"Speak{name}", "summary": name, "payload": obj(type=tag)} for name in tag["enum"]
    ]
    result = imported(asyncapi(speak=messages))
    assert {k: m.doc for k, m in result.spec.tagged("event").items()} == {n: n for n in tag["enum"]}
    assert notices(result) == ""


@pytest.mark.parametrize("is_field", [False, True])
@pytest.mark.parametrize(
    ("last", "overlaps"),
    [
        (obj(other=TEXT), False),
        (obj(k7=NUMBER) | {"additionalProperties": False}, False),
        (obj(["k7"], k7=TEXT) | {"additionalProperties": False}, True),
        (obj(k7=TEXT), True),
    ],
)
def test_a_large_one_of_has_a_notice_only_if_its_members_overlap(is_field, last, overlaps):
    # Over 100,000 pairs, which is more than are compared one by one.
    members = [obj(**{f"k{n}": TEXT}) | {"additionalProperties": False} for n in range(460)]
    for union in ({"oneOf": [*members, last]}, {"oneOf": [last, *members]}):
        result = of_events(E=obj(type="e", value=union) if is_field else union)
        assert ("fits several members" in notices(result)) == overlaps


def test_members_of_one_payload_with_one_tag_stay_one_message():
    members = [obj(type="status", error=TEXT), obj(type="status", id=NUMBER)]
    result = imported(asyncapi(main=[{"name": "status", "payload": {"oneOf": members}}]))
    assert list(result.spec.messages["event"]) == whole_frames(result) == ["status"]
    assert "fits several members" in notices(result)
    assert "# Widened: a frame that fits several" in result.files["protocol.yaml"]


def test_channels_that_clash_are_listed_and_others_become_files():
    one, other = ({"payload": obj(type="error", code=each)} for each in (TEXT, NUMBER))
    document = asyncapi(listen=[one], speak=[other], idle=[{"payload": obj(type="tick")}])
    with pytest.raises(WiresmithError, match="--channel, from: 'listen', 'speak', 'idle'"):
        imported(document)
    assert list(imported(document, channel="speak").spec.messages["event"]) == ["error"]
    del document["channels"]["speak"]
    assert set(imported(document).files) == {"protocol.yaml", "listen.yaml", "idle.yaml"}


def test_examples_are_parted_and_one_that_does_not_fit_is_left_out():
    good, bad = ({"payload": {"type": "a", "seq": 7, "text": each}} for each in ("hi", 1))
    base = {"$ref": "#/components/schemas/Base"}
    messages = [
        {"payload": {"allOf": [base, obj(type="a", text=TEXT)]}, "examples": [good, bad]},
        {"payload": {"allOf": [base, obj(type="b")]}},
    ]
    components = {"schemas": {"Base": obj(seq=NUMBER)}}
    result = imported(asyncapi(main=messages) | {"components": components})
    message = result.spec.messages["event"]["a"]
    assert (message.examples, message.example_envelope) == (({"text": "hi"},), {"seq": 7})
    assert notices(result).count("this example does not fit") == 1


def test_json_rpc_gets_replies_and_returns():
    schemas = {
        "AddRequest": obj(jsonrpc="2.0", id=NUMBER, method="add", params=obj(n=NUMBER)),
        "SayRequest": obj(jsonrpc="2.0", id=NUMBER, method="say", params=obj(text=TEXT)),
        "Bye": obj(jsonrpc="2.0", method="bye", params=obj(why=TEXT)),
        "AddResult": obj(sum=NUMBER),
        "Response": obj(jsonrpc="2.0", id=NUMBER, result={}),
        "ErrorResponse": obj(jsonrpc="2.0", id=NUMBER, error=obj(code=NUMBER)),
    }
    result = imported({"$defs": schemas}, commands=["AddRequest", "SayRequest", "Bye"])
    replies, commands = result.spec.protocol.replies.get("command"), result.spec.messages["command"]
    assert layout(result, "command") == ("method", "params", ["jsonrpc", "id"])
    assert whole_frames(result, "command") == ["bye"]
    assert (replies.id, replies.result.value) == ("id", ("result",))
    assert (replies.refusal.message, replies.refusal.code) == ("ErrorResponse", ("error", "code"))
    assert [each.returns for each in commands.values()] == [Ref("AddResult"), AnyType(), None]


def test_stated_replies_become_returns_or_lands_as():
    def command(method, reply):
        payload = obj(id=NUMBER, method=method, params=obj(n=NUMBER))
        return {"payload": payload, "x-response": {"payload": reply}}

    messages = [
        command("count", obj(id=NUMBER, result=NUMBER)),
        command("name", obj(id=NUMBER, result=TEXT)),
        command("watch", obj(method="changed", params=obj(n=NUMBER))),
    ]
    document = asyncapi() | {"channels": {"rpc": {"publish": {"message": {"oneOf": messages}}}}}
    spec = imported(document).spec
    count, name, watch = spec.messages["command"].values()
    assert list(spec.messages["event"]) == ["response", "changed"]
    assert [type(each.returns).__name__ for each in (count, name)] == ["NumberType", "StringType"]
    assert (count.lands_as, watch.lands_as, watch.returns) == ((), ("changed",), None)


@pytest.mark.parametrize(
    "frames",
    [
        [obj(type=tag, data={"$ref": "#/$defs/Text"}) for tag in ("a.b", "a_b", "a/b", "a:b")],
        [obj(type=tag) for tag in ("é", "", "$", "/", "class", "Class")],
        [obj(type="a"), obj(type={"enum": ["a", *map(str, range(40))]})],
        [obj(op=code, d=TEXT) for code in (1, 2)],
    ],
)
def test_awkward_tags_lose_no_message_and_still_generate(frames):
    spec = imported({"anyOf": frames, "$defs": {"Text": obj(text=TEXT)}}, events=["#"]).spec
    assert len(spec.messages["event"]) == len(frames)
    assert all(render(spec, ["python", "schema", "typescript"]).values())


def test_a_source_that_closes_every_object_has_strict_readers():
    result = of_events(Tick=obj(type="tick") | {"additionalProperties": False})
    assert result.spec.protocol.tolerant == set()
