"""Writes a doc so that GitHub and the site show the same, and it stays in its place.

The doc is parsed and written anew, so none of its source passes through: text is escaped, and
every fence and tag is closed. A block is written as Markdown where CommonMark and Python-Markdown
agree on it. Where they do not, and in a table's cell, it is written as HTML on one line.
"""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from urllib.parse import quote

from .reading import Block, blocks, is_plain_line
from .text import escape, line, span, tabs

if TYPE_CHECKING:
    from markdown_it.token import Token

Link = Callable[[str], str | None]

_LISTS = ("ul", "ol")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_STARS = {"em": "*", "strong": "**"}
_RULES = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}
# The site would run a `mermaid` fence, and fetch a script for it.
_LANGUAGE = re.compile(r"(?!mermaid)[A-Za-z][A-Za-z0-9+#-]*(?!\S)")
_LINE_END = re.compile(r"[\t-\r\x1c-\x1e\x85\u2028\u2029]")
_STARRABLE = re.compile(r"(?=[^\W_]|`)[^*]*(?<=[^\W_]|[`.:!?)])")
# Keeps a list or a quote from joining the next one.
_SEPARATOR = "<!-- -->"
_TABBED = ("python", "typescript")
_JOINING = ("list", "blockquote")


def prose(text: str, link: Link | None = None, under: int = 3, with_tabs: bool = False) -> str:
    """A doc as blocks, to stand under a heading of level `under`.

    `link` gives the address that a code span leads to, if any. `with_tabs` makes tabs of a block
    of Python and the block of TypeScript that follows it.
    """
    if is_plain_line(text):
        return text
    top = blocks(text)
    highest = min((int(each.tag[1]) for each in top if each.tag in _HEADINGS), default=1)
    writer = _Writer(link, demotion=under + 1 - highest)
    written: list[str] = []
    last = ""
    for before, block in zip([None, *top], top, strict=False):
        if with_tabs and before and (before.token.info, block.token.info) == _TABBED:
            written[-1] = tabs({"Python": written[-1], "TypeScript": writer.block(block)})
        elif source := writer.block(block) if _is_portable(block) else writer.html_block(block):
            joins = last == _kind(block) and last in _JOINING
            written += [_SEPARATOR, source] if joins else [source]
            last = _kind(block)
    return "\n\n".join([*written, _SEPARATOR] if last in _JOINING else written)


def cell(text: str, link: Link | None = None) -> str:
    """A doc on one line of source, for a table."""
    if is_plain_line(text):
        return text
    return _Writer(link, demotion=6).html(blocks(text))


def _kind(block: Block) -> str:
    return "list" if block.tag in _LISTS else block.tag


def _is_portable(block: Block) -> bool:
    """Whether both dialects read the block alike when it is written as Markdown."""
    if block.tag == "blockquote":
        return {each.tag for each in block.children} == {"p"}
    if block.tag == "table":
        return len(block.children) == 2
    if block.tag in _LISTS:
        return "start" not in block.token.attrs and all(map(_is_portable, block.children))
    if block.tag == "li":
        kinds = " ".join(map(_kind, block.children))
        simple = re.fullmatch("p( p| code)*( list)?", kinds)
        return bool(simple) and all(map(_is_portable, block.children))
    return True


def _is_tight(block: Block) -> bool:
    """Whether a list, with those inside it, needs no blank line."""
    inside = (each for item in block.children for each in item.children)
    return all(_is_tight(each) if each.tag in _LISTS else each.token.hidden for each in inside)


def _address(url: object) -> str:
    return quote(str(url), safe="/:?#@!$&+,;=%").replace("&", "&amp;")


@dataclass(frozen=True)
class _Writer:
    link: Link | None
    demotion: int = 0
    # Markdown is not read inside a block of HTML, though it is between tags in a cell.
    in_html: bool = False

    def block(self, block: Block) -> str:
        if block.tag == "p":
            return line(self.words(block.words))
        if block.tag in _HEADINGS:
            title = line(self.words(block.words))
            return title and f"{'#' * self._level(block)} {title}"
        if block.tag == "blockquote":
            return "\n>\n".join(f"> {self.block(each)}" for each in block.children)
        if block.tag in _LISTS:
            return self._list(block)
        if block.tag == "table":
            return self._table(block)
        return _fence(block.token) if block.tag == "code" else "***"

    def _level(self, heading: Block) -> int:
        return min(6, max(2, int(heading.tag[1]) + self.demotion))

    def _list(self, block: Block) -> str:
        items, gap = [], "\n" if _is_tight(block) else "\n\n"
        for number, item in enumerate(block.children, 1):
            marker = "- " if block.tag == "ul" else f"{number if number < 100 else 1}. "
            # Python-Markdown wants four spaces, whatever the marker's width.
            body = re.sub(r"\n(?=.)", "\n    ", gap.join(map(self.block, item.children)))
            items.append(marker + body)
        return gap.join(items)

    def _table(self, block: Block) -> str:
        head, *body = (row.children for part in block.children for row in part.children)
        rows = [[self.words(each.words) for each in row] for row in (head, *body)]
        rows.insert(1, [_RULES.get(str(each.token.attrGet("style")), "---") for each in head])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def html_block(self, block: Block) -> str:
        return replace(self, in_html=True).html([block])

    def html(self, siblings: Sequence[Block]) -> str:
        written = []
        for before, block in zip([None, *siblings], siblings, strict=False):
            inner = self.html(block.children) or self.words(block.words)
            if block.tag == "p":
                written.append(f"<br><br>{inner}" if before and before.tag == "p" else inner)
            elif block.tag == "code":
                source = escape(block.token.content.removesuffix("\n").expandtabs(4))
                written.append(f"<pre><code>{_LINE_END.sub('&#10;', source)}</code></pre>")
            elif block.tag == "hr":
                written.append("<hr>")
            else:
                tag = f"h{self._level(block)}" if block.tag in _HEADINGS else block.tag
                # The parser sets these: a list's first number, and a column's alignment.
                attributes = "".join(f' {k}="{v}"' for k, v in block.token.attrs.items())
                written.append(f"<{tag}{attributes}>{inner}</{tag}>")
        return "".join(written)

    def _code(self, text: str, in_link: bool = False) -> str:
        text = _LINE_END.sub(" ", text.strip() or text)
        address = None if in_link or not self.link else self.link(text)
        # Python-Markdown looks for a link's definition before it knows the code spans.
        if self.in_html or ((in_link or address) and "]" in text):
            written = f"<code>{escape(text)}</code>"
        else:
            written = span(text)
        return self._anchor(written, html.escape(address)) if address else written

    def _anchor(self, label: str, address: str, title: object = None) -> str:
        label = label if label.strip() else escape(html.unescape(address))
        if title:
            hint = _text(str(title)).replace('"', "&quot;").replace(">", "&gt;")
            return f'<a href="{address}" title="{hint}">{label}</a>'
        return f'<a href="{address}">{label}</a>' if self.in_html else f"[{label}]({address})"

    def words(self, tokens: Sequence["Token"]) -> str:
        # A stack, since the parser does not limit how deep emphasis nests.
        opened: list[Token] = []
        written: list[list[str]] = [[]]
        links = 0
        for at, token in enumerate(tokens):
            links += token.nesting * (token.tag == "a")
            if token.nesting > 0:
                opened.append(token)
                written.append([])
                continue
            if token.nesting < 0:
                start, piece = opened.pop(), _joined(written.pop())
                if token.tag != "a":
                    after = tokens[at + 1 : at + 3]
                    piece = self._emphasis(token.tag, piece, written[-1], after, bool(opened))
                elif not links:
                    address = _address(start.attrs["href"])
                    piece = self._anchor(piece, address, start.attrGet("title"))
            elif token.type == "image":
                # As a link: showing it would tell its host of every reader.
                piece = _text("".join(each.content or " " for each in token.children or ()))
                piece = piece if links else self._anchor(piece, _address(token.attrs["src"]))
            elif token.type == "code_inline":
                piece = self._code(token.content, bool(links))
            else:
                piece = {"softbreak": " ", "hardbreak": "<br>"}.get(token.type, "")
                piece = piece or _text(token.content)
            if piece:
                written[-1].append(piece)
        return _joined(written[0])

    def _emphasis(
        self, tag: str, inner: str, before: list[str], after: Sequence["Token"], nested: bool
    ) -> str:
        """With stars where it stands clear of its neighbours. Elsewhere the dialects differ."""
        following = "".join(
            each.content if each.type == "text" else " " if each.type == "softbreak" else "<"
            for each in after
        )
        clear = (not before or before[-1][-1] in " (") and following[:1] in " .,:;)?"
        if tag in _STARS and clear and not (nested or self.in_html) and _STARRABLE.fullmatch(inner):
            return f"{_STARS[tag]}{inner}{_STARS[tag]}"
        return f"<{tag}>{inner}</{tag}>"


def _text(text: str) -> str:
    return escape(_LINE_END.sub(" ", text))


def _joined(pieces: list[str]) -> str:
    """A `!` before a link would make it an image."""
    return "".join(
        f"{piece[:-1]}&#33;" if piece.endswith("!") and after.startswith("[") else piece
        for piece, after in zip(pieces, [*pieces[1:], ""], strict=False)
    )


def _fence(token: "Token") -> str:
    # Python-Markdown turns tabs into spaces by their column, which a list's indentation moves.
    source = token.content.removesuffix("\n").expandtabs(4)
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    language = _LANGUAGE.match(token.info.strip())
    return f"{ticks}{language[0] if language else ''}\n{source}\n{ticks}"
