"""What a reviewer sees of the package: tidy imports, names that say something, small diffs."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings

from support.random_specs import load_data, specs
from support.specs import ROOT, import_package, load_text
from wiresmith.loader import load_spec
from wiresmith.targets.python import emit
from wiresmith.targets.python.source import docstring

LIMITS = """
events:
  noted:
    fields:
      %s
      from: {type: integer, optional: true, minimum: 0}
      to: {type: integer, optional: true, minimum: 0}
      größe: {type: string | integer, minimum: 1, max_length: 3}
      kind: {enum: [note]}
      at: "[number, number]"
      pairs: "[string, integer][]"
shapes:
  Level: {type: integer | null, minimum: 0}
"""


def faults(spec, folder):
    """By Ruff's own defaults for imports, as in a repository that has never heard of us."""
    for path, text in emit(spec).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")
    command = ["ruff", "check", "--isolated", "--target-version=py311", "--select=I,F", "--quiet"]
    run = subprocess.run([sys.executable, "-m", *command], cwd=folder, capture_output=True)
    return (run.stdout + run.stderr).decode()


def aliases(files):
    return re.findall(r"(?m)^(_\w+): TypeAlias", files["demo_wire/models/wire.py"])


def test_imports_are_tidy_whatever_the_names(tmp_path):
    names = ["URL", "Url2", "Url10", "Url01", "A", "Exact", "Tagged", "TypeAliasType", "Zebra" * 20]
    fields = {f"f{n}": {"type": f"{name}[]"} for n, name in enumerate(names)}
    shapes = {name: {"fields": {}} for name in names}
    own = {"Tree": {"type": "Tree[] | URL"}, "All": {"fields": fields}}
    title = json.dumps('a\n\n"""\n\nfrom b import c')
    spec = load_text(
        f"title: {title}\nshapes: {json.dumps(own)}\nevents: {{all: {{data: All}}}}",
        other=json.dumps({"shapes": shapes}),
        **{f"v{n}": f"commands: {{do.{n}: {{}}}}" for n in (2, 10)},
    )
    assert faults(spec, tmp_path) == ""
    frame = {"type": "all", "data": {name: [{}] for name in fields}}
    wire = import_package(spec, tmp_path)
    assert json.loads(wire.encode(wire.decode_event(frame, strict=True))) == frame


def test_imports_are_tidy_with_no_messages(tmp_path):
    assert faults(load_text("shapes: {Name: {type: string}}"), tmp_path) == ""


@pytest.mark.slow
@pytest.mark.parametrize("folder", [ROOT / "spec", *sorted(ROOT.glob("examples/*/spec"))])
def test_imports_are_tidy_for_a_real_spec(folder, tmp_path):
    assert faults(load_spec(folder), tmp_path) == ""


@pytest.mark.slow
@settings(max_examples=25)
@given(specs())
def test_imports_are_tidy_for_any_spec(tmp_path_factory, files):
    assert faults(load_data(files), tmp_path_factory.mktemp("package")) == ""


def test_a_private_alias_is_named_after_its_field():
    assert sorted(aliases(emit(load_text(LIMITS % "")))) == [
        *["_Level", "_NotedAt", "_NotedFrom", "_NotedGrößeInteger", "_NotedGrößeString"],
        *["_NotedKind", "_NotedPairsTupleOf2", "_NotedTo"],
    ]


def test_a_new_field_changes_no_other_line_of_the_models():
    before, after = (
        emit(load_text(LIMITS % field))["demo_wire/models/wire.py"].splitlines()
        for field in ("", "new: {type: integer, optional: true, minimum: 0}")
    )
    assert [line for line in after if line and "_NotedNew" not in line] == [*filter(None, before)]


def test_fields_whose_aliases_want_one_name_keep_their_own_limits(tmp_path):
    spec = load_text("""
        events: {a: {fields: {b_c: {type: integer, optional: true, minimum: 5}, ab: AB}}}
        shapes: {AB: {fields: {c: {type: integer, optional: true, maximum: 1}}}}
        """)
    assert sorted(aliases(emit(spec))) == ["_ABC", "_ABC_"]
    wire = import_package(spec, tmp_path)
    assert wire.A(b_c=5, ab={"c": 1}).ab.c == 1
    for wrong in ({"b_c": 1, "ab": {}}, {"ab": {"c": 5}}):
        with pytest.raises(wire.WireError):
            wire.A(**wrong)


def test_no_constant_is_numbered():
    for path, text in emit(load_spec(ROOT / "examples" / "mcp" / "spec")).items():
        assert not re.findall(r"(?m)^_[A-Z_]+\d+ =", text), path


def test_a_list_item_that_the_spec_wrapped_is_wrapped_anew():
    assert docstring("Two:\n\n- one\n  more\n- two") == '"""Two:\n\n- one more\n- two\n"""'
