"""The manual's Python examples run, and its links and the paths that it names lead somewhere."""

import re
import shutil
import subprocess

import pytest

from support.manual import blocks, running, serving
from support.specs import ROOT

MANUAL = sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("gateway/**/*.md")])
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", ROOT / "CHANGELOG.md", *MANUAL]
# These examples need a project, and each page has a test of its own that makes one.
ELSEWHERE = (
    "tutorial.md",
    "clients.md",
    "mock.md",
    "msgspec.md",
    "python.md",
    "strategies.md",
    "targets.md",
)
WITH_PYTHON = [page for page in MANUAL if blocks(page, "python") and page.name not in ELSEWHERE]


@pytest.mark.parametrize("page", WITH_PYTHON, ids=lambda page: page.name)
def test_python_examples_run(page, pytester, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    examples = "\n\n".join(blocks(page, "python"))
    # Importing runs a page's plain statements; this test shows that the import got to its end.
    pytester.makepyfile(test_page=f"{examples}\n\ndef test_imported(): pass")
    tests = len(re.findall(r"^(?:async )?def test_", examples, re.M))
    result = pytester.runpytest_subprocess("-p", "no:cacheprovider", timeout=120)
    result.assert_outcomes(passed=tests + 1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = (page.parent / (path or page.name)).resolve()
        assert target.exists(), path
        if anchor and target in PAGES:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{path}#{anchor}"


@pytest.mark.skipif(not shutil.which("curl"), reason="the walk-through needs curl")
def test_the_servers_walk_through_prints_what_the_page_shows(tmp_path):
    page = ROOT / "gateway" / "docs" / "server.md"
    serve, hold, play = blocks(page, "sh")
    (tmp_path / "clinic.py").write_text(blocks(page, "python")[0], "utf-8")

    with serving(serve, tmp_path) as (server, options), running(hold, **options) as agent:
        assert agent.stdout.readline() == "Ready\n"
        played = subprocess.run(["sh", "-ec", play], capture_output=True, timeout=60, **options)
        agent.terminate()
        assert agent.stdout.read() == ""
    assert (played.stdout, played.stderr) == (blocks(page, "text")[0], "")
    assert (played.returncode, server.returncode) == (0, 0)
