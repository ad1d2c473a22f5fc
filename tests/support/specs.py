"""Specs for tests, and the packages generated from them."""

import functools
import importlib.util
import itertools
import sys
import textwrap
from pathlib import Path

from wiresmith.loader import load_sources, load_spec

ROOT = Path(__file__).parents[2]
HEADER = 'protocol: {name: demo, version: "1.0.0"}\n'

_package_numbers = itertools.count()


@functools.cache
def pinecall_spec():
    return load_spec(ROOT / "spec")


def load_text(text, **other_files):
    """A spec from YAML text, with a `protocol` added if it has none. Keywords name more files."""
    text = textwrap.dedent(text)
    files = {"wire": text if "protocol:" in text else HEADER + text, **other_files}
    sources = {f"{name}.yaml": textwrap.dedent(body).encode() for name, body in files.items()}
    return load_sources(sources, "spec")


def write_files(files, folder):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


def import_package(spec, folder, target="python"):
    """Generates a Python package into `folder` and imports it under a name of its own."""
    files = importlib.import_module(f"wiresmith.targets.{target}").emit(spec)
    write_files(files, folder)
    (marker,) = (folder / each for each in files if each.endswith("/py.typed"))
    name = f"vendored_{next(_package_numbers)}"
    found = importlib.util.spec_from_file_location(name, marker.with_name("__init__.py"))
    package = sys.modules[name] = importlib.util.module_from_spec(found)
    found.loader.exec_module(package)
    return package
