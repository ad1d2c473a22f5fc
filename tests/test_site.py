"""The docs build into a site that is whole, searchable and keeps a spec's text as text."""

import json
import re
import shlex
import subprocess
import sys
from base64 import b64encode
from hashlib import sha384
from html.parser import HTMLParser
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from markdown_it import MarkdownIt

from support.node import MODULES, needs
from support.specs import HEADER, ROOT, pinecall_spec
from wiresmith.commands.cli import main
from wiresmith.errors import WiresmithError
from wiresmith.loader import load_sources
from wiresmith.targets.docs import website
from wiresmith.targets.table import render
from wiresmith.targets.target import Package

TEXT = '</title><script>bad()</script> &lt;/title&gt; "><img src=bad> :smile: {#bad} $x$ \\'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def values(self, *names):
        return [attrs[name] for _, attrs in self.tags for name in names if attrs.get(name)]


def hostile_spec():
    files = ["README", "404", "search", "templates/a", "assets/b", "<i>/my (1) #", "ñ", "deep/c"]
    sources = {"wire.yaml": HEADER.encode()}
    for n, file in enumerate(files):
        fields = {TEXT: {"type": f"C{(n + 1) % len(files)}[]", "doc": TEXT}}
        command = {"doc": TEXT, "fields": fields, "refusals": {TEXT: TEXT}}
        body = {"title": TEXT, "doc": TEXT, "commands": {f"c{n}": command}}
        sources[f"{file}.yaml"] = json.dumps(body).encode()
    return load_sources(sources, "spec")


@pytest.fixture(scope="module")
def pinecall():
    return website.build(pinecall_spec())


@pytest.fixture(scope="module")
def hostile():
    return website.build(hostile_spec(), mermaid="var mermaid")


@pytest.mark.parametrize("name", ["pinecall", "hostile"])
def test_every_link_resolves_and_no_page_names_a_file_of_another_host(name, request):
    site = request.getfixturevalue(name)
    pages = {path: Page(text) for path, text in site.items() if path.endswith("index.html")}
    ids = {path: page.values("id") for path, page in pages.items()}
    reached = set()
    for path, page in pages.items():
        for tag, attrs in page.tags:
            url = urlsplit(urljoin(f"/{path}", attrs.get("href") or attrs.get("src")))
            if url.netloc:
                assert tag == "a"
                continue
            target = unquote(re.sub("/$", "/index.html", url.path))[1:]
            assert target in site
            if url.fragment:
                assert ids[target].count(unquote(url.fragment)) == 1
            if target != path:
                reached.add(target)
    assert reached >= set(pages)


def test_no_page_counts_on_being_at_its_hosts_root(pinecall):
    for path, text in pinecall.items():
        if path.endswith(".html"):
            assert not [each for each in Page(text).values("href", "src") if each[0] == "/"], path


def test_search_and_navigation_know_messages_and_titles(pinecall):
    found = {item["location"]: item for item in json.loads(pinecall["search.json"])["items"]}
    assert "call.claim" in found["codes/#command.call.claim"]["title"]
    assert found["calls/#event.call.started"]["path"] == ["A call's life"]
    assert "call_id required" in re.sub("<.*?>", "", found["tools/#event.tool.call"]["text"])
    assert "flowchart" in pinecall["index.html"]
    assert "flowchart" not in pinecall["search.json"]


@needs("minisearch")
def test_the_site_carries_the_published_search_library_and_its_licence(pinecall, tmp_path):
    command = ["make", "--silent", "search-library", f"MINISEARCH={tmp_path}"]
    subprocess.run(command, cwd=ROOT, check=True)
    for name in ("minisearch.min.js", "LICENSE.txt"):
        assert pinecall[f"assets/minisearch/{name}"] == (tmp_path / name).read_text("utf-8")


@needs("mermaid")
def test_another_host_may_serve_only_the_mermaid_that_is_tested(pinecall, hostile):
    def meta(site):
        return next(a for _, a in Page(site["index.html"]).tags if a.get("name") == "mermaid")

    version = json.loads((MODULES / "mermaid/package.json").read_bytes())["version"]
    digest = sha384((MODULES / "mermaid/dist/mermaid.min.js").read_bytes()).digest()
    assert f"/mermaid@{version}/" in meta(pinecall)["content"]
    assert meta(pinecall)["data-integrity"] == f"sha384-{b64encode(digest).decode()}"
    assert not meta(hostile)["data-integrity"]


def test_a_file_that_holds_only_the_protocol_has_no_page(hostile):
    assert "wire/index.html" not in hostile
    assert not [each for each in Page(hostile["index.html"]).values("href") if "wire/" in each]


def test_the_guides_have_tabs_that_lead_to_one_page_on_the_clients(pinecall):
    def labels(path):
        return re.findall(r'<label for="__tabbed_\w+">(\w+)', pinecall[path])

    assert labels("quickstart/index.html")[:2] == ["Python", "TypeScript"]
    assert labels("reconnecting/index.html")[:3] == ["JSON", "Python", "TypeScript"]
    assert "../clients/" in Page(pinecall["reconnecting/index.html"]).values("href")
    shown = re.sub("<.*?>", "", pinecall["clients/index.html"])
    assert all(each in shown for each in ("pip install", "npm install", "Client.connect("))


def test_the_guides_name_killed_and_lead_to_the_lifecycle(pinecall):
    assert "<code>killed</code>" in pinecall["reconnecting/index.html"]
    links = Page(pinecall["calls/index.html"]).values("href")
    assert "/#order" in [urljoin("/calls/", each) for each in links]


def test_hostile_text_stays_text(hostile):
    for path, text in hostile.items():
        if path.endswith(".html"):
            assert "<script>bad" not in text and "<i>" not in text
            assert "bad" not in Page(text).values("src", "id")
    assert ":smile: &#123;#bad} $x$" in hostile["search/index.html"]


def test_the_site_offers_the_schemas_that_generate_writes(pinecall):
    offered = {a["href"] for _, a in Page(pinecall["index.html"]).tags if "download" in a}
    assert {urljoin("/", href) for href in offered} == {
        "/schema/command.json",
        "/schema/event.json",
        "/asyncapi/asyncapi.json",
    }
    for folder in ("schema", "asyncapi"):
        for file in (ROOT / "generated" / folder).rglob("*.json"):
            path = file.relative_to(ROOT / "generated").as_posix()
            assert pinecall[path] == file.read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("link", ["gone.md", "#gone"])
def test_a_broken_link_fails_the_build(link, monkeypatch):
    spec = load_sources({"wire.yaml": HEADER.encode()}, "spec")
    pages = website.emit(spec)
    monkeypatch.setattr(website, "emit", lambda *_, **__: {**pages, "README.md": f"[a]({link})"})
    with pytest.raises(WiresmithError, match="does not exist"):
        website.build(spec)


@pytest.mark.slow
def test_the_manuals_command_builds_a_site_and_keeps_other_files(tmp_path):
    manual = (ROOT / "docs" / "site.md").read_text("utf-8")
    command = shlex.split(re.search("^(wiresmith site.*)", manual, re.M)[1], comments=True)

    def run(*more):
        argv = [sys.executable, "-m", *command, *more]
        return subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True)

    site = tmp_path / "build" / "site"
    site.mkdir(parents=True)
    (site / "CNAME").touch()
    (tmp_path / "spec").mkdir()
    (tmp_path / "spec" / "wire.yaml").write_text(HEADER)
    assert run().returncode == 0
    assert {"CNAME", "index.html", ".gitignore"} <= {file.name for file in site.iterdir()}
    assert {file.name for file in tmp_path.iterdir()} == {"build", "spec"}

    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / ".wiresmith-files").touch()
    refused = run("--out", "docs")
    assert refused.returncode == 2 and "other generated files" in refused.stderr


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "spec").mkdir()
    (tmp_path / "spec" / "wire.yaml").write_text(HEADER)
    manual = (ROOT / "docs" / "site.md").read_text("utf-8")
    (tmp_path / "wiresmith.toml").write_text(re.search("(?s)```toml\n(.*?)```", manual)[1])
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_manuals_settings_give_a_logo_and_a_plain_link(project):
    logo = b'\xef\xbb\xbf<?xml version="1.0"?>\r\n<svg\r\nxmlns="http://www.w3.org/2000/svg"/>\r\n'
    (project / "logo.svg").write_bytes(logo)
    assert main(["site"]) == main(["generate", "--only", "docs"]) == 0
    site, address = project / "build" / "site", "https://example.com/acme/library"
    assert (
        b"data:image/svg+xml;base64," + b64encode(logo) in (site / "assets/site.css").read_bytes()
    )
    page = Page((site / "index.html").read_text("utf-8"))
    assert address in page.values("href")
    # The theme's script asks the repository's host about each link that is so marked.
    assert "source" not in page.values("data-md-component")
    assert f"({address})" in (project / "generated" / "docs" / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "must be PNG"), (b"<svg />", "xmlns"), (b"\x89PNG" + bytes(2**20), "limit of 1 MiB")],
    ids=["empty", "no namespace", "large"],
)
def test_a_logo_that_would_not_show_is_refused(project, capsys, content, message):
    (project / "logo.svg").write_bytes(content)
    assert main(["site"]) == 2
    assert re.search(f"logo.svg: the logo .*{message}", capsys.readouterr().err)
    assert not (project / "build" / "site" / "index.html").exists()


def test_the_repositorys_address_stays_one_link():
    address = f"https://example.com/a)\n\n'`{{{{ 1 }}}}[é]?&copy;{TEXT}"
    spec, package = (
        load_sources({"wire.yaml": HEADER.encode()}, "spec"),
        Package(repository=address),
    )
    overview = render(spec, ["docs"], {"docs": package})["docs"]["README.md"]
    home = website.build(spec, packages={"docs": package})["index.html"]
    for text in (home, MarkdownIt().render(overview)):
        links = {each for each in Page(text).values("href") if "example.com" in each}
        assert [unquote(each) for each in links] == [address]
        assert "<script>bad" not in text and "bad" not in Page(text).values("src")
