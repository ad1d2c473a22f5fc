"""A doc must show, under each renderer, what CommonMark makes of its source."""

import ast
import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote

import markdown as python_markdown
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from support.specs import HEADER
from wiresmith import markdown
from wiresmith.errors import WiresmithError
from wiresmith.importer import import_document
from wiresmith.loader import load_sources
from wiresmith.targets import asyncapi
from wiresmith.targets.docs import website
from wiresmith.targets.python.source import docstring
from wiresmith.targets.typescript.declarations import documentation

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SOURCE = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
SITE = python_markdown.Markdown(
    extensions=["tables", "attr_list", "md_in_html", "pymdownx.highlight", "pymdownx.superfences"],
    extension_configs={"pymdownx.highlight": {"use_pygments": False}},
)
RENDERERS = pytest.mark.parametrize(
    "render", [GITHUB.render, lambda text: SITE.reset().convert(text)], ids=["github", "site"]
)
RICH = """\
Use **bold**, *this*, ~~not that~~ and [a link](https://example.com/a_(b)?c=1&d=2).

# Steps

1. Connect:

   ```python
   if a | b:
       print("<b>")

   done()
   ```
2. Send
   - one
     - deeper
   - two

> Quoted.

| Key | Meaning |
| --- | --: |
| `a\\|b` | **x** |

7. Seventh"""
PIECES = [
    *"\\*_[]()<>|~{}&#;-+=:.1ab \n`",
    *[
        "**",
        "**b**",
        "*a*",
        "`c`",
        "~~",
        "  \n",
        "\n\n",
        "\n- ",
        "\n  - ",
        "\n1. ",
        "\n3. ",
        "\n> ",
    ],
    *["\n```\n", "\n  ```\n", "\n~~~\n", "\n    ", "\n# ", "\n---\n", "\n\n|a|b|\n|-|-|\n|", "! "],
    *["<script>", "<div>", "</td>", "<!--", "{{ x }}", "{: #id }", "&amp;", "&#10;", "&#33;"],
    *["[a](b.md)", "](http://a/b)", '[a](b "t")', "<http://a>", "\n> "],
]
DOCS = st.lists(st.sampled_from(PIECES), max_size=16).map("".join)


class Shown(HTMLParser):
    """Each visible character, with the elements around it. Paragraphs may become breaks."""

    def __init__(self, page):
        super().__init__()
        self.around, self.characters = [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        if tag not in ("p", "br", "hr"):
            attrs = dict(attrs)
            name = re.sub(r"h\d", "heading", tag)
            href = unquote(attrs.get("href", ""))
            element = (name, href, attrs.get("id"), attrs.get("start"))
            # HTML has no link inside a link, though CommonMark writes one.
            nested = tag == "a" and any(each and each[0] == "a" for each in self.around)
            self.around.append(None if nested else element)

    def handle_endtag(self, tag):
        if tag not in ("p", "br", "hr"):
            self.around.pop()

    def handle_data(self, data):
        self.characters += [(c, *filter(None, self.around)) for c in data if not c.isspace()]


def stays_itself(render, doc):
    meant = SOURCE.render(doc)
    page = render(f"- before\n\nText\n\n{markdown.prose(doc)}\n\n- after")
    expected = f"<ul><li>before</li></ul>Text{meant}<ul><li>after</li></ul>"
    assert Shown(page).characters == Shown(expected).characters
    row = render(f"| A | B |\n| --- | --- |\n| {markdown.cell(doc)} | z |")
    head = "<thead><tr><th>A</th><th>B</th></tr></thead>"
    expected = f"<table>{head}<tbody><tr><td>{meant}</td><td>z</td></tr></tbody></table>"
    assert Shown(row).characters == Shown(expected).characters


@RENDERERS
def test_every_kind_of_block_is_rendered(render):
    stays_itself(render, RICH)
    for written in (markdown.prose(RICH), markdown.table("A", [[markdown.cell(RICH)]])):
        assert "\n    print(" in render(written).replace("&#10;", "\n")


@RENDERERS
@settings(max_examples=300, derandomize=True, deadline=None)
@given(DOCS.filter(lambda doc: not re.search(r"\[[\s*_~]*\]\(", doc)))
def test_hostile_text_shows_as_it_reads_and_stays_in_its_place(render, doc):
    stays_itself(render, doc)


@pytest.mark.parametrize(
    "doc",
    [
        "It's call_id > 0, R & D (see #1): `a_*b*`.\n\nMore.",
        "A **bold** word, *this*, and [a link](https://example.com/a#b).",
        "1. One\n2. Two\n    - deep\n\nThen:\n\n```json\n{}\n```",
    ],
)
def test_usual_markdown_is_written_as_typed(doc):
    assert markdown.prose(doc) == doc


@RENDERERS
@pytest.mark.parametrize(
    "to", ["javascript:a", "JAVA&#83;CRIPT:a", "data:image/png;a", "//host/a", "ftp://a", "tel:1"]
)
def test_other_schemes_stay_text(render, to):
    page = render(markdown.prose(f"[a]({to}) ![b]({to}) <{to}> [c]\n\n[c]: {to}"))
    assert re.findall(r"<(\w+)", page) == ["p", "p"]


def test_an_image_becomes_a_link():
    assert markdown.prose("![A *b*](https://a/b.png)").endswith("](https://a/b.png)")
    assert markdown.prose("!![a](b) [![c](d)](e) [](f)") == "&#33;[a](b) [c](e) [f](f)"


def test_headings_stand_below_their_place():
    assert markdown.prose("## A\n### B", under=1) == "## A\n\n### B"
    assert markdown.prose("# A\n###### B", under=3) == "#### A\n\n###### B"


def test_a_name_in_code_becomes_a_link_once():
    link = {"a": "x.md#a"}.get
    assert markdown.cell("`a`, `b`", link) == "[`a`](x.md#a), `b`"
    assert markdown.prose("**`a`** [`a`](y.md)", link).count("x.md#a") == 1


def test_a_diagram_is_not_run():
    assert markdown.prose("```mermaid\na\n```") == "```\na\n```"


@pytest.mark.parametrize("doc", ["> " * 500 + "word", "*" * 3000 + "word" + "*" * 3000])
def test_deep_nesting_loses_nothing(doc):
    assert "word" in markdown.prose(doc)


def test_a_summary_keeps_its_markup_whole():
    assert markdown.first_sentence("# Title\nSee [A. B](c). More") == "See [A. B](c)."
    assert markdown.first_sentence("One of:\n- a\n- b") == "One of:"


def rich_spec(doc=RICH):
    fields = {"a": {"type": "string", "doc": doc, "unit": "m"}}
    body = {"commands": {"go": {"doc": doc, "fields": fields}}}
    body["shapes"] = {"Box": {"doc": doc, "fields": fields}}
    return load_sources({"wire.yaml": HEADER.encode(), "a.yaml": json.dumps(body).encode()}, "spec")


@pytest.mark.parametrize("doc", [RICH, "a <b> &amp; {{ c }}\nwrapped \\* `|`", "```\nopen"])
def test_import_gives_the_docs_back(doc):
    ((name, text),) = asyncapi.emit(rich_spec(doc)).items()
    assert not re.search(r'"description": "[^"]*a <b>', text)
    back = import_document(name, lambda _: text.encode()).spec
    box = back.shapes["Box"]
    docs = [back.messages["command"]["go"].doc, box.doc, box.type.fields[0].doc]
    assert [each.strip() for each in docs] == [doc] * 3


def test_comments_in_code_keep_their_blocks():
    doc = RICH + "\n\n```\n" + "long  " * 30 + '"""\\n"\n```'
    shape = rich_spec(doc).shapes["Box"]
    in_python = ast.get_docstring(ast.parse(f"class A:\n{docstring(doc, 4)}").body[0])
    in_typescript = re.sub(r"(?m)^ \* ?", "", documentation(shape)[4:-4])
    for comment in (in_python, in_typescript):
        # Only the first paragraph is long enough to be wrapped.
        (opening, rest), (meant, blocks) = comment.split("\n\n", 1), doc.split("\n\n", 1)
        assert (opening.split(), rest.rstrip()) == (meant.split(), blocks)


@pytest.mark.parametrize(
    ("doc", "comment"),
    [
        ("See [the steps](steps.md#two), or [`a[0]`](#a).", "See the steps, or `a[0]`."),
        ('1. [Start](../start.md "Here") with ![a map](map.png)', "1. Start with a map"),
        ("[Docs](https://example.com/a.md), `[a](b.md)` and [a](b c).", None),
        ("Code:\n\n```\nhandlers[name](frame)\n```", None),
    ],
)
def test_comments_in_code_have_no_relative_links(doc, comment):
    in_python = ast.get_docstring(ast.parse(f"class A:\n{docstring(doc, 4)}").body[0])
    in_typescript = documentation(rich_spec(doc).shapes["Box"])[3:-3]
    assert in_python == re.sub(r"(?m)^ \* ?", "", in_typescript).strip() == (comment or doc)


def test_the_site_names_a_link_that_leads_nowhere():
    with pytest.raises(WiresmithError, match=r"(?s)page does not exist.*gone\.md") as caught:
        website.build(rich_spec("See [this](gone.md)."))
    assert "Traceback" not in str(caught.value)


@given(st.lists(DOCS | st.sampled_from(["```python\na\n```", "```typescript\nb\n```"]), max_size=5))
def test_tabs_change_nothing_but_a_pair_of_code_blocks(parts):
    doc = "\n\n".join(parts)
    tabbed = markdown.prose(doc, with_tabs=True)
    pair = r'(?s)===! "Python"\n\n(.*?)=== "TypeScript"\n\n(    (`{3,})typescript\n.*?\n    \3)'
    untabbed = re.sub(pair, lambda found: re.sub("(?m)^    ", "", found[1] + found[2]), tabbed)
    assert untabbed == markdown.prose(doc)
