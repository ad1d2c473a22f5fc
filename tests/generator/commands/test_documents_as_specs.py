"""JSON Schema, OpenAPI, and AsyncAPI whose channels clash, as `--spec` and `--against`."""

import json
import os
from pathlib import Path

import pytest

from support.repositories import Repository, breaking, write
from wiresmith.commands.cli import main


def frame(tag, **text):
    properties = {"type": {"const": tag}, "text": {"type": "string", **text}}
    return {"type": "object", "required": ["type", "text"], "properties": properties}


def schemas(kind, **named):
    openapi = {"openapi": "3.1.0", "info": {"title": "chat"}, "components": {"schemas": named}}
    return json.dumps(openapi if kind == "openapi" else {"$defs": named}, indent=1)


def chat(kind="schema", limit=280, **more):
    return schemas(kind, Say=frame("say", maxLength=limit), Said=frame("said"), **more)


def channels(**limits):
    """Each has a command `say` of its own."""
    listed = {
        f"/{name}": {"publish": {"message": {"payload": frame("say", maxLength=limit)}}}
        for name, limit in limits.items()
    }
    document = {
        "asyncapi": "2.6.0",
        "info": {"title": "chat", "version": "1.0.0"},
        "servers": {"main": {"url": "wss://example.com", "protocol": "wss"}},
        "channels": listed,
    }
    return json.dumps(document, indent=1)


def failing(repository, *flags):
    done = repository.breaking("--format=json", *flags)
    assert done.status < 2, done.err
    found = [each for each in json.loads(done.out)["findings"] if each["fails"]]
    assert done.status == bool(found)
    return found


@pytest.fixture
def repository(tmp_path, monkeypatch):
    repository = Repository.create(tmp_path / "repository")
    monkeypatch.chdir(repository.path)
    repository.write('spec = "api.json"\nevents = "Said"\ncommands = ["Say"]', "wiresmith.toml")
    return repository


@pytest.mark.parametrize("kind", ["schema", "openapi"])
def test_a_break_has_its_line_and_is_accepted(repository, kind):
    repository.commit(chat(kind), "api.json")
    repository.write(new := chat(kind, 140), "api.json")
    [finding] = failing(repository)
    assert (finding["rule"], finding["file"]) == ("limit-tightened", "api.json")
    assert new.splitlines()[finding["line"] - 1].strip() == '"text": {'
    write(Path("old.json"), chat(kind))
    assert failing(repository, "--against", "old.json") == [finding]
    assert failing(repository, "--accept", "Nobody sends more.") == []


def test_a_changed_address_has_the_line_of_its_channel(repository):
    repository.write('spec = "api.json"', "wiresmith.toml")
    repository.commit(channels(room=9), "api.json")
    repository.write(new := channels(hall=9), "api.json")
    [finding] = failing(repository)
    assert finding["rule"] == "connection-changed"
    assert new.splitlines()[finding["line"] - 1].strip() == '"/hall": {'


def test_a_moved_schema_is_not_new(repository):
    repository.commit(chat(), "before/api.json")
    repository.git("rm", "before/api.json")
    repository.write(chat(limit=140), "api.json")
    assert [each["rule"] for each in failing(repository)] == ["limit-tightened"]


def test_a_new_pointer_does_not_hide_a_break(repository):
    repository.commit(chat(), "api.json")
    repository.write(chat(limit=140, Shout=frame("shout")), "api.json")
    found = failing(repository, "--commands", "Say", "--commands", "Shout")
    assert [each["rule"] for each in found] == ["limit-tightened"]


def test_a_renamed_schema_does_not_hide_a_break(repository):
    repository.commit(chat(), "api.json")
    repository.write(chat(limit=140).replace('"Say"', '"Speak"'), "api.json")
    done = repository.breaking("--commands", "Speak")
    assert (done.status, "has no schema at 'Speak'" in done.err) == (2, True)
    renamed = {"Speak": frame("say", maxLength=140), "Say": {"$ref": "#/$defs/Speak"}}
    repository.write(schemas("schema", Said=frame("said"), **renamed), "api.json")
    found = failing(repository, "--commands", "Speak", "--commands", "Say")
    assert [each["rule"] for each in found] == ["limit-tightened"]


def test_validate_tells_a_pointer_from_a_file(repository):
    repository.write(chat(), "api.json")
    write(Path("say.jsonl"), '{"type": "say", "text": "hi"}')
    assert main(["validate", "say.jsonl"]) == 1
    assert main(["validate", "--commands", "say.jsonl"]) == 0
    write(
        Path("wiresmith.toml"),
        'spec = "api.json"\ncommands = "Say"\nevents = "Said"\n[validate]\ncommands = true',
    )
    assert main(["validate", "say.jsonl"]) == 0
    write(Path("wiresmith.toml"), 'spec = "api.json"')
    assert main(["validate", "--commands", "#/$defs/Say", "say.jsonl"]) == 0
    assert main(["validate", "--commands=Said", "say.jsonl"]) == 1


def test_channels_that_clash_import_as_a_spec_each(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(Path("api.json"), channels(a=1, A=2, **{"../b": 3}))
    assert main(["import", "api.json"]) == 0
    assert sorted(os.listdir("spec")) == ["a", "a_", "b"]
    write(Path("say.jsonl"), '{"type": "say", "text": "hi"}')
    check = ["validate", "--commands", "say.jsonl", "--spec"]
    assert [main([*check, f"spec/{each}"]) for each in ("a", "a_", "b")] == [1, 0, 0]
    assert main([*check, "api.json"]) == 2
    assert "choose one with --channel" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("before", "after", "paths"),
    [
        ({"a": 5, "b": 9}, {"a": 4, "b": 8}, ["/a.commands.say.text", "/b.commands.say.text"]),
        ({"a": 5, "b": 9}, {"a": 5, "b": 10, "c": 1}, []),
        ({"a": 5, "b": 9, "c": 1}, {"a": 5, "b": 9}, ["/c"]),
        ({"a": 5, "b": 9}, {"a": 5}, ["/b"]),
        ({"a": 5}, {"a": 4, "b": 9}, ["/a.commands.say.text"]),
    ],
)
def test_one_run_checks_every_channel(repository, before, after, paths):
    repository.write('spec = "api.json"', "wiresmith.toml")
    repository.commit(channels(**before), "api.json")
    repository.git("tag", "v1.0.0")
    repository.commit(channels(**after), "api.json")
    assert [each["path"] for each in failing(repository)] == [f"channels.{p}" for p in paths]
    assert failing(repository, "--accept", "Meant.", "--only", "all") == []
    repository.commit()
    assert failing(repository, "--against", "v1.0.0") == []


def test_a_folder_is_compared_with_one_channel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("api.json"), channels(a=5, b=9))
    assert main(["import", "api.json"]) == 0
    flags = ("--spec", "spec/a", "--against", "api.json")
    assert "--channel" in breaking(".", *flags).err
    assert breaking(".", *flags, "--channel", "/a").status == 0
    assert breaking(".", *flags, "--channel", "/b").status == 1


def test_a_channel_that_gets_no_spec_is_reported_and_compared(repository):
    def with_avro(kind):
        message = {"schemaFormat": "application/vnd.apache.avro", "payload": {"type": kind}}
        document = json.loads(channels(a=5, b=9))
        document["channels"]["/c"] = {"publish": {"message": message}}
        return json.dumps(document)

    repository.write('spec = "api.json"', "wiresmith.toml")
    repository.commit(with_avro("int"), "api.json")
    repository.write(with_avro("string"), "api.json")
    assert "the channel '/c' is left out" in repository.breaking().err
    assert [each["rule"] for each in failing(repository)] == ["undecided"]


@pytest.mark.parametrize(
    ("address", "limit", "rules"),
    [("/b", 9, []), ("/b", 8, ["limit-tightened"]), ("/c", 9, ["message-removed"])],
)
def test_a_channel_with_a_new_key_is_known_by_its_address(repository, address, limit, rules):
    def version_3(**listed):
        document = {
            "asyncapi": "3.0.0",
            "info": {"title": "chat"},
            "channels": {},
            "operations": {},
        }
        for key, (at, most) in {"a": ("/a", 5), **listed}.items():
            messages = {"say": {"payload": frame("say", maxLength=most)}}
            document["channels"][key] = {"address": at, "messages": messages}
            channel = {"$ref": f"#/channels/{key}"}
            document["operations"][key] = {"action": "receive", "channel": channel}
        return json.dumps(document)

    repository.write('spec = "api.json"', "wiresmith.toml")
    repository.commit(version_3(b=("/b", 9)), "api.json")
    repository.write(version_3(renamed=(address, limit)), "api.json")
    assert [each["rule"] for each in failing(repository)] == rules
