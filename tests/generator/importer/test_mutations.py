"""Whatever the document holds, the importer gives a spec or located errors."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.source_connections import CONNECTED
from support.specs import ROOT
from wiresmith.errors import SpecError
from wiresmith.importer import import_document
from wiresmith.importer.read.parsing import containers, parse
from wiresmith.importer.unchecked import with_unchecked
from wiresmith.loader import load_spec
from wiresmith.targets import asyncapi, schema

FOLDER = Path(__file__).with_name("documents")
POINTERS = {
    "auction.asyncapi3.yaml": {},
    "lifts.asyncapi2.yaml": {},
    "board.zod.json": {"events": ["#"]},
    "kiln.draft04.yaml": {"events": ["#/definitions/Reports"]},
    "parcels.openapi.yaml": {"events": ["#/components/schemas/Update"]},
}
DOCUMENTS = {name: (FOLDER / name).read_bytes() for name in POINTERS}
for name, document in CONNECTED.items():
    DOCUMENTS[f"{name}.json"], POINTERS[f"{name}.json"] = json.dumps(document).encode(), {}
# Our own outputs are read back by other code than anybody else's document.
for folder in ("generator/traffic/planted", "stored/spec-language-2"):
    spec = load_spec(ROOT / "tests" / folder / "spec")
    outputs = asyncapi.emit(spec) | schema.emit(spec)
    for output, pointers in {"asyncapi.json": {}, "command.json": {"commands": ["#"]}}.items():
        name = f"{spec.protocol.name}.{output}"
        DOCUMENTS[name], POINTERS[name] = outputs[output].encode(), pointers
KEYS = """
    $ref $id type enum const default examples required properties items prefixItems oneOf anyOf
    allOf additionalProperties patternProperties pattern format minimum maxLength minItems title
    description discriminator nullable payload messages reply traits x-wiresmith address bindings
    parameters servers protocol query headers topic correlationId contentType schemaFormat
""".split()
TEXTS = ["", "#", "#/x", "other.json", "object", "array", "string", "null", "(", "a\x01", "é\n"]
TEXTS += ["a/+/{b}", "{", "wss://{host}/a?b", "kafka", "binary"]
ODD = st.recursive(
    st.sampled_from([None, True, False, 0, -1, 1.5, 10**30, 1e308, *TEXTS]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2)
    ),
    max_leaves=3,
)
BYTES = [b"", b"\xff", b"\0", b"\xc2\x85", b"\xc2\x80", b"\n---\n", b"&a ", b"*a", b"<<: ", b"\\u"]
BYTES += (bytes([each]) for each in b"[]{}:,#!|>'\"%?-\t\n ")
# A hang fails by the deadline, which is hundreds of times what an import takes.
WITH_DEADLINE = settings(deadline=20_000)


def check(file, content, pointers):
    def read(path):
        if path != file:
            raise FileNotFoundError(2, "No such file or directory")
        return content

    try:
        imported = import_document(file, read, **pointers)
    except SpecError as error:
        problems = error.problems
        assert len(str(error).split("\n")) == len(problems) > 0
    else:
        problems = imported.notices
        assert any(page.messages or page.binary for page in with_unchecked(imported).pages)
    for problem in problems:
        assert problem.position.file == file and problem.position.column >= 1
        assert 1 <= problem.position.line <= len(content.splitlines()) + 1


def test_the_unchanged_documents_import():
    for name, pointers in POINTERS.items():
        assert import_document(name, DOCUMENTS.get, **pointers).files


@WITH_DEADLINE
@given(st.sampled_from(list(DOCUMENTS)), st.data())
def test_mutated_values(name, data):
    document = parse(name, DOCUMENTS[name]).value
    for _ in range(data.draw(st.integers(1, 4))):
        parts = [(path, each) for path, each in containers(document) if each]
        (path, part), (_, other) = (parts[data.draw(st.integers(0, len(parts) - 1))] for _ in "12")
        outer = "/".join(["#", *map(str, path[: data.draw(st.integers(0, len(path)))])])
        keys = st.sampled_from(list(part) if isinstance(part, dict) else range(len(part)))
        key = data.draw(keys | st.sampled_from(KEYS + TEXTS) if isinstance(part, dict) else keys)
        part[key] = json.loads(
            json.dumps(data.draw(ODD | st.sampled_from([other, {"$ref": outer}])))
        )
    check("mutated.json", json.dumps(document, indent=1).encode(), POINTERS[name])


@WITH_DEADLINE
@given(st.sampled_from(list(DOCUMENTS)), st.data())
def test_mutated_bytes(name, data):
    content = DOCUMENTS[name]
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        end = start + data.draw(st.sampled_from([0, 1, 8, len(content)]))
        new = data.draw(st.sampled_from(BYTES) | st.binary(max_size=2))
        content = content[:start] + new + content[end:]
    check(name, content, POINTERS[name])


def imported_with(field, **shapes):
    frame = {"type": "object", "properties": {"type": {"const": "e"}, "x": field}}
    content = json.dumps(frame | {"required": ["type", "x"], "$defs": shapes}).encode()
    return import_document("a.json", lambda _: content, events=["#"])


A, B = {"$ref": "#/$defs/A"}, {"$ref": "#/$defs/B"}


def requiring(**fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


@pytest.mark.parametrize(
    ("field", "shapes", "notice", "written"),
    [
        ({"enum": ["a", "b\x1b"]}, {}, "control character", "enum: [a], open: true"),
        ({"const": "\x00"}, {}, "control character", "x: string"),
        ({"type": "string", "pattern": "\x01"}, {}, "control character", "x: string"),
        ({"type": "string", "default": "\x7f"}, {}, "control character", "x: string"),
        (requiring(**{"\x01": {}, "b": {}}), {}, "control character", "open: true"),
        ({"default": json.loads("[" * 90 + "]" * 90)}, {}, "deeper than 32", "x: any"),
        (A, {"A": requiring(a=A)}, "requires itself", "a: {type: A, optional: true}"),
        (A, {"A": requiring(b=B), "B": requiring(a=A)}, "requires itself", "b: B"),
        (A, {"A": {"type": "array", "items": A, "minItems": 1}}, "requires itself", "any"),
        (A, {"A": {"anyOf": [{"allOf": [A]}]}}, "only a reference to itself", "A: any"),
        (A, {"A": {"anyOf": [B]}, "B": {"oneOf": [A]}}, "only a reference to itself", "B: any"),
    ],
)
def test_what_no_spec_can_hold_is_a_notice(field, shapes, notice, written):
    imported = imported_with(field, **shapes)
    assert [notice in each.message for each in imported.notices] == [True]
    assert written in "".join(imported.files.values())


@pytest.mark.parametrize(("repeated", "notices"), [([], 0), ([{"const": "c7"}], 1)])
def test_a_long_one_of_of_constants_is_widened_only_if_a_value_repeats(repeated, notices):
    members = [{"const": f"c{n}", "description": "A country."} for n in range(250)]
    assert len(imported_with({"oneOf": members + repeated}).notices) == notices


def test_a_member_that_holds_a_widened_union_is_noted_though_it_is_built_later():
    overlapping = {"oneOf": [requiring(a={}), requiring(b={})]}
    imported = imported_with({"anyOf": [B, requiring(c={})]}, B=requiring(inner=overlapping))
    noted = [each.place.pointer for each in imported.found if "a widened member" in each.text]
    assert noted == ["/properties/x/anyOf"]


def test_a_field_may_extend_the_object_that_it_is_in():
    base = {"type": "object", "properties": {"parent": {"allOf": [A, requiring(depth={})]}}}
    events = [{"allOf": [A, requiring(type={"const": tag})]} for tag in "ab"]
    content = json.dumps({"oneOf": events, "$defs": {"A": base}}).encode()
    spec = import_document("a.json", lambda _: content, events=["#"]).spec
    frame = spec.frame_type(spec.messages["event"]["b"])
    assert spec.types_at(frame, ("parent", "parent", "depth"))


def test_objects_whose_fields_extend_each_other_stay_few():
    def having(**fields):
        return {"type": "object", "properties": fields}

    def heir(base, **fields):
        return {"allOf": [base, having(**fields)]}

    c = {"$ref": "#/$defs/C"}
    imported = imported_with(
        A,
        A=having(b=heir(B, c=B, a=c), data={"additionalProperties": B}),
        B=heir(c, data=having(data=A)),
        C=having(c=heir(A, b={"type": "object"}), data=heir(A, c=A)),
    )
    assert len(imported.spec.shapes) < 200


def imported_on(channel):
    document = {"asyncapi": "3.0.0", "channels": {"c": channel}}
    return import_document("a.json", lambda _: json.dumps(document).encode())


def test_a_binding_that_refers_to_its_own_channel_is_a_notice():
    bindings = {"http": {"$ref": "#/channels/c"}}
    imported = imported_on({"bindings": bindings, "messages": {"m": {"payload": requiring(a={})}}})
    assert any("'bindings' of the 'http' binding" in each.text for each in imported.found)


@pytest.mark.parametrize("name", ["Cr\u00e9ation", "Cre\u0301ation"])
def test_a_name_loses_its_accents_and_keeps_its_letters(name):
    message = {"payload": requiring(a={}), "tags": [{"name": name}]}
    imported = imported_on({"messages": {name: message}})
    assert list(imported.spec.messages["event"]) == ["Creation"]
    assert "creation.yaml" in imported.files


def test_an_empty_key_is_not_taken_for_a_requests_id():
    shapes = {"E": requiring(result={}), "C": requiring(**{"type": {"const": "c"}, "": {}})}
    content = json.dumps({"$defs": shapes}).encode()
    spec = import_document("a.json", lambda _: content, events=["E"], commands=["C"]).spec
    assert spec.protocol.replies.get("command") is None and list(spec.messages["command"]) == ["c"]


def test_a_file_of_another_kind_is_told_the_formats():
    with pytest.raises(SpecError, match=r"README.md:\d+:\d+: .*AsyncAPI 2 or 3, OpenAPI 3"):
        import_document("README.md", lambda _: b"# Chat\n\nUsage: run it: now\n")
