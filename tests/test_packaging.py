"""pyproject.toml leaves no source file out of the wheel. test_install.py builds a real one."""

import glob
import tomllib

from support.specs import ROOT


def files(folder, *patterns):
    found = (
        folder / name
        for each in patterns
        for name in glob.glob(each, root_dir=folder, recursive=True)
    )
    return {path for path in found if path.is_file() and "__pycache__" not in path.parts}


def test_every_source_file_is_a_listed_module_or_package_data():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    folders, packed = settings["package-dir"], set()
    for package in settings["packages"]:
        folder = ROOT / folders.get(package, "generator/" + "/".join(package.split(".")[1:]))
        assert folder.is_dir(), f"{package} is listed, but is gone"
        packed |= files(folder, "*.py", *settings["package-data"].get(package, []))
    assert files(ROOT, *(f"{folder}/**" for folder in folders.values())) - packed == set()
