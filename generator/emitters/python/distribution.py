"""The generated package's distribution name and version, in the forms that pip accepts."""

import re

from packaging.version import InvalidVersion, Version

from ...model.spec import Protocol
from .names import package_name


def distribution_name(protocol: Protocol) -> str:
    return _ascii_words(package_name(protocol), "-") or "wire"


def distribution_version(protocol: Protocol) -> str:
    try:
        return str(Version(protocol.version))
    except InvalidVersion:
        return f"0+{_ascii_words(protocol.version, '.') or 'unknown'}"


def _ascii_words(text: str, between: str) -> str:
    return between.join(re.findall("[a-z0-9]+", text.lower()))
