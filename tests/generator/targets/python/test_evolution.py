"""An old package reads every event of a spec that has only grown, and writes the same JSON."""

import functools
import importlib
import json

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from support.random_edits import _edited, _Editor
from support.random_specs import TOPICS, load_data, specs
from support.specs import import_package
from wiresmith.values.lowering import frames_schema


def new_field(editor):
    holder = editor.pick(editor.holders)
    # Some of these are names that a model has a use of its own for.
    names = ["extra", "newField", "from_", "model_extra", "camel_case", "__class__"]
    name = editor.pick(name for name in names if name not in holder)
    holder[name] = editor.field(name)


def new_event(editor):
    type_ = f"new.event{len(editor.messages)}"
    editor.home.setdefault("events", {})[type_] = editor.message(editor.protocol, "event")


def new_enum_value(editor):
    typed = editor.having("enum")
    count = len(typed["enum"])
    value = 70 + count if typed.get("type") == "integer" else f"new {count}"
    if isinstance(typed["enum"], dict):
        typed["enum"][str(value)] = "New."
    else:
        typed["enum"] = [*typed["enum"], value]


def new_member(editor):
    union = editor.pick(each for each in editor.shapes.values() if "tag" in each)
    tag, count = union["tag"], len(union["one_of"])
    is_text = isinstance(editor.shapes[union["one_of"][0]]["fields"][tag]["const"], str)
    fields = {tag: {"const": f"new{count}" if is_text else 70 + count}}
    union["one_of"].append(editor.add_shape({"fields": fields | editor.fields(["extra"])}))


ADDITIONS = [new_field, new_event, new_enum_value, new_member]


def event_schema(files):
    return frames_schema(load_data(files), "event")


@st.composite
def grown_specs(draw, addition):
    """None where the addition does not reach an event."""
    old = draw(specs())
    # A closed object cannot grow.
    for each in _Editor(draw, old).objects:
        each.pop("closed", None)
    if addition is new_member:  # Chance seldom puts a tagged union in an event.
        editor = _Editor(draw, old)
        unions = [name for name, shape in editor.shapes.items() if "tag" in shape]
        if not unions:
            return None
        held = editor.pick(["{}", "{}[]", "map<{}>", "{} | null"]).format(editor.pick(unions))
        editor.home.setdefault("events", {})["held"] = {"fields": {"held": {"type": held}}}
    new = _edited(draw, old, [addition], 1)
    if new is old or event_schema(old) == event_schema(new):
        return None
    return old, _edited(draw, new, ADDITIONS, draw(st.integers(0, 4)))


@functools.cache
def drawn(addition, draws):
    """Generating a package is slow, so the fullest specs come first."""
    pairs = []

    @settings(max_examples=draws, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(grown_specs(addition))
    def collect(pair):
        pairs.append(pair)

    collect()
    return sorted(filter(None, pairs), key=lambda pair: -len(str(pair)))


def prove(pair, folder, examples):
    print(json.dumps(pair))
    old_spec, new_spec = map(load_data, pair)
    old, new = import_package(old_spec, folder / "old"), import_package(new_spec, folder / "new")
    events = importlib.import_module(f"{new.__name__}.strategies").events

    def check(type_):
        topic = next((TOPICS[each] for each in new_spec.messages["event"][type_].topics), None)

        @settings(max_examples=examples, suppress_health_check=list(HealthCheck))
        @given(events(type_))
        def survives(frame):
            text = new.encode(new.decode_event(json.dumps(frame), strict=True, topic=topic))
            decoded = old.decode_event(text, topic=topic)
            assert exactly(old.encode(decoded)) == exactly(text)
            if type_ in (each.type for each in old_spec.tagged("event").values()):
                assert type(decoded) is old.EVENTS[type_].frame

        survives()

    for type_ in new_spec.messages["event"]:
        check(type_)


def exactly(text):
    """2.0 is 2, but true is not 1."""

    def number(digits):
        return ("number", json.loads(digits))

    return json.loads(text, parse_int=number, parse_float=number)


def test_an_old_package_reads_a_newer_one(tmp_path):
    prove(drawn(new_member, 15)[0], tmp_path, examples=10)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(6))
@pytest.mark.parametrize("addition", ADDITIONS)
def test_on_more_specs(addition, number, tmp_path):
    prove(drawn(addition, 100)[number], tmp_path, examples=30)
