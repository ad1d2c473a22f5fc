"""In a generated package, a copy of `patterns/language.py` takes this module's place."""

from ...patterns.language import Node, Speller, members

__all__ = ["Node", "Speller", "members"]
