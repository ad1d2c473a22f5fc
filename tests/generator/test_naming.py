"""Names that real protocols have, and that a file system or Python would not take as they are."""

import json
from importlib import import_module
from pathlib import PureWindowsPath

import pytest
from hypothesis import given, settings

from support.specs import HEADER, import_package, load_text
from wiresmith.casing import snake_case
from wiresmith.errors import WiresmithError
from wiresmith.loader import load_sources
from wiresmith.output import writer
from wiresmith.targets.table import render


@pytest.mark.parametrize(
    ("type_", "file"),
    [
        ("chat:message", "chat~message.json"),
        ("NUL", "NUL_.json"),
        ("aux.on", "aux_.on.json"),
        ("com1", "com1_.json"),
        ("console.con", "console.con.json"),
    ],
)
def test_a_schema_s_file_can_stand_on_any_system(type_, file, tmp_path):
    spec = load_text(f"events: {{'{type_}': }}")
    writer.apply(writer.plan(tmp_path, render(spec, ["schema"])))
    assert [each.name for each in (tmp_path / "schema/events").iterdir()] == [file]


def test_fields_that_would_share_a_python_name_all_travel(tmp_path):
    spec = load_text(
        """
        protocol:
          name: feed
          version: 1
          envelopes:
            event: {"@type": {type: string}, _data: {type: integer}}
        events:
          reacted:
            fields:
              "+1": {type: integer, python_name: up}
              "-1": {type: integer, python_name: down}
              id: {type: string}
              _id: {type: string, python_name: row}
        """
    )
    wire = import_package(spec, tmp_path)
    data = {"+1": 3, "-1": 4, "id": "short", "_id": "long"}
    sent = {"type": "reacted", "@type": "Note", "_data": 7, "data": data}
    frame = wire.decode_event(sent, strict=True)
    assert (frame.type, frame.type_, frame.data_) == ("reacted", "Note", 7)
    expected = {"up": 3, "down": 4, "id": "short", "row": "long"}
    assert dict(frame.data) == expected
    assert json.loads(wire.encode(frame)) == sent

    @settings(max_examples=5)
    @given(import_module(f"{wire.__name__}.strategies").events())
    def round_trip(drawn):
        assert json.loads(wire.encode(wire.decode_event(drawn))) == drawn

    round_trip()


def docs_of(file):
    text = f"{HEADER}events: {{ping: {{fields: {{n: integer}}}}}}\n"
    return render(load_sources({file: text.encode()}, "spec"), ["docs"])["docs"]


def test_a_page_keeps_its_accents_and_vowels():
    assert docs_of("cafe\u0301.yaml") == docs_of("caf\u00e9.yaml")
    assert "हिंदी.md" in docs_of("हिंदी.yaml")


def test_a_file_name_that_is_not_utf8_is_named():
    with pytest.raises(WiresmithError, match=r"caf.*\.yaml.* is not UTF-8; rename"):
        docs_of("caf\udce9.yaml")


@pytest.mark.parametrize("file", ["aux", "NUL", "com1", "lpt²", "con/prn", "a/aux/b", 'a<b>:"|?*'])
def test_windows_can_hold_every_path(file):
    sources = {"protocol.yaml": HEADER.encode(), f"{file}.yaml": b"events: {a: {fields: {}}}"}
    outputs = render(load_sources(sources, "spec"), ["python", "docs", "schema", "typescript"])
    names = {name for files in outputs.values() for path in files for name in path.split("/")}
    assert not [each for each in names if PureWindowsPath(each).is_reserved()]
    assert not set("".join(names)) & set('<>:"|?*\\')


def test_a_package_that_windows_cannot_hold_is_refused():
    with pytest.raises(WiresmithError, match="cannot be a folder on Windows"):
        render(load_text("protocol: {name: a, version: 1, package: aux}"), ["python"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("userIDs", "user_ids"),
        ("URLsByHost", "urls_by_host"),
        ("allowedAPIs", "allowed_apis"),
        ("numCPUs_max", "num_cpus_max"),
        ("medianRTTMs", "median_rtt_ms"),
        ("UIIsReady", "ui_is_ready"),
        ("HTTPUser", "http_user"),
        ("sendAs", "send_as"),
    ],
)
def test_an_acronym_keeps_its_plural(name, expected):
    assert snake_case(name) == expected
