"""One cause is one finding, and its advice fits the case."""

import json

import pytest

from support.repositories import breaking, write
from support.specs import HEADER, load_text
from wiresmith.breaking import compare
from wiresmith.breaking.history import accepted

OPTIONAL = "{type: string, optional: true}"
TWO = f"fields: {{x: {OPTIONAL}, y: {OPTIONAL}}}"


def family(base, name="Base"):
    heirs = ", ".join(f"c{n}: {{extends: {name}, fields: {{}}}}" for n in range(5))
    return f"{HEADER}shapes:\n  {name}: {{{base}}}\ncommands: {{{heirs}}}\n"


def failing(folder, *arguments):
    done = breaking(folder, "--format", "json", *(arguments or ("--against", "old")))
    assert done.status < 2, done.err
    return [each for each in json.loads(done.out)["findings"] if each["fails"]]


def between(folder, old, new):
    write(folder / "old" / "wire.yaml", old)
    write(folder / "spec" / "wire.yaml", new)
    return failing(folder)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (family("fields: {x: string}"), family("fields: {x: integer}")),
        (family("fields: {x: string}"), family("fields: {}")),
        (family("fields: {x: string}"), family("fields: {x: integer}", "Root")),
        (family(TWO), family(f"{TWO}, exactly_one_of: [x, y]")),
        (family("fields: {}, open: true"), family("fields: {}")),
        (
            family("fields: {}, reserved: [x, y]"),
            family(f"fields: {{x: {OPTIONAL}}}, reserved: [y]"),
        ),
    ],
)
def test_a_change_that_five_inherit_is_one_finding_and_one_acceptance(old, new, tmp_path):
    [found] = between(tmp_path, old, new)
    assert (len(found["reaches"]), found["line"]) == (5, HEADER.count("\n") + 2)
    assert failing(tmp_path, "--against", "old", "--ignore", "commands.c0")
    assert breaking(tmp_path, "--against", "old", "--accept", "Meant").status == 0
    assert len(list((tmp_path / "spec" / "accepted-breaks").iterdir())) == 1


def test_an_acceptance_for_each_heir_still_holds(tmp_path):
    old, new = family(TWO), family(f"{TWO}, exactly_one_of: [x, y]")
    between(tmp_path, old, new)
    for each in compare(load_text(old), load_text(new)):
        assert failing(tmp_path)
        accepted.record(tmp_path / "spec", each, "Meant", [])
    assert not failing(tmp_path)


def test_a_field_that_goes_with_its_default_is_one_finding(tmp_path):
    field = "x: {type: integer, optional: true, default: 1}"
    old, new = (f"{HEADER}events: {{m: {{fields: {{{each}}}}}}}" for each in (field, ""))
    [found] = between(tmp_path, old, new)
    assert (found["rule"], found["breaks"]) == ("field-removed", ["readers", "logs"])
    for each in compare(load_text(old), load_text(new)):
        assert failing(tmp_path)
        accepted.record(tmp_path / "spec", each, "Meant", [])
    assert not failing(tmp_path)


def test_two_fields_that_go_from_one_line_are_two_findings(tmp_path):
    assert len(between(tmp_path, family(TWO), family("fields: {}"))) == 2


@pytest.mark.parametrize(
    ("way", "old", "new", "said", "unsaid"),
    [
        ("events", "fields: {}", f"fields: {{x: {OPTIONAL}}}", "Upgrade every", "optional"),
        ("commands", "fields: {}", "fields: {x: string}", "Make it optional", "readers"),
        ("events", "fields: {x: number}", "fields: {x: integer}", "stored events", "refuse"),
        ("commands", "fields: {x: string}", "fields: {}, reserved: [x]", "accept", "reserved"),
        (
            "commands",
            "fields: {x: {type: string, deprecated: Old.}}",
            "fields: {}",
            "allow",
            "mark",
        ),
    ],
)
def test_the_advice_fits_the_case(way, old, new, said, unsaid, tmp_path):
    [found] = between(tmp_path, *(f"{HEADER}{way}: {{m: {{{each}}}}}" for each in (old, new)))
    assert said in found["advice"] and unsaid not in found["advice"]


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("x: {type: integer, optional: true, default: 1}", "", "Keep the field, or accept"),
        ("", "x: string", "Make it optional."),
    ],
)
def test_the_advice_fits_tolerant_readers(old, new, advice, tmp_path):
    header = HEADER.replace("}", ", readers: tolerant}")
    [found] = between(
        tmp_path, *(f"{header}events: {{m: {{fields: {{{x}}}}}}}" for x in (old, new))
    )
    assert found["advice"].startswith(advice) and "strict" not in found["advice"]


def between_documents(folder, *channels):
    for name, channel in zip(("old.json", "new.json"), channels, strict=True):
        info = {"title": "demo", "version": "1.0.0"}
        document = {"asyncapi": "2.6.0", "info": info, "channels": {"": channel}}
        write(folder / name, json.dumps(document))
    return failing(folder, "--spec", "new.json", "--against", "old.json")


def channel(properties, **binding):
    payload = {"type": "object", "properties": {"type": {"const": "go"}, **properties}}
    message = {"payload": payload | {"required": ["type"]}}
    return {"publish": {"message": message}, "bindings": {"ws": binding}}


def test_a_document_is_not_told_to_write_the_keys_of_a_spec(tmp_path):
    [found] = between_documents(tmp_path, channel({"x": {"type": "string"}}), channel({}))
    assert found["advice"] == "Keep it, and mark it `deprecated`. If it must go, accept the break."


def test_a_connection_with_no_address_cannot_gain_a_required_header(tmp_path):
    headers = {"type": "object", "properties": {"X-Key": {"type": "string"}}}
    assert not between_documents(tmp_path, channel({}), channel({}, headers=headers))
    required = channel({}, headers=headers | {"required": ["X-Key"]})
    [found] = between_documents(tmp_path, channel({}), required)
    assert (found["path"], found["breaks"]) == ("protocol.connection.headers.X-Key", ["senders"])


@pytest.mark.parametrize(("inner", "renamed"), [("string", True), ("integer", False)])
def test_a_whole_frame_is_renamed_if_it_is_the_same(inner, renamed):
    old, new = (
        load_text(
            f"{HEADER}commands: {{{name.lower()}: {{frame: {name}}}}}\n"
            f"shapes: {{{name}: {{fields: {{a: {{fields: {{b: {b}}}}}}}}}}}"
        )
        for name, b in (("One", "string"), ("Two", inner))
    )
    found = compare(old, new)
    assert any(each.rule.id == "message-renamed" for each in found) == renamed
    assert any(each.breaks for each in found) != renamed
