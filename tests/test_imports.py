"""Imports point one way: each part may use only those in the layers below its own."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from support.specs import ROOT

# From the bottom up.
LAYERS = {
    "generator": """
        errors casing patterns transports worker
        model
        markdown values
        conversation strategies
        loader
        output
        targets
        traffic importer
        inputs
        breaking
        commands
        __main__ pytest_plugin
    """,
    "gateway": """
        core
        simulator
        server conform
        cli __init__
        __main__ pytest_plugin
    """,
}
STRANGERS = {"generator": "pinecall", "gateway": "wiresmith"}


def imports(folder):
    """(part, imported module), for every import statement of a package."""
    for file in (ROOT / folder).rglob("*.py"):
        path = file.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), ".".join(path[:-1]))
                yield from ((path[1], f"{base}.{each.name}") for each in node.names)
            elif isinstance(node, ast.Import):
                yield from ((path[1], each.name) for each in node.names)


@pytest.mark.parametrize("folder", LAYERS)
def test_each_part_uses_only_lower_layers(folder):
    lines = LAYERS[folder].strip().splitlines()
    level = {part: height for height, line in enumerate(lines) for part in line.split()}
    upward = set()
    for part, module in imports(folder):
        package, used, *_ = f"{module}.".split(".")
        # A class's name means that it came from the package's top level.
        used = used if used.islower() else "__init__"
        if package == folder and used != part and level[used] >= level[part]:
            upward.add((part, used))
    assert upward == set()


def imported_modules(file, path):
    """What a file imports, even inside a function or only for type checkers."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), ".".join(path[:-1]))
            for each in node.names:
                named = ROOT.joinpath(*base.split("."), each.name)
                is_module = named.is_dir() or named.with_suffix(".py").exists()
                yield f"{base}.{each.name}" if is_module else base


@pytest.mark.parametrize("folder", LAYERS)
def test_no_modules_import_each_other_in_a_circle(folder):
    graph = {}
    for file in (ROOT / folder).rglob("*.py"):
        path = file.relative_to(ROOT).with_suffix("").parts
        graph[".".join(path).removesuffix(".__init__")] = set(imported_modules(file, path))
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)


@pytest.mark.parametrize("folder", LAYERS)
def test_the_generator_and_the_gateway_are_strangers(folder):
    assert [each for _, each in imports(folder) if each.startswith(STRANGERS[folder])] == []


def test_the_generator_never_names_pinecall():
    files = [*(ROOT / "generator").rglob("*.*"), *(ROOT / "templates").rglob("*.*")]
    texts = {file: file.read_bytes() for file in files if file.suffix != ".pyc"}
    assert [file for file, text in texts.items() if b"pinecall" in text.lower()] == []
