"""The generated package's distribution name and version, in the forms that pip accepts."""

from packaging.version import InvalidVersion, Version

from ...casing import ascii_words
from ...model.spec import Protocol
from .names import package_name


def distribution_name(protocol: Protocol) -> str:
    return ascii_words(package_name(protocol), "-") or "wire"


def distribution_version(protocol: Protocol) -> str:
    try:
        return str(Version(protocol.version))
    except InvalidVersion:
        return f"0+{ascii_words(protocol.version, '.') or 'unknown'}"
