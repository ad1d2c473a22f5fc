"""The README's commands run, and print what it shows. test_install.py repeats them on installs."""

import sys
from pathlib import Path

from support.readme import Reader


def test_the_three_paths(tmp_path):
    reader = Reader(tmp_path, Path(sys.executable).parent)
    reader.write_a_spec()
    reader.build_an_sdk(install=False)
    reader.run_ci()
