"""Reads a doc: CommonMark with tables and strikethrough, without raw HTML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from .text import CODE_SPAN

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# The parser drops what is nested deeper. A list takes two levels.
_MOST_LEVELS = 40
_ALLOWED_LINK = re.compile(r"https?://|mailto:|(?!//|[^/?#]*:)", re.IGNORECASE)
_MAYBE_BLOCK = re.compile(r"^(?![^\W\d_]|`[^`]|$)|\||  $|[\t\r]", re.MULTILINE)
_LINE_END = re.compile(r"\r\n?|\n")
_PLAIN_LINE = re.compile(r"[A-Za-z][A-Za-z0-9 .,;:'\"()/%?!-]*(?<! )")
_KEPT_WHOLE = rf"{CODE_SPAN.pattern}|\[[^\[\]]*\]\([^()]*\)|(?P<mark>\*\*?|~~)\w[^*~]*(?P=mark)"
# A code span or an escape comes first, so that what looks like a link in one is passed over.
_RELATIVE_LINK = re.compile(
    rf"{CODE_SPAN.pattern}|\\.|!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"""\((?!//|[^/?#()]*:)[^\s()]*(?:\s+"[^"]*")?\)"""
)
_SENTENCE_END = re.compile(rf"{_KEPT_WHOLE}|(?P<end>(?<!\be\.g)(?<!\bi\.e)[.!?] (?![a-z]))")


@dataclass
class Block:
    """A block with those inside it. A paragraph, heading or cell has `words` instead."""

    token: "Token"
    children: list["Block"] = field(default_factory=list)
    words: list["Token"] = field(default_factory=list)

    @property
    def tag(self) -> str:
        return self.token.tag


@cache
def _parser() -> "MarkdownIt":
    # Imported late: most docs are plain, and most commands read none.
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return bool(_ALLOWED_LINK.match(url))

    options = {"html": False, "maxNesting": _MOST_LEVELS}
    return Parser("commonmark", options).enable(["table", "strikethrough"])


def blocks(text: str) -> list[Block]:
    """The doc's blocks. One that is nested past the limit is given as code, so none is lost."""
    tokens = _parser().parse(text)
    if any(token.level >= _MOST_LEVELS - 1 for token in tokens):
        lines = [0, text.count("\n") + 1]
        return [Block(tokens[0].copy(type="fence", tag="code", content=text, info="", map=lines))]
    top: list[Block] = []
    opened: list[Block] = []
    for token in tokens:
        if token.nesting < 0:
            opened.pop()
        elif token.type == "inline":
            opened[-1].words = token.children or []
        else:
            (opened[-1].children if opened else top).append(block := Block(token))
            if token.nesting:
                opened.append(block)
    return top


def is_plain_line(text: str) -> bool:
    """Whether the doc is one line of words and common punctuation, which needs no work at all."""
    return not text or bool(_PLAIN_LINE.fullmatch(text))


def first_sentence(text: str) -> str:
    """Of the first paragraph, as Markdown that is still to be written."""
    opening = text.strip().partition("\n\n")[0]
    if _MAYBE_BLOCK.search(opening):
        tokens = _parser().parse(text)
        starts = (at for at, token in enumerate(tokens) if token.type == "paragraph_open")
        opening = next((tokens[at + 1].content for at in starts), "")
    opening = " ".join(map(str.strip, opening.splitlines()))
    ends = (found.end() - 1 for found in _SENTENCE_END.finditer(opening) if found["end"])
    return opening[: next(ends, None)]


def passages(text: str) -> Iterator[tuple[str, bool]]:
    """The doc's source for a comment, in runs of whole lines, each with whether it may be wrapped.

    A relative link leads nowhere from code, so only its words are kept.
    """
    text = _without_relative_links(text) if "](" in text else text
    if not _MAYBE_BLOCK.search(text):
        yield text, True
        return
    lines, done = _LINE_END.split(text), 0
    for block in blocks(text):
        if block.token.map and not _flows(block):
            start, end = block.token.map
            if start > done:
                yield "\n".join(lines[done:start]), True
            yield "\n".join(lines[start:end]), False
            done = end
    if done < len(lines):
        yield "\n".join(lines[done:]), True


def _without_relative_links(text: str) -> str:
    fenced = (each.map for each in _parser().parse(text) if each.tag == "code" and each.map)
    in_code = {number for start, end in fenced for number in range(start, end)}
    runs = []
    for is_code, lines in groupby(enumerate(_LINE_END.split(text)), lambda e: e[0] in in_code):
        run = "\n".join(line for _, line in lines)
        runs.append(run if is_code else _RELATIVE_LINK.sub(lambda e: e["label"] or e[0], run))
    return "\n".join(runs)


def _flows(block: Block) -> bool:
    if block.tag == "ul" and block.token.markup == "-":
        return all([each.tag for each in item.children] == ["p"] for item in block.children)
    return block.tag == "p" and all(word.type != "hardbreak" for word in block.words)
