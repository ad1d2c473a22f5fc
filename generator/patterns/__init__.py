"""Patterns, with the meaning that JSON Schema gives them: an ECMA-262 search in unicode mode.

`syntax.py` parses a pattern into two things. One is a spelling with the same meaning in Rust's
regex crate, which does the matching. The other is a tree of the strings that match (`language.py`),
with `^` and `$` resolved (`anchors.py`). Samples and strategies spell strings from that tree, and
the breaking-change check compares two of them.

Every function here raises `PatternError` for a pattern that `check` refuses.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from .anchors import Part, PatternError, searched
from .language import Chars, Choice, Node, Repeat, Sequence, Speller
from .syntax import parse

if TYPE_CHECKING:
    from pydantic_core import SchemaValidator

__all__ = [
    "Chars",
    "Choice",
    "Node",
    "PatternError",
    "Repeat",
    "Sequence",
    "check",
    "matches",
    "portable",
    "reach",
    "shortest_match",
    "whole_string",
]


class _Compiled(NamedTuple):
    whole: Part
    portable: str
    validator: "SchemaValidator"


@lru_cache(maxsize=512)
def _compile(pattern: str) -> _Compiled:
    from pydantic_core import SchemaError, SchemaValidator, core_schema

    parsed = parse(pattern)
    whole = searched(parsed.strings)
    try:
        validator = SchemaValidator(core_schema.str_schema(pattern=parsed.portable, strict=True))
    except SchemaError as error:
        reason = str(error).splitlines()[-1].strip().removeprefix("SchemaError: ").rstrip(".")
        raise PatternError(
            f"the pattern is too large for pydantic ({reason}); for length, use max_length"
        ) from None
    return _Compiled(whole, parsed.portable, validator)


def check(pattern: str) -> None:
    """Refuses a pattern that some output could not enforce with the same meaning."""
    _compile(pattern)


def portable(pattern: str) -> str:
    """The closest spelling that has this pattern's meaning in Rust's regex crate too."""
    return _compile(pattern).portable


def matches(pattern: str, text: str) -> bool:
    """Takes time linear in the text. A text with a lone surrogate matches nothing."""
    return _compile(pattern).validator.isinstance_python(text)


def whole_string(pattern: str) -> Node:
    """The whole strings that match, with no anchors left."""
    return _compile(pattern).whole.node


def reach(pattern: str) -> int:
    """A match longer than this runs through a loop that could be left out."""
    return _compile(pattern).whole.size


@lru_cache(maxsize=512)
def shortest_match(pattern: str, min_length: int = 0, max_length: int | None = None) -> str | None:
    """The shortest matching string of such a length, or None if there is none."""
    limit = min_length + reach(pattern)
    if max_length is not None:
        limit = min(limit, max_length)
    speller = Speller(whole_string(pattern), limit)
    fitting = speller.lengths >> min_length
    if not fitting:
        return None
    return speller.spell(min_length + (fitting & -fitting).bit_length() - 1, lambda count: 0)
