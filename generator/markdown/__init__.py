"""Markdown that GitHub (CommonMark) and the site (Python-Markdown) show alike."""

from .reading import first_sentence, passages
from .text import code, inline, json_block, literal, printable, table, visible
from .writing import cell, prose

__all__ = [
    "cell",
    "code",
    "first_sentence",
    "inline",
    "json_block",
    "literal",
    "passages",
    "printable",
    "prose",
    "table",
    "visible",
]
