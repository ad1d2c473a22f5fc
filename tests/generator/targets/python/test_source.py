"""The generated package as source: names, text, imports and types."""

import ast
import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.specs import ROOT, import_package, load_text
from wiresmith.loader import load_spec
from wiresmith.targets.python import emit
from wiresmith.targets.python.source import literal
from wiresmith.worker import format_python

AWKWARD_FIELDS = [
    *["from", "class", "None", "schema", "json", "copy", "model_config", "@id", "2fa", "_x"],
    *["Thing", "str", "list", "self", "type", "a.b", "c d", 'q"\\', "é", "ﬁ", "__dict__x", "$"],
]
AWKWARD_TEXT = 'a """ b \\ */ {{ x }} <script> | \\N{x}\n\nclass Evil(x):\n"""; raise SystemExit "'
TANGLED = {
    "wire": """
        protocol:
          name: demo
          version: "1"
          envelopes: {event: {by: {type: Owner, optional: true}}}
        events:
          met: {fields: {pet: {type: Pet}, level: {const: 1, optional: true, default: 1}}}
          listed: {data: Kin}
        shapes:
          Owner: {fields: {pets: {type: "Pet[]"}, mood: {enum: [calm], open: true}}}
        """,
    "pets": """
        shapes:
          Pet: {fields: {owner: {type: Owner, optional: true}, kin: {type: "Kin[]"}}}
          Kin: {one_of: [Cat, Dog], tag: class}
          Cat: {fields: {class: {const: cat}, kin: {type: Kin, optional: true}}}
          Dog: {fields: {class: {const: dog}, age: {type: integer | null, minimum: 0}}}
        """,
}


def tangled_spec():
    return load_text(TANGLED["wire"], pets=TANGLED["pets"])


def run_python(folder, *arguments):
    return subprocess.run(
        [sys.executable, *arguments], cwd=folder, capture_output=True, text=True, check=False
    )


def test_awkward_field_names_get_public_attributes_and_keep_their_wire_names(tmp_path):
    fields = {name: {"type": "Thing[]", "optional": True} for name in AWKWARD_FIELDS}
    spec = load_text(
        f"events: {json.dumps({'named': {'fields': fields}})}\nshapes: {{Thing: {{fields: {{}}}}}}"
    )
    wire = import_package(spec, tmp_path)
    frame = {"type": "named", "data": {name: [{}] for name in AWKWARD_FIELDS}}
    decoded = wire.decode_event(json.dumps(frame), strict=True)
    attributes = {name: getattr(decoded.data, name) for name in wire.Named.model_fields}
    assert list(attributes.values()) == [[wire.Thing()]] * len(AWKWARD_FIELDS)
    assert not [name for name in attributes if name.startswith("_")]
    assert json.loads(wire.encode(decoded)) == frame
    assert wire.Named(**attributes) == decoded.data


def test_shapes_may_be_named_like_what_the_modules_import(tmp_path):
    names = ["Field", "Literal", "Any", "None", "WireModel", "Model", "List", "ConfigDict"]
    shapes = {name: {"fields": {"n": {"type": "integer", "minimum": 0}}} for name in names}
    fields = {name.lower(): {"type": name} for name in names}
    spec = load_text(
        f"shapes: {json.dumps(shapes)}\nevents: {json.dumps({'all': {'fields': fields}})}"
    )
    wire = import_package(spec, tmp_path)
    frame = {"type": "all", "data": {name: {"n": 1} for name in fields}}
    assert json.loads(wire.encode(wire.decode_event(frame, strict=True))) == frame


def test_a_long_ring_of_shapes_decodes(tmp_path):
    shapes = {f"S{n}": {"fields": {"next": {"type": f"S{(n + 1) % 150}[]"}}} for n in range(150)}
    spec = load_text(f"shapes: {json.dumps(shapes)}\nevents: {{ring: {{data: S0}}}}")
    wire, limit = import_package(spec, tmp_path), sys.getrecursionlimit()
    frame = wire.decode_event({"type": "ring", "data": {"next": [{"next": []}]}})
    assert frame.data.next == [wire.S1(next=[])]
    assert sys.getrecursionlimit() == limit


def test_doc_text_stays_text(tmp_path):
    doc = json.dumps(AWKWARD_TEXT)
    spec = load_text(f"""
        title: {doc}
        protocol: {{name: demo, version: "1", doc: {doc}}}
        commands:
          go:
            doc: {doc}
            refusals: {{no: {doc}}}
            fields: {{how: {{enum: {{{doc}: {doc}}}, doc: {doc}}}}}
        shapes:
          Way: {{doc: {doc}, type: string}}
        """)
    wire = import_package(spec, tmp_path)
    assert wire.Go.__doc__.split() == AWKWARD_TEXT.split()
    assert wire.__doc__.split()[-4:] == AWKWARD_TEXT.split()[-4:]
    assert wire.Go(how=AWKWARD_TEXT).how == wire.COMMANDS["go"].refusals["no"] == AWKWARD_TEXT


def test_inline_enums_and_limits_make_no_public_names_of_their_own():
    files = emit(
        load_text("""
        events:
          a: {fields: {status: {enum: [add, Add]}, n: {type: string | integer, minimum: 1}}}
          b: {fields: {status: {enum: [on, off]}, n: {type: "string[] | null", min_items: 1}}}
        """)
    )
    source = files["demo_wire/models/wire.py"]
    assert set(re.findall(r"^(?:class )?(?!_)(\w+)(?:\(|:| =)", source, re.MULTILINE)) == {
        *["A", "AEventFrame", "B", "BEventFrame", "EventEnvelope", "CommandEnvelope"]
    }
    assert 'status: Exact[Literal["add", "Add"]]' in source
    assert "n: Exact[str | _ANInteger]" in source
    assert "_ANInteger: TypeAlias = Exact[Annotated[int, Field(ge=1)]]" in source


def test_every_file_is_in_blacks_form():
    for path, text in emit(tangled_spec()).items():
        assert not path.endswith(".py") or format_python(text) == text, path


@pytest.mark.slow
@pytest.mark.parametrize("folder", [ROOT / "spec", *sorted(ROOT.glob("examples/*/spec"))])
def test_every_file_of_a_real_spec_is_in_blacks_form(folder):
    for path, text in emit(load_spec(folder)).items():
        if path.endswith(".py"):
            assert format_python(text) == text, path


@given(st.text("a'\"\\\né"))
def test_a_string_is_quoted_as_black_would(text):
    assert ast.literal_eval(literal(text)) == text
    assert format_python(f"a = {literal(text)}\n").count(literal(text)) == 1


def test_any_module_of_a_tangled_spec_can_be_imported_first(tmp_path):
    import_package(tangled_spec(), tmp_path)
    frame = {"type": "met", "data": {"pet": {"kin": [{"class": "cat", "kin": {"class": "cat"}}]}}}
    modules = sorted((tmp_path / "demo_wire" / "models").glob("[a-z]*.py"))
    assert len(modules) > 1
    for module in modules:
        program = (
            f"import demo_wire.models.{module.stem}, sys;"
            f"print(demo_wire.decode_event({frame!r}).data.pet.kin[0].kin.class_,"
            "'hypothesis' in sys.modules)"
        )
        assert run_python(tmp_path, "-W", "error", "-c", program).stdout == "cat False\n"


@pytest.mark.slow
def test_mypy_accepts_the_package_and_narrows_frames(tmp_path):
    import_package(tangled_spec(), tmp_path)
    (tmp_path / "app.py").write_text("""
from typing import assert_type
from pinecall_wire import CallDial, CallEnded, CallHangup, decode_command, decode_event

frame = decode_event("")
if frame.type == "call.ended":
    assert_type(frame.data, CallEnded)
match frame.type:
    case "call.ended":
        assert_type(frame.data, CallEnded)
command = decode_command("")
if command.type == "call.hangup":
    assert_type(command.data, CallHangup)
CallDial(to="+12025550100", from_="+12025550101")
CallDial(too="+12025550100")  # type: ignore[call-arg]
""")
    (tmp_path / "mypy.ini").write_text(f"[mypy]\nmypy_path = {ROOT / 'generated' / 'python'}\n")
    checked = run_python(tmp_path, "-m", "mypy", "--strict", "app.py", "demo_wire")
    assert checked.returncode == 0, checked.stdout
