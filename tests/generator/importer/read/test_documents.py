import json
import os

import pytest

from support.documents import opened
from wiresmith.errors import SpecError
from wiresmith.importer.read.documents import DocumentError, Notices, open_document, read_file

TARGETS = {
    "$id": "https://example.com/schemas/api.json",
    "$defs": {
        "a/b~": {"const": "escaped"},
        "a b": {"const": "spaced"},
        "list": [0, {"const": "second"}],
        "anchored": {"$anchor": "here", "const": "anchor"},
        "old": {"$id": "#old", "const": "old anchor"},
        "inner": {
            "$id": "urn:example:inner",
            "$defs": {"a b": {"const": "inner"}, "own": {"$ref": "#/$defs/a b"}},
            "outer": {"$ref": "#/$defs/anchored"},
        },
    },
}
OTHERS = {"parts/a.yaml": "x: {$ref: '../b.json'}", "b.json": {"const": "file"}}


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("#/$defs/a~1b~0", "escaped"),
        ("#/$defs/a/b~0", "escaped"),
        ("#/%24defs/a%20b", "spaced"),
        ("#/$defs/list/1", "second"),
        ("#here", "anchor"),
        ("#old", "old anchor"),
        ("urn:example:inner#/$defs/own", "inner"),
        ("#/$defs/inner/outer", "anchor"),
        ("https://example.com/schemas/api.json#here", "anchor"),
        ("https://example.com/schemas/b.json", "file"),
        ("./parts/a.yaml#/x", "file"),
    ],
)
def test_a_reference_is_followed(reference, expected):
    root = opened({**TARGETS, "start": {"$ref": reference}}, others=OTHERS)
    assert root["start"].followed()["const"].value == expected


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("'#/none'", "points at nothing"),
        ("'#/start'", "circle"),
        ("#/start", "quote one that starts with '#'"),
        ("none.json", "cannot read 'none.json': No such file"),
        ("https://example.invalid/a.json", "not fetched"),
        ("'http://[a'", "not fetched"),
        ("a%00.json", "cannot read"),
    ],
)
def test_a_bad_reference_is_located(reference, words):
    with pytest.raises(DocumentError, match=f"api.yaml:2:3: .*{words}"):
        opened(f"start:\n  $ref: {reference}")["start"].followed()


def test_only_the_projects_visible_documents_are_read(tmp_path, monkeypatch):
    project = tmp_path / "project"
    for name in ("outside.json", "project/.hidden/a.json", "project/a.txt", "project/fine.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("{}")
    (project / "api").mkdir()
    (project / "link.json").symlink_to(tmp_path / "outside.json")
    os.mkfifo(project / "pipe.json")
    refused = [
        "../../outside.json",
        "../.hidden/a.json",
        "../a.txt",
        "../link.json",
        "../pipe.json",
    ]
    refused += [str(tmp_path / "outside.json"), (tmp_path / "outside.json").as_uri()]
    references = [{"$ref": each} for each in ("../fine.json", *refused)]
    (project / "api/api.json").write_text(json.dumps(references))
    monkeypatch.chdir(project)
    asked = []
    root = open_document(
        "api/api.json", lambda path: asked.append(path) or read_file(path), Notices(), [project]
    )
    fine, *others = root
    assert fine.followed().file == "fine.json"
    for each in others:
        with pytest.raises(SpecError, match=r"outside the document|is not f|only to|regular file"):
            each.followed()
    assert asked == ["api/api.json", "fine.json"]


def test_a_notice_is_kept_once():
    root, notices = opened("a: 1\nb: 2"), Notices()
    for key in "bab":
        notices.widened(root[key], "text")
    assert [each.problem.position.line for each in notices] == [2, 1]
