"""What makes the folder an npm package: `package.json` and its README."""

import json
import re

from ... import markdown
from ...casing import ascii_words
from ...errors import WiresmithError, quoted
from ...model.spec import Spec
from ..examples import first_example
from ..rendering import environment
from ..target import Files, Package
from .declarations import literal

_NAME = re.compile(r"(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*")
_MAX_NAME = 214
# npm refuses the first two, and the package imports the others.
_TAKEN = ("node_modules", "favicon.ico", "ws", "zod")
_NUMBER = "(?:0|[1-9][0-9]{0,14})"
_LABEL = rf"(?:{_NUMBER}|[0-9]*[A-Za-z-][A-Za-z0-9-]*)"
# A label needs a dot before it, so that a date such as 2025-06-18 is not a prerelease of 2025.
_VERSION = re.compile(
    rf"v?(?P<numbers>{_NUMBER}(?:\.{_NUMBER}){{0,2}})"
    rf"(?P<labels>(?:-{_LABEL}(?:\.{_LABEL})*)?(?:\+[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*)?)"
)
_MODULES = {".": "index"} | {f"./{name}": name for name in ("codec", "client", "server", "zod")}


def package_name(spec: Spec, package: Package) -> str:
    if package.name:
        return _checked(package.name)
    return ascii_words(f"{spec.protocol.name[:100]} wire", "-")


def emit(spec: Spec, package: Package) -> Files:
    protocol, name = spec.protocol, package_name(spec, package)
    summary = f"Types, a codec, a client and a server for the {protocol.name} protocol"
    manifest = {
        "name": name,
        "version": _version(protocol.version),
        "description": summary,
        "license": package.license,
        "author": package.authors[0] if package.authors else None,
        "contributors": package.authors[1:] or None,
        "homepage": package.repository,
        "repository": package.repository and {"type": "git", "url": _git_url(package.repository)},
        "type": "module",
        "sideEffects": False,
        "main": "./index.js",
        "types": "./index.d.ts",
        "exports": {
            path: {"types": f"./{module}.d.ts", "default": f"./{module}.js"}
            for path, module in _MODULES.items()
        },
        "files": [*(f"{module}.*" for module in _MODULES.values()), "runtime"],
        "engines": {"node": ">=20"},
        # Nothing is required, since a package manager installs nothing for a folder that it links.
        "peerDependencies": {"ws": "^8.18.0", "zod": "^4.6.7"},
        "peerDependenciesMeta": {"ws": {"optional": True}, "zod": {"optional": True}},
    }
    stated = {key: value for key, value in manifest.items() if value is not None}
    templates = environment("typescript", inline=markdown.inline, literal=literal)
    readme = templates.get_template("README.md.jinja").render(
        name=name, package=package, protocol=protocol, summary=summary, example=first_example(spec)
    )
    return {
        "package.json": json.dumps(stated, indent=2) + "\n",
        "README.md": readme,
        ".attw.json": '{ "profile": "esm-only" }\n',
        ".gitignore": "/node_modules/\n/*.tgz\n",
    }


def _checked(name: str) -> str:
    if name in _TAKEN:
        reason = "is that of a dependency, or one that npm reserves"
    elif len(name) > _MAX_NAME or not _NAME.fullmatch(name):
        reason = (
            f"must be like 'notes' or '@acme/notes': at most {_MAX_NAME} of a-z, 0-9, '-', '_' and"
            " '.', each part starting with a letter or a digit"
        )
    else:
        return name
    raise WiresmithError(f"the setting name = {quoted(name)} of an npm package {reason}")


def _version(text: str) -> str:
    """npm takes only semantic versions, and a spec's may be any text."""
    found = _VERSION.fullmatch(text) if len(text) <= 200 else None
    if not found or (found["labels"] and "." not in found["numbers"]):
        return f"0.0.0-v{ascii_words(text, '-')[:100]}"
    return found["numbers"] + ".0" * (2 - found["numbers"].count(".")) + found["labels"]


def _git_url(page: str) -> str:
    return f"git+{page.rstrip('/').removesuffix('.git')}.git"
