import pytest

from support.documents import listed, reader, source_of, tagged
from wiresmith.errors import SpecError
from wiresmith.importer import import_document


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


SCHEMA = {
    "$defs": {
        **{name: tagged(name) for name in "ABC"},
        "Inner": {"type": "object", "oneOf": [ref("B"), {"allOf": [ref("C")]}]},
        "All": {"anyOf": [ref("A"), ref("Inner"), ref("B"), ref("All")]},
        "Narrow": {"oneOf": [ref("A"), ref("B")], "required": ["id"]},
    }
}


@pytest.mark.parametrize("pointer", ["#/$defs/All", "/$defs/All", "All", "api.yaml#/$defs/All"])
def test_a_union_is_opened_into_its_members(pointer):
    source, _ = source_of(SCHEMA, events=[pointer], commands=["A"])
    assert listed(source) == [("event", "A"), ("event", "B"), ("event", "C"), ("command", "A")]


@pytest.mark.parametrize("broken", [ref("None"), {**ref("None"), "type": "object"}, {"$ref": 7}, 7])
def test_a_broken_member_is_left_out(broken):
    source, [notice] = source_of({**SCHEMA, "oneOf": [broken, ref("A")]}, events=["#"])
    assert listed(source) == [("event", "A")]
    assert notice.endswith("the message is left out")


@pytest.mark.parametrize("title", ["Caf\xe9s", "Cafe\u0301s"])
def test_accents_and_control_characters_do_not_spoil_names_and_docs(title):
    read = reader({"a.json": {**tagged("a"), "title": title, "description": "Rings.\a"}})
    protocol = import_document("a.json", read, events=["#"]).spec.protocol
    assert (protocol.name, protocol.doc) == ("cafes", "Rings.")


def test_a_union_that_constrains_its_members_stays_whole():
    assert listed(source_of(SCHEMA, events=["Narrow"])[0]) == [("event", "Narrow")]


@pytest.mark.parametrize(
    ("top", "draft"),
    [
        ({}, "2020-12"),
        ({"$schema": "http://json-schema.org/draft-04/schema#"}, "draft-04"),
        ({"openapi": "3.0.3"}, "openapi-3.0"),
        ({"openapi": "3.1.0"}, "2020-12"),
    ],
)
def test_the_dialect(top, draft):
    assert source_of({**SCHEMA, **top}, events=["A"])[0].dialect == draft


@pytest.mark.parametrize(
    ("document", "options", "words"),
    [
        (SCHEMA, {}, r"--events POINTER .* its unions are '#/\$defs/Inner'"),
        (SCHEMA, {"events": ["#/$defs/Iner"]}, r"did you mean '#/\$defs/Inner'"),
        (SCHEMA, {"events": ["#//All"]}, "single quotes"),
        (SCHEMA, {"events": ["#/$defs"]}, "many schemas"),
        (SCHEMA, {"events": ["#"]}, "many schemas"),
        (SCHEMA, {"events": ["A"], "channel": "x"}, "only AsyncAPI has channels"),
        ({"asyncapi": "3.0.0"}, {"events": ["A"]}, "leave out --events"),
        ({"asyncapi": "3.0.0"}, {}, "no JSON message"),
        ({"asyncapi": "1.2.0"}, {}, "asyncapi '1.2.0' is not read"),
        ({"swagger": "2.0"}, {}, "swagger '2.0' is not read"),
        ({"name": "a package"}, {}, "not a document to import"),
        ("Some prose.", {}, "not a document to import"),
        ("", {}, "the file is empty"),
    ],
)
def test_one_clear_error(document, options, words):
    with pytest.raises(SpecError, match=words) as raised:
        source_of(document, **options)
    assert len(raised.value.problems) == 1
