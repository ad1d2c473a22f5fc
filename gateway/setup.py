"""Packages this folder as `pinecall_gateway`, together with the generated `pinecall_wire`.

In a checkout the wire is outside this folder, where an sdist cannot reach, so the sdist holds
a copy.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from setuptools import find_packages, setup
from setuptools.command.sdist import sdist

WIRE = "pinecall_wire"
FOLDERS = {
    "pinecall_gateway": ".",
    WIRE: WIRE if Path("PKG-INFO").exists() else f"../generated/python/{WIRE}",
}


class SdistWithWire(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, [f for f in files if not f.startswith(FOLDERS[WIRE])])
        no_caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(FOLDERS[WIRE], Path(base_dir, WIRE), ignore=no_caches)


subpackages = [
    f"{package}.{name}"
    for package, folder in FOLDERS.items()
    for name in find_packages(folder, exclude=[f"{WIRE}*"])
]
# A build folder here would lie among the sources, and keep modules that were since deleted.
with TemporaryDirectory() as scratch:
    setup(
        packages=[*FOLDERS, *subpackages],
        package_dir=FOLDERS,
        cmdclass={"sdist": SdistWithWire},
        # So that this file is not taken for a module of the package.
        script_name="setup.py",
        options={"build": {"build_base": scratch}},
    )
