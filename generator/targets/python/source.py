"""Writes a spec's text and values as Python source, in black's layout. None can become code."""

import re
import sys
import textwrap
from collections.abc import Iterable, Mapping

from ...markdown import passages

_WIDTH = 88
_SOFT_BREAK = re.compile(r"(?<=\S)\n *(?![\s*-]|\d+\. |\Z)")
_UNUSUAL = re.compile(r"[^\n -~]|\\")


def literal(value: str | int | tuple[str | int, ...] | None) -> str:
    """As `repr` writes it, but in double quotes unless those would need more escapes."""
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if not isinstance(value, str) or value.count('"') > value.count("'"):
        return repr(value)
    escaped = (r"\"" if each == '"' else repr(each)[1:-1] for each in value)
    return '"' + ("".join(escaped) if '"' in value else repr(value)[1:-1]) + '"'


def bracketed(items: Iterable[str], opening: str, closing: str, indent: int = 0) -> str:
    """The items between brackets: on one line if they fit, or else each on a line of its own.

    Black keeps both forms. `opening` starts the line, `indent` columns in.
    """
    listed, margin = list(items), " " * indent
    # A tuple of one needs its comma.
    comma = "," * (len(listed) == 1 and opening.endswith((" (", "=(")))
    line = f"{opening}{', '.join(listed)}{comma}{closing}"
    # Leave room for a comma. Characters beyond ASCII may be two columns wide.
    if not listed or (indent + len(line) < _WIDTH and line.isascii() and "\n" not in line):
        return line
    return "\n".join([opening, *(f"{margin}    {each}," for each in listed), margin + closing])


def imports(names: Mapping[str, Iterable[str]]) -> str:
    """The statements that import these names, by module, as Ruff's isort rules lay them out.

    A name that is empty or false is left out.
    """
    standard: list[str] = []
    installed: list[str] = []
    own: list[str] = []
    for module in sorted(names, key=lambda each: (not each.startswith(".."), natural(each))):
        library = standard if module.partition(".")[0] in sys.stdlib_module_names else installed
        # A name that is renamed has a statement to itself.
        statements: dict[str, list[str]] = {}
        for name in sorted(set(filter(None, names[module])), key=_import_order):
            statements.setdefault(name if " as " in name else "", []).append(name)
        for listed in statements.values():
            line = f"from {module} import {', '.join(listed)}"
            if len(line) > _WIDTH:
                line = (
                    "\n    ".join([f"from {module} import (", *(f"{n}," for n in listed)]) + "\n)"
                )
            (own if module.startswith(".") else library).append(line)
    return "\n\n".join("\n".join(section) for section in (standard, installed, own) if section)


def natural(name: str) -> str:
    """The key by which isort orders names: without case, and with `v2` before `v10`."""
    return re.sub(r"(?<!\d)[1-9]\d*", lambda run: f"1{len(run[0]):03}{run[0]}", name.lower())


def _import_order(imported: str) -> tuple[bool, bool, str, str]:
    """Constants, then classes, then the rest."""
    name = imported.partition(" as ")[0]
    return not (name.isupper() and len(name) > 1), not name[0].isupper(), natural(name), name


def tuple_annotation(items: list[str], rest: str, name: str = "tuple") -> str:
    """From the annotations of its items, and of its rest if it has one."""
    further = f", *{name}[{rest}, ...]" if rest else ""
    return f"{name}[{', '.join(items)}{further}]"


def docstring(text: str, indent: int = 0) -> str:
    """The docstring's source, wrapped for a place `indent` columns in."""
    width = _WIDTH - indent - len('"""')
    lines: list[str] = []
    for passage, flows in passages(text.strip()):
        escaped = _UNUSUAL.sub(_escape, _SOFT_BREAK.sub(" ", passage) if flows else passage)
        escaped = ("" if lines else '"""') + re.sub(r'"(?=""|\Z)', r'\\"', escaped)
        for line in escaped.split("\n"):
            lines += _wrap(line, width) if flows else [line.rstrip()]
    quoted = "\n".join(lines) + ('"""' if len(lines) == 1 else '\n"""')
    return textwrap.indent(quoted, " " * indent)


def _escape(found: re.Match[str]) -> str:
    return repr(found[0])[1:-1]


def _wrap(line: str, width: int) -> list[str]:
    if len(line) <= width:
        return [line.rstrip()]
    return textwrap.wrap(
        line,
        width,
        subsequent_indent="  " if line.startswith("- ") else "",
        break_long_words=False,
        break_on_hyphens=False,
    ) or [""]
