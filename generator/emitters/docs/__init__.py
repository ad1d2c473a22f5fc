"""The wire's reference in Markdown: an index, and a page for each spec file."""

import re

from ... import markdown
from ...model.samples import Samples
from ...model.spec import Spec
from ...model.types import EnumType, ObjectType, UnionType
from ...rendering import environment
from .diagrams import life, outcomes
from .links import INDEX, Links, Site
from .tables import Tables


def emit(spec: Spec, for_site: bool = False) -> dict[str, str]:
    site = Site(spec)
    templates = environment(
        "docs",
        code=markdown.code,
        inline=markdown.inline,
        literal=markdown.literal,
        prose=markdown.prose,
        json_block=markdown.json_block,
        frames=Samples(spec).frames,
        life=life,
        outcomes=outcomes,
    )
    templates.tests.update(
        object=lambda type_: isinstance(type_, ObjectType),
        enum=lambda type_: isinstance(type_, EnumType),
        tagged=lambda type_: isinstance(type_, UnionType) and type_.tag is not None,
    )

    def render(template: str, path: str, **context: object) -> str:
        links = Links(site, path)
        text = templates.get_template(template).render(
            spec=spec, site=site, links=links, tables=Tables(spec, links), **context
        )
        # Templates end every block with a blank line, whether or not it had anything to say.
        return re.sub(r"\n{3,}", "\n\n", text).strip("\n") + "\n"

    files = {INDEX: render("index.md.jinja", INDEX)}
    for page in spec.pages:
        path = site.paths[page.file]
        files[path] = render("page.md.jinja", path, page=page)
    return files
