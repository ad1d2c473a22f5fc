"""Cuts the runtime down to what one package uses. It only deletes, and rewrites no code.

First goes each statement that stands under a comment such as `# Only with streams.`, if the spec
lacks that feature. Then goes each top-level statement and each imported name that the package's
own modules do not reach, and with them any module that has nothing left.
"""

import ast
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ...output import cache
from .source import imports

# A marked statement runs on over deeper lines, and over a bracket that closes at its own depth.
_MARKED = re.compile(
    r"(?m)^(?P<gap>\n*)(?P<margin> *)# Only with (?P<feature>[a-z ]+)\.\n"
    r"(?P<statement>(?:(?P=margin)@.*\n)*.*\n(?:\n*(?P=margin)[ )\]}].*\n)*)"
)
_IMPORT = re.compile(r"(?m)^ *from (\.+)([\w.]*) import (\([\w\s,]*\)|.*)")
_QUOTED_TYPE = re.compile(r"[\w.]+(\[.*\])?( \| None)?")
_WHOLE = "*"


@dataclass(eq=False)
class _Statement:
    node: ast.stmt
    text: str
    """With the blank lines and comments before it, and an attribute's docstring after it."""
    binds: frozenset[str]
    uses: frozenset[str]


def pruned(
    runtime: Mapping[str, str], features: Mapping[str, bool], users: Mapping[str, str]
) -> dict[str, str]:
    """What the modules `users` need of those in `runtime`. Both are sources by path."""
    runtime = {path: runtime[path] for path in sorted(runtime.keys() - users.keys())}
    roots = sorted({each for item in users.items() for each in _imports(*item, runtime)})
    inputs = json.dumps([Path(__file__).read_text("utf-8"), runtime, features, roots])
    if not (text := cache.lookup("wiresmith", inputs)):
        cache.store("wiresmith", inputs, text := json.dumps(_pruned(runtime, features, roots)))
    return dict(json.loads(text))


def _pruned(
    runtime: Mapping[str, str], features: Mapping[str, bool], waiting: list[tuple[str, str]]
) -> dict[str, str]:
    def choose(found: re.Match[str]) -> str:
        inner = _MARKED.sub(choose, found["statement"])
        return found["gap"] + inner if features[found["feature"]] else ""

    wanted: dict[str, set[str]] = defaultdict(set)
    kept: dict[str, str] = {}
    while new := [(path, name) for path, name in waiting if name not in wanted[path]]:
        for path, name in new:
            wanted[path].add(name)
        grown = {p: _reached(_MARKED.sub(choose, runtime[p]), wanted[p]) for p in dict(new)}
        waiting = [each for item in grown.items() for each in _imports(*item, runtime)]
        kept |= grown
    return kept


def _imports(path: str, source: str, runtime: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each name that the source takes from the runtime, with the path of its module."""
    for dots, module, names in _IMPORT.findall(source):
        base = posixpath.join(path, *[".."] * len(dots), *module.split("."))
        for name in re.findall(r"(\w+)(?: as \w+)?", names):
            for stem, taken in ((base, name), (f"{base}/{name}", _WHOLE)):
                stem = posixpath.normpath(stem)
                yield from (
                    (p, taken) for p in (f"{stem}.py", f"{stem}/__init__.py") if p in runtime
                )


def _reached(source: str, wanted: set[str]) -> str:
    """The statements that define the wanted names, and all that those use."""
    statements, names, count = _statements(source), set(wanted), -1
    if _WHOLE in wanted:
        names.update(*(each.binds for each in statements if _exports(each.node)))
    while count < len(names):
        count = len(names)
        kept = [each for each in statements if not each.binds or each.binds & names]
        names.update(*(each.uses for each in kept))

    text, blank_lines, after_block = "", 0, False
    for each in statements:
        body = each.text.lstrip("\n")
        # What takes the place of a group's first statement needs its blank line.
        blank_lines = max(blank_lines, body != each.text)
        if each not in kept:
            continue
        if isinstance(each.node, ast.ImportFrom) and not each.binds <= names:
            left = [ast.unparse(a) for a in each.node.names if (a.asname or a.name) in names]
            body = imports({"." * each.node.level + (each.node.module or ""): left}) + "\n"
        is_block = isinstance(each.node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
        text += "\n" * (2 if is_block or after_block else blank_lines) + body
        blank_lines, after_block = 0, is_block
    return text.lstrip("\n")


@lru_cache(maxsize=128)
def _statements(source: str) -> list[_Statement]:
    lines, body = source.split("\n"), ast.parse(source).body
    statements, start = [], 0
    for node, following in zip(body, [*body[1:], None], strict=True):
        end = (following if following and _is_text(following) else node).end_lineno or 0
        if start < end:
            text = "\n".join(lines[start:end]) + "\n"
            statements.append(
                _Statement(node, text, frozenset(_binds(node)), frozenset(_uses(node)))
            )
        start = end
    return statements


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _exports(node: ast.stmt) -> bool:
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    return not is_import or any(e.asname == e.name for e in ast.walk(node) if type(e) is ast.alias)


def _binds(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.ImportFrom(module="__future__"):
            return
        case ast.ClassDef(name=name) | ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            yield name
        case ast.alias(name=name, asname=alias):
            yield alias or name.partition(".")[0]
        case ast.Name(id=name, ctx=ast.Store()):
            yield name
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _binds(child)


def _uses(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        if isinstance(each, ast.Name):
            yield each.id
        elif isinstance(each, ast.Constant) and _QUOTED_TYPE.fullmatch(text := str(each.value)):
            yield from re.findall(r"(?<![\w.])\w+", text)
