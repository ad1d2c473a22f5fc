"""`wiresmith import`, and the other commands on a document as it is."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.repositories import Repository, breaking, write
from wiresmith.commands import starting
from wiresmith.commands.cli import main
from wiresmith.errors import WiresmithError

CHAT = """\
asyncapi: 3.0.0
info: {title: chat, version: 1.0.0}
channels:
  room:
    messages:
      say:
        payload:
          type: object
          required: [type, text]
          properties: {type: {const: say}, text: {type: string, maxLength: 280}}
      said:
        payload:
          type: object
          required: [type, text]
          properties:
            type: {const: said}
            text: {type: string}
            tags: {type: array, items: {type: string}, uniqueItems: true}
operations:
  say:
    action: receive
    channel: {$ref: "#/channels/room"}
    messages: [{$ref: "#/channels/room/messages/say"}]
  said:
    action: send
    channel: {$ref: "#/channels/room"}
    messages: [{$ref: "#/channels/room/messages/said"}]
"""
TEXT = "{type: string, maxLength: 280}"
SPLIT = CHAT.replace(TEXT, "{$ref: '../common/text.yaml'}")


def line_of(words):
    return CHAT[: CHAT.index(words)].count("\n") + 1


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "chat.yaml", CHAT)


@pytest.fixture
def repository(tmp_path):
    repository = Repository.create(tmp_path / "repository")
    repository.write(SPLIT, "api/chat.yaml")
    repository.write(TEXT, "common/text.yaml")
    repository.write('allow-refs = "common"', "wiresmith.toml")
    commit(repository)
    return repository


def commit(repository):
    repository.git("add", "-A")
    repository.git("commit", "-m", "A change")


def test_an_import_never_adds_to_a_spec(capsys):
    write(Path("spec/mine.yaml"), "shapes: {}")
    assert main(["import", "chat.yaml"]) == 2
    assert capsys.readouterr().err == "spec/mine.yaml is already there, so nothing was written\n"
    assert os.listdir("spec") == ["mine.yaml"]


def test_a_failed_write_leaves_nothing(monkeypatch):
    def write_one(file, content):
        if os.path.exists("new"):
            raise WiresmithError("No space left on device")
        write(file, content.decode())

    monkeypatch.setattr(starting, "write_atomically", write_one)
    assert main(["import", "chat.yaml", "--spec", "new/spec"]) == 2
    assert os.listdir() == ["chat.yaml"]


def test_swap_is_a_setting_too():
    write(Path("frames.jsonl"), '{"type": "say", "text": "hi"}')
    write(Path("wiresmith.toml"), 'spec = "chat.yaml"\nswap = true')
    assert main(["validate", "--strict", "frames.jsonl"]) == 0
    assert main(["validate", "--strict", "--no-swap", "frames.jsonl"]) == 1


def test_generate_checks_its_output_against_the_document():
    command = ["generate", "--spec", "chat.yaml", "--only", "schema"]
    assert (main(command), main([*command, "--check"])) == (0, 0)
    write(Path("chat.yaml"), CHAT.replace("280", "140"))
    assert main([*command, "--check"]) == 1


def test_findings_point_into_the_document():
    write(Path("api/new.yaml"), CHAT.replace("280", "140"))
    flags = ("--spec", "api/new.yaml", "--against", "chat.yaml")
    line = line_of("280")
    assert breaking(".", *flags).out.startswith(f"api/new.yaml:{line}:")
    [finding] = json.loads(breaking(".", *flags, "--format", "json").out)["findings"]
    assert (finding["file"], finding["line"]) == ("api/new.yaml", line)
    assert f"::error file=api/new.yaml,line={line}," in breaking(".", *flags, "--format=github").out


def test_a_baseline_reads_its_references_from_its_commit_and_a_break_is_accepted(repository):
    repository.write(TEXT.replace("280", "140"), "common/text.yaml")
    flags = ("--spec", "api/chat.yaml")
    assert "[limit-tightened]" in breaking(repository.path, *flags).out
    commit(repository)
    assert breaking(repository.path, *flags).status == 1
    assert breaking(repository.path, *flags, "--accept", "Nobody sends more.").status == 0
    assert len(os.listdir(repository.path / "api/chat.wiresmith/accepted-breaks")) == 1
    commit(repository)
    assert breaking(repository.path, *flags, "--against", "HEAD~2").status == 0


def test_a_moved_document_is_not_new(repository):
    repository.git("mv", "api/chat.yaml", "api/wire.yaml")
    repository.write(TEXT.replace("280", "140"), "common/text.yaml")
    status, out, _ = breaking(repository.path, "--spec", "api/wire.yaml")
    assert status == 1
    assert "[limit-tightened]" in out


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("not: {const: a}", "not: {const: b}", 1),
        ("title: Text", "not: {const: b}", 1),
        ("not: {const: a}", "title: Text", 1),
        ("not: {const: a}", "not: {description: Never., const: a}", 0),
    ],
)
def test_a_change_to_a_widened_part_is_undecided(before, after, status):
    for name, keyword in {"old.yaml": before, "new.yaml": after}.items():
        write(Path(name), CHAT.replace("maxLength: 280", keyword))
    outcome = breaking(".", "--spec", "new.yaml", "--against", "old.yaml", "--format=json")
    found = [(each["path"], each["rule"]) for each in json.loads(outcome.out)["findings"]]
    assert (outcome.status, found) == (status, [("commands.say.text", "undecided")] * status)


@pytest.mark.parametrize(
    ("others", "required", "status"),
    [("true", "", 0), ("false", "", 0), ("{type: integer}", "", 1), ("true", ", mood", 1)],
)
def test_a_command_may_gain_an_optional_field(others, required, status):
    old = CHAT.replace("text]", f"text]\n          additionalProperties: {others}", 1)
    new = old.replace("text: {type: string, max", "mood: {type: string}, text: {type: string, max")
    write(Path("old.yaml"), old)
    write(Path("new.yaml"), new.replace("text]", f"text{required}]", 1))
    assert breaking(".", "--spec", "new.yaml", "--against", "old.yaml").status == status


def test_a_new_field_may_have_a_widened_part():
    added = "mood: {type: string, not: {const: a}}, text: {type: string, max"
    write(Path("new.yaml"), CHAT.replace("text: {type: string, max", added))
    assert breaking(".", "--spec", "new.yaml", "--against", "chat.yaml").status == 0


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("wire.yaml", "protocol: {name: chat}", "name its folder with --spec"),
        ("other.yaml", "$defs: {Say: {type: object}}", "--events POINTER or --commands POINTER"),
        ("models.py", "class Say(BaseModel):\n    text: str\n", "json_schema()"),
        ("types.ts", "export type Say = { text: string };", "ts-json-schema-generator"),
        ("frames.jsonl", '{"type": "say"}\n{"type": "say"}\n', "infer JSON Schema"),
    ],
)
def test_any_other_file_gets_advice(name, text, advice, capsys):
    write(Path(name), text)
    for command in (["generate", "--spec", name], ["import", name]):
        assert main(command) == 2
        assert advice in capsys.readouterr().err


def test_a_reference_leaves_the_documents_folder_only_where_allowed(capsys):
    write(Path("api/chat.yaml"), SPLIT)
    write(Path("common/text.yaml"), TEXT)
    for flags in ([], ["--allow-refs", "other"]):
        assert main(["import", "api/chat.yaml", *flags]) == 2
        assert capsys.readouterr().err.endswith("give --allow-refs common\n")
        assert not Path("spec").exists()
    assert main(["import", "api/chat.yaml", "--allow-refs", "common"]) == 0
    assert any("280" in each.read_text("utf-8") for each in Path("spec").glob("*.yaml"))


def test_notices_of_one_cause_stand_under_one_heading(capsys):
    write(Path("chat.yaml"), CHAT.replace(TEXT, "{type: array, uniqueItems: true}"))
    assert main(["import", "chat.yaml"]) == 0
    heading, *places = capsys.readouterr().err.splitlines()
    assert heading.startswith("2 notices: ")
    assert [each.partition(":")[0] for each in places] == ["  chat.yaml"] * 2


KILLED = """
import os, signal, sys
from wiresmith.commands import cli, starting

write, left = starting.write_atomically, iter(range(int(sys.argv[1]), -1, -1))

def write_or_die(file, content):
    if not next(left):
        os.kill(os.getpid(), signal.SIGKILL)
    write(file, content)

starting.write_atomically = write_or_die
cli.main(["import", "chat.yaml"])
"""


@pytest.mark.parametrize("is_there", [False, True])
def test_a_killed_import_leaves_no_spec_that_loads(is_there):
    assert main(["import", "chat.yaml", "--spec", "whole"]) == 0
    if is_there:
        write(Path("spec/README.md"), "Ours.")
    last = str(len(os.listdir("whole")) - 1)
    assert subprocess.run([sys.executable, "-c", KILLED, last]).returncode == -signal.SIGKILL
    assert Path("spec").exists() == is_there
    assert main(["generate", "--only", "schema"]) == 2
    assert is_there or main(["import", "chat.yaml"]) == 0


def test_of_two_imports_into_one_folder_one_is_written():
    write(Path("talk.yaml"), CHAT.replace("title: chat", "title: talk"))
    program = Path(sys.executable).with_name("wiresmith")
    names = ("chat.yaml", "talk.yaml")
    runs = {name: subprocess.Popen([program, "import", name]) for name in names}
    by_status = {run.wait(): name for name, run in runs.items()}
    assert sorted(by_status) == [0, 2]
    assert main(["import", by_status[0], "--spec", "alone"]) == 0
    written, alone = (
        {each.name: each.read_bytes() for each in Path(folder).iterdir()}
        for folder in ("spec", "alone")
    )
    assert written == alone
