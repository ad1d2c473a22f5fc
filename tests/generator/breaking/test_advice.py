"""Each rule's example, in `rules/NAME.yaml`, and its advice put through the gate.

`old` and `new` are two specs that show the rule. `followed` lists the specs that come after `old`
if the advice is taken, and `accept` names the one rule whose breaks the advice says to accept.
The key `MESSAGES` is tried as `events` and as `commands`, each with both kinds of readers.
"""

import json
import shutil
from itertools import product
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from support.repositories import breaking, write
from support.specs import load_text
from wiresmith.breaking import Rule, compare
from wiresmith.breaking.report.policy import Policy

EXAMPLES = Path(__file__).parent / "rules"


def variants(rule):
    text = (EXAMPLES / f"{rule.id}.yaml").read_text("utf-8")
    directions = ["events", "commands"] if "MESSAGES" in text else [""]
    for direction, readers in product(directions, ["strict", "tolerant"]):
        example = YAML(typ="safe").load(text.replace("MESSAGES", direction))
        specs = [example["old"], example["new"], *example.get("followed", ())]
        header = {"name": "demo", "version": "1.0.0", "readers": readers}
        texts = [json.dumps(s | {"protocol": header | s.get("protocol", {})}) for s in specs]
        yield [each.replace('"protocol":', "protocol:") for each in texts], example.get("accept")


def test_every_example_is_of_a_rule():
    assert {each.stem for each in EXAMPLES.iterdir()} == {rule.id for rule in Rule}


@pytest.mark.parametrize("rule", Rule, ids=lambda rule: rule.id)
def test_the_example_shows_its_rule(rule, monkeypatch):
    monkeypatch.setattr("wiresmith.breaking.search.automata.MAX_STEPS", 100_000)
    if rule is Rule.FRAME_REFUSED:
        monkeypatch.setattr("wiresmith.breaking.diff.walk.Walk.changes", lambda walk: iter(()))
    pairs = [map(load_text, texts[:2]) for texts, _ in variants(rule)]
    found = [each for pair in pairs for each in compare(*pair) if each.rule is rule]
    assert found
    assert any(each.breaks or each.breaks_code for each in found) == bool(rule.advice)


@pytest.mark.parametrize("rule", [each for each in Rule if each.advice], ids=lambda rule: rule.id)
def test_the_advice_passes_the_gate(rule, tmp_path):
    for number, ((old, _, *steps), accept) in enumerate(variants(rule)):
        assert steps and (not accept or "accept" in rule.advice)
        folder = tmp_path / str(number)
        write(folder / "spec" / "wire.yaml", old)
        for index, step in enumerate(steps):
            shutil.copytree(folder / "spec", folder / f"v{index}")
            write(folder / "spec" / "wire.yaml", step)
            findings = compare(load_text([old, *steps][index]), load_text(step))
            if failing := {each.rule.id for each in findings if Policy().fails(each)}:
                assert failing == {accept}
                breaking(folder, "--against", f"v{index}", "--accept", "Readers are upgraded")
            assert breaking(folder, "--against", f"v{index}").status == 0
            if rule in (Rule.SHAPE_RENAMED, Rule.CODE_NAME_GONE):
                assert not any(each.breaks_code for each in findings)


@pytest.mark.parametrize(
    "rule", [Rule.FIELD_REMOVED, Rule.MESSAGE_REMOVED, Rule.ENUM_VALUE_REMOVED]
)
def test_the_advice_for_a_removal_mentions_reserved(rule):
    assert "`reserved`" in rule.advice
