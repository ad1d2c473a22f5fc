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


def event(fields, shapes=""):
    return f"{HEADER}shapes: {{{shapes}}}\nevents: {{m: {{fields: {{{fields}}}}}}}"


def pets(*names):
    return ", ".join(f"{name}: {{fields: {{kind: {{const: {name}}}}}}}" for name in names)


CATS = event("a: Cat, b: Cat", pets("Cat"))
CATS_AND_DOGS = event("a: Cat | Dog, b: Cat | Dog", pets("Cat", "Dog"))
NO_VALUE = event("x: string"), event("x: {type: string | null, optional: true}")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (CATS, CATS_AND_DOGS, "so may events.m.b"),
        (*NO_VALUE, "optional; it may now also be `null`"),
    ],
)
def test_one_edit_is_one_finding_that_a_record_for_each_part_accepts(old, new, said, tmp_path):
    [found] = between(tmp_path, old, new)
    assert said in found["message"]
    for each in compare(load_text(old), load_text(new)):
        accepted.record(tmp_path / "spec", each, "Meant", [])
    assert not failing(tmp_path)


def test_two_unions_that_gain_an_old_shape_are_two_findings(tmp_path):
    old = event("a: Cat, b: Cat, c: Dog", pets("Cat", "Dog"))
    assert len(between(tmp_path, old, old.replace("Cat, ", "Cat | Dog, "))) == 2


@pytest.mark.parametrize("rule", ["field-made-optional", "type-widened"])
def test_allowing_one_rule_of_an_edit_does_not_allow_the_other(rule, tmp_path):
    between(tmp_path, *NO_VALUE)
    assert failing(tmp_path, "--against", "old", "--allow", rule)


def test_an_object_that_becomes_one_member_of_a_union_is_still_compared(tmp_path):
    form = "Form: {fields: {answer: string | integer, mode: {const: form, optional: true}}}"
    link = "Link: {fields: {url: string, mode: {const: url}}}"
    old = event("ask: Ask", "Ask: {fields: {answer: string}}")
    found = between(tmp_path, old, event("ask: Form | Link", f"{form}, {link}"))
    assert {"events.m.ask", "shapes.Form.answer"} <= {each["path"] for each in found}


def test_two_new_shapes_that_are_misread_as_one_old_shape_are_one_finding(tmp_path):
    plain = "Plain: {fields: {id: string}, open: true}"
    more = ", ".join(f"{n}: {{fields: {{id: string, {n.lower()}: string}}}}" for n in "AB")
    old = event("x: Plain | Cat", f"{plain}, {pets('Cat')}")
    new = event("x: A | B | Plain | Cat", f"{plain}, {pets('Cat')}, {more}")
    [found] = between(tmp_path, old, new)
    assert found["rule"] == "misread" and "also when" in found["message"]
