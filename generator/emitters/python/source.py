"""A spec's text and values as Python source. Whatever they hold, they stay data."""

import re
import textwrap
from functools import lru_cache

from ...markdown import passages

_WIDTH = 88
_SOFT_BREAK = re.compile(r"(?<=\S)\n(?![\s*-]|\d+\. |\Z)")
_UNUSUAL = re.compile(r"[^\n -~]|\\")


@lru_cache(maxsize=2**15)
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
