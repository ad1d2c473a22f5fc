"""The tutorial runs, and prints what it shows. test_install.py repeats it with pip's steps."""

import sys
from pathlib import Path

import pytest

from support.tutorial import Reader


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    reader = Reader(tmp_path, Path(sys.executable).parent)
    reader.follow(installs=False)
    page = reader.project / "build/site/renewals/index.html"
    assert "loan.renew" in page.read_text("utf-8")
    reader.run("wiresmith breaking --check-version")
