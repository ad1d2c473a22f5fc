"""The wire's reference in Markdown: an index, a page for each spec file, and the refusal codes."""

import re
import shlex
from collections.abc import Mapping

from ... import markdown
from ...model.spec import Spec, opposite
from ...model.types import EnumType, ObjectType, UnionType
from ..rendering import environment
from ..target import UNSET, Package, Target
from .branding import link
from .conversations import dense_json
from .diagrams import life, sequence
from .examples import Examples
from .exchanges import exchange_facts, matched, spelled_path
from .links import INDEX, Links, Site
from .tables import Tables

# Blank lines inside a fence are the author's.
_GAP = re.compile(r"(?ms)(?P<fence>^ *(`{3,}|~{3,})[^`\n]*\n.*?^ *\2$)|\n{3,}")


def emit(
    spec: Spec,
    for_site: bool = False,
    packages: Mapping[str, Package] = {},
    generated: str = "generated",
) -> dict[str, str]:
    """`for_site` adds what only the site can show: tabs, columns, headings' ids and downloads.

    `packages` are the settings of each target. The tabs import the names that these choose.
    `generated` is the path from the project to the packages.
    """
    site, snippets = Site(spec, for_site), None
    if for_site:
        # It loads the clients' emitters, which plain pages need not wait for.
        from .snippets import Snippets

        snippets = Snippets(spec, packages)
    templates = environment(
        "docs",
        code=markdown.code,
        inline=markdown.inline,
        literal=markdown.literal,
        prose=markdown.prose,
        json_block=markdown.json_block,
        dense_json=dense_json,
        life=life,
        matched=matched,
        path=spelled_path,
        sequence=sequence,
        shell=shlex.quote,
        tabs=markdown.tabs,
    )
    templates.tests.update(
        object=lambda type_: isinstance(type_, ObjectType),
        enum=lambda type_: isinstance(type_, EnumType),
        tagged=lambda type_: isinstance(type_, UnionType) and type_.tag is not None,
    )

    templates.globals.update(
        frames=Examples(spec, snippets), exchange_facts=exchange_facts, opposite=opposite
    )

    def render(template: str, path: str, **context: object) -> str:
        links = Links(site, path)
        text = templates.get_template(template).render(
            spec=spec, site=site, links=links, tables=Tables(spec, links), **context
        )
        # Templates end every block with a blank line, whether or not it had anything to say.
        return _GAP.sub(lambda found: found["fence"] or "\n\n", text).strip("\n") + "\n"

    repository = link(packages.get("docs", UNSET).repository)
    files = {INDEX: render("index.md.jinja", INDEX, repository=repository)}
    for page in site.pages:
        path = site.paths[page.file]
        files[path] = render("page.md.jinja", path, page=page)
    if site.refusals:
        files[site.refusals_path] = render("refusals.md.jinja", site.refusals_path)
    if site.has_clients:
        files[site.clients_path] = render(
            "clients.md.jinja", site.clients_path, snippets=snippets, generated=generated
        )
    return files


TARGET = Target(lambda spec, package: emit(spec, packages={"docs": package}))
