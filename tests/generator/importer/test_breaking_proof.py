"""Change one thing in a document: `breaking` fails if that breaks a frame, and not for a note."""

import json
from pathlib import Path
from random import Random

import pytest

from support.import_proof import WRITTEN, imported, prove
from support.source_changes import Version, changes, on_purpose, witnesses
from support.source_connections import CONNECTED, Deliveries, change_delivery, change_delivery_note
from support.source_documents import random_document
from support.source_edits import change_keyword, change_note, respell
from support.source_schemas import read_document

DOCUMENTS = Path(__file__).parent / "documents"
RANDOM = [f"random {n}" for n in range(3)]
EFFORTS = pytest.mark.parametrize("effort", [1, pytest.param(8, marks=pytest.mark.slow)])


def version_of(name):
    if name in CONNECTED:
        return Deliveries(CONNECTED[name], {})
    if name in WRITTEN:
        return Version(read_document(DOCUMENTS / name), WRITTEN[name])
    return Version(*random_document(Random(name)))


def unseen_breaks(made, random):
    for change in (each for each in made if each.passes):
        for direction, frame in witnesses(change, random):
            if not on_purpose(change, direction, frame):
                yield f"{change}, though it breaks the {direction} {frame}"
                break


@EFFORTS
@pytest.mark.parametrize("name", [*WRITTEN, *RANDOM, *CONNECTED])
def test_a_change_that_breaks_a_frame_does_not_pass(name, effort):
    random = Random(name)
    edit, rounds = (change_delivery, 30) if name in CONNECTED else (change_keyword, 16)
    made = list(changes(version_of(name), edit, random, rounds * effort))
    assert list(unseen_breaks(made, random)) == []
    assert len(made) >= rounds * effort / 2


@EFFORTS
@pytest.mark.parametrize("name", [*WRITTEN, *RANDOM, *CONNECTED])
def test_notes_and_spelling_break_nobody(name, effort):
    random, version = Random(name), version_of(name)
    edits = [change_delivery_note] * 2 if name in CONNECTED else [change_note, respell]
    made = [
        change
        for edit in edits
        for change in changes(version, edit, random, 4 * effort, may_be_refused=False)
    ]
    assert [str(each) for each in made if not each.passes] == []
    assert made


@pytest.mark.slow
def test_a_notice_explains_each_drawn_frame_that_the_source_refuses(tmp_path):
    file, explained = tmp_path / "api.json", 0
    for seed in range(64):
        document, options = random_document(Random(seed))
        file.write_text(json.dumps(document, indent=1), "utf-8")
        proof = prove(file, imported(file, **options), tmp_path, each=6, **options)
        assert (proof.gained, proof.lost) == ([], []), json.dumps(document)
        explained += proof.counts["widened"]
    assert explained


@pytest.mark.slow
@pytest.mark.parametrize("name", ["auction.asyncapi3.yaml", "broker"])
def test_the_proof_notices_a_gate_that_skips_what_is_not_carried(name):
    random = Random(0)
    edit = change_delivery if name in CONNECTED else change_keyword
    made = changes(version_of(name), edit, random, 200, mark=lambda done: done.spec)
    assert any(unseen_breaks(made, random))
