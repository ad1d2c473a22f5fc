"""Each rule's examples give its rows of the manual, and its advice passes the gate."""

import shutil

import pytest

from support.repositories import breaking, write
from support.rule_examples import EXAMPLES, MANUAL, cases, variants, with_table
from support.specs import load_text
from wiresmith.breaking import Rule, compare
from wiresmith.breaking.report.policy import Policy


def test_every_example_is_of_a_rule():
    assert {each.stem for each in EXAMPLES.iterdir()} == {rule.id for rule in Rule}


@pytest.mark.parametrize("rule", Rule, ids=lambda rule: rule.id)
def test_the_examples_show_their_rule(rule):
    assert all(case.strict or case.tolerant for case in cases(rule))
    found = [each for case in cases(rule) for each in case.strict + case.tolerant]
    assert any(each.breaks or each.breaks_code for each in found) == bool(rule.advice)


def test_the_table_in_the_manual_is_what_the_examples_show():
    manual = MANUAL.read_text("utf-8")
    assert manual == with_table(manual), "run `make rule-table`"


@pytest.mark.parametrize("rule", [each for each in Rule if each.advice], ids=lambda rule: rule.id)
def test_the_advice_passes_the_gate(rule, tmp_path):
    for number, (_, example) in enumerate(variants(rule)):
        old, steps = example["old"], example.get("followed")
        accept = example.get("accept")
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
