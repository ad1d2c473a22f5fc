"""Changes that only the digest of a widened part can show, each reduced from a random one."""

import json
from pathlib import Path

import pytest

from support.source_changes import Version
from wiresmith.breaking.documents import compare_loaded
from wiresmith.inputs import Options, load_document

TEXT = {"type": "string"}


def frame(tag, **fields):
    return {
        "type": "object",
        "properties": {"type": {"const": tag}, **fields},
        "required": ["type"],
    }


def passes(direction, *versions):
    pointers = [f"#/$defs/{name}" for name in versions[0] if name != "Base"]
    return not broken(*({"$defs": each} for each in versions), **{direction: pointers})


def broken(old, new, **options):
    def loaded(document):
        text = json.dumps(document, indent=1).encode()
        return load_document(Path("api.json"), lambda _: text, Options(**options))

    return {
        each.path: each.breaks for each in compare_loaded(loaded(old), loaded(new)) if each.breaks
    }


def test_an_event_may_not_gain_a_key_that_it_forbade():
    assert not passes("events", {"A": frame("a", x=False)}, {"A": frame("a", x=TEXT)})


def test_an_event_may_not_stop_requiring_its_tag_or_a_type():
    old = {"A": frame("a", x={"type": "string", "maxLength": 3}), "B": frame("b")}
    assert not passes("events", old, old | {"A": old["A"] | {"required": []}})
    assert not passes("events", old, old | {"A": frame("a", x={"maxLength": 3})})


def test_tags_that_were_always_optional_do_not_fail_other_changes():
    def document(tags, **fields):
        union = [frame(tag, **fields) | {"required": []} for tag in tags]
        return {"All": {"oneOf": union}}

    assert passes("events", document("ab"), document("ab", x=TEXT))
    assert passes("events", document("ab"), document("abc"))


def test_a_command_that_no_frame_fits_does_not_take_the_place_of_the_old_one():
    assert not passes("commands", {"A": frame("a")}, {"A": frame("a") | {"const": 1}})


def test_a_tag_that_no_value_fits_is_not_merely_wider():
    new = frame("a", type={"const": "a", "type": "number"})
    assert not passes("commands", {"A": frame("a"), "B": frame("b")}, {"A": new, "B": frame("b")})


def test_a_payload_that_no_value_fits_is_not_merely_wider():
    def document(**added):
        def carrying(tag, key, **more):
            data = {"type": "object", "properties": {key: TEXT}, **more}
            return frame(tag, data=data) | {"required": ["type", "data"]}

        return {"A": carrying("a", "x", **added), "B": carrying("b", "y"), "C": carrying("c", "z")}

    assert not passes("commands", document(), document(const=1))


def test_a_tuple_from_a_later_draft_has_a_notice():
    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}
    document = draft | frame("a", x={"type": "array", "prefixItems": [TEXT]})
    (notice,) = Version(document, {"events": ["#"]}).spec(lambda done: done.notices)
    assert "has no 'prefixItems'" in notice.message


EVEN, NUMBER = {"type": "number", "multipleOf": 2}, {"type": "number"}
REST_IS_TEXT = {"type": "array", "unevaluatedItems": TEXT}
OTHERS_ARE_TEXT = {"type": "object", "additionalProperties": TEXT}


@pytest.mark.parametrize(
    ("direction", "before", "after"),
    [
        ("commands", {"anyOf": [EVEN, NUMBER]}, {"anyOf": [EVEN, NUMBER | {"minimum": 1}]}),
        ("commands", REST_IS_TEXT | {"items": NUMBER}, REST_IS_TEXT),
        (
            "events",
            OTHERS_ARE_TEXT | {"properties": {"a": TEXT}},
            OTHERS_ARE_TEXT | {"properties": {"a": TEXT, "b": NUMBER}},
        ),
    ],
)
def test_a_widened_part_does_not_hide_a_change_beside_it(direction, before, after):
    assert not passes(direction, {"A": frame("a", x=before)}, {"A": frame("a", x=after)})


@pytest.mark.parametrize("added", [{"not": {"const": "a"}}, {"format": "uuid"}])
def test_what_a_base_says_of_the_tag_counts(added):
    def document(tag):
        base = {"type": "object", "properties": {"type": tag, "n": TEXT}}
        return {"Base": base, "A": {"allOf": [{"$ref": "#/$defs/Base"}, frame("a")]}}

    assert not passes("commands", document(TEXT), document(TEXT | added))


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        ({"not": {"const": "a"}}, {"not": {"enum": ["a"]}}, True),
        ({"not": {"const": ["a"]}}, {"not": {"enum": ["a"]}}, False),
        ({"propertyNames": TEXT}, {"propertyNames": TEXT | {"title": "Key"}}, True),
        ({"propertyNames": TEXT}, {"propertyNames": TEXT | {"maxLength": 3}}, False),
    ],
)
def test_spelling_is_no_part_of_a_digest(before, after, is_same):
    old, new = ({"A": frame("a", x=each)} for each in (before, after))
    assert passes("commands", old, new) == is_same


def referring(**schemas):
    """AsyncAPI whose events only refer to their schemas, as most documents' do."""
    tags = [name for name in schemas if name.islower()]
    messages = {name: {"payload": {"$ref": f"#/components/schemas/{name}"}} for name in tags}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "zoo", "version": "1"},
        "channels": {"all": {"messages": messages}},
        "components": {"schemas": schemas},
    }


@pytest.mark.parametrize("more", [{"required": []}, {"minProperties": 2}, {"not": frame("x")}])
def test_what_one_message_already_had_is_a_change_in_another(more):
    a, b = frame("a", x=TEXT), frame("b", y=TEXT)
    old = referring(a=a | more, b=b)
    assert broken(old, referring(a=a | more, b=b | more)).keys() == {"events.b"}
    assert broken(old, referring(a=a, b=b | more)).keys() == {"events.a", "events.b"}
    assert not broken(referring(b=b), old)


def test_what_a_base_says_counts_for_each_message_that_extends_it():
    def document(*heirs):
        base = {"$ref": "#/components/schemas/Base"}
        frames = {tag: {"allOf": [frame(tag), *[base] * (tag in heirs)]} for tag in "ab"}
        return referring(Base={"type": "object", "minProperties": 2}, **frames)

    assert broken(document("a"), document("a", "b")).keys() == {"events.b"}


@pytest.mark.parametrize(
    ("direction", "made_optional", "made_required"),
    [("commands", [], [("senders",)]), ("events", [("readers",)], [("logs",)])],
)
def test_a_tag_is_optional_or_required_like_any_field(direction, made_optional, made_required):
    required, optional = (
        {"oneOf": [frame("a") | more, frame("b")]} for more in ({}, {"required": []})
    )
    assert [*broken(required, optional, **{direction: ["#"]}).values()] == made_optional
    assert [*broken(optional, required, **{direction: ["#"]}).values()] == made_required


def formatted(name, kind="string"):
    return {"type": kind, "format": name}


@pytest.mark.parametrize(
    ("before", "after", "parties"),
    [
        (TEXT, formatted("email"), {"senders", "logs"}),
        (formatted("email"), TEXT, {"readers"}),
        (formatted("ipv4"), formatted("ipv6"), {"senders", "readers", "logs"}),
        (formatted("int64", "integer"), formatted("int32", "integer"), {"senders", "logs"}),
        ({"type": "integer"}, formatted("int64", "integer"), set()),
        (TEXT, formatted("password"), set()),
        (NUMBER, {"anyOf": [NUMBER, formatted("email")]}, {"readers"}),
    ],
)
def test_a_documents_format_may_be_enforced(before, after, parties):
    old, new = (frame("a", x=each) for each in (before, after))
    found = [broken(old, new, **{way: ["#"]}) for way in ("commands", "events")]
    assert {party for way in found for each in way.values() for party in each} == parties


def to(name, **more):
    return {"$ref": f"#/$defs/{name}", **more}


def pair(*items):
    return {"type": "array", "prefixItems": [*items], "minItems": 2, "maxItems": 2}


def holding(**fields):
    return {"type": "object", "properties": fields}


PARTS = {
    "Even": EVEN,
    "Any": NUMBER,
    "Filled": holding(n=EVEN) | {"minProperties": 1},
    "Evens": holding(n=EVEN),
}


@pytest.mark.parametrize("others", [{}, {name.lower(): to(name) for name in PARTS}])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (pair(to("Even"), to("Any")), pair(to("Even"), to("Even"))),
        (pair(to("Even"), to("Any")), pair(to("Any"), to("Even"))),
        (to("Any", maximum=8), to("Even", maximum=8)),
        ({"allOf": [to("Evens"), holding(z=TEXT)]}, {"allOf": [to("Filled"), holding(z=TEXT)]}),
        (holding(n=NUMBER | {"maximum": 8}), {"allOf": [to("Evens"), holding(n={"maximum": 8})]}),
    ],
)
def test_a_further_use_of_what_is_not_carried_is_a_change(before, after, others):
    old, new = (
        frame("a", x=each, y=after, **others) | {"$defs": PARTS} for each in (before, after)
    )
    assert broken(old, new, commands=["#"])


def test_a_base_may_gain_an_optional_field_that_is_not_carried():
    def document(**added):
        heirs = [{"allOf": [to("Base"), frame(tag, x=TEXT)]} for tag in "ab"]
        return {"oneOf": heirs, "$defs": {"Base": holding(m=TEXT, **added)}}

    assert not broken(document(), document(n=EVEN), commands=["#"])


@pytest.mark.parametrize(("moved", "is_same"), [(TEXT, True), (NUMBER, False), (to("A"), False)])
def test_a_schema_may_move_behind_a_further_reference(moved, is_same):
    message = frame("a", x={"not": to("A")})
    old, new = ({"$defs": each} | message for each in ({"A": TEXT}, {"A": to("B"), "B": moved}))
    assert (not broken(old, new, commands=["#"])) == is_same
