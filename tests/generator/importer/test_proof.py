"""Imports keep the wire: of documents written for these tests, and of what packages export."""

import json
from pathlib import Path
from types import SimpleNamespace
from typing import Literal, Union

import pytest
from pydantic import TypeAdapter, create_model

from support.import_proof import WRITTEN, imported, prove
from wiresmith.loader import load_sources

DOCUMENTS = Path(__file__).parent / "documents"
LIFTS = DOCUMENTS / "lifts.asyncapi2.yaml"


def assert_proved(file, folder, each, **options):
    proof = prove(file, imported(file, **options), folder, each=each, **options)
    assert proof.gained == []
    assert proof.lost == []
    assert min(proof.counts["drawn"] - proof.counts["widened"], proof.counts["accepted"]) >= each


@pytest.mark.parametrize("name", WRITTEN)
def test_a_document_keeps_its_wire(name, tmp_path):
    assert_proved(DOCUMENTS / name, tmp_path, 15, **WRITTEN[name])


def ag_ui_events():
    from ag_ui.core import Event

    return Event


def mcp_notifications():
    from mcp_types import ServerNotification

    return ServerNotification


def mcp_requests():
    from mcp_types import ClientRequest

    return ClientRequest


def pinecall_commands():
    from pinecall.wire.commands import COMMANDS

    frames = [
        create_model(f"{data.__name__}Frame", type=(Literal[type_], ...), data=(data, ...))
        for type_, data in COMMANDS.items()
    ]
    return Union[*frames]


@pytest.mark.slow
@pytest.mark.parametrize(
    "union", [mcp_notifications, mcp_requests, ag_ui_events, pinecall_commands]
)
def test_a_packages_export_keeps_its_wire(union, tmp_path):
    file = tmp_path / "exported.json"
    file.write_text(json.dumps(TypeAdapter(union()).json_schema(), indent=1), "utf-8")
    assert_proved(file, tmp_path, 5, events=["#"])


@pytest.mark.parametrize(
    ("before", "after", "fault"),
    [("maximum: 40", "maximum: 4000", "gained"), ("maximum: 40", "maximum: 39", "lost")],
)
def test_the_proof_notices_a_changed_limit(before, after, fault, tmp_path):
    done = imported(LIFTS)
    files = {name: text.replace(before, after).encode() for name, text in done.files.items()}
    proof = prove(
        LIFTS, SimpleNamespace(spec=load_sources(files, "spec"), notices=done.notices), tmp_path
    )
    assert getattr(proof, fault)


def test_the_proof_notices_a_widening_that_is_not_listed(tmp_path):
    proof = prove(LIFTS, SimpleNamespace(spec=imported(LIFTS).spec, notices=()), tmp_path, each=15)
    assert {"stops" in frame for _, frame in proof.gained} == {True}
