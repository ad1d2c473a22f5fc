"""Runs the examples of each breaking-change rule. As a program, it rewrites the manual's table.

`rules/ID.yaml` holds:

- `change`, `old` and `new`: a row of the table, and two specs that show it.
- `also`: more rows, each with a `change` and whichever of `old` and `new` differs.
- `followed`: the specs that come after `old` if the advice is taken.
- `accept`: the one rule whose breaks the advice says to accept.

The key `MESSAGES` is tried as `events` and as `commands`, each with both kinds of readers.
"""

import json
import re
from contextlib import nullcontext
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

from ruamel.yaml import YAML

from wiresmith.breaking import Rule, compare

from .specs import ROOT, load_text

EXAMPLES = ROOT / "tests" / "generator" / "breaking" / "rules"
MANUAL = ROOT / "docs" / "breaking-reference.md"

# No known change escapes the walk, and the real limit of steps takes seconds to reach.
_PATCHES = {
    Rule.FRAME_REFUSED: ("wiresmith.breaking.diff.walk.Walk.changes", lambda walk: iter(())),
    Rule.UNDECIDED: ("wiresmith.breaking.search.automata.MAX_STEPS", 100_000),
}


class Case(NamedTuple):
    """A row of the table, and the rule's findings for it with each kind of readers."""

    change: str
    strict: list
    tolerant: list


def variants(rule):
    """(readers, example), for each direction and kind of readers. The specs are YAML text."""
    text = (EXAMPLES / f"{rule.id}.yaml").read_text("utf-8")
    for direction in ["events", "commands"] if "MESSAGES" in text else [""]:
        example = YAML(typ="safe").load(text.replace("MESSAGES", direction))
        for readers in ("strict", "tolerant"):
            yield readers, _with_texts(example, readers)


def _with_texts(example, readers):
    def text(spec):
        header = {"name": "demo", "version": "1.0.0", "readers": readers}
        whole = spec | {"protocol": header | spec.get("protocol", {})}
        return json.dumps(whole).replace('"protocol":', "protocol:")

    return example | {
        **{key: text(example[key]) for key in ("old", "new") if key in example},
        "followed": [text(each) for each in example.get("followed", ())],
        "also": [_with_texts(each, readers) for each in example.get("also", ())],
    }


@cache
def cases(rule):
    found = {}
    with patch(*_PATCHES[rule]) if rule in _PATCHES else nullcontext():
        for readers, example in variants(rule):
            for row in (example | each for each in [{}, *example["also"]]):
                case = found.setdefault(row["change"], Case(row["change"], [], []))
                findings = compare(load_text(row["old"]), load_text(row["new"]))
                getattr(case, readers).extend(each for each in findings if each.rule is rule)
    return list(found.values())


def _cell(case, *parties):
    words = []
    for party in parties:
        strict, tolerant = ([f for f in each if party in f.breaks] for each in case[1:])
        assert strict or not tolerant, "the table has no mark for only tolerant readers"
        if strict:
            shown = any(party in each.witnesses for each in strict)
            words.append(party + ("" if tolerant else r"\*") + ("" if shown else "†"))
    return ", ".join(words)


def with_table(manual):
    rows = (
        f"| `{rule.id}` | {case.change} | {_cell(case, 'readers', 'logs', 'senders')} |"
        for rule in Rule
        for case in cases(rule)
    )
    table = "".join(" ".join(row.split()) + "\n" for row in rows)
    [old] = re.findall(r"^\| Rule \|.*\n.*\n((?:\|.*\n)+)", manual, re.M)
    return manual.replace(old, table)


if __name__ == "__main__":
    MANUAL.write_text(with_table(MANUAL.read_text("utf-8")), "utf-8")
