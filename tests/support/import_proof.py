"""The proof that an import keeps the wire, with the source's own schemas as the judge.

Nothing gained: each frame that the imported spec's strategies draw passes the source, once the
keywords that the import listed as widened are waived.

Nothing lost: each frame that the source accepts, and whose keys it declares, passes
`validate --strict`. Such frames are guessed from the source and mutated from the drawn ones.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from hypothesis import HealthCheck, Phase, given, settings
from jsonschema.exceptions import best_match
from ruamel.yaml import YAML, MappingNode, ScalarNode

from support.mutations import is_json, mutated
from support.source_samples import guess
from support.source_schemas import OTHER, SourceSchemas, read_document
from support.strategies import import_strategies
from wiresmith.importer import import_document
from wiresmith.traffic.frames import Reader

# The documents written for these tests, each with the options that import it.
WRITTEN = {
    "lifts.asyncapi2.yaml": {},
    "auction.asyncapi3.yaml": {},
    "kiln.draft04.yaml": {"events": ["#/definitions/Reports"], "commands": ["#/definitions/Fire"]},
    "parcels.openapi.yaml": {
        "events": ["#/components/schemas/Update"],
        "commands": ["#/components/schemas/Redirect"],
    },
    "board.zod.json": {"events": ["#"]},
}


@dataclass
class Proof:
    counts: Counter = field(default_factory=Counter)
    """Frames `drawn`, those of them that passed only as `widened`, and frames `accepted`."""
    gained: list = field(default_factory=list)
    lost: list = field(default_factory=list)
    """As `gained`: each a reason and a frame."""


def imported(file, **options):
    return import_document(str(file), lambda path: Path(path).read_bytes(), **options)


def prove(file, done, folder, *, each=10, events=(), commands=(), channel=None, swap=False):
    """Tries about `each` frames of every message, in each way."""
    source, proof, random = SourceSchemas(read_document(file)), Proof(), Random(0)
    roots = [("event", source.at(p)) for p in events] + [
        ("command", source.at(p)) for p in commands
    ]
    roots = roots or list(source.payloads(channel))
    spec, notices = done.spec, done.notices
    strategies = import_strategies(spec, folder)
    listed = _listed(file, source, notices)
    mend(listed)
    widened = source.judge(_waived(listed))
    for direction in OTHER:
        schemas = [root for way, root in roots if (way == direction) != swap]
        draw = getattr(strategies, f"{direction}s")
        drawn = [x for type_ in spec.messages[direction] for x in _draw(draw(type_), each)]
        proof.counts["drawn"] += len(drawn)
        for frame in drawn:
            if any(source.accepts(schema, frame) for schema in schemas):
                continue
            if error := best_match(widened.evolve(schema={"anyOf": schemas}).iter_errors(frame)):
                proof.gained.append((f"{error.json_path}: {error.message[-200:]}", frame))
            else:
                proof.counts["widened"] += 1

        texts = sorted(set(re.findall(r'"([^"\\]{1,40})"', json.dumps(drawn))))
        rounds = each * max(1, len(spec.messages[direction]) // max(1, len(schemas)))
        tried = [guess(source, schema, random, texts) for schema in schemas for _ in range(rounds)]
        tried += [mutated(frame, random) for frame in drawn + tried]
        accepted = [
            frame
            for frame in filter(is_json, tried)
            if any(source.accepts(s, frame) and source.declares(s, frame) for s in schemas)
        ]
        proof.counts["accepted"] += len(accepted)
        for bad in Reader(spec, direction, strict=True).bad_frames(
            enumerate(map(json.dumps, accepted))
        ):
            proof.lost.append((str(bad.verdict.faults[0]), accepted[bad.line]))
    return proof


def _listed(file, source, notices):
    """Each notice's text, with the steps that lead to its place: each a holder and a key."""
    places = {}

    def visit(node, value, steps):
        if isinstance(node, MappingNode):
            members = [(key, key.value, each) for key, each in node.value]
        else:
            members = [(each, n, each) for n, each in enumerate(node.value)]
        for start, key, inner in members:
            further = [*steps, (value, key)]
            places[start.start_mark.line + 1, start.start_mark.column + 1] = further
            if not isinstance(inner, ScalarNode):
                visit(inner, value[key], further)

    if notices:
        visit(YAML(typ="safe").compose(file), source.document, [])
    found = ((each.message, (each.position.line, each.position.column)) for each in notices)
    return [(text, places[place]) for text, place in found if place in places]


def _waived(listed):
    """The keywords at which notices point, or into whose tuple or key patterns they do."""
    last = [step for _, steps in listed for step in steps[-1:]]
    outer = [step for _, steps in listed for step in steps[-2:-1]]
    last += [step for step in outer if step[1] in ("patternProperties", "prefixItems")]
    waived = {(id(holder), key) for holder, key in last}
    # What these two leave over falls to another keyword.
    rests = {"patternProperties": "additionalProperties", "prefixItems": "items"}
    return waived | {(holder, rests[key]) for holder, key in waived if key in rests}


def mend(listed):
    """Corrects the source's mistakes, as the notices say that the import did."""
    for text, steps in listed:
        holder, key = steps[-1]
        if "is not required here" in text and steps[-2][1] == "properties":
            steps[-2][0].setdefault("required", []).append(key)
        elif found := re.search("no 'type', and is read as (.+)", text):
            holder[key]["type"] = found[1].split(" or ")


def _draw(strategy, count):
    frames = []

    @settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(frame):
        frames.append(frame)

    collect()
    return frames
