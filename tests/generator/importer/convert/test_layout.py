"""Tags, readers and names, as the author of a document would write them."""

import json

import pytest

from wiresmith.importer import import_document

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
CLOSED = {"additionalProperties": False}


def obj(**fields):
    properties = {k: v if isinstance(v, dict) else {"const": v} for k, v in fields.items()}
    return {"type": "object", "properties": properties, "required": list(fields)}


def imported(document, **options):
    return import_document("wire.json", lambda _: json.dumps(document).encode(), **options)


def of_events(**schemas):
    return imported({"$defs": schemas}, events=list(schemas))


def tags(result):
    return {each.type: each.tag for each in result.spec.tagged("event").values()}


def test_text_that_is_no_name_is_a_wire_tag():
    result = of_events(A=obj(type="user joined", id=NUMBER), B=obj(type="user_joined"))
    assert tags(result) == {"A": "user joined", "user_joined": "user_joined"}
    assert tags(of_events(A=obj(type="user joined"))) == {"user_joined": "user joined"}


def test_integers_are_wire_tags_and_text_among_them_keeps_its_frame():
    codes = {"Dispatch": 0, "Hello": 10, "Odd": "odd"}
    result = of_events(**{name: obj(op=op, d=obj(n=NUMBER)) for name, op in codes.items()})
    assert tags(result) == {"Dispatch": 0, "Hello": 10}
    assert [each.type for each in result.spec.untagged("event")] == ["odd"]


@pytest.mark.parametrize("tolerant", [set(), {"event"}, {"command"}, {"event", "command"}])
def test_each_direction_has_its_own_readers(tolerant):
    schemas = {
        way: obj(type=way) | ({} if way in tolerant else CLOSED) for way in ("event", "command")
    }
    result = imported({"$defs": schemas}, events=["event"], commands=["command"])
    assert result.spec.protocol.tolerant == tolerant


def on_one_base(*names):
    base = {"$ref": "#/$defs/Base"}
    schemas = {name: {"allOf": [base, obj(**{name.lower(): TEXT})]} for name in names}
    schemas["Base"] = obj(type={"enum": ["joined", "left"]}, seq=NUMBER)
    return imported({"$defs": schemas}, events=list(names))


def test_messages_on_a_base_that_lists_both_tags_each_get_their_own():
    result = on_one_base("UserJoined", "LeftEvent")
    assert tags(result) == {"joined": "joined", "left": "left"}
    assert not result.spec.untagged("event")
    assert "the spec takes only 'left' here" in result.notices[-1].message


def test_they_stay_whole_where_their_names_do_not_say_which_tag_is_whose():
    result = on_one_base("First", "Second")
    assert [each.type for each in result.spec.untagged("event")] == ["First", "Second"]
    assert not tags(result)


def test_messages_with_one_name_are_named_after_their_topics():
    topics = ["orders.placed", "refunds"]
    messages = {"SubscribeMessage": {"payload": obj(id=NUMBER)}}
    document = {
        "asyncapi": "3.0.0",
        "info": {"title": "Shop", "version": "1"},
        "servers": {"main": {"host": "localhost", "protocol": "kafka"}},
        "channels": {f"{each}:Handle": {"address": each, "messages": messages} for each in topics},
        "operations": {
            each: {"action": "receive", "channel": {"$ref": f"#/channels/{each}:Handle"}}
            for each in topics
        },
    }
    assert list(imported(document).spec.messages["command"]) == topics


def test_messages_with_one_name_and_one_channel_are_named_after_their_titles():
    messages = [
        {"name": "update", "title": title, "payload": obj(**{title[:3]: NUMBER})}
        for title in ("Price moved", "Book changed")
    ]
    document = {
        "asyncapi": "2.6.0",
        "channels": {"/": {"subscribe": {"message": {"oneOf": messages}}}},
    }
    assert list(imported(document).spec.messages["event"]) == ["Price_moved", "Book_changed"]


def test_shapes_are_told_apart_by_their_owners_and_their_own_fields():
    def owner(name, **item):
        reference = {"$ref": f"#/$defs/{name}/$defs/Item"}
        return obj(type=name, item=reference) | {"$defs": {"Item": obj(**item)}}

    entry = {"anyOf": [obj(v="1", text=TEXT), obj(v="1", calls=NUMBER)]}
    result = of_events(Cart=owner("Cart", entry=entry), Menu=owner("Menu", n=NUMBER))
    assert {"Item", "MenuItem", "ItemEntryText", "ItemEntryCalls"} <= result.spec.shapes.keys()


def test_a_name_loses_the_path_that_a_generator_put_before_it():
    name = "ChannelsListenMessagesListenResultsWord"
    schemas = {"Results": obj(type="results", word={"$ref": f"#/$defs/{name}"}), name: obj(a=TEXT)}
    assert "ListenResultsWord" in imported({"$defs": schemas}, events=["Results"]).spec.shapes


def test_what_a_tolerant_reader_lets_through_gets_a_notice():
    result = of_events(
        Shut=obj(type="shut", data=obj(n=NUMBER)) | CLOSED,
        Plain=obj(type="plain", data=obj(n=NUMBER)),
        Odd=obj(type="odd", extra=TEXT),
    )
    assert [each.pointer for each in result.widened] == ["/$defs/Shut/additionalProperties"]
    assert not any("'odd'" in each.message for each in result.notices)


def test_commands_keep_a_field_that_both_have_unless_replies_repeat_it():
    schemas = {name: obj(type=name, id=NUMBER, name=TEXT) for name in "ab"}
    schemas |= {"Done": obj(id=NUMBER, result=TEXT), "Tick": obj(type="tick")}
    for event, envelope in (("Done", ["id"]), ("Tick", [])):
        spec = imported({"$defs": schemas}, commands=["a", "b"], events=[event]).spec
        assert [each.name for each in spec.framings["command"].envelope] == envelope
