import html
import re

import markdown as python_markdown
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from wiresmith import markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\*_[]()<>|~{}&#;!-+=:.1a \n", "&amp;", "<b>", "    ", "1. ", "\n\n", "---", "http://a"]


def texts(*more):
    return st.lists(st.sampled_from([*PIECES, *more]), max_size=12).map("".join)


def shown(rendered, *tags):
    """The text on the screen. Any tag but these stays in, and so fails the comparison."""
    return html.unescape(re.sub(rf"</?(?:{'|'.join(tags)})>", " ", rendered))


@given(texts())
def test_a_heading_stays_text(text):
    assert shown(PARSER.render(f"# {markdown.inline(text)}"), "h1").split() == text.split()


def on_the_site(text):
    return python_markdown.markdown(text, extensions=["tables"])


@pytest.mark.parametrize("render", [PARSER.render, on_the_site])
@given(texts("`", "``", "<script>", "<!--", "</", "&#1").filter(str.strip))
def test_code_shows_its_text(render, text):
    table = markdown.table("AB", [(markdown.code(text), "z")])
    [code, last] = re.findall("<td>(.*)</td>", render(table))
    assert (shown(code, "code"), last) == (f" {markdown.visible(text)} ", "z")


@given(texts("`", "``"), texts("`", "``"))
def test_a_row_keeps_its_cells(doc, name):
    row = ("a", markdown.cell(f"x{doc}"), markdown.code(name), "z")
    cells = re.findall("(?ms)^<td>(.*?)</td>$", PARSER.render(markdown.table("ABCD", [row])))
    assert (cells[0], cells[3]) == ("a", "z")
    assert re.fullmatch("<code>[^<]+</code>", cells[2])


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("call_id > 0, R & D (see #1).", "call_id > 0, R & D (see #1)."),
        ("Use `a_*b*`\nnow", "Use `a_*b*` now"),
        ("`a | <b>`", "<code>a &#124; &lt;b></code>"),
        ("`&#`", "<code>&amp;#</code>"),
        ("{{ x }}", "&#123;&#123; x }}"),
        ("One.\n\nTwo:\n- a\n- b", "One.<br><br>Two:<ul><li>a</li><li>b</li></ul>"),
        ("`^[0-9]{4}\\d$` `/<call>/{id}`", "`^[0-9]{4}\\d$` `/<call>/{id}`"),
    ],
)
def test_only_markup_is_escaped(text, written):
    assert markdown.cell(text) == written


def test_names_that_would_not_show_are_quoted():
    names = ["a b", "", " a", "a\nb", "a\u200bb"]
    assert [shown(PARSER.renderInline(markdown.code(n)), "code").strip() for n in names] == [
        "a b",
        '""',
        '" a"',
        r'"a\nb"',
        r'"a\u200bb"',
    ]


@pytest.mark.parametrize(
    "sentence", ["Ends call.started.", "Some, e.g. Spain.", "Is `a. B` alive?", "Waits 0.5 s."]
)
def test_first_sentence(sentence):
    assert markdown.first_sentence(f"{sentence} More.\n\nAnd more.") == sentence
    assert markdown.first_sentence(f"{sentence}\n\nmore") == sentence
