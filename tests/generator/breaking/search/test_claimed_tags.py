"""A tolerant reader passes over no frame whose tag one of its whole frames lists."""

import pytest

from support.specs import load_text
from wiresmith.breaking import compare

SPEC = """
protocol: {name: demo, version: 1.0.0, readers: tolerant, frames: {flat: true}}
events: {beat: {fields: {}}, status: {frame: Status}MORE}
shapes:
  Status: {fields: {type: {const: status}, id: integer}}
"""


@pytest.mark.parametrize(("tag", "breaks"), [("status", True), ("other", False)])
def test_a_new_whole_frame_breaks_readers_that_know_its_tag(tag, breaks):
    old = load_text(SPEC.replace("MORE", ""))
    shape = f"  Later: {{fields: {{type: {{const: {tag}}}, why: string}}}}\n"
    new = load_text(SPEC.replace("MORE", ", later: {frame: Later}") + shape)
    assert any("readers" in each.breaks for each in compare(old, new)) == breaks
