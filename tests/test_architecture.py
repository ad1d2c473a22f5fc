"""The architecture page matches the code."""

import re

from support.specs import ROOT

PAGES = [ROOT / "docs/architecture.md", ROOT / "gateway/docs/internals.md"]
NAMED = [name for page in PAGES for name in re.findall(r"`([^`\n]+)`", page.read_text("utf-8"))]
SOURCES = [ROOT / "generator", ROOT / "gateway"]


def test_each_path_that_it_names_exists():
    paths = [name for name in NAMED if re.search(r"/|\.(py|json|toml)$", name)]
    missing = [p for p in paths if not any((base / p).exists() for base in (ROOT, *SOURCES))]
    assert paths and missing == []


def test_it_names_each_top_level_package_and_the_make_targets_that_exist():
    packages = {f"{each.parent.name}/" for base in SOURCES for each in base.glob("*/__init__.py")}
    assert packages - set(NAMED) == set()
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.M)
    assert {name.split()[1] for name in NAMED if name.startswith("make ")} <= set(targets)
