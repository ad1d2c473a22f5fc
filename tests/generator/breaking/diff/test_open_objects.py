"""An open object is judged by the fields that it declares."""

import pytest

from support.specs import load_text
from wiresmith.breaking import compare
from wiresmith.breaking.report.policy import Policy

X, Y = "x: {type: string, optional: true}", "y: {type: string, optional: true}"


def breaks(before, after, readers="{command: tolerant}"):
    protocol = f"protocol: {{name: demo, version: 1.0.0, readers: {readers}}}\n"
    old, new = (load_text(f"{protocol}commands: {{go: {{{each}}}}}") for each in (before, after))
    return {(each.rule.id, *each.breaks) for each in compare(old, new) if each.breaks}


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (f"open: true, fields: {{{X}, {Y}}}", set()),
        ("open: true, fields: {}", {("field-removed", "senders")}),
        (f"open: true, fields: {{{Y}}}", {("field-removed", "senders")}),
        (f"open: true, fields: {{{X}, y: string}}", {("field-added", "senders")}),
    ],
)
def test_a_new_optional_field_passes_and_a_lost_one_fails(after, expected):
    assert breaks(f"open: true, fields: {{{X}}}", after) == expected


def test_closing_it_still_breaks_senders():
    found = breaks(f"open: true, fields: {{{X}}}", f"closed: true, fields: {{{X}}}")
    assert ("type-narrowed", "senders") in found


@pytest.mark.parametrize("readers", ["strict", "tolerant", "{command: tolerant}"])
@pytest.mark.parametrize("way", ["events", "commands"])
@pytest.mark.parametrize("frames", ["{}", "{tag: type, flat: true}"])
def test_a_new_optional_field_passes_unless_it_is_denied(readers, way, frames):
    head = f"protocol: {{name: demo, version: 1.0.0, readers: {readers}, frames: {frames}}}\n"
    old, new = (load_text(f"{head}{way}: {{go: {{open: true, fields: {{{x}}}}}}}") for x in ("", X))
    [found] = compare(old, new)
    assert (found.rule.id, found.breaks) == ("field-declared", ())
    for rule in ("field-declared", "field-added"):
        assert Policy(deny=frozenset({rule})).fails(found)


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        (f"fields: {{{X}}}", f"fields: {{{Y}}}", "likely-renamed"),
        ("fields: {}, reserved: [x]", f"fields: {{{X}}}", "reservation-dropped"),
        ("fields: {n: number}", f"fields: {{n: integer, {X}}}", "type-narrowed"),
    ],
)
def test_a_break_beside_the_new_field_is_still_found(before, after, rule):
    assert (rule, "senders") in breaks(f"open: true, {before}", f"open: true, {after}", "strict")
