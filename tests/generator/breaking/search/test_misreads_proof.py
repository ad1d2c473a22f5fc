"""Both generated packages decode the same frames. Where their readings differ, there is a finding.

Generating a package is slow, so each pair of specs holds many unrelated edits, one to an event.
"""

import copy
import itertools
import json
import re
from random import Random

import pytest
from pydantic import BaseModel

from support.random_specs import load_data
from support.specs import import_package
from wiresmith.breaking import compare

OBJECTS = [
    {key: value for key, value in zip("abck", values, strict=True) if value is not None}
    for values in itertools.product([None, 7], [None, 8], [None, 9], [None, "x", "y"])
]
HOLDERS = {"{}": lambda v: v, "({})[]": lambda v: [v], "map<{}>": lambda v: {"key": v}}


def random_field(random):
    field = {"type": "integer", "unit": random.choice(["s", "s", "ms"])}
    default = {"optional": True, "default": random.choice([1, 2])}
    return field | random.choice([{}, {"optional": True}, default])


def random_member(random):
    fields = {name: random_field(random) for name in random.sample("ab", random.randint(1, 2))}
    if random.random() < 0.3:
        next(iter(fields.values()))["formerly"] = ["c"]
    tag = random.choice([None, None, {"const": "x"}, {"const": "y"}, {"enum": ["x", "y"]}])
    return fields | ({"k": tag} if tag else {})


def edited(members, fresh, random):
    """`members` maps the shapes of a union, in order, to their fields."""
    members = copy.deepcopy(members)
    name = random.choice([*members])
    fields = members[name]
    key = random.choice([each for each in fields if each != "k"])
    former = any("formerly" in each for each in fields.values())
    match random.choice("reorder reorder trade sibling split rename merge remove retype".split()):
        case "reorder":
            return dict(reversed(members.items()))
        case "trade":
            return dict(zip(members, reversed(members.values()), strict=True))
        case "sibling":
            members[fresh] = {"a": random_field(random), "b": random_field(random)} | fields
        case "split":
            del members[name]
            members[f"{fresh}x"] = fields | {"k": {"const": "x"}}
            members[f"{fresh}y"] = fields | {"k": {"const": "y"}, key: random_field(random)}
        case "rename" if not former:
            fields["c"] = fields.pop(key) | {"formerly": [key]}
        case "merge" if {"a", "b"} <= fields.keys():
            gone = fields.pop("a")
            fields["b"]["formerly"] = gone.get("formerly", ["a"])
        case "remove":
            del fields[key]
        case _:
            fields[key] = random_field(random)
    return members


def random_cases(random, count):
    for number in range(count):
        names = [f"S{number}{letter}" for letter in "pq"[: random.choice([1, 2, 2])]]
        old = {name: random_member(random) for name in names}
        unions = [old, edited(old, f"S{number}r", random)]
        random.shuffle(unions)
        yield f"e{number}", random.choice([*HOLDERS]), unions


def spec_of(cases, side, readers):
    events, shapes = {}, {}
    for event, holder, unions in cases:
        events[event] = {"fields": {"x": {"type": holder.format(" | ".join(unions[side]))}}}
        shapes |= {name: {"fields": fields} for name, fields in unions[side].items()}
    protocol = {"name": "demo", "version": "1.0.0", "readers": readers}
    files = {"wire.yaml": {"protocol": protocol, "events": events, "shapes": shapes}}
    return load_data(json.loads(json.dumps(files)))


def decoded(package, frame):
    """The member of the union, or None if the frame is refused."""
    try:
        held = package.decode_event(frame).data.x
    except package.WireError:
        return None
    model = held if isinstance(held, BaseModel) else held[0 if type(held) is list else "key"]
    return model if getattr(model, "k", "x") in ("x", "y", None) else None


def names_in(fields):
    return {name for key, field in fields.items() for name in (key, *field.get("formerly", ()))}


def differences(value, models, unions, writer):
    """Each number of the frame is unique, so it shows which attribute it has landed in."""
    names = [type(each).__name__ for each in models]
    if names[0] != names[1] and all(name in union for name in names for union in unions):
        yield "shape"
    old, new = fields = [union[name] for union, name in zip(unions, names, strict=True)]
    held = [{key: getattr(m, key) for key in own} for m, own in zip(models, fields, strict=True)]
    for number in (each for each in value.values() if isinstance(each, int)):
        was, now = keys = [next((k for k in own if own[k] == number), None) for own in held]
        if was and now:
            if was != now and (was in new or now in old):
                yield "field"
            if old[was]["unit"] != new[now]["unit"]:
                yield "unit"
        elif (key := keys[writer]) in value:
            renamed = {*fields[writer][key].get("formerly", ())} & fields[1 - writer].keys()
            if renamed:
                yield "lost"
    for key, default in held[0].items():
        # Only the old side's defaults were ever relied on, and only old readers keep them.
        gone = writer == 1 and not names_in(new) & names_in({key: old[key]})
        if default in (1, 2) and (gone or held[1].get(key, default) in {1, 2, None} - {default}):
            yield "default"


@pytest.mark.parametrize(
    ("seed", "readers", "count"),
    [
        (0, "tolerant", 40),
        pytest.param(1, "strict", 120, marks=pytest.mark.slow),
        pytest.param(2, "tolerant", 120, marks=pytest.mark.slow),
    ],
)
def test_whatever_the_generated_packages_read_differently_has_a_finding(
    seed, readers, count, tmp_path_factory
):
    cases = [*random_cases(Random(seed), count)]
    specs = [spec_of(cases, side, readers) for side in (0, 1)]
    packages = [import_package(each, tmp_path_factory.mktemp("wire")) for each in specs]
    findings, seen = compare(*specs), set()
    for (event, holder, unions), (writer, party) in itertools.product(
        cases, enumerate(["logs", "readers"])
    ):
        found = [f for f in findings if party in f.readings and f"event {event}" in f.reaches]
        for value in OBJECTS:
            frame = {"type": event, "data": {"x": HOLDERS[holder](value)}}
            ours = decoded(packages[writer], frame)
            # Stored events may have the old spec's former names. A new writer uses none.
            if (
                not ours
                or ours.model_extra
                or (writer and value.keys() - unions[1][type(ours).__name__].keys())
            ):
                continue
            models = [decoded(package, frame) for package in packages]
            theirs = models[1 - writer]
            if theirs and (readers == "tolerant" or not theirs.model_extra):
                kinds = {*differences(value, models, unions, writer)}
                assert found or not kinds, f"{kinds}, {party}: {frame} in {unions}"
                seen |= kinds
        for finding in found:
            models = [decoded(package, finding.witnesses[party]) for package in packages]
            assert all(models), finding
            shown = (models[writer], models[1 - writer])
            for text, model in zip(finding.readings[party], shown, strict=True):
                if shape := re.search(r"is the shape `(\w+)`", text):
                    assert type(model).__name__ == shape[1], finding
    assert seen >= {"shape", "field", "unit", "default"} | (
        {"lost"} if readers == "tolerant" else set()
    )
