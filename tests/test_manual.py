"""The README and the manual: their Python examples run, and their links lead somewhere."""

import re

import pytest

from support.specs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, pytester):
    examples = "\n\n".join(blocks(page, "python"))
    # Importing runs a page's plain statements; this test shows that the import got to its end.
    pytester.makepyfile(test_page=f"{examples}\n\ndef test_imported(): pass")
    tests = len(re.findall(r"^def test_", examples, re.M))
    pytester.runpytest_subprocess("-p", "no:cacheprovider").assert_outcomes(passed=tests + 1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
