"""Large frames and specs, at sizes where more than linear work would not end or not fit."""

import random
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from pydantic import ValidationError

from support.random_specs import load_data
from support.specs import import_package

PRELUDE = """
import json, resource
resource.setrlimit(resource.RLIMIT_DATA, (500 << 20,) * 2)
import demo_wire as wire

def comes_back(frame):
    for raw in (json.dumps(frame), frame):
        for strict in (False, True):
            assert json.loads(wire.encode(wire.decode_event(raw, strict=strict))) == frame

def fault(frame):
    try:
        wire.decode_event(json.dumps(frame))
    except wire.WireError as error:
        return error.path
"""


def run_apart(package, program):
    """In a process of its own, which has 500 MB and can be stopped."""
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(program)],
        cwd=Path(package.__file__).parents[1],
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert done.returncode == 0, done.stderr[-2000:]


def package_of(folder, events, shapes):
    protocol = {"name": "demo", "version": "1.0.0"}
    document = {"protocol": protocol, "events": events, "shapes": shapes}
    return import_package(load_data({"wire.yaml": document}), folder)


def linked(count):
    """Shapes that each name the next and two others."""
    pick = random.Random(0).randrange
    return {
        f"S{n}": {
            "fields": {
                name: {"type": f"S{other}", "optional": True}
                for name, other in {
                    "a": (n + 1) % count,
                    "b": pick(count),
                    "c": pick(count),
                }.items()
            }
        }
        for n in range(count)
    }


@pytest.mark.slow
@pytest.mark.parametrize("order", [("kind", "next"), ("next", "kind")], ids="-".join)
def test_a_deep_frame_of_a_recursive_union_without_a_tag(tmp_path, order):
    def member(kind):
        fields = {"kind": {"const": kind}, "next": {"type": "Node", "optional": True}}
        return {"fields": {name: fields[name] for name in order}}

    shapes = {"Node": {"type": "A | B | C"}, "A": member("a"), "B": member("b"), "C": member("c")}
    run_apart(
        package_of(tmp_path, {"grown": {"fields": {"node": {"type": "Node"}}}}, shapes),
        """
        def frame(node):
            for level in range(40):
                node = {"next": node, "kind": "abc"[level % 3]}
            return {"type": "grown", "data": {"node": node}}

        comes_back(frame({"kind": "c"}))
        assert fault(frame({"kind": "c", "next": 5})) == ("data", "node", *["next"] * 41)
        """,
    )


def test_errors_do_not_grow_with_a_list(wire):
    def errors(length):
        with pytest.raises(ValidationError) as caught:
            wire.Note.model_validate({"text": "hi", "counts": ["x"] * length})
        return caught.value.error_count()

    assert errors(2000) == errors(200)


@pytest.mark.slow
@pytest.mark.parametrize(
    "data", ['{"counts": ["x"] * 2_000_000}', '{"verbs": dict.fromkeys(map(str, range(10**6)), 5)}']
)
def test_a_frame_of_many_faults_fits_where_a_valid_one_does(wire, data):
    run_apart(
        wire,
        f"""
        comes_back({{"type": "noted", "data": {{"text": "", "counts": [1] * 2_000_000}}}})
        assert fault({{"type": "noted", "data": {{"text": "", **{data}}}}})[2] in (0, "0")
        """,
    )


@pytest.mark.slow
def test_500_shapes_that_each_name_three_others(tmp_path):
    run_apart(
        package_of(tmp_path, {"made": {"data": "S0"}}, linked(500)),
        """
        comes_back({"type": "made", "data": {"a": {"b": {"c": {}}}}})
        assert fault({"type": "made", "data": {"a": {"b": 5}}}) == ("data", "a", "b")
        assert wire.S7(a=wire.S8()).model_dump() == {"a": {}}
        """,
    )


@pytest.mark.slow
def test_a_chain_of_600_shapes(tmp_path):
    shapes = {
        f"S{n}": {"fields": {"a": {"type": f"S{n + 1}", "optional": True}}} for n in range(600)
    }
    run_apart(
        package_of(tmp_path, {"made": {"data": "S0"}}, shapes | {"S600": {"fields": {}}}),
        """
        data = {}
        for _ in range(50):
            data = {"a": data}
        comes_back({"type": "made", "data": data})
        """,
    )


@pytest.mark.slow
def test_300_messages_that_share_300_shapes(tmp_path):
    events = {f"made.n{n}": {"fields": {"held": {"type": f"S{n}"}}} for n in range(300)}
    run_apart(
        package_of(tmp_path, events, linked(300)),
        """
        for n in range(300):
            comes_back({"type": f"made.n{n}", "data": {"held": {"a": {}}}})
        """,
    )
