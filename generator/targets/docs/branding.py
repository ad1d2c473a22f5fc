"""A project's logo and repository, as addresses that are safe in Markdown, HTML, CSS and TOML."""

import re
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote

from ...errors import WiresmithError, printable

_MAX_LOGO_BYTES = 2**20
_SIGNATURES = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
    # Without its namespace, browsers do not draw one.
    "svg+xml": rb"(?=.*<svg\s).*http://www\.w3\.org/2000/svg",
}


def link(address: str | None) -> str:
    return quote(address or "", safe="%/:?#[]@!$&+,;=")


def logo_url(file: Path) -> str:
    """The image itself, since a site's files are text. So shown, an SVG runs and loads nothing."""
    with file.open("rb") as stream:
        image = stream.read(_MAX_LOGO_BYTES + 1)
    subject = f"{printable(file)}: the logo"
    if len(image) > _MAX_LOGO_BYTES:
        raise WiresmithError(f"{subject} is over the limit of {_MAX_LOGO_BYTES >> 20} MiB")
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, image, re.DOTALL):
            return f"data:image/{kind};base64,{b64encode(image).decode()}"
    raise WiresmithError(f"{subject} must be PNG, JPEG, GIF, WebP, or SVG with its `xmlns`")
