"""The wire's reference in Markdown: an index, and a page for each spec file."""

import re

from ... import markdown
from ...kinds import EnumType, Json, ObjectType, UnionType
from ...model import Message, Spec
from ...rendering import environment
from ...samples import NoSample, Samples
from .diagrams import outcomes
from .links import INDEX, Links, Site
from .tables import Tables


def emit(spec: Spec) -> dict[str, str]:
    site, samples = Site(spec), Samples(spec)

    def frames(message: Message) -> list[dict[str, Json]]:
        try:
            return samples.frames(message)
        except NoSample:
            return []

    templates = environment(
        "docs",
        code=markdown.code,
        inline=markdown.inline,
        prose=markdown.prose,
        json_block=markdown.json_block,
        frames=frames,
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
