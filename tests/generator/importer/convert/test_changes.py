"""What `breaking` makes of a change to a schema in a document."""

import json

import pytest

from wiresmith.commands.cli import main

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
CLOSED = {"additionalProperties": False}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def obj(optional=(), **fields):
    required = [key for key in fields if key not in optional]
    return {"type": "object", "properties": fields, "required": required}


def frame(tag, **fields):
    return obj(type={"const": tag}, **fields)


def document(commands=(), events=(), **schemas):
    sides = {"publish": [*commands, frame("ping")], "subscribe": [*events, frame("pong")]}
    channel = {
        side: {"message": {"oneOf": [{"payload": each} for each in payloads]}}
        for side, payloads in sides.items()
    }
    return {
        "asyncapi": "2.6.0",
        "info": {"title": "zoo", "version": "1"},
        "channels": {"/": channel},
        "components": {"schemas": schemas},
    }


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The exit code and the output of a command, with each keyword as a JSON file."""
    monkeypatch.chdir(tmp_path)

    def run(command, **files):
        for name, content in files.items():
            (tmp_path / f"{name}.json").write_text(json.dumps(content))
        return main(command.split()), capsys.readouterr().out

    return run


@pytest.fixture
def breaking(run):
    return lambda old, new: run("breaking --spec new.json --against old.json", old=old, new=new)


@pytest.mark.parametrize(
    "command",
    [
        lambda more: frame("say", text=TEXT) | more,
        lambda more: frame("say") | more,
        lambda more: frame("say", to=obj(name=TEXT) | more),
    ],
)
def test_a_command_that_comes_to_refuse_other_keys_breaks_senders(breaking, command):
    code, out = breaking(document([command({})]), document([command(CLOSED)]))
    assert code == 1
    assert "type-narrowed" in out


def test_a_new_field_breaks_the_readers_of_a_closed_event_only(breaking):
    def events(more, **new):
        return document(events=[frame("said", optional=new, text=TEXT, **new) | more])

    assert breaking(events(CLOSED), events(CLOSED, by=TEXT))[0] == 1
    assert breaking(events({}), events({}, by=TEXT))[0] == 0


def test_a_command_may_be_sent_with_other_keys(run):
    launch = document([frame("launch", debug=TEXT)])
    sent = {"type": "launch", "debug": "", "program": "a.py"}
    command = "validate --spec doc.json --commands --strict sent.json"
    assert run(command, doc=launch, sent=sent)[0] == 0
    assert run(command, doc=document([frame("launch", debug=TEXT) | CLOSED]), sent=sent)[0] == 1


@pytest.mark.parametrize(
    "spelling",
    [{"title": "A note"}, {"additionalProperties": True}, {"x-team": 1}, {"required": ["b", "a"]}],
)
def test_notes_and_spelling_change_nothing_even_in_a_widened_part(breaking, spelling):
    def both(more):
        inner = obj(a=TEXT, b=TEXT) | more
        message = frame("it", plain=inner, widened={"type": "object", "not": inner})
        return document([message], [message])

    code, out = breaking(both({}), both(spelling))
    assert code == 0
    assert "no changes" in out.lower()


@pytest.mark.parametrize(
    "schema",
    [
        lambda value: TEXT | {"nobodyThoughtOfIt": value},
        lambda value: ref("Text") | {"pattern": value},
        lambda value: {"not": {"const": {"title": value}}},
        lambda value: {"not": {"properties": {"title": {"const": value}}}},
    ],
)
def test_a_change_to_what_is_not_carried_is_undecided(breaking, schema):
    code, out = breaking(*(document([frame("say", x=schema(each))], Text=TEXT) for each in "ab"))
    assert code == 1
    assert "undecided" in out


def pets(discriminator, union, lives, whole_frame):
    base = obj(kind=TEXT)
    stated = {"discriminator": discriminator}
    return document(
        events=[ref("Pet") if whole_frame else frame("born", pet=ref("Pet"))],
        Pet=({"oneOf": [ref("Cat"), ref("Dog")]} if union else base) | stated,
        Cat={"allOf": [base if union else ref("Pet"), obj(lives=lives)]},
        Dog={"allOf": [base if union else ref("Pet"), obj(bark=TEXT)]},
    )


def mapping(value):
    return {"propertyName": "kind", "mapping": {value: ref("Cat")["$ref"], "dog": "Dog"}}


@pytest.mark.parametrize("whole_frame", [False, True])
@pytest.mark.parametrize("union", [False, True])
class TestDiscriminator:
    @pytest.mark.parametrize("stated", ["kind", mapping("cat")])
    def test_a_subtypes_field_is_compared(self, breaking, stated, union, whole_frame):
        code, out = breaking(*(pets(stated, union, each, whole_frame) for each in (NUMBER, TEXT)))
        assert code == 1
        assert "type-changed" in out

    def test_a_new_value_in_the_mapping_breaks(self, breaking, union, whole_frame):
        old, new = (pets(mapping(each), union, NUMBER, whole_frame) for each in ("cat", "feline"))
        assert breaking(old, new)[0] == 1

    def test_the_tag_picks_the_subtype(self, run, union, whole_frame):
        def verdict(pet):
            doc = pets(mapping("cat"), union, NUMBER, whole_frame)
            sent = pet if whole_frame else {"type": "born", "pet": pet}
            return run("validate --spec doc.json --strict sent.json", doc=doc, sent=sent)[0]

        assert verdict({"kind": "cat", "lives": 9}) == verdict({"kind": "dog", "bark": ""}) == 0
        assert verdict({"kind": "dog", "lives": 9}) == 1
