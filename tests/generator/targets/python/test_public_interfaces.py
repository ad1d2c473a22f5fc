"""The package uses only what pydantic makes public, and leaves the process as it found it."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pydantic

# Hooks and attributes that pydantic's manual or its API reference describes for users.
DOCUMENTED = {
    "__get_pydantic_core_schema__",
    "__get_pydantic_json_schema__",
    "__pydantic_init_subclass__",
    "__pydantic_on_complete__",
    "__pydantic_extra__",
}
SETTINGS = {
    *"setrecursionlimit set_int_max_str_digits setswitchinterval stack_size setrlimit".split(),
    *"simplefilter filterwarnings catch_warnings set_threshold setlocale putenv".split(),
}


def names_in(package):
    """Each identifier, imported module and string of the source, with its file."""
    for path in Path(package.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from ((path.name, f"{node.module}.{each.name}") for each in node.names)
            elif isinstance(node, ast.Attribute):
                yield path.name, ast.unparse(node)
            for part in ("id", "attr", "name", "value"):
                if isinstance(name := getattr(node, part, None), str):
                    yield path.name, name


def is_private(name):
    hidden = {each for each in vars(pydantic.BaseModel) if re.match("_[a-z]", each)}
    special = re.fullmatch(r"__\w*pydantic\w*__", name) and name not in DOCUMENTED
    return bool(special or name in hidden or re.match(r"pydantic\w*(\.\w+)*\._[a-z]", name))


def test_no_private_name_of_pydantic(wire):
    assert all(map(is_private, ["pydantic._internal.x", "__pydantic_core_schema__"]))
    assert {each for each in names_in(wire) if is_private(each[1])} == set()


def test_no_call_that_changes_the_process(wire):
    assert {each for each in names_in(wire) if each[1] in SETTINGS} == set()


def test_the_process_keeps_its_settings(wire):
    program = """
import gc, os, sys, threading, warnings
from pydantic import BaseModel

def settings():
    return (
        sys.getrecursionlimit(), sys.get_int_max_str_digits(), threading.stack_size(),
        gc.isenabled(), gc.get_threshold(), [*warnings.filters], {**os.environ},
        {**BaseModel.model_config}, BaseModel.__init__, BaseModel.__setattr__,
    )

before = settings()
import demo_wire as wire
wire.encode(wire.decode_event('{"type": "noted", "data": {"text": "", "verb": {"verb": "end"}}}'))
wire.Answer(result="yes").model_dump_json()
assert settings() == before
"""
    subprocess.run([sys.executable, "-c", program], cwd=Path(wire.__file__).parents[1], check=True)
