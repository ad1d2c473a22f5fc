"""The docs as a searchable static site, built by Zensical.

Zensical keeps its pages, cache and output in one project folder, and empties that output before a
build. So it works in a temporary folder, and our writer puts the result in place.
"""

import html
import json
import posixpath
import re
import subprocess
import sys
from collections.abc import Mapping
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from ...errors import WiresmithError
from ...model.spec import Spec
from .. import asyncapi, schema
from ..rendering import environment
from ..target import UNSET, Package
from . import emit
from .branding import link, logo_url
from .links import INDEX, Site

_LOOKALIKES = str.maketrans('<>"', "‹›”", "`")


def build(
    spec: Spec,
    mermaid: str | None = None,
    packages: Mapping[str, Package] = {},
    generated: str = "generated",
) -> dict[str, str]:
    """The site's files. Given Mermaid's script, the site carries it and needs no other host."""
    package = packages.get("docs", UNSET)
    if not find_spec("zensical"):
        raise WiresmithError("the site needs Zensical: install wiresmith with its `site` extra")
    templates = environment("docs", plain_title=_title)
    config = templates.get_template("zensical.toml.jinja")
    sources = emit(spec, for_site=True, packages=packages, generated=generated) | _copied("assets")
    for folder, emitter in (("schema", schema), ("asyncapi", asyncapi)):
        sources |= {f"{folder}/{path}": text for path, text in emitter.emit(spec).items()}
    if package.logo:
        # In a stylesheet, so that a reader loads it once and not with each page.
        style = f'.md-logo img {{ content: url("{logo_url(package.logo)}"); }}\n'
        sources["assets/site.css"] += style
    if mermaid:
        sources["assets/mermaid.min.js"] = mermaid

    with TemporaryDirectory(prefix="wiresmith-site-") as folder:
        project = Path(folder)
        files = {f"docs/{path}": text for path, text in sources.items()} | _copied("theme")
        files["zensical.toml"] = config.render(
            spec=spec,
            nav=_navigation(spec),
            mermaid=bool(mermaid),
            logo=package.logo,
            repository=link(package.repository),
        )
        for path, text in files.items():
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            (project / path).write_bytes(text.encode())
        command = [sys.executable, "-m", "zensical", "build", "--strict"]
        run = subprocess.run(command, cwd=project, capture_output=True)
        if run.returncode:
            said = (run.stdout + run.stderr).decode(errors="replace").strip()
            # It names each broken link, in colour, and then ends with a traceback of its own.
            said = re.sub(r"(?s)\x1b\[[0-9;]*m|Traceback .*--strict flag is set", "", said).strip()
            raise WiresmithError(f"Zensical could not build the site:\n{said}")
        return {
            file.relative_to(project / "site").as_posix(): file.read_bytes().decode()
            for file in (project / "site").rglob("*")
            # The theme's own icon and an inventory for API docs: no page uses either.
            # Its 404 page links from the host's root, and so breaks under any other path.
            if file.is_file() and file.suffix not in (".png", ".inv") and file.name != "404.html"
        }


def _copied(folder: str) -> dict[str, str]:
    """The files under a folder of templates/docs, as they are."""
    files: dict[str, str] = {}
    for entry in resources.files("wiresmith.templates").joinpath(f"docs/{folder}").iterdir():
        path = f"{folder}/{entry.name}"
        files |= _copied(path) if entry.is_dir() else {path: entry.read_text("utf-8")}
    return files


def _navigation(spec: Spec) -> dict[str, list[tuple[str, str]]]:
    """Titles and paths, under a heading for each folder. The spec's own folder has none."""
    site = Site(spec, for_site=True)
    sections = {"": [("Overview", INDEX)]}
    for page in site.pages:
        heading = posixpath.dirname(page.file).replace("/", " / ").capitalize()
        sections.setdefault(heading, []).append((page.title, site.paths[page.file]))
    if site.refusals:
        sections[""].append(("Refusal codes", site.refusals_path))
    if site.has_clients:
        sections[""].append(("Using the clients", site.clients_path))
    return sections


def _title(text: str) -> str:
    """As a TOML string.

    The theme writes a title as HTML here, as text there, and unescapes it for `<title>`. No
    escaping suits all three, so what HTML would act on gives way to a character that looks alike.
    """
    text = " ".join(text.translate(_LOOKALIKES).split())
    if html.unescape(text) != text:
        text = text.replace("&", "＆")
    return json.dumps("".join(filter(str.isprintable, text)), ensure_ascii=False)
