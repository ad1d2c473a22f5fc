"""What the site adds to Python-Markdown. Zensical imports this module; wiresmith does not."""

import html
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.treeprocessors import Treeprocessor


def diagram(source: str, *_: object, **__: object) -> str:
    """A Mermaid fence, for assets/diagrams.js. The theme would draw the class `mermaid` itself."""
    return f'<div class="diagram" data-search-exclude><pre>{html.escape(source)}</pre></div>'


class _CellLabels(Treeprocessor):
    """Gives each cell its column's heading, for a phone, where a row's cells are stacked."""

    def run(self, root: Element) -> None:
        for table in root.iter("table"):
            labels = ["".join(heading.itertext()) for heading in table.iter("th")]
            for row in table.iterfind("tbody/tr"):
                for cell, label in zip(row, labels, strict=False):
                    cell.set("data-label", label)


class _SpacedBreaks(Postprocessor):
    """The search index drops a line break, which would join the words around it."""

    def run(self, text: str) -> str:
        return text.replace("<br>", " <br>")


class SiteExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        # Before inline markup, which leaves placeholders in the text.
        md.treeprocessors.register(_CellLabels(md), "cell_labels", 25)
        md.postprocessors.register(_SpacedBreaks(md), "spaced_breaks", 0)
