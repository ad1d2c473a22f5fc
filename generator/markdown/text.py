"""Users' text as Markdown that stays text, on GitHub and under Python-Markdown alike.

The two disagree on which characters a backslash escapes, but both read entities.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import msgspec

from ..model.types import Json

_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# A brace opens an attribute list or a site's template tag. Inside a word, `_` is plain.
# It starts with one set of characters, which `re` scans for many times faster than for choices.
_INLINE_MARKUP = re.compile(r"[\\`*\[\]<|~{&_](?<!&(?![#\w]))(?<![^\W_]_(?=[^\W_]))")
_BLOCK_MARKUP = re.compile(r"^[-+#>=:!?]|#$")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
# A pipe ends a table's cell, and a final backslash hides the closing backtick from that table.
# Template tags and Python-Markdown's search for HTML both come before code spans are known.
_UNSAFE_IN_BACKTICKS = re.compile(r"[`|]|\\$|\{[{%#]|&#|<(?![\w-]+>|[ =])")


def _entity(found: re.Match[str]) -> str:
    return _NAMED.get(found[0], f"&#{ord(found[0])};")


def escape(text: str) -> str:
    return _INLINE_MARKUP.sub(_entity, text)


def printable(text: str) -> str:
    """Escapes, as JSON does, what would end a line unseen or reorder it on the screen."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def visible(text: str) -> str:
    """As plain text. A name whose characters would not all show is put in quotes."""
    if not text or text != text.strip() or "  " in text or not text.isprintable():
        return _as_json(text)
    return text


@lru_cache(maxsize=4096)
def code(text: str) -> str:
    """A name or a pattern as code."""
    return span(visible(text))


def code_outside_table(text: str) -> str:
    """As `code`, where a pipe needs no escape, so that a pattern stays readable in the source."""
    shown = visible(text)
    return span(shown) if _UNSAFE_IN_BACKTICKS.search(shown.replace("|", "/")) else f"`{shown}`"


def literal(value: Json) -> str:
    """A value as JSON, in code."""
    return span(_as_json(value))


def _as_json(value: Json) -> str:
    return printable(json.dumps(value, ensure_ascii=False)).replace("  ", r" \u0020")


def span(text: str) -> str:
    return f"<code>{escape(text)}</code>" if _UNSAFE_IN_BACKTICKS.search(text) else f"`{text}`"


def line(written: str) -> str:
    """Keeps a line that is already Markdown from starting a block."""
    written = written.strip()
    if written[:1].isalpha() and not written.endswith("#"):
        return written
    written = _BLOCK_MARKUP.sub(_entity, written)
    return _LIST_NUMBER.sub(lambda found: f"{found[1]}&#{ord(found[2])};", written)


def inline(text: str) -> str:
    """A title or a report's line, in which only `code spans` are markup."""
    first, *rest = CODE_SPAN.split(" ".join(text.split()))
    spans = zip(rest[1::3], rest[2::3], strict=True)
    return line(escape(first) + "".join(span(c.strip() or c) + escape(after) for c, after in spans))


def json_block(value: Json) -> str:
    # No line of JSON starts with a backtick, so none can close the fence.
    return f"```json\n{msgspec.json.format(json.dumps(value, ensure_ascii=False))}\n```"


def _indented(text: str) -> str:
    """By four spaces. `textwrap` would also take a U+2028 inside a string for a line's end."""
    return re.sub(r"(?m)^(?=.)", "    ", text)


def tabs(contents: Mapping[str, str]) -> str:
    """Markdown under each of our own labels. Only the site shows tabs."""
    # The first is marked, or the set would join one that stands just before it.
    return "\n\n".join(
        f'==={"" if at else "!"} "{label}"\n\n{_indented(text)}'
        for at, (label, text) in enumerate(contents.items())
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that are already Markdown. A column that no row fills is left out."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    lines = zip(*((title, "---", *cells) for title, *cells in columns), strict=True)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
