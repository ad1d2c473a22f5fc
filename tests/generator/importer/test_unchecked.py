"""Changes that only the digest of a widened part can show, each reduced from a random one."""

import pytest

from support.source_changes import Change, Version
from wiresmith.breaking import compare
from wiresmith.importer.unchecked import with_unchecked

TEXT = {"type": "string"}


def frame(tag, **fields):
    return {
        "type": "object",
        "properties": {"type": {"const": tag}, **fields},
        "required": ["type"],
    }


def passes(direction, *versions):
    pointers = [f"#/$defs/{name}" for name in versions[0] if name != "Base"]
    old, new = (Version({"$defs": each}, {direction: pointers}) for each in versions)
    return Change("", old, new, compare(old.spec(with_unchecked), new.spec(with_unchecked))).passes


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
