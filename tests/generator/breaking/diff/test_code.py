"""Names that the generated package loses, checked against the packages themselves."""

import importlib

import pytest

from support.specs import import_package, load_text
from wiresmith.breaking import compare
from wiresmith.breaking.report.policy import Policy


def event(fields, shapes=""):
    return f"events: {{m: {{fields: {{{fields}}}}}}}\nshapes: {{{shapes}}}"


def extended(field):
    base = f"shapes: {{Base: {{fields: {{{field}}}}}}}"
    return f"commands: {{a: {{extends: Base}}, b: {{extends: Base}}}}\n{base}"


def under(settings, text):
    return f"protocol: {{name: demo, version: 1.0.0, {settings}}}\n{text}"


X, Y = "x: string", "x: {type: string, python_name: y}"
GONE = "code-name-gone"
CASES = {
    "python_name": (event(X), event(Y), [(GONE, "events.m.x")]),
    "an unused shape goes": (event(X, "U: {type: string}"), event(X), [(GONE, "shapes.U")]),
    "an unused shape loses a field": (
        event(X, "U: {fields: {a: string}}"),
        event(X, "U: {fields: {}}"),
        [(GONE, "shapes.U.a")],
    ),
    "an inherited attribute": (extended(X), extended(Y), [(GONE, "shapes.Base.x")]),
    "an envelope's attribute": (
        *(under(f"envelopes: {{event: {{{each}}}}}", event("")) for each in (X, Y)),
        [(GONE, "envelopes.event.x")],
    ),
    "a flat field goes": (
        *(under("frames: {flat: true}", event(each)) for each in (X, "")),
        [("field-removed", "events.m.x")],
    ),
    "a message goes": (
        "events: {a: {}, b: {}}",
        "events: {a: {}}",
        [("message-removed", "events.b")],
    ),
    "a rename keeps its attribute": (
        event(X),
        event("y: {type: string, formerly: [x], python_name: x}"),
        [],
    ),
    "an alias keeps a class": (
        event("x: A", "A: {fields: {a: string}}"),
        event("x: B", "A: {type: B}, B: {fields: {a: string}}"),
        [],
    ),
}


def public_names(spec, folder):
    package = import_package(spec, folder)
    strategies = importlib.import_module(f"{package.__name__}.strategies")
    names = {*package.__all__, *(each for each in dir(strategies) if each.islower())}
    for name in package.__all__:
        fields = getattr(getattr(package, name), "model_fields", {})
        names |= {(name, attribute) for attribute in fields}
    return names


@pytest.mark.parametrize("name", CASES)
def test_code_breaks_when_the_package_loses_a_name(name, tmp_path):
    *texts, expected = CASES[name]
    old, new = map(load_text, texts)
    found = [each for each in compare(old, new) if each.breaks_code]
    assert [(each.rule.id, each.path) for each in found] == expected
    assert not any(Policy().fails(each) for each in found if each.rule.id == GONE)
    lost = public_names(old, tmp_path / "old") - public_names(new, tmp_path / "new")
    assert bool(lost) == bool(expected)


def test_an_attribute_that_passes_to_another_field_breaks_code():
    rival = "createdAt: string, created_at: {type: string, optional: true}"
    findings = compare(load_text(event("createdAt: string")), load_text(event(rival)))
    assert [each.path for each in findings if each.breaks_code] == ["events.m.createdAt"]


@pytest.mark.parametrize(
    ("before", "after", "breaks"),
    [("name: a", "name: b", True), ("name: a, package: p", "name: b, package: p", False)],
)
def test_a_renamed_package_breaks_code(before, after, breaks):
    specs = (load_text(f"protocol: {{version: 1.0.0, {s}}}\n{event(X)}") for s in (before, after))
    assert any(each.breaks_code for each in compare(*specs)) == breaks
