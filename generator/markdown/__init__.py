"""Markdown that GitHub (CommonMark) and the site (Python-Markdown) show alike."""

from .reading import first_sentence, passages
from .text import (
    code,
    code_outside_table,
    inline,
    json_block,
    literal,
    printable,
    table,
    tabs,
    visible,
)
from .writing import cell, prose

__all__ = [
    "cell",
    "code",
    "code_outside_table",
    "first_sentence",
    "inline",
    "json_block",
    "literal",
    "passages",
    "printable",
    "prose",
    "table",
    "tabs",
    "visible",
]
