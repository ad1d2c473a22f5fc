"""Whatever the cache holds, the bytes are those of a cold run."""

import shutil

import black
import pytest

from support.specs import load_text
from wiresmith import worker
from wiresmith.output import cache
from wiresmith.targets.python import emit


def spec(limit=1):
    return load_text(
        f"events: {{a: {{fields: {{n: {{type: integer, minimum: {limit}}}}}}}}}",
        other="shapes: {Other: {fields: {s: {type: string}}}}",
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WIRESMITH_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "steps"


def cold(spec, folder):
    shutil.rmtree(folder)
    return emit(spec)


def test_a_second_run_calls_neither_tool(folder, monkeypatch):
    first = emit(spec())
    monkeypatch.delattr(black, "format_str")
    monkeypatch.setattr(worker, "write_models", lambda _: pytest.fail("written again"))
    assert emit(spec()) == first


def test_a_changed_spec(folder):
    before = emit(spec(1))
    assert before != emit(spec(2)) == cold(spec(2), folder)


def test_a_changed_template(folder, tmp_path, monkeypatch):
    before = emit(spec())
    templates = shutil.copytree(worker.TEMPLATES, tmp_path / "templates")
    template = templates / "pydantic_v2" / "BaseModel.jinja2"
    template.write_text(template.read_text().replace("}):", "}):  # edited"))
    monkeypatch.setattr(worker, "TEMPLATES", templates)
    assert before != emit(spec()) == cold(spec(), folder)


@pytest.mark.parametrize("tool", ["black", "datamodel-code-generator"])
def test_another_version_of_a_tool(folder, monkeypatch, tool):
    before = emit(spec())
    version, generate, format_str = cache.tool_version, worker.write_models, black.format_str
    monkeypatch.setattr(
        cache, "tool_version", lambda name: "next" if name == tool else version(name)
    )
    if tool == "black":
        monkeypatch.setattr(black, "format_str", lambda *a, **k: "# next\n" + format_str(*a, **k))
    else:
        monkeypatch.setattr(worker, "write_models", lambda *a: generate(*a).replace("ge=", "gt="))
    assert before != emit(spec()) == cold(spec(), folder)


def swap(entries):
    contents = [entry.read_bytes() for entry in entries]
    for entry, content in zip(entries, contents[1:] + contents[:1], strict=True):
        entry.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [
        swap,
        lambda entries: [each.write_bytes(each.read_bytes()[:-20]) for each in entries],
        lambda entries: [each.write_bytes(b"\xff\x00") for each in entries],
        lambda entries: [(each.unlink(), each.mkdir()) for each in entries],
        lambda entries: (shutil.rmtree(entries[0].parent), entries[0].parent.write_text("")),
    ],
    ids=["swapped", "cut short", "garbage", "folders", "a file in the folder's place"],
)
def test_a_damaged_cache_does_no_harm(folder, damage):
    before = emit(spec())
    damage(sorted(folder.iterdir()))
    assert emit(spec()) == before


def test_it_is_trimmed_and_spares_other_files(folder, monkeypatch):
    for question in "abcde":
        cache.store("black", question, "answer")
    (folder / "notes.txt").write_text("mine")
    monkeypatch.setattr(cache, "MAX_ENTRIES", 2)
    cache._evict.cache_clear()
    cache.store("black", "f", "answer")
    assert len([*folder.iterdir()]) == 3 and (folder / "notes.txt").exists()
