"""Under tolerant readers of commands, an open object is judged by the fields that it declares."""

import pytest

from support.specs import load_text
from wiresmith.breaking import compare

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


def test_under_strict_readers_the_key_was_free():
    found = breaks("open: true, fields: {}", f"open: true, fields: {{{X}}}", "strict")
    assert found == {("field-added", "senders")}
