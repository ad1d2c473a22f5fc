"""A spec's text and values as Python source. Whatever they hold, they stay data."""

import re
import textwrap
from functools import lru_cache

_WIDTH = 88
_SOFT_BREAK = re.compile(r"(?<=\S)\n(?![\s*-]|\d+\. )")


@lru_cache(maxsize=2**15)
def docstring(text: str, indent: int = 0) -> str:
    """The docstring's source, wrapped for a place `indent` columns in."""
    flowing = _SOFT_BREAK.sub(" ", text.strip())
    escaped = "".join(
        char if char == "\n" or (char.isprintable() and char != "\\") else repr(char)[1:-1]
        for char in flowing
    )
    escaped = re.sub(r'"(?=""|\Z)', r'\\"', escaped)
    lines = [
        wrapped
        for line in f'"""{escaped}'.split("\n")
        for wrapped in textwrap.wrap(
            line,
            _WIDTH - indent - len('"""'),
            subsequent_indent="  " if line.startswith("- ") else "",
            break_long_words=False,
            break_on_hyphens=False,
        )
        or [""]
    ]
    quoted = "\n".join(lines) + ('"""' if len(lines) == 1 else '\n"""')
    return textwrap.indent(quoted, " " * indent)
