"""A made-up spec for a freight network, the same on every run. Scale 1 is about Pinecall's size.

Usage: python large_spec.py FOLDER [SCALE]
"""

import itertools
import random
import sys
from pathlib import Path

import yaml

AREAS = """booking customs depot driver fleet fuel invoice label manifest pallet parcel port quote
route sensor shift yard""".split()
REGIONS = "north south east west coast inland metro island border alpine".split()
PARTS = "address contact window charge permit reading stop seal".split()
EVENTS = "opened moved delayed closed".split()
COMMANDS = "open amend cancel".split()
NOUNS = """weight origin carrier dock lane priority reference volume owner deadline distance
temperature remark operator batch gate tariff zone""".split()
STATES = "draft planned loading moving held cleared late done lost returned".split()
CLAUSES = [
    "as the carrier last reported it",
    "once the depot has checked the papers",
    "which a later scan may correct",
    "as it stood when the load left the gate",
    "unless the customer has asked for another",
]
# Each with an example.
SCALARS = [
    ({"type": "string"}, "north dock"),
    ({"type": "string"}, "ref_204"),
    ({"type": "string | null"}, None),
    ({"type": "string", "min_length": 1, "max_length": 200}, "Keep upright"),
    ({"type": "integer", "minimum": 0}, 12),
    ({"type": "number", "unit": "kilograms"}, 41.5),
    ({"type": "boolean"}, True),
    ({"type": "string[]"}, ["fragile"]),
    ({"type": "map<number>"}, {"axle": 2.5}),
    ({"type": "object"}, {"source": "scanner"}),
    ({"type": "TrackingCode"}, "AB-1204"),
    ({"type": "Money"}, {"cents": 1250, "currency": "EUR"}),
]
ROOT = {
    "title": "Frames",
    "protocol": {
        "name": "freight",
        "version": "1.0.0",
        "doc": "The wire between a freight network and the systems of its carriers.",
        "envelopes": {
            "event": {
                "seq": {"type": "integer", "minimum": 0, "example": 7},
                "at": {"type": "number", "unit": "unix seconds", "example": 1767225600.5},
                "carrier": {"type": "string", "example": "acme"},
            },
            "command": {
                "carrier": {"type": "string", "example": "acme"},
                "id": {"type": "string", "optional": True},
            },
        },
    },
    "shapes": {
        "TrackingCode": {"type": "string", "pattern": "^[A-Z]{2}-[0-9]{4,10}$"},
        "Money": {
            "fields": {"cents": {"type": "integer"}, "currency": {"enum": ["EUR", "GBP", "USD"]}}
        },
    },
}


def _doc(draw, subject):
    return f"The {subject}, {draw.choice(CLAUSES)}."


def _object(draw, subject, types):
    """A declaration with some fields of the given types, and an example of it."""
    fields, example = {}, {}
    for noun in draw.sample(NOUNS, draw.randint(2, 5)):
        declared, value = draw.choice(types if types and draw.random() < 0.3 else SCALARS)
        fields[noun] = {**declared, "doc": _doc(draw, f"{noun} of the {subject}")}
        if draw.random() < 0.35:
            fields[noun]["optional"] = True
        else:
            example[noun] = value
    return {"doc": _doc(draw, subject), "fields": fields}, example


def _page(words, number):
    draw = random.Random(number)
    subject, name, prefix = " ".join(words), "".join(map(str.title, words)), ".".join(words)
    states = draw.sample(STATES, 4)
    shapes = {f"{name}State": {"enum": {each: f"The {subject} is {each}." for each in states}}}
    types = [({"type": f"{name}State"}, states[0])]
    for part in draw.sample(PARTS, 4):
        shape = name + part.title()
        shapes[shape], example = _object(draw, f"{subject}'s {part}", types)
        types += [({"type": shape}, example), ({"type": f"{shape}[]"}, [example])]
    if number % 3 == 0:
        members = {mode: f"{name}By{mode.title()}" for mode in ("road", "rail")}
        for mode, member in members.items():
            shapes[member], example = _object(draw, f"leg by {mode}", [])
            shapes[member]["fields"]["mode"] = {"const": mode}
        shapes[f"{name}Leg"] = {"one_of": [*members.values()], "tag": "mode"}
        types.append(({"type": f"{name}Leg"}, {**example, "mode": mode}))

    def message(verb):
        declared, example = _object(draw, f"{subject} ({verb})", types)
        declared["fields"]["state"] = {"type": f"{name}State", "doc": _doc(draw, "state")}
        return {**declared, "examples": [{**example, "state": states[0]}]}

    events = {f"{prefix}.{verb}": message(verb) for verb in EVENTS}
    commands = {
        f"{prefix}.{verb}": {
            **message(verb),
            "scope": words[-1],
            "lands_as": [draw.choice([*events])],
            "refusals": {"not_found": f"There is no such {subject}."},
        }
        for verb in COMMANDS[: 2 + number % 2]
    }
    return {"doc": _doc(draw, subject), "commands": commands, "events": events, "shapes": shapes}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def write_spec(folder, scale=1):
    """Writes the YAML files, and returns the folder."""
    pages = {"protocol": ROOT}
    for number, (copy, area) in enumerate(itertools.product(range(scale), AREAS)):
        lap, region = divmod(copy, len(REGIONS))
        words = [f"{REGIONS[region]}{lap or ''}", area]
        pages["-".join(words)] = _page(words, number)
    folder.mkdir(parents=True, exist_ok=True)
    for name, page in pages.items():
        text = yaml.dump(page, Dumper=_Dumper, sort_keys=False, width=110)
        (folder / f"{name}.yaml").write_text(text, encoding="utf-8")
    return folder


if __name__ == "__main__":
    write_spec(Path(sys.argv[1]), *map(int, sys.argv[2:]))
