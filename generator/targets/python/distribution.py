"""What makes a folder of Python a distribution: its names, `pyproject.toml` and its README."""

import json
from collections.abc import Mapping, Sequence

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression
from packaging.utils import InvalidName, canonicalize_name
from packaging.version import InvalidVersion, Version

from ... import markdown
from ...casing import ascii_words
from ...errors import WiresmithError, quoted
from ...model.spec import Spec
from ..examples import first_example
from ..rendering import environment
from ..target import Files, Package
from .names import is_taken, package_fault, package_name
from .source import literal


def import_name(spec: Spec, package: Package) -> str:
    """The pydantic package's. A spec's `package` wins, since `breaking` guards that name."""
    if "package" in spec.protocol.options:
        return package_name(spec.protocol)
    return module_of(package) or package_name(spec.protocol)


def module_of(package: Package) -> str | None:
    """What users expect to import after installing the name in the settings, if there is one."""
    if package.name is None:
        return None
    module = _underscored(package.name)
    if fault := package_fault(module):
        raise _refused("name", package.name, f"gives the package {quoted(module)}, which {fault}")
    return module


def project_files(
    spec: Spec,
    package: Package,
    module: str,
    summary: str,
    dependencies: Sequence[str],
    extras: Mapping[str, Sequence[str]] = {},
    more: str = "",
) -> Files:
    """For a package that has `decode_event`, `decode_command` and `encode`.

    `more` is Markdown that follows the README's example.
    """
    if package.name is not None and is_taken(_underscored(package.name)):
        raise _refused("name", package.name, "is that of a standard module or a dependency")
    templates = environment("python/package", toml=_toml, inline=markdown.inline)
    context = {
        "protocol": spec.protocol,
        "package": package,
        "name": package.name or ascii_words(module, "-") or "wire",
        "version": _version(spec.protocol.version),
        "license": package.license and _license(package.license),
        "module": module,
        "summary": summary,
        "dependencies": dependencies,
        "extras": extras,
        "example": _example(spec, module),
        "more": more,
    }
    paths = "pyproject.toml", "README.md"
    return {path: templates.get_template(f"{path}.jinja").render(context) for path in paths}


def _underscored(name: str) -> str:
    try:
        # Older releases of `packaging` let a final newline pass.
        return canonicalize_name(name.replace("\n", " "), validate=True).replace("-", "_")
    except InvalidName:
        rule = "may hold only ASCII letters and digits, with '-', '_' or '.' between them"
        raise _refused("name", name, rule) from None


def _license(text: str) -> str:
    try:
        return canonicalize_license_expression(text)
    except InvalidLicenseExpression:
        rule = "must be an SPDX expression, such as 'MIT' or 'LicenseRef-Proprietary'"
        raise _refused("license", text, rule) from None


def _refused(key: str, text: str, reason: str) -> WiresmithError:
    return WiresmithError(f"the setting {key} = {quoted(text)} of a Python package {reason}")


def _version(text: str) -> str:
    """In a form that pip accepts."""
    try:
        return str(Version(text))
    except InvalidVersion:
        return f"0+{ascii_words(text, '.') or 'unknown'}"


def _toml(text: str) -> str:
    """A string on one line, since a line break would start another field of the metadata."""
    return json.dumps(markdown.printable(" ".join(text.split())), ensure_ascii=False)


def _example(spec: Spec, module: str) -> str:
    """Reads a frame and writes it back."""
    if not (example := first_example(spec)):
        return f"import {module}"
    topic = f", topic={literal(example.topic)}" if example.topic else ""
    decode, raw = f"decode_{example.direction}", "r" * ("\\" in example.text)
    return (
        f'from {module} import {decode}, encode\n\ntext = {raw}"""\n{example.text}\n"""\n'
        f"frame = {decode}(text{topic})\nprint(frame)\nprint(encode(frame))"
    )
