import pytest

from support.specs import HEADER
from wiresmith.errors import SpecError, WiresmithError
from wiresmith.loader import load_sources, load_spec, read_sources

CLEAN = HEADER + "doc: |\n  Café\n\n  olé\nshapes:\n  A: {type: string, doc: Año}\n"


def pages(content, **others):
    sources = {"a.yaml": content, **{f"{name}.yml": body for name, body in others.items()}}
    return load_sources(sources, "spec").pages


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN + "---\n",
        CLEAN + "events:\ncommands: {}\n",
    ],
)
def test_a_file_as_people_save_it(text):
    assert pages(text.encode()) == pages(CLEAN.encode())


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"# later\n", b"---\n", b"events:\n"])
def test_a_file_without_content_gives_no_page(content):
    assert pages(CLEAN.encode(), empty=content) == pages(CLEAN.encode())


@pytest.mark.parametrize(
    ("encoding", "place"), [("cp1252", "3:6"), ("utf-16", "1:1"), ("utf-16-be", "3:")]
)
def test_another_encoding_is_named(encoding, place):
    with pytest.raises(SpecError, match=rf"^spec/a.yaml:{place}.*save the file as UTF-8$"):
        pages(CLEAN.encode(encoding))


def test_sizes_are_bounded():
    large = b" " * (16 * 2**20 + 1)
    with pytest.raises(WiresmithError, match="32 MiB"):
        pages(large, more=large)
    with pytest.raises(SpecError, match="16 MiB"):
        pages(large)


def test_which_files_are_read(tmp_path):
    spec = tmp_path / "spec"
    for name in ("spec/a.yaml", "spec/b/c.yml", "spec/.git/d.yaml", "spec/e.md", "far/f.yaml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (spec / ".#a.yaml").symlink_to("nowhere")
    (spec / "linked").symlink_to(tmp_path / "far")
    (spec / "loop").symlink_to(spec)
    assert list(read_sources(spec)) == ["a.yaml", "b/c.yml", "linked/f.yaml"]


def test_running_inside_the_spec_folder_gets_a_hint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(WiresmithError, match="run this one level up"):
        load_spec(tmp_path.relative_to(tmp_path.parent))


def test_a_folder_that_is_no_spec(tmp_path):
    with pytest.raises(WiresmithError, match="does not exist"):
        load_spec(tmp_path / "missing")
    with pytest.raises(WiresmithError, match=r"holds no \.yaml"):
        load_spec(tmp_path)
    (tmp_path / "a.yaml").symlink_to("nowhere")
    with pytest.raises(WiresmithError, match="cannot read"):
        load_spec(tmp_path)
