import ast
from pathlib import Path

from pinecall_gateway import core


def test_the_core_imports_no_io_threads_wall_clock_global_randomness_or_wiresmith():
    allowed = """
        __future__ bisect collections collections.abc contextlib dataclasses enum functools hashlib
        heapq itertools json math pinecall_wire pydantic_core re typing unicodedata
        random.Random urllib.parse weakref
    """.split()
    imported = set()
    for path in Path(core.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module == "random":
                imported |= {f"random.{alias.name}" for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                imported.add(node.module)
    assert "pinecall_wire" in imported
    # A mutation run puts its own imports into the core.
    assert {name for name in imported - set(allowed) if not name.startswith("mutmut")} == set()
