"""Users' text as Markdown that stays text, on GitHub and under Python-Markdown alike.

The two disagree on which characters a backslash escapes, but both read entities.
"""

import json
import re
from collections.abc import Iterable, Sequence

from .model.types import Json

_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# A brace opens an attribute list or a site's template tag. Inside a word, `_` is plain.
_INLINE_MARKUP = re.compile(r"[\\`*\[\]<|~{]|&(?=[#\w])|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARKUP = re.compile(r"^[-+#>=:!?]|#$")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
_LIST_ITEM = re.compile(r"(?:[-+*]|\d+[.)]) ")
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_SENTENCE_END = re.compile(rf"{_CODE_SPAN.pattern}|(?P<end>(?<!\be\.g)(?<!\bi\.e)[.!?] (?![a-z]))")
# A pipe ends a table's cell, and a final backslash hides the closing backtick from that table.
# Template tags and Python-Markdown's search for HTML both come before code spans are known.
_UNSAFE_IN_BACKTICKS = re.compile(r"[`|]|\\$|\{[{%#]|&#|<(?![\w-]+>|[ =])")


def _entity(found: re.Match[str]) -> str:
    return _NAMED.get(found[0], f"&#{ord(found[0])};")


def _escape(text: str) -> str:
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


def code(text: str) -> str:
    """A name or a pattern as code."""
    return _span(visible(text))


def literal(value: Json) -> str:
    """A value as JSON, in code."""
    return _span(_as_json(value))


def _as_json(value: Json) -> str:
    return printable(json.dumps(value, ensure_ascii=False)).replace("  ", r" \u0020")


def _span(text: str) -> str:
    return f"<code>{_escape(text)}</code>" if _UNSAFE_IN_BACKTICKS.search(text) else f"`{text}`"


def _spans(text: str) -> str:
    pieces = _CODE_SPAN.split(text)
    return _escape(pieces[0]) + "".join(
        _span(span.strip() or span) + _escape(after)
        for span, after in zip(pieces[2::3], pieces[3::3], strict=True)
    )


def _line(*texts: str) -> str:
    """One line of source, which shows a line for each text."""
    written = _BLOCK_MARKUP.sub(_entity, "<br>".join(map(_spans, texts)))
    return _LIST_NUMBER.sub(lambda found: f"{found[1]}&#{ord(found[2])};", written)


def _paragraphs(text: str) -> list[list[str]]:
    """Each paragraph's lines, unwrapped. Only what looks like a list item keeps its own line."""
    paragraphs: list[list[list[str]]] = [[]]
    for line in map(str.strip, text.splitlines()):
        if not line:
            paragraphs.append([])
        elif not paragraphs[-1] or _LIST_ITEM.match(line):
            paragraphs[-1].append([line])
        else:
            paragraphs[-1][-1].append(line)
    return [[" ".join(wrapped) for wrapped in lines] for lines in paragraphs if lines]


def prose(text: str, between: str = "\n\n") -> str:
    """Paragraphs of text, in which only `code spans` are markup."""
    return between.join(_line(*lines) for lines in _paragraphs(text))


def cell(text: str) -> str:
    """Prose on one line of source, for a table."""
    return prose(text, "<br><br>")


def inline(text: str) -> str:
    """Prose with no breaks, for a heading or a link's label."""
    return _line(" ".join(text.split()))


def first_sentence(text: str) -> str:
    """As plain text, still to be escaped."""
    opening = next((lines[0] for lines in _paragraphs(text)), "")
    ends = (found.end() - 1 for found in _SENTENCE_END.finditer(opening) if found["end"])
    return opening[: next(ends, None)]


def json_block(value: Json) -> str:
    # No line of JSON starts with a backtick, so none can close the fence.
    return f"```json\n{json.dumps(value, indent=2, ensure_ascii=False)}\n```"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that are already Markdown. A column that no row fills is left out."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    lines = zip(*((title, "---", *cells) for title, *cells in columns), strict=True)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
